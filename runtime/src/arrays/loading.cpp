// Arrays as arguments: the C++ object is laid over the caller's elements if it can be, and is otherwise a copy.
#include "arrays/keeper.hpp"
#include "arrays/recent_layouts.hpp"
#include "arrays/sources.hpp"
#include "arrays/write_back.hpp"

namespace bindsmith::arrays {
namespace {

[[gnu::always_inline]] inline bool has_fixed_extents(const ArrayType &type, const Strided &array) {
    for (int axis = 0; type.fixed && axis < array.rank; ++axis)
        if (long extent = type.fixed(axis); extent >= 0 && extent != array.shape[axis]) return false;
    return true;
}

// A library need not cope with a stride that is not positive. That of an axis of one element is ours to choose.
[[gnu::always_inline]] inline bool settle_strides(Strided &array) {
    long reach = 1;
    for (int axis = 0; axis < array.rank; ++axis) {
        if (!array.shape[axis]) return array.set_dense_strides(false), true;
        if (array.shape[axis] > 1 && array.strides[axis] <= 0) return false;
        if (array.shape[axis] > 1) reach = std::max(reach, array.shape[axis] * array.strides[axis]);
    }
    for (int axis = 0; axis < array.rank; ++axis)
        if (array.shape[axis] == 1) array.strides[axis] = reach;
    return true;
}

// One argument on its way into its C++ object.
// If its layout `is_known` to suit the type, what is made of it is not checked again.
template <bool is_known> struct ArrayLoader {
    const ArrayParameter &row;
    const ArrayMaker &maker;
    const ArrayType &type;
    Source &source;
    Value &out;
    Call &call;
    Keeper *keeper = nullptr;
    void *place = nullptr;

    bool has(unsigned flags) const { return row.flags & flags; }
    bool is(unsigned flags) const { return type.flags & flags; }

    [[gnu::noinline]] Keeper &need_keeper() {
        if (keeper) return *keeper;
        keeper = &as_keeper(call.hold(new_keeper().release()));
        if (has(ArrayParameter::changes)) keeper->callers_array = Py_NewRef(out.source);
        return out.source = as_object(keeper), *keeper;
    }
    [[gnu::always_inline]] void *need_place() {
        if (place) return place;
        return place = has(ArrayParameter::lasting) ? need_keeper().make_room(type.size, type.align)
                                                    : call.allocate(type.size, type.align);
    }
    [[gnu::always_inline]] void destroy_at_end(void (*destruct)(void *)) {
        if (!destruct) return;
        if (has(ArrayParameter::lasting)) keeper->destruct = destruct;
        else call.at_end(destruct, place);
    }

    [[gnu::always_inline]] bool has_elements(const void *object, const Strided &elements) const {
        if (is_known) return true;
        Strided found;
        type.describe(object, found);
        return are_same_elements(found, elements) || (!count_of(found) && have_same_shape(found, elements));
    }

    [[gnu::always_inline]] bool wrap(const Strided &elements, Object *owner) {
        if (!maker.wrap(need_place(), elements, owner)) return false;
        auto destruct = maker.unwrap ? maker.unwrap : type.destruct;
        if (BINDSMITH_LIKELY(has_elements(place, elements))) return destroy_at_end(destruct), out.pointer = place, true;
        if (destruct) destruct(place);
        return false;
    }

    // Such an object is never constructed or destroyed. C++ must not change one with a pointer, which it might free.
    [[gnu::always_inline]] bool overlay(const Strided &elements) {
        Size words[most_axes + 1], count = 1;
        words[0] = reinterpret_cast<Size>(elements.data);
        for (int axis = 0; axis < elements.rank; ++axis)
            if (!type.fixed || type.fixed(axis) < 0) words[count++] = elements.shape[axis];
        if (count == 1) {
            bool fits = type.size == count_of(elements) * size_of(elements.number) && !(words[0] & (type.align - 1));
            return fits && has_elements(out.pointer = elements.data, elements);
        }
        if (has(ArrayParameter::changes) || type.size != count * sizeof(Size) || words[0] & (maker.alignment - 1))
            return false;
        auto *image = static_cast<Size *>(out.pointer = need_place());
        for (Size i = 0; i < count; ++i) image[i] = words[i];
        return has_elements(image, elements);
    }

    [[gnu::always_inline]] bool use_in_place() {
        Strided &elements = source.elements;
        if (!is_known && (!source.array || !settle_strides(elements))) return false;
        // A copy of even a const shared array can change the elements. Any other owner could be moved from, and keep them.
        bool may_wrap = is(ArrayType::shared) ? as_ndarray(source.array).flags & NdArray::writable
                                              : has(ArrayParameter::reads) || is(ArrayType::view);
        bool is_aligned = !(reinterpret_cast<Size>(elements.data) & (maker.alignment - 1));
        bool is_placed = maker.wrap ? may_wrap && is_aligned && wrap(elements, source.array)
                                    : is(ArrayType::overlays) && has(ArrayParameter::reads | ArrayParameter::changes) &&
                                          overlay(elements);
        if (!is_placed) return false;
        if (BINDSMITH_UNLIKELY(has(ArrayParameter::lasting))) need_keeper().owner = Py_NewRef(source.array);
        else if (is(ArrayType::view)) out.source = source.array;
        return true;
    }

    // In whichever dense order the view can have.
    bool make_view(Strided &copy) {
        assign(copy, source.elements);
        Size bytes = count_of(copy) * size_of(copy.number), align = std::max<Size>(maker.alignment, 16);
        bool fits = bytes <= PY_SSIZE_T_MAX && (need_keeper().elements = std::malloc(bytes + align));
        if (!fits) throw std::bad_alloc();
        copy.data = containers::aligned(keeper->elements, align);
        for (bool is_column_major : {false, true}) {
            copy.set_dense_strides(is_column_major);
            if (settle_strides(copy) && wrap(copy, as_object(keeper))) return true;
        }
        return false;
    }

    [[gnu::always_inline]] bool make_owner(Strided &copy) {
        maker.make(out.pointer = need_place(), source.elements);
        destroy_at_end(type.destruct);
        type.describe(place, copy);
        return copy.number == source.elements.number &&
               (have_same_shape(copy, source.elements) || !(count_of(copy) | count_of(source.elements)));
    }

    [[gnu::noinline, gnu::flatten]] bool use_copy() {
        Strided copy;
        if (has(ArrayParameter::uncopied) || !(is(ArrayType::view) ? make_view(copy) : make_owner(copy))) return false;
        copy_elements(copy, source.elements);
        // C++ may write through a shared array that it gets by value.
        bool is_written = has(ArrayParameter::changes) || (is(ArrayType::shared) && !has(ArrayParameter::reads));
        if (!is_written || !source.is_callers) return true;
        bool is_resizable = has(ArrayParameter::changes) && !is(ArrayType::view);
        write_back_at_end(row, is_resizable ? place : nullptr, source.elements, &copy, call);
        if (keeper) keeper->copy_type = &type;
        return true;
    }

    [[gnu::always_inline]] bool load_in_place() {
        out.size = has(ArrayParameter::returned) && count_of(source.elements);
        if (!use_in_place()) return false;
        if (has(ArrayParameter::changes) && !is(ArrayType::view) && maker.wrap)
            write_back_at_end(row, place, source.elements, nullptr, call);
        return true;
    }
};

}  // namespace

[[gnu::always_inline]] inline bool fit(const ArrayMaker &maker, Strided &array) {
    const ArrayType &type = *maker.type;
    if (array.rank == 1 && type.flags & ArrayType::vectors) {
        array.rank = 2, array.shape[1] = array.strides[1] = 1;
        if (has_fixed_extents(type, array)) return !maker.accepts || maker.accepts(array);
        std::swap(array.shape[0], array.shape[1]), std::swap(array.strides[0], array.strides[1]);
    }
    if ((type.rank >= 0 && array.rank != type.rank) || !has_fixed_extents(type, array)) return false;
    return !maker.accepts || maker.accepts(array);
}
bool fit_shape(const ArrayMaker &maker, Strided &array) { return fit(maker, array); }

[[gnu::noinline]] static Cost load_any_array(const ArrayParameter &row, Object *given, Value *out, Call &call) {
    const ArrayType &type = *row.maker->type;
    Source source;
    if (!read_source(row, given, source, call)) return mismatch;
    Strided &elements = source.elements;
    Cost total = source.cost;
    if (BINDSMITH_UNLIKELY(!has(type.numbers, elements.number) || !source.is_addressable)) {
        // NumPy takes an empty list for one of floats.
        bool is_untyped = source.cost >= cost::conversion && !count_of(elements);
        Cast cast = choose_cast(is_untyped ? Number::boolean : elements.number, type.numbers);
        if (cast.cost == mismatch || row.flags & ArrayParameter::changes) return mismatch;
        total += cast.cost + cost::slight;
        if (out) apply_cast(source, cast.to, call);
    }
    int given_rank = elements.rank;
    if ((row.flags & ArrayParameter::changes && !source.is_callers) || !fit(*row.maker, elements)) return mismatch;
    if (out) {
        ArrayLoader<false> loader{row, *row.maker, type, source, *out, call};
        if (!loader.load_in_place()) return loader.use_copy() ? total : mismatch;
        if (source.array == given && total == cost::exact)
            RecentLayout::of(row).remember(row, as_ndarray(given), elements);
        return total;
    }
    if (Value unused{{}, 0, given}; row.flags & ArrayParameter::uncopied)
        if (!ArrayLoader<false>{row, *row.maker, type, source, unused, call}.use_in_place()) return mismatch;
    // The type that says the most about the shape is the best match.
    bool is_vector = type.flags & ArrayType::vectors && type.fixed && (type.fixed(0) == 1 || type.fixed(1) == 1);
    total += (type.rank < 0) + 2 * (type.flags & ArrayType::vectors && is_vector != (given_rank == 1));
    for (int axis = 0; axis < elements.rank; ++axis) total += !type.fixed || type.fixed(axis) < 0;
    return total;
}

}  // namespace bindsmith::arrays

namespace bindsmith {

[[gnu::flatten]] Cost load_array(const Type &erased, Object *given, Value *out, Call &call) {
    using namespace arrays;
    auto &row = static_cast<const ArrayParameter &>(erased);
    Source source;
    source.array = given;
    bool is_known =
        out && Py_IS_TYPE(given, ndarray_type) && RecentLayout::of(row).recall(row, as_ndarray(given), source.elements);
    if (is_known && ArrayLoader<true>{row, *row.maker, *row.maker->type, source, *out, call}.load_in_place())
        return cost::exact;
    return load_any_array(row, given, out, call);
}

// The elements may lie in the object. So it is zeroed, and is on the heap, where a result that views it can hold it.
void *allocate_empty_array(Call &call, Size size, Size align) {
    void *memory = std::malloc(size + align);
    if (!memory) throw std::bad_alloc();
    call.at_end([](void *block) { std::free(block); }, memory);
    return std::memset(containers::aligned(memory, align), 0, size);
}

Object *give_callers_array(const Value &value) {
    arrays::Keeper *keeper = arrays::keeper_of(value.source);
    return give_again(keeper ? keeper->callers_array : value.source);
}

}  // namespace bindsmith
