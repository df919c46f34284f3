// Containers that Python reaches in place. A table says how; the runtime has all the logic.
#pragma once
#include "collections.hpp"
#include "container_hooks.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- Elements ----

template <class T> T &some() noexcept;  // only where it is not evaluated

enum class Giving { live, readonly, copy, moved };

struct Element {
    enum Flags : unsigned {
        trivial = 1,   // copied as bytes
        holds = 2,     // points into Python objects, which its container must keep alive
        consumes = 4,  // making one takes its Python object away
    };

    const Type *type;  // null if Python cannot supply one
    Size size, align;
    const std::type_info *cpp;
    const Layout *layout = nullptr;
    unsigned flags = 0;
    // Without `give`, it is an object of the bound class `type`, or else the number that `layout` names.
    Object *(*give)(Call &, void *element, Giving) = nullptr;
    void (*make)(void *place, Value &, Call &) = nullptr;
    void (*make_default)(void *place) = nullptr;
    void (*move)(void *place, void *from) = nullptr;
    void (*destruct)(void *) = nullptr;
};

// Null if moving may throw: the runtime then assigns, which leaves a valid element even if that throws.
template <class T> constexpr auto safe_move() -> void (*)(void *, void *) {
    if constexpr (noexcept(T(static_cast<T &&>(some<T>())))) return move<T>;
    else return nullptr;
}

// Where an element is. One that is reached through a proxy has been copied to the caller's `place`.
struct Reached {
    void *element;  // null if there is none
    bool readonly;
};
template <class T> struct Finder {
    static Reached of(T &element, void *) { return {__builtin_addressof(element), false}; }
    static Reached of(const T &element, void *) { return {pointer_to(element), true}; }
    template <class Proxy> static Reached of(Proxy &&proxy, void *place) {
        return {::new (place) T(implicitly<T>(static_cast<Proxy &&>(proxy))), false};
    }
};

// ---- Containers ----

struct Span {
    const void *data;  // null unless the elements are contiguous
    Size size;
};

// The bytes of an array that an object holds, and that its methods' results may point into.
using Store = Span (*)(void *object);
template <class T> Span bytes_of(const T *data, Size count) {
    if constexpr (__is_same(const T, const void)) return {data, count};
    else return {data, count * sizeof(T)};
}

// Is called with each entry in turn, until it returns false. Only a map's entries have a value.
struct Visitor {
    bool (*visit)(Visitor &, void *key, void *value);
    bool operator()(void *key, void *value = nullptr) { return visit(*this, key, value); }
};

// A pair of C++ iterators.
struct Walker {
    Size size, align;
    bool looks_ahead;  // an element outlives the iterator's next step
    void (*start)(void *place, void *object);
    bool (*done)(void *);
    void (*advance)(void *);
    void (*destruct)(void *);
    Object *(*give)(Call &, void *walk, bool readonly);
};

struct Comment {
    const char *method;
    const char *text;
};

enum class Family { sequence, set, map, value, members };
struct Protocol : ContainerHooks {
    Family family;
};
void prepare_sequence(Class &);
void prepare_set(Class &);
void prepare_map(Class &);
void prepare_value(Class &);
void prepare_members(Class &);
bool guard_borrower(Guard &);
bool is_borrower_current(Guard &, Wrapper &);
constexpr Protocol protocol(void (*prepare)(Class &), Family family) {
    Protocol made{};
    made.prepare = prepare, made.guard = guard_borrower, made.is_current = is_borrower_current, made.family = family;
    return made;
}
constexpr Protocol sequence_hooks = protocol(prepare_sequence, Family::sequence);
constexpr Protocol set_hooks = protocol(prepare_set, Family::set);
constexpr Protocol map_hooks = protocol(prepare_map, Family::map);
constexpr Protocol value_hooks = protocol(prepare_value, Family::value);       // it is its own only element
constexpr Protocol member_hooks = protocol(prepare_members, Family::members);  // no known kind of container

// The operations move from the elements that they are given. Those that a kind lacks are null.
struct Container {
    enum Flags : unsigned {
        view = 1,
        tuple = 2,       // one Element for each index
        multiple = 4,    // keys may repeat
        contiguous = 8,  // `span` gives the storage
        constant = 16,   // the elements are read-only
        fixed = 32,      // the size never changes
        unsized = 64,    // it has no len()
    };

    Protocol hooks;
    const Element *const *elements = nullptr;  // ends with null; a map's are its key and its value
    unsigned flags = 0;
    const char *methods = "";           // the runtime's methods that it gets, separated by spaces
    const Comment *comments = nullptr;  // the header's, for those methods; ends with an empty row
    const char *names = "";             // of a tuple's parts

    Span (*span)(void *self) = nullptr;
    Size (*limit)(void *self) = nullptr;
    void (*each)(void *self, Visitor &) = nullptr;

    Reached (*at)(void *self, Size i, void *place) = nullptr;
    void (*set)(void *self, Size i, void *value) = nullptr;
    void (*append)(void *self, void *value) = nullptr;
    void (*pop)(void *self) = nullptr;
    void (*insert)(void *self, Size i, void *value) = nullptr;
    void (*erase)(void *self, Size i, Size n) = nullptr;
    void (*resize)(void *self, Size n) = nullptr;

    Size (*count)(void *self, void *key) = nullptr;
    Reached (*find)(void *self, void *key, void *place) = nullptr;  // of a key that is there
    void (*matches)(void *self, void *key, Visitor &) = nullptr;
    void (*add)(void *self, void *key, void *value) = nullptr;
    void (*remove)(void *self, void *key) = nullptr;
    void (*clear)(void *self) = nullptr;

    void (*part)(void *self, Size i, Size n, void *place) = nullptr;  // of a view of mutable elements

    const Walker *walker = nullptr;
    const Store *stores = nullptr;  // ends with null
};

template <Size length> Span fixed_span(void *array) { return {array, length}; }

// ---- What thunks call ----

// Before C++ may resize the containers that lie in an object: BufferError while one's buffer is exported.
void will_resize(const void *object, Size size);
// Before a setter replaces a container of pointers or views: it no longer keeps what those point at.
void unlink_field(Call &);
void unlink_bytes(Call &, const void *container, const void *element, Size size);
void require(bool precondition, const char *text);  // IndexError
extern const Type element_count;                    // an int that is not a bool, in `integer`

// Rates an argument as `inner` would, and leaves it in `source`.
struct Unread : Type {
    const Type *inner;
};
Cost load_unread(const Type &, Object *, Value *, Call &);

// These finish a constructor: they take over the new, empty container and return it.
Object *resized(Object *stolen, const Value &count, Object *value);  // with default elements if `value` is null
Object *extended(Object *stolen, Object *iterable);

// A cxx.Pointer, usually with no known limit. Null is None.
Object *give_pointer(Call &, const Element &, const void *, bool readonly);

// The Python class of a C array's type is made at first use.
struct Array {
    const Container *table;
    const char *name;
    const std::type_info *cpp;
    Class *type = nullptr;
};
Object *give_array(Call &, Array &, const void *, bool readonly);
Object *give_array_copy(Call &, const Array &, const void *);  // a list

// ---- Walks ----

template <class T> struct Walk {
    // Some classes have only the constant pair.
    template <class R> static auto first(R &range, int) -> decltype(range.begin()) { return range.begin(); }
    template <class R> static auto first(R &range, ...) -> decltype(range.cbegin()) { return range.cbegin(); }
    template <class R> static auto last(R &range, int) -> decltype(range.end()) { return range.end(); }
    template <class R> static auto last(R &range, ...) -> decltype(range.cend()) { return range.cend(); }

    using Iterator = decltype(first(some<T>(), 0));
    Iterator at;
    decltype(last(some<T>(), 0)) end;

    template <class I> static constexpr auto steps_back(int) -> decltype(--some<I>(), true) { return true; }
    template <class I> static constexpr bool steps_back(...) { return false; }

    static void start(void *place, void *object) {
        ::new (place) Walk{first(*static_cast<T *>(object), 0), last(*static_cast<T *>(object), 0)};
    }
    static bool done(void *walk) { return !(static_cast<Walk *>(walk)->at != static_cast<Walk *>(walk)->end); }
    static void advance(void *walk) { ++static_cast<Walk *>(walk)->at; }
    static constexpr Walker walker(Object *(*give)(Call &, void *, bool)) {
        return {sizeof(Walk), alignof(Walk), steps_back<Iterator>(0), start, done, advance, destruct<Walk>, give};
    }
    bool holds(const void *element) const { return Size(element) - Size(this) < sizeof *this; }
};

}  // namespace bindsmith
#pragma GCC visibility pop
