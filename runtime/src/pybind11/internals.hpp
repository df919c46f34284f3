// pybind11's own headers, for the files of this folder alone.
#pragma once
#include "pybind11/registry.hpp"
// It must follow Python.h.
#include <pybind11/pybind11.h>

namespace bindsmith {

namespace py = pybind11;
namespace pd = pybind11::detail;
using py::memory::guarded_delete;

inline pd::instance *as_instance(Object *object) { return reinterpret_cast<pd::instance *>(object); }
inline pd::type_info *as_info(const void *info) { return static_cast<pd::type_info *>(const_cast<void *>(info)); }

}  // namespace bindsmith
