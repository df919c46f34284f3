// A call that blocks on a condition or a semaphore may be waiting for another Python thread, and so lends it the GIL.
#include <cerrno>

#include "threads/turns.hpp"

namespace bindsmith {
namespace {

// The call has none, so it has told no one of its objects or its module.
Section &start_late_section(Thread &thread) {
    Library *most = &library;
    for (Library *each : globals->libraries) {
        if (each->concurrency() != Concurrency::none) each->set_waiting(true);
        if (each->concurrency() > most->concurrency()) most = each;
    }
    Section &section = next_section(thread, *most, Section::Gil::lent, false);
    section.claims.is_unknown = true;
    start_section(thread, section);
    return section;
}

// `wait` returns with the `mutex` locked, if there is one. A thread that has the GIL may want that.
template <class Wait> int wait_without_gil(pthread_mutex_t *mutex, const Wait &wait) {
    if (globals->is_closed || !is_attached()) return wait();
    Thread &thread = this_thread();
    Section *section = current_section(thread, true);
    bool is_in_library =
        section ? section->gil != Section::Gil::held : !is_free_threaded && !thread.innermost && thread.calls;
    if (!is_in_library || !has_other_python_threads()) return wait();
    bool is_late = !section;
    if (is_late) section = &start_late_section(thread);
    else release_gil(thread, *section);
    int answer = wait(), error = errno;
    if (!is_late && section->library->is_armed()) return answer;  // it takes the GIL back when it ends
    bool has_mutex = mutex && !answer;
    if (has_mutex) pthread_mutex_unlock(mutex);
    if (is_late) end_section(thread, *section), stop_lending_if_idle(thread);
    else regain_gil(thread, *section);
    if (has_mutex) answer = pthread_mutex_lock(mutex);
    return errno = error, answer;
}

}  // namespace

int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    return wait_without_gil(mutex, [&] { return real_pthread_cond_wait(condition, mutex); });
}

int wait_for_semaphore(sem_t *semaphore) {
    if (!sem_trywait(semaphore)) return 0;
    return wait_without_gil(nullptr, [&] { return real_sem_wait(semaphore); });
}

void stop_lending_if_idle(Thread &thread) {
    if (find_other_thread(thread, [](Thread &other) { return other.innermost || other.wait; })) return;
    for (Library *each : globals->libraries) each->set_waiting(false);
}

}  // namespace bindsmith
