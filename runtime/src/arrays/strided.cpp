#include "arrays/strided.hpp"

#include <algorithm>

namespace bindsmith::arrays {
namespace {

// Walks several arrays of one shape together, along the first one's shortest stride in the innermost loop.
template <int count> class Walk {
public:
    using Places = char *[count];

    [[gnu::always_inline]] explicit Walk(const Strided *const (&arrays)[count]) {
        for (int i = 0; i < count; ++i) {
            const Strided &array = *arrays[i];
            starts[i] = static_cast<char *>(array.data);
            rank = 0;
            for (int axis = 0; axis < array.rank; ++axis)
                if (array.shape[axis] != 1)
                    axes[rank].extent = array.shape[axis], axes[rank++].steps[i] = array.strides[axis] * size_of(array.number);
        }
        if (!rank) axes[rank++] = {1, {}};
        if (rank > 1 && axes[0].steps[0] < axes[rank - 1].steps[0]) std::reverse(axes, axes + rank);
        for (; rank > 1 && continues(axes[rank - 2], axes[rank - 1]); --rank) {
            axes[rank - 1].extent *= axes[rank - 2].extent;
            axes[rank - 2] = axes[rank - 1];
        }
    }

    // Calls `visit(places, extent, steps)` for each run along the innermost axis.
    template <class Visit> [[gnu::always_inline]] void runs(const Visit &visit) {
        long indices[most_axes];
        for (int axis = 0; axis < rank - 1; ++axis) indices[axis] = 0;
        for (;;) {
            visit(starts, axes[rank - 1].extent, axes[rank - 1].steps);
            int axis = rank - 2;
            for (; axis >= 0 && ++indices[axis] == axes[axis].extent; --axis)
                move(axes[axis], 1 - std::exchange(indices[axis], 0));
            if (axis < 0) return;
            move(axes[axis], 1);
        }
    }

private:
    struct Axis {
        long extent, steps[count];
    };
    static bool continues(const Axis &outer, const Axis &inner) {
        bool all = true;
        for (int i = 0; i < count; ++i) all &= outer.steps[i] == inner.steps[i] * inner.extent;
        return all;
    }
    void move(const Axis &axis, long by) {
        for (int i = 0; i < count; ++i) starts[i] += axis.steps[i] * by;
    }

    Places starts;
    Axis axes[most_axes];
    int rank;
};

// Calls `use` with a type of that size, so that a copy of one is a single move.
template <class Use> [[gnu::always_inline]] inline void with_element(Number number, const Use &use) {
    switch (size_shift(number)) {
    case 0: return use(std::uint8_t());
    case 1: return use(std::uint16_t());
    case 2: return use(std::uint32_t());
    case 3: return use(std::uint64_t());
    default: return use(__uint128_t());
    }
}

}  // namespace

Bytes bytes_of(const Strided &array) {
    long lowest = 0, highest = 0;
    for (int axis = 0; axis < array.rank; ++axis)
        (array.strides[axis] < 0 ? lowest : highest) += array.strides[axis] * (array.shape[axis] - 1);
    long size = size_of(array.number);
    return {static_cast<char *>(array.data) + lowest * size, Size((highest - lowest + 1) * size)};
}

[[gnu::flatten]] void copy_elements(const Strided &to, const Strided &from) {
    if (!count_of(to)) return;
    long size = size_of(to.number);
    Walk<2>({&to, &from}).runs([&](char *const *at, long extent, const long *steps) {
        if (steps[0] == size && steps[1] == size) return void(std::memmove(at[0], at[1], extent * size));
        with_element(to.number, [&](auto element) {
            char *target = at[0], *source = at[1];
            for (long left = extent, ahead = steps[0], along = steps[1]; left--; target += ahead, source += along)
                write_as(target, read_as<decltype(element)>(source));
        });
    });
}

[[gnu::flatten]] bool copy_changed_elements(const Strided &to, const Strided &from, const Strided &before) {
    bool has_conflict = false;
    if (!count_of(to)) return true;
    Walk<3>({&from, &before, &to}).runs([&](char *const *at, long extent, const long *steps) {
        with_element(to.number, [&](auto element) {
            for (long i = 0; i < extent; ++i) {
                element = read_as<decltype(element)>(at[0] + i * steps[0]);
                auto former = read_as<decltype(element)>(at[1] + i * steps[1]);
                if (element == former) continue;
                has_conflict |= read_as<decltype(element)>(at[2] + i * steps[2]) != former;
                write_as(at[2] + i * steps[2], element);
            }
        });
    });
    return !has_conflict;
}

[[gnu::cold]] Ref shape_of(const Strided &array) {
    Ref shape = checked(PyTuple_New(array.rank));
    for (int axis = 0; axis < array.rank; ++axis)
        PyTuple_SET_ITEM(shape.get(), axis, check(PyLong_FromLong(array.shape[axis])));
    return shape;
}

}  // namespace bindsmith::arrays

void bindsmith::fail_rank(long rank) {
    fail(PyExc_ValueError, "an array has at most %d axes, not %ld", most_axes, rank);
}
