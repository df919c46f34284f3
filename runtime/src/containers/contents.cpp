// repr, copying and pickling, which every container does through a Python list of its contents.
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

const Class &any_container_class(Object *self) {
    for (Family family : {Family::sequence, Family::set, Family::map, Family::value})
        if (const Class *type = container_class(self, family)) return *type;
    find_access(self, Family::sequence, false);
    __builtin_unreachable();
}

bool is_named(const Class &type) { return type.constructors && !(type.flags & Class::unnamed); }

PyTypeObject *plain_type(const Container &table) {
    if (table.flags & Container::multiple) return &PyList_Type;
    if (table.hooks.family == Family::set) return &PySet_Type;
    if (table.hooks.family == Family::map) return &PyDict_Type;
    return table.flags & Container::tuple ? &PyTuple_Type : &PyList_Type;
}

Object *represent(Object *self) {
    return catching([&] {
        const Class &type = any_container_class(self);
        Ref value(plain_value(self));
        if (!is_named(type)) return PyObject_Repr(value);
        const char *format = PyTuple_Check(value.get()) && type.container->flags & Container::tuple ? "%S%R" : "%S(%R)";
        return PyUnicode_FromFormat(format, attribute(as_object(Py_TYPE(self)), "__name__").get(), value.get());
    });
}

// Making a container of elements that cannot be copied would take them out of this one.
void require_copyable(const Class &type) {
    for (auto element = type.container->elements; *element; ++element)
        if ((*element)->flags & Element::consumes) fail(PyExc_TypeError, "%s cannot be copied", type.name);
}

Object *reduce(Object *self, Arguments) {
    const Class &type = any_container_class(self);
    require_copyable(type);
    if (!is_named(type)) {
        Ref value(plain_value(self));
        return Py_BuildValue("O(O)", Py_TYPE(value.get()), value.get());
    }
    if (Py_TYPE(self) == type.python) return Py_BuildValue("O(N)", type.python, contents(self));
    // A subclass has its own __init__, so the base's is called on a blank instance.
    Ref state(PyObject_GetAttrString(self, "__dict__"));
    PyErr_Clear();
    return Py_BuildValue("N(O)(NO)", imported("copyreg", "__newobj__").release(), Py_TYPE(self), contents(self),
                         state ? state.get() : Py_None);
}

Object *set_state(Object *self, Arguments given) {
    Object *values, *state;
    if (!PyArg_Parse(given[0], "(OO)", &values, &state)) return nullptr;
    checked(PyObject_CallMethod(as_object(record_of(as_object(Py_TYPE(self)))->type->python), "__init__", "OO", self,
                                values));
    if (state != Py_None) check(PyDict_Update(attribute(self, "__dict__"), state));
    Py_RETURN_NONE;
}

Object *reconstruct(Object *self, Object *memo) {
    Ref recipe = checked(reduce(self, {}));
    Ref head = checked(PyTuple_Pack(2, self, memo));
    return PyObject_CallObject(imported("copy", "_reconstruct"), checked(PySequence_Concat(head, recipe)));
}

Object *copy(Object *self, Arguments) {
    const Class &type = any_container_class(self);
    if (!is_named(type) || Py_TYPE(self) != type.python || !(type.container->flags & Container::contiguous))
        return reconstruct(self, Py_None);
    require_copyable(type);
    return PyObject_CallOneArg(as_object(type.python), self);
}

Object *deep_copy(Object *self, Arguments given) { return reconstruct(self, given[0]); }

constexpr Method value_methods[] = {
    method<reduce, 0>("__reduce__", nullptr),      method<reduce, 1>("__reduce_ex__", nullptr),
    method<set_state, 1>("__setstate__", nullptr), method<copy, 0>("__copy__", nullptr),
    method<deep_copy, 1>("__deepcopy__", nullptr), {},
};

}  // namespace

void add_value_protocol(const Class &type) {
    static PyType_Slot slots[] = {{Py_tp_repr, as_slot(represent)}, {}};
    add_slots(type, slots);
    add_methods(type, value_methods);
}

Object *contents(Object *self) {
    Family family = any_container_class(self).container->hooks.family;
    if (family == Family::value) return check(PyObject_CallMethod(self, "get", nullptr));
    return check(family == Family::map ? PyMapping_Items(self) : PySequence_List(self));
}

Object *plain_value(Object *self) {
    const Container &table = *any_container_class(self).container;
    Ref items(contents(self));
    if (table.hooks.family == Family::value || plain_type(table) == &PyList_Type) return items.release();
    if (Object *plain = PyObject_CallOneArg(as_object(plain_type(table)), items)) return plain;
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw_python_error();
    return PyErr_Clear(), items.release();  // the keys cannot be hashed
}

}  // namespace bindsmith::containers
