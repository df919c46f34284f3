// Makes the Python exception class of a library's exception, which forwards attributes to the C++ object.
#include "objects/throwables.hpp"

#include "module/module.hpp"
#include "module/values.hpp"

namespace bindsmith {
namespace {

// What an exception that went through pickle has in place of a C++ object that could not.
constexpr const char *saved_members_key = "_cxx_members", *saved_message_key = "_cxx_message";

Object *own_attribute(Object *exception, const char *name) {
    if (!PyExceptionInstance_Check(exception)) return nullptr;
    Object *attributes = reinterpret_cast<PyBaseExceptionObject *>(exception)->dict;
    return attributes ? PyDict_GetItemString(attributes, name) : nullptr;
}

// The dict of saved members, if it has this one.
Object *saved_members_with(Object *exception, Object *name) {
    Object *members = own_attribute(exception, saved_members_key);
    return members && PyDict_GetItem(members, name) ? members : nullptr;
}

Object *initialize_exception(Object *self, Object *arguments, Object *keywords) {
    return catching([&] {
        const Class &type = *record_of(as_object(Py_TYPE(self)))->type;
        check(PyObject_SetAttrString(self, "args", arguments));
        if (type.constructors && !(type.flags & Class::abstract))
            check(PyObject_SetAttr(self, object_key(),
                                   checked(PyObject_Call(as_object(type.python), arguments, keywords))));
        return give_none();
    });
}

Object *forwarding_target(Object *self, Object *name) {
    Object *instance = PyExceptionInstance_Check(self) ? thrown_object(self) : nullptr;
    return instance ? instance
                    : PyErr_Format(PyExc_AttributeError, "this %s holds no C++ object, so it has no %R",
                                   Py_TYPE(self)->tp_name, name);
}

Object *get_forwarded(Object *self, void *name) {
    if (Object *members = saved_members_with(self, as_object(name))) return PyObject_GetItem(members, as_object(name));
    Object *instance = forwarding_target(self, as_object(name));
    return instance ? PyObject_GetAttr(instance, as_object(name)) : nullptr;
}

int set_forwarded(Object *self, Object *value, void *name) {
    if (Object *members = saved_members_with(self, as_object(name)); members && value)
        return PyDict_SetItem(members, as_object(name), value);
    Object *instance = forwarding_target(self, as_object(name));
    return instance ? PyObject_SetAttr(instance, as_object(name), value) : -1;
}

Object *call_forwarded(Object *name, Object *const *arguments, Py_ssize_t count, Object *keywords) {
    if (!count) return PyErr_Format(PyExc_TypeError, "%U() needs an instance", name);
    Ref method(get_forwarded(*arguments, name));
    return method ? PyObject_Vectorcall(method, arguments + 1, count - 1, keywords) : nullptr;
}

// What the exception class has for a member of the bound class.
Ref forward_member(Object *exception, Object *name, Object *member) {
    const char *text = check(PyUnicode_AsUTF8(name));
    if (Py_IS_TYPE(member, &PyGetSetDescr_Type)) {
        const char *doc = reinterpret_cast<PyGetSetDescrObject *>(member)->d_getset->doc;
        return checked(
            PyDescr_NewGetSet(as_type(exception), new PyGetSetDef{text, get_forwarded, set_forwarded, doc, name}));
    }
    if (!Py_IS_TYPE(member, &PyMethodDescr_Type)) return Ref(Py_NewRef(member));
    const char *doc = reinterpret_cast<PyMethodDescrObject *>(member)->d_method->ml_doc;
    if (const char *marker = doc ? std::strstr(doc, "\n--\n\n") : nullptr)
        doc = marker + 5;  // a bound `$self` would be dropped twice
    auto *definition = new PyMethodDef{text, as_method(call_forwarded), fastcall, doc};
    return checked(PyInstanceMethod_New(checked(PyCFunction_New(definition, name))));
}

Object *describe_exception(Object *self, Object *) {
    return catching([&] {
        Ref message = thrown_object(self) ? message_of(thrown_object(self))
                                          : Ref(Py_XNewRef(own_attribute(self, saved_message_key)));
        return message ? message.release() : as_type(PyExc_BaseException)->tp_str(self);
    });
}

// A C++ object that is not plain data stays behind, and its message and data members go in its place.
Ref saved_attributes(Object *self) {
    Ref attributes = checked(PyDict_Copy(attribute(self, "__dict__")));
    Object *instance = thrown_object(self);
    if (!instance || usable_wrapper(instance).record->type->flags & Class::plain_data) return attributes;
    check(PyDict_DelItem(attributes, object_key()));
    check(PyDict_SetItemString(attributes, saved_members_key, picklable_members(instance)));
    if (Ref message = message_of(instance)) check(PyDict_SetItemString(attributes, saved_message_key, message));
    return attributes;
}

// No constructor runs, since `args` need not be what one takes.
Object *reduce_exception(Object *self, Object *) {
    return catching([&] {
        Ref arguments = checked(PySequence_List(attribute(self, "args"))), attributes = saved_attributes(self);
        check(PyList_Insert(arguments, 0, as_object(Py_TYPE(self))));
        return Py_BuildValue("(ONO)", imported("copyreg", "__newobj__").get(), PyList_AsTuple(arguments),
                             attributes.get());
    });
}

// A blank instance of the exception's C++ class, for pickle to fill.
Object *new_blank_instance(Object *exception_class, Object *) {
    return globals->instance_base->tp_new(record_of(exception_class)->type->python, nullptr, nullptr);
}

PyMethodDef exception_methods[] = {
    {"__init__", as_method(initialize_exception), METH_VARARGS | METH_KEYWORDS, nullptr},
    {"__str__", describe_exception, METH_NOARGS, nullptr},
    {"__reduce__", reduce_exception, METH_NOARGS, nullptr},
    {},
};

}  // namespace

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
    Object *made = check(PyObject_CallFunction(
        as_object(&PyType_Type), "ON{sOsOszsO}", naming.name.get(), PyList_AsTuple(bases), "__module__",
        naming.module.get(), "__qualname__", naming.qualified_name.get(), "__doc__", type.doc, class_key, type.python));
    add_builtin_methods(as_type(made), exception_methods);
    static PyMethodDef blank{"_cxx_new", new_blank_instance, METH_NOARGS | METH_CLASS, nullptr};
    set_member(as_type(made), blank.ml_name, checked(PyDescr_NewClassMethod(as_type(made), &blank)));
    type.record->exception = made;
    known_throwables.push_back(type.record);
}

void complete_exception_class(Class &type) {
    Object *exception = type.record->exception, *name, *member;
    auto forward_members = [&](const ClassRecord &record) {
        for (Py_ssize_t position = 0; PyDict_Next(record.type->python->tp_dict, &position, &name, &member);) {
            bool is_taken =
                PyDict_GetItem(as_type(exception)->tp_dict, name) || PyObject_HasAttr(PyExc_Exception, name);
            if (!is_taken && std::strncmp(PyUnicode_AsUTF8(name), "__", 2))
                check(PyObject_SetAttr(exception, name, forward_member(exception, name, member)));
        }
    };
    forward_members(*type.record);
    for (const Ancestor &base : type.record->ancestors)
        if (!base.record->exception) forward_members(*base.record);
}

}  // namespace bindsmith
