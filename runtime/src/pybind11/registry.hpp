// The runtime's dealings with pybind11, in terms that need none of its headers.
#pragma once
#include <unordered_map>

#include "classes/records.hpp"
#include "pybind11/layout.hpp"

namespace bindsmith {

// ---- registry.cpp ----

// A pointer that all modules of this layout share, null at first. Nothing else here works before the first call.
void *&shared_data(const char *name);
PyTypeObject *registry_instance_base();
PyTypeObject *registry_metaclass();
void prepare_registry(PyTypeObject *tombstone);  // once for the process

void *register_class(const Class &, Size holder_size);
void register_enum(const Enum &);
void forget_subclass(PyTypeObject *);

ValueAndHolder find_holder(Object *self, const void *info);  // `self` is null if it has none of exactly that class
DeleterSwitch *registry_deleter(const Shared &);             // null unless pybind11 made the control block
ValueAndHolder *dummy_life_support();                        // for pybind11 to take an object that has no trampoline
void add_patient(Object *nurse, Object *patient);
void clear_patients(Object *nurse);

// For the exception in flight: those that hand-written modules have registered, false if none takes it; or all.
bool run_custom_translators();
void run_translators();

// ---- foreign.cpp: classes that a hand-written module derives from ours ----

const void *foreign_class(const std::type_info &, PyTypeObject *base);
void *load_foreign(Object *, const Class &);
Object *give_foreign(const void *info, void *object, bool owned, const Shared *owner = nullptr);
Shared share_foreign(const Value &);  // empty if the share must own the instance instead
void disown_foreign(const Value &);
ValueAndHolder *foreign_life_support(Object *self, void *object);

// ---- pybind11's map from addresses to instances ----

using InstanceMap = std::unordered_multimap<const void *, Object *>;
std::vector<Object *> live_instances();  // as by is_alive

#ifdef Py_GIL_DISABLED  // the map is in shards, each with a lock

void move_address(Object *self, const void *from, const void *to);
std::vector<Object *> instances_at(const void *address);

template <class Match> auto find_instance(const void *address, const Match &match) -> decltype(match(nullptr)) {
    for (Object *self : instances_at(address))
        if (auto found = match(self)) return found;
    return nullptr;
}

#else

inline InstanceMap *instance_map;

// Either address may be null.
[[gnu::noinline]] inline void move_address(Object *self, const void *from, const void *to) {
    static auto &spare = *new InstanceMap::node_type;
    if (from)
        for (auto it = instance_map->find(from); it != instance_map->end() && it->first == from; ++it) {
            if (it->second != self) continue;
            spare = instance_map->extract(it);
            break;
        }
    if (to && spare) spare.key() = to, spare.mapped() = self, instance_map->insert(std::move(spare));
    else if (to) instance_map->emplace(to, self);
}

// The first result of `match(Object *)` that is not null, among the live instances at an address.
template <class Match> [[gnu::always_inline]] inline auto find_instance(const void *address, const Match &match)
    -> decltype(match(nullptr)) {
    for (auto it = instance_map->find(address); it != instance_map->end() && it->first == address; ++it)
        if (auto found = is_alive(it->second) ? match(it->second) : nullptr) return found;
    return nullptr;
}

#endif

// ---- What pybind11 calls, defined by the folders above ----

void on_instance_made(Object *self, Holder::Smart *given);  // by a hand-written module; `given` may be null
void on_instance_freed(Holder &);
// `holder` is null if the pointer has a control block, since it may then be in a hand-written class's holder.
DeleterSwitch *on_deleter_wanted(const Shared &, Holder *holder);
// Called just before pybind11 takes an object for a unique_ptr, and just before it gives one back.
ValueAndHolder *on_life_support_wanted(void *object);

}  // namespace bindsmith
