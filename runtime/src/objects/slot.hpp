// What the runtime knows about each class and each wrapper. Modules share these structures.
#pragma once
#include <vector>

#include "bindsmith/container_hooks.hpp"
#include "pybind11/layout.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

struct Links;  // links.cpp

// One reference from a wrapper to any Python object.
struct Edge {
    Slot *source;
    Object *target;
    Edge *next, **previous;  // among the target's dependents; `previous` is null if it has no Slot
    Edge *next_owner;
    bool is_link;
    bool shares_borrower;  // the target is an owner that also has a shared_ptr to the source
};

// The rarely needed part of a Slot.
struct Extras {
    Links *links = nullptr;
    Slot *sibling = nullptr;  // the next C++ part of `class Both(A, B)`
    Overrider *overrider = nullptr;
    const char *bypass = nullptr;  // the virtual function that super() is calling
    unsigned long bypass_thread = 0;
    std::vector<void *> base_addresses;  // where it is registered besides `value`
    Guard guard = {};
    unsigned pins = 0;
    Size version = 0, known_size = 0;   // a container's own counters
    Shared python_half;                 // held while C++ has only weak_ptrs to it
    Object *deleter = nullptr;          // of cxx.adopt; a link owns it
    void (*destroy)(void *) = nullptr;  // of own_storage
    void *storage = nullptr;            // what `destroy` takes, or memory that outlasts a destructor
    Size bytes = 0;                     // of own_storage
};

// One C++ object in a Python object. pybind11 sees `value` and `holder`, and takes the rest for more holder.
struct Slot {
    enum Flags : unsigned {
        readonly = 1,
        checked = 2,     // it, or something it borrows from, has a guard
        closed = 4,      // unusable, though its destructor may still be waiting
        waiting = 8,     // listed in State::closing
        owning = 16,     // Python owns the object, a share of it or a count
        lazy = 32,       // owning, with no control block yet
        stored = 64,     // exactly its class, in storage that the runtime allocated
        anchor = 128,    // borrowed, but what borrows from it must hold it and not only its owners
        in_shell = 256,  // allocated together with its wrapper
        tracked = 512,   // by the cycle collector
        finalized = 1024,
        visiting = 2048,
    };

    void *value;  // null once the object is gone
    Holder holder;
    ClassRecord *record;
    Object *self;
    unsigned flags;
    Edge *owners;      // what it borrows from
    Edge *dependents;  // what borrows from it or keeps it
    Extras *extras;
};
Extras &extras_of(Slot &);
inline Slot *next_part(const Slot &slot) { return slot.extras ? slot.extras->sibling : nullptr; }
inline Overrider *overrider_of(const Slot &slot) { return slot.extras ? slot.extras->overrider : nullptr; }

struct Ancestor {
    ClassRecord *record;
    const Base *first_step;
    unsigned depth;
    Size offset;  // `no_offset` if a virtual base lies on the way
};
struct Descendant {
    ClassRecord *record;
    const Base *step;
};
// Where the most derived bound class lies in objects with one virtual table.
struct Located {
    const void *table;
    ClassRecord *record;
    const void *foreign;  // pybind11's record instead, if a hand-written module derived the class
    std::ptrdiff_t offset;
};

// A wrapper and its only part, in one allocation. A dead one waits in its class's list for reuse. It stays in
// pybind11's map of addresses, where its type, the tombstone, matches no search.
struct Shell {
    Instance instance;
    Slot slot;
    union {
        Edge first_owner;  // free if its `source` is null
        struct {
            Slot *no_source;
            Shell *next;
        } spare;
    };
    unsigned spares_below;
    unsigned char status;
};

struct ClassRecord {
    Class *type;
    void *info = nullptr;              // pybind11's record
    Size owned = 0;                    // how many Python owns now
    Shell *spare_stored = nullptr;     // dead wrappers that await reuse, with storage
    Shell *spare_bare = nullptr;       // and without
    bool is_simple = false;            // a new one needs nothing but its constructor
    bool converts = false;             // it has an implicit constructor
    bool has_plain_base = false;       // at another address, which RTTI cannot trace back
    const Class *container = nullptr;  // itself or a base
    Object *exception = nullptr;       // the class that Python sees, if it is Throwable
    std::vector<Ancestor> ancestors;   // the nearest first
    std::vector<Descendant> children;
    std::vector<Located> located;  // sorted by table
};

// An instance of the metaclass. `record` is null for a Python subclass.
struct BoundType {
    PyHeapTypeObject heap;
    ClassRecord *record;
    ClassRecord *sole_base;  // of a Python subclass, once an instance has shown that it has only one
};

struct Transfer {
    const Value *argument;
    Object *wrapper;
    Slot *links;  // null if it was only shared
};

// One for the process, although each module has its own copy of the code.
struct State {
    unsigned calls = 0;        // bound calls in progress, on all threads
    bool has_errands = false;  // finish_errands has work when one returns
    Object *scopes = nullptr;  // the innermost open cxx.scope of any thread
    Size spare_bytes = 0;      // in the classes' lists of dead wrappers
    Size storage_bytes = 0;    // of own_storage
    PyTypeObject *instance_base = nullptr, *metaclass = nullptr, *lenient_metaclass = nullptr, *tombstone = nullptr;
    PyTypeObject *method_type = nullptr, *static_property_type = nullptr;
    Object *scoped_enum = nullptr, *unscoped_enum = nullptr;
    Object *exports = nullptr;  // dict: "module.path" to the address of a Type, and "module" to that of its throwables
    Class *address_class = nullptr;
    void *containers = nullptr;  // what the containers share
    std::vector<ClassRecord *> records;
    std::vector<Slot *> closing;  // closed during a call
    std::vector<Shared> lent;     // Python halves that C++ received during a call
    std::vector<Transfer> transfers;
    Slot forever = {};  // holds the links of objects that Python does not own

    Object *deferred = nullptr;  // an exception that could not pass through C++
    unsigned deferred_calls = 0;
    unsigned long deferred_thread = 0;  // zero if Python did not start the thread
    std::exception_ptr stand_in;        // a C++ exception that was thrown for `stood_for`
    Object *stood_for = nullptr;
};
extern State *state;

bool is_instance(Object *);  // of any pybind11 class
// The first C++ part of any object; null unless it is an initialised wrapper.
inline Slot *slot_of(Object *object) {
    if (Py_TYPE(Py_TYPE(object)) == state->metaclass) return instance_of(object).slot;
    return is_instance(object) && !instance_of(object).simple_layout ? instance_of(object).slot : nullptr;
}

inline const ContainerHooks &hooks_of(const Class &type) {
    return *reinterpret_cast<const ContainerHooks *>(type.container);
}

}  // namespace bindsmith
#pragma GCC visibility pop
