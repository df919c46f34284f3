// Carries errors between the two languages.
#include <cxxabi.h>

#include <cstdarg>
#include <stdexcept>

#include "bindsmith/strings.hpp"
#include "calls/dispatch.hpp"
#include "lifetimes/ownership.hpp"
#include "module/throwables.hpp"

namespace bindsmith {
namespace {

// How one type of C++ exception is raised. Finding out takes a rethrow for each candidate, so it is remembered.
struct Translation {
    enum Way { python_error, library_class, standard_class, derived_class, plain_value, by_pybind11 };

    const std::type_info *thrown;
    Way way;
    std::ptrdiff_t offset;  // of the caught class in the thrown one
    ClassRecord *record;
    Object *builtin;
};
std::vector<Translation> &translations = *new std::vector<Translation>;

// An exception_ptr is the address of the thrown object.
char *address_of(const std::exception_ptr &thrown) { return *reinterpret_cast<char *const *>(&thrown); }

Translation classify(const std::type_info &thrown, char *object) {
    auto offset_of = [&](const void *caught) { return static_cast<const char *>(caught) - object; };
    if (thrown == typeid(PythonError)) return {&thrown, Translation::python_error, 0, nullptr, nullptr};
    Translation best{&thrown, Translation::by_pybind11, 0, nullptr, nullptr};
    for (ClassRecord *record : known_throwables)
        if (!best.record || record->ancestors.size() > best.record->ancestors.size())
            if (const void *caught = record->type->throwable->caught())
                best = {&thrown, Translation::library_class, offset_of(caught), record, nullptr};
    auto *error = static_cast<const std::exception *>(caught<std::exception>());
    if (!best.record && !error) best.way = Translation::plain_value;
    if (best.record || !error || std::strstr(thrown.name(), "pybind11") ||
        dynamic_cast<const std::nested_exception *>(error))
        return best;

    Object *builtin = PyExc_RuntimeError;
    if (dynamic_cast<const std::out_of_range *>(error)) builtin = PyExc_IndexError;
    else if (dynamic_cast<const std::bad_alloc *>(error)) builtin = PyExc_MemoryError;
    else if (dynamic_cast<const std::overflow_error *>(error)) builtin = PyExc_OverflowError;
    else if (dynamic_cast<const std::invalid_argument *>(error) || dynamic_cast<const std::domain_error *>(error) ||
             dynamic_cast<const std::length_error *>(error) || dynamic_cast<const std::range_error *>(error))
        builtin = PyExc_ValueError;
    bool is_standard = !std::strncmp(thrown.name(), "St", 2);
    return {&thrown, is_standard ? Translation::standard_class : Translation::derived_class, offset_of(error), nullptr,
            builtin};
}

Translation translation_of(const std::type_info &thrown, char *object) {
    for (const Translation &known : translations)
        if (known.thrown == &thrown) return known;
    return translations.emplace_back(classify(thrown, object));
}

// What is no exception class: thrown text is the message, and anything else is named by its type.
bool raise_plain_value(const std::type_info &thrown, void *object) {
    Ref message;
    if (thrown == typeid(const char *) || thrown == typeid(char *)) {
        message = Ref(give_c_string(*static_cast<const char **>(object)));
    } else if (thrown == typeid(std::string)) {
        message = Ref(give_string(*static_cast<std::string *>(object)));
    } else if (has_custom_translators()) {
        return false;
    } else {
        char *name = abi::__cxa_demangle(thrown.name(), nullptr, nullptr, nullptr);
        message = Ref(PyUnicode_FromFormat("a C++ exception of type %s", name ? name : thrown.name()));
        std::free(name);
    }
    if (message) PyErr_SetObject(PyExc_RuntimeError, message);
    return true;
}

void raise_library_error(ClassRecord &record, void *object, const std::exception_ptr &thrown) {
    auto release = [](Object *capsule) {
        delete static_cast<std::exception_ptr *>(PyCapsule_GetPointer(capsule, nullptr));
    };
    Ref owner = checked(PyCapsule_New(new std::exception_ptr(thrown), nullptr, release));
    Slot &slot = new_wrapper(record, object);
    Ref wrapper(slot.self);
    add_owner(slot, owner);
    Ref exception(wrap_in_exception(wrapper));
    PyErr_SetObject(record.exception, exception);
}

// So that C++ can catch it by its own class, a library's exception that Python raised is thrown as a copy.
[[noreturn]] void throw_stand_in(Slot &slot, Ref exception) {
    try {
        slot.record->type->throwable->raise(slot.value);
    } catch (...) {
        state->stand_in = std::current_exception();
        Ref former(std::exchange(state->stood_for, exception.release()));
        state->has_errands = true;
        throw;
    }
    __builtin_unreachable();
}

void report_unraisable(Ref exception) {
    Ref pending = take_error();
    restore_error(std::move(exception));
    PyErr_WriteUnraisable(nullptr);
    restore_error(std::move(pending));
}

}  // namespace

Ref checked(Object *stolen) { return Ref(check(stolen)); }
Ref attribute(Object *object, const char *name) { return checked(PyObject_GetAttrString(object, name)); }
Ref imported(const char *module, const char *name) { return attribute(checked(PyImport_ImportModule(module)), name); }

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

PythonError::PythonError(Object *raised) : exception(Value{{}, 0, raised}) {}

const char *PythonError::what() const noexcept {
    Locked locked;
    if (!locked) return "a Python exception";
    Object *raised = exception.get();
    if (!message) {
        Ref pending = take_error();
        Ref text(PyUnicode_FromFormat("%s: %S", Py_TYPE(raised)->tp_name, raised));
        const char *bytes = text ? PyUnicode_AsUTF8(text) : nullptr;
        PyErr_Clear();
        message = std::make_shared<std::string>(bytes ? bytes : Py_TYPE(raised)->tp_name);
        restore_error(std::move(pending));
    }
    return static_cast<std::string *>(message.get())->c_str();
}

void throw_python_error() {
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_SystemError, "a call failed without an exception");
    Ref exception = take_error();
    Object *wrapper = thrown_object(exception);
    Slot *slot = wrapper ? slot_of(wrapper) : nullptr;
    if (slot && slot->record->type->throwable->raise && is_usable(*slot)) throw_stand_in(*slot, std::move(exception));
    throw PythonError(exception);
}

void fail(Object *type, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    PyErr_FormatV(type, format, arguments);
    va_end(arguments);
    throw_python_error();
}

void set_python_error() {
    std::exception_ptr thrown = std::current_exception();
    if (!thrown) throw;  // the thread is being ended, and swallowing that would abort the process
    if (thrown == state->stand_in) return restore_error(Ref(Py_NewRef(state->stood_for)));
    Translation translation = translation_of(*abi::__cxa_current_exception_type(), address_of(thrown));
    void *object = address_of(thrown) + translation.offset;
    switch (translation.way) {
    case Translation::python_error:
        return restore_error(Ref(Py_NewRef(static_cast<PythonError *>(object)->exception.get())));
    case Translation::library_class:
        guarded([&] { return raise_library_error(*translation.record, object, thrown), 0; });
        return;
    case Translation::derived_class:
        if (has_custom_translators()) break;
        [[fallthrough]];
    case Translation::standard_class:
        if (Ref message{give_c_string(static_cast<std::exception *>(object)->what())})
            PyErr_SetObject(translation.builtin, message);
        return;
    case Translation::plain_value:
        if (raise_plain_value(*translation.thrown, object)) return;
        break;
    case Translation::by_pybind11: break;
    }
    run_translators();
}

void defer_exception() noexcept {
    Locked locked;
    if (!locked) return;
    Ref pending = take_error();
    set_python_error();
    Ref exception = take_error();
    // A call raises only one. Later ones of its type are most likely its echoes.
    if (!state->calls || (state->deferred && !Py_IS_TYPE(exception.get(), Py_TYPE(state->deferred)))) {
        report_unraisable(std::move(exception));
    } else if (!state->deferred) {
        state->deferred = exception.release();
        state->deferred_calls = state->calls;
        state->deferred_thread = PyEval_GetFrame() ? PyThread_get_thread_ident() : 0;
        state->has_errands = true;
    }
    restore_error(std::move(pending));
}

Object *finish_errands(Object *result, const Function &function, const Value *values) {
    Ref error = take_error();
    state->has_errands = false;
    Object *keeper = is_constructor(function) ? result : values->source;
    finish_transfers(values, keeper && is_instance(keeper) ? keeper : nullptr);
    if (state->deferred && state->calls < state->deferred_calls) {
        bool is_ours = !state->deferred_thread || state->deferred_thread == PyThread_get_thread_ident();
        if (is_ours || !state->calls) {
            Ref deferred(std::exchange(state->deferred, nullptr));
            if (is_ours) std::swap(error, deferred), Py_XDECREF(std::exchange(result, nullptr));
            if (deferred) report_unraisable(std::move(deferred));
        }
    }
    keep_weakly_held_halves();
    if (!state->calls) {
        state->stand_in = nullptr;
        Py_CLEAR(state->stood_for);
        close_waiting();
    }
    state->has_errands |= state->deferred || state->stood_for || !state->closing.empty() || !state->transfers.empty();
    restore_error(std::move(error));
    return result;
}

}  // namespace bindsmith
