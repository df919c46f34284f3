// Complex numbers, times and paths.
#include <cmath>

#include "bindsmith/composites.hpp"
#include "calls/call.hpp"
// It needs Python.h first.
#include <datetime.h>

namespace bindsmith {
namespace {

constexpr long long second = 1'000'000, day = 86'400 * second;

void import_datetime() {
    if (BINDSMITH_UNLIKELY(!PyDateTimeAPI)) check(PyDateTime_IMPORT);
}

Cost load_complex(const Type &, Object *source, Value *out, Call &call) {
    Py_complex number{};
    Cost found = cost::exact;
    static Object *const method = PyUnicode_InternFromString("__complex__");
    if (PyComplex_CheckExact(source)) {
        number = reinterpret_cast<PyComplexObject *>(source)->cval;
    } else if (PyComplex_Check(source) || (!PySequence_Check(source) && _PyType_Lookup(Py_TYPE(source), method))) {
        number = PyComplex_AsCComplex(source);
        if (number.real == -1 && PyErr_Occurred()) return PyErr_Clear(), mismatch;
        if (!PyComplex_Check(source)) found = 2 * cost::conversion;
    } else {
        Value real;
        if ((found = load(float64, source, &real, call)) == mismatch) return mismatch;
        number.real = real.real, found += cost::conversion;
    }
    if (out) out->real = number.real, std::memcpy(&out->size, &number.imag, sizeof number.imag);
    return found;
}

void set_time(Value *out, Microseconds time) {
    if (out) out->real = time.most, write_as(&out->size, time.rest);
}

Cost load_duration(const Type &, Object *source, Value *out, Call &call) {
    import_datetime();
    if (PyDelta_Check(source)) {
        long long within_day =
            PyDateTime_DELTA_GET_SECONDS(source) * second + PyDateTime_DELTA_GET_MICROSECONDS(source);
        long long days = PyDateTime_DELTA_GET_DAYS(source);
        constexpr long long most_days_in_a_double = (1LL << 53) / day - 1;
        if (std::abs(days) > most_days_in_a_double) set_time(out, static_cast<long double>(days) * day + within_day);
        else if (out) out->real = days * day + within_day, write_as(&out->size, 0.0);
        return cost::exact;
    }
    Value seconds;
    // NumPy's would pass for a number of seconds, whatever its unit.
    bool has_no_seconds = PyBool_Check(source) || !std::strcmp(Py_TYPE(source)->tp_name, "numpy.timedelta64");
    Cost found = has_no_seconds ? mismatch : load(float64, source, &seconds, call);
    if (found == mismatch) return mismatch;
    return set_time(out, std::round(seconds.real * 1e9L) / 1000), found + cost::reluctant;  // 0.3 s is not 299,999 µs
}

Cost load_time_point(const Type &, Object *source, Value *out, Call &) {
    import_datetime();
    if (!PyDateTime_Check(source)) return mismatch;
    if (!out) return cost::exact;
    int fraction = PyDateTime_DATE_GET_MICROSECOND(source);
    static Object *const method = PyUnicode_InternFromString("timestamp");
    double timestamp = PyFloat_AsDouble(checked(PyObject_CallMethodNoArgs(source, method)));
    return set_time(out, std::round(timestamp - fraction / 1e6L) * second + fraction), cost::exact;
}

Cost load_path(const Type &, Object *source, Value *out, Call &call) {
    bool is_text = PyUnicode_Check(source) || PyBytes_Check(source);
    static Object *const method = PyUnicode_InternFromString("__fspath__");
    if (!is_text && !_PyType_Lookup(Py_TYPE(source), method)) return mismatch;
    if (out) {
        Object *bytes;
        if (!PyUnicode_FSConverter(source, &bytes)) throw_python_error();
        out->source = call.hold(bytes), out->text = PyBytes_AS_STRING(bytes), out->size = PyBytes_GET_SIZE(bytes);
    }
    return is_text ? cost::conversion : cost::exact;
}

// How many whole units there are, rounded down, and the microseconds that remain.
[[gnu::always_inline]] inline std::pair<long long, long long> split(Microseconds given, long long unit) {
    if (BINDSMITH_LIKELY(!given.rest && std::fabs(given.most) < 0x1p52)) {
        auto whole = static_cast<long long>(given.most + std::copysign(0.5, given.most));
        long long units = whole / unit - (whole % unit < 0);
        return {units, whole - units * unit};
    }
    long double time = std::round(static_cast<long double>(given.most) + given.rest);
    long double units = std::floor(time / unit);
    if (!(std::fabs(units) < 1e15L)) fail(PyExc_OverflowError, "this time is beyond Python's range");
    return {static_cast<long long>(units), static_cast<long long>(time - units * unit)};
}

}  // namespace

Object *give_complex(double real, double imaginary) { return PyComplex_FromDoubles(real, imaginary); }

const Type complex_number{Kind::other, load_complex, "complex"};
const Type duration{Kind::other, load_duration, "datetime.timedelta"};
const Type time_point{Kind::other, load_time_point, "datetime.datetime"};
const Type path{Kind::other, load_path, "os.PathLike"};

void fail_time_range() { fail(PyExc_OverflowError, "this time is beyond the range of its C++ type"); }

Object *give_duration(Microseconds time) {
    auto [days, rest] = split(time, day);
    constexpr long long most_days = 999'999'999;
    if (days < -most_days || days > most_days) fail(PyExc_OverflowError, "this time is beyond Python's range");
    import_datetime();
    return PyDateTimeAPI->Delta_FromDelta(days, rest / second, rest % second, false, PyDateTimeAPI->DeltaType);
}

Object *give_time_point(Microseconds time) {
    auto [seconds, rest] = split(time, second);
    import_datetime();
    Ref made = checked(PyDateTime_FromTimestamp(checked(Py_BuildValue("(L)", seconds))));
    Object *moment = made;
    return PyDateTime_FromDateAndTimeAndFold(PyDateTime_GET_YEAR(moment), PyDateTime_GET_MONTH(moment),
                                             PyDateTime_GET_DAY(moment), PyDateTime_DATE_GET_HOUR(moment),
                                             PyDateTime_DATE_GET_MINUTE(moment), PyDateTime_DATE_GET_SECOND(moment),
                                             rest, PyDateTime_DATE_GET_FOLD(moment));
}

Object *give_path(const char *text, Size size) {
    static Object *path_class;  // an import may release the GIL, which the guard of an initializer would not survive
    if (!path_class) path_class = imported("pathlib", "Path").release();
    return PyObject_CallOneArg(path_class, checked(PyUnicode_DecodeFSDefaultAndSize(text, size)));
}

}  // namespace bindsmith
