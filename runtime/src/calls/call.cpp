// A call's temporaries.
#include "calls/call.hpp"
#include "bindsmith/converters.hpp"

namespace bindsmith {

struct Call::Cleanup {
    void (*action)(void *);
    void *argument;
    Cleanup *next;
};

// Small things share a block, since each element of a long list may need some.
[[gnu::noinline]] void *Call::allocate_on_heap(Size size, Size align) {
    constexpr Size block_size = 8192;
    Size room = left_in_block;
    if (!room || !std::align(align, size, next_in_block, room)) {
        if (size > PY_SSIZE_T_MAX) throw std::bad_alloc();
        room = std::max(size + align, block_size);
        void *memory = PyMem_Malloc(sizeof(Cleanup) + room);
        if (!memory) throw std::bad_alloc();
        cleanups = ::new (memory) Cleanup{PyMem_Free, memory, cleanups};
        std::align(align, size, next_in_block = cleanups + 1, room);
    }
    left_in_block = std::min(room - size, block_size);
    return std::exchange(next_in_block, static_cast<char *>(next_in_block) + size);
}

[[gnu::noinline, gnu::flatten]] void Call::at_end(void (*action)(void *), void *argument) {
    void *place = allocate(sizeof(Cleanup));
    cleanups = ::new (place) Cleanup{action, argument, cleanups};
}

Object *Call::hold(Object *stolen) {
    at_end([](void *object) { Py_DECREF(static_cast<Object *>(object)); }, check(stolen));
    return stolen;
}

[[gnu::noinline]] void Call::clean_up() noexcept {
    while (Cleanup *cleanup = cleanups) {
        cleanups = cleanup->next;
        cleanup->action(cleanup->argument);
    }
}

void *allocate_temporary(Call &call, Size size, Size align) { return call.allocate(size, align); }
void at_end_of(Call &call, void (*action)(void *), void *argument) { call.at_end(action, argument); }

}  // namespace bindsmith
