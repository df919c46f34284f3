// Indexing, slicing, iterating and comparing, for sequences, views, tuples and C arrays.
#include "protocols.hpp"

namespace bindsmith::containers {
namespace {

// Numbers in contiguous storage need no guard and cannot fail.
inline Object *quick_item(const Access &sequence, const Span &span, Size index) {
    const Element &element = sequence.element(index);
    if (BINDSMITH_UNLIKELY(sequence.table.at || !is_number(element))) return get_item(sequence, span, index);
    return read_common_number(*element.layout, static_cast<const char *>(span.data) + index * element.size);
}

struct IndexIterator {
    PyObject_HEAD Object *sequence;  // null at the end
    Size index;
    Family family;
};

Object *next_by_index(Object *self) {
    auto &iterator = *reinterpret_cast<IndexIterator *>(self);
    if (!iterator.sequence) return nullptr;
    return guarded([&]() -> Object * {
        Access sequence = access(iterator.sequence, iterator.family);
        Span span = sequence.span();
        if (BINDSMITH_LIKELY(iterator.index < span.size)) return quick_item(sequence, span, iterator.index++);
        Py_CLEAR(iterator.sequence);
        return nullptr;
    });
}

Object *iterate(Object *self) {
    return guarded([&] {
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

Object *get_slice(Object *self, Object *slice) {
    Py_ssize_t start, stop, step;
    check(PySlice_Unpack(slice, &start, &stop, &step));
    Access sequence = access(self, Family::sequence);
    Size size = sequence.size(), count = PySlice_AdjustIndices(size, &start, &stop, step);
    if (step == 1 && sequence.is(Container::view) && sequence.is(Container::contiguous) && sequence.type.constructors) {
        Ref first(new_pointer(common->pointer, self, nullptr, sequence.element(), start, 0, sequence.is_readonly()));
        if (Object *part = PyObject_CallFunction(as_object(sequence.type.python), "On", first.get(), count))
            return part;
        PyErr_Clear();  // its length is part of its type
    }
    if (sequence.table.each) return like(self, checked(PyObject_GetItem(Ref(list_of(self)), slice)));
    Gathered items(count);
    for (Size i = 0; i < count; ++i) items.add(item_at(self, start + i * step));
    return like(self, Ref(items.sequence()));
}

Object *subscript(Object *self, Object *key) {
    return guarded([&] {
        long long index;
        if (BINDSMITH_UNLIKELY(!PyLong_CheckExact(key) || !read_small_int(key, index)))
            return PySlice_Check(key) ? get_slice(self, key) : item_at(self, to_index(key));
        Access sequence = access(self, Family::sequence);
        Span span = sequence.span();
        return quick_item(sequence, span,
                          BINDSMITH_LIKELY(Size(index) < span.size) ? index : within(sequence, index, span.size));
    });
}

// Python has added the length to a negative index already.
Object *item_slot(Object *self, Py_ssize_t index) {
    return guarded([&] { return item_at(self, index < 0 ? PY_SSIZE_T_MIN : index); });
}

int assign_subscript(Object *self, Object *key, Object *value) {
    return guarded([&] {
        if (PySlice_Check(key)) {
            Py_ssize_t start, stop, step;
            check(PySlice_Unpack(key, &start, &stop, &step));
            return assign_slice(self, start, stop, step, value), 0;
        }
        Py_ssize_t index = to_index(key);
        if (value) return assign_item(self, index, value), 0;
        Access sequence = changeable(self);
        if (sequence.is(Container::fixed)) fail(PyExc_TypeError, "the size of %s cannot change", sequence.type.name);
        return erase(sequence, within(sequence, index, sequence.size()), 1), 0;
    });
}

bool is_comparable(Object *other) {
    return PyList_Check(other) || PyTuple_Check(other) || container_class(other, Family::sequence);
}

Object *compare(Object *self, Object *other, int operation) {
    if (!is_comparable(other)) Py_RETURN_NOTIMPLEMENTED;
    return guarded(
        [&] { return PyObject_RichCompare(Ref(list_of(self)), checked(PySequence_List(other)), operation); });
}

Object *concatenate(Object *left, Object *right) {
    if (!is_comparable(left) || !is_comparable(right)) Py_RETURN_NOTIMPLEMENTED;
    return guarded([&] {
        Ref items = checked(PySequence_InPlaceConcat(checked(PySequence_List(left)), right));
        if (container_class(left, Family::sequence)) return like(left, items);
        return PyTuple_Check(left) ? PyList_AsTuple(items) : items.release();
    });
}

Object *extend_in_place(Object *self, Object *values) {
    return guarded([&] { return assign_slice(self, any_number, any_number, 1, values), Py_NewRef(self); });
}

Py_hash_t hash_tuple(Object *self) {
    Ref parts(PySequence_Tuple(self));
    return parts ? PyObject_Hash(parts) : -1;
}

}  // namespace

Py_ssize_t to_index(Object *key) {
    Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (index == -1 && PyErr_Occurred()) throw_python_error();
    return index;
}

Size within(const Access &sequence, Py_ssize_t index, Size size) {
    Size position = index < 0 ? index + size : index;
    if (position >= size)
        fail(PyExc_IndexError, "index %zd is out of range for %s of size %zu", index, sequence.type.name, size);
    return position;
}

Object *item_at(Object *self, Py_ssize_t index) {
    Access sequence = access(self, Family::sequence);
    Span span = sequence.span();
    return check(get_item(sequence, span, within(sequence, index, span.size)));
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

void assign_item(Object *self, Py_ssize_t index, Object *value) {
    Access before = changeable(self);
    Size position = within(before, index, before.size());
    const Element &type = before.element(position);
    if (is_number(type) && !before.table.at &&
        pack_one(*type.layout, before.at(before.span(), position, nullptr).element, value))
        return;
    // After `v[i] += x` the reference is still the element.
    if (Slot *given = slot_of(value); given && given->extras && given->extras->guard.slot == &before.slot)
        if (Ref(item_at(self, index)).get() == value) return;
    Batch batch(type, 1);
    batch.add(value);
    Access sequence = changeable(self);
    splice(sequence, within(sequence, index, sequence.size()), 1, batch, 0, 1);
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

Object *iterate_by_index(Object *self, Family family) {
    static PyTypeObject *const type =
        holder_type<IndexIterator, &IndexIterator::sequence>("cxx.SequenceIterator", next_by_index);
    auto &iterator = new_object<IndexIterator>(type);
    iterator.sequence = Py_NewRef(self), iterator.family = family;
    return as_object(&iterator);
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

void prepare_sequence(Class &type) {
    static PyType_Slot every[] = {
        {Py_sq_length, as_slot(length_slot<Family::sequence>)},
        {Py_mp_subscript, as_slot(subscript)},
        {Py_sq_item, as_slot(item_slot)},
        {Py_tp_iter, as_slot(iterate)},
        {Py_tp_richcompare, as_slot(compare)},
        {Py_nb_add, as_slot(concatenate)},
        {},
    };
    static PyType_Slot settable[] = {{Py_mp_ass_subscript, as_slot(assign_subscript)}, {}};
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
}

}  // namespace bindsmith
