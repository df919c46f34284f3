// Pickles plain data. Containers, enums and exceptions have their own methods.
#include "calls/call.hpp"
#include "module/module.hpp"
#include "module/values.hpp"

namespace bindsmith {
namespace {

constexpr unsigned saved_as_bytes = Class::trivial | Class::plain_bytes;

// The bytes of a trivial class, which may have members that Python cannot assign; else its members by name.
Ref save_data(Object *self, const Wrapper &wrapper) {
    const Class &type = wrapper.type();
    if (type.flags & saved_as_bytes)
        return checked(PyBytes_FromStringAndSize(static_cast<char *>(wrapper.object()), type.size));
    Ref names = data_names(*wrapper.record), data = checked(PyDict_New());
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(names.get()); ++i) {
        Object *name = PyList_GET_ITEM(names.get(), i);
        check(PyDict_SetItem(data, name, checked(PyObject_GetAttr(self, name))));
    }
    return data;
}

void restore_members(Object *self, const Class &type, Object *data) {
    Ref initialize = attribute(as_object(type.python), "__init__");
    if (!Ref(PyObject_CallOneArg(initialize, self))) {
        // Without a default constructor, one may take the members in order.
        PyErr_Clear();
        Ref arguments = checked(PyDict_Values(data));
        check(PyList_Insert(arguments, 0, self));
        checked(PyObject_CallObject(initialize, checked(PyList_AsTuple(arguments))));
    }
    Object *name, *value;
    for (Py_ssize_t position = 0; PyDict_Next(data, &position, &name, &value);) {
        if (PyObject_SetAttr(self, name, value) == 0) continue;
        Ref error = take_error();  // a const member is fine if the constructor gave it that value
        if (!check(PyObject_RichCompareBool(checked(PyObject_GetAttr(self, name)), value, Py_EQ)))
            restore_error(std::move(error)), throw_python_error();
    }
}

Object *restore_state(Object *self, Object *saved) {
    return catching([&] {
        ClassRecord &record = *record_of(as_object(Py_TYPE(self)));
        const Class &type = *record.type;
        Object *data, *attributes;
        if (!PyArg_Parse(saved, "(OO)", &data, &attributes)) throw_python_error();
        bool is_trivial = type.flags & saved_as_bytes;
        if (!(type.flags & Class::plain_data) ||
            !(is_trivial ? PyBytes_Check(data) && Size(PyBytes_GET_SIZE(data)) == type.size : PyDict_Check(data)))
            fail(PyExc_ValueError, "this is not the saved state of a %s", type.python->tp_name);
        Call call;  // a copy constructor may need its argument aligned
        if (is_trivial)
            initialize_copy(self, record,
                            std::memcpy(call.allocate(type.size, type.align), PyBytes_AS_STRING(data), type.size));
        else restore_members(self, type, data);
        restore_attributes(self, attributes);
        return give_none();
    });
}

bool has_own_state_methods(Object *self) {
    Object *method = _PyType_Lookup(Py_TYPE(self), checked(PyUnicode_InternFromString("__getstate__")));
    return method && !Py_IS_TYPE(method, &PyMethodDescr_Type);
}

Object *reduce(Object *self, Object *) {
    return catching([&] {
        Ref saved;
        if (has_own_state_methods(self)) saved = checked(PyObject_CallMethod(self, "__getstate__", nullptr));
        else if (Wrapper &wrapper = usable_wrapper(self); wrapper.type().flags & Class::plain_data)
            saved = checked(PyTuple_Pack(2, save_data(self, wrapper).get(), instance_attributes(self).get()));
        else fail(PyExc_TypeError, "cannot pickle a %s: it is not plain data", Py_TYPE(self)->tp_name);
        // The class of an exception's C++ object has no name in Python, so it is found through the exception's.
        if (const ClassRecord *record = record_of(as_object(Py_TYPE(self))); record->exception)
            return Py_BuildValue("(O()O)", attribute(record->exception, "_cxx_new").get(), saved.get());
        return Py_BuildValue("(O(O)O)", imported("copyreg", "__newobj__").get(), Py_TYPE(self), saved.get());
    });
}

struct StaticOwner {
    PyObject_HEAD Object *python_class;  // which is immortal
};

// It comes back as the class itself. Pickle needs a call, so that is the first item of a tuple.
Object *reduce_static_owner(Object *self, Object *) {
    return catching([&] {
        Object *python_class = reinterpret_cast<StaticOwner *>(self)->python_class;
        return Py_BuildValue("(O((O)i))", imported("operator", "getitem").get(), python_class, 0);
    });
}

PyMethodDef reducing_method = {"__reduce__", reduce, METH_NOARGS, nullptr};
PyMethodDef restoring_method = {"__setstate__", restore_state, METH_O, nullptr};

}  // namespace

void add_pickling(Class &type) {
    if (type.record->ancestors.empty()) add_slotless_method(type.python, &reducing_method);
    if (type.flags & Class::plain_data) add_slotless_method(type.python, &restoring_method);
}

Ref make_static_owner(const Class &type) {
    static PyMethodDef methods[] = {{"__reduce__", reduce_static_owner, METH_NOARGS, nullptr}, {}};
    PyType_Slot slots[] = {{Py_tp_methods, methods}, {}};
    Object *python_class = visible_class(type);
    Ref owner_type = make_type(type.python->tp_name, sizeof(StaticOwner), Py_TPFLAGS_DISALLOW_INSTANTIATION, slots);
    for (const char *name : {"__module__", "__qualname__"})  // a builtin's own names come from its owner's type
        check(PyObject_SetAttrString(owner_type, name, attribute(python_class, name)));
    StaticOwner *owner = check(PyObject_New(StaticOwner, as_type(owner_type)));
    owner->python_class = python_class;
    return Ref(as_object(owner));
}

Ref picklable_members(Object *self) {
    Ref names = data_names(*usable_wrapper(self).record), members = checked(PyDict_New());
    Ref dumps = imported("pickle", "dumps");
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(names.get()); ++i) {
        Object *name = PyList_GET_ITEM(names.get(), i);
        Ref value = checked(PyObject_GetAttr(self, name));
        if (Ref(PyObject_CallOneArg(dumps, value))) check(PyDict_SetItem(members, name, value));
        else if (PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear();
        else throw_python_error();
    }
    return members;
}

}  // namespace bindsmith
