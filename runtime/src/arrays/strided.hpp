// Measures, compares and copies elements in memory. An axis of one element counts for nothing in any of these.
#pragma once
#include "arrays/numpy.hpp"
#include "classes/records.hpp"

namespace bindsmith::arrays {

inline long count_of(const Strided &array) {
    long count = 1;
    for (int axis = 0; axis < array.rank; ++axis) count *= array.shape[axis];
    return count;
}

// Where the elements lie. It copies only the axes that it has, which is far less than its size.
inline void assign(Strided &to, const Strided &from) {
    to.data = from.data, to.number = from.number, to.rank = from.rank;
    for (int axis = 0; axis < from.rank; ++axis) to.shape[axis] = from.shape[axis], to.strides[axis] = from.strides[axis];
}

template <class Same> [[gnu::always_inline]] inline bool all_axes(const Strided &a, const Strided &b, Same are_same) {
    for (int i = 0, k = 0;; ++i, ++k) {
        while (i < a.rank && a.shape[i] == 1) ++i;
        while (k < b.rank && b.shape[k] == 1) ++k;
        if (i == a.rank || k == b.rank) return i == a.rank && k == b.rank;
        if (a.shape[i] != b.shape[k] || !are_same(i, k)) return false;
    }
}
inline bool have_same_shape(const Strided &a, const Strided &b) {
    return all_axes(a, b, [](int, int) { return true; });
}
[[gnu::always_inline]] inline bool are_same_elements(const Strided &a, const Strided &b) {
    if (a.data != b.data || a.number != b.number) return false;
    long differences = a.rank ^ b.rank;
    for (int i = 0; !differences && i < a.rank; ++i)
        differences = (a.shape[i] ^ b.shape[i]) | (a.strides[i] ^ b.strides[i]);
    return !differences || all_axes(a, b, [&](int i, int k) { return a.strides[i] == b.strides[k]; });
}

// From the lowest element to the end of the highest. The array is not empty.
struct Bytes {
    char *start;
    Size size;

    bool contain(const void *address) const { return offset_in(start, address) < size; }
};
Bytes bytes_of(const Strided &);

// These take arrays of one shape and element type.
void copy_elements(const Strided &to, const Strided &from);
// False if one of those has changed in `to` as well.
bool copy_changed_elements(const Strided &to, const Strided &from, const Strided &before);

Ref shape_of(const Strided &);  // a tuple

}  // namespace bindsmith::arrays
