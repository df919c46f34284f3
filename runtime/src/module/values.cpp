// repr and copy.
#include "module/values.hpp"
#include "calls/call.hpp"
#include "calls/construction.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/field_counts.hpp"
#include "lifetimes/lent_values.hpp"
#include "module/module.hpp"
#include "module/stand_ins.hpp"
#include "objects/pool.hpp"
#include "platform/addresses.hpp"

namespace bindsmith {
namespace {

// ---- repr ----

Ref list_data(Object *self, Object *names) {
    Ref parts = checked(PyList_New(0));
    if (wrapper_of(self)->type().flags & Class::is_array)
        check(PyList_Append(parts, checked(PyObject_Str(array_of(self)))));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(names); ++i) {
        Object *name = PyList_GET_ITEM(names, i);
        check(PyList_Append(parts,
                            checked(PyUnicode_FromFormat("%U=%R", name, checked(PyObject_GetAttr(self, name)).get()))));
    }
    return checked(PyUnicode_Join(checked(PyUnicode_FromString(", ")), parts));
}

Object *represent(Object *self, Object *) {
    return catching([&] {
        Wrapper *wrapper = wrapper_of(self);
        const char *name = Py_TYPE(self)->tp_name;
        if (!wrapper) return PyBaseObject_Type.tp_repr(self);
        await_turn(*wrapper);
        if (!is_usable(*wrapper)) return PyUnicode_FromFormat("<%s, no longer valid>", name);
        Ref names = data_names(*wrapper->record);
        bool has_data = PyList_GET_SIZE(names.get()) || wrapper->type().flags & Class::is_array;
        if (!has_data || check(Py_ReprEnter(self)))
            return PyUnicode_FromFormat("<%s at %p>", name, wrapper->object());
        Call call;
        call.at_end([](void *shown) { Py_ReprLeave(static_cast<Object *>(shown)); }, self);
        return PyUnicode_FromFormat("%U(%U)", attribute(as_object(Py_TYPE(self)), "__name__").get(),
                                    list_data(self, names).get());
    });
}

// ---- copy ----

Ref new_instance_like(Object *self) { return checked(globals->instance_base->tp_new(Py_TYPE(self), nullptr, nullptr)); }

// The callback's argument that its pointers may end with; else null.
Wrapper *loan_pointed_into(Wrapper &wrapper) {
    return wrapper.type().flags & Class::holds_pointers ? find_loan(wrapper) : nullptr;
}

Ref copy_object(Object *self) {
    Wrapper &wrapper = usable_wrapper(self);
    Class &type = wrapper.type();
    if (!(type.flags & Class::copyable)) fail(PyExc_TypeError, "%s cannot be copied", Py_TYPE(self)->tp_name);
    require_counts_fit(wrapper);
    Ref copy;
    if (Py_TYPE(self) == type.python) {
        Fresh fresh(type);
        void *place = std::memset(fresh.place(), 0, type.size);  // see `share_memory`
        {
            const void *original = wrapper.object();
            ObjectSection section(library, group_of(wrapper));
            copy_construct(type, place, original);
        }
        copy = Ref(fresh.finish());
    } else if (copy = new_instance_like(self); wrapper.overrider()) {  // only a constructor can make its trampoline
        checked(PyObject_CallMethod(as_object(type.python), "__init__", "OO", copy.get(), self));
    } else {
        initialize_copy(copy, *wrapper.record, wrapper.object());
    }
    Wrapper &made = *wrapper_of(copy);
    if (globals->has_groups && type.flags & (shares_with_copies | Class::hides_state)) join_groups(copy, self);
    inherit_links(made, self, wrapper.object(), true);
    if (type.flags & Class::holds_pointers && wrapper.is_root()) borrow_like(made, wrapper);
    else if (type.flags & Class::holds_pointers)
        for_each_root(self, [&](Object *root) { graph->add_owner(made, root); });
    if (Wrapper *loan = loan_pointed_into(wrapper)) detach_from_loan(made, wrapper, *loan);
    note_stack_pointers(copy, wrapper);
    return copy;
}

Object *copy_shallowly(Object *self, Object *) {
    return catching([&] {
        Ref copy = copy_object(self);
        restore_attributes(copy, instance_attributes(self));
        return copy.release();
    });
}

bool share_memory(Wrapper &original, const Wrapper &copy) {
    const Class &type = original.type();
    if (type.flags & Class::copies_share) return true;
    // Even constant text may be overwritten for the next callback.
    if (!(type.flags & Class::copies_may_share) && !loan_pointed_into(original)) return false;
    Size index = 0;
    bool found = false;
    for_each_word(copy.object(), type.size, [&](const void *word) {
        found |= word == read_as<const void *>(original.object(), index++) && is_allocated_address(Size(word));
    });
    return found;
}

Object *copy_deeply(Object *self, Object *memo) {
    return catching([&] {
        Ref copy = copy_object(self), attributes = instance_attributes(self);
        if (share_memory(*wrapper_of(self), *wrapper_of(copy)))
            fail(PyExc_TypeError, "cannot deep-copy this %s: a copy shares what its pointers point at; use copy.copy",
                 Py_TYPE(self)->tp_name);
        if (attributes.get() == Py_None) return copy.release();
        check(PyObject_SetItem(memo, checked(PyLong_FromVoidPtr(self)), copy));
        restore_attributes(
            copy, checked(PyObject_CallFunctionObjArgs(imported("copy", "deepcopy"), attributes.get(), memo, nullptr)));
        return copy.release();
    });
}

PyMethodDef root_methods[] = {{"__repr__", represent, METH_NOARGS, nullptr}, {}};
PyMethodDef copy_methods[] = {{"__copy__", copy_shallowly, METH_NOARGS, nullptr},
                              {"__deepcopy__", copy_deeply, METH_O, nullptr}};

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

Wrapper &usable_wrapper(Object *self) {
    Wrapper *wrapper = wrapper_of(self);
    if (!wrapper || wrapper->sibling()) fail(PyExc_TypeError, "cannot copy or pickle a %s", Py_TYPE(self)->tp_name);
    await_turn(*wrapper);
    require_usable(*wrapper);
    return *wrapper;
}

void initialize_copy(Object *self, ClassRecord &record, const void *from) {
    const Class &type = *record.type;
    ValueAndHolder place = holder_to_initialize(self, record);
    void *copy = build_in_storage(type, [&](void *storage) { copy_construct(type, storage, from); });
    install(place, record, copy).own_in_storage();
}

Ref instance_attributes(Object *self) {
    return Py_TYPE(self) == wrapper_of(self)->record->type->python || !PyObject_HasAttrString(self, "__dict__")
               ? Ref(give_none())
               : attribute(self, "__dict__");
}

void restore_attributes(Object *self, Object *attributes) {
    if (attributes != Py_None) check(PyDict_Update(attribute(self, "__dict__"), attributes));
}

void add_value_methods(Class &type) {
    add_stand_in_methods(type);
    if (type.record->ancestors.empty()) add_builtin_methods(type.python, root_methods);
    if (type.flags & Class::copyable)
        for (PyMethodDef &method : copy_methods) add_slotless_method(type.python, &method);
    add_pickling(type);
}

}  // namespace bindsmith
