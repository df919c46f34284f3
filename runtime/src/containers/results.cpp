// Gives raw pointers, C arrays and collections to Python.
#include "containers/access.hpp"
#include "module/module.hpp"

namespace bindsmith {
using namespace containers;

Object *give_pointer(Call &call, const Element &element, const void *data, bool readonly) {
    if (!data) return give_none();
    // A pointer into an array that the receiver holds has that array's limit, and goes stale with it.
    Object *receiver = call.overload && call.overload->parameters->type ? call.values[0].source : nullptr;
    if (receiver && container_class(receiver, Family::members)) {
        Access holder = access(receiver, Family::members);
        if (const Store *store = find_store(holder, data)) {
            Span bytes = (*store)(holder.object);
            Size offset = static_cast<const char *>(data) - static_cast<const char *>(bytes.data),
                 skipped = offset % element.size;
            Lending lending{&holder.wrapper, nullptr, const_cast<void *>(data)};
            void *first = static_cast<char *>(const_cast<void *>(bytes.data)) + skipped;
            return new_pointer(common->pointer, Ref(give_token(call)), first, element, offset / element.size,
                               (bytes.size - skipped) / element.size, readonly);
        }
    }
    return new_pointer(common->pointer, Ref(give_token(call)), const_cast<void *>(data), element, 0, unknown, readonly);
}

// ---- C arrays, as sequences of a fixed size ----

Object *give_array(Call &call, Array &array, const void *data, bool readonly) {
    if (!array.type) {
        const Element &element = *array.table->elements[0];
        auto *type = new Class{{Kind::object, load_object, array.name}, array.name, nullptr, array.cpp};
        type->size = array.table->span(nullptr).size * element.size, type->align = element.align;
        type->flags = Class::indestructible | Class::final | Class::unnamed;
        type->container = array.table;
        create_unnamed_class(*type);
        array.type = type;
    }
    return readonly ? give_readonly(call, *array.type, data)
                    : give_borrowed(call, *array.type, const_cast<void *>(data));
}

Object *give_array_copy(Call &call, const Array &array, const void *data) {
    const Element &element = *array.table->elements[0];
    Size count = array.table->span(nullptr).size;
    Gathered items(count);
    for (Size i = 0; i < count; ++i)
        items.add(give_element(call, element, static_cast<char *>(const_cast<void *>(data)) + i * element.size,
                               Giving::copy));
    return items.sequence();
}

// ---- Collections ----

namespace {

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

}  // namespace bindsmith
