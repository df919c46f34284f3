// NumPy compares element by element, but a container asks whether two arrays are equal as wholes.
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

struct WholeArray {
    PyObject_HEAD Object *array;
};

Object *&array_in(Object *whole) { return reinterpret_cast<WholeArray *>(whole)->array; }

Object *compare_wholes(Object *self, Object *other, int operation) {
    if (operation != Py_EQ && operation != Py_NE) Py_RETURN_NOTIMPLEMENTED;
    return catching([&] {
        Object *theirs = Py_TYPE(other) == Py_TYPE(self) ? array_in(other) : other;
        Ref answer =
            checked(PyObject_CallFunctionObjArgs(imported("numpy", "array_equal"), array_in(self), theirs, nullptr));
        return PyBool_FromLong(check(PyObject_IsTrue(answer)) == (operation == Py_EQ));
    });
}

PyTypeObject *make_whole_type() {
    destructor deallocate = [](Object *self) { Py_XDECREF(array_in(self)), free_object(self); };
    PyType_Slot slots[] = {{Py_tp_dealloc, as_slot(deallocate)}, {Py_tp_richcompare, as_slot(compare_wholes)}, {}};
    PyTypeObject *type = new_type("cxx.WholeArray", sizeof(WholeArray), slots);
    check(PyDict_SetItemString(type->tp_dict, "__array_ufunc__", Py_None));  // so that an array on the left defers
    return PyType_Modified(type), type;
}

}  // namespace

Ref comparable(Ref value) {
    if (!std::strcmp(Py_TYPE(value.get())->tp_name, "numpy.ndarray")) {
        static PyTypeObject *const type = make_whole_type();
        WholeArray &whole = new_object<WholeArray>(type);
        return whole.array = value.release(), Ref(as_object(&whole));
    }
    bool is_tuple = PyTuple_CheckExact(value.get());
    if (!is_tuple && !PyList_CheckExact(value.get())) return value;
    Ref items = checked(PySequence_List(value));
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(items.get()); ++i)
        PyList_SetItem(items, i, comparable(Ref(Py_NewRef(PyList_GET_ITEM(items.get(), i)))).release());
    return is_tuple ? checked(PyList_AsTuple(items)) : std::move(items);
}

Ref comparable_list_of(Object *self) {
    Access sequence = access(self, Family::sequence);
    bool may_have_arrays = sequence.is(Container::tuple) || sequence.element().give;
    return may_have_arrays ? comparable(Ref(list_of(self))) : Ref(list_of(self));
}

}  // namespace bindsmith::containers
