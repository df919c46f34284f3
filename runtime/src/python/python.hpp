// Python's C API with C++ manners: owned references, the GIL, and errors as exceptions.
#pragma once
#include "python/runtime_lock.hpp"
// Python.h comes first.
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "bindsmith/callbacks.hpp"
#include "platform/compiler.hpp"
#include "platform/unwinding.hpp"

#ifndef BINDSMITH_LAYOUT
#error "Define BINDSMITH_LAYOUT as what runtime/layout_digest.py prints."
#endif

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

// Runs the body of a C slot, under the runtime lock. An exception becomes a Python error and a result of null or -1.
template <class Body> auto catching(Body body) -> decltype(body()) {
    RuntimeLock lock;
    try {
        return body();
    } catch (CallBoundary) {
    } catch (...) {
        set_python_error();
    }
    if constexpr (std::is_pointer_v<decltype(body())>) return nullptr;
    else return -1;
}

// Runs a destructor. What it throws, or what Python raises inside it, is deferred.
template <class Body> [[gnu::always_inline]] inline void destroying(Body body) {
    try {
        body();
    } catch (DestructorBoundary) {
    } catch (...) {
        defer_exception();
    }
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
inline Ref hold_if_alive(Object *object) { return Ref(try_incref(object) ? object : nullptr); }
Ref attribute(Object *, const char *name);
Ref imported(const char *module, const char *name);
Ref defined_by(const char *source, const char *name);  // runs Python source, as a module of its own

template <class T> Object *as_object(T *object) { return reinterpret_cast<Object *>(object); }
inline PyTypeObject *as_type(Object *object) { return reinterpret_cast<PyTypeObject *>(object); }
template <class F> PyCFunction as_method(F *function) {
    return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}
template <class F> void *as_slot(F *function) { return reinterpret_cast<void *>(function); }

// The value of an int of one digit, which is nearly every int.
inline bool read_small_int(Object *number, long long &out) {
    auto *digits = reinterpret_cast<PyLongObject *>(number);
#if PY_VERSION_HEX >= 0x030C0000
    if (!PyUnstable_Long_IsCompact(digits)) return false;
    out = PyUnstable_Long_CompactValue(digits);
#else
    Py_ssize_t sign = Py_SIZE(number);
    if (static_cast<Size>(sign + 1) > 2) return false;
    out = sign ? sign * static_cast<long long>(digits->ob_digit[0]) : 0;
#endif
    return true;
}

// The same for one of two digits, such as a time or an id.
inline bool read_wider_int(Object *number, long long &out) {
    auto *digits = reinterpret_cast<PyLongObject *>(number);
#if PY_VERSION_HEX >= 0x030C0000
    std::uintptr_t tag = digits->long_value.lv_tag;
    Py_ssize_t signed_count = (1 - Py_ssize_t(tag & _PyLong_SIGN_MASK)) * Py_ssize_t(tag >> _PyLong_NON_SIZE_BITS);
    const digit *first = digits->long_value.ob_digit;
#else
    Py_ssize_t signed_count = Py_SIZE(number);
    const digit *first = digits->ob_digit;
#endif
    if (signed_count != 2 && signed_count != -2) return false;
    return out = signed_count / 2 * (static_cast<long long>(first[1]) << PyLong_SHIFT | first[0]), true;
}

// Python's own shared ints, which spare a call. They are found at import.
constexpr long long least_small_int = -5;
inline Object *small_ints[262];
[[gnu::always_inline]] inline Object *new_int(long long value) {
    Size index = Size(value) - Size(least_small_int);
    return index < std::size(small_ints) ? Py_NewRef(small_ints[index]) : PyLong_FromLongLong(value);
}

// Without an `overflow_error`, a huge number is clamped.
inline Py_ssize_t to_index(Object *number, Object *overflow_error = PyExc_IndexError) {
    Py_ssize_t index = PyNumber_AsSsize_t(number, overflow_error);
    if (index == -1 && PyErr_Occurred()) throw_python_error();
    return index;
}

Ref make_type(const char *name, Size size, unsigned flags, PyType_Slot *, Object *base = nullptr);

// Takes the error that is set, as an exception object with its traceback, and sets it again.
Ref take_error();
void restore_error(Ref exception);

// ---- Defined by threads/ ----

void end_current_section();  // a thunk that checks its arguments may be in one

bool is_attached();  // whether this thread holds the GIL or, without one, may call Python

// Holds the GIL and the runtime lock on any thread. False once the interpreter is going.
class Locked {
public:
    // Without a GIL, a callback of a section may do without the lock. The section keeps its turn until one of the
    // next two is called, since the callback's arguments may lie in its objects.
    enum class Runtime { at_once, on_demand };
    explicit Locked(Runtime = Runtime::at_once);
    Locked(const Locked &) = delete;
    ~Locked() {
        if (BINDSMITH_UNLIKELY(visitor)) end_visit();
    }
    explicit operator bool() const { return held; }
    bool lacks_runtime() const { return is_free_threaded && visitor && !lock; }
    void need_runtime() {
        if (lacks_runtime()) take_runtime();
    }
    void end_turn();  // of one that lacks the runtime

private:
    void begin_visit(Runtime);
    void take_runtime();
    void end_visit();

    bool held;
    Thread *visitor = nullptr;  // the rest are set only with this
    bool acquired;
    PyGILState_STATE previous;
    Section *suspended;
    std::optional<RuntimeLock> lock;
};

// Gives both up.
class Detached {
public:
    Detached();
    Detached(const Detached &) = delete;
    ~Detached();

private:
    RuntimeLock *lock;
    PyThreadState *state;
};

// C++ recognises exceptions and deleters of other modules by name, so the name must differ whenever the layout may.
inline namespace BINDSMITH_LAYOUT {

// A Python exception on its way through C++.
class PythonError : public std::exception {
public:
    explicit PythonError(Object *exception);
    // It needs no GIL, which the thread that waits for this one may hold. It becomes an AssertionError.
    explicit PythonError(std::string failed_assertion);
    PythonError(const PythonError &other) : exception(other.exception), message(other.message) {}
    void restore() const;  // as Python's error
    const char *what() const noexcept override;
    std::weak_ptr<PythonError> observe() { return itself = {this, [](PythonError *) {}}; }  // expires with this copy

private:
    std::optional<Callable> exception;
    mutable std::shared_ptr<std::string> message;  // made when it is first asked for
    std::shared_ptr<PythonError> itself;           // owns nothing
};

}  // namespace BINDSMITH_LAYOUT

}  // namespace bindsmith
