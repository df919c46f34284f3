// Allocates, registers and recycles wrappers.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

#if defined(__SANITIZE_ADDRESS__)
constexpr bool recycles = false;  // reuse would hide what the sanitizer looks for
#elif defined(__has_feature)
constexpr bool recycles = !__has_feature(address_sanitizer);
#else
constexpr bool recycles = true;
#endif
constexpr Size spare_budget = 4 << 20, largest_spare = 4096;
constexpr unsigned fresh_flags = Slot::owning | Slot::lazy | Slot::stored | Slot::in_shell;

bool is_overaligned(const Class &type) { return type.align > __STDCPP_DEFAULT_NEW_ALIGNMENT__; }

Shell *new_shell(ClassRecord &record) {
    Shell *shell = check(PyObject_GC_New(Shell, state->tombstone));
    Object *self = as_object(shell);
    self->ob_refcnt = 0;
    Instance &instance = shell->instance;
    std::memset(&instance.parts, 0, sizeof instance - offsetof(Instance, parts));
    instance.parts = instance.slot =
        ::new (&shell->slot) Slot{nullptr, {}, &record, self, Slot::in_shell, nullptr, nullptr, nullptr};
    instance.status = &shell->status;
    shell->status = holder_constructed;
    shell->first_owner.source = nullptr;
    return shell;
}

[[gnu::noinline]] void free_shell(Shell &shell) {
    Slot &slot = shell.slot;
    if (slot.value) move_address(slot.self, slot.value, nullptr);
    if (slot.flags & Slot::stored) free_storage(*slot.record->type, slot.value);
    PyObject_GC_Del(&shell);
}

inline void keep_spare(Shell &shell, bool stored) {
    ClassRecord &record = *shell.slot.record;
    Shell *&list = stored ? record.spare_stored : record.spare_bare;
    shell.spares_below = list ? list->spares_below + 1 : 0;
    if (!recycles) return free_shell(shell);
    if (BINDSMITH_UNLIKELY(shell.spares_below >= free_spares)) {
        if (state->spare_bytes >= spare_budget) return free_shell(shell);
        state->spare_bytes += spare_size(record, stored);
    }
    shell.spare.next = std::exchange(list, &shell);
}

void register_bases(Slot &slot, const ClassRecord &record, void *object) {
    for (const Base *base = record.type->bases; base && base->type; ++base) {
        void *address = base->up(object);
        if (address != object) {
            extras_of(slot).base_addresses.push_back(address);
            move_address(slot.self, nullptr, address);
        }
        register_bases(slot, *base->type->record, address);
    }
}

// pybind11 asks for a trampoline's life support by the address of any base.
void register_bases(Slot &slot) {
    if (slot.record->has_plain_base || overrider_of(slot)) register_bases(slot, *slot.record, slot.value);
}

void point_at(Slot &slot, void *object) {
    slot.value = object;
    slot.holder.pointer = Shared(Shared(), object);
}

void start_borrowing(Slot &slot, void *object) {
    if (slot.value != object) move_address(slot.self, slot.value, object);
    point_at(slot, object);
    slot.holder.is_borrowed = slot.holder.is_populated = true;
    slot.holder.can_disown = slot.holder.is_external = slot.holder.is_disowned = false;
}

inline Shell &bare_shell(ClassRecord &record) {
    return record.spare_bare ? *take_spare(record.spare_bare, record, false) : *new_shell(record);
}

inline void end_object(Slot &slot, void (*end)(void *)) {
    --slot.record->owned;
    try {
        if (end) end(slot.value);
    } catch (...) {
        defer_exception();
    }
}

[[gnu::noinline]] void deallocate_slowly(Shell &shell) {
    Slot &slot = shell.slot;
    if (slot.flags & Slot::tracked) PyObject_GC_UnTrack(slot.self);
    if (shell.instance.weak_references) PyObject_ClearWeakRefs(slot.self);
    unsigned flags = slot.flags & ~(Slot::tracked | Slot::readonly | Slot::checked | Slot::anchor);
    const Class &type = *slot.record->type;
    if (slot.extras) flags = 0;
    bool is_quick = !(type.flags & Class::unlock_to_destroy);
    if (flags == fresh_flags && type.size <= largest_spare && is_quick) end_object(slot, type.lifecycle.destruct);
    else if (flags == (fresh_flags & ~Slot::stored) && type.lifecycle.destroy && slot.holder.can_disown && is_quick)
        end_object(slot, type.lifecycle.destroy), flags = Slot::in_shell;
    else if (flags != Slot::in_shell) release_part(slot), flags = Slot::in_shell | (slot.flags & Slot::finalized);
    if (slot.owners) drop_owners(slot);
    if (shell.instance.has_patients) clear_patients(slot.self);
    slot.flags = flags;
    if (flags & Slot::finalized) free_shell(shell);  // the collector would not finalize it again
    else keep_spare(shell, flags & Slot::stored);
}

}  // namespace

void move_address(Object *self, const void *from, const void *to) {
    if (from)
        for (auto it = instance_map->find(from); it != instance_map->end() && it->first == from; ++it) {
            if (it->second != self) continue;
            auto node = instance_map->extract(it);
            node.key() = to;
            if (to) instance_map->insert(std::move(node));
            return;
        }
    if (to) instance_map->emplace(to, self);
}

Extras &extras_of(Slot &slot) { return *(slot.extras ? slot.extras : slot.extras = new Extras); }

void *allocate_storage(const Class &type) {
    return is_overaligned(type) ? ::operator new(type.size, std::align_val_t{type.align}) : ::operator new(type.size);
}

void free_storage(const Class &type, void *storage) {
    if (is_overaligned(type)) ::operator delete(storage, std::align_val_t{type.align});
    else ::operator delete(storage);
}

Shell *new_stored_shell(ClassRecord &record) {
    Shell &shell = bare_shell(record);
    Slot &slot = shell.slot;
    try {
        start_borrowing(slot, allocate_storage(*record.type));
    } catch (...) {
        free_shell(shell);
        throw;
    }
    slot.flags = fresh_flags;
    slot.holder.is_borrowed = false;
    slot.holder.can_disown = !(record.type->flags & Class::own_allocation);
    shell.instance.is_alias = true;
    return &shell;
}

void Fresh::abandon(Shell &shell) { free_shell(shell); }

void *Fresh::release() {
    shell->slot.flags &= ~Slot::stored;
    return place();
}

void settle(Slot &slot) {
    ClassRecord &record = *slot.record;
    const Class &type = *record.type;
    register_bases(slot);
    if (type.lifecycle.retain) {  // a copy: its last count will delete it
        type.lifecycle.retain(slot.value);
        slot.flags &= ~Slot::stored;
        slot.holder.can_disown = false;
    } else if (type.sharing) {
        give_control_block(slot);
    } else {
        // Every object of exactly one class has its bases at the same offsets.
        record.is_simple = !slot.extras && type.size <= largest_spare && !(type.flags & Class::unlock_to_destroy);
    }
    if (state->scopes) add_to_scope(slot);
}

Slot &new_wrapper(ClassRecord &record, void *object) {
    Shell &shell = bare_shell(record);
    shell.instance.is_alias = false;
    start_borrowing(shell.slot, object);
    if (BINDSMITH_UNLIKELY(record.has_plain_base)) register_bases(shell.slot);
    revive(shell, *record.type);
    return shell.slot;
}

Part part_to_initialize(Object *self, const ClassRecord &record) {
    Part part = sole_base_of(Py_TYPE(self)) == &record
                    ? Part{self, 0, record.info, static_cast<Slot *>(instance_of(self).parts)}
                : PyObject_TypeCheck(self, record.type->python) ? part_of(self, record.info)
                                                                : Part{};
    const char *name = record.type->python->tp_name;
    if (!part.self) fail(PyExc_TypeError, "%s.__init__() cannot initialise a %s", name, Py_TYPE(self)->tp_name);
    if (instance_of(self).status[part.index] & holder_constructed)
        fail(PyExc_TypeError, "%s.__init__() has already run", name);
    return part;
}

Slot &install(const Part &part, ClassRecord &record, void *object) {
    Instance &instance = instance_of(part.self);
    Slot &slot = *::new (part.slot) Slot{nullptr, {}, &record, part.self, Slot::tracked, nullptr, nullptr, nullptr};
    instance.status[part.index] |= holder_constructed;
    if (instance.slot) {
        Extras &first = extras_of(*instance.slot);
        extras_of(slot).sibling = std::exchange(first.sibling, &slot);
    } else {
        instance.slot = &slot;
    }
    if (Py_TYPE(part.self) != record.type->python) adapt_subclass(part, record);
    start_borrowing(slot, object);
    register_bases(slot);
    return slot;
}

void set_address(Slot &slot, void *object) {
    move_address(slot.self, slot.value, object);
    if (slot.extras)
        for (void *address : std::exchange(slot.extras->base_addresses, {})) move_address(slot.self, address, nullptr);
    slot.value = object;
    if (!slot.holder.pointer.use_count()) point_at(slot, object);
    if (object) register_bases(slot);
}

void release_part(Slot &slot) {
    if (!(slot.flags & Slot::in_shell)) instance_of(slot.self).slot = nullptr;
    empty(slot);
    if (slot.extras && slot.extras->storage) free_storage(*slot.record->type, slot.extras->storage);
    delete std::exchange(slot.extras, nullptr);
}

void deallocate(Object *self) {
    Instance &instance = instance_of(self);
    if (BINDSMITH_UNLIKELY(instance.simple_layout || !instance.slot || !(instance.slot->flags & Slot::in_shell)))
        return deallocate_layout(self);
    Shell &shell = *reinterpret_cast<Shell *>(self);
    Slot &slot = shell.slot;
    self->ob_type = state->tombstone;
    if (BINDSMITH_UNLIKELY(slot.extras || instance.weak_references || instance.has_patients))
        return deallocate_slowly(shell);
    if (slot.flags == fresh_flags && slot.record->is_simple) {
        end_object(slot, slot.record->type->lifecycle.destruct);
        return keep_spare(shell, true);
    }
    if ((slot.flags & ~(Slot::readonly | Slot::anchor)) != (Slot::in_shell | Slot::tracked))
        return deallocate_slowly(shell);
    PyObject_GC_UnTrack(self);
    slot.flags = Slot::in_shell;
    drop_owners(slot);
    keep_spare(shell, false);
}

}  // namespace bindsmith
