// The methods of tuples, and of named optionals, variants and the like.
#include "containers/protocols.hpp"

namespace bindsmith::containers::value {
namespace {

// ---- Tuples ----

Object *get_part(Object *index, Object *self) {
    return catching([&] {
        const Class *type = container_class(self, Family::sequence);
        if (!type || !(type->container->flags & Container::tuple))
            fail(PyExc_TypeError, "expected a tuple class, not %s", Py_TYPE(self)->tp_name);
        return item_at(self, to_index(index));
    });
}

Object *set_part(Object *index, Object *const *given, Py_ssize_t count) {
    if (count != 2) return PyErr_Format(PyExc_TypeError, "expected a tuple and a value");
    return PyObject_SetItem(given[0], index, given[1]) < 0 ? nullptr : Py_NewRef(Py_None);
}

// Every part is converted before the first is assigned.
Object *put_parts(Object *self, Arguments given) {
    if (given[0] == self) return Py_NewRef(self);
    Ref parts = snapshot(given[0]);
    const Access before = changeable(self);
    Size size = before.size();
    if (Size(Py_SIZE(parts.get())) != size)
        fail(PyExc_ValueError, "%s has %zu parts, not %zd", before.type.name, size, Py_SIZE(parts.get()));
    std::vector<std::unique_ptr<Batch>> batches;
    for (Size i = 0; i < size; ++i)
        batches.emplace_back(new Batch(before.element(i), 1))->add(PyTuple_GET_ITEM(parts.get(), i));
    for (Size i = 0; i < size; ++i) splice(changeable(self), i, 1, *batches[i], 0, 1);
    return Py_NewRef(self);
}

constexpr Method tuple_methods[] = {
    method<put_parts, 1>("put", "put($self, other, /)\n--\n\nAssigns every part, and returns the tuple."),
    {},
};

// ---- Values ----

Object *get(Object *self, Arguments) {
    Access holder = access(self, Family::value);
    Call call(self);
    return give_element(call, holder.element(), holder.object, holder.is_readonly() ? Giving::readonly : Giving::live);
}

Object *get_present(Object *self, Arguments) {
    Ref held(get(self, {}));
    if (held.get() == Py_None) fail(PyExc_ValueError, "this %s holds no value", Py_TYPE(self)->tp_name);
    return held.release();
}

Object *put(Object *self, Arguments given) {
    const Element &type = access(self, Family::value, true).element();
    Batch batch(type, 1), dropped(type, 1);
    batch.add(given[0]);
    Access holder = access(self, Family::value, true);
    before_resize(holder.object, type.size);
    if (!batch.sources.empty()) link(self, batch.sources[0], holder.object, 1);
    overwrite(type, holder.object, batch[0], dropped);
    return Py_NewRef(self);
}

Object *compare(Object *self, Object *other, int operation) {
    return catching([&] {
        Ref theirs(container_class(other, Family::value) ? get(other, {}) : Py_NewRef(other));
        return PyObject_RichCompare(Ref(get(self, {})), theirs, operation);
    });
}

constexpr Method methods[] = {
    method<get, 0>("get", "get($self, /)\n--\n\nThe Python value."),
    method<get_present, 0>("value", "value($self, /)\n--\n\nThe Python value; ValueError if there is none."),
    method<put, 1>("put", "put($self, value, /)\n--\n\nAssigns the value, and returns this object."),
    {},
};

}  // namespace
}  // namespace bindsmith::containers::value

namespace bindsmith {
using namespace containers;

void containers::add_tuple_methods(const Class &type) {
    static PyMethodDef getter{"get", value::get_part, METH_O, "get($module, self, /)\n--\n\nOne part of the tuple."};
    static PyMethodDef setter{"set", as_method(value::set_part), METH_FASTCALL, nullptr};
    add_methods(type, value::tuple_methods);
    const char *names = type.container->names;
    for (Size i = 0; type.container->elements[i]; ++i) {
        Ref index = checked(PyLong_FromSize_t(i)), get = checked(PyCFunction_New(&getter, index));
        set_attribute(type, ("get" + std::to_string(i)).c_str(), checked(PyInstanceMethod_New(get)));
        if (!*names) continue;
        std::string name(names, std::strcspn(names, " "));
        names += name.size() + (names[name.size()] == ' ');
        Ref set = checked(PyCFunction_New(&setter, index));
        set_attribute(
            type, name.c_str(),
            checked(PyObject_CallFunctionObjArgs(as_object(&PyProperty_Type), get.get(), set.get(), nullptr)));
    }
}

void prepare_value(Class &type) {
    static PyType_Slot slots[] = {{Py_tp_richcompare, as_slot(value::compare)}, {}};
    add_slots(type, slots);
    add_methods(type, value::methods);
    add_value_protocol(type);
}

}  // namespace bindsmith
