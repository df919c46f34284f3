// What the runtime knows of each thread, and of whether a library needs the GIL out of its way.
#pragma once
#include <algorithm>
#include <memory>

#include "platform/threads.hpp"
#include "python/globals.hpp"
#include "threads/groups.hpp"

namespace bindsmith {

// What a module binds. Modules that inherit one another share their library's threads and locks.
class Library {
public:
    // Its code may wait for a thread that needs the GIL, so it runs in sections.
    [[gnu::always_inline]] bool is_armed() const { return armed; }
    Concurrency concurrency() const { return Concurrency(+known); }
    void set_concurrency(Concurrency found) { known = int(found); }  // before `inherit`
    void inherit(Library &parent);
    bool is_related(const Library &) const;
    void note_callable() {  // C++ has been given something that takes the GIL
        if (BINDSMITH_UNLIKELY(!has_callable)) has_callable = true, share_with_relatives();
    }
    bool has_any_callable() const { return has_callable; }
    // Without a GIL: whether its code may keep the runtime lock, since it could neither meet nor start a Python thread.
    bool runs_unseen() const { return is_only_thread() && !has_callable; }
    // Without a GIL: whether one more takes no lock. The first arms the library, and workers need an Errand.
    bool takes_callables_freely() const { return has_callable && concurrency() != Concurrency::threads; }
    void set_waiting(bool);  // a call has lent the GIL to other Python threads

private:
    void share_with_relatives();

    Published<bool> armed;
    // The runtime lock guards these.
    ReadFreely<int> known = int(Concurrency::none);  // Clang's atomics take no enum
    ReadFreely<bool> has_callable = false;
    bool is_waiting = false;
    Library *next_relative = this;
};
inline Library library;  // this module's

// What one call gave the library to call back. It joins the group of the call's receiver, or else of its result, so that
// a worker's callback can tell which calls may be waiting for it.
struct Errand {
    ~Errand() { group.leave(); }
    Group group;
    bool has_objects = false;

    void join(Group &object) { group.join(object), has_objects = true; }
};

// A thread that a bound call has started. A forked child sees it as it was.
struct Started {
    int process = getpid();
    Published<bool> is_running = true;
};

// As much of a Call as other threads, or a wait inside it, need.
struct RunningCall {
    Value *values;
    const Overload *overload = nullptr;  // null while the arguments are being loaded
    Library *library = &bindsmith::library;
    bool has_waited = false;
};

// The objects that some C++ code uses.
struct Claims {
    std::vector<Group *> objects;
    const void *function = nullptr;  // of a call with no objects, which may have variables of its own
    Object *callable = nullptr;      // one of those that it was given, or an object with overrides
    Errand *errand = nullptr;        // of the callables that were made for it
    const RunningCall *unlisted = nullptr;  // whose objects list_claims is yet to add; only with a GIL
    bool awaits_callers = false;     // as in Overload
    bool is_loop = false;            // likewise
    bool is_unknown = false;         // it may use any object
    double seconds_waited = 0;       // in the call's earlier sections, if each lasts for one wait

    void clear() {
        objects.clear(), function = callable = nullptr, errand = nullptr, unlisted = nullptr;
        awaits_callers = is_loop = is_unknown = false, seconds_waited = 0;
    }
    // Defined by lifetimes/claims.cpp.
    void add(Object *argument);
    void add(const Value *, Size count, const Overload *);  // null for what is no call
    void add(const RunningCall &call) { add(call.values, call.overload->arity + 1, call.overload); }
};

// A stretch of a call or a destructor in which only the library's code runs. turns.hpp starts and ends it.
// Its own thread writes it, and others read it under the runtime lock.
struct Section {
    enum class Gil : unsigned char {
        when_armed,  // released then
        lent,        // released for other Python threads, which it may be waiting for
        released,    // `release_gil: true`; it takes no turn either
        held,        // `release_gil: false`; it keeps the runtime lock too, and so is in no other thread's way
    };

    Claims claims;
    Library *library;
    Gil gil;
    bool is_call;       // and not a destructor or a container's operation
    bool is_suspended;  // by a callback
    bool has_run;       // so that C++ frames lie below that
    PyThreadState *released;
    RuntimeLock *lock;  // that it drops
    Section *outer = nullptr, *spare = nullptr;  // the second is for the next inner one

    bool has_turn() const { return !is_suspended && gil != Gil::held; }
};

// How far a thread's innermost section has got. It differs for each stretch that runs without a callback.
enum class Progress : Size {
    outside,
    loading,  // arguments, without the runtime lock; see runtime_lock.cpp
    running,
    crossing,  // it is dropping or regaining Python's locks, so that being blocked says nothing of the library
};
constexpr Size progress_step = 4;
inline Progress stage_of(Size progress) { return Progress(progress % progress_step); }

// A class's count of the objects that Python owns, and its dead instances that await reuse.
struct Stock {
    struct FreeList {
        struct Pooled *first = nullptr;
        unsigned length = 0;
    };
    ReadFreely<Size> owned = 0;
    FreeList with_storage, bare;  // with and without memory for an object
};

namespace containers {
struct Lending;
struct Use;
}  // namespace containers

// A record is never freed. It passes to a later thread that gets the same id.
struct alignas(128) Thread {
    // These never change.
    std::uintptr_t id;
    Thread *next, *next_in_bucket;

    // Only the thread itself writes these.
    Published<unsigned> calls;   // bound calls in progress
    Published<unsigned> visits;  // times that C++ has come back for the GIL, and is yet to go on
    Published<Size> progress;
    Published<Section *> innermost;
    Published<int> system_id;    // as of the last time that it released the GIL or visited
    Published<bool> has_started_thread;  // in a call that is yet to return
    Published<bool> awaits_file;         // in the library's code, without the GIL
    Published<bool> is_foreign;  // Python did not start it; known while it visits

    // The runtime lock guards these.
    Published<bool> has_pending_work;  // as in Globals; also read without the lock
    Size seen_waiting = 0;             // the progress at which it seemed to be waiting for another thread
    Published<struct Wait *> wait;     // for its turn; compared without the lock
    Object *deferred = nullptr;        // an exception that could not pass through C++
    unsigned deferred_calls = 0;       // how many calls were in progress then
    containers::Use *uses = nullptr;   // the newest first
    std::shared_ptr<Errand> errand;    // of a library's thread: that of its latest callback, if that is known
    const Object *callee = nullptr;    // and what that called; only compared
    std::shared_ptr<Errand> offered;   // of the callables that it has made for its next section

    // No other thread reads these.
    Section first_section;
    RunningCall *call = nullptr;  // the innermost; null once a call that is nested in it has returned
    double first_wait = 0;        // of that call
    std::vector<std::pair<Thread *, Size>> overtaken;  // the stretches that it need not wait for
    std::pair<Thread *, Size> starter;                 // the stretch that started it, if any did
    std::shared_ptr<Started> started;                  // by a call that is yet to return
    unsigned started_calls = 0;                        // how many calls were in progress then
    unsigned returning_calls = 0;             // that have left C++, and use nothing
    std::vector<Shared> new_instance_shares;  // those that share_instance has made during its calls
    containers::Lending *lending = nullptr;
    std::unique_ptr<Callable::Shared> spare_callable;
    std::unique_ptr<void, void (*)(void *)> spare_block{nullptr, PyMem_RawFree};  // of a call's memory
    bool ignores_lost_threads = false;  // see lost_threads.cpp
#ifdef Py_GIL_DISABLED
    RuntimeLock *lock = nullptr;  // the innermost
    std::vector<Object *> held;   // by is_alive
    Size pooled_bytes = 0;
    std::vector<Stock> stocks;  // by ClassRecord::number; the runtime lock guards its size, and others read `owned`
#endif

    void advance(Progress stage) { progress = (progress & -progress_step) + Size(stage); }
    void begin_stretch(Progress stage) { progress = (progress & -progress_step) + progress_step + Size(stage); }
    bool is_worker() const { return visits && is_foreign; }  // of a library, and in a callback
    void forget_calls();  // the thread has ended, without returning from them
};

[[gnu::always_inline]] inline Published<Thread *> &bucket_of(std::uintptr_t id) {
    return globals->thread_buckets[id * 0x9E3779B97F4A7C15 >> 56];
}
Thread &find_this_thread();
// The thread that imported the module is most often the only one.
inline std::uintptr_t importer_id;
inline Thread *importer;
inline PyThreadState *importer_state;  // only of the main thread, which keeps its own to the end
[[gnu::always_inline]] inline Thread &this_thread() {
    std::uintptr_t id = thread_id();
    if (BINDSMITH_LIKELY(id == importer_id)) return *importer;
    Thread *first = bucket_of(id);
    return BINDSMITH_LIKELY(first && first->id == id) ? *first : find_this_thread();
}

// Whether no other thread has ever entered the runtime.
[[gnu::always_inline]] inline bool is_alone(const Thread &own) { return !own.next && globals->threads.check() == &own; }

template <class Test> Thread *find_other_thread(const Thread &own, const Test &test) {
    for (Thread *other = globals->threads.check(); other; other = other->next)
        if (other != &own && test(*other)) return other;
    return nullptr;
}

// Runs Python code, which must not keep other threads out of the runtime.
template <class Action> [[gnu::always_inline]] inline auto without_lock(const Action &action) {
    RuntimeLock *lock = is_free_threaded ? RuntimeLock::drop_innermost(this_thread()) : nullptr;
    auto result = action();
    RuntimeLock::take_again(lock);
    return result;
}

void list_claims();  // comes before looking at those of any section
bool has_other_python_threads();
unsigned calls_in_progress();  // on all threads
// Those of this thread, and whatever on the others may be using the object.
unsigned calls_using(Group &);

// lost_threads.cpp. Without the GIL. False if the action did not end, and then it may still be running.
bool run_despite_lost_threads(std::function<void()> action);

// ---- exit.cpp ----

// Just before Python finalizes. The library's threads may finish their callbacks, and can start no more.
void close_to_threads();
// A thread is stuck in a callback for good, so the library's destructors might wait for it forever.
bool has_stuck_thread(const Library &);

}  // namespace bindsmith
