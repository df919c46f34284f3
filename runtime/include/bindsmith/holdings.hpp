// Lets the runtime look at the callables, shares and pointers in an object's fields and containers.
#pragma once
#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// Each takes the address of a std::function, a shared_ptr, a raw pointer, a `const char *` or a string_view.
class Inspector {
public:
    virtual void function(const void *) {}
    virtual void share(const void *) {}
    virtual void pointer(const void *) {}
    virtual void text(const void *address) { pointer(address); }
    virtual void view(const void *) {}

    bool ignores_locks = false;  // no other thread can be changing what a mutex guards
};

struct Holdings {
    bool (*walk)(const void *object, Inspector &);  // false if it cannot look
    // Null for a class that holds callables or shares. Otherwise the walk meets the pointers that are in sight,
    // which are all that it has to these classes.
    const std::type_info *const *listed = nullptr;
    bool meets_all = false;  // it has no pointer that the walk does not meet
};

// Adds up a Class::digest.
struct Digest {
    Size value = 0;

    void bytes(const void *address, Size size);
    template <class T> void object(const T &value) { bytes(__builtin_addressof(value), sizeof value); }
    template <class Array> void elements(const Array &array) { bytes(array.data(), array.size() * sizeof *array.data()); }
};

inline const void *field_at(const void *object, Size offset) { return static_cast<const char *>(object) + offset; }
template <class T> const T &value_at(const void *address) { return *static_cast<const T *>(address); }

}  // namespace bindsmith
#pragma GCC visibility pop
