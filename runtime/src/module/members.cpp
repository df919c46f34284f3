// Methods, constructors, fields and properties.
#include "calls/construction.hpp"
#include "calls/dispatch.hpp"
#include "module/module.hpp"
#include "module/values.hpp"

namespace bindsmith {
namespace {

PyMethodDef *as_definition(const Function &function) {
    return reinterpret_cast<PyMethodDef *>(const_cast<Function *>(&function));
}

bool is_special(const char *name) { return name[0] == '_' && name[1] == '_'; }

// ---- __init__, and methods that are static too ----

// A builtin method would not do: it cannot know its class, nor be called without an instance.
struct Descriptor {
    PyObject_HEAD vectorcallfunc vectorcall;
    const Class *type;
    const Function *function;  // null for the __init__ of a class without constructors
};
Descriptor &method_of(Object *self) { return *reinterpret_cast<Descriptor *>(self); }

// `class Both(A, B)` with no __init__ of its own runs only A's. B then gets its default constructor.
void initialize_other_bases(Object *self, Object *first_initializer) {
    static Object *const name = PyUnicode_InternFromString("__init__");
    PyTypeObject *type = Py_TYPE(self);
    if (sole_base_of(type) || _PyType_Lookup(type, name) != first_initializer) return;
    Ref order(Py_NewRef(type->tp_mro));
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(order.get()); ++i) {
        Object *base = PyTuple_GET_ITEM(order.get(), i);
        ClassRecord *record = PyObject_TypeCheck(base, globals->metaclass) ? bound_type(as_type(base)).record : nullptr;
        bool is_needed = record && record->type->constructors && find_holder(self, record->info).self;
        for (Wrapper *wrapper = wrapper_of(self); wrapper && is_needed; wrapper = wrapper->sibling())
            is_needed = wrapper->record != record && !find_ancestor(*wrapper->record, record);
        if (is_needed) checked(dispatch(self, nullptr, 0, nullptr, *record->type->constructors));
    }
}

Object *call_method(Object *self, Object *const *arguments, size_t flags, Object *keywords) {
    const auto &[head, vectorcall, type, function] = method_of(self);
    long count = PyVectorcall_NARGS(flags);
    if (function && function->entry) return function->entry(nullptr, arguments, count, keywords);
    if (!count) return PyErr_Format(PyExc_TypeError, "%s.__init__() needs an instance", type->python->tp_name);
    if (!function || (type->flags & Class::abstract && Py_IS_TYPE(*arguments, type->python)))
        return refuse_construction(*type);
    if (catching([&, type = type] { return holder_to_initialize(*arguments, *type->record), 0; })) return nullptr;
    if (!Ref(dispatch(*arguments, arguments + 1, count - 1, keywords, *function))) return nullptr;
    return catching([&] { return initialize_other_bases(*arguments, self), give_none(); });
}

Object *bind_method(Object *self, Object *instance, Object *) {
    if (!instance || instance == Py_None) return Py_NewRef(self);
    const Function *function = method_of(self).function;
    return function && function->entry ? PyCFunction_New(as_definition(*function), instance)
                                       : PyMethod_New(self, instance);
}

// Docstrings and signatures are read as a builtin would have them.
Object *describe_method(Object *self, void *name) {
    const Function *function = method_of(self).function;
    PyMethodDef definition{"__init__", nullptr, METH_NOARGS, nullptr};
    if (function && function->entry) definition.ml_name = function->name;
    const char *doc = function ? function->doc : nullptr;
    const char *parameters = doc && std::strstr(doc, ")\n--\n\n") ? std::strchr(doc, '(') : nullptr;
    bool lacks_self =
        parameters && !function->entry && std::strncmp(parameters, "($self", 6) && std::strncmp(parameters, "(self", 5);
    const char *self_text = !lacks_self ? "" : parameters[1] == ')' ? "$self" : "$self, ";
    Ref text(parameters ? PyBytes_FromFormat("%s(%s%s", definition.ml_name, self_text, parameters + 1)
                        : PyBytes_FromString(doc ? doc : ""));
    if (!text) return nullptr;
    definition.ml_doc = PyBytes_AS_STRING(text.get());
    Ref builtin(PyDescr_NewMethod(method_of(self).type->python, &definition));
    return builtin ? PyObject_GetAttrString(builtin, static_cast<const char *>(name)) : nullptr;
}

Object *reduce_method(Object *self, Object *) {
    return catching([&] {
        return Py_BuildValue("(O(OO))", imported("builtins", "getattr").get(), visible_class(*method_of(self).type),
                             attribute(self, "__name__").get());
    });
}

Ref make_static_method(const Function &function, Object *owner) {
    Ref builtin = checked(PyCFunction_NewEx(as_definition(function), owner, attribute(owner, "__module__")));
    return checked(PyStaticMethod_New(builtin));
}

Ref make_method(const Class &type, const Function *function) {
    Descriptor *method = check(PyObject_New(Descriptor, globals->method_type));
    method->vectorcall = call_method;
    method->type = &type;
    method->function = function;
    return Ref(as_object(method));
}

// Python's own slot would look `__call__` up, and copy the arguments. Assigning to that attribute restores it.
ternaryfunc call_by_name;
Object *call_instance(Object *self, Object *arguments, Object *keywords) {
    const ClassRecord *record = bound_type(Py_TYPE(self)).record;
    if (keywords || !record || !record->call) return call_by_name(self, arguments, keywords);
    return record->call->entry(self, &PyTuple_GET_ITEM(arguments, 0), PyTuple_GET_SIZE(arguments), nullptr);
}

// ---- Static members and variables ----

struct StaticProperty {
    PyObject_HEAD Property *row;
    Published<Object *> number;  // a constant's, once it has been read
};
Object *get_static(Object *self, Object *, Object *) {
    auto &property = *reinterpret_cast<StaticProperty *>(self);
    if (Object *known = property.number) return Py_NewRef(known);
    Object *value = get_property(nullptr, property.row);
    bool is_number = value && (PyLong_Check(value) || PyFloat_Check(value));
    if (is_number && property.row->flags & Property::constant && property.number.replace(nullptr, value))
        Py_INCREF(value);
    return value;
}
int set_static(Object *self, Object *, Object *value) {
    return set_property(nullptr, value, reinterpret_cast<StaticProperty *>(self)->row);
}

}  // namespace

void create_descriptor_types() {
    auto described = [](const char *name) {
        return PyGetSetDef{name, describe_method, nullptr, nullptr, const_cast<char *>(name)};
    };
    static PyGetSetDef descriptions[] = {described("__name__"),     described("__qualname__"),
                                         described("__doc__"),      described("__text_signature__"),
                                         described("__objclass__"), {}};
    static PyMethodDef methods[] = {{"__reduce__", reduce_method, METH_NOARGS, nullptr}, {}};
    PyType_Slot method_slots[] = {{Py_tp_call, as_slot(PyVectorcall_Call)},
                                  {Py_tp_descr_get, as_slot(bind_method)},
                                  {Py_tp_getset, descriptions},
                                  {Py_tp_methods, methods},
                                  {}};
    globals->method_type = as_type(
        make_type("bindsmith.method", sizeof(Descriptor), Py_TPFLAGS_DISALLOW_INSTANTIATION, method_slots).release());
    globals->method_type->tp_vectorcall_offset = offsetof(Descriptor, vectorcall);
    globals->method_type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    PyType_Slot static_slots[] = {{Py_tp_descr_get, as_slot(get_static)}, {Py_tp_descr_set, as_slot(set_static)}, {}};
    globals->static_property_type = as_type(
        make_type("bindsmith.static_property", sizeof(StaticProperty), Py_TPFLAGS_DISALLOW_INSTANTIATION, static_slots)
            .release());
}

void set_member(PyTypeObject *type, const char *name, Ref value) {
    Ref key = checked(PyUnicode_InternFromString(name));
    check(is_special(name) ? PyType_Type.tp_setattro(as_object(type), key, value)
                           : PyDict_SetItem(type->tp_dict, key, value));
}

void add_builtin_methods(PyTypeObject *type, PyMethodDef *methods) {
    for (; methods->ml_name; ++methods) set_member(type, methods->ml_name, checked(PyDescr_NewMethod(type, methods)));
}

void add_slotless_method(PyTypeObject *type, PyMethodDef *method) {
    Ref made = checked(PyDescr_NewMethod(type, method));
    check(PyDict_SetItem(type->tp_dict, PyDescr_NAME(made.get()), made));
}

Ref make_function(const Function &function, Object *module) {
    return checked(PyCFunction_NewEx(as_definition(function), module, checked(PyModule_GetNameObject(module))));
}

Ref make_static_property(const Property &property) {
    StaticProperty *made = check(PyObject_New(StaticProperty, globals->static_property_type));
    made->row = const_cast<Property *>(&property), made->number = nullptr;
    return Ref(as_object(made));
}

Ref read_property(Object *self, const Property &property) {
    return checked(get_property(self, const_cast<Property *>(&property)));
}

void add_methods(Class &type) {
    type.record->initializer = make_method(type, type.constructors).release();
    set_member(type.python, "__init__", Ref(Py_NewRef(type.record->initializer)));
    Ref static_owner;
    for (const Function *const *row = type.methods; row && *row; ++row) {
        const Function *method = *row;
        if (method->flags & Function::static_or_method) {
            set_member(type.python, method->name, make_method(type, method));
        } else if (method->flags & Function::is_static) {
            if (!static_owner) static_owner = make_static_owner(type);
            set_member(type.python, method->name, make_static_method(*method, static_owner));
        } else if (is_special(method->name)) {
            set_member(type.python, method->name, checked(PyDescr_NewMethod(type.python, as_definition(*method))));
            if (std::strcmp(method->name, "__call__")) continue;
            type.record->call = method;
            call_by_name = std::exchange(type.python->tp_call, call_instance);
        } else {
            add_slotless_method(type.python, as_definition(*method));
        }
    }
}

void add_data(Class &type) {
    for (const Field *field = type.fields; field && field->name; ++field)
        set_member(type.python, field->name, checked(PyDescr_NewGetSet(type.python, define_field(type, *field))));
    for (const Property *property = type.properties; property && property->name; ++property) {
        if (property->flags & (Property::is_static | Property::constant)) {  // so that assigning to a constant raises
            set_member(type.python, property->name, make_static_property(*property));
            continue;
        }
        auto *definition = new PyGetSetDef{property->name, get_property, property->set ? set_property : nullptr,
                                           property->doc, const_cast<Property *>(property)};
        set_member(type.python, property->name, checked(PyDescr_NewGetSet(type.python, definition)));
    }
}

}  // namespace bindsmith
