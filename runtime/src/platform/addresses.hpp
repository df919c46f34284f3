// Tells a pointer from a number, as far as Linux can.
#pragma once
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdint>

// The linker defines these, at the two ends of this module.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

namespace bindsmith {

// Of a constant, such as a class's type_info, which lies beside the code of its virtual functions.
inline bool is_in_another_image(const void *constant) {
    auto height = [](const void *each) { return std::uintptr_t(each) - std::uintptr_t(__ehdr_start); };
    return constant && height(constant) >= height(_end);
}

inline bool is_mapped_address(std::uintptr_t word) {
    auto *page = reinterpret_cast<void *>(word & -sysconf(_SC_PAGESIZE));
    unsigned char is_resident;
    return page && !mincore(page, 1, &is_resident);
}

// Whether it is mapped, and is no code, constant or variable of a library.
inline bool is_allocated_address(std::uintptr_t word) {
    Dl_info library;
    return is_mapped_address(word) && !dladdr(reinterpret_cast<void *>(word), &library);
}

// Whether it is in the code or the constants of a library, as a string literal is.
inline bool is_constant_address(const void *address) {
    auto has_it = [](dl_phdr_info *image, std::size_t, void *sought) {
        for (const auto *part = image->dlpi_phdr; part != image->dlpi_phdr + image->dlpi_phnum; ++part) {
            bool is_constant = part->p_type == PT_GNU_RELRO || (part->p_type == PT_LOAD && !(part->p_flags & PF_W));
            if (is_constant && std::uintptr_t(sought) - image->dlpi_addr - part->p_vaddr < part->p_memsz) return 1;
        }
        return 0;
    };
    return dl_iterate_phdr(has_it, const_cast<void *>(address));
}

inline bool read_if_mapped(const void *address, void *copy, std::size_t size) {
    iovec to{copy, size}, from{const_cast<void *>(address), size};
    return std::uintptr_t(address) >= 4096 && syscall(SYS_process_vm_readv, getpid(), &to, 1L, &from, 1L, 0L) == long(size);
}

// Whether it is in the frame of a function that this thread is running.
inline bool is_in_a_frame(const void *address) {
    struct Stack {
        void *start = nullptr;
        std::size_t size = 0;

        Stack() {
            pthread_attr_t attributes;
            if (pthread_getattr_np(pthread_self(), &attributes)) return;
            pthread_attr_getstack(&attributes, &start, &size);
            pthread_attr_destroy(&attributes);
        }
    };
    static thread_local const Stack stack;  // the main thread's is read from a file
    auto height = [](const void *each) { return std::uintptr_t(each) - std::uintptr_t(stack.start); };
    return height(__builtin_frame_address(0)) <= height(address) && height(address) < stack.size;
}

}  // namespace bindsmith
