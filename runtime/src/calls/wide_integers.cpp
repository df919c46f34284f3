// An integer that is too wide for a template's instantiation for integers must not be rounded for another.
#include <algorithm>

#include "calls/dispatch.hpp"

namespace bindsmith {
namespace {

bool is_list(Object *object) { return PyList_CheckExact(object) || PyTuple_CheckExact(object); }

bool is_wide(Object *object) {
    int overflow = 0;
    if (PyLong_CheckExact(object)) PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow;
}

bool has_wide(Object *argument) {
    if (!is_list(argument)) return is_wide(argument);
    Ref items = checked(PySequence_Tuple(argument));  // another thread may change a list
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items.get()); ++i)
        if (is_wide(PyTuple_GET_ITEM(items.get(), i))) return true;
    return false;
}

Ref replaced(Object *argument, Object *stand_in) {
    if (!is_list(argument)) return Ref(Py_NewRef(is_wide(argument) ? stand_in : argument));
    Ref items = checked(PySequence_List(argument));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(items.get()); ++i)
        if (is_wide(PyList_GET_ITEM(items.get(), i))) PyList_SetItem(items, i, Py_NewRef(stand_in));
    return PyTuple_Check(argument) ? checked(PyList_AsTuple(items)) : std::move(items);
}

Choice choose_with(const Function &function, Arguments arguments, Size total, Ref stand_in, Call &call) {
    std::vector<Object *> items;
    for (Size i = 0; i < total; ++i) items.push_back(call.hold(replaced(arguments.items[i], stand_in).release()));
    arguments.items = items.data();
    return choose(function, arguments, 0, call);
}

}  // namespace

void refuse_wide_integers(const Function &function, const Arguments &arguments, const Overload &chosen, Call &call) {
    Size total = arguments.count + (arguments.keywords ? PyTuple_GET_SIZE(arguments.keywords) : 0);
    if (std::none_of(arguments.items, arguments.items + total, has_wide)) return;
    Choice for_integers = choose_with(function, arguments, total, checked(PyLong_FromLong(2)), call);
    Choice for_floats = choose_with(function, arguments, total, checked(PyFloat_FromDouble(2)), call);
    // One that takes any object does not prefer a float.
    bool is_rounded = for_floats.overload == &chosen && for_floats.cost < choose(function, arguments, 0, call).cost;
    if (is_rounded && for_integers.overload != &chosen)
        fail(PyExc_OverflowError, "%s(): an integer is too large for the overload that takes integers; pass a float to "
             "have it rounded", function.name);
}

}  // namespace bindsmith
