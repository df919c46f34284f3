// An integer that is too wide for a template's instantiation for integers must not be rounded for another.
#include <algorithm>

#include "calls/dispatch.hpp"

namespace bindsmith {
namespace {

constexpr unsigned deepest = 4;  // a list may contain itself

// Too wide for `int`, which is the narrowest integer that a template is tried on.
bool is_wide(Object *object) {
    if (!PyIndex_Check(object) || PySequence_Check(object) || wrapper_of(object)) return false;
    Ref number(PyNumber_Index(object));
    int overflow = 0;
    long long value = number ? PyLong_AsLongLongAndOverflow(number, &overflow) : (PyErr_Clear(), 0);
    return overflow || !holds(Kind::int32, value);
}

bool is_array_of_unsigned(Object *object) {
    if (PyBytes_Check(object) || !PyObject_CheckBuffer(object) || wrapper_of(object)) return false;
    Ref view(PyMemoryView_FromObject(object));
    if (!view) return PyErr_Clear(), false;
    const Py_buffer &buffer = *PyMemoryView_GET_BUFFER(view.get());
    return buffer.ndim && std::strpbrk(buffer.format, "LQN") && !std::strchr(buffer.format, 'T');
}

// In a new list, since another thread may change the container. Null for anything else.
Ref parts_of(Object *object) {
    if (PyDict_Check(object)) return checked(PyDict_Items(object));
    bool has_parts =
        PyList_Check(object) || PyTuple_Check(object) || PyAnySet_Check(object) || is_array_of_unsigned(object);
    return has_parts ? checked(PySequence_List(object)) : Ref();
}

bool has_wide(Object *argument, unsigned depth) {
    Ref parts = depth < deepest ? parts_of(argument) : Ref();
    if (!parts) return is_wide(argument);
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(parts.get()); ++i)
        if (has_wide(PyList_GET_ITEM(parts.get(), i), depth + 1)) return true;
    return false;
}

Ref replaced(Object *argument, Object *stand_in, unsigned depth) {
    if (!has_wide(argument, depth)) return Ref(Py_NewRef(argument));
    Ref parts = parts_of(argument);
    if (!parts) return Ref(Py_NewRef(stand_in));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(parts.get()); ++i)
        PyList_SetItem(parts, i, replaced(PyList_GET_ITEM(parts.get(), i), stand_in, depth + 1).release());
    if (PyDict_Check(argument)) return checked(PyObject_CallOneArg(as_object(&PyDict_Type), parts));
    if (PyAnySet_Check(argument)) return checked(PySet_New(parts));
    return PyTuple_Check(argument) ? checked(PyList_AsTuple(parts)) : std::move(parts);
}

Choice choose_with(const Function &function, Arguments arguments, Size total, Ref stand_in, Call &call) {
    std::vector<Object *> items;
    for (Size i = 0; i < total; ++i) items.push_back(call.hold(replaced(arguments.items[i], stand_in, 0).release()));
    arguments.items = items.data();
    return choose(function, arguments, 0, call);
}

}  // namespace

void refuse_wide_integers(const Function &function, const Arguments &arguments, const Overload &chosen, Call &call) {
    Size total = arguments.count + (arguments.keywords ? PyTuple_GET_SIZE(arguments.keywords) : 0);
    if (std::none_of(arguments.items, arguments.items + total, [](Object *each) { return has_wide(each, 0); })) return;
    auto is_chosen_with = [&](Object *stand_in) {
        return choose_with(function, arguments, total, checked(stand_in), call).overload == &chosen;
    };
    // One that takes any object rounds nothing.
    if (!is_chosen_with(PyLong_FromLong(2)) && is_chosen_with(PyFloat_FromDouble(2)) &&
        !is_chosen_with(Py_NewRef(Py_Ellipsis)))
        fail(PyExc_OverflowError, "%s(): an integer is too large for the overload that takes integers; pass a float to "
             "have it rounded", function.name);
}

}  // namespace bindsmith
