// The `cxx` submodule: addresses, sizes, closing, scopes and totals.
#include "calls/arguments.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/handles.hpp"
#include "module/module.hpp"
#include "objects/throwables.hpp"

namespace bindsmith {
namespace {

// The wrapper that `object` is, or that owns what it points at; null for a cxx.Pointer without one.
Wrapper *subject_of(Object *object, const char *function) {
    void *pointer;
    Object *owner;
    if (PyExceptionInstance_Check(object) && thrown_object(object)) object = thrown_object(object);
    if (Wrapper *wrapper = wrapper_of(object)) return wrapper;
    if (inspect_pointer(object, pointer, owner)) return owner ? wrapper_of(owner) : nullptr;
    if (record_of(as_object(Py_TYPE(object))))
        fail(PyExc_ValueError, "this %s has no C++ object", Py_TYPE(object)->tp_name);
    fail(PyExc_TypeError, "%s() needs a C++ object, not %s", function, Py_TYPE(object)->tp_name);
}

void *address_in(Object *object, const char *function) {
    void *pointer = nullptr;
    Object *owner;
    if (object == Py_None || inspect_pointer(object, pointer, owner)) return pointer;
    Wrapper &wrapper = *subject_of(object, function);
    require_usable(wrapper);
    return wrapper.object();
}

Object *cxx_address(Object *, Object *object) {
    return catching([&] { return PyLong_FromVoidPtr(address_in(object, "address")); });
}

Object *cxx_is_null(Object *, Object *object) {
    Object *answer = catching([&] { return give_bool(!address_in(object, "is_null")); });
    if (answer || !PyErr_ExceptionMatches(PyExc_ValueError)) return answer;
    PyErr_Clear();  // closed, moved or never made
    return give_bool(true);
}

Object *type_given(Object *type_or_object) {
    return PyType_Check(type_or_object) ? type_or_object : as_object(Py_TYPE(type_or_object));
}

Object *cxx_sizeof(Object *, Object *subject) {
    return catching([&] {
        Object *type = type_given(subject);
        ClassRecord *record = record_of(type);
        Size size = record ? record->type->size : enum_of(type) ? enum_of(type)->size : element_size(subject);
        if (!size) fail(PyExc_TypeError, "%s has no known C++ size", as_type(type)->tp_name);
        return give_unsigned(size);
    });
}

Object *cxx_offsetof(Object *, Object *arguments) {
    return catching([&] {
        Object *subject;
        const char *name;
        if (!PyArg_ParseTuple(arguments, "Os:offsetof", &subject, &name)) throw_python_error();
        ClassRecord *record = record_of(type_given(subject));
        if (!record) fail(PyExc_TypeError, "offsetof() needs a C++ class, not %R", subject);
        for (Size i = 0; i <= record->ancestors.size(); ++i) {
            const ClassRecord &owner = i ? *record->ancestors[i - 1].record : *record;
            Size offset = no_offset;
            for (const Field *field = owner.type->fields; field && field->name; ++field)
                if (!std::strcmp(field->name, name)) offset = field->offset;
            for (const Property *property = owner.type->properties; property && property->name; ++property)
                if (!std::strcmp(property->name, name)) offset = property->offset;
            if (offset != no_offset) return give_unsigned(offset + (i ? offset_of_base(*record, owner, subject) : 0));
        }
        fail(PyExc_AttributeError, "%s has no field '%s' at a fixed offset", record->type->python->tp_name, name);
    });
}

Object *cxx_close(Object *, Object *object) {
    return catching([&] {
        Wrapper *wrapper = catching([&] { return subject_of(object, "close"); });
        if (PyErr_ExceptionMatches(PyExc_ValueError)) PyErr_Clear();  // a pointer into what is closed already
        if (PyErr_Occurred()) throw_python_error();
        // A pointer closes its own array, but never the container that it points into.
        bool is_foreign_memory = wrapper && !wrapper_of(object) && !PyExceptionInstance_Check(object) &&
                                 wrapper->record->type != globals->address_class;
        for (; wrapper && !is_foreign_memory; wrapper = wrapper->sibling()) close(*wrapper);
        release_freed_blocks();
        return give_none();
    });
}

Object *cxx_adopt(Object *, Object *arguments, Object *keywords) {
    return catching([&] {
        static const char *names[] = {"obj", "deleter", nullptr};
        Object *object, *deleter = Py_None;
        if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|O:adopt", const_cast<char **>(names), &object,
                                         &deleter))
            throw_python_error();
        Wrapper *wrapper = wrapper_of(object);
        if (!wrapper) fail(PyExc_TypeError, "adopt() needs a C++ object, not %s", Py_TYPE(object)->tp_name);
        await_turn(*wrapper);
        require_usable(*wrapper);
        const char *name = Py_TYPE(object)->tp_name;
        if (wrapper->is_root()) fail(PyExc_ValueError, "this %s has an owner already", name);
        if (deleter == Py_None ? wrapper->type().flags & Class::indestructible : !PyCallable_Check(deleter))
            fail(PyExc_TypeError, "adopt() needs a callable to delete this %s", name);
        // It goes on borrowing from its owners: the deleter may need them.
        if (deleter == Py_None) wrapper->own_new();
        else add_link(*wrapper, deleter), wrapper->own_with_deleter(deleter);
        return Py_NewRef(object);
    });
}

Object *cxx_total_count(Object *, Object *) {
    RuntimeLock lock;
    Size count = 0;
    for (ClassRecord *record : globals->records) count += owned_count(*record);
    return give_unsigned(count);
}

Object *cxx_total_bytes(Object *, Object *) {
    RuntimeLock lock;
    Size bytes = globals->block_bytes;
    for (ClassRecord *record : globals->records) bytes += owned_count(*record) * record->type->size;
    return give_unsigned(bytes);
}

struct AddressTag {};

Object *address_as_number(Object *self, Object *) {
    return catching([&] { return PyLong_FromVoidPtr(object_of(self, address_class())); });
}

PyMethodDef cxx_functions[] = {
    {"address", cxx_address, METH_O, "address(obj, /)\n--\n\nThe address of a C++ object, or where a pointer points."},
    {"is_null", cxx_is_null, METH_O,
     "is_null(obj, /)\n--\n\nWhether it is None, a null pointer, or an object that is gone."},
    {"sizeof", cxx_sizeof, METH_O, "sizeof(type, /)\n--\n\nThe size of a C++ type, in bytes."},
    {"offsetof", cxx_offsetof, METH_VARARGS,
     "offsetof(type, field, /)\n--\n\nWhere a field starts in its class, in bytes."},
    {"close", cxx_close, METH_O,
     "close(obj, /)\n--\n\nDestroys an object now. Using it, or what borrows from it, then raises ValueError."},
    {"adopt", as_method(cxx_adopt), METH_VARARGS | METH_KEYWORDS,
     "adopt(obj, deleter=None)\n--\n\nMakes Python the owner of a borrowed object, to be ended by deleter(obj) or else "
     "by delete."},
    {"total_count", cxx_total_count, METH_NOARGS, "total_count()\n--\n\nHow many C++ objects Python owns now."},
    {"total_bytes", cxx_total_bytes, METH_NOARGS,
     "total_bytes()\n--\n\nThe sum of their sizes, without what they allocate themselves."},
#if BINDSMITH_SANITIZED
    {"_check_invariants", check_invariants, METH_O, nullptr},
#endif
    {},
};

}  // namespace

Class &address_class() {
    static PyMethodDef methods[] = {{"__int__", address_as_number, METH_NOARGS, nullptr}, {}};
    if (globals->address_class) return *globals->address_class;
    auto &type = *new Class{
        {Kind::object, load_object, "Address"}, "Address", "A C++ address of no known type.", &typeid(AddressTag)};
    type.flags = Class::indestructible | Class::final | Class::unnamed;
    Naming naming = unscoped_naming(type.path);
    naming.module = checked(PyUnicode_FromString("cxx"));
    create_class(type, naming);
    add_builtin_methods(type.python, methods);
    add_builtin_methods(type.python, handle_methods());
    complete_class(type);
    return *(globals->address_class = &type);
}

void add_cxx_names(Object *cxx) {
    check(PyModule_AddFunctions(cxx, cxx_functions));
    check(PyModule_AddObjectRef(cxx, "Address", as_object(address_class().python)));
    check(PyModule_AddObjectRef(cxx, "scope", make_scope_type()));
    add_pointer_names(cxx);
}

}  // namespace bindsmith
