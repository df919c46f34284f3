// Tells a pointer from a number, as far as Linux can.
#pragma once
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

namespace bindsmith {

// Whether it is mapped, and is no code, constant or variable of a library.
inline bool is_allocated_address(std::uintptr_t word) {
    Dl_info library;
    auto *page = reinterpret_cast<void *>(word & -sysconf(_SC_PAGESIZE));
    unsigned char is_resident;
    return page && !mincore(page, 1, &is_resident) && !dladdr(reinterpret_cast<void *>(word), &library);
}

}  // namespace bindsmith
