// How wrappers gain, pass on and lose their objects.
#pragma once
#include "lifetimes/links.hpp"
#include "objects/objects.hpp"
#include "pybind11/registry.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- shells.cpp ----

void *allocate_storage(const Class &);
void free_storage(const Class &, void *);
// A live wrapper that borrows `object` from nothing yet.
Slot &new_wrapper(ClassRecord &, void *object);
// The same in the part of an instance that Python has allocated.
Slot &install(const Part &, ClassRecord &, void *object);
Part part_to_initialize(Object *self, const ClassRecord &);         // TypeError unless __init__ may run
void move_address(Object *self, const void *from, const void *to);  // in the map; either may be null
// The first result of `match(Object *)` that is not null, among the live wrappers at an address.
template <class Match> [[gnu::always_inline]] inline auto find_instance(const void *address, const Match &match)
    -> decltype(match(nullptr)) {
    for (auto it = instance_map->find(address); it != instance_map->end() && it->first == address; ++it)
        if (auto found = Py_REFCNT(it->second) > 0 ? match(it->second) : nullptr) return found;
    return nullptr;
}
void set_address(Slot &, void *object);  // null: it is found no more
void deallocate(Object *);

// ---- subclasses.cpp ----

inline ClassRecord *sole_base_of(PyTypeObject *type) {
    return Py_IS_TYPE(type, state->metaclass) ? reinterpret_cast<BoundType *>(type)->sole_base : nullptr;
}
void adapt_subclass(const Part &, ClassRecord &);  // an instance of it is being initialised
void deallocate_layout(Object *);                  // of any instance that is no Shell

// ---- ownership.cpp ----

void own(Slot &);  // the object was made by `new`, or brings one count
void own_shared(Slot &, Shared);
void own_stored(Slot &);          // it was built in allocate_storage()
void give_control_block(Slot &);  // ends `lazy`
// With `remains`, the memory is left there for free_storage, where the runtime is what frees it.
void dispose(const ClassRecord &, void *object, bool is_stored, void **remains = nullptr);
void drop_share(Shared &, void **remains);
void require_sole_owner(Slot &, const char *action);
void relinquish(Slot &);     // C++ owns the object now; the wrapper borrows it, or a Python subclass lives on with it
void forget_object(Slot &);  // C++ is deleting it, whoever owned it
void reclaim(Slot &);        // a Python subclass comes back
Shared share_python_half(Slot &);
void keep_weakly_held_halves();
bool is_shared_with_cpp(const Slot &);
Slot *slot_holding(const Value &);  // null if it is a hand-written class's
inline Part &life_support_of(Overrider &overrider) { return *reinterpret_cast<Part *>(overrider.life_support); }

// ---- orphans.cpp ----

// The links must outlast the wrapper, because C++ has the object: until `object` expires, or else for good.
void orphan_links(Slot &, std::weak_ptr<void> object);
// An argument is moved to C++, or shared with it. When its call returns, the receiver takes over a moved one's links.
void note_transfer(const Value &argument, Slot &, bool is_moved);
void finish_transfers(const Value *values, Object *keeper);

// ---- closing.cpp ----

// Ends the wrapper's hold on its object, and then on all that the object needed.
void empty(Slot &);
void mark_destroyed(Slot &);  // C++ has deleted the object
bool is_exported(Slot &);     // it, or a borrower, is pinned
void resume_closing(Slot &);
void close_waiting();
int traverse(Object *, visitproc, void *argument);
void finalize(Object *);

// ---- scopes.cpp and addresses.cpp ----

void add_to_scope(Slot &);
Class &address_class();

}  // namespace bindsmith
#pragma GCC visibility pop
