// The methods of sequences: those of Python's list, and JavaCPP's accessors.
#include "containers/protocols.hpp"

namespace bindsmith::containers::sequence {
namespace {

constexpr Family family = Family::sequence;

Object *none() { Py_RETURN_NONE; }

// ---- Reading ----

Object *ask_list(Object *list, const char *name, Arguments given) {
    return PyObject_Vectorcall(attribute(list, name), given.items, given.count, nullptr);
}
Object *index(Object *self, Arguments given) { return ask_list(comparable_list_of(self), "index", given); }
Object *count(Object *self, Arguments given) { return ask_list(comparable_list_of(self), "count", given); }
Object *reversed(Object *self, Arguments given) { return ask_list(Ref(list_of(self)), "__reversed__", given); }

Object *size(Object *self, Arguments) { return PyLong_FromSize_t(access(self, family).size()); }
Object *empty(Object *self, Arguments) { return PyBool_FromLong(!access(self, family).size()); }
Object *get(Object *self, Arguments given) { return given[0] ? item_at(self, to_index(given[0])) : list_of(self); }
Object *front(Object *self, Arguments) { return item_at(self, 0); }
Object *back(Object *self, Arguments) { return item_at(self, -1); }

// ---- Positions ----

Object *pointer_at(PyTypeObject *type, Object *self, Size index) {
    Access sequence = access(self, family);
    Object *made = new_pointer(type, self, nullptr, sequence.element(), index, sequence.size(), sequence.is_readonly());
    reinterpret_cast<Pointer *>(made)->structure = structure_of(sequence.wrapper);
    return made;
}

bool has_iterator(const Container &table) {
    return !(table.flags & Container::view && table.flags & Container::contiguous);
}
Object *position(Object *self, Size index) {
    return pointer_at(has_iterator(access(self, family).table) ? common->iterator : common->pointer, self, index);
}
Object *data(Object *self, Arguments) { return pointer_at(common->pointer, self, 0); }
Object *begin(Object *self, Arguments) { return position(self, 0); }
Object *end(Object *self, Arguments) { return position(self, access(self, family).size()); }

Size index_of_position(const Access &sequence, Object *given) {
    Pointer *pointer = as_pointer(given);
    if (!pointer) fail(PyExc_TypeError, "expected an iterator, not %s", Py_TYPE(given)->tp_name);
    if (pointer->data || pointer->owner != sequence.wrapper.self)
        fail(PyExc_ValueError, "the iterator belongs to another container");
    remainder(*pointer);
    return pointer->position;
}

// ---- Changing ----

Object *push_back(Object *self, Arguments given) { return checked(append_item(self, given[0])), Py_NewRef(self); }
Object *extend(Object *self, Arguments given) {
    return assign_slice(self, any_number, any_number, 1, given[0]), none();
}
Object *clear(Object *self, Arguments) {
    Access sequence = changeable(self);
    return erase(sequence, 0, sequence.size()), none();
}

Object *insert(Object *self, Arguments given) {
    bool by_iterator = as_pointer(given[0]);
    Py_ssize_t index = by_iterator ? 0 : to_index(given[0], nullptr);
    Batch batch(changeable(self).element(), 1);
    batch.add(given[1]);
    Access sequence = changeable(self);
    Py_ssize_t size = sequence.size();
    Size place = by_iterator ? index_of_position(sequence, given[0])
                             : std::clamp<Py_ssize_t>(index < 0 ? index + size : index, 0, size);
    splice(sequence, place, 0, batch, 0, 1);
    return by_iterator ? position(self, place) : none();
}

Object *erase_at(Object *self, Arguments given) {
    Access sequence = changeable(self);
    Size first = index_of_position(sequence, given[0]);
    Size last = given[1] ? index_of_position(sequence, given[1]) : within(sequence, first, sequence.size()) + 1;
    if (last < first) fail(PyExc_ValueError, "the range ends before it starts");
    erase(sequence, first, last - first);
    return position(self, first);
}

// It takes a reference first, which takes over the value when the element is erased.
Object *pop(Object *self, Arguments given) {
    Py_ssize_t index = given[0] ? to_index(given[0]) : -1;
    changeable(self);
    Ref item(item_at(self, index, true));
    Access sequence = changeable(self);
    return erase(sequence, within(sequence, index, sequence.size()), 1), item.release();
}

Object *remove(Object *self, Arguments given) {
    changeable(self);
    Py_ssize_t found = to_index(checked(index(self, given)));
    Access sequence = changeable(self);
    return erase(sequence, within(sequence, found, sequence.size()), 1), none();
}

void resize_to(Object *self, Py_ssize_t wanted, Object *value) {
    if (wanted < 0) fail(PyExc_ValueError, "a size cannot be %zd", wanted);
    Access before = changeable(self);
    const Element &type = before.element();
    Size size = before.size();
    if (Size(wanted) <= size) return erase(before, wanted, size - wanted);
    if (before.table.limit) check_room(wanted, before.table.limit(before.object));
    Size count = wanted - size;
    if (value && count > 1 && type.flags & Element::consumes) fail(PyExc_TypeError, "the value cannot be copied");
    if (!value && before.table.resize)
        return before_resize(before.object, 1), before.table.resize(before.object, wanted),
               note_change(before, structural);
    Batch batch(type, count);
    while (batch.size < count) {
        if (batch.size && type.flags & Element::trivial && !(type.flags & Element::holds)) batch.add_moved(batch[0]);
        else value ? batch.add(value) : batch.add_default();
    }
    Access sequence = changeable(self);
    splice(sequence, sequence.size(), 0, batch, 0, count);
}

Object *resize(Object *self, Arguments given) {
    return resize_to(self, to_index(given[0], PyExc_OverflowError), given[1]), none();
}

bool takes(const Element &type, Object *value) {
    Call call;
    return type.type && load(*type.type, value, nullptr, call) != mismatch;
}

// put(i, value) wins over put(*values), and put(other) over put(value).
Object *put(Object *self, Arguments given) {
    Access sequence = changeable(self);
    const Element &type = sequence.element();
    Call call;
    if (given.count == 2 && load(element_count, given[0], nullptr, call) != mismatch) {
        assign_item(self, to_index(given[0]), given[1]);
    } else if (given.count == 1 && (PyObject_TypeCheck(given[0], sequence.type.python) || !takes(type, given[0]))) {
        if (given[0] != self) assign_slice(self, 0, any_number, 1, given[0]);
    } else {
        Gathered values(given.count, true);
        for (Py_ssize_t i = 0; i < given.count; ++i) values.add(Py_NewRef(given[i]));
        assign_slice(self, 0, any_number, 1, Ref(values.sequence()));
    }
    return Py_NewRef(self);
}

Object *reverse(Object *self, Arguments) {
    Access sequence = changeable(self);
    std::vector<Size> order(sequence.size());
    for (Size i = 0; i < order.size(); ++i) order[i] = order.size() - 1 - i;
    return permute(sequence, order), none();
}

Object *sort(Object *self, Object *arguments, Object *keywords) {
    static const char *names[] = {"key", "reverse", nullptr};
    Object *key = Py_None;
    int descending = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$Op:sort", const_cast<char **>(names), &key, &descending))
        return nullptr;
    return catching([&] {
        Size structure = structure_of(changeable(self).wrapper);
        Ref keys(list_of(self));
        Py_ssize_t size = Py_SIZE(keys.get());
        if (key != Py_None)
            keys = checked(PySequence_List(
                checked(PyObject_CallFunctionObjArgs(imported("builtins", "map"), key, keys.get(), nullptr))));
        Ref how =
            checked(Py_BuildValue("{sNsi}", "key", attribute(keys, "__getitem__").release(), "reverse", descending));
        Ref indices = checked(Py_BuildValue("(N)", PyObject_CallFunction(as_object(&PyRange_Type), "n", size)));
        Ref sorted = checked(PyObject_Call(imported("builtins", "sorted"), indices, how));
        keys = Ref(), how = Ref();
        Access sequence = changeable(self);
        if (sequence.size() != Size(size) || structure_of(sequence.wrapper) != structure)
            fail(PyExc_ValueError, "the container changed while it was sorted");
        std::vector<Size> order(size);
        for (Py_ssize_t i = 0; i < size; ++i) order[i] = PyLong_AsSize_t(PyList_GET_ITEM(sorted.get(), i));
        return permute(sequence, order), none();
    });
}

constexpr Method methods[] = {
    method<reversed, 0>("__reversed__", nullptr),
    method<index, 1, 3>("index",
                        "index($self, value, start=0, stop=sys.maxsize, /)\n--\n\nThe first index of the value."),
    method<count, 1>("count", "count($self, value, /)\n--\n\nHow many elements equal the value."),
    method<size, 0>("size", "size($self, /)\n--\n\nThe number of elements."),
    method<empty, 0>("empty", "empty($self, /)\n--\n\nWhether there are no elements."),
    method<get, 0, 1>("get", "get() -> list\nget(i) -> element\n\nAll the elements, or the one at an index."),
    method<get, 1>("at", "at($self, i, /)\n--\n\nThe element at an index."),
    method<front, 0>("front", "front($self, /)\n--\n\nThe first element."),
    method<back, 0>("back", "back($self, /)\n--\n\nThe last element."),
    method<begin, 0>("begin", "begin($self, /)\n--\n\nThe position of the first element."),
    method<begin, 0>("cbegin", "cbegin($self, /)\n--\n\nThe position of the first element."),
    method<end, 0>("end", "end($self, /)\n--\n\nThe position after the last element."),
    method<end, 0>("cend", "cend($self, /)\n--\n\nThe position after the last element."),
    method<data, 0>("data", "data($self, /)\n--\n\nA cxx.Pointer to the elements."),
    method<reverse, 0>("reverse", "reverse($self, /)\n--\n\nReverses the elements in place."),
    method<extend, 1>("extend", "extend($self, values, /)\n--\n\nAdds the values at the end."),
    method<push_back, 1>("push_back",
                         "push_back($self, value, /)\n--\n\nAdds the value at the end, and returns the container."),
    method<insert, 2>("insert",
                      "insert(index, value)\ninsert(iterator, value) -> iterator\n\nAdds the value before a position."),
    method<pop, 0, 1>("pop", "pop($self, index=-1, /)\n--\n\nRemoves an element and returns it."),
    method<pop, 0>("pop_back", "pop_back($self, /)\n--\n\nRemoves the last element and returns it."),
    method<remove, 1>("remove", "remove($self, value, /)\n--\n\nRemoves the first element that equals the value."),
    method<clear, 0>("clear", "clear($self, /)\n--\n\nRemoves every element."),
    method<resize, 1, 2>("resize", "resize(n)\nresize(n, value)\n\nDrops or adds elements at the end."),
    method<erase_at, 1, 2>(
        "erase", "erase(first) -> iterator\nerase(first, last) -> iterator\n\nRemoves an element or a range."),
    {},
};
constexpr Method put_method[] = {
    method<put, 0, any_number>(
        "put", "put(i, value)\nput(other)\nput(*values)\n\nAssigns one element, or all. Returns the container."),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::sequence

namespace bindsmith {
using namespace containers;

void containers::add_sequence_methods(const Class &type) {
    static const PyMethodDef append{"append", append_item, METH_O,
                                    "append($self, value, /)\n--\n\nAdds the value at the end."};
    static const PyMethodDef sort{"sort", as_method(sequence::sort), METH_VARARGS | METH_KEYWORDS,
                                  "sort($self, /, *, key=None, reverse=False)\n--\n\nSorts the elements in place."};
    add_methods(type, sequence::methods);
    if (type.container->flags & Container::tuple) return;
    add_methods(type, sequence::put_method);
    for (const PyMethodDef *each : {&append, &sort})
        if (wants(type, each->ml_name)) add_method(type, *each);
    if (sequence::has_iterator(*type.container)) set_attribute(type, "Iterator", as_object(common->iterator));
}

Object *resized(Object *stolen, const Value &count, Object *value) {
    Ref self = checked(stolen);
    return sequence::resize_to(self, count.integer, value), self.release();
}

Object *extended(Object *stolen, Object *iterable) {
    Ref self = checked(stolen);
    return assign_slice(self, any_number, any_number, 1, iterable), self.release();
}

}  // namespace bindsmith
