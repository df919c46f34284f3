// Instances of the classes that hand-written modules derive from ours. They have pybind11's holder, and no Wrapper.
#include "pybind11/internals.hpp"

namespace bindsmith {
namespace {

pd::value_and_holder holder_of(Object *self, void *object) {
    pd::value_and_holder found;
    for (pd::value_and_holder &held : pd::values_and_holders(self))
        if (!found.inst || offset_in(held.value_ptr(), object) < held.type->type_size) found = held;
    return found;
}

pd::value_and_holder smart_holder_of(const Value &value) {
    pd::value_and_holder held = holder_of(value.source, value.pointer);
    if (held.type->holder_enum_v != pd::holder_enum_t::smart_holder)
        fail(PyExc_TypeError, "%s must be bound with py::smart_holder to pass on its ownership",
             Py_TYPE(value.source)->tp_name);
    return held;
}

void *upcast_foreign(void *object, const pd::type_info *from, const pd::type_info *to) {
    if (from == to) return object;
    for (auto [cpp, up] : to->implicit_casts) {
        if (*cpp == *from->cpptype) return up(object);
        const pd::type_info *child = pd::get_type_info(*cpp);
        if (void *found =
                child && PyType_IsSubtype(from->type, child->type) ? upcast_foreign(object, from, child) : nullptr)
            return up(found);
    }
    return nullptr;
}

}  // namespace

const void *foreign_class(const std::type_info &cpp, PyTypeObject *base) {
    const pd::type_info *info = pd::get_type_info(cpp);
    bool is_foreign = info && !PyType_IsSubtype(Py_TYPE(info->type), globals->metaclass);
    return is_foreign && info->holder_enum_v == pd::holder_enum_t::smart_holder && PyType_IsSubtype(info->type, base)
               ? info
               : nullptr;
}

void *load_foreign(Object *source, const Class &type) {
    for (pd::value_and_holder &held : pd::values_and_holders(source))
        if (held.value_ptr() && PyType_IsSubtype(held.type->type, type.python) &&
            !PyType_IsSubtype(Py_TYPE(held.type->type), globals->metaclass))
            return upcast_foreign(held.value_ptr(), held.type, as_info(type.record->info));
    return nullptr;
}

Object *give_foreign(const void *erased, void *object, bool owned, const Shared *owner) {
    pd::type_info *info = as_info(erased);
    if (Ref existing{pd::find_registered_python_instance(object, info).ptr()}) {
        if (!owned) return existing.release();
        py::trampoline_self_life_support *support = info->get_trampoline_self_life_support(object);
        if (!support || !support->v_h.inst)
            fail(PyExc_ValueError, "C++ handed over an object that already has a wrapper");
        support->v_h.holder<py::smart_holder>().reclaim_disowned(info->get_memory_guarded_delete);
        support->deactivate_life_support();
        return existing.release();
    }
    Ref self(pd::make_new_instance(info->type));
    as_instance(self)->owned = owned || owner;
    as_instance(self)->get_value_and_holder().value_ptr() = object;
    auto holder = py::smart_holder::from_shared_ptr(owner ? *owner : nullptr);
    info->init_instance(as_instance(self), owner ? &holder : nullptr);
    return self.release();
}

Shared share_foreign(const Value &value) {
    auto &holder = smart_holder_of(value).holder<py::smart_holder>();
    return as_instance(value.source)->is_alias || holder.vptr_is_using_noop_deleter ? nullptr : holder.vptr;
}

void disown_foreign(const Value &value) {
    pd::value_and_holder held = smart_holder_of(value);
    auto &holder = held.holder<py::smart_holder>();
    guarded_delete *deleter = held.type->get_memory_guarded_delete(holder.vptr);
    if (!deleter || !deleter->released_ptr.expired() || holder.is_disowned ||
        !holder.vptr_is_using_std_default_delete || holder.vptr.use_count() != 1)
        fail(PyExc_ValueError, "cannot move this %s: Python is not its only owner", Py_TYPE(value.source)->tp_name);
    deleter->armed_flag = false;
    if (py::trampoline_self_life_support *support = held.type->get_trampoline_self_life_support(held.value_ptr())) {
        holder.is_disowned = true;
        support->activate_life_support(held);
    } else {
        pd::deregister_instance(held.inst, std::exchange(held.value_ptr(), nullptr), held.type);
        holder.vptr.reset();
    }
}

ValueAndHolder *foreign_life_support(Object *self, void *object) {
    pd::value_and_holder held = holder_of(self, object);
    return reinterpret_cast<ValueAndHolder *>(held.type->get_trampoline_self_life_support(held.value_ptr()));
}

}  // namespace bindsmith
