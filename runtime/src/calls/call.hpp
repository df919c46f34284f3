// A call in progress, and the conversion of its arguments.
#pragma once
#include "threads/turns.hpp"

namespace bindsmith {

// What each conversion adds to an overload's total.
namespace cost {
constexpr Cost exact = 0;
constexpr Cost slight = 1;          // bytes for text, a subclass of float, an rvalue reference
constexpr Cost base = 4;            // for each step from a class to its base
constexpr Cost promotion = 64;      // bool, an unscoped enum or __index__ to an integer
constexpr Cost conversion = 128;    // an integer to a float, a sequence to a container
constexpr Cost reluctant = 512;     // 0 or 1 to bool, an integer to char
constexpr Cost constructor = 2048;  // an implicit constructor
constexpr Cost omitted = 1 << 22;   // an output that the caller left out
}  // namespace cost

// A result borrows from `lender` and from the `values` whose parameter in `overload` lends.
class Call : public RunningCall {
public:
    Call() = default;
    explicit Call(Object *lender) : lender(lender) {}
    Call(const Call &) = delete;
    ~Call() {
        if (BINDSMITH_UNLIKELY(cleanups)) clean_up();
    }

    // Memory, objects and references that last until the call ends. The newest goes first.
    BINDSMITH_INLINE_IF_HOT void *allocate(Size size, Size align = alignof(Value)) {
        Size start = (used + align - 1) & ~(align - 1);
        if (BINDSMITH_UNLIKELY(align > 16 || size > sizeof scratch || start + size > sizeof scratch))
            return allocate_on_heap(size, align);
        return used = start + size, scratch + start;
    }
    BINDSMITH_INLINE_IF_HOT void at_end(void (*action)(void *), void *argument) {
        void *place = allocate(sizeof(Cleanup));
        cleanups = ::new (place) Cleanup{action, argument, cleanups};
    }
    Object *hold(Object *stolen);  // throws for null
    template <class T, class... Arguments> T &make(Arguments &&...arguments) {
        T *made = ::new (allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
        if constexpr (!std::is_trivially_destructible_v<T>) at_end(destruct<T>, made);
        return *made;
    }

    // The flags are together, so that one store clears them.
    bool is_callback = false;  // the wrappers that it lends expire with it
    bool skips_turn = false;
    bool avoids_lock = false;
    bool is_transient = false;  // nothing will point into the argument that is being loaded, once the call has ended

private:
    bool has_block = false;  // on the heap
    unsigned short used = 0;

public:
    Errand *errand;  // set by run_thunk, and then by the section
    Thread *thread;  // only if it `avoids_lock`
    Object *lender = nullptr;
    Object *converting = nullptr;  // what an implicit constructor is being tried on

private:
    struct Cleanup {
        void (*action)(void *);
        void *argument;
        Cleanup *next;
    };
    void *allocate_on_heap(Size size, Size align);
    void clean_up() noexcept;

    Cleanup *cleanups = nullptr;
    void *next_in_block;
    Size left_in_block;
    alignas(16) unsigned char scratch[832];
};

// Returns the cost of converting `source`, and does no more if `out` is null. Otherwise `out->source` becomes
// `source` or a temporary of the call.
// A closed object or a C string with a NUL counts as a match, so that loading it gives the more exact error.
inline Cost load(const Type &type, Object *source, Value *out, Call &call) {
    if (out) out->source = source;
    return type.load(type, source, out, call);
}
Cost load_parameter(const Parameter &, Object *source, Value *out, Call &);
Cost load_argument(const Parameter &, Object *source, Value *out, Call &);  // the same for one of an overload's own
// Throws what a mismatch deserves: OverflowError for a number out of range, else TypeError. `what` names the place.
[[noreturn, gnu::cold]] void reject(const Type &, Object *source, const char *what);
inline Value load_or_reject(const Type &type, Object *source, Call &call, const char *what) {
    Value value;
    if (load(type, source, &value, call) == mismatch) reject(type, source, what);
    return value;
}

// A packed structure may hold a number, or an array of them, at any address.
template <class T> T read_as(const void *array, Size index = 0) {
    T value;
    std::memcpy(&value, static_cast<const char *>(array) + index * sizeof value, sizeof value);
    return value;
}
template <class T> void write_as(void *array, T value, Size index = 0) {
    std::memcpy(static_cast<char *>(array) + index * sizeof value, &value, sizeof value);
}

// Numbers, bools and enums in memory.
inline bool is_scalar(const Type &type) { return type.kind <= Kind::float64 || type.kind == Kind::enumeration; }
Size scalar_size(const Type &);
Object *read_scalar(const Type &, const void *address);
void write_scalar(const Type &, void *address, const Value &);

// Whether an integer type holds the value.
inline bool holds(Kind kind, long long value) {
    static constexpr long long highest[] = {1,         INT8_MAX,   INT16_MAX,  INT32_MAX, INT64_MAX,
                                            UINT8_MAX, UINT16_MAX, UINT32_MAX, INT64_MAX};
    long long limit = highest[static_cast<int>(kind)];
    return value <= limit && value >= (kind <= Kind::int64 ? -limit - 1 : 0);
}

}  // namespace bindsmith
