#include "arrays/keeper.hpp"

#include "containers/element_views.hpp"

namespace bindsmith::arrays {
namespace {

void deallocate_keeper(Object *self) {
    Keeper &keeper = as_keeper(self);
    RuntimeLock lock;
    delete keeper.follower;
    delete keeper.holds;
    delete keeper.exported;
    if (keeper.destruct) destroying([&] { keeper.destruct(keeper.object); });
    if (keeper.allocation) std::free(keeper.allocation);
    if (keeper.elements) std::free(keeper.elements);
    Py_XDECREF(keeper.callers_array);
    Py_XDECREF(keeper.owner);
    containers::free_object(self);
}

[[gnu::cold]] void make_keeper_type() {
    PyType_Slot slots[] = {{Py_tp_dealloc, as_slot(deallocate_keeper)}, {}};
    keeper_type = containers::new_type("cxx.ArrayKeeper", sizeof(Keeper), slots);
}

}  // namespace

// The cycle collector need not know it: it cannot see into a NumPy array either.
Ref new_keeper() {
    if (BINDSMITH_UNLIKELY(!keeper_type)) make_keeper_type();
    Keeper *keeper = check(PyObject_New(Keeper, keeper_type));
    std::memset(&keeper->owner, 0, offsetof(Keeper, small_object) - offsetof(Keeper, owner));
    return Ref(as_object(keeper));
}

void *Keeper::make_room(Size size, Size align) {
    if (size <= sizeof small_object && align <= 16) return object = small_object;
    if (!allocation && !(allocation = std::malloc(size + align))) throw std::bad_alloc();
    return object = containers::aligned(allocation, align);
}

void Keeper::take(const Kept &kept) {
    kept.move(make_room(kept.size, kept.align), kept.from);
    destruct = kept.destruct;
}

}  // namespace bindsmith::arrays
