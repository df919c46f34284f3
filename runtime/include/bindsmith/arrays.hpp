// Matrices, images and tensors, which cross as NumPy arrays.
#pragma once
#include "converters.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// The values are NumPy's type numbers.
enum class Number : unsigned char {
    boolean, int8, uint8, int16, uint16, int32, uint32, int64, uint64,
    float32 = 11, float64, complex64 = 14, complex128, float16 = 23, other = 31
};
template <class... Numbers> constexpr unsigned set_of(Numbers... numbers) { return ((1u << unsigned(numbers)) | ...); }

constexpr int most_axes = 32;

// Where the elements of an array lie.
struct Strided {
    void *data;
    Number number;
    bool is_owned;  // by the object that it describes
    int rank;
    long shape[most_axes], strides[most_axes];  // a stride counts elements

    void set_dense_strides(bool is_column_major) {
        long stride = 1;
        for (int i = 0; i < rank; ++i) {
            int axis = is_column_major ? i : rank - 1 - i;
            strides[axis] = stride, stride *= shape[axis];
        }
    }
};
[[noreturn, gnu::cold]] void fail_rank(long rank);
inline int checked_rank(long rank) { return rank >= 0 && rank <= most_axes ? int(rank) : (fail_rank(rank), 0); }

// One C++ array type.
struct ArrayType {
    enum Flags : unsigned {
        view = 1,       // it never owns its elements
        constant = 2,   // a view that cannot change them
        shared = 4,     // its copies have the same elements, which last as long as any of them
        vectors = 8,    // a matrix with one fixed column or row has one axis in Python
        lone = 16,      // a number or a flat tuple is an array of float64
        overlays = 32,  // it is its elements, or else a pointer to them followed by the extents that are not fixed
    };

    void (*describe)(const void *object, Strided &);
    unsigned numbers;  // the element types that it can have
    int rank;          // -1 for any
    long (*fixed)(int axis);  // the extent that the type demands, or -1; null if it demands none
    unsigned flags;
    Size size, align;
    void (*destruct)(void *);  // null if trivial
};
template <class T> constexpr void (*destructor)(void *) = __is_trivially_copyable(T) ? nullptr : destruct<T>;

// ---- Arguments ----

// How Python's arrays become objects of a type.
struct ArrayMaker {
    const ArrayType *type;
    bool (*accepts)(const Strided &);            // null if its rank and fixed extents say all
    void (*make)(void *place, const Strided &);  // one of that shape; null for a view
    // One over those very elements, which `owner` holds. The runtime checks what it gets, so this may ignore strides.
    bool (*wrap)(void *place, const Strided &, Object *owner);
    void (*unwrap)(void *);  // destroys that; null if the type's `destruct` will do
    Size alignment;      // that wrapped elements need, besides their own
    const char *name;    // of the C++ type
};

constexpr Size alignment(Size bytes) { return bytes ? bytes : 1; }

// After loading, `pointer` is the C++ object.
struct ArrayParameter : Type {
    enum Flags : unsigned {
        reads = 1,     // a const reference, which may be laid over the caller's elements
        changes = 2,   // what C++ writes must reach the caller's array
        uncopied = 4,  // and it may write after the call, so a copy will not do
        lasting = 8,   // C++ may go on pointing at the object, so the Value's source owns it
        returned = 16,  // the call's result has the new value of an empty one
    };

    Object *(*explain)(const ArrayParameter &, Object *source);  // why it is refused, or null; through a pointer, so
                                                                 // that a module without arrays links none of this
    const ArrayMaker *maker;
    unsigned flags;
};
Cost load_array(const Type &, Object *, Value *, Call &);
Object *explain_array(const ArrayParameter &, Object *source);

// For a kind whose arrays count their references: these hold the `owner` of wrapped elements, and work on any thread.
Object *hold_owner(Object *owner);
void drop_owner(void *owner) noexcept;

// An argument that may be None or left out.
void *allocate_empty_array(Call &, Size size, Size align);
template <class T, bool is_shared> T &array_or_empty(const Value &value, Call &call) {
    if (value.source && value.pointer) return *static_cast<T *>(value.pointer);
    T *made = ::new ((is_shared ? allocate_temporary : allocate_empty_array)(call, sizeof(T), alignof(T))) T;
    return at_end_of(call, destruct<T>, made), *made;
}
// Of an argument that is `returned`.
inline bool has_callers_array(const Value &value) { return value.source && value.size; }
Object *give_callers_array(const Value &);

// False unless the target's own elements can take the values. A view's must, or it raises ValueError.
bool assign_in_place(const ArrayType &, void *target, const void *value);
template <class T> void assign_array_value(const ArrayType &type, T &target, const T &value) {
    if (!assign_in_place(type, __builtin_addressof(target), __builtin_addressof(value))) target = value;
}

// ---- Results ----

// A C++ object that a NumPy array keeps, since its elements would go with it.
struct Kept {
    void *from;
    void (*move)(void *place, void *from);
    void (*destruct)(void *);
    Size size, align;
};
template <class T> Kept kept(T &object) {
    return {__builtin_addressof(object), move<T>, destruct<T>, sizeof(T), alignof(T)};
}

Object *give_ndarray_value(Call &, const ArrayType &, const Kept &);
Object *give_ndarray_copy(const ArrayType &, const void *object);
Object *give_ndarray_view(Call &, const ArrayType &, const void *object, bool readonly, const Kept * = nullptr);

// `value` is not needed afterwards. It may be const, or only convert to a T.
template <class T, class From> Object *give_moved_array(Call &call, const ArrayType &type, From &&value) {
    if constexpr (__is_same(From &, T &)) return give_ndarray_value(call, type, kept(value));
    else return give_moved_array<T>(call, type, T(value));
}
template <class T> Object *give_copied_array(const ArrayType &type, const Same<T> &array) {
    return give_ndarray_copy(type, __builtin_addressof(array));
}
template <class T> Object *give_viewed_array(Call &call, const ArrayType &type, const Same<T> &array, bool readonly) {
    return give_ndarray_view(call, type, __builtin_addressof(array), readonly);
}
template <class T> Object *give_shared_array(Call &call, const ArrayType &type, const Same<T> &array, bool readonly) {
    T share(array);
    Kept keeper = kept(share);
    return give_ndarray_view(call, type, __builtin_addressof(array), readonly, &keeper);
}
template <class Pointer> Object *give_pointed_array(Call &call, const ArrayType &type, Pointer pointer, bool readonly) {
    Kept keeper = kept(pointer);
    return pointer ? give_ndarray_view(call, type, pointer.get(), readonly, &keeper) : give_none();
}

}  // namespace bindsmith
#pragma GCC visibility pop
