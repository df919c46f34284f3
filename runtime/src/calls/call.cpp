// A call's temporaries.
#include "calls/call.hpp"
#include "bindsmith/converters.hpp"

namespace bindsmith {

static void keep_spare_block(void *block) { this_thread().spare_block.reset(block); }

// Small things share a block, since each element of a long list may need some. The list's own block leaves room for
// those: malloc would give the memory of many small blocks back to the system after every call.
[[gnu::noinline]] void *Call::allocate_on_heap(Size size, Size align) {
    constexpr Size least_block = 8192, most_ahead = 8 << 20;
    if (!has_block || !std::align(align, size, next_in_block, left_in_block)) {
        if (size > PY_SSIZE_T_MAX) throw std::bad_alloc();
        Size room = size + align <= least_block ? least_block : size + align + 8 * std::min(size, most_ahead / 8);
        bool is_reused = room == least_block && !BINDSMITH_SANITIZED;
        void *memory = is_reused ? this_thread().spare_block.release() : nullptr;
        if (!memory && !(memory = PyMem_RawMalloc(sizeof(Cleanup) + room))) throw std::bad_alloc();
        cleanups = ::new (memory) Cleanup{is_reused ? keep_spare_block : PyMem_RawFree, memory, cleanups};
        has_block = true;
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
