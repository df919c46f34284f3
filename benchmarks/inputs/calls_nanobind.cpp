#include <nanobind/nanobind.h>
#include <nanobind/operators.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/trampoline.h>

#include "calls.hpp"

namespace nb = nanobind;
using namespace nb::literals;

struct PythonShape : Shape {
    NB_TRAMPOLINE(Shape, 1);
    int sides(int scale) const override { NB_OVERRIDE(sides, scale); }
};

NB_MODULE(calls_nanobind, m) {
    nb::class_<Vec>(m, "Vec")
        .def(nb::init<double, double>(), "x"_a, "y"_a)
        .def_rw("x", &Vec::x)
        .def_rw("y", &Vec::y)
        .def("norm", &Vec::norm)
        .def("dot", &Vec::dot, "other"_a)
        .def("scaled", &Vec::scaled, "factor"_a)
        .def(nb::self + nb::self)
        .def(nb::self == nb::self)
        .def(nb::self *= double(), nb::rv_policy::none);
    m.def("noop", &noop);
    m.def("add", &add, "a"_a, "b"_a);
    m.def("pick", nb::overload_cast<const Vec &>(&pick));
    m.def("pick", nb::overload_cast<int, int>(&pick));
    m.def("pick", nb::overload_cast<bool>(&pick));
    m.def("pick", nb::overload_cast<double>(&pick));

    nb::class_<Named>(m, "Named").def(nb::init<int>()).def("copy", &Named::copy);
    nb::class_<Holder>(m, "Holder")
        .def(nb::init<>())
        .def("get", &Holder::get, nb::rv_policy::reference_internal)
        .def("on_heap", &Holder::on_heap, nb::rv_policy::reference_internal);

    m.def("length", &length, "text"_a);
    m.def("initial", &initial, "text"_a);
    m.def("echo", &echo, "text"_a);
    nb::enum_<Color>(m, "Color").value("red", Color::red).value("green", Color::green);
    m.def("number_of", &number_of, "color"_a);
    m.def("favorite", &favorite);
    m.def("twice", &twice, "value"_a.none());
    m.def("offset", &offset, "a"_a, "b"_a = 2, "c"_a = 3.0);
    m.def("apply", &apply, "function"_a, "value"_a);
    nb::class_<Shape, PythonShape>(m, "Shape").def(nb::init<>()).def("sides", &Shape::sides);
    m.def("sides_of", &sides_of, "shape"_a);
    m.def("fail", &fail);
}
