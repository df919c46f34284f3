#include "throwables.hpp"

#include "objects.hpp"

namespace bindsmith {
namespace {

Object *object_key() {
    static Object *const key = PyUnicode_InternFromString("_cxx_object");
    return key;
}
constexpr const char *class_key = "_cxx_class";

// The text of what(), or null if the class has none.
Ref message_of(Object *wrapper) {
    Slot &slot = *slot_of(wrapper);
    auto what = slot.record->type->throwable->what;
    if (!what) return {};
    require_usable(slot);
    const char *text = what(slot.value);
    return checked(give_c_string(text ? text : ""));
}

Object *initialize_exception(Object *self, Object *arguments, Object *keywords) {
    return guarded([&] {
        const Class &type = *exception_record(as_object(Py_TYPE(self)))->type;
        check(PyObject_SetAttrString(self, "args", arguments));
        if (type.constructors && !(type.flags & Class::abstract))
            check(PyObject_SetAttr(self, object_key(), checked(PyObject_Call(as_object(type.python), arguments, keywords))));
        return give_none();
    });
}

Object *forward_attribute(Object *self, Object *name) {
    if (Object *wrapper = thrown_object(self); wrapper && PyUnicode_Find(name, Ref(PyUnicode_FromString("__")), 0, 2, 1) < 0)
        return PyObject_GetAttr(wrapper, name);
    return PyObject_GenericGetAttr(self, name);
}

// A field must be written in the C++ object, which is what C++ catches.
int assign_attribute(Object *self, Object *name, Object *value) {
    Object *wrapper = thrown_object(self);
    Object *member = wrapper && !_PyType_Lookup(Py_TYPE(self), name) ? _PyType_Lookup(Py_TYPE(wrapper), name) : nullptr;
    return member && Py_TYPE(member)->tp_descr_set ? PyObject_SetAttr(wrapper, name, value) : PyObject_GenericSetAttr(self, name, value);
}

Object *describe_exception(Object *self, Object *) {
    return guarded([&] {
        Ref message = thrown_object(self) ? message_of(thrown_object(self)) : Ref();
        return message ? message.release() : as_type(PyExc_BaseException)->tp_str(self);
    });
}

// The C++ object stays behind, since the message is not what its constructor takes.
Object *reduce_exception(Object *self, Object *) {
    return guarded([&] {
        Ref arguments = checked(PySequence_List(attribute(self, "args")));
        check(PyList_Insert(arguments, 0, as_object(Py_TYPE(self))));
        return Py_BuildValue("(ON)", imported("copyreg", "__newobj__").get(), PyList_AsTuple(arguments));
    });
}

PyMethodDef exception_methods[] = {
    {"__init__", as_method(initialize_exception), METH_VARARGS | METH_KEYWORDS, nullptr},
    {"__getattr__", forward_attribute, METH_O, nullptr},
    {"__str__", describe_exception, METH_NOARGS, nullptr},
    {"__reduce__", reduce_exception, METH_NOARGS, nullptr},
    {},
};

}  // namespace

Throwables &known_throwables = *new Throwables;

void create_exception_class(Class &type, const Naming &naming) {
    Ref bases = checked(PyList_New(0));
    Ref builtin = imported("builtins", type.throwable->builtin ? type.throwable->builtin : "RuntimeError");
    auto add_base = [&](Object *base) {
        for (Py_ssize_t i = 0; i < PyList_GET_SIZE(bases.get()); ++i)
            if (PyType_IsSubtype(as_type(PyList_GET_ITEM(bases.get(), i)), as_type(base))) return;
        check(PyList_Append(bases, base));
    };
    for (const Ancestor &ancestor : type.record->ancestors)
        if (ancestor.record->exception) add_base(ancestor.record->exception);
    add_base(builtin);
    Object *made = check(PyObject_CallFunction(as_object(&PyType_Type), "ON{sOsOszsO}", naming.name.get(), PyList_AsTuple(bases),
                                               "__module__", naming.module.get(), "__qualname__", naming.qualified_name.get(),
                                               "__doc__", type.doc, class_key, type.python));
    add_builtin_methods(as_type(made), exception_methods);
    as_type(made)->tp_setattro = assign_attribute;
    type.record->exception = made;
    known_throwables.push_back(type.record);
}

// What needs no instance is reached through the exception class too.
void complete_exception_class(Class &type) {
    Object *name, *member;
    for (Py_ssize_t position = 0; PyDict_Next(type.python->tp_dict, &position, &name, &member);)
        if (Py_IS_TYPE(member, &PyStaticMethod_Type) || Py_IS_TYPE(member, state->static_property_type))
            check(PyObject_SetAttr(type.record->exception, name, member));
}

ClassRecord *exception_record(Object *type) {
    Ref bound(PyObject_GetAttrString(type, class_key));
    if (!bound) PyErr_Clear();
    return bound ? record_of(bound) : nullptr;
}

Object *thrown_object(Object *exception) {
    Object *attributes = reinterpret_cast<PyBaseExceptionObject *>(exception)->dict;
    Object *wrapper = attributes ? PyDict_GetItem(attributes, object_key()) : nullptr;
    Slot *slot = wrapper ? slot_of(wrapper) : nullptr;
    return slot && slot->record->exception ? wrapper : nullptr;
}

Object *wrap_in_exception(Object *wrapper) {
    PyTypeObject *type = as_type(slot_of(wrapper)->record->exception);
    Ref message = message_of(wrapper);
    Ref exception = checked(type->tp_new(type, checked(message ? PyTuple_Pack(1, message.get()) : PyTuple_New(0)), nullptr));
    check(PyObject_GenericSetAttr(exception, object_key(), wrapper));
    return exception.release();
}

}  // namespace bindsmith
