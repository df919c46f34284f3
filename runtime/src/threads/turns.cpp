// Waits for a turn, and decides when to stop waiting.
#include "threads/turns.hpp"

#include <cmath>

#include "threads/stalls.hpp"

namespace bindsmith {

// A thread is waiting for another's progress to change.
struct Wait {
    const Claims &claims;
    Thread &blocker;
    Size progress;
    double deadline = INFINITY;

    bool is_over() const { return blocker.progress != progress; }
};

namespace turns {
namespace {

bool overlap(const Claims &one, const Claims &other) {
    if (one.is_unknown || other.is_unknown) return true;
    if (one.objects.empty() || other.objects.empty()) return one.function && one.function == other.function;
    auto roots_of = [](const Claims &claims) {
        std::vector<Group *> roots;
        for (Group *object : claims.objects) roots.push_back(&object->root());
        return roots;
    };
    bool is_shorter = one.objects.size() < other.objects.size();
    std::vector<Group *> roots = roots_of(is_shorter ? one : other);
    std::sort(roots.begin(), roots.end());
    for (Group *object : (is_shorter ? other : one).objects)
        if (std::binary_search(roots.begin(), roots.end(), &object->root())) return true;
    return false;
}

void set_home([[maybe_unused]] const Claims &claims, [[maybe_unused]] Thread *home) {
#ifdef Py_GIL_DISABLED
    for (Group *object : claims.objects) object->root().home = home;
#endif
}

enum class Signals { ignored, handled };

// Returns when `is_over()`, or at times so that signals can be handled.
template <class IsOver> void poll(const IsOver &is_over, double start) {
    constexpr double longest_sleep = 1e-3, longest_poll = 0.05;
    double end = seconds_now() + longest_poll;
    Detached detached;
    for (double now; !is_over() && (now = seconds_now()) < end;) sleep_for(std::min((now - start) / 4, longest_sleep));
}

// Why a section might be waiting for the thread that is waiting for it.
enum class Tie {
    none,     // it needs no other thread
    caller,   // any call might wake it
    visitor,  // the thread is in a callback, and so the section may be waiting for what called that
    holder,   // the thread's C++ frames use the same objects, and so may hold a spin lock
    awaited,  // the thread is a worker that serves it; or they share no object, so that going ahead does no harm
};

Tie tie_between(Thread &own, const Section &section, bool shares) {
    const Library &bound = *section.library;
    bool may_wait = bound.is_armed() || (is_free_threaded && bound.concurrency() != Concurrency::none);
    if (!may_wait && section.gil != Section::Gil::lent) return Tie::none;
    if (!shares || (own.is_worker() && serves(own, section.claims))) return Tie::awaited;
    for (Section *each = own.visits ? +own.innermost : nullptr; each; each = each->outer)
        if (each->has_run && overlap(each->claims, section.claims)) return Tie::holder;
    return own.visits ? Tie::visitor : Tie::caller;
}

// Once the section seems to wait. The less there is to say that it waits for this thread, the surer the signs must be.
bool may_overtake(Thread &own, Thread &blocker, const Section &section, Tie tie, const Observer &observer) {
    if (tie == Tie::awaited || observer.activity() == Activity::locked_out) return true;
    if (section.claims.awaits_callers && is_blocked(observer.activity())) return true;
    if (blocker.awaits_file && section.claims.function && !section.claims.is_unknown) return true;
    if (tie == Tie::holder && observer.activity() == Activity::running && observer.has_lost_patience()) return true;
    Stall stall = stall_of(blocker, *section.library);
    if (stall != Stall::idle) return stall == Stall::deadlock;
    bool has_waited_long = observer.has_lost_patience() || section.claims.seconds_waited > Observer::patience;
    // What has waited so long on a condition, and not for a thread of its own, is most likely a queue.
    if (has_waited_long && (tie != Tie::caller || (is_blocked(observer.activity()) && !blocker.has_started_thread)))
        return true;
    constexpr double long_callback = 0.1;  // in seconds
    auto is_calling_back = [&](Thread &other) { return other.is_worker() && serves(other, section.claims); };
    return observer.seconds() > long_callback && find_other_thread(own, is_calling_back);
}

// True if it may overtake now.
bool wait_for(Thread &own, Wait wait, Tie tie, Signals signals) {
    bool observes = tie != Tie::none && stage_of(wait.progress) == Progress::running;
    const Section *section = wait.blocker.innermost;  // good while the wait is not over
    Observer observer(wait.blocker);
    bool seems_to_wait = false;
    own.system_id = system_thread_id();
    for (double start = seconds_now(); !wait.is_over() && !globals->is_closed && seconds_now() < wait.deadline;) {
        bool looks = !std::exchange(seems_to_wait, false) && observes;  // it rests for a round after a false alarm
        own.wait = &wait;
        poll([&] { return wait.is_over() || (seems_to_wait = looks && observer.seems_to_wait()); }, start);
        own.wait = nullptr;
        if (seems_to_wait && section && !wait.is_over() && may_overtake(own, wait.blocker, *section, tie, observer)) {
            if (tie == Tie::awaited) wait.blocker.seen_waiting = wait.progress;
            return true;
        }
        if (signals == Signals::handled && PyErr_CheckSignals() < 0) throw_python_error();
    }
    return false;
}

// A thread that makes one call after another would otherwise have every turn.
void let_waiters_go_first(Thread &own, const Claims &claims) {
    Thread *first = find_other_thread(own, [&](Thread &other) {
        Wait *wait = other.wait;
        return wait && wait->is_over() && (!is_free_threaded || overlap(claims, wait->claims));
    });
    if (!first) return;
    Wait *wait = first->wait;
    poll([&] { return first->wait != wait; }, seconds_now());
}

// False if the deadline has passed.
bool await(Thread &own, const Claims &claims, Signals signals, double deadline = INFINITY) {
    if (are_at_home(claims, own)) return true;
    for (;;) {
        list_claims();
        Tie tie;
        bool overtakes = false;
        Size progress;
        Thread *blocker = find_other_thread(own, [&](Thread &other) {
            Section *section = stage_of(progress = other.progress) >= Progress::running ? +other.innermost : nullptr;
            if (!section || section->gil == Section::Gil::released) return false;
            bool shares = overlap(claims, section->claims);
            if (is_free_threaded && !shares) return false;
            tie = tie_between(own, *section, shares);
            bool is_overtaken =
                tie == Tie::awaited
                    ? other.seen_waiting == progress || section->claims.seconds_waited > Observer::when_sleeping
                    : std::count(own.overtaken.begin(), own.overtaken.end(), std::pair(&other, progress));
            overtakes |= is_overtaken;
            return !is_overtaken;
        });
        if (!blocker || globals->is_closed) return set_home(claims, overtakes ? nullptr : &own), true;
        set_home(claims, nullptr);
        if (seconds_now() >= deadline) return false;
        if (wait_for(own, {claims, *blocker, progress, deadline}, tie, signals) && tie != Tie::awaited)
            own.overtaken.emplace_back(blocker, progress);
    }
}

}  // namespace
}  // namespace turns

static bool is_any_other_busy(Thread &own) {
    return find_other_thread(own, [](Thread &other) { return other.innermost || other.wait; });
}

void await_turn(Group &object) {
    Thread &own = this_thread();
    if (is_free_threaded ? is_at_home(object, own) : !is_any_other_busy(own)) return;
    if (!own.visits) own.overtaken.clear();
    turns::await(own, {{&object}}, turns::Signals::handled);
}

bool await_turn_to_call(Object *self, Object *const *arguments, Size count, double seconds) {
    Thread &own = this_thread();
    if (!is_any_other_busy(own)) return true;
    Claims claims;
    if (self) claims.add(self);
    for (Size i = 0; i < count; ++i) claims.add(arguments[i]);
    if (!own.visits) own.overtaken.clear(), turns::let_waiters_go_first(own, claims);
    return turns::await(own, claims, turns::Signals::handled, seconds_now() + seconds);
}

void await_turn_to_run(Thread &own, const Claims &claims) { turns::await(own, claims, turns::Signals::ignored); }

bool serves(const Thread &worker, Group &object) {
    return worker.errand && &worker.errand->group.root() == &object.root();
}

static bool was_sent_by(const Thread &worker, const Claims &claims) {
    return (claims.errand && claims.errand == worker.errand.get()) ||
           (!claims.errand && claims.callable && claims.callable == worker.callee);
}

bool serves(const Thread &worker, const Claims &claims) {
    auto is_served = [&](Group *object) { return serves(worker, *object); };
    return was_sent_by(worker, claims) || std::any_of(claims.objects.begin(), claims.objects.end(), is_served);
}

// Best is the call that gave the callable; then one that waits on an object that has it. Failing those, a blocked call
// that was given no callable, if it has started this thread or is a function of the same library without objects.
Thread *find_waiting_thread() {
    using namespace turns;
    Thread &own = this_thread();
    list_claims();
    Thread *sender = find_other_thread(own, [&](Thread &other) {
        Section *section = stage_of(other.progress) == Progress::loading ? nullptr : +other.innermost;
        while (section && !was_sent_by(own, section->claims)) section = section->outer;
        return section != nullptr;
    });
    if (sender) return sender;
    return find_other_thread(own, [&](Thread &other) {
        Size progress = other.progress;
        Section *section = stage_of(progress) == Progress::running ? +other.innermost : nullptr;
        if (!section || !section->is_call) return false;
        const Claims &claims = section->claims;
        bool is_served = serves(own, claims), is_starter = own.starter == std::pair(&other, progress);
        bool is_free = claims.objects.empty() && library.is_related(*section->library);
        bool may_be_served = !claims.callable && (is_starter || is_free);
        if (!is_served && !may_be_served) return false;
        if (other.seen_waiting != progress) wait_for(own, {{}, other, progress}, Tie::awaited, Signals::ignored);
        return other.progress == progress && (is_served || is_blocked(activity_of(other.system_id)));
    });
}

}  // namespace bindsmith
