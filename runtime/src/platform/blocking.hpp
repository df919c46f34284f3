// The C library's functions that may block. The libraries' calls of them lead to `block_in_library`.
#pragma once
#include <dlfcn.h>
#include <pthread.h>

namespace bindsmith {

// One call of such a function. Each takes only integers and pointers, so one type serves all.
struct BlockingCall {
    enum class Waits : unsigned char {
        on_condition,    // and unlocks its second argument meanwhile
        on_semaphore,
        for_input,       // from its first argument
        for_message,     // the same; its fourth may say to wait for all of it
        for_output,      // of as many bytes as its third says
        for_any_output,
        for_events,      // on several files
        for_time,
        for_anything,
        if_futex,        // `syscall`
    };
    using Function = long (*)(long, long, long, long, long, long, long);

    Waits waits;
    Function function;
    long arguments[7];

    long make() const;
    bool is_on_file() const { return waits >= Waits::for_input && waits <= Waits::for_events; }
    bool may_block() const;          // false if it plainly would return at once; it may change errno
    pthread_mutex_t *mutex() const;  // that it returns with; null if there is none
};
long block_in_library(const BlockingCall &);  // defined by threads/waits.cpp

// For the runtime's own waits, since the module's entries lead to the hooks.
template <class Function> Function *unhooked(Function &, const char *name) {
    return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

bool is_blocking(const char *name);
void *hook_for_blocking(const char *name);  // of such a function

}  // namespace bindsmith
