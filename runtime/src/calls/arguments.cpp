#include "calls/dispatch.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/field_counts.hpp"
#include "lifetimes/forks.hpp"
#include "lifetimes/sharing.hpp"
#include "objects/throwables.hpp"

namespace bindsmith {

static void prepare_for_use(Wrapper &wrapper) {
    if (!wrapper.ready_object(false)) require_usable(wrapper);
    if (wrapper.extras && !wrapper.extras->moved_from.empty()) require_not_moved_from(wrapper);
    // shared_from_this() of a Python subclass must own the instance, so such an owner must exist during the call.
    if (wrapper.type().sharing && wrapper.overrider() && !wrapper.is_disowned()) share_instance(wrapper);
}

// The call may point the handle elsewhere.
static void watch_again(void *instance) {
    Ref self(static_cast<Object *>(instance));
    if (Wrapper &wrapper = *wrapper_of(self); wrapper.watches_target()) wrapper.has_lost_memory();
}

Cost load_instance(const Class &type, Object *source, Value *out, Call &call, bool changes) {
    for (Wrapper *wrapper = wrapper_of(source); wrapper; wrapper = wrapper->sibling()) {
        const Ancestor *ancestor =
            wrapper->record == type.record ? nullptr : find_ancestor(*wrapper->record, type.record);
        if (!ancestor && wrapper->record != type.record) continue;
        if (changes && wrapper->is_readonly()) return mismatch;
        if (out) {
            if (!call.skips_turn) await_turn(*wrapper);
            prepare_for_use(*wrapper);
            if (changes && wrapper->asks_owners()) note_change_after_fork(*wrapper);
            if (changes && wrapper->watches_target()) call.at_end(watch_again, Py_NewRef(source));
            out->pointer = cast_up(wrapper->object(), wrapper->record, type.record);
            out->source = source;
        }
        return ancestor ? ancestor->depth * cost::base : cost::exact;
    }
    if (PyExceptionInstance_Check(source)) {
        Object *thrown = thrown_object(source);
        return thrown ? load_instance(type, thrown, out, call, changes) : mismatch;
    }
    if (Py_IS_TYPE(Py_TYPE(source), &PyType_Type) || !PyObject_TypeCheck(source, type.python)) return mismatch;
    if (out && !(out->pointer = load_foreign(source, type)))
        fail(PyExc_ValueError, "this %s has no C++ object: __init__() has not run, or the object was moved",
             Py_TYPE(source)->tp_name);
    if (out) out->source = source;
    return cost::base;
}

Cost load_object(const Type &erased, Object *source, Value *out, Call &call) {
    auto &type = static_cast<const Class &>(erased);
    if (PyTuple_CheckExact(source) || PyLong_CheckExact(source) || PyFloat_CheckExact(source))
        return convert_implicitly(type, source, out, call);
    Cost found = load_instance(type, source, out, call, false);
    if (BINDSMITH_UNLIKELY(graph->unchecked_counts) && out && found != mismatch && is_doubtful(source))
        require_counts_fit(*wrapper_of(source));  // before it is copied
    if (found == mismatch) found = convert_implicitly(type, source, out, call);
    return found == mismatch ? load_pointee(type, source, out, call, false) : found;
}

Ref pointee_of(Object *instance) {
    static Object *const access = PyUnicode_InternFromString("access");
    return checked(PyObject_CallMethodNoArgs(instance, access));
}

Cost load_pointee(const Class &type, Object *source, Value *out, Call &call, bool changes) {
    constexpr unsigned most_arrows = 4;  // a class may point to its own kind
    Wrapper *wrapper = wrapper_of(source);
    const Class *pointee = wrapper ? wrapper->type().pointee : nullptr;
    for (unsigned arrows = 1; pointee && arrows <= most_arrows; ++arrows, pointee = pointee->pointee) {
        const Ancestor *ancestor = find_ancestor(*pointee->record, type.record);
        if (!ancestor && pointee->record != type.record) continue;
        Object *found = source;
        for (unsigned i = 0; out && i < arrows; ++i)
            if ((found = call.hold(pointee_of(found).release())) == Py_None)
                fail(PyExc_ValueError, "this %s points at nothing", Py_TYPE(source)->tp_name);
        if (out && load_instance(type, found, out, call, changes) == mismatch) return mismatch;
        return cost::constructor + (ancestor ? ancestor->depth * cost::base : cost::exact);
    }
    return mismatch;
}

void *checked_object(Object *source, const Class &type, bool changes) {
    if (void *object = ready_base(source, type, changes)) return object;
    Call call;
    Value value;
    if (load_instance(type, source, &value, call, changes) != mismatch) return value.pointer;
    if (changes && is_readonly(source)) fail(PyExc_TypeError, "this %s is a read-only view", Py_TYPE(source)->tp_name);
    reject(type, source, "self");
}

void require_still_usable(const Value &value, Loaded loaded) {
    if (!value.source) return;
    if (Wrapper *wrapper = wrapper_holding(value)) require_still_usable(*wrapper, loaded);
    else if (has_freed_blocks()) require_all_usable(value.source, loaded);
}

Size offset_of_base(const ClassRecord &record, const ClassRecord &base, Object *subject) {
    if (Size offset = find_ancestor(record, &base)->offset; offset != no_offset) return offset;
    if (PyType_Check(subject)) fail(PyExc_TypeError, "a virtual base has no fixed offset: pass an object");
    void *object = object_of(subject, *record.type);
    return static_cast<char *>(cast_up(object, &record, &base)) - static_cast<char *>(object);
}

bool is_subclassed(const Value &receiver, const Class &type) {
    return receiver.source && Py_TYPE(receiver.source) != type.python;
}

}  // namespace bindsmith
