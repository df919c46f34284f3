// A call that blocks or polls may be waiting for another Python thread, and so lends it the GIL.
#include <cerrno>

#include "platform/blocking.hpp"
#include "threads/turns.hpp"

namespace bindsmith {
namespace {

// For a call that has none. Without its record, it may be any module's, and use any object.
Section &start_late_section(Thread &thread, bool is_polling) {
    RunningCall *call = thread.call;
    Library *bound = call ? call->library : &library;
    for (Library *each : globals->libraries) {
        if (!call || each == bound) each->set_waiting(true);
        if (!call && each->concurrency() > bound->concurrency()) bound = each;
    }
    Section &section = next_section(thread, *bound, Section::Gil::lent, false);
    if (call) section.claims.add(*call);
    else section.claims.is_unknown = true;
    section.claims.is_polling = is_polling;
    start_section(thread, section);
    return section;
}

// One sleep ends by itself, however long it is. A call that has lost its record has made callbacks, as a main loop
// does.
bool is_polling(Thread &thread) {
    constexpr double patience = 0.1;  // in seconds
    if (!thread.call) return true;
    double now = seconds_now();
    if (!std::exchange(thread.call->has_slept, true)) thread.first_sleep = now;
    return now - thread.first_sleep > patience;
}

}  // namespace

long block_in_library(const BlockingCall &wait) {
    if (is_only_thread() || globals->is_closed || !is_attached()) return wait.make();
    Thread &thread = this_thread();
    Section *section = current_section(thread, true);
    bool is_running = thread.calls && (!thread.call || thread.call->overload);
    bool is_in_library =
        section ? section->gil != Section::Gil::held : !is_free_threaded && !thread.innermost && is_running;
    if (!is_in_library || !has_other_python_threads()) return wait.make();
    int error = errno;
    bool sleeps = wait.waits == BlockingCall::Waits::for_time, is_late = !section;
    if (!(sleeps ? is_polling(thread) : wait.may_block())) return errno = error, wait.make();
    if (is_late) section = &start_late_section(thread, sleeps);
    else release_gil(thread, *section);
    errno = error;
    long answer = wait.make();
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

void stop_lending_if_idle(Thread &thread) {
    if (find_other_thread(thread, [](Thread &other) { return other.innermost || other.wait; })) return;
    for (Library *each : globals->libraries) each->set_waiting(false);
}

}  // namespace bindsmith
