// All that every shard includes. A function that returns an Object * returns a new reference;
// on failure it throws, or returns null with a Python error set.
#pragma once
#include <new>

#include "platform.hpp"
#include "tables.hpp"

#define BINDSMITH_THUNK(name) \
    static ::bindsmith::Object *name(::bindsmith::Value *a, ::bindsmith::Call &call, void *place)
#define BINDSMITH_GLUE_THUNK(name) BINDSMITH_GLUE BINDSMITH_THUNK(name)

// CPython gives a builtin no data of its own, so each name needs an entry point that knows its row.
// Rows state their alignment, or the compiler would pad each to 32 bytes.
#define BINDSMITH_FUNCTION(id, name, flags, doc)                                                              \
    extern "C" ::bindsmith::Function::Entry bindsmith_entry_##id;                                             \
    alignas(void *) [[gnu::used]] extern const ::bindsmith::Function function_##id asm("bindsmith_row_" #id){ \
        name,  bindsmith_entry_##id, ::bindsmith::fastcall, sizeof overloads_##id / sizeof *overloads_##id,   \
        flags, doc,                  overloads_##id};                                                         \
    BINDSMITH_DEFINE_ENTRY(id)

#pragma GCC visibility push(hidden)
namespace bindsmith {

template <class T> using Same = T;  // lets any type stand where a declarator cannot
template <class T> struct Tag {};   // a typeid for a class that has none

// A member of an object that is a template argument. Clang prints an enumerator there as its number.
template <auto value> struct Whole {
    template <class T, class = decltype(T(value)), class = char[!__is_class(T) && !__is_union(T)]>
    constexpr operator T() const { return T(value); }
};

// A shard asserts what the runtime takes on trust from the parser.
#define BINDSMITH_MISREAD "the compiler reads this declaration differently from bindsmith's parser"
template <class A, class B> constexpr bool is_same = __is_same(const volatile A, const volatile B);

template <class T> T &object_at(T *address) { return *address; }

// Converts a default argument as a call would.
template <class T> T implicitly(T value) { return static_cast<T &&>(value); }

// ---- Results ----

Object *give_none();
Object *give_bool(bool);
Object *give_signed(long long);
Object *give_unsigned(unsigned long long);
Object *give_real(double);
Object *give_character(char);
Object *give_wide_character(char32_t);
Object *give_string(const char *text, Size size);          // bytes that are not UTF-8 become surrogate escapes
Object *give_c_string(const char *text);                   // None for null
Object *give_char_array(const char *text, Size capacity);  // up to the first NUL
Object *give_wide_string(const void *units, Size count, Size unit_size);
Object *give_enum(const Enum &, unsigned long long bits);
Object *give_address(const void *);  // None for null
Object *give_again(Object *);        // one more reference
Object *give_tuple(Object *const *stolen, Size count);
template <class... Objects> Object *give_all(Objects... stolen) {
    Object *items[] = {stolen...};
    return give_tuple(items, sizeof...(stolen));
}

// Objects of bound classes. A null pointer is None, and a polymorphic object arrives as its most derived class.
Object *give_borrowed(Call &, Class &, void *);
Object *give_readonly(Call &, Class &, const void *);
Object *give_copy(Call &, Class &, const void *);
Object *give_snapshot(Call &, Class &, const void *);  // a copy that remembers its origin, if the class has a digest
Object *give_function(Call &, Class &, const void *);  // a copy of a std::function, which ends with what it points at
Object *give_moved(Call &, Class &, void *);
Object *give_owned(Call &, Class &, void *);  // made by `new`; of a counted class, Python takes over one count
Object *give_adopted(Call &, Class &, void *);  // the same for a raw pointer, which C++ may yet delete
Object *give_created(Call &, Class &, const void *);  // the same for an out-parameter, which has no links of its own
Object *adopt_all(Call &, Object *stolen);  // and for each object in a list, tuple, set or dict

// ---- Arguments ----

// Finishes a constructor that allocated its object itself. `a[0].source` is the object of __init__, or null.
struct Overrider;
Object *construct(Value *a, Call &, Class &, void *made, Overrider * = nullptr);
bool is_subclassed(const Value &receiver, const Class &);

// Takes an argument away from Python, for a unique_ptr. Returns the address to own, which may differ.
void *disown(Value &, Class &, Call &);

// Before a handle adds to its count: ValueError for a member or a shared object, which the handle would delete.
void require_count(const Value &);
// The object of an argument that C++ may move from. If the call changes it, its wrapper raises afterwards.
void *moving(const Value &, Call &);
// Stands in for that where the class can be neither copied nor moved, although C++ may not know it.
[[noreturn]] void *refuse_copy(const Value &);

// If a wrapper borrows the object at `slot`, which may be null, it owns a copy instead from now on.
void detach(Class &, const void *slot, bool stays_writable);

// The same where only the outcome shows whether a call overwrites the object. It is copied first, and its wrapper gets
// that copy if it has changed by the time that this ends.
struct Wrapper;
class Overwriting {
public:
    Overwriting(const Value &receiver, const Class &);  // of the last that was borrowed from the receiver
    explicit Overwriting(Wrapper *);
    Overwriting(const Overwriting &) = delete;
    ~Overwriting();
    bool end(bool is_overwritten);  // returns whether the wrapper got the copy

private:
    Size digest() const;

    Wrapper *wrapper = nullptr;
    void *copy;
    Size before;
};

// The call may destroy what its other arguments hold. If that includes this one, it gets a copy.
void copy_if_held(Value &, Class &, Call &);

// Gives heap storage a Python owner and makes that the argument's `source`, so that a link can keep it.
void *retain_storage(Value &, Call &, void *storage, void (*destroy)(void *));
template <class T> T &retained(Value &value, Call &call, T made) {
    auto destroy = [](void *storage) { delete static_cast<T *>(storage); };
    return *static_cast<T *>(retain_storage(value, call, new T(static_cast<T &&>(made)), destroy));
}

// A default argument that something will point to. Only a temporary needs keeping.
template <class T> const T &retained_default(Value &, Call &, const T &lasting) { return lasting; }
template <class T> const T &retained_default(Value &value, Call &call, T &&temporary) {
    return retained<T>(value, call, static_cast<T &&>(temporary));
}
// The same where it may be unable to move, or of a derived class: a temporary is made in its place.
template <class T, class Make> const T &made_default(Value &value, Call &call, Make make) {
    using Given = decltype(make());
    if constexpr (!__is_class(Given) && !__is_union(Given)) {
        return retained_default<T>(value, call, make());
    } else if constexpr (!__is_base_of(T, Given)) {
        return retained<T>(value, call, make());
    } else {
        struct Holder { Given made; };  // which has no operator new of its own
        auto destroy = [](void *storage) { delete static_cast<Holder *>(storage); };
        return static_cast<Holder *>(retain_storage(value, call, new Holder{make()}, destroy))->made;
    }
}

void assign_char_array(char *to, Size capacity, const Value &text);     // ValueError unless it fits with its NUL
long long checked_bits(const Value &, unsigned width, bool is_signed);  // OverflowError unless a bit-field holds it
Size checked_index(const Value &, Size size);                           // from the end if negative; else IndexError
[[noreturn, gnu::cold]] void fail_division();
[[noreturn, gnu::cold]] void fail_quotient();
// Of a macro. The processor traps on the lowest integer over -1 as well, and any huge argument may lead to that.
template <class T> constexpr bool is_huge(const T &) { return false; }
constexpr bool is_huge(long long value) { return value < -(1LL << 62) || value > 1LL << 62; }
template <class T, class... Others> T divisor(T value, const Others &...others) {
    if (value == T(-1) && (is_huge(others) || ...)) fail_quotient();
    return value ? value : (fail_division(), value);
}
[[noreturn, gnu::cold]] void fail_requirement(const char *condition, const char *parameter = nullptr);  // of a rule
void warn_deprecated(const char *message);
[[noreturn, gnu::cold]] void fail_assertion(const char *condition, const char *file, int line);  // see ../assert.h

// While it lives, only the library's code runs, so the call can do without the GIL. A thunk that `is_direct` needs none.
struct Section;
class NativeSection {
public:
    explicit NativeSection(Call &);
    NativeSection(const Value *objects, Size count);  // for what is no call
    NativeSection(const NativeSection &) = delete;
    [[gnu::always_inline]] ~NativeSection() {
        if (section) end();
    }

private:
    void start(Call &);
    void end() noexcept;
    Section *section = nullptr;
};
void regain_for_result();  // in a thunk that `is_direct`, before it uses Python's API

// ---- What class rows point at ----

// A Class or an Enum that an inherited module binds.
template <class Row> constexpr Row inherited(const char *module, const char *path) {
    Row row{};
    row.path = row.name = path;
    row.imported_from = module;
    if constexpr (__is_same(Row, Class)) row.kind = Kind::object, row.load = load_object;
    else row.kind = Kind::enumeration, row.load = load_enum;
    return row;
}

template <class T> void destruct(void *object) { static_cast<T *>(object)->~T(); }
template <class T> void destroy(void *object) { delete static_cast<T *>(object); }
template <class T> void copy(void *place, const void *from) { ::new (place) T(*static_cast<const T *>(from)); }
template <class T> void move(void *place, void *from) { ::new (place) T(static_cast<T &&>(*static_cast<T *>(from))); }
template <class T> void assign(void *to, const void *from) { *static_cast<T *>(to) = *static_cast<const T *>(from); }
template <class Derived, class B> BINDSMITH_GLUE void *upcast(void *object) {
    return static_cast<B *>(static_cast<Derived *>(object));
}
template <class Derived, class B, class = void> constexpr bool is_virtual_base = true;
template <class Derived, class B>
constexpr bool is_virtual_base<Derived, B, decltype(void(static_cast<Derived *>(static_cast<B *>(nullptr))))> = false;
template <class Derived, class B> BINDSMITH_GLUE void *downcast(void *object) {
    return dynamic_cast<Derived *>(static_cast<B *>(object));
}

}  // namespace bindsmith
#pragma GCC visibility pop
