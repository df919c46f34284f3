// The module's Error, which a failing status code raises.
#include <stdexcept>

#include "bindsmith/c_library.hpp"
#include "module/module.hpp"

namespace bindsmith {

Object *make_status_error(const char *name) {
    Ref full_name = checked(PyUnicode_FromFormat("%U.%s", module_name, name));
    Ref members = checked(Py_BuildValue("{si}", "code", 0));
    return check(PyErr_NewExceptionWithDoc(check(PyUnicode_AsUTF8(full_name)),
                                           "A call of the library has failed. `code` is its status.",
                                           PyExc_RuntimeError, members));
}

void fail_to_free(const char *function, long long status) {
    throw std::runtime_error(std::string(function) + " failed with status " + std::to_string(status));
}

Failure::Failure(long long code) : code(code) { regain_runtime(); }

void Failure::say(const char *text) {
    if (text && *text) message = check(give_c_string(text));
}

Object *Failure::raise(const char *function) {
    if (Thread &thread = this_thread(); thread.deferred && thread.deferred_calls == thread.calls) return give_none();
    if (!message)
        message = check(code ? PyUnicode_FromFormat("%s failed with status %lld", function, code)
                             : PyUnicode_FromFormat("%s failed", function));
    Ref error = checked(PyObject_CallOneArg(status_error, message));
    check(PyObject_SetAttrString(error, "code", checked(PyLong_FromLongLong(code))));
    PyErr_SetObject(status_error, error);
    throw_python_error();
}

}  // namespace bindsmith
