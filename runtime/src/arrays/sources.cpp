#include "arrays/sources.hpp"

#include "arrays/dlpack.hpp"
#include "containers/storage.hpp"
#include "module/stand_ins.hpp"

namespace bindsmith::arrays {
namespace {

constexpr unsigned signed_integers = set_of(Number::int8, Number::int16, Number::int32, Number::int64);
constexpr unsigned integers =
    signed_integers | set_of(Number::boolean, Number::uint8, Number::uint16, Number::uint32, Number::uint64);
constexpr unsigned reals = set_of(Number::float16, Number::float32, Number::float64);
constexpr unsigned complexes = set_of(Number::complex64, Number::complex128);

int family_of(Number number) { return has(integers, number) ? 0 : has(reals, number) ? 1 : 2; }

// Whether `to`, of the same family, holds every value.
bool is_widening(Number from, Number to) {
    if (from == Number::boolean || from == to) return true;
    return size_of(to) > size_of(from) && (has(signed_integers, to) || !has(signed_integers, from));
}

bool is_plain_sequence(Object *object) { return PyList_CheckExact(object) || PyTuple_CheckExact(object); }

// Reads nested lists of plain ints and floats, in a tenth of the time that NumPy takes for a short one.
template <class T> struct ListReader {
    const Strided &shape;
    T *next;
    bool has_real = false;

    bool read(Object *item, int axis) {
        if (axis == shape.rank) {
            if (containers::read_plain(item, *next)) return has_real = std::is_floating_point_v<T>, ++next, true;
            long long integer;
            bool is_integer = std::is_floating_point_v<T> && PyLong_CheckExact(item) && read_small_int(item, integer);
            return is_integer && (*next++ = integer, true);
        }
        if (!is_plain_sequence(item)) return false;
        ObjectLock lock(item);
        for (long i = 0; Py_SIZE(item) == shape.shape[axis]; ++i) {
            if (i == shape.shape[axis]) return true;
            if (!read(PySequence_Fast_GET_ITEM(item, i), axis + 1)) return false;
        }
        return false;
    }
};

template <class T> bool read_list(Object *given, Number number, Source &source, Call &call) {
    Strided &elements = source.elements;
    elements.number = number, elements.rank = 0;
    long count = 1;
    for (Object *first = given; first && is_plain_sequence(first); ++elements.rank) {
        ObjectLock lock(first);
        if (elements.rank == most_axes || __builtin_mul_overflow(count, Py_SIZE(first), &count)) return false;
        elements.shape[elements.rank] = Py_SIZE(first);
        first = Py_SIZE(first) ? PySequence_Fast_GET_ITEM(first, 0) : nullptr;
    }
    if (count > PY_SSIZE_T_MAX / long(2 * sizeof(T))) return false;
    elements.set_dense_strides(false);
    ListReader<T> reader{elements, static_cast<T *>(elements.data = call.allocate(count * sizeof(T)))};
    if (!reader.read(given, 0)) return false;
    Number natural = reader.has_real || !count ? Number::float64 : Number::int64;
    source.array = nullptr, source.is_addressable = true, source.is_callers = false;
    source.cost = cost::conversion + (count ? choose_cast(natural, set_of(number)).cost : 0);
    return true;
}

bool read_plain_list(const ArrayType &type, Object *given, Source &source, Call &call) {
    bool is_flat = !PyList_CheckExact(given) && !(PyTuple_CheckExact(given) && Py_SIZE(given) &&
                                                  is_plain_sequence(PyTuple_GET_ITEM(given, 0)));
    if (type.flags & ArrayType::lone && is_flat && has(type.numbers, Number::float64)) {
        if (!read_list<double>(given, Number::float64, source, call)) return false;
        if (!source.elements.rank) source.elements.rank = source.elements.shape[0] = source.elements.strides[0] = 1;
        return source.cost = cost::reluctant, true;
    }
    if (!is_plain_sequence(given)) return false;
    switch (type.numbers) {
    case set_of(Number::float64): return read_list<double>(given, Number::float64, source, call);
    case set_of(Number::float32): return read_list<float>(given, Number::float32, source, call);
    case set_of(Number::int32): return read_list<std::int32_t>(given, Number::int32, source, call);
    default: return false;
    }
}

bool has_method(Object *object, const char *name) { return PyObject_HasAttrString(as_object(Py_TYPE(object)), name); }

// A buffer or a tensor is read in place. `__array__` might give a copy, so it only serves for reading.
Ref to_ndarray(Object *given, bool &is_in_place) {
    is_in_place = true;
    if (Wrapper *wrapper = wrapper_of(given); wrapper && wrapper->type().flags & Class::is_array)
        return any_to_ndarray(array_of(given));
    if (PyObject_CheckBuffer(given)) {
        if (Ref view{PyMemoryView_FromObject(given)}) return any_to_ndarray(view);
        PyErr_Clear();
    }
    if (!is_plain_sequence(given) && has_method(given, "__dlpack__")) return ndarray_from_dlpack(given);
    is_in_place = false;
    bool is_sequence = PySequence_Check(given) && !(Py_TYPE(given)->tp_flags & Py_TPFLAGS_MAPPING);
    return is_sequence || has_method(given, "__array__") ? any_to_ndarray(given) : Ref();
}

}  // namespace

[[gnu::noinline]] bool read_other_source(const ArrayParameter &row, Object *given, Source &source, Call &call,
                                         Ref *error) {
    const ArrayType &type = *row.maker->type;
    if (given == Py_None || PyUnicode_Check(given)) return false;
    bool is_number = PyNumber_Check(given) && !PySequence_Check(given) && !has_method(given, "__dlpack__");
    if (is_number && type.flags & ArrayType::lone && !PyLong_CheckExact(given) && !PyComplex_Check(given))
        if (Object *real = wrapper_of(given) ? nullptr : PyNumber_Float(given)) given = call.hold(real);
    PyErr_Clear();
    if (read_plain_list(type, given, source, call)) return true;
    bool is_in_place;
    Ref array = to_ndarray(given, is_in_place);
    if (!array && PyErr_Occurred()) {
        if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError)) throw_python_error();
        if (Ref raised = take_error(); error) *error = std::move(raised);
    }
    if (!array || !as_ndarray(array).rank || as_ndarray(array).rank > most_axes) return false;
    source.read(call.hold(array.release()));
    source.is_callers &= is_in_place;
    source.cost = is_in_place ? 2 * cost::slight : cost::conversion;
    return true;
}

[[gnu::noinline]] Cast choose_cast(Number from, unsigned numbers) {
    Cast best{Number::other, mismatch};
    for (unsigned left = from == Number::other ? 0 : numbers; left; left &= left - 1) {
        auto to = Number(__builtin_ctz(left));
        int steps = family_of(to) - family_of(from);
        if (steps < 0) continue;
        // The narrowest that holds every value, or else the widest.
        Cost cost = to == from                      ? cost::exact
                    : !steps && is_widening(from, to) ? cost::promotion + size_of(to)
                                                      : cost::conversion + 32 * steps + 32 - size_of(to);
        if (cost < best.cost) best = {to, cost};
    }
    return best;
}

[[gnu::noinline]] void apply_cast(Source &source, Number to, Call &call) {
    Strided &elements = source.elements;
    Object *cast = call.hold(cast_ndarray(source.array, to).release());
    if (has(integers, to) && !is_widening(elements.number, to) && count_of(elements)) {
        Ref are_equal = checked(PyObject_RichCompare(cast, source.array, Py_EQ));
        if (!check(PyObject_IsTrue(checked(PyObject_CallMethod(are_equal, "all", nullptr)))))
            fail(PyExc_OverflowError, "an element of the array is out of range for %s", name_of(to));
    }
    source.read(cast);
    source.is_callers = false;
}

}  // namespace bindsmith::arrays
