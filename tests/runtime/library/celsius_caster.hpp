#pragma once
#include <pybind11/pybind11.h>

#include "calls.hpp"

template <> struct pybind11::detail::type_caster<lab::Celsius> {
    PYBIND11_TYPE_CASTER(lab::Celsius, const_name("float"));

    bool load(handle source, bool convert) {
        make_caster<double> number;
        return number.load(source, convert) && (value = {number}, true);
    }
    static handle cast(lab::Celsius temperature, return_value_policy, handle) {
        return PyFloat_FromDouble(temperature.degrees);
    }
};
