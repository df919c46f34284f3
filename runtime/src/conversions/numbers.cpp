// Integers, floats and bools.
#include <cfloat>
#include <cstdint>

#include "calls/call.hpp"
#include "lifetimes/wrapper.hpp"

namespace bindsmith {
namespace {

bool is_numpy(Object *source, const char *prefix) {
    const char *name = Py_TYPE(source)->tp_name;
    return name[0] == 'n' && !std::strncmp(name, "numpy.", 6) && !std::strncmp(name + 6, prefix, std::strlen(prefix));
}

// What it costs to read `source` as a whole number. As in C++, a scoped enum is not one.
Cost rate_whole_number(Object *source) {
    if (PyLong_CheckExact(source)) return cost::exact;
    if (PyLong_Check(source))
        return as_object(Py_TYPE(source)->tp_base) == globals->scoped_enum ? mismatch : cost::promotion;
    if (is_numpy(source, "bool")) return cost::promotion;
    // A class's conversion operator is a last resort; a NumPy integer is all but an int.
    if (PyIndex_Check(source))
        return PySequence_Check(source) || wrapper_of(source) ? cost::constructor : cost::promotion / 2;
    return mismatch;
}

// An object that offers a conversion may still refuse it. Any other error, such as Ctrl-C, goes on.
Cost refuse_conversion() {
    for (Object *refusal : {PyExc_TypeError, PyExc_ValueError, PyExc_OverflowError, PyExc_RuntimeError})
        if (PyErr_ExceptionMatches(refusal)) return PyErr_Clear(), mismatch;
    throw_python_error();
}

Cost load_integer(const Type &type, Object *source, Value *out, Call &) {
    Cost rating = PyLong_CheckExact(source) ? cost::exact : rate_whole_number(source);
    if (rating == mismatch) return mismatch;
    Ref converted;
    if (!PyLong_Check(source)) {
        converted = Ref(is_numpy(source, "bool") ? PyNumber_Long(source) : PyNumber_Index(source));
        if (!(source = converted)) return refuse_conversion();
    }
    int overflow = 0;
    long long value;
    if (read_small_int(source, value)) {
        if (!holds(type.kind, value)) return mismatch;
    } else if (type.kind == Kind::uint64) {
        value = PyLong_AsUnsignedLong(source);
        if (value == -1 && PyErr_Occurred()) return refuse_conversion();
    } else if (value = PyLong_AsLongLongAndOverflow(source, &overflow); overflow || !holds(type.kind, value)) {
        return mismatch;
    }
    if (out) out->integer = value;
    return rating;
}

Cost load_real(const Type &type, Object *source, Value *out, Call &) {
    Cost rating = cost::exact;
    double value;
    if (PyFloat_Check(source)) {
        value = PyFloat_AS_DOUBLE(source);
    } else if (long long small; PyLong_CheckExact(source) && read_small_int(source, small)) {
        value = small, rating = cost::conversion + (type.kind == Kind::float32 ? cost::slight : 0);
    } else {
        PyNumberMethods *methods = Py_TYPE(source)->tp_as_number;
        Cost whole = rate_whole_number(source);
        bool is_real = whole == mismatch && methods && methods->nb_float && !PyLong_Check(source);
        if (whole == mismatch && (!is_real || PyComplex_Check(source) || is_numpy(source, "c") ||
                                  PyUnicode_Check(source) || PyBytes_Check(source)))
            return mismatch;
        value = PyFloat_AsDouble(source);
        if (value == -1 && PyErr_Occurred()) return refuse_conversion();
        rating = !is_real ? whole + cost::conversion : wrapper_of(source) ? cost::constructor : cost::promotion;
        if (type.kind == Kind::float32) rating += cost::slight;
    }
    // From this value on, rounding to a float gives infinity.
    if (type.kind == Kind::float32 && __builtin_fabs(value) >= 0x1.ffffffp127 && __builtin_isfinite(value))
        return mismatch;
    if (out) out->real = value;
    return rating;
}

Cost load_boolean(const Type &, Object *source, Value *out, Call &) {
    long long value = source == Py_True;
    Cost rating = cost::exact;
    if (PyLong_CheckExact(source))
        rating = read_small_int(source, value) && (value == 0 || value == 1) ? cost::reluctant : mismatch;
    else if (is_numpy(source, "bool")) rating = cost::slight, value = check(PyObject_IsTrue(source));
    else if (!PyBool_Check(source)) return mismatch;
    if (out) out->integer = value;
    return rating;
}

unsigned long long read_bits(const void *address, Size size, bool is_signed) {
    switch (size) {
    case 1: return is_signed ? read_as<std::int8_t>(address) : read_as<std::uint8_t>(address);
    case 2: return is_signed ? read_as<std::int16_t>(address) : read_as<std::uint16_t>(address);
    case 4: return is_signed ? read_as<std::int32_t>(address) : std::int64_t{read_as<std::uint32_t>(address)};
    default: return read_as<std::uint64_t>(address);
    }
}

}  // namespace

const Type boolean{Kind::boolean, load_boolean, "bool"};
const Type int8{Kind::int8, load_integer, "int (int8)"}, uint8{Kind::uint8, load_integer, "int (uint8)"};
const Type int16{Kind::int16, load_integer, "int (int16)"}, uint16{Kind::uint16, load_integer, "int (uint16)"};
const Type int32{Kind::int32, load_integer, "int (int32)"}, uint32{Kind::uint32, load_integer, "int (uint32)"};
const Type int64{Kind::int64, load_integer, "int (int64)"}, uint64{Kind::uint64, load_integer, "int (uint64)"};
const Type float32{Kind::float32, load_real, "float (float32)"}, float64{Kind::float64, load_real, "float"};

Object *give_bool(bool value) { return regain_python(), Py_NewRef(value ? Py_True : Py_False); }
Object *give_signed(long long value) { return regain_python(), new_int(value); }
Object *give_unsigned(unsigned long long value) {
    return regain_python(), value <= INT64_MAX ? new_int(value) : PyLong_FromUnsignedLongLong(value);
}
Object *give_real(double value) { return regain_python(), PyFloat_FromDouble(value); }

Size scalar_size(const Type &type) {
    static constexpr unsigned char sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return type.kind == Kind::enumeration ? static_cast<const Enum &>(type).size : sizes[static_cast<int>(type.kind)];
}

Object *read_scalar(const Type &type, const void *address) {
    switch (type.kind) {
    case Kind::float64: return PyFloat_FromDouble(read_as<double>(address));
    case Kind::float32: return PyFloat_FromDouble(read_as<float>(address));
    case Kind::int32: return new_int(read_as<std::int32_t>(address));
    case Kind::boolean: return give_bool(read_as<std::uint8_t>(address));
    case Kind::uint64: return give_unsigned(read_as<std::uint64_t>(address));
    case Kind::enumeration: {
        auto &enumeration = static_cast<const Enum &>(type);
        return give_enum(enumeration, read_bits(address, enumeration.size, enumeration.flags & Enum::is_signed));
    }
    default: return give_signed(read_bits(address, scalar_size(type), type.kind <= Kind::int64));
    }
}

void write_scalar(const Type &type, void *address, const Value &value) {
    if (type.kind == Kind::float64) return write_as(address, value.real);
    if (type.kind == Kind::float32) return write_as<float>(address, value.real);
    switch (scalar_size(type)) {
    case 1: return write_as<std::uint8_t>(address, value.integer);
    case 2: return write_as<std::uint16_t>(address, value.integer);
    case 4: return write_as<std::uint32_t>(address, value.integer);
    default: return write_as(address, value.integer);
    }
}

long long checked_bits(const Value &value, unsigned width, bool is_signed) {
    long long rest = width >= 64 ? 0 : value.integer >> (width - is_signed);
    if (rest != 0 && !(is_signed && rest == -1))
        fail(PyExc_OverflowError, "%lld does not fit in a bit-field of %u bits", value.integer, width);
    return value.integer;
}

Size checked_index(const Value &value, Size size) {
    Size index = value.integer < 0 ? size + value.integer : value.integer;
    if (index >= size) fail(PyExc_IndexError, "index %lld is out of range for a size of %zu", value.integer, size);
    return index;
}

void fail_division() { fail(PyExc_ZeroDivisionError, "division by zero"); }
void fail_quotient() { fail(PyExc_OverflowError, "the quotient may not fit in 64 bits"); }

}  // namespace bindsmith
