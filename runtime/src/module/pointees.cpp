// A class with `operator->` has the attributes of the class that it points to.
#include "calls/arguments.hpp"
#include "module/module.hpp"

namespace bindsmith {
namespace {

struct Forwarder {
    PyObject_HEAD Object *name;
};

Ref required_pointee(Object *instance, Object *name) {
    Ref pointee = pointee_of(instance);
    if (pointee.get() == Py_None)
        fail(PyExc_ValueError, "cannot use `%U`: this %s points at nothing", name, Py_TYPE(instance)->tp_name);
    return pointee;
}

Object *get_forwarded(Object *self, Object *instance, Object *) {
    if (!instance) return Py_NewRef(self);
    Object *name = reinterpret_cast<Forwarder *>(self)->name;
    return catching([&] { return PyObject_GetAttr(required_pointee(instance, name), name); });
}

int set_forwarded(Object *self, Object *instance, Object *value) {
    Object *name = reinterpret_cast<Forwarder *>(self)->name;
    return catching([&] { return PyObject_SetAttr(required_pointee(instance, name), name, value); });
}

// As in `Box.method(box)`.
Object *call_through_forwarder(Object *self, Object *arguments, Object *keywords) {
    return catching([&] {
        Py_ssize_t count = PyTuple_GET_SIZE(arguments);
        if (!count) fail(PyExc_TypeError, "%U() needs an instance", reinterpret_cast<Forwarder *>(self)->name);
        Ref method = checked(get_forwarded(self, PyTuple_GET_ITEM(arguments, 0), nullptr));
        return PyObject_Call(method, checked(PyTuple_GetSlice(arguments, 1, count)), keywords);
    });
}

PyTypeObject *forwarder_type(const char *name, PyType_Slot own) {
    PyType_Slot slots[] = {{Py_tp_descr_get, as_slot(get_forwarded)}, own, {}};
    return as_type(make_type(name, sizeof(Forwarder), Py_TPFLAGS_DISALLOW_INSTANTIATION, slots).release());
}

Ref make_forwarder(Object *name, Object *member) {
    if (Py_IS_TYPE(member, &PyStaticMethod_Type)) return Ref(Py_NewRef(member));  // which needs no object
    static PyTypeObject *const of_data = forwarder_type("bindsmith.forwarded", {Py_tp_descr_set, as_slot(set_forwarded)});
    static PyTypeObject *const of_methods =
        forwarder_type("bindsmith.forwarded_method", {Py_tp_call, as_slot(call_through_forwarder)});
    Forwarder *made = check(PyObject_New(Forwarder, Py_TYPE(member)->tp_descr_set ? of_data : of_methods));
    made->name = Py_NewRef(name);  // for good: a bound class never dies
    return Ref(as_object(made));
}

bool is_forwarded(Object *name, Object *member) {
    return PyUnicode_READ_CHAR(name, 0) != '_' && Py_TYPE(member)->tp_descr_get;
}

Object *find_special(const Class &type, const char *name) {
    return _PyType_Lookup(type.python, checked(PyUnicode_InternFromString(name)));
}

// All or none: an iterator's own `[]` does not go with the length of what it points at.
void forward_specials(Class &type, const Class &target, std::initializer_list<const char *> names) {
    for (const char *name : names)
        if (find_special(type, name)) return;
    bool had_length = find_special(type, "__len__");
    type.python->tp_flags &= ~Py_TPFLAGS_IMMUTABLETYPE;
    for (const char *name : names)
        if (Object *member = find_special(target, name))
            set_member(type.python, name,
                       member == Py_None ? Ref(give_none())
                                         : make_forwarder(checked(PyUnicode_InternFromString(name)), member));
    type.python->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
    // A handle is not false because what it points at is empty.
    if (inquiry &truth = type.python->tp_as_number->nb_bool; !truth && !had_length && find_special(type, "__len__"))
        truth = [](Object *) { return 1; };
}

}  // namespace

void add_forwarders(Class &type) {
    std::vector<const ClassRecord *> seen{type.record};  // `operator->` is applied again to a class that it gives
    for (const Class *target = type.pointee; target; target = target->pointee) {
        if (std::count(seen.begin(), seen.end(), target->record)) break;
        seen.push_back(target->record);
        forward_specials(type, *target, {"__call__"});
        // An iterator would hold on to a proxy between two arrows, and so to any lock of that.
        if (!type.pointee->pointee)
            forward_specials(type, *target,
                             {"__getitem__", "__setitem__", "__delitem__", "__contains__", "__iter__", "__len__"});
        Object *order = target->python->tp_mro, *name, *member;
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(order); ++i) {
            PyTypeObject *base = as_type(PyTuple_GET_ITEM(order, i));
            if (!PyObject_TypeCheck(base, globals->metaclass)) continue;
            for (Py_ssize_t position = 0; PyDict_Next(base->tp_dict, &position, &name, &member);)
                if (is_forwarded(name, member) && !_PyType_Lookup(type.python, name))
                    check(PyDict_SetItem(type.python->tp_dict, name, make_forwarder(name, member)));
        }
    }
    PyType_Modified(type.python);
}

}  // namespace bindsmith
