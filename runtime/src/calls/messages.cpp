// What a call tells its caller: why the arguments do not fit, or that it is deprecated.
#include <stdexcept>

#include "calls/dispatch.hpp"

namespace bindsmith {
namespace {

// An OverflowError and a TypeError at once: a caller may expect either when no overload can hold a number.
Object *range_error() {
    static Object *const type = check(PyErr_NewException(
        "bindsmith.OutOfRangeError", checked(PyTuple_Pack(2, PyExc_OverflowError, PyExc_TypeError)), nullptr));
    return type;
}

bool is_out_of_range(const Type &type, Object *source) {
    if (Refusal refusal = explain_refusal(type, source); refusal.type)
        return is_out_of_range(*refusal.type, refusal.element);
    if (type.kind == Kind::float32 || type.kind == Kind::float64)
        return PyFloat_Check(source) || PyLong_CheckExact(source);
    bool is_integer = (type.kind > Kind::boolean && type.kind <= Kind::uint64) || &type == &character;
    return is_integer && PyIndex_Check(source) && !enum_of(as_object(Py_TYPE(source))) && !PySequence_Check(source);
}

std::string text_of(Object *text) { return check(PyUnicode_AsUTF8(text)); }

std::string describe_mismatch(const Type &type, Object *source, std::string what) {
    if (Refusal refusal = explain_refusal(type, source); refusal.reason) {
        what += text_of(refusal.reason);
        return refusal.type ? describe_mismatch(*refusal.type, refusal.element, what) : what;
    }
    if (is_out_of_range(type, source)) return what.append(" is out of range for ").append(type.name);
    const char *actual = source == Py_None ? "None" : Py_TYPE(source)->tp_name;
    if (is_readonly(source) && type.python && PyObject_TypeCheck(source, type.python))
        return what.append(" is a read-only view of a ").append(actual);
    return what.append(" must be ").append(type.name).append(", not ").append(actual);
}

std::string name_parameter(Overload &overload, unsigned index) {
    if (!index) return "self";
    std::string named = "argument " + std::to_string(index);
    Object *name = keywords_of(overload)[index - 1];
    return name ? named.append(" ('").append(text_of(name)).append("')") : named;
}

std::string describe(Overload &overload, const Misfit &misfit, const Arguments &arguments) {
    std::string parameter = name_parameter(overload, misfit.index);
    switch (misfit.reason) {
    case Misfit::too_many:
        return text_of(
            checked(PyUnicode_FromFormat("takes at most %u arguments, not %ld", overload.arity, arguments.count)));
    case Misfit::unknown_keyword:
        return "unexpected keyword argument " + text_of(checked(PyObject_Repr(misfit.culprit)));
    case Misfit::repeated: return "multiple values for " + parameter;
    case Misfit::missing: return "missing " + parameter;
    case Misfit::gap: return parameter + " must be given when a later one is";
    default: break;
    }
    const Type &type = *overload.parameters[misfit.index].type;
    std::string mismatch = describe_mismatch(type, misfit.culprit, std::move(parameter));
    bool may_be_pointer = misfit.index && (type.kind == Kind::c_string || type.kind == Kind::object || type.kind == Kind::other);
    if (misfit.culprit == Py_None && may_be_pointer)
        mismatch += " (a pointer that may be null needs the rule `nullable`)";
    return mismatch;
}

// The lines of a docstring between the text signature and the comments.
std::string list_signatures(const Function &function) {
    const char *next = function.doc ? function.doc : "";
    if (const char *marker = std::strstr(next, "\n--\n\n")) next = marker + 5;
    std::string lines;
    for (Size length; (length = std::strcspn(next, "\n")); next += length + (next[length] == '\n'))
        lines.append("\n    ").append(next, length);
    return lines;
}

}  // namespace

void reject(const Type &type, Object *source, const char *what) {
    std::string message = describe_mismatch(type, source, what);
    fail(is_out_of_range(type, source) ? range_error() : PyExc_TypeError, "%s", message.c_str());
}

void warn_deprecated(const char *message) { check(PyErr_WarnEx(PyExc_DeprecationWarning, message, 1)); }

// A thunk may be without the GIL, so this is a C++ exception. It arrives as ValueError.
void fail_requirement(const char *condition, const char *parameter) {
    std::string quoted = '`' + std::string(condition) + '`';
    if (!parameter) throw std::invalid_argument("the call requires " + quoted);
    throw std::invalid_argument('`' + std::string(parameter) + "` does not meet " + quoted +
                                "; if this function allows that, give it the rule `nullable`");
}

// Blames the overload that came closest.
Object *set_mismatch_error(const Function &function, const Arguments &arguments) {
    Call call;
    Overload *closest = nullptr;
    Misfit reason{};
    int furthest = -1;
    bool is_range = false;
    for (Overload *overload = function.overloads; overload != function.overloads + function.count; ++overload) {
        Misfit misfit{};
        Value values[max_arity + 1];
        // What rates as a match may yet fail to load.
        if (match(*overload, arguments, nullptr, call, mismatch, &misfit) != mismatch &&
            match(*overload, arguments, values, call, mismatch, &misfit) != mismatch)
            continue;
        bool is_typed = misfit.reason == Misfit::wrong_type;
        bool out_of_range = is_typed && is_out_of_range(*overload->parameters[misfit.index].type, misfit.culprit);
        bool is_explained = is_typed && explain_refusal(*overload->parameters[misfit.index].type, misfit.culprit).reason;
        int nearness = out_of_range ? 2 : is_explained;
        int progress = is_typed ? 4 + 3 * misfit.index + nearness : misfit.reason != Misfit::too_many;
        if (progress > furthest) closest = overload, reason = misfit, furthest = progress, is_range = out_of_range;
    }
    if (!closest) return PyErr_Format(PyExc_TypeError, "%s(): no overload takes these arguments", function.name);
    if (function.flags & is_accessor && reason.reason == Misfit::wrong_type)
        reject(*closest->parameters[reason.index].type, reason.culprit, reason.index ? function.name : "self");
    std::string message = function.name;
    message.append("(): ")
        .append(describe(*closest, reason, arguments))
        .append(". It takes:")
        .append(list_signatures(function));
    return PyErr_SetString(is_range ? range_error() : PyExc_TypeError, message.c_str()), nullptr;
}

}  // namespace bindsmith
