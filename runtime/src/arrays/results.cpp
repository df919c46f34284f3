// Arrays as results: small ones are copied, larger ones move into their NumPy array's keeper, and the rest are viewed.
#include "arrays/element_views.hpp"

namespace bindsmith::arrays {

void describe_result(const ArrayType &type, const void *object, Strided &out) {
    type.describe(object, out);
    if (BINDSMITH_UNLIKELY(out.number == Number::other))
        fail(PyExc_TypeError, "NumPy has no type for the elements of this array");
    if (!(type.flags & ArrayType::vectors && type.fixed)) return;
    if (type.fixed(1) == 1) out.rank = 1;
    else if (type.fixed(0) == 1) out.rank = 1, out.shape[0] = out.shape[1], out.strides[0] = out.strides[1];
}

namespace {

constexpr Size largest_copied = 256;  // bytes; a copy of these takes less time than a keeper

Object *copy_of(const Strided &elements, bool readonly) {
    Ref array = new_ndarray(elements);
    Strided copy;
    describe(as_ndarray(array), copy);
    copy_elements(copy, elements);
    if (readonly) as_ndarray(array).flags &= ~NdArray::writable;
    return array.release();
}

// A mutable argument's copy that the elements lie in, if there is one. What is written there later would go nowhere.
Keeper *find_stand_in(const Call &call, const Strided &elements, bool &is_whole) {
    for (unsigned i = 1; call.overload && i <= call.overload->arity; ++i) {
        Keeper *keeper = keeper_of(call.values[i].source);
        if (!keeper || !keeper->copy_type) continue;
        Strided copy;
        keeper->copy_type->describe(call.values[i].pointer, copy);
        if (count_of(copy) && bytes_of(copy).contain(elements.data))
            return is_whole = are_same_elements(copy, elements), keeper;
    }
    return nullptr;
}

// A view may be of an array of Python's that its owner keeps by a link. No watchpoint hears when that is replaced.
Ref replaceable_targets(Object *lender) {
    Ref targets;
    for_each_root(lender, [&](Object *root) {
        Wrapper *wrapper = wrapper_of(root);
        if (!wrapper || !wrapper->links()) return;
        for (auto &[key, edge] : *wrapper->links()) {
            if (!key.number || wrapper_of(edge.target())) continue;
            if (!targets) targets = checked(PyList_New(0));
            check(PyList_Append(targets, edge.target()));
        }
    });
    return targets;
}

// What a view must hold. An object that Python owns outright needs no token to stand for it.
Ref lender_of(Call &call) {
    const Overload *overload = call.overload;
    bool is_of_receiver = overload && !overload->arity && !call.lender && overload->parameters->flags & Parameter::lends;
    Wrapper *receiver = is_of_receiver ? wrapper_of(call.values->source) : nullptr;
    bool is_plain = receiver && receiver->is_owned() && !receiver->owners() && !receiver->record->container;
    return Ref(is_plain && !receiver->sibling() ? Py_NewRef(receiver->self) : give_token(call));
}

[[gnu::noinline]] Object *view_of(Call &call, Strided &elements, bool readonly, const Kept *kept) {
    if (!count_of(elements)) return copy_of(elements, readonly);
    bool is_whole;
    if (Keeper *argument = find_stand_in(call, elements, is_whole)) {
        if (is_whole && !readonly && argument->callers_array) return Py_NewRef(argument->callers_array);
        readonly = true;
    }
    Ref base = new_keeper(), lender = lender_of(call);
    Keeper &keeper = as_keeper(base);
    if (kept) keeper.take(*kept);
    if (!elements.is_owned) keeper.owner = replaceable_targets(lender).release();
    Bytes bytes = bytes_of(elements);
    Size size = size_of(elements.number);
    keeper.exported = new containers::ExportedMemory(lender, {nullptr, size, size}, {bytes.start, bytes.size / size}, readonly);
    elements.data = static_cast<char *>(keeper.exported->data()) + offset_in(bytes.start, elements.data);
    return ndarray_over(elements, std::move(base), readonly).release();
}

}  // namespace
}  // namespace bindsmith::arrays

namespace bindsmith {

[[gnu::flatten]] Object *give_ndarray_value(Call &call, const ArrayType &type, const Kept &result) {
    using namespace arrays;
    regain_runtime();
    Strided elements;
    describe_result(type, result.from, elements);
    bool readonly = type.flags & ArrayType::constant;
    Size bytes = count_of(elements) * size_of(elements.number);
    if (!bytes || offset_in(result.from, elements.data) < type.size) return copy_of(elements, readonly);
    if (!elements.is_owned) return view_of(call, elements, readonly, nullptr);
    if (bytes <= largest_copied && !(type.flags & ArrayType::shared)) return copy_of(elements, readonly);
    Ref base = new_keeper();
    as_keeper(base).take(result);
    if (!(type.flags & ArrayType::shared)) describe_result(type, as_keeper(base).object, elements);  // it may be a copy
    return ndarray_over(elements, std::move(base), readonly).release();
}

Object *give_ndarray_copy(const ArrayType &type, const void *object) {
    regain_runtime();
    Strided elements;
    arrays::describe_result(type, object, elements);
    return arrays::copy_of(elements, false);
}

Object *give_ndarray_view(Call &call, const ArrayType &type, const void *object, bool readonly, const Kept *kept) {
    regain_runtime();
    Strided elements;
    arrays::describe_result(type, object, elements);
    Ref view(arrays::view_of(call, elements, readonly || type.flags & ArrayType::constant, kept));
    return arrays::following_its_element(std::move(view), type, object).release();
}

// So that a view of the target goes on showing it. A shared array's elements may be others' too, so it gets new ones.
bool assign_in_place(const ArrayType &type, void *target, const void *value) {
    using namespace arrays;
    Strided to, from;
    describe_result(type, target, to), describe_result(type, value, from);
    if (count_of(to) && are_same_elements(to, from)) return true;
    bool fits = to.number == from.number && to.rank == from.rank && std::equal(to.shape, to.shape + to.rank, from.shape);
    if (!(type.flags & ArrayType::view)) return fits && !(type.flags & ArrayType::shared) && (copy_elements(to, from), true);
    if (!fits)
        fail(PyExc_ValueError, "a view of shape %R cannot be given the shape %R", shape_of(to).get(), shape_of(from).get());
    Ref apart(copy_of(from, false));  // the two may overlap
    describe(as_ndarray(apart), from);
    return copy_elements(to, from), true;
}

}  // namespace bindsmith
