// Tuples, optionals, variants and the other classes that cross as plain Python values.
#pragma once
#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- Arguments ----

// A tuple's parts arrive in `items`. So does a variant's one value, with its alternative in `size`.
// An optional's Value is its part's own.
struct Composite : Type {
    enum Flags : unsigned {
        holds = 1,    // the parts point into their Python objects
        changes = 2,  // a mutable reference
    };

    const Type *const *parts;
    Size count;
    const std::type_info *cpp;  // an instance of this bound class is taken whole
    unsigned flags = 0;
};
Cost load_tuple(const Type &, Object *, Value *, Call &);
Cost load_optional(const Type &, Object *, Value *, Call &);
Cost load_variant(const Type &, Object *, Value *, Call &);
bool is_absent(const Value &optional);

// Values of `size` which mean that `pointer` is the container itself: a bound one, or a temporary made by the runtime.
constexpr Size whole = ~Size{0}, built = whole - 1;
inline bool is_bound(const Value &value) { return value.source && value.size == whole; }
void require_bound(const Value &, const char *parameter, const char *type);  // TypeError if it was converted

void *room(Value &, Call &, Size size, Size align);  // memory that lives as long as the Value's source
void occupy(Value &, Call &, void *object, void (*destruct)(void *));  // which is now in that room
void *changing(Value &, Size size);                  // a bound container that C++ may resize

template <class T> using Make = T (*)(Value &, Call &);

template <class T> T &in_place(Value &value, Call &call, Make<T> make) {
    if (value.source && value.size >= built) return *static_cast<T *>(value.pointer);
    T *made = ::new (room(value, call, sizeof(T), alignof(T))) T(make(value, call));
    if constexpr (!__is_trivially_copyable(T)) occupy(value, call, made, destruct<T>);
    return *made;
}
template <class T> T &changed(Value &value, Call &call, Make<T> make) {
    if (!value.source) return in_place<T>(value, call, [](Value &, Call &) { return T(); });
    return is_bound(value) ? *static_cast<T *>(changing(value, sizeof(T))) : in_place(value, call, make);
}
template <class T> T copied(Value &value, Call &call, Make<T> make) {
    if (value.size == built) return static_cast<T &&>(*static_cast<T *>(value.pointer));
    return is_bound(value) ? T(*static_cast<const T *>(value.pointer)) : make(value, call);
}
template <class T> T drained(Value &value, Call &call, Make<T> make) {
    return is_bound(value) ? T(static_cast<T &&>(*static_cast<T *>(changing(value, sizeof(T))))) : make(value, call);
}

extern const Type complex_number, duration, time_point, path;
// The real part is in `real`.
inline double imaginary(const Value &value) {
    double part;
    return __builtin_memcpy(&part, &value.size, sizeof part), part;
}
// A time is the sum of two doubles, since a long double is slow to pass.
[[noreturn, gnu::cold]] void fail_time_range();
inline long double microseconds(const Value &value, long double lowest, long double highest) {
    long double time = static_cast<long double>(value.real) + imaginary(value);
    return time >= lowest && time <= highest ? time : (fail_time_range(), 0);
}

// ---- Results ----

Object *give_complex(double real, double imaginary);
struct Microseconds {
    Microseconds(long double time) : most(time), rest(time - most) {}
    double most, rest;
};
Object *give_duration(Microseconds);
Object *give_time_point(Microseconds);  // since 1970
Object *give_path(const char *text, Size size);

// Collects new references, and drops them if a later one fails.
class Gathered {
public:
    explicit Gathered(Size expected, bool is_tuple = false);
    Gathered(const Gathered &) = delete;
    ~Gathered();

    void add(Object *stolen);
    Object *sequence();
    Object *pairs();  // a list, of keys and values added in turn
    Object *set();    // a list, if Python cannot hash the elements
    Object *dict();   // pairs, if Python cannot hash the keys

private:
    Object *items;
    Size count = 0;
};

// A result that the call gives while this lives goes stale once `state(holder)` has changed.
class Watch {
public:
    Watch(Call &, const void *holder, Size (*state)(const void *));
    Watch(const Watch &) = delete;
    ~Watch();

private:
    Call &call;
    Object *lender;
    const Overload *overload;
};

template <class T> T &&moved(T &value) { return static_cast<T &&>(value); }
template <class T> void *pointer_to(const T &value) { return const_cast<T *>(__builtin_addressof(value)); }

// An element of a temporary: moved from if it is mutable, and else copied or converted from its proxy.
template <class T> struct Taken {
    static T &&from(T &element) { return static_cast<T &&>(element); }
    template <class Other> static T from(Other &&element) { return static_cast<Other &&>(element); }
};

}  // namespace bindsmith
#pragma GCC visibility pop
