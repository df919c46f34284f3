#include <pybind11/stl.h>
#include <pybind11/stl_bind.h>

#include "vectors.hpp"

PYBIND11_MAKE_OPAQUE(std::vector<int>)

PYBIND11_MODULE(vectors_pybind11, module) {
    pybind11::bind_vector<std::vector<int>>(module, "IntVector", pybind11::buffer_protocol());
    module.def("restock", vectors::restock).def("count", vectors::count).def("fetch", vectors::fetch);
}
