// The part of NumPy's C API that versions 1.26 and 2 have in common, declared here so that a build needs no NumPy.
#pragma once
#include "bindsmith/arrays.hpp"
#include "calls/call.hpp"

namespace bindsmith::arrays {

struct DataType {
    PyObject_HEAD PyTypeObject *scalar_type;
    char kind, code, byte_order, unused;
    int type_number;
};

struct NdArray {
    enum NumpyFlags { force_cast = 0x10, force_copy = 0x20, aligned = 0x100, writable = 0x400 };

    PyObject_HEAD char *data;
    int rank;
    Py_ssize_t *shape, *strides;
    Object *base;
    DataType *type;
    int flags;
    Object *weak_references;
    void *buffer_info;  // null until it first exports a buffer
};

// Null until an array first crosses. The runtime lock guards it.
inline PyTypeObject *ndarray_type;
void import_numpy();  // unless that is done

inline NdArray &as_ndarray(Object *object) { return *reinterpret_cast<NdArray *>(object); }
inline bool is_ndarray(Object *object) {
    return BINDSMITH_LIKELY(Py_IS_TYPE(object, ndarray_type)) ||
           (import_numpy(), PyType_IsSubtype(Py_TYPE(object), ndarray_type));
}

// What its elements are, or would be in the machine's byte order.
inline Number number_of(const DataType &type) {
    constexpr unsigned long_long = 9, known = 0x1ff | set_of(Number::float32, Number::float64, Number::float16,
                                                             Number::complex64, Number::complex128);
    unsigned number = type.type_number;
    if (number - long_long < 2) number -= 2;
    return number < 32 && known >> number & 1 ? Number(number) : Number::other;
}
inline bool is_native(const DataType &type) { return type.byte_order != (PY_LITTLE_ENDIAN ? '>' : '<'); }

constexpr unsigned char size_shifts[32] = {0, 0, 0, 1, 1, 2, 2, 3, 3, 0, 0, 2, 3, 0, 3, 4, 0, 0, 0, 0, 0, 0, 0, 1};
inline unsigned size_shift(Number number) { return size_shifts[unsigned(number)]; }
inline Size size_of(Number number) { return Size{1} << size_shift(number); }
inline bool has(unsigned numbers, Number number) { return numbers >> unsigned(number) & 1; }
const char *name_of(Number);

// False unless C++ can address its elements as they are.
inline bool describe(const NdArray &array, Strided &out) {
    out.data = array.data, out.rank = array.rank, out.number = number_of(*array.type);
    unsigned shift = size_shift(out.number);
    Size remainders = 0;
    for (int axis = 0; axis < array.rank; ++axis) {
        out.shape[axis] = array.shape[axis], out.strides[axis] = array.strides[axis] >> shift;
        if (array.shape[axis] > 1) remainders |= array.strides[axis];
    }
    return !(remainders & ((Size{1} << shift) - 1)) && array.flags & NdArray::aligned && is_native(*array.type);
}

Ref new_ndarray(const Strided &);  // with that shape and element type, in its own memory, with no values yet
Ref ndarray_over(const Strided &, Ref base, bool readonly);
Ref any_to_ndarray(Object *);               // null, with an error set, if NumPy can make none of it
Ref cast_ndarray(Object *array, Number to);  // a dense copy

}  // namespace bindsmith::arrays
