#include "python/python.hpp"

#include <cstdarg>

namespace bindsmith {

void fail(Object *type, const char *format, ...) {
    end_current_section();
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    throw_python_error();
}

Ref checked(Object *stolen) { return Ref(check(stolen)); }
// A type's cache of lookups would hold on to each name that is not interned.
Ref attribute(Object *object, const char *name) {
    return checked(PyObject_GetAttr(object, checked(PyUnicode_InternFromString(name))));
}
Ref imported(const char *module, const char *name) { return attribute(checked(PyImport_ImportModule(module)), name); }

Ref defined_by(const char *source, const char *name) {
    Ref names = checked(Py_BuildValue("{ss}", "__name__", "bindsmith"));
    checked(PyRun_String(source, Py_file_input, names, names));
    return checked(PyMapping_GetItemString(names, name));
}

Ref take_error() {
    Object *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (!type) return {};
    PyErr_NormalizeException(&type, &value, &traceback);
    if (traceback) PyException_SetTraceback(value, traceback);
    Py_DECREF(type);
    Py_XDECREF(traceback);
    return Ref(value);
}

void restore_error(Ref exception) {
    if (Object *value = exception.release())
        PyErr_Restore(Py_NewRef(Py_TYPE(value)), value, PyException_GetTraceback(value));
}

PythonError::PythonError(Object *raised) : exception(raised) {}
PythonError::PythonError(std::string failed_assertion)
    : message(std::make_shared<std::string>(std::move(failed_assertion))) {}

void PythonError::restore() const {
    if (exception) restore_error(Ref(Py_NewRef(exception->get())));
    else PyErr_Format(PyExc_AssertionError, "%s", message->c_str());
}

const char *PythonError::what() const noexcept {
    if (!exception) return message->c_str();
    Locked locked;
    if (!locked) return "a Python exception";
    Object *raised = exception->get();
    if (!message) {
        Ref pending = take_error();
        Ref text(PyUnicode_FromFormat("%s: %S", Py_TYPE(raised)->tp_name, raised));
        const char *bytes = text ? PyUnicode_AsUTF8(text) : nullptr;
        PyErr_Clear();
        message = std::make_shared<std::string>(bytes ? bytes : Py_TYPE(raised)->tp_name);
        restore_error(std::move(pending));
    }
    return message->c_str();
}

Ref make_type(const char *name, Size size, unsigned flags, PyType_Slot *slots, Object *base) {
    PyType_Spec specification{name, static_cast<int>(size), 0, static_cast<unsigned>(Py_TPFLAGS_DEFAULT | flags),
                              slots};
    return checked(PyType_FromSpecWithBases(&specification, base));
}

}  // namespace bindsmith
