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
    if (!PyDateTimeAPI) PyDateTime_IMPORT;
    check(PyDateTimeAPI);
}

Cost load_complex(const Type &, Object *source, Value *out, Call &call) {
    Py_complex number{};
    Cost found = cost::exact;
    if (PyComplex_Check(source) ||
        (!PySequence_Check(source) && PyObject_HasAttrString(as_object(Py_TYPE(source)), "__complex__"))) {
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

// Microseconds take up both words of a Value.
void set_time(Value *out, long double time) {
    if (!out) return;
    out->real = static_cast<double>(time);
    double rest = static_cast<double>(time - out->real);
    std::memcpy(&out->size, &rest, sizeof rest);
}

Cost load_duration(const Type &, Object *source, Value *out, Call &call) {
    import_datetime();
    if (PyDelta_Check(source)) {
        long long within_day =
            PyDateTime_DELTA_GET_SECONDS(source) * second + PyDateTime_DELTA_GET_MICROSECONDS(source);
        return set_time(out, static_cast<long double>(PyDateTime_DELTA_GET_DAYS(source)) * day + within_day),
               cost::exact;
    }
    Value seconds;
    Cost found = PyBool_Check(source) ? mismatch : load(float64, source, &seconds, call);
    if (found == mismatch) return mismatch;
    return set_time(out, std::round(seconds.real * 1e9L) / 1000), found + cost::reluctant;  // 0.3 s is not 299,999 µs
}

Cost load_time_point(const Type &, Object *source, Value *out, Call &) {
    import_datetime();
    if (!PyDateTime_Check(source)) return mismatch;
    if (!out) return cost::exact;
    int fraction = PyDateTime_DATE_GET_MICROSECOND(source);
    double timestamp = PyFloat_AsDouble(checked(PyObject_CallMethod(source, "timestamp", nullptr)));
    return set_time(out, std::round(timestamp - fraction / 1e6L) * second + fraction), cost::exact;
}

Cost load_path(const Type &, Object *source, Value *out, Call &call) {
    bool is_text = PyUnicode_Check(source) || PyBytes_Check(source);
    if (!is_text && !PyObject_HasAttrString(as_object(Py_TYPE(source)), "__fspath__")) return mismatch;
    if (out) {
        Object *bytes;
        if (!PyUnicode_FSConverter(source, &bytes)) throw_python_error();
        out->source = call.hold(bytes), out->text = PyBytes_AS_STRING(bytes), out->size = PyBytes_GET_SIZE(bytes);
    }
    return is_text ? cost::conversion : cost::exact;
}

// How many whole units there are, rounded down, and the microseconds that remain.
std::pair<long long, long long> split(long double time, long long unit) {
    time = std::round(time);
    long double units = std::floor(time / unit);
    if (!(std::fabs(units) < 1e15L)) fail(PyExc_OverflowError, "this time is beyond Python's range");
    return {static_cast<long long>(units), static_cast<long long>(time - units * unit)};
}

}  // namespace

double imaginary(const Value &value) { return read_as<double>(&value.size); }

Object *give_complex(double real, double imaginary) { return PyComplex_FromDoubles(real, imaginary); }

const Type complex_number{Kind::other, load_complex, "complex"};
const Type duration{Kind::other, load_duration, "datetime.timedelta"};
const Type time_point{Kind::other, load_time_point, "datetime.datetime"};
const Type path{Kind::other, load_path, "os.PathLike"};

long double microseconds(const Value &value, long double lowest, long double highest) {
    long double time = static_cast<long double>(value.real) + imaginary(value);
    if (!(time >= lowest && time <= highest))
        fail(PyExc_OverflowError, "this time is beyond the range of its C++ type");
    return time;
}

Object *give_duration(long double time) {
    auto [days, rest] = split(time, day);
    return PyObject_CallFunction(imported("datetime", "timedelta"), "LiL", days, 0, rest);
}

Object *give_time_point(long double time) {
    auto [seconds, rest] = split(time, second);
    Ref moment = checked(PyObject_CallMethod(imported("datetime", "datetime"), "fromtimestamp", "L", seconds));
    Ref keywords = checked(Py_BuildValue("{sL}", "microsecond", rest));
    return PyObject_Call(attribute(moment, "replace"), checked(PyTuple_New(0)), keywords);
}

Object *give_path(const char *text, Size size) {
    return PyObject_CallOneArg(imported("pathlib", "Path"), checked(PyUnicode_DecodeFSDefaultAndSize(text, size)));
}

}  // namespace bindsmith
