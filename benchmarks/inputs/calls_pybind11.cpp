#include <pybind11/functional.h>
#include <pybind11/operators.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "calls.hpp"

namespace py = pybind11;
using namespace py::literals;

struct PythonShape : Shape {
    int sides(int scale) const override { PYBIND11_OVERRIDE(int, Shape, sides, scale); }
};

PYBIND11_MODULE(calls_pybind11, m) {
    py::class_<Vec>(m, "Vec")
        .def(py::init<double, double>(), "x"_a, "y"_a)
        .def_readwrite("x", &Vec::x)
        .def_readwrite("y", &Vec::y)
        .def("norm", &Vec::norm)
        .def("dot", &Vec::dot, "other"_a)
        .def("scaled", &Vec::scaled, "factor"_a)
        .def(py::self + py::self)
        .def(py::self == py::self)
        .def(py::self *= double());
    m.def("noop", &noop);
    m.def("add", &add, "a"_a, "b"_a);
    m.def("pick", py::overload_cast<const Vec &>(&pick));
    m.def("pick", py::overload_cast<int, int>(&pick));
    m.def("pick", py::overload_cast<bool>(&pick));
    m.def("pick", py::overload_cast<double>(&pick));

    py::class_<Named>(m, "Named").def(py::init<int>()).def("copy", &Named::copy);
    py::class_<Holder>(m, "Holder")
        .def(py::init<>())
        .def("get", &Holder::get, py::return_value_policy::reference_internal)
        .def("on_heap", &Holder::on_heap, py::return_value_policy::reference_internal);

    m.def("length", &length, "text"_a);
    m.def("initial", &initial, "text"_a);
    m.def("echo", &echo, "text"_a);
    py::enum_<Color>(m, "Color").value("red", Color::red).value("green", Color::green);
    m.def("number_of", &number_of, "color"_a);
    m.def("favorite", &favorite);
    m.def("twice", &twice, "value"_a);
    m.def("offset", &offset, "a"_a, "b"_a = 2, "c"_a = 3.0);
    m.def("apply", &apply, "function"_a, "value"_a);
    py::class_<Shape, PythonShape>(m, "Shape").def(py::init<>()).def("sides", &Shape::sides);
    m.def("sides_of", &sides_of, "shape"_a);
    m.def("fail", &fail);
}
