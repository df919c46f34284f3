// What the runtime asks of Linux about threads.
#pragma once
#include <pthread.h>
#include <unistd.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <cstdint>
#include <vector>

#include "platform/compiler.hpp"

#if BINDSMITH_THREAD_SANITIZED
#include <sanitizer/tsan_interface.h>
#endif

namespace bindsmith {

// These tell ThreadSanitizer of an order that comes from code it cannot see, such as Python's locks.
#if BINDSMITH_THREAD_SANITIZED
inline void note_acquire(void *token) { __tsan_acquire(token); }
inline void note_release(void *token) { __tsan_release(token); }
#else
inline void note_acquire(void *) {}
inline void note_release(void *) {}
#endif

// No two live threads have the same. It is quicker to read than a thread_local of a shared library.
[[gnu::always_inline]] inline std::uintptr_t thread_id() {
    std::uintptr_t id;
#if defined(__x86_64__)
    asm("mov{q %%fs:0, %0| %0, fs:[0]}" : "=r"(id));
#elif defined(__aarch64__)
    asm("mrs %0, tpidr_el0" : "=r"(id));
#else
    id = pthread_self();
#endif
#if BINDSMITH_THREAD_SANITIZED
    struct Tenure {  // an id passes on only once its thread has ended
        Tenure() { note_acquire(reinterpret_cast<void *>(pthread_self())); }
        ~Tenure() { note_release(reinterpret_cast<void *>(pthread_self())); }
    };
    [[gnu::tls_model("initial-exec")]] static thread_local Tenure tenure;
#endif
    return id;
}

// The process has never had another. An atomic exchange, which it can then skip, takes longer than most of what it guards.
[[gnu::always_inline]] inline bool is_only_thread() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded;
#else
    return false;
#endif
}

bool is_main_thread();

// What some code can do, as its undefined symbols show.
enum class Concurrency : unsigned char { none, locks, threads };

enum class Activity {
    blocked,        // on a condition or another thread's end
    blocked_timed,  // the same, with a time limit
    locked_out,     // by a lock that the asking thread holds
    locking,        // any other lock, which may only be malloc's
    sleeping,       // in any other system call
    running,        // or it cannot be told
};
inline bool is_blocked(Activity activity) { return activity == Activity::blocked || activity == Activity::blocked_timed; }
int system_thread_id();
Activity activity_of(int system_id);
// The seconds that a thread has spent on a processor, and waiting for one. Both are zero if the kernel does not say.
struct Scheduling {
    double running, ready;
};
Scheduling scheduling_of(int system_id);
std::vector<int> system_thread_ids();  // of the whole process
bool is_other_live_thread(pthread_t);  // it may be one of the parent process

// The libraries' calls lead to these, which threads/ defines. The real functions are found before any does.
int start_thread(pthread_t *, const pthread_attr_t *, void *(*run)(void *), void *argument);
int join_thread(pthread_t, void **result);
int destroy_condition(pthread_cond_t *);
inline decltype(&start_thread) real_pthread_create;
inline decltype(&join_thread) real_pthread_join;
inline decltype(&destroy_condition) real_pthread_cond_destroy;

double seconds_now();
void sleep_for(double seconds);  // it only yields, for less than a sleep would take
void after_fork(void (*in_child)());
// Ends the process with its own exit status, if its static destructors take longer than this.
void limit_exit_time(unsigned seconds);

// At exit, Python ends a daemon thread that wants the GIL with pthread_exit, whose unwinding would abort the
// process in a noexcept function. So the thread sleeps until the process ends.
template <class Action> [[gnu::always_inline]] inline auto or_wait_forever(Action action) {
    try {
        return action();
    } catch (...) {
        for (;;) pause();
    }
}

}  // namespace bindsmith
