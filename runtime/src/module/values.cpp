// repr and copy.
#include "module/values.hpp"

#include "lifetimes/ownership.hpp"
#include "module/module.hpp"

namespace bindsmith {
namespace {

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

Ref new_instance_like(Object *self) { return checked(state->instance_base->tp_new(Py_TYPE(self), nullptr, nullptr)); }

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

PyMethodDef root_methods[] = {{"__repr__", represent, METH_NOARGS, nullptr}, {}};
PyMethodDef copy_methods[] = {
    {"__copy__", copy_shallowly, METH_NOARGS, nullptr}, {"__deepcopy__", copy_deeply, METH_O, nullptr}, {}};

}  // namespace

Ref data_names(const ClassRecord &record) {
    constexpr unsigned static_flags = Property::is_static | Property::constant;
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

Slot &usable_slot(Object *self) {
    Slot *slot = slot_of(self);
    if (!slot || next_part(*slot)) fail(PyExc_TypeError, "cannot copy or pickle a %s", Py_TYPE(self)->tp_name);
    require_usable(*slot);
    return *slot;
}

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

void add_value_methods(Class &type) {
    if (type.record->ancestors.empty()) add_builtin_methods(type.python, root_methods);
    if (type.flags & Class::copyable) add_builtin_methods(type.python, copy_methods);
    add_pickling(type);
}

}  // namespace bindsmith
