// Tuples, optionals and variants as arguments.
#include "containers/parts.hpp"

namespace bindsmith {
using namespace containers;

namespace {

// An instance of a named optional or variant stands for the value that it holds.
Object *unwrapped(const Composite &row, Object *source, Call &call) {
    if (!row.cpp || !wrapper_of(source) || find_bound(source, *row.cpp, nullptr, false) == mismatch) return source;
    return call.hold(PyObject_CallMethod(source, "get", nullptr));
}

[[gnu::always_inline]] inline Cost load_parts(const Composite &row, Object *tuple, Value *out, Call &call) {
    if (Size(PyTuple_GET_SIZE(tuple)) != row.count) return mismatch;
    Parts parts(row.flags, tuple, row.count, out, call);
    if (out) out->size = row.count;
    Cost total = cost::exact;
    for (Size i = 0, count = row.count; i < count; ++i) {
        Cost found = parts.load(i, *row.parts[i], PyTuple_GET_ITEM(tuple, i));
        if (found == mismatch) return mismatch;
        total += found;
    }
    return total;
}

[[gnu::noinline]] Cost load_any_tuple(const Composite &row, Object *source, Value *out, Call &call) {
    bool changes = row.flags & Composite::changes, holds = row.flags & Composite::holds;
    Cost base = PyTuple_Check(source) ? cost::exact : PyList_Check(source) ? 2 * cost::slight : cost::promotion;
    if (base == cost::promotion) {
        if (Cost found = find_bound(source, *row.cpp, out ? &out->pointer : nullptr, changes);
            found != mismatch && (changes || !holds)) {
            if (out) out->size = whole;
            return found;
        }
        if (PyUnicode_Check(source) || PyBytes_Check(source) || !PySequence_Check(source) ||
            (changes && is_readonly(source)))
            return mismatch;
    }
    if (PyObject_Size(source) != Py_ssize_t(row.count)) return PyErr_Clear(), mismatch;
    Ref parts(PySequence_Tuple(source));
    return parts ? plus(base, load_tuple(row, parts, out, call)) : (PyErr_Clear(), mismatch);
}

// The first that needs no conversion, or else the cheapest.
Cost choose_alternative(const Composite &row, Object *source, Size &chosen, Call &call) {
    bool is_builtin = PyLong_CheckExact(source) || PyFloat_CheckExact(source) || PyUnicode_CheckExact(source);
    for (chosen = 0; chosen < row.count; ++chosen) {
        Value rated;
        Fit fit = load_exactly({row.parts[chosen]}, source, rated);
        if (fit == Fit::exact) return cost::exact;
        if (fit == Fit::unknown || !is_builtin) break;
    }
    Cost best = mismatch;
    for (Size i = 0; i < row.count && best != cost::exact; ++i)
        if (Cost found = load(*row.parts[i], source, nullptr, call); found < best) best = found, chosen = i;
    return best;
}

}  // namespace

Cost load_tuple(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
    return PyTuple_CheckExact(source) ? load_parts(row, source, out, call) : load_any_tuple(row, source, out, call);
}

Cost load_optional(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
    if (BINDSMITH_UNLIKELY(row.cpp)) source = unwrapped(row, source, call);
    if (source != Py_None) return load_part(*row.parts[0], source, out, call);
    if (out) out->source = Py_None, out->pointer = nullptr, out->size = 0;
    return cost::exact;
}

bool is_absent(const Value &optional) { return !optional.source || optional.source == Py_None; }

Cost load_variant(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
    if (wrapper_of(source)) source = unwrapped(row, source, call);
    Size chosen;
    Cost best = choose_alternative(row, source, chosen, call);
    if (best == mismatch || !out) return best;
    Parts parts(row.flags, source, 1, out, call);
    out->size = chosen;
    return parts.load(0, *row.parts[chosen], source) == mismatch ? mismatch : best;
}

}  // namespace bindsmith
