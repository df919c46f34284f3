// Who owns an object, and how that passes between Python, shared_ptr, unique_ptr and hand-written modules.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

// The deleter of the control blocks that the runtime makes. Any pybind11 module can disarm it.
struct Disposer {
    DeleterSwitch state;
    const ClassRecord *record;
    bool is_stored;
    void **remains = nullptr;

    void operator()(void *object) const {
        if (state.armed) dispose(*record, object, is_stored, remains);
    }
};

// The deleter of a shared_ptr that owns a wrapper, which in turn has the object.
struct WrapperOwner {
    Object *self;
    Slot *slot;  // null for a hand-written class

    void operator()(void *) const {
        Locked locked;
        if (!locked) return;
        if (slot) unpin(*slot);
        let_go(self);
    }
};

Shared own_wrapper(Object *self, Slot *slot, void *object) {
    if (slot) pin(*slot);
    return Shared(object, WrapperOwner{Py_NewRef(self), slot});
}

DeleterSwitch *deleter_of(const Shared &pointer) {
    if (auto *nested = std::get_deleter<NestedOwner>(pointer)) return deleter_of(nested->owner);
    auto *disposer = std::get_deleter<Disposer>(pointer);
    return disposer ? &disposer->state : registry_deleter(pointer);
}

bool is_adopted(const Slot &slot) { return slot.extras && (slot.extras->deleter || slot.extras->destroy); }

void become_owner(Slot &slot, unsigned flags) {
    slot.flags = (slot.flags & ~Slot::anchor) | Slot::owning | flags;
    slot.holder.is_borrowed = false;
    if (flags & Slot::lazy) instance_of(slot.self).is_alias = true;
    ++slot.record->owned;
    if (state->scopes) add_to_scope(slot);
}

// When pybind11 first shares an object, its shared_ptr owns the wrapper, and would take the GIL even if
// a C++ static dropped it after the interpreter had gone. One more share, leaked at exit, prevents that.
std::vector<std::weak_ptr<void>> &exposed_blocks = *new std::vector<std::weak_ptr<void>>;

void spare_at_exit(const Shared &block) {
    if (!exposed_blocks.capacity())
        Py_AtExit([] {
            for (std::weak_ptr<void> &exposed : exposed_blocks)
                if (Shared alive = exposed.lock()) new Shared(deleter_of(alive)->python_half.lock());
        });
    if (exposed_blocks.size() == exposed_blocks.capacity()) {
        Size alive = 0;
        for (std::weak_ptr<void> &exposed : exposed_blocks)
            if (!exposed.expired()) exposed_blocks[alive++].swap(exposed);
        exposed_blocks.resize(alive);
        exposed_blocks.reserve(2 * alive + 8);
    }
    exposed_blocks.push_back(block);
}

// How many weak_ptrs there are. The standard does not tell, so this reads libstdc++'s control block.
long weak_count([[maybe_unused]] const Shared &pointer) {
#ifdef __GLIBCXX__
    struct Block {
        void *table;
        int shares, weak_and_one;
    };
    return __atomic_load_n(&reinterpret_cast<Block *const *>(&pointer)[1]->weak_and_one, __ATOMIC_RELAXED) - 1;
#else
    struct Block {
        void *table;
        long shares_less_one, weak;
    };
    return __atomic_load_n(&reinterpret_cast<Block *const *>(&pointer)[1]->weak, __ATOMIC_RELAXED);
#endif
}

void require_no_dependents(const Slot &slot) {
    if (slot.dependents || (slot.extras && slot.extras->pins))
        fail(PyExc_ValueError, "cannot move this %s to C++: other objects point into it", Py_TYPE(slot.self)->tp_name);
}

// pybind11 is taking a plain object, and expects life support of whatever claims to be an alias. It gets a
// stand-in, which holds the emptied wrapper until the next time.
Part *surrender(Slot &slot) {
    static Part stand_in;
    orphan_links(slot, {});
    forget_object(slot);
    slot.flags |= Slot::closed;
    slot.holder.is_populated = false;
    set_address(slot, nullptr);
    Py_XDECREF(std::exchange(stand_in, {}).self);
    return &stand_in;
}

}  // namespace

void dispose(const ClassRecord &record, void *object, bool is_stored, void **remains) {
    const Class &type = *record.type;
    const Lifecycle &life = type.lifecycle;
    if (!is_stored) {
        if (life.release) return life.release(object);
        if (type.flags & Class::indestructible) {
            for (const Ancestor &base : record.ancestors)
                if ((base.record->type->flags & (Class::virtual_destructor | Class::indestructible)) ==
                    Class::virtual_destructor)
                    return dispose(*base.record, cast_up(object, &record, base.record), false);
            return;
        }
        bool can_remain =
            remains && (type.flags & (Class::virtual_destructor | Class::own_allocation)) == Class::virtual_destructor;
        if (life.destroy && !can_remain) return life.destroy(object);
    }
    char *start = static_cast<char *>(object);
    if (type.flags & Class::polymorphic) start += (*static_cast<const std::ptrdiff_t **>(object))[-2];
    if (life.destruct) life.destruct(object);
    if (remains) *remains = start;
    else free_storage(type, start);
}

void drop_share(Shared &share, void **remains) {
    Disposer *disposer = remains && share.use_count() == 1 ? std::get_deleter<Disposer>(share) : nullptr;
    if (disposer) disposer->remains = remains;
    share.reset();
}

void own(Slot &slot) {
    const Class &type = *slot.record->type;
    slot.holder.can_disown = !type.lifecycle.retain;
    become_owner(slot, Slot::lazy);
    if (type.sharing) give_control_block(slot);
}

void own_stored(Slot &slot) {
    slot.flags |= Slot::stored;
    own(slot);
    slot.holder.can_disown = !(slot.record->type->flags & Class::own_allocation);
}

void own_shared(Slot &slot, Shared owner) {
    slot.holder.pointer = Shared(owner, slot.value);
    owner.reset();
    slot.holder.is_external = true;
    become_owner(slot, 0);
}

void give_control_block(Slot &slot) {
    if (!(slot.flags & Slot::lazy) || is_adopted(slot)) return;
    Shared block(slot.value, Disposer{{}, slot.record, bool(slot.flags & Slot::stored)});
    // shared_from_this() of a Python subclass must own the Python half, so share_python_half arms it instead.
    const Sharing *sharing = overrider_of(slot) ? nullptr : slot.record->type->sharing;
    slot.holder.pointer = sharing ? sharing->set_owner(slot.value, std::move(block)) : std::move(block);
    deleter_of(slot.holder.pointer)->armed = true;
    slot.flags &= ~(Slot::lazy | Slot::stored);
    if (slot.flags & Slot::in_shell) instance_of(slot.self).is_alias = false;
}

bool is_shared_with_cpp(const Slot &slot) {
    return slot.flags & Slot::owning && (slot.holder.pointer.use_count() > 1 || slot.record->type->lifecycle.retain);
}

Slot *slot_holding(const Value &value) {
    Slot *first = slot_of(value.source);
    for (Slot *slot = first; slot; slot = next_part(*slot))
        if (static_cast<Size>(static_cast<char *>(value.pointer) - static_cast<char *>(slot->value)) <
            slot->record->type->size)
            return slot;
    return first;
}

// ---- shared_ptr ----

Shared share_python_half(Slot &slot) {
    give_control_block(slot);
    DeleterSwitch &deleter = *deleter_of(slot.holder.pointer);
    if (Shared existing = deleter.python_half.lock()) return existing;
    Shared made = own_wrapper(slot.self, &slot, slot.value);
    if (const Sharing *sharing = slot.record->type->sharing) made = sharing->set_owner(slot.value, std::move(made));
    deleter.python_half = made;
    state->lent.push_back(made);
    state->has_errands = true;
    return made;
}

// A weak_ptr to a Python subclass must not expire while Python has the object. So the wrapper holds the
// shared_ptr that owns it, and the collector breaks that cycle.
void keep_weakly_held_halves() {
    for (Shared &half : std::exchange(state->lent, {})) {
        auto *nested = std::get_deleter<NestedOwner>(half);
        Slot &slot = *std::get_deleter<WrapperOwner>(nested ? nested->owner : half)->slot;
        if (weak_count(half) > (nested ? 2 : 1) && !(slot.flags & Slot::closed)) slot.extras->python_half = half;
    }
}

Shared share(Value &value) {
    if (!value.pointer) return nullptr;
    Slot *slot = slot_holding(value);
    if (!slot) {
        Shared held = share_foreign(value);
        return held ? held : own_wrapper(value.source, nullptr, value.pointer);
    }
    require_usable(*slot);
    if (slot->holder.is_disowned || !(slot->flags & Slot::owning || slot->owners))
        fail(PyExc_ValueError, "cannot share this %s: Python does not own it", Py_TYPE(value.source)->tp_name);
    if (overrider_of(*slot)) return share_python_half(*slot);
    if (!(slot->flags & Slot::owning) || is_adopted(*slot)) return own_wrapper(slot->self, slot, slot->value);
    give_control_block(*slot);
    note_transfer(value, *slot, false);
    return slot->holder.pointer;
}

// ---- unique_ptr and raw ownership ----

void require_sole_owner(Slot &slot, const char *action) {
    const Holder &holder = slot.holder;
    const char *reason = nullptr;
    if (!(slot.flags & Slot::owning) || holder.is_disowned) reason = "Python does not own it";
    else if (holder.is_external || holder.pointer.use_count() > 1) reason = "it is shared";
    else if (!holder.can_disown) reason = "it has a deleter of its own";
    else if (!(slot.flags & Slot::lazy) && !deleter_of(holder.pointer)->python_half.expired()) reason = "it is shared";
    if (reason) fail(PyExc_ValueError, "cannot %s this %s: %s", action, Py_TYPE(slot.self)->tp_name, reason);
}

void relinquish(Slot &slot) {
    Overrider *overrider = overrider_of(slot);
    if (overrider) give_control_block(slot);  // pybind11 expects one when it takes the object back
    if (!(slot.flags & Slot::lazy)) deleter_of(slot.holder.pointer)->armed = false;
    --slot.record->owned;
    if (overrider) {
        slot.holder.is_disowned = true;
        life_support_of(*overrider) = {Py_NewRef(slot.self), 0, slot.record->info, &slot};
        return;
    }
    if (slot.extras) slot.extras->deleter = nullptr;
    slot.flags &= ~(Slot::owning | Slot::lazy | Slot::stored);
    slot.holder.pointer = Shared(Shared(), slot.value);
    slot.holder.is_borrowed = true;
    slot.holder.can_disown = false;
}

void forget_object(Slot &slot) {
    if (!(slot.flags & Slot::owning)) return;
    if (DeleterSwitch *deleter = deleter_of(slot.holder.pointer)) deleter->armed = false;
    if (!slot.holder.is_disowned) --slot.record->owned;
    slot.flags &= ~(Slot::owning | Slot::lazy | Slot::stored);
}

void reclaim(Slot &slot) {
    deleter_of(slot.holder.pointer)->armed = true;
    slot.holder.is_disowned = false;
    ++slot.record->owned;
    Py_DECREF(std::exchange(life_support_of(*overrider_of(slot)), {}).self);
}

void *disown(Value &value, Class &type) {
    if (!value.pointer) return nullptr;
    Slot *slot = slot_holding(value);
    if ((!slot || slot->record != type.record) && !(type.flags & Class::virtual_destructor))
        fail(PyExc_ValueError, "cannot move this %s to C++ as a %s, whose destructor is not virtual",
             Py_TYPE(value.source)->tp_name, type.name);
    if (!slot) return disown_foreign(value), value.pointer;
    require_usable(*slot);
    keep_weakly_held_halves();  // gives up the share that lets shared_from_this() work during a call
    require_sole_owner(*slot, "move");
    require_no_dependents(*slot);
    relinquish(*slot);
    if (!slot->holder.is_disowned) {
        note_transfer(value, *slot, true);
        empty(*slot);
    }
    return value.pointer;
}

// ---- What pybind11 calls ----

void install_given(Object *self, Holder *given) {
    ClassRecord &record = *reinterpret_cast<BoundType *>(Py_TYPE(self))->record;
    Instance &instance = instance_of(self);
    void *object = *static_cast<void **>(instance.parts);
    Slot &slot = install({self, 0, record.info, static_cast<Slot *>(instance.parts)}, record, object);
    const Class &type = *record.type;
    if (given) {
        become_owner(slot, 0);
        slot.holder = std::move(*given);
    } else if (Shared owner = type.sharing ? type.sharing->find_owner(object) : nullptr; owner.use_count()) {
        own_shared(slot, std::move(owner));
    } else if (instance.owned || type.lifecycle.retain) {
        if (type.lifecycle.retain) type.lifecycle.retain(object);
        own(slot);
    } else {
        slot.flags |= Slot::anchor;  // pybind11 keeps its owner, out of our sight
    }
}

DeleterSwitch *deleter_for_registry(const Shared &pointer) {
    if (pointer.use_count()) return deleter_of(pointer);
    // Only a Slot's pointer lacks a control block.
    auto *inside = reinterpret_cast<char *>(const_cast<Shared *>(&pointer));
    Slot &slot = *reinterpret_cast<Slot *>(inside - offsetof(Slot, holder) - offsetof(Holder, pointer));
    give_control_block(slot);
    if (pointer.use_count()) spare_at_exit(pointer);
    return deleter_of(pointer);
}

// pybind11 asks this just before it takes an object for a unique_ptr, and just before it gives one back.
Part *life_support_for_registry(void *object) {
    Object *self = find_instance(object, [](Object *candidate) {
        Slot *slot = slot_of(candidate);
        return (slot ? slot->flags & Slot::owning : instance_of(candidate).is_alias) ? candidate : nullptr;
    });
    if (!self) return nullptr;
    Slot *slot = slot_holding({{.pointer = object}, 0, self});
    if (!slot) return foreign_life_support(self, object);
    if (!slot->holder.is_disowned) require_no_dependents(*slot);
    Overrider *overrider = overrider_of(*slot);
    if (!overrider) return surrender(*slot);
    slot->record->owned += slot->holder.is_disowned ? 1 : -1;
    return &life_support_of(*overrider);
}

}  // namespace bindsmith
