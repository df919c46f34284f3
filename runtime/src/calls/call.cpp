// A call's temporaries.
#include "calls/call.hpp"
#include "bindsmith/converters.hpp"

namespace bindsmith {

static void keep_spare_block(void *block) { this_thread().spare_block.reset(block); }

// Small things share a block, since each element of a long list may need some. Each block is four times the last:
// malloc would give the memory of many small ones back to the system after every call.
[[gnu::noinline]] void *Call::allocate_on_heap(Size size, Size align) {
    constexpr Size first_block = 8192;
    constexpr unsigned most_growth = 1024;
    if (!growth || !std::align(align, size, next_in_block, left_in_block)) {
        if (size > PY_SSIZE_T_MAX) throw std::bad_alloc();
        unsigned grown = growth ? std::min(4u * growth, most_growth) : 1;
        Size room = std::max(size + align, first_block * grown);
        bool is_reused = room == first_block && !BINDSMITH_SANITIZED;
        void *memory = is_reused ? this_thread().spare_block.release() : nullptr;
        if (!memory && !(memory = PyMem_RawMalloc(sizeof(Cleanup) + room))) throw std::bad_alloc();
        cleanups = ::new (memory) Cleanup{is_reused ? keep_spare_block : PyMem_RawFree, memory, cleanups};
        growth = grown;
        std::align(align, size, next_in_block = cleanups + 1, left_in_block = room);
    }
    left_in_block -= size;
    return std::exchange(next_in_block, static_cast<char *>(next_in_block) + size);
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
