// What generated code assumes of the Itanium C++ ABI and of the standard library. The rest is in src/platform.
#pragma once
#include "types.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// A pointer to a virtual function starts with its offset in the virtual table, plus one on some processors.
template <class Member> Size virtual_index(Member member) {
    Size offset;
    __builtin_memcpy(&offset, &member, sizeof offset);
    return offset / sizeof(void *);
}

// Only the compiler can construct a std::initializer_list, but libstdc++ and libc++ both store an address and a size.
template <class List> List initializer(const void *data, Size size) {
    Size words[] = {reinterpret_cast<Size>(data), size};
    List list;
    static_assert(sizeof list == sizeof words);
    __builtin_memcpy(static_cast<void *>(&list), words, sizeof list);
    return list;
}

}  // namespace bindsmith
#pragma GCC visibility pop
