// Numbers, and tuples of a few, are what a loop converts again and again. Those of one signature are rated alike by
// every parameter, so a choice that was made for them can be remembered.
#pragma once
#include "calls/arguments.hpp"

namespace bindsmith {

// From 1 to 10. 0 for anything but a plain number.
[[gnu::always_inline]] inline unsigned class_of_number(Object *item) {
    if (PyFloat_CheckExact(item)) return __builtin_fabs(PyFloat_AS_DOUBLE(item)) <= FLT_MAX;
    long long value;
    if (!PyLong_CheckExact(item) || !read_small_int(item, value)) return 0;
    if (value < 0) return 2 + (value < INT8_MIN) + (value < INT16_MIN);
    return 5 + (value > 1) + (value > INT8_MAX) + (value > UINT8_MAX) + (value > INT16_MAX) + (value > UINT16_MAX);
}

// Four bits for each number and each end of a tuple. 0 if there are others, or too many.
[[gnu::always_inline]] inline Size signature_of(Object *const *items, long count) {
    constexpr unsigned start = 14, end = 15;
    Size signature = 0;
    auto add = [&](unsigned part) { return part && !(signature >> 60) && (signature = signature << 4 | part); };
    for (Object *const *item = items; item != items + count; ++item) {
        bool is_tuple = PyTuple_CheckExact(*item);
        if (!add(is_tuple ? start : class_of_number(*item))) return 0;
        for (Py_ssize_t i = 0; is_tuple && i < PyTuple_GET_SIZE(*item); ++i)
            if (!add(class_of_number(PyTuple_GET_ITEM(*item, i)))) return 0;
        if (is_tuple && !add(end)) return 0;
    }
    return signature;
}

// From that parameter on. A caster may go by a number's exact value.
inline bool asks_no_caster(const Function &function, unsigned first) {
    for (const Overload *each = function.overloads; each != function.overloads + function.count; ++each)
        for (unsigned i = first; i <= each->arity; ++i)
            if (each->parameters[i].type->kind == Kind::by_caster) return false;
    return true;
}

}  // namespace bindsmith
