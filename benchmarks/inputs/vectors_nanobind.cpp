#include <nanobind/nanobind.h>
#include <nanobind/stl/bind_vector.h>
#include <nanobind/stl/vector.h>

#include "vectors.hpp"

NB_MAKE_OPAQUE(std::vector<int>)

NB_MODULE(vectors_nanobind, module) {
    nanobind::bind_vector<std::vector<int>>(module, "IntVector");
    module.def("restock", vectors::restock).def("count", vectors::count).def("fetch", vectors::fetch);
}
