// Slicing, iterating and comparing, for sequences, views, tuples and C arrays.
#include "containers/protocols.hpp"
#include "objects/pool.hpp"

namespace bindsmith::containers {
namespace {

Object *iterate(Object *self) {
    return catching([&] {
        if (!access(self, Family::sequence).table.each) return iterate_by_index(self, Family::sequence);
        return PyObject_GetIter(Ref(list_of(self)));
    });
}

// A new container of the same class where there can be one, and else a list.
Object *like(Object *self, Object *items) {
    Access sequence = access(self, Family::sequence);
    if (sequence.is(Container::tuple)) return PySequence_Tuple(items);
    bool can_make =
        sequence.type.constructors && !sequence.is(Container::fixed) && !(sequence.element().flags & Element::consumes);
    return can_make ? PyObject_CallOneArg(as_object(sequence.type.python), items) : Py_NewRef(items);
}

// Python has added the length to a negative index already, so one that is still negative is out of range.
Object *item_slot(Object *self, Py_ssize_t index) {
    return catching([&] { return item_at(self, index < 0 ? PY_SSIZE_T_MIN : index); });
}

bool is_comparable(Object *other) {
    return PyList_Check(other) || PyTuple_Check(other) || container_class(other, Family::sequence);
}

Object *compare(Object *self, Object *other, int operation) {
    if (!is_comparable(other)) Py_RETURN_NOTIMPLEMENTED;
    return catching(
        [&] { return PyObject_RichCompare(comparable_list_of(self), checked(PySequence_List(other)), operation); });
}

int has_converted(Object *self, Object *value) {
    return catching([&] { return PySequence_Contains(comparable_list_of(self), value); });
}

Object *concatenate(Object *left, Object *right) {
    if (!is_comparable(left) || !is_comparable(right)) Py_RETURN_NOTIMPLEMENTED;
    return catching([&] {
        Ref items = checked(PySequence_InPlaceConcat(checked(PySequence_List(left)), right));
        if (container_class(left, Family::sequence)) return like(left, items);
        return PyTuple_Check(left) ? PyList_AsTuple(items) : items.release();
    });
}

Object *extend_in_place(Object *self, Object *values) {
    return editing([&] { return assign_slice(self, any_number, any_number, 1, values), Py_NewRef(self); });
}

Py_hash_t hash_tuple(Object *self) {
    Ref parts(PySequence_Tuple(self));
    return parts ? PyObject_Hash(parts) : -1;
}

}  // namespace

Object *get_slice(Object *self, Object *slice) {
    Py_ssize_t start, stop, step;
    check(PySlice_Unpack(slice, &start, &stop, &step));
    Access sequence = access(self, Family::sequence);
    Size size = sequence.size(), count = PySlice_AdjustIndices(size, &start, &stop, step);
    if (step == 1 && sequence.is(Container::view) && sequence.is(Container::contiguous) && sequence.type.constructors) {
        Ref first(new_pointer(common->pointer, self, nullptr, sequence.element(), start, 0, sequence.is_readonly()));
        if (Object *part = PyObject_CallFunction(as_object(sequence.type.python), "On", first.get(), count))
            return graph->add_owner(*wrapper_of(part), self), part;  // so that it ends with a callback's view
        PyErr_Clear();                                               // its length is part of its type
    }
    if (step == 1 && sequence.table.part) {  // an unnamed class has no constructor
        Fresh fresh(sequence.type);
        sequence.table.part(sequence.object, start, count, fresh.place());
        Ref part(fresh.finish());
        Call call(self);
        borrow_from_call(only_wrapper(part), call);
        graph->add_owner(only_wrapper(part), self);
        return part.release();
    }
    if (sequence.table.each) return like(self, checked(PyObject_GetItem(Ref(list_of(self)), slice)));
    Gathered items(count);
    for (Size i = 0; i < count; ++i) items.add(item_at(self, start + i * step));
    return like(self, Ref(items.sequence()));
}

Object *item_at(Object *self, Py_ssize_t index, bool is_leaving) {
    Access sequence = access(self, Family::sequence);
    Span span = sequence.span();
    return check(get_item(sequence, span, within(sequence, index, span.size), is_leaving));
}

Object *list_of(Object *self) {
    Access sequence = access(self, Family::sequence);
    Span span = sequence.span();
    if (sequence.is(Container::contiguous) && is_number(sequence.element()))
        return give_numbers(*sequence.element().layout, span.data, span.size);
    if (!sequence.table.each) return check(PySequence_List(Ref(iterate_by_index(self, Family::sequence))));
    Gathered items(span.size);
    Giving giving = giving_for(sequence.element(), sequence.is(Container::constant), sequence.is_readonly());
    notice_resizing(sequence, span.size);
    Size index = 0;
    for_each_entry(sequence, [&](void *element, void *) {
        return items.add(lend_element(sequence, sequence.element(), element, giving, index++)), true;
    });
    return items.sequence();
}

void assign_slice(Object *self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Object *values) {
    Access before = access(self, Family::sequence, true);
    if (before.is(Container::tuple))
        fail(PyExc_TypeError, "the parts of %s are assigned one at a time", before.type.name);
    if (start != any_number) changeable(self);
    Ref given(!values ? PyTuple_New(0) : values == self ? list_of(self) : Py_NewRef(values));
    Batch batch(before.element(), given.get());
    Access sequence = access(self, Family::sequence, true);
    Size count = PySlice_AdjustIndices(sequence.size(), &start, &stop, step);
    if (step == 1) return splice(sequence, start, count, batch, 0, batch.size);
    if (values && batch.size != count)
        fail(PyExc_ValueError, "cannot assign %zu values to an extended slice of %zu", batch.size, count);
    for (Size done = 0; done < count; ++done) {  // from the back, so that deleting moves no index that is still to come
        Size i = step > 0 ? count - 1 - done : done;
        Access now = changeable(self);
        splice(now, within(now, start + i * step, now.size()), 1, batch, i, values != nullptr);
    }
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

void prepare_sequence(Class &type) {
    static PyType_Slot every[] = {
        {Py_sq_length, as_slot(sequence_length)},
        {Py_mp_subscript, as_slot(read_item)},
        {Py_sq_item, as_slot(item_slot)},
        {Py_tp_iter, as_slot(iterate)},
        {Py_tp_richcompare, as_slot(compare)},
        {Py_nb_add, as_slot(concatenate)},
        {},
    };
    static PyType_Slot settable[] = {{Py_mp_ass_subscript, as_slot(write_item)}, {}};
    static PyType_Slot growable[] = {{Py_nb_inplace_add, as_slot(extend_in_place)}, {}};
    static PyType_Slot hashable[] = {{Py_tp_hash, as_slot(hash_tuple)}, {}};
    static PyType_Slot buffer[] = {
        {Py_bf_getbuffer, as_slot(buffer_slot<Family::sequence>)}, {Py_bf_releasebuffer, as_slot(release_array)}, {}};
    const Container &table = *type.container;
    add_slots(type, every);
    if (!(table.flags & Container::constant)) add_slots(type, settable);
    if (wants(type, "extend")) add_slots(type, growable);
    if (table.flags & Container::contiguous && table.elements[0]->layout) add_slots(type, buffer);
    add_value_protocol(type);
    add_sequence_methods(type);
    if (table.flags & Container::tuple) add_slots(type, hashable), add_tuple_methods(type);
    join_abstract_class(type, wants(type, "erase") ? "MutableSequence" : "Sequence", {"__contains__"});
    static PyType_Slot converted[] = {{Py_sq_contains, as_slot(has_converted)}, {}};
    if (table.elements[0] && table.elements[0]->give) add_slots(type, converted);
}

}  // namespace bindsmith
