// The tables that describe a module, with a row for each declaration. Every list ends with an empty row.
#pragma once
#include <typeinfo>

#include "types.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- Functions ----

// Makes one C++ call. `a[0]` is the receiver and `a[1]` the first argument.
// If its overload names a class that it `makes`, it builds the object at `place` and returns null.
using Thunk = Object *(*)(Value *a, Call &call, void *place);

struct Parameter {
    enum Flags : unsigned {
        nullable = 1,       // None is a null `pointer`
        changes = 2,        // a mutable reference or pointer: no read-only view, no implicit conversion
        lends = 4,          // a borrowed result keeps this argument's owner alive
        kept = 8,           // the receiver, or the new object, keeps it alive; without either, the module does
        shares_links = 16,  // the receiver, or the new object, stores a copy and so inherits its links
        destroyed = 32,     // the call deletes it: its wrapper raises afterwards
        handed_over = 64,   // C++ owns it after the call; the wrapper stays usable, borrowed from the receiver
        has_default = 128,  // may be omitted
        consumed = 256,     // an rvalue reference: costs a little more, so that a copying overload wins
        output = 512,       // may be omitted, at a cost: the overload with the fewest omitted wins
        keeper = 1024,      // without a receiver, this object is what keeps the other arguments
        presumed = 2048,    // text or a buffer that is kept by a guess, until nothing is found to point into it
        addressed = 4096,   // its address matters, so the copy of a const result gives way to its origin
        addressed_receiver = 8192,
        located = 1 << 14,          // with `addressed`: a copy that cannot give way is refused
        needed = 1 << 15,           // with `kept`: the keeper ends when C++ destroys it
        buffer = 1 << 16,           // a link to it replaces an earlier one to the same memory
        other_keeper = 1 << 17,     // keeps the arguments, and the receiver, that have one of the next two flags
        kept_by_others = 1 << 18,
        links_to_others = 1 << 19,  // as `shares_links`
        kept_by_result = 1 << 20,   // a result that Python owns
        links_to_result = 1 << 21,
        kept_for_good = 1 << 22,
        keeps_new_object = 1 << 23,  // with `other_keeper`, of a constructor
        // The next two keep only what this overload was last given. With a `link`, that is for what misses its field.
        kept_latest = 1 << 24,
        latest_by_others = 1 << 25,
        kept_beyond = 1 << 26,     // by the objects that the keeper points at
        lends_to_share = 1 << 27,  // with `lends`: a result that C++ shares has no owners, and keeps it by a link
        may_be_deleted = 1 << 28,    // nothing shows that the call does not, so Python watches for that
        kept_by_exception = 1 << 29,  // a temporary that the call's exception may point into
        guessed_for_others = 1 << 30,  // it is only a guess that other arguments keep it
        counted_bytes = 1u << 31,      // an array of which the thunk needs no more than `pointer` and `size`
    };

    const Type *type;
    unsigned flags = 0;
    // Non-zero for a link that replaces the one last made with this number on the same C++ receiver.
    unsigned link = 0;
};

struct Overload {
    enum Flags : unsigned {
        is_virtual = 1,           // super().f() must reach C++ and not the Python override again
        implicit = 2,             // a constructor that converts its first argument
        no_gaps = 4,              // an argument may be omitted only if all after it are
        returns_part = 8,         // the result dies with the receiver, even a borrowed one
        variadic = 16,            // the last parameter takes the remaining arguments as one tuple
        interned = 32,            // set by the runtime, when `keywords` replaces `names`
        lets_go = 64,             // it may be called on an object whose pointers dangle, to be rid of them
        is_direct = 128,          // its thunk can start without the GIL, since only the giving of its result needs that
        releases_gil = 256,       // always, and takes no turn
        may_wait = 512,           // for another Python thread, which therefore gets the GIL
        awaits_callers = 1024,    // if it blocks, since its class has no thread of its own
        is_nearly_direct = 2048,  // but for its callables, which it makes before a NativeSection releases the GIL
        holds_gil = 4096,         // always
        takes_tuple = 8192,       // a constructor that converts a tuple or a list of its arguments
        takes_all = 16384,        // which must then have one for each parameter
        may_allocate = 32768,     // an array for a null field, whose count is then a request
        is_deduced = 1 << 16,     // an instantiation of a template, which would take any number as it is
        interrupts = 1 << 17,     // it waits only briefly for its turn, and an atomic's accessor not at all
        is_loop = 1 << 18,        // it serves events until it is told to stop
        constructs = 1 << 19,     // set by the runtime
    };

    Thunk thunk;
    // Row 0 is the receiver's, with a null type where there is none; `arity` rows follow.
    const Parameter *parameters;
    unsigned char arity;
    unsigned char required;  // the fewest arguments that it can take
    unsigned flags = 0;
    union {
        const char *names;  // the parameters' keywords, separated by spaces
        Object **keywords;
    };
    Class *makes = nullptr;
};

// Starts with the layout of a PyMethodDef.
struct Function {
    using Entry = Object *(Object *self, Object *const *arguments, long count, Object *keywords);
    enum Flags : unsigned short {
        is_static = 1,
        static_or_method = 2,  // some overloads have a receiver and some have none
        is_operator = 4,       // a mismatch returns NotImplemented
    };

    const char *name;
    Entry *entry;
    int calling_convention;
    unsigned short count, flags;  // in the PyMethodDef's padding
    // "text signature\n--\n\n", a typed signature a line, then a blank line and the header's comments.
    const char *doc;
    Overload *overloads;  // the preferred first: the first that needs no conversion wins outright
};
constexpr int fastcall = 0x82;  // METH_FASTCALL | METH_KEYWORDS

// Entry points name it in assembly, which link-time optimization does not read.
[[gnu::used]] Object *dispatch(Object *self, Object *const *arguments, long count, Object *keywords,
                               const Function &) asm("bindsmith_dispatch");

// ---- Data ----

// A number, bool, enum or class at a fixed offset. No code is generated for it.
struct Field {
    const char *name;
    const Type *type;
    Size offset;
    bool readonly;
    const char *doc = nullptr;
};

constexpr Size no_offset = ~Size{0};

// Any other field, static member or global. The setter's `a[1]` is the new value.
struct Property {
    enum Flags : unsigned {
        is_static = 1,
        constant = 2,  // read once, at import
        shown = 4,     // repr may read it: that follows no raw pointer
    };

    const char *name;
    Overload *get;
    Overload *get_const;  // for a read-only receiver, where that gives another result
    Overload *set;        // null if read-only
    unsigned flags = 0;
    const char *doc = nullptr;
    Size offset = no_offset;  // of a field, for cxx.offsetof
};

// ---- Classes ----

// One inheritance edge. Functions rather than an offset, since a virtual base has no fixed offset.
struct Base {
    Class *type;
    void *(*up)(void *);
    void *(*down)(void *);  // null without RTTI
    bool is_virtual;        // or reached through one
};

// The operations that need the static type. For a `trivial` class the first four are null and the runtime copies bytes.
struct Lifecycle {
    void (*destruct)(void *) = nullptr;  // in place; null if the destructor is trivial
    void (*copy)(void *place, const void *from) = nullptr;
    void (*move)(void *place, void *from) = nullptr;  // null where `copy` serves
    void (*assign)(void *to, const void *from) = nullptr;
    void (*destroy)(void *) = nullptr;  // `delete`; null where `destruct` and the global operator do the same
    void (*retain)(void *) = nullptr;   // an intrusive count, of which each wrapper holds one
    void (*release)(void *) = nullptr;
};

// A member of a class, at any depth, that points to the heap. Those that own what they point at come first.
struct PointingMember {
    enum Kind : unsigned char {
        none,
        pointer,  // a raw one, which owns nothing
        text,     // a `const char *`
        view,     // of a string, which does not either
        wide_view,
        block,    // a unique_ptr, or a standard container that starts with a pointer to its storage
        deque,    // a block too
        share,
        string,
        tree,
    };

    unsigned short offset;
    Kind kind;
    unsigned short element_size = 0;  // of a deque, if it fits

    bool owns() const { return kind > wide_view; }
};

struct Class;
// See futures.hpp.
struct Future {
    enum class State { pending, ready, invalid };  // a deferred function counts as ready: `get` runs it

    void (*prepare)(Class &);  // through a pointer, so that a module without futures links none of their code
    State (*wait_for)(const void *future, double seconds);
};

struct Sharing;    // shared.hpp
struct Throwable;  // exceptions.hpp
struct Container;  // containers.hpp
struct Holdings;   // holdings.hpp
struct ClassRecord;

struct Class : Type {
    enum Flags : unsigned {
        trivial = 1,               // trivially copyable
        copyable = 2,
        assignable = 4,
        indestructible = 8,        // Python never owns one: incomplete, or its destructor is out of reach
        polymorphic = 16,          // and has RTTI
        virtual_destructor = 32,
        holds_pointers = 64,       // a view, handle or iterator: one returned by value is borrowed
        plain_data = 128,          // pickles
        final = 256,
        abstract = 512,            // only a Python subclass can be constructed
        unnamed = 1024,            // a container with no Python name; never in pybind11's global registry
        releases_gil_to_destroy = 2048,
        holds_gil_to_destroy = 1 << 29,
        own_allocation = 4096,     // has its own operator new or delete, so `makes` is never used for it
        wraps_pointer = 8192,      // a view, handle or iterator that starts with a private pointer
        copies_may_share = 16384,  // it has pointer fields, which a copy may have in common with it
        copies_share = 32768,      // its containers have such pointers
        hides_state = 65536,       // a copy may point at what the original does, though no field shows it
        shows_pointers = 1 << 17,  // all are public fields, so the rest of it is of use when they dangle
        unpacks = 1 << 18,         // it is a sequence of its fields
        plain_bytes = 1 << 19,     // it pickles as a trivial class does
        may_delete_itself = 1 << 20,  // in a method that is out of sight, although its destructor is not virtual
        is_array = 1 << 27,        // it stands for the array that its method as_array gives
        is_handle = 1 << 24,       // a function of the library frees it, so it is a context manager
        has_deque = 1 << 28,              // among its pointing members
        destructor_may_delete = 1 << 30,  // what the object points at; or it is out of sight
    };

    const char *path;  // dotted, from the top of the module; outer classes are found by it
    const char *doc = nullptr;
    const std::type_info *cpp = nullptr;
    Size size = 0, align = 0;
    unsigned flags = 0;
    Lifecycle lifecycle = {};
    const Base *bases = nullptr;
    const Function *constructors = nullptr;  // one row, whose entry is null
    const Function *const *methods = nullptr;
    const Field *fields = nullptr;
    const Property *properties = nullptr;
    const std::type_info *trampoline = nullptr;
    const Sharing *sharing = nullptr;
    const Throwable *throwable = nullptr;
    const Container *container = nullptr;
    const Holdings *holdings = nullptr;
    const PointingMember *pointing = nullptr;
    // Changes with an object's value. Set if the copy of a const result must stand for its original's address.
    Size (*digest)(const void *) = nullptr;
    const Future *future = nullptr;
    const Class *pointee = nullptr;  // what its `operator->`, the method `access`, gives
    const char *imported_from = nullptr;  // the inherited module that binds it at `path`
    ClassRecord *record = nullptr;
};
Cost load_object(const Type &, Object *, Value *, Call &);

// ---- Modules ----

// The part of one namespace that one shard binds.
struct Scope {
    const char *path;  // empty for the top of the module
    const Function *const *functions;
    const Property *properties;
};

// A second name for a class or enum.
struct Alias {
    const char *path;
    const Type *type;
};

// One subscript of a class template. Those of one template stand together.
struct Instantiation {
    const char *path;  // of the template
    const char *key;
    const Class *type;
};

struct Shard {
    Class *const *classes;
    Enum *const *enums;
    const Scope *scopes;
    const Alias *aliases;
    const Instantiation *instantiations = nullptr;
};

struct Module {
    const char *name;
    const char *doc;
    const char *const *imports;  // Python modules to import first
    const Shard *const *shards;
    void (*extend)(Object *module);  // runs the hand-written additions; may be null
    bool watches_frees;
    bool may_lock;  // in code that is linked into the module, whose symbols are mixed with the runtime's
    const char *error = nullptr;  // the name of the exception for status codes, if it has any
};
Object *create_module(const Module &);

}  // namespace bindsmith
#pragma GCC visibility pop
