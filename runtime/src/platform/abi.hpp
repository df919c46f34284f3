// What standard C++ does not tell, read from the layouts of the Itanium ABI, libstdc++ and libc++.
#pragma once
#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <typeinfo>

namespace bindsmith {

inline void *const *virtual_table(const void *object) { return *static_cast<void *const *const *>(object); }
inline const std::type_info &dynamic_type(const void *object) {
    return *static_cast<const std::type_info *>(virtual_table(object)[-1]);
}
// From a polymorphic base to the start of the most derived object.
inline std::ptrdiff_t offset_to_top(const void *object) {
    return reinterpret_cast<std::ptrdiff_t>(virtual_table(object)[-2]);
}

inline const std::type_info &current_exception_type() { return *abi::__cxa_current_exception_type(); }
inline char *exception_address(const std::exception_ptr &thrown) { return *reinterpret_cast<char *const *>(&thrown); }

inline bool is_in_std(const std::type_info &type) { return !std::strncmp(type.name(), "St", 2); }
// Null if the name cannot be demangled.
inline std::unique_ptr<char, void (*)(void *)> demangled_name(const std::type_info &type) {
    return {abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free};
}

// The target of a std::function of any signature, if generated code made it: it starts with a Callable. Else null.
inline const void *generated_target([[maybe_unused]] const void *function) {
#ifdef __GLIBCXX__
    // Neither the layout nor this question depends on the signature, and such a target is always on the heap.
    const std::type_info &type = static_cast<const std::function<void()> *>(function)->target_type();
    constexpr char prefix[] = "N19bindsmith_generated";
    if (!std::strncmp(type.name(), prefix, sizeof prefix - 1)) return *static_cast<void *const *>(function);
#endif
    return nullptr;
}

// How many weak_ptrs observe a shared_ptr that is not empty.
inline long weak_count(const std::shared_ptr<void> &pointer) {
#ifdef __GLIBCXX__
    using Count = int;
    constexpr long held_by_owners = 1;
#else
    using Count = long;
    constexpr long held_by_owners = 0;
#endif
    struct ControlBlock {
        void *virtual_table;
        Count owners, observers;
    };
    ControlBlock *block = reinterpret_cast<ControlBlock *const *>(&pointer)[1];
    return __atomic_load_n(&block->observers, __ATOMIC_RELAXED) - held_by_owners;
}

}  // namespace bindsmith
