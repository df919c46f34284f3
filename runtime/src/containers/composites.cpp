// Tuples, optionals and variants as arguments, and collections as results.
#include "containers/access.hpp"

namespace bindsmith::containers {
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

// A key that Python can hash.
Ref frozen(Object *key) {
    if (PySet_CheckExact(key)) return checked(PyFrozenSet_New(key));
    if (!PyList_CheckExact(key) && !PyTuple_CheckExact(key)) return Ref(Py_NewRef(key));
    Ref parts = checked(PyTuple_New(Py_SIZE(key)));
    for (Py_ssize_t i = 0; i < Py_SIZE(key); ++i)
        PyTuple_SET_ITEM(parts.get(), i, frozen(PySequence_Fast_GET_ITEM(key, i)).release());
    return parts;
}

bool was_unhashable() {
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw_python_error();
    return PyErr_Clear(), true;
}

bool has_same_state(Guard &guard, Wrapper &) {
    return reinterpret_cast<Size (*)(const void *)>(guard.words[0])(guard.container) == guard.words[1];
}

constexpr Container watching_table() {
    Container table{};
    table.hooks.is_current = has_same_state;
    return table;
}
constexpr Container watch_table = watching_table();

constexpr Class watching_class() {
    Class type{};
    type.container = &watch_table;
    return type;
}
const Class watch_class = watching_class();

}  // namespace
}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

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

// ---- Results ----

Gathered::Gathered(Size expected, bool is_tuple)
    : items(check(is_tuple ? PyTuple_New(expected) : PyList_New(expected))) {}

Gathered::~Gathered() { Py_XDECREF(items); }

void Gathered::add(Object *stolen) {
    check(stolen);
    if (BINDSMITH_LIKELY(count < Size(Py_SIZE(items)))) PySequence_Fast_ITEMS(items)[count] = stolen;
    else check(PyList_Append(items, Ref(stolen)));
    ++count;
}

Object *Gathered::sequence() {
    if (count < Size(Py_SIZE(items))) Py_SET_SIZE(items, count);
    return std::exchange(items, nullptr);
}

Object *Gathered::pairs() {
    Gathered pairs(count / 2);
    for (Size i = 0; i < count; i += 2)
        pairs.add(PyTuple_Pack(2, PyList_GET_ITEM(items, i), PyList_GET_ITEM(items, i + 1)));
    return pairs.sequence();
}

Object *Gathered::set() {
    Ref set = checked(PySet_New(nullptr));
    for (Size i = 0; i < count; ++i)
        if (PySet_Add(set, frozen(PyList_GET_ITEM(items, i))) < 0 && was_unhashable()) return sequence();
    return set.release();
}

Object *Gathered::dict() {
    Ref dict = checked(PyDict_New());
    for (Size i = 0; i < count; i += 2)
        if (PyDict_SetItem(dict, frozen(PyList_GET_ITEM(items, i)), PyList_GET_ITEM(items, i + 1)) < 0 &&
            was_unhashable())
            return pairs();
    return dict.release();
}

Watch::Watch(Call &call, const void *holder, Size (*state)(const void *))
    : call(call), lender(call.lender), overload(call.overload) {
    Object *token = call.hold(give_token(call));
    if (wrapper_of(token)->guard()) {  // a wrapper has room for one guard
        Call inner(token);
        token = call.hold(give_token(inner));
    }
    wrapper_of(token)->set_guard(
        {&watch_class, nullptr, const_cast<void *>(holder), nullptr, {reinterpret_cast<Size>(state), state(holder)}});
    call.lender = token, call.overload = nullptr;
}

Watch::~Watch() { call.lender = lender, call.overload = overload; }

}  // namespace bindsmith
