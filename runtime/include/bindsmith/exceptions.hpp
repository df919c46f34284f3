// A library's own exception classes. Python sees an exception class at the Class's path;
// its instances forward other attributes to the C++ object that was thrown.
#pragma once
#include <exception>

#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

struct Throwable {
    const char *builtin;              // the Python exception that it also derives from, such as "IndexError"
    const void *(*caught)();          // the exception in flight, if it is one of these
    const char *(*what)(const void *);  // null without a what()
    void (*raise)(const void *);      // throws a copy; null if it cannot be copied
};

template <class T> const void *caught() {
    try {
        throw;
    } catch (const T &error) {
        return __builtin_addressof(error);
    } catch (...) {
        return nullptr;
    }
}
template <class T> void throw_copy(const void *error) { throw *static_cast<const T *>(error); }

}  // namespace bindsmith
#pragma GCC visibility pop
