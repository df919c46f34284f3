// What the runtime works out about each bound class, and what it can do with an object given only the class's row.
#pragma once
#include "bindsmith/container_hooks.hpp"
#include "bindsmith/holdings.hpp"
#include "threads/turns.hpp"

namespace bindsmith {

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
// Where the most derived bound class lies in the objects that have one virtual table.
struct Located {
    const void *table;
    ClassRecord *record;
    const void *foreign;  // pybind11's type_info instead, if a hand-written module derived the class
    std::ptrdiff_t offset;
};

// The constructor, if any, that converts all arguments of one signature. See calls/implicit.cpp.
struct RecentConversion {
    Size signature;
    Overload *overload;
    Cost cost;
    bool spreads;  // a tuple over its parameters
};

// The runtime lock guards it.
struct ClassRecord {
    Class *type;
    void *info = nullptr;              // pybind11's type_info
    Library *library = &bindsmith::library;
    Size number = globals->records.size();
    Stock stock;                       // unless each thread has its own
    Pooled *last_found = nullptr;      // spares a search of pybind11's map; it may have died or been reused since
    ReadFreely<bool> is_simple = false;         // a new object needs nothing but its constructor
    bool converts = false;             // a constructor of its is implicit, or takes a tuple
    bool has_plain_base = false;       // a base at another address, from which RTTI cannot lead back
    bool is_of_shared_library = false;  // itself or a base
    const Class *container = nullptr;  // itself or a base
    Object *initializer = nullptr;     // the `__init__` that it was given
    const Function *call = nullptr;    // its own `operator()`
    Object *exception = nullptr;       // the class that Python sees, if it is Throwable
    std::vector<Ancestor> ancestors;   // the nearest first
    std::vector<Descendant> children;
    std::vector<Located> located;  // sorted by table
    RecentConversion recent_conversions[3] = {};
};

#ifdef Py_GIL_DISABLED
// Without the runtime lock, only if the thread has it already.
inline bool has_stock(const Thread &thread, const ClassRecord &record) { return record.number < thread.stocks.size(); }
[[gnu::always_inline]] inline Stock &stock_of(ClassRecord &record) {
    Thread &thread = this_thread();
    if (BINDSMITH_UNLIKELY(!has_stock(thread, record))) thread.stocks.resize(record.number + 1);
    return thread.stocks[record.number];
}
inline Size &pooled_bytes() { return this_thread().pooled_bytes; }
#else
inline Stock &stock_of(ClassRecord &record) { return record.stock; }
inline Size &pooled_bytes() { return globals->pooled_bytes; }
#endif
Size owned_count(const ClassRecord &);

// An instance of the metaclass.
struct BoundType {
    PyHeapTypeObject heap;
    ClassRecord *record;     // null for a Python subclass
    ClassRecord *sole_base;  // of a Python subclass, once an instance has shown that it has only one
};
inline BoundType &bound_type(PyTypeObject *type) { return *reinterpret_cast<BoundType *>(type); }
inline ClassRecord *sole_base_of(PyTypeObject *type) {
    return Py_IS_TYPE(type, globals->metaclass) ? bound_type(type).sole_base : nullptr;
}

inline const ContainerHooks &hooks_of(const Class &type) {
    return *reinterpret_cast<const ContainerHooks *>(type.container);
}

// Whether its objects can hold Python's, in a way that the cycle collector can be shown.
inline bool holds_python(const Class &type) { return type.holdings && !type.holdings->listed; }

// By copying or by moving.
inline bool can_be_duplicated(const Class &type) {
    return type.lifecycle.move || type.flags & (Class::copyable | Class::trivial);
}

// An address before `whole` gives a huge offset, so one comparison with a size tells whether `part` lies inside.
inline Size offset_in(const void *whole, const void *part) {
    return reinterpret_cast<Size>(part) - reinterpret_cast<Size>(whole);
}

const Ancestor *find_ancestor(const ClassRecord &, const ClassRecord *base);
void *cast_up(void *object, const ClassRecord *from, const ClassRecord *to);  // null if `to` is no base

void *allocate_storage(const Class &);
void free_storage(const Class &, void *);
// Returns new storage, in which `build(void *)` has constructed an object.
template <class Build> void *build_in_storage(const Class &type, const Build &build) {
    void *storage = allocate_storage(type);
    try {
        build(storage);
    } catch (...) {
        free_storage(type, storage);
        throw;
    }
    return storage;
}
void copy_construct(const Class &, void *place, const void *from);  // TypeError if it cannot be copied
void copy_assign(const Class &, void *to, const void *from);        // TypeError if it cannot be assigned
// Destroys an object that is in storage from allocate_storage, or else was made by `new` or has an intrusive count.
// Given `unfreed`, the memory that the runtime would free is left there for a later free_storage.
void dispose(const ClassRecord &, void *object, bool is_in_storage, void **unfreed = nullptr);

// ---- Defined by the folders above ----

ClassRecord *record_of(Object *type);  // of a bound class or its Python subclass; else null
const Enum *enum_of(Object *type);     // null unless it is a bound enum
Class &address_class();                // cxx.Address
// False unless it is a cxx.Pointer. `owner` is what keeps its memory alive (not a new reference), or null.
bool inspect_pointer(Object *, void *&address, Object *&owner);
struct ArrayMemory {
    Object *owner;  // to keep it, and not a buffer of it, leaves Python free to resize it
    Size bytes;
};
void inspect_array(const Value &, ArrayMemory &);  // leaves it alone unless the argument was loaded as an array

}  // namespace bindsmith
