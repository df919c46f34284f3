// Gives collections to Python as lists, tuples, sets and dicts.
#include "bindsmith/composites.hpp"
#include "python/python.hpp"

namespace bindsmith {
namespace {

// A key that Python can hash.
[[gnu::noinline]] Ref frozen(Object *key) {
    if (PySet_CheckExact(key)) return checked(PyFrozenSet_New(key));
    if (!PyList_CheckExact(key) && !PyTuple_CheckExact(key)) return Ref(Py_NewRef(key));
    Ref parts = checked(PyTuple_New(Py_SIZE(key)));
    for (Py_ssize_t i = 0; i < Py_SIZE(key); ++i)
        PyTuple_SET_ITEM(parts.get(), i, frozen(PySequence_Fast_GET_ITEM(key, i)).release());
    return parts;
}

template <class Add> [[gnu::always_inline]] inline int add_frozen(Object *key, const Add &add) {
    return Py_TYPE(key)->tp_flags & Py_TPFLAGS_HAVE_GC ? add(frozen(key)) : add(key);
}

[[gnu::cold]] bool was_unhashable() {
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw_python_error();
    return PyErr_Clear(), true;
}

}  // namespace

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
        if (add_frozen(PyList_GET_ITEM(items, i), [&](Object *key) { return PySet_Add(set, key); }) < 0 &&
            was_unhashable())
            return sequence();
    return set.release();
}

Object *Gathered::dict() {
    Ref dict = checked(PyDict_New());
    for (Size i = 0; i < count; i += 2) {
        auto add = [&](Object *key) { return PyDict_SetItem(dict, key, PyList_GET_ITEM(items, i + 1)); };
        if (add_frozen(PyList_GET_ITEM(items, i), add) < 0 && was_unhashable()) return pairs();
    }
    return dict.release();
}

}  // namespace bindsmith
