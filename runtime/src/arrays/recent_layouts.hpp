// A loop passes arrays of one shape again and again. Whether those can be used in place is worked out only once.
#pragma once
#include "arrays/strided.hpp"

namespace bindsmith::arrays {

// The last array that a parameter has used in place. The runtime lock guards these.
class RecentLayout {
public:
    static RecentLayout &of(const ArrayParameter &row) {
        static RecentLayout all[16];
        return all[reinterpret_cast<Size>(&row) / sizeof row % std::size(all)];
    }

    void remember(const ArrayParameter &parameter, const NdArray &array, const Strided &used) {
        if (array.rank > most_axes || used.rank > most_axes) return;
        row = &parameter, traits = traits_of(array), number = used.number, used_rank = used.rank;
        for (int i = 0; i < array.rank; ++i) given[i] = {array.shape[i], array.strides[i]};
        for (int i = 0; i < used.rank; ++i) fitted[i] = {used.shape[i], used.strides[i]};
    }

    // Describes the array as C++ is to see it, if it is like the last.
    bool recall(const ArrayParameter &parameter, const NdArray &array, Strided &out) const {
        if (row != &parameter || traits != traits_of(array)) return false;
        for (int i = 0; i < array.rank; ++i)
            if (given[i].extent != array.shape[i] || given[i].stride != array.strides[i]) return false;
        out.data = array.data, out.number = number, out.rank = used_rank;
        for (int i = 0; i < used_rank; ++i) out.shape[i] = fitted[i].extent, out.strides[i] = fitted[i].stride;
        return true;
    }

private:
    static constexpr int most_axes = 4;
    struct Axis {
        long extent, stride;
    };

    static Size traits_of(const NdArray &array) {
        Size flags = array.flags & (NdArray::aligned | NdArray::writable),
             misalignment = reinterpret_cast<Size>(array.data) % 16;
        return flags | misalignment | Size(array.rank) << 16 | Size(is_native(*array.type)) << 31 |
               Size(array.type->type_number) << 32;
    }

    const ArrayParameter *row;
    Size traits;
    Number number;
    int used_rank;
    Axis given[most_axes], fitted[most_axes];
};

}  // namespace bindsmith::arrays
