// Python's threads take turns in C++ that runs without the GIL, as they would with it. docs/runtime.md has the rules.
#pragma once
#include "threads/threads.hpp"

namespace bindsmith {

// Whether its code runs in sections.
[[gnu::always_inline]] inline bool takes_turns(const Library &bound = library) {
    return is_free_threaded || BINDSMITH_UNLIKELY(bound.is_armed());
}

// Under the runtime lock: whether any object may be read or written at once, by what runs no code of the library's.
[[gnu::always_inline]] inline bool has_every_turn() { return !takes_turns() || is_alone(this_thread()); }

// Without a GIL: whether no other thread has used the group since this one did.
[[gnu::always_inline]] inline bool is_at_home([[maybe_unused]] Group &object, [[maybe_unused]] const Thread &thread) {
#ifdef Py_GIL_DISABLED
    return object.root().home == &thread;
#else
    return false;
#endif
}
inline bool are_at_home(const Claims &claims, const Thread &thread) {
    for (Group *object : claims.objects)
        if (!is_at_home(*object, thread)) return false;
    return is_free_threaded;
}

// These return once no other thread's section is in the way. They drop the runtime lock meanwhile, and may throw
// KeyboardInterrupt. A call also lets those go first that have waited already.
void await_turn(Group &);
bool await_turn_to_call(Object *self, Object *const *arguments, Size count, double seconds);  // false if they run out
void await_turn_to_run(Thread &, const Claims &);  // throws nothing

[[gnu::always_inline]] inline Section &spare_section(Thread &thread) {
    Section *outer = thread.innermost;
    if (BINDSMITH_LIKELY(!outer)) return thread.first_section;
    return *(outer->spare ? outer->spare : outer->spare = new Section);
}
// The thread's next section, with no claims yet.
[[gnu::always_inline]] inline Section &next_section(Thread &thread, Library &bound, Section::Gil gil, bool is_call) {
    Section &section = spare_section(thread);
    section.claims.clear();
    section.library = &bound, section.gil = gil, section.is_call = is_call;
    section.is_suspended = section.has_run = false;
    section.released = nullptr, section.lock = RuntimeLock::innermost(thread), section.outer = thread.innermost;
    return section;
}
void end_section(Thread &, Section &);  // unless it has ended

// For one that has no lock to regain. The outer one goes on, if foreign code has called Python from it.
[[gnu::always_inline]] inline void pop_section(Thread &thread, Section &section) {
    thread.innermost = section.outer;
    thread.advance(BINDSMITH_UNLIKELY(section.outer) && section.outer->has_turn() ? Progress::running : Progress::outside);
}
void await_section(Thread &, Section &);
void run_section(Thread &, Section &);
// Waits for its turn. Other threads may have had theirs since its objects were checked, so `check` may throw then.
template <class Check>
[[gnu::always_inline]] inline void start_section(Thread &thread, Section &section, const Check &check) {
    section.is_suspended = true;
    thread.innermost = &section;  // already, since the wait may run code that starts another
    thread.advance(Progress::outside);
    await_section(thread, section);
    try {
        if (!is_alone(thread)) check();
    } catch (...) {
        pop_section(thread, section);
        throw;
    }
    run_section(thread, section);
}
inline void start_section(Thread &thread, Section &section) { start_section(thread, section, [] {}); }
void release_gil(Thread &, Section &);
void regain_gil(Thread &, Section &);  // and the section goes on
void stop_lending_if_idle(Thread &);   // waits.cpp; the thread's own section that lent the GIL has ended

// Defined by calls/pending.cpp. Throws what a signal handler raises, or an exit or a Ctrl-C that a callback has met.
void raise_interruption();

// The section whose code has called the runtime; null if there is none.
Section *current_section(Thread &, bool is_attached);
void suspend_section(Thread &, Section &);  // takes the GIL back; the runtime lock and the turn stay as they are
void resume_section(Thread &, Section &);
bool resume_at_home(Thread &, Section &);  // without the runtime lock; false if that must be taken

// A thunk may have been started in a section, which the conversion of its result then ends. A number or a text needs
// only the interpreter, and anything else the runtime too.
void attach_in_section();
[[gnu::always_inline]] inline void regain_runtime() {
    if (takes_turns()) end_current_section();
}
[[gnu::always_inline]] inline void regain_python() {
    if (BINDSMITH_UNLIKELY(library.is_armed())) is_free_threaded ? attach_in_section() : end_current_section();
}

// A section for the runtime's own calls of the library's code, such as a destructor.
class ObjectSection {
public:
    ObjectSection(Library &bound, Group &object, Section::Gil gil = Section::Gil::when_armed) {
        if (takes_turns(bound) || gil == Section::Gil::released) start(bound, object, gil);
    }
    ObjectSection(const ObjectSection &) = delete;
    ~ObjectSection() {
        if (BINDSMITH_UNLIKELY(section)) end_section(this_thread(), *section);
    }

private:
    void start(Library &, Group &, Section::Gil);
    Section *section = nullptr;
};

// Whether a thread of the library's is calling back what was given to that object, or to that call.
bool serves(const Thread &worker, Group &object);
bool serves(const Thread &worker, const Claims &);
// For a thread of the library's: the thread whose call is waiting for it, if there seems to be one.
Thread *find_waiting_thread();

}  // namespace bindsmith
