// Loads the commonest arguments inline.
#pragma once
#include <cfloat>

#include "objects/objects.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// Only Type::load can settle `unknown`, or convert what is `inexact`.
enum class Fit { exact, inexact, unknown };

[[gnu::always_inline]] inline Fit load_exactly(const Parameter &parameter, Object *source, Value &out) {
    const Type &type = *parameter.type;
    PyTypeObject *actual = Py_TYPE(source);
    out.source = source;
    if (actual == type.python) {
        if (type.kind == Kind::enumeration) return read_small_int(source, out.integer) ? Fit::exact : Fit::unknown;
        Slot *slot = instance_of(source).slot;
        if (BINDSMITH_UNLIKELY(!slot || parameter.flags & Parameter::consumed)) return Fit::unknown;
        if (BINDSMITH_UNLIKELY(slot->flags & unready(parameter.flags & Parameter::changes))) return Fit::unknown;
        return (out.pointer = slot->value) ? Fit::exact : Fit::unknown;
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
        if (!read_small_int(source, out.integer)) return Fit::unknown;
        return type.kind == Kind::int32 || type.kind == Kind::int64 || holds(type.kind, out.integer) ? Fit::exact
                                                                                                     : Fit::inexact;
    }
    if (type.kind <= Kind::c_string && actual == &PyUnicode_Type && PyUnicode_IS_COMPACT_ASCII(source)) {
        out.text = reinterpret_cast<const char *>(reinterpret_cast<PyASCIIObject *>(source) + 1);
        out.size = PyUnicode_GET_LENGTH(source);
        return type.kind == Kind::string || std::strlen(out.text) == out.size ? Fit::exact : Fit::unknown;
    }
    bool is_other_class = type.kind == Kind::object || type.kind == Kind::enumeration;
    return (is_other_class || actual != &PyUnicode_Type) && type.kind < Kind::other && source != Py_None
               ? Fit::inexact
               : Fit::unknown;
}

}  // namespace bindsmith
#pragma GCC visibility pop
