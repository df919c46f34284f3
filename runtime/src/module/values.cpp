// repr, copy and pickle.
#include "lifetimes/ownership.hpp"
#include "module/module.hpp"

namespace bindsmith {
namespace {

constexpr unsigned static_flags = Property::is_static | Property::constant;

// The names of the data members that can be read without following a pointer, those of the bases first.
Ref data_names(const ClassRecord &record) {
    Ref names = checked(PyDict_New());
    auto add = [&](const Class &type) {
        const Field *field = type.fields;
        auto add_fields_before = [&](Size offset) {
            for (; field && field->name && field->offset < offset; ++field)
                check(PyDict_SetItemString(names, field->name, Py_None));
        };
        for (const Property *property = type.properties; property && property->name; ++property) {
            if (property->flags & static_flags ||
                !(property->flags & Property::shown || record.type->flags & Class::plain_data))
                continue;
            if (property->offset != no_offset) add_fields_before(property->offset);
            check(PyDict_SetItemString(names, property->name, Py_None));
        }
        add_fields_before(no_offset);
    };
    for (unsigned depth = record.ancestors.empty() ? 0 : record.ancestors.back().depth; depth; --depth)
        for (const Ancestor &ancestor : record.ancestors)
            if (ancestor.depth == depth) add(*ancestor.record->type);
    add(*record.type);
    return checked(PyDict_Keys(names));
}

// ---- repr ----

Ref list_data(Object *self, Object *names) {
    Ref parts = checked(PyList_New(0));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(names); ++i) {
        Object *name = PyList_GET_ITEM(names, i);
        check(PyList_Append(parts,
                            checked(PyUnicode_FromFormat("%U=%R", name, checked(PyObject_GetAttr(self, name)).get()))));
    }
    return checked(PyUnicode_Join(checked(PyUnicode_FromString(", ")), parts));
}

Object *represent(Object *self, Object *) {
    return guarded([&] {
        Slot *slot = slot_of(self);
        const char *name = Py_TYPE(self)->tp_name;
        if (!slot) return PyBaseObject_Type.tp_repr(self);
        if (!is_usable(*slot)) return PyUnicode_FromFormat("<%s, no longer valid>", name);
        Ref names = data_names(*slot->record);
        if (!PyList_GET_SIZE(names.get()) || check(Py_ReprEnter(self)))
            return PyUnicode_FromFormat("<%s at %p>", name, slot->value);
        Call call;
        call.at_end([](void *shown) { Py_ReprLeave(static_cast<Object *>(shown)); }, self);
        return PyUnicode_FromFormat("%U(%U)", attribute(as_object(Py_TYPE(self)), "__name__").get(),
                                    list_data(self, names).get());
    });
}

// ---- copy ----

Slot &usable_slot(Object *self) {
    Slot *slot = slot_of(self);
    if (!slot || next_part(*slot)) fail(PyExc_TypeError, "cannot copy or pickle a %s", Py_TYPE(self)->tp_name);
    require_usable(*slot);
    return *slot;
}

Ref new_instance_like(Object *self) { return checked(state->instance_base->tp_new(Py_TYPE(self), nullptr, nullptr)); }

// Initialises `self` with a copy of the object at `from`.
void initialize_copy(Object *self, ClassRecord &record, const void *from) {
    const Class &type = *record.type;
    Part part = part_to_initialize(self, record);
    Fresh fresh(type);
    copy_construct(type, fresh.place(), from);
    own_stored(install(part, record, fresh.release()));
}

Ref instance_attributes(Object *self) {
    return Py_TYPE(self) == slot_of(self)->record->type->python || !PyObject_HasAttrString(self, "__dict__")
               ? Ref(give_none())
               : attribute(self, "__dict__");
}

void restore_attributes(Object *self, Object *attributes) {
    if (attributes != Py_None) check(PyDict_Update(attribute(self, "__dict__"), attributes));
}

Ref copy_object(Object *self) {
    Slot &slot = usable_slot(self);
    Class &type = *slot.record->type;
    if (!(type.flags & Class::copyable)) fail(PyExc_TypeError, "%s cannot be copied", Py_TYPE(self)->tp_name);
    Ref copy;
    if (Py_TYPE(self) == type.python) {
        Fresh fresh(type);
        copy_construct(type, fresh.place(), slot.value);
        copy = Ref(fresh.finish());
    } else if (copy = new_instance_like(self); overrider_of(slot)) {  // only a constructor can make its trampoline
        checked(PyObject_CallMethod(as_object(type.python), "__init__", "OO", copy.get(), self));
    } else {
        initialize_copy(copy, *slot.record, slot.value);
    }
    Slot &made = *slot_of(copy);
    inherit_links(made, self, slot.value, true);
    if (type.flags & Class::holds_pointers && slot.flags & Slot::owning) borrow_like(made, slot);
    else if (type.flags & Class::holds_pointers) for_each_root(self, [&](Object *root) { add_owner(made, root); });
    return copy;
}

Object *copy_shallowly(Object *self, Object *) {
    return guarded([&] {
        Ref copy = copy_object(self);
        restore_attributes(copy, instance_attributes(self));
        return copy.release();
    });
}

Object *copy_deeply(Object *self, Object *memo) {
    return guarded([&] {
        Ref copy = copy_object(self), attributes = instance_attributes(self);
        if (attributes.get() == Py_None) return copy.release();
        check(PyObject_SetItem(memo, checked(PyLong_FromVoidPtr(self)), copy));
        restore_attributes(
            copy, checked(PyObject_CallFunctionObjArgs(imported("copy", "deepcopy"), attributes.get(), memo, nullptr)));
        return copy.release();
    });
}

// ---- pickle ----

// The bytes of a trivial class, which may have members that Python cannot assign; else its members by name.
Ref save_data(Object *self, const Slot &slot) {
    const Class &type = *slot.record->type;
    if (type.flags & Class::trivial)
        return checked(PyBytes_FromStringAndSize(static_cast<char *>(slot.value), type.size));
    Ref names = data_names(*slot.record), data = checked(PyDict_New());
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(names.get()); ++i) {
        Object *name = PyList_GET_ITEM(names.get(), i);
        check(PyDict_SetItem(data, name, checked(PyObject_GetAttr(self, name))));
    }
    return data;
}

void restore_members(Object *self, const Class &type, Object *data) {
    Ref initialize = attribute(as_object(type.python), "__init__");
    if (!Ref(PyObject_CallOneArg(initialize,
                                 self))) {  // without a default constructor, one may take the members in order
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
    return guarded([&] {
        ClassRecord &record = *record_of(as_object(Py_TYPE(self)));
        const Class &type = *record.type;
        Object *data, *attributes;
        if (!PyArg_Parse(saved, "(OO)", &data, &attributes)) throw_python_error();
        bool is_trivial = type.flags & Class::trivial;
        if (!(type.flags & Class::plain_data) ||
            !(is_trivial ? PyBytes_Check(data) && Size(PyBytes_GET_SIZE(data)) == type.size : PyDict_Check(data)))
            fail(PyExc_ValueError, "this is not the saved state of a %s", type.python->tp_name);
        if (is_trivial) initialize_copy(self, record, PyBytes_AS_STRING(data));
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
    return guarded([&] {
        Ref saved;
        if (has_own_state_methods(self)) saved = checked(PyObject_CallMethod(self, "__getstate__", nullptr));
        else if (Slot &slot = usable_slot(self); slot.record->type->flags & Class::plain_data)
            saved = checked(PyTuple_Pack(2, save_data(self, slot).get(), instance_attributes(self).get()));
        else fail(PyExc_TypeError, "cannot pickle a %s: it is not plain data", Py_TYPE(self)->tp_name);
        return Py_BuildValue("(O(O)O)", imported("copyreg", "__newobj__").get(), Py_TYPE(self), saved.get());
    });
}

PyMethodDef root_methods[] = {
    {"__repr__", represent, METH_NOARGS, nullptr}, {"__reduce__", reduce, METH_NOARGS, nullptr}, {}};
PyMethodDef copy_methods[] = {
    {"__copy__", copy_shallowly, METH_NOARGS, nullptr}, {"__deepcopy__", copy_deeply, METH_O, nullptr}, {}};
PyMethodDef pickle_methods[] = {{"__setstate__", restore_state, METH_O, nullptr}, {}};

}  // namespace

void add_value_methods(Class &type) {
    if (type.record->ancestors.empty()) add_builtin_methods(type.python, root_methods);
    if (type.flags & Class::copyable) add_builtin_methods(type.python, copy_methods);
    if (type.flags & Class::plain_data) add_builtin_methods(type.python, pickle_methods);
}

}  // namespace bindsmith
