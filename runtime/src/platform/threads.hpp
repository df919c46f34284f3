// What the runtime asks of Linux about threads.
#pragma once
#include <sys/syscall.h>
#include <unistd.h>

namespace bindsmith {

inline bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

// At exit, Python ends a daemon thread that wants the GIL with pthread_exit, whose unwinding would abort the
// process in a noexcept function. So the thread sleeps until the process ends.
template <class Action> auto or_wait_forever(Action action) {
    try {
        return action();
    } catch (...) {
        for (;;) pause();
    }
}

}  // namespace bindsmith
