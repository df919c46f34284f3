// A call's temporaries.
#include "calls/call.hpp"
#include "bindsmith/converters.hpp"

namespace bindsmith {

struct Call::Cleanup {
    void (*action)(void *);
    void *argument;
    Cleanup *next;
};

void *Call::allocate(Size size, Size align) {
    Size start = (used + align - 1) & ~(align - 1);
    if (align <= 16 && size <= sizeof scratch && start + size <= sizeof scratch)
        return used = start + size, scratch + start;
    Size room = size + align;
    void *memory = size < PY_SSIZE_T_MAX ? PyMem_Malloc(sizeof(Cleanup) + room) : nullptr;
    if (!memory) throw std::bad_alloc();
    cleanups = ::new (memory) Cleanup{PyMem_Free, memory, cleanups};
    void *place = cleanups + 1;
    return std::align(align, size, place, room);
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
