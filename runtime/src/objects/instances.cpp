// Finds the C++ object in an argument.
#include "calls/dispatch.hpp"
#include "lifetimes/ownership.hpp"
#include "module/throwables.hpp"

namespace bindsmith {
namespace {

[[noreturn]] void fail_uninitialized(Object *source) {
    fail(PyExc_ValueError, "this %s has no C++ object: __init__() has not run, or the object was moved",
         Py_TYPE(source)->tp_name);
}

void prepare_for_use(Slot &slot) {
    if (slot.flags & unready(false) || !slot.value) require_usable(slot);
    // shared_from_this() of a Python subclass must own the Python half, so the call is lent such an owner.
    if (slot.record->type->sharing && overrider_of(slot) && !slot.holder.is_disowned) share_python_half(slot);
}

}  // namespace

bool is_instance(Object *object) { return PyType_IsSubtype(Py_TYPE(object), state->instance_base); }

ClassRecord *record_of(Object *type) {
    if (!PyType_Check(type)) return nullptr;
    if (PyExceptionClass_Check(type)) return exception_record(type);
    for (PyTypeObject *each = as_type(type); each; each = each->tp_base)
        if (PyObject_TypeCheck(each, state->metaclass))
            if (ClassRecord *record = reinterpret_cast<BoundType *>(each)->record) return record;
    return nullptr;
}

const Ancestor *find_ancestor(const ClassRecord &record, const ClassRecord *base) {
    for (const Ancestor &ancestor : record.ancestors)
        if (ancestor.record == base) return &ancestor;
    return nullptr;
}

void *cast_up(void *object, const ClassRecord *from, const ClassRecord *to) {
    while (from != to) {
        const Ancestor *ancestor = find_ancestor(*from, to);
        if (!ancestor) return nullptr;
        if (BINDSMITH_LIKELY(ancestor->offset != no_offset)) return static_cast<char *>(object) + ancestor->offset;
        object = ancestor->first_step->up(object);
        from = ancestor->first_step->type->record;
    }
    return object;
}

Cost load_instance(const Class &type, Object *source, Value *out, Call &call, bool changes) {
    for (Slot *slot = slot_of(source); slot; slot = next_part(*slot)) {
        const Ancestor *ancestor = slot->record == type.record ? nullptr : find_ancestor(*slot->record, type.record);
        if (!ancestor && slot->record != type.record) continue;
        if (changes && slot->flags & Slot::readonly) return mismatch;
        if (out) {
            prepare_for_use(*slot);
            out->pointer = cast_up(slot->value, slot->record, type.record);
            out->source = source;
        }
        return ancestor ? ancestor->depth * cost::base : cost::exact;
    }
    if (PyExceptionInstance_Check(source)) {
        Object *thrown = thrown_object(source);
        return thrown ? load_instance(type, thrown, out, call, changes) : mismatch;
    }
    if (Py_IS_TYPE(Py_TYPE(source), &PyType_Type) || !PyObject_TypeCheck(source, type.python)) return mismatch;
    if (out && !(out->pointer = load_foreign(source, type))) fail_uninitialized(source);
    if (out) out->source = source;
    return cost::base;
}

Cost load_object(const Type &erased, Object *source, Value *out, Call &call) {
    auto &type = static_cast<const Class &>(erased);
    Cost found = load_instance(type, source, out, call, false);
    return found == mismatch ? convert_implicitly(type, source, out, call) : found;
}

void *checked_object(Object *source, const Class &type, bool changes) {
    if (void *object = ready_base(source, type, changes)) return object;
    Call call;
    Value value;
    if (load_instance(type, source, &value, call, changes) != mismatch) return value.pointer;
    if (changes && is_readonly(source)) fail(PyExc_TypeError, "this %s is a read-only view", Py_TYPE(source)->tp_name);
    reject(type, source, "self");
}

bool is_subclassed(const Value &receiver, const Class &type) {
    return receiver.source && Py_TYPE(receiver.source) != type.python;
}

}  // namespace bindsmith
