// Finds the C++ object in an argument, and loads the commonest arguments inline.
#pragma once
#include <cfloat>

#include "calls/call.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/effects.hpp"

namespace bindsmith {

// The object in an instance of exactly this class, if it needs no further check; else null.
inline void *ready_object(Object *source, const Type &type, bool changes) {
    return Py_TYPE(source) == type.python ? only_wrapper(source).ready_object(changes) : nullptr;
}
// The same for an instance of a derived class.
[[gnu::always_inline]] inline void *ready_base(Object *source, const Class &type, bool changes) {
    Wrapper *wrapper = wrapper_of(source);
    void *object = wrapper ? wrapper->ready_argument(changes) : nullptr;
    if (!object || (wrapper->extras && wrapper->type().sharing)) return nullptr;  // it may need share_instance
    return wrapper->record == type.record ? object : cast_up(object, wrapper->record, type.record);
}
// Like load_object, with no conversion. A read-only view is a mismatch if the caller `changes` it.
Cost load_instance(const Class &, Object *source, Value *out, Call &, bool changes);
// An object with `operator->` stands for the one that it points to.
Cost load_pointee(const Class &, Object *source, Value *out, Call &, bool changes);
Ref pointee_of(Object *instance);  // None if there is none
// copies.cpp. If it is a copy, its origin is passed in its place, while both still have the value that was copied.
void prefer_origin(Value &, const Parameter &, Call &);
void *checked_object(Object *source, const Class &, bool changes);
// Throws TypeError for another class or a read-only view, and ValueError if the object is gone.
inline void *object_of(Object *source, const Class &type, bool changes = false) {
    void *object = ready_object(source, type, changes);
    return BINDSMITH_LIKELY(object) ? object : checked_object(source, type, changes);
}
// `subject` is an object of the class, or its type if the base is not virtual.
Size offset_of_base(const ClassRecord &, const ClassRecord &base, Object *subject);

// Why a container's type refuses an argument: an element and its type, or else a reason; neither if it is plain.
struct Refusal {
    const Type *type = nullptr;
    Ref element, reason;  // with an element, the reason is its place
};
Refusal explain_refusal(const Type &, Object *source);  // defined by the containers

// Defined by the containers. While the call runs, Python code that it calls may not move the element.
void note_element_in_use(const Wrapper &, Call &);

// Python code that converts an argument, or a thread that has its turn first, may end an object that is loaded already.
void require_still_usable(const Value &, Loaded);
[[gnu::always_inline]] inline void require_still_usable(const Overload &overload, const Value *values) {
    for (unsigned i = !overload.parameters->type; i <= overload.arity; ++i) {
        const Type &type = *overload.parameters[i].type;
        bool is_in_doubt = type.kind == Kind::object ? values[i].source && !ready_object(values[i].source, type, false)
                                                     : BINDSMITH_UNLIKELY(globals->has_pending_work);
        if (is_in_doubt) require_still_usable(values[i], Loaded::only);
    }
}

// Whether what the argument is converted to may be needed after the call.
inline bool may_outlive_call(const Parameter &parameter) {
    return parameter.flags & (Effects::all_flags | Parameter::lends | Parameter::may_be_deleted |
                              Parameter::kept_by_others | Parameter::links_to_others | Parameter::latest_by_others);
}

// For a parameter of the outermost call that is no number, text or object.
[[gnu::always_inline]] inline Cost load_converted(const Parameter &parameter, Object *source, Value *out, Call &call) {
    call.is_transient = !may_outlive_call(parameter);
    Cost found = load(*parameter.type, source, out, call);
    return call.is_transient = false, found;
}

// Only Type::load can settle `unknown`, or convert what is `inexact`. It has tried what is `refused`.
enum class Fit { exact, inexact, unknown, refused };

[[gnu::always_inline]] inline Fit load_exactly(const Parameter &parameter, Object *source, Value &out) {
    const Type &type = *parameter.type;
    PyTypeObject *actual = Py_TYPE(source);
    out.source = source;
    if (actual == type.python) {
        if (type.kind == Kind::enumeration) return read_small_int(source, out.integer) ? Fit::exact : Fit::unknown;
        if (BINDSMITH_UNLIKELY(parameter.flags & Parameter::consumed)) return Fit::unknown;
        out.pointer = only_wrapper(source).ready_argument(parameter.flags & Parameter::changes);
        return BINDSMITH_LIKELY(out.pointer) ? Fit::exact : Fit::unknown;
    }
    if (type.kind == Kind::float64 || type.kind == Kind::float32) {
        if (actual != &PyFloat_Type) return Fit::inexact;
        out.real = PyFloat_AS_DOUBLE(source);
        return type.kind == Kind::float64 || __builtin_fabs(out.real) <= FLT_MAX ? Fit::exact : Fit::unknown;
    }
    if (type.kind == Kind::boolean) {
        out.integer = source == Py_True;
        return actual == &PyBool_Type ? Fit::exact : Fit::inexact;
    }
    if (type.kind <= Kind::uint64) {
        if (actual != &PyLong_Type) return Fit::inexact;
        if (BINDSMITH_UNLIKELY(!read_small_int(source, out.integer)))
            return read_wider_int(source, out.integer) && holds(type.kind, out.integer) ? Fit::exact : Fit::unknown;
        return type.kind == Kind::int32 || type.kind == Kind::int64 || holds(type.kind, out.integer) ? Fit::exact
                                                                                                     : Fit::inexact;
    }
    if (type.kind <= Kind::c_string && actual == &PyUnicode_Type && PyUnicode_IS_COMPACT_ASCII(source)) {
        out.text = reinterpret_cast<const char *>(reinterpret_cast<PyASCIIObject *>(source) + 1);
        out.size = PyUnicode_GET_LENGTH(source);
        return type.kind == Kind::string || std::strlen(out.text) == out.size ? Fit::exact : Fit::unknown;
    }
    if (type.kind == Kind::string && actual == &PyUnicode_Type && PyUnicode_IS_COMPACT(source)) {
        auto *encoded = reinterpret_cast<PyCompactUnicodeObject *>(source);  // if an earlier call has seen to that
        if ((out.text = __atomic_load_n(&encoded->utf8, __ATOMIC_ACQUIRE)))
            return out.size = encoded->utf8_length, Fit::exact;
    }
    bool is_other_class = type.kind == Kind::object || type.kind == Kind::enumeration;
    return (is_other_class || actual != &PyUnicode_Type) && type.kind < Kind::other && source != Py_None ? Fit::inexact
                                                                                                         : Fit::unknown;
}

inline const Type &unless_null(const Type &type) {
    return type.load == load_nullable ? *static_cast<const Nullable &>(type).inner : type;
}

// As `load`, for one of many: an element or a part.
[[gnu::always_inline]] inline Cost load_part(const Type &type, Object *source, Value *out, Call &call) {
    Value rated;
    const Type &inner = unless_null(type);
    if (inner.kind < Kind::other && (inner.kind != Kind::object || has_every_turn()) &&
        load_exactly({&inner}, source, out ? *out : rated) == Fit::exact)
        return cost::exact;
    return load(type, source, out, call);
}

}  // namespace bindsmith
