// Tuples, optionals and variants as arguments.
#include "containers/access.hpp"

namespace bindsmith {
using namespace containers;

namespace {

// An instance of a named optional or variant stands for the value that it holds.
Object *unwrapped(const Composite &row, Object *source, Call &call) {
    if (!row.cpp || find_bound(source, *row.cpp, nullptr, false) == mismatch) return source;
    return call.hold(PyObject_CallMethod(source, "get", nullptr));
}

Storage &new_parts(Value &out, Call &call, Size count, Object *source) {
    Storage &storage = new_storage(out, call, count * sizeof(Value));
    set_source(storage, source);
    out.items = storage.tail<Value>();
    return storage;
}

}  // namespace

Cost load_tuple(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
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
    if (!parts || Size(PyTuple_GET_SIZE(parts.get())) != row.count) return PyErr_Clear(), mismatch;
    Storage *storage = out ? &new_parts(*out, call, row.count, parts) : nullptr;
    if (out) out->size = row.count;
    for (Size i = 0; i < row.count; ++i) {
        Cost part = load(*row.parts[i], PyTuple_GET_ITEM(parts.get(), i), out ? &out->items[i] : nullptr, call);
        if (part == mismatch) return mismatch;
        if (out && holds) hold_target(*storage, out->items[i]);
        base += part;
    }
    return base;
}

Cost load_optional(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
    if (BINDSMITH_UNLIKELY(row.cpp)) source = unwrapped(row, source, call);
    if (source != Py_None) return load(*row.parts[0], source, out, call);
    if (out) out->source = Py_None, out->pointer = nullptr, out->size = 0;
    return cost::exact;
}

bool is_absent(const Value &optional) { return !optional.source || optional.source == Py_None; }

Cost load_variant(const Type &type, Object *source, Value *out, Call &call) {
    auto &row = static_cast<const Composite &>(type);
    source = unwrapped(row, source, call);
    Cost best = mismatch;
    Size chosen = 0;
    for (Size i = 0; i < row.count && best != cost::exact; ++i)
        if (Cost found = load(*row.parts[i], source, nullptr, call); found < best) best = found, chosen = i;
    if (best == mismatch || !out) return best;
    Storage &storage = new_parts(*out, call, 1, source);
    out->size = chosen;
    if (load(*row.parts[chosen], source, out->items, call) == mismatch) return mismatch;
    if (row.flags & Composite::holds) hold_target(storage, *out->items);
    return best;
}

}  // namespace bindsmith
