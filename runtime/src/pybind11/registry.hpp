// The runtime's dealings with pybind11, in terms that need none of its headers.
#pragma once
#include <unordered_map>

#include "objects/slot.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- What registry.cpp provides ----

void *&shared_data(const char *key);
PyTypeObject *registry_instance_base();
PyTypeObject *registry_metaclass();
void prepare_registry(PyTypeObject *tombstone);  // once for the process

void *register_class(const Class &);
void register_enum(const Enum &);
void forget_subclass(PyTypeObject *);

// pybind11's map from addresses to wrappers.
using InstanceMap = std::unordered_multimap<const void *, Object *>;
extern InstanceMap *instance_map;

Part part_of(Object *self, const void *info);  // `self` is null if it has no part of exactly that class
DeleterSwitch *registry_deleter(const Shared &);
void add_patient(Object *nurse, Object *patient);
void clear_patients(Object *nurse);

bool has_custom_translators();
void run_translators();

// Classes that a hand-written module derives from ours.
const void *foreign_class(const std::type_info &, PyTypeObject *base);
void *load_foreign(Object *, const Class &);
Object *give_foreign(const void *info, void *object, bool owned, const Shared *owner = nullptr);
Shared share_foreign(const Value &);  // empty if C++ must own the wrapper instead
void disown_foreign(const Value &);
Part *foreign_life_support(Object *self, void *object);

// ---- What pybind11 calls ----

void install_given(Object *self, Holder *given);  // a hand-written module made the wrapper; `given` may be null
void release_part(Slot &);
DeleterSwitch *deleter_for_registry(const Shared &);
Part *life_support_for_registry(void *object);

}  // namespace bindsmith
#pragma GCC visibility pop
