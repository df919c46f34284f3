// Python objects that cross as they are: None, callables, any object, and the tuple of several results.
#include "calls/arguments.hpp"

namespace bindsmith {

Object *give_none() { return regain_python(), Py_NewRef(Py_None); }
Object *give_again(Object *object) { return regain_python(), Py_NewRef(object); }

Object *give_tuple(Object *const *stolen, Size count) {
    bool is_whole = true;
    for (Size i = 0; i < count; ++i) is_whole &= stolen[i] != nullptr;
    Object *tuple = is_whole ? PyTuple_New(count) : nullptr;
    for (Size i = 0; i < count; ++i)
        if (tuple) PyTuple_SET_ITEM(tuple, i, stolen[i]);
        else Py_XDECREF(stolen[i]);
    return tuple;
}

Cost load_nullable(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Nullable &>(type);
    if (Value rated; row.inner->kind == Kind::object && has_every_turn() &&
                     load_exactly({row.inner}, source, out ? *out : rated) == Fit::exact)
        return cost::exact;
    unsigned flags = row.is_addressed ? Parameter::nullable | Parameter::addressed : Parameter::nullable;
    return load_parameter({row.inner, flags}, source, out, call);
}

namespace {

[[gnu::always_inline]] inline Cost load_any_callable(const Type &, Object *source, Value *out, Call &) {
    if (out) out->pointer = out->source = source;
    if (PyFunction_Check(source)) return cost::exact;
    // A bound class that has operator() would rather be passed as itself.
    return !PyCallable_Check(source) ? mismatch : wrapper_of(source) ? cost::conversion : cost::exact;
}

// Only a Python function or method says what it takes.
bool can_take(Object *source, long count) {
    if (PyMethod_Check(source)) return can_take(PyMethod_GET_FUNCTION(source), count + 1);
    if (!PyFunction_Check(source)) return true;
    auto &code = *reinterpret_cast<PyCodeObject *>(PyFunction_GET_CODE(source));
    Object *defaults = PyFunction_GET_DEFAULTS(source);
    return count >= code.co_argcount - (defaults ? PyTuple_GET_SIZE(defaults) : 0) &&
           (count <= code.co_argcount || code.co_flags & CO_VARARGS);
}

Cost load_none(const Type &, Object *source, Value *out, Call &) {
    if (out) *out = {{}, 0, source};
    return source == Py_None ? cost::exact : mismatch;
}

Cost load_anything(const Type &, Object *source, Value *out, Call &) {
    if (out) out->pointer = out->source = source;
    return 2 * cost::constructor;
}

}  // namespace

Cost load_callable(const Type &type, Object *source, Value *out, Call &call) {
    Cost rating = load_any_callable(type, source, out, call);
    return rating == mismatch || can_take(source, static_cast<const CallableType &>(type).arity)
               ? rating
               : rating + cost::constructor;
}

const Type callable{Kind::callable, load_any_callable, "a callable"};
const Type none{Kind::other, load_none, "None"};
const Type python_object{Kind::other, load_anything, "object"};

}  // namespace bindsmith
