#include "objects/pool.hpp"

#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"

namespace bindsmith {
namespace {

constexpr Size pool_budget = 4 << 20, largest_pooled_object = 4096;

[[gnu::noinline]] Pooled &allocate_bare(ClassRecord &record) {
    Pooled &pooled = *check(PyObject_GC_New(Pooled, globals->tombstone));
    stop_counting(as_object(&pooled));
    pooled.instance.lay_out_pooled(::new (&pooled.wrapper) Wrapper(record, as_object(&pooled), false));
    return pooled;
}

[[gnu::always_inline]] inline Pooled &take_bare(ClassRecord &record) {
    Pooled *pooled = take_pooled(record, false);
    return pooled ? *pooled : allocate_bare(record);
}

[[gnu::noinline]] void free_pooled(Pooled &pooled, bool has_storage) {
    RuntimeLock lock;
    Wrapper &wrapper = pooled.wrapper;
    wrapper.group.leave();
    wrapper.stop_watching();
    if (wrapper.object()) move_address(wrapper.self, wrapper.object(), nullptr);
    if (has_storage) free_storage(wrapper.type(), wrapper.object());
    if (wrapper.record->last_found == &pooled) wrapper.record->last_found = nullptr;
    PyObject_GC_Del(&pooled);
}

[[gnu::always_inline]] inline void put_back(Pooled &pooled, bool has_storage) {
    if (BINDSMITH_SANITIZED) return free_pooled(pooled, has_storage);  // reuse would hide a use after free
    ClassRecord &record = *pooled.wrapper.record;
    Stock::FreeList &list = has_storage ? stock_of(record).with_storage : stock_of(record).bare;
    if (BINDSMITH_UNLIKELY(list.length >= free_list_allowance)) {
        if (pooled_bytes() >= pool_budget) return free_pooled(pooled, has_storage);
        pooled_bytes() += pooled_size(record, has_storage);
    }
    pooled.wrapper.group.leave();
    ++list.length;
    pooled.next_free = std::exchange(list.first, &pooled);
}

[[gnu::always_inline]] inline void recycle(Wrapper &wrapper, void (*end_object)(void *)) {
    wrapper.recycle();
    if (end_object) destroying([&] { end_object(wrapper.object()); });
}

// For its destructor. Without a GIL, one that is alone takes no turn.
[[gnu::always_inline]] inline bool needs_section(Wrapper &wrapper) {
    return BINDSMITH_UNLIKELY(library.is_armed() || (is_free_threaded && wrapper.group.is_joined()));
}

[[gnu::noinline]] void destroy_wrapper(Wrapper &wrapper) {
    tear_down(wrapper);
    wrapper.stop_watching();
    if (wrapper.extras && wrapper.extras->unfreed) free_storage(wrapper.type(), wrapper.extras->unfreed);
    delete std::exchange(wrapper.extras, nullptr);
    if (has_freed_blocks()) release_freed_blocks();  // the next call may be on a keeper of what the destructor deleted
}

// False if it takes tear_down, since C++ may go on using the object and what that borrows from.
bool recycle_owner(Wrapper &wrapper) {
    using Disposal = Wrapper::Disposal;
    Disposal how = wrapper.disposal();
    if (how == Disposal::handle) {
        recycle(wrapper, wrapper.free_handle);
    } else if (how == Disposal::by_delete && (wrapper.can_disown() || !wrapper.owners())) {
        wrapper.recycle();
        destroying([&] { dispose(*wrapper.record, wrapper.object(), false); });
    } else if ((how == Disposal::share || how == Disposal::control_block) && !wrapper.owners()) {
        destroying([&] { wrapper.recycle_share(); });
    } else {
        return false;
    }
    if (has_freed_blocks()) release_freed_blocks();
    return true;
}

// Where it can, it leaves the instance in pybind11's map, since the next object often has the same address.
[[gnu::noinline, gnu::flatten]] void deallocate_pooled(Pooled &pooled) {
    using Disposal = Wrapper::Disposal;
    Wrapper &wrapper = pooled.wrapper;
    graph->untrack(wrapper);
    if (pooled.instance.has_weak_references()) PyObject_ClearWeakRefs(wrapper.self);
    const Class &type = wrapper.type();
    // A reference to an element has extras for its guard, which needs no tearing down.
    if (wrapper.guard() && wrapper.state() == Wrapper::State::borrowed && !wrapper.has_had_keeper() &&
        wrapper.extras->base_addresses.empty() && !wrapper.extras->thread && !wrapper.has_origin())
        delete std::exchange(wrapper.extras, nullptr);
    bool is_plain = wrapper.is_open() && !wrapper.extras && !wrapper.links() && !wrapper.is_finalized() &&
                    !wrapper.was_deleted() && !(type.flags & Class::releases_gil_to_destroy) &&
                    !(wrapper.is_root() && needs_section(wrapper));
    if (is_plain) wrapper.stop_watching();
    bool keeps_storage = is_plain && wrapper.disposal() == Disposal::in_storage && type.size <= largest_pooled_object;
    if (keeps_storage) recycle(wrapper, type.lifecycle.destruct), wrapper.watch_quietly();
    else if (is_plain && !wrapper.is_root()) wrapper.recycle();
    else if (!is_plain || !recycle_owner(wrapper)) destroy_wrapper(wrapper), wrapper.recycle();
    graph->drop_owners(wrapper);
    if (pooled.instance.has_patients()) clear_patients(wrapper.self);
    if (wrapper.is_finalized()) free_pooled(pooled, false);  // the collector would not finalize it again
    else put_back(pooled, keeps_storage);
}

// An instance of a Python subclass, whose own deallocator has seen to its __dict__ and __slots__, or one that
// pybind11 allocated.
[[gnu::noinline]] void deallocate_unpooled(Object *self) {
    PyTypeObject *type = Py_TYPE(self);
    Instance &instance = instance_of(self);
    if (instance.has_weak_references()) PyObject_GC_UnTrack(self), PyObject_ClearWeakRefs(self);
    if (!sole_base_of(type) || !instance.main_holder() || instance.has_patients())
        return globals->instance_base->tp_dealloc(self);
    PyObject_GC_UnTrack(self);
    on_instance_freed(*instance.main_holder());
    PyMem_Free(instance.first_holder());
    type->tp_free(self);
    Py_DECREF(type);
}

inline bool has_more(Pooled &pooled) {
    return pooled.wrapper.extras || pooled.instance.has_weak_references() || pooled.instance.has_patients();
}

[[gnu::always_inline]] inline bool is_simple_value(Wrapper &wrapper) {
    return wrapper.state() == Wrapper::State::owned && wrapper.disposal() == Wrapper::Disposal::in_storage &&
           !wrapper.is_tracked() && !wrapper.is_watched() && wrapper.record->is_simple &&
           !(is_free_threaded && wrapper.group.is_joined()) &&
           !(wrapper.type().lifecycle.destruct && BINDSMITH_UNLIKELY(library.is_armed()));
}

// These two are apart from `deallocate`, so that it need save no registers for a value without a destructor.

[[gnu::noinline, gnu::flatten]] void deallocate_value(Pooled &pooled) {
    if (BINDSMITH_UNLIKELY(pooled.wrapper.was_freed())) return deallocate_pooled(pooled);  // see watch_quietly
    recycle(pooled.wrapper, pooled.wrapper.type().lifecycle.destruct);
    put_back(pooled, true);
}

[[gnu::noinline, gnu::flatten]] void deallocate_reference(Pooled &pooled) {
    Wrapper &wrapper = pooled.wrapper;
    if (wrapper.is_watched()) wrapper.stop_watching();
    wrapper.recycle();
    graph->untrack(wrapper);
    graph->drop_owners(wrapper);
    put_back(pooled, false);
}

}  // namespace

Pooled *Fresh::allocate(ClassRecord &record) {
    Pooled &pooled = take_bare(record);
    try {
        pooled.wrapper.reserve(allocate_storage(*record.type));
    } catch (...) {
        free_pooled(pooled, false);
        throw;
    }
    return &pooled;
}

void Fresh::discard(Pooled &pooled) { free_pooled(pooled, true); }

void Fresh::complete(Wrapper &wrapper) {
    const Class &type = wrapper.type();
    wrapper.register_bases();
    wrapper.complete_ownership();
    if (holds_python(type)) graph->track(wrapper);
    // Every object of exactly one class has its bases at the same offsets, so this one speaks for all.
    wrapper.record->is_simple = wrapper.disposal() == Wrapper::Disposal::in_storage && !wrapper.extras &&
                                type.size <= largest_pooled_object && !(type.flags & Class::releases_gil_to_destroy) &&
                                !holds_python(type);
    if (globals->scopes) add_to_scope(wrapper);
}

Wrapper &new_wrapper(ClassRecord &record, void *object) {
    Pooled &pooled = take_bare(record);
    pooled.wrapper.borrow(object);
    if (BINDSMITH_UNLIKELY(record.has_plain_base)) pooled.wrapper.register_bases();
    revive(pooled, *record.type);
    return pooled.wrapper;
}

void on_instance_freed(Holder &holder) {
    RuntimeLock lock;
    Wrapper &wrapper = as_wrapper(holder);
    instance_of(wrapper.self).forget_main_holder();
    destroy_wrapper(wrapper);
    wrapper.group.leave();
}

// The two common cases are a value that keeps nothing alive, and a reference that keeps only its owners.
[[gnu::flatten]] void deallocate(Object *self) {
    auto &pooled = *reinterpret_cast<Pooled *>(self);
    if (BINDSMITH_UNLIKELY(!pooled.instance.is_pooled())) return deallocate_unpooled(self);
    Wrapper &wrapper = pooled.wrapper;
    set_type(self, globals->tombstone);
#if defined(Py_GIL_DISABLED) && !BINDSMITH_THREAD_SANITIZED  // which cannot see the order that Python's counts give
    // No other thread can reach such a value, or has anything left to do with it.
    if (Thread &thread = this_thread(); wrapper.group.home == &thread && has_stock(thread, *wrapper.record) &&
                                        !has_more(pooled) && is_simple_value(wrapper) && !wrapper.was_freed())
        return recycle(wrapper, wrapper.type().lifecycle.destruct), put_back(pooled, true);
#endif
    if (is_free_threaded) PyObject_GC_UnTrack(self);  // the collector may run while this waits for the lock
    RuntimeLock lock;
    if (BINDSMITH_UNLIKELY(has_more(pooled))) return deallocate_pooled(pooled);
    if (is_simple_value(wrapper)) {
        if (wrapper.type().lifecycle.destruct || wrapper.group.is_joined()) return deallocate_value(pooled);
        return wrapper.recycle(), put_back(pooled, true);
    }
    if (wrapper.state() != Wrapper::State::borrowed || wrapper.links() || wrapper.is_finalized())
        return deallocate_pooled(pooled);
    deallocate_reference(pooled);
}

}  // namespace bindsmith
