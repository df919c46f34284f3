// The methods that a tuple has besides those of a sequence.
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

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

}  // namespace

void add_tuple_methods(const Class &type) {
    static PyMethodDef getter{"get", get_part, METH_O, "get($module, self, /)\n--\n\nOne part of the tuple."};
    static PyMethodDef setter{"set", as_method(set_part), METH_FASTCALL, nullptr};
    add_methods(type, tuple_methods);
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

}  // namespace bindsmith::containers
