// Python's C API with C++ manners: owned references, the GIL, and errors as exceptions.
#pragma once
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cstring>
#include <exception>
#include <memory>
#include <utility>

#include "bindsmith/callbacks.hpp"

#define BINDSMITH_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define BINDSMITH_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#pragma GCC visibility push(hidden)
namespace bindsmith {

// Throws the Python error that is set. It passes through C++ and is raised again unchanged.
[[noreturn, gnu::cold]] void throw_python_error();
// Sets an error, formatted as by PyUnicode_FromFormat, and throws it.
[[noreturn, gnu::cold]] void fail(Object *type, const char *format, ...);
// For `catch (...)`: sets the Python error that stands for the exception in flight.
[[gnu::cold]] void set_python_error();

template <class T> T *check(T *result) {
    if (BINDSMITH_UNLIKELY(!result)) throw_python_error();
    return result;
}
inline int check(int status) {
    if (BINDSMITH_UNLIKELY(status < 0)) throw_python_error();
    return status;
}

// Runs the body of a C slot. An exception becomes a Python error and a result of null or -1.
template <class Body> auto guarded(Body body) -> decltype(body()) {
    try {
        return body();
    } catch (...) {
        set_python_error();
    }
    if constexpr (std::is_pointer_v<decltype(body())>) return nullptr;
    else return -1;
}

// One owned reference.
class Ref {
public:
    Ref() = default;
    explicit Ref(Object *stolen) : object(stolen) {}
    Ref(Ref &&other) noexcept : object(other.release()) {}
    Ref &operator=(Ref other) noexcept { return std::swap(object, other.object), *this; }
    [[gnu::always_inline]] ~Ref() {
        if (!__builtin_constant_p(!object) || object) Py_DecRef(object);
    }

    operator Object *() const { return object; }
    Object *get() const { return object; }
    Object *release() { return std::exchange(object, nullptr); }

private:
    Object *object = nullptr;
};
Ref checked(Object *stolen);  // throws for null
Ref attribute(Object *, const char *name);
Ref imported(const char *module, const char *name);

template <class T> Object *as_object(T *object) { return reinterpret_cast<Object *>(object); }
inline PyTypeObject *as_type(Object *object) { return reinterpret_cast<PyTypeObject *>(object); }
template <class F> PyCFunction as_method(F *function) {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}
template <class F> void *as_slot(F *function) { return reinterpret_cast<void *>(function); }

// Takes the error that is set, as an exception object with its traceback, and sets it again.
Ref take_error();
void restore_error(Ref exception);

// Holds the GIL on any thread. False once the interpreter has gone.
class Locked {
public:
    Locked();
    Locked(const Locked &) = delete;
    ~Locked() {
        if (acquired) PyGILState_Release(previous);
    }
    explicit operator bool() const { return held; }

private:
    bool held, acquired = false;
    PyGILState_STATE previous;
};

// A Python exception on its way through C++.
class PythonError : public std::exception {
public:
    explicit PythonError(Object *exception);
    const char *what() const noexcept override;

    Callable exception;

private:
    mutable std::shared_ptr<void> message;  // a std::string, once it has been asked for
};

}  // namespace bindsmith
#pragma GCC visibility pop
