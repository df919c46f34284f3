// What the core of the runtime asks of a container. A Container starts with these, so that
// a module without containers links none of their code.
#pragma once
#include "tables.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

struct Wrapper;

// What a reference or iterator into a container remembers, to tell later whether it is stale.
struct Guard {
    const Class *type;  // the container's
    Wrapper *wrapper;         // the container's, which outlives the guard
    void *container;
    const void *element;  // null for an iterator or view that was returned by value
    Size words[3];
};

struct ContainerHooks {
    // Adds the Python protocol to `Class::python`, after the class's own members.
    void (*prepare)(Class &);
    // A result borrows from the container: fills in `words`, or returns false if it cannot go stale. May be null.
    bool (*guard)(Guard &);
    // Asked at each use of the borrower, which it may `relocate`.
    bool (*is_current)(Guard &, Wrapper &borrower);
};

}  // namespace bindsmith
#pragma GCC visibility pop
