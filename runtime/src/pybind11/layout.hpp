// Mirrors of the pybind11 structures that hot paths touch. registry.cpp asserts that they match.
#pragma once
#include <functional>
#include <memory>

#include "bindsmith/shared.hpp"
#include "python/python.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

struct Slot;

// pybind11::detail::instance, in the layout that keeps values and holders out of line.
struct Instance {
    PyObject_HEAD void *parts;
    unsigned char *status;
    Slot *slot;  // a word that pybind11 leaves zero in this layout; null until __init__ has run
    Object *weak_references;
    bool owned : 1;
    bool simple_layout : 1;
    bool simple_holder_constructed : 1;
    bool simple_instance_registered : 1;
    bool has_patients : 1;
    bool is_alias : 1;  // makes pybind11 ask for the deleter before it shares the object
};
constexpr unsigned char holder_constructed = 1;  // in `status`
inline Instance &instance_of(Object *object) { return *reinterpret_cast<Instance *>(object); }

// pybind11::smart_holder. `pointer` has no control block until someone needs one.
struct Holder {
    const std::type_info *deleter_type;
    Shared pointer;
    bool is_borrowed : 1;
    bool can_disown : 1;
    bool is_external : 1;
    bool is_populated : 1;
    bool is_disowned : 1;
};

// pybind11::memory::guarded_delete.
struct DeleterSwitch {
    std::weak_ptr<void> python_half;  // the shared_ptr that owns the wrapper, while C++ has one
    alignas(std::function<void(void *)>) unsigned char unused_function[sizeof(std::function<void(void *)>)];
    void *unused_pointer;
    bool uses_function;
    bool armed;
};

// pybind11::detail::value_and_holder, which is also all of a trampoline_self_life_support.
struct Part {
    Object *self;
    Size index;
    const void *info;
    Slot *slot;
};

}  // namespace bindsmith
#pragma GCC visibility pop
