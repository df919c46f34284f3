// A call that blocks or polls may be waiting for another Python thread, and so lends it the GIL.
#include <cerrno>

#include "platform/blocking.hpp"
#include "threads/stalls.hpp"
#include "threads/turns.hpp"

namespace bindsmith {
namespace {

// For a call that has none. Without its record, it may be any module's, and use any object.
Section &start_late_section(Thread &thread, double waited) {
    RunningCall *call = thread.call;
    Library *bound = call ? call->library : &library;
    for (Library *each : globals->libraries) {
        if (!call || each == bound) each->set_waiting(true);
        if (!call && each->concurrency() > bound->concurrency()) bound = each;
    }
    Section &section = next_section(thread, *bound, Section::Gil::lent, false);
    if (call) section.claims.add(*call);
    else section.claims.is_unknown = true;
    section.claims.seconds_waited = waited;
    start_section(thread, section);
    return section;
}

// Since the call's first wait. One that has lost its record has made callbacks, as a main loop does.
double seconds_waited(Thread &thread) {
    if (!thread.call) return Observer::patience;
    double now = seconds_now();
    if (!std::exchange(thread.call->has_waited, true)) thread.first_wait = now;
    return now - thread.first_wait;
}

// The kernel tells a wait on a condition from a sleep, but not a wait on a file.
long make_known(Thread &thread, const BlockingCall &wait) {
    thread.awaits_file = wait.is_on_file();
    long answer = wait.make();
    return thread.awaits_file = false, answer;
}

// Between its events, a loop is as it is during a callback: other threads may have a turn, and signal handlers run.
long await_events(const BlockingCall &wait) {
    long answer = -1;
    int error = EINTR;
    try {
        Locked locked;
        raise_interruption();
        Detached detached;
        answer = wait.make(), error = errno;
    } catch (const PythonError &) {
        rethrow_or_defer();
    }
    return errno = error, answer;
}

long lend_gil(Thread &thread, Section *section, const BlockingCall &wait) {
    int error = errno;
    if (!wait.may_block()) return errno = error, wait.make();
    double waited = seconds_waited(thread);
    // One sleep ends by itself, however long it is.
    if (wait.waits == BlockingCall::Waits::for_time && waited <= Observer::when_sleeping)
        return errno = error, wait.make();
    bool is_late = !section;
    if (is_late) section = &start_late_section(thread, waited);
    else release_gil(thread, *section);
    errno = error;
    long answer = make_known(thread, wait);
    error = errno;
    if (!is_late && section->library->is_armed()) return answer;  // it takes the GIL back when it ends
    // A thread that has the GIL may want the mutex.
    pthread_mutex_t *mutex = !int(answer) || int(answer) == ETIMEDOUT ? wait.mutex() : nullptr;
    if (mutex) pthread_mutex_unlock(mutex);
    if (is_late) end_section(thread, *section), stop_lending_if_idle(thread);
    else regain_gil(thread, *section);
    if (int failure = mutex ? pthread_mutex_lock(mutex) : 0) answer = failure;
    return errno = error, answer;
}

}  // namespace

long block_in_library(const BlockingCall &wait) {
    bool awaits_events = wait.waits == BlockingCall::Waits::for_events;
    if ((is_only_thread() && !awaits_events) || globals->is_closed || !PyGILState_GetThisThreadState())
        return wait.make();
    Thread &thread = this_thread();
    bool has_gil = is_attached();
    Section *section = current_section(thread, has_gil);
    // A loop is of no use without a callable, and a query may have such a name too.
    if (section && section->claims.is_loop && awaits_events && section->library->has_any_callable())
        return await_events(wait);
    if (!has_gil) return make_known(thread, wait);
    bool is_running = thread.calls && (!thread.call || thread.call->overload);
    bool is_in_library =
        section ? section->gil != Section::Gil::held : !is_free_threaded && !thread.innermost && is_running;
    return is_in_library && has_other_python_threads() ? lend_gil(thread, section, wait) : wait.make();
}

void stop_lending_if_idle(Thread &thread) {
    if (find_other_thread(thread, [](Thread &other) { return other.innermost || other.wait; })) return;
    for (Library *each : globals->libraries) each->set_waiting(false);
}

}  // namespace bindsmith
