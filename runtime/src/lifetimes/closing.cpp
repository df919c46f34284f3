// Ends objects in a safe order: borrowers before their owners, and keepers before what they keep.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

// A wrapper and all that depend on it, the outermost first. It holds and marks them while it lives.
class Dependents {
public:
    Dependents(Slot &first, bool through_links) {
        std::vector<Edge *> path;
        Edge *edge = enter(first);
        while (edge || !path.empty()) {
            if (!edge) {
                slots.push_back(path.back()->source);
                edge = path.back()->next;
                path.pop_back();
            } else if (Slot &source = *edge->source; (through_links || !edge->is_link) && can_enter(source)) {
                path.push_back(edge);
                edge = enter(source);
            } else {
                edge = edge->next;
            }
        }
        slots.push_back(&first);
    }
    ~Dependents() {
        for (Slot *slot : slots) slot->flags &= ~Slot::visiting;
        for (Slot *slot : slots) let_go(slot->self);
    }

    bool are_pinned() const {
        for (Slot *slot : slots)
            if (slot->extras && slot->extras->pins) return true;
        return false;
    }
    bool are_kept() const {
        for (Slot *slot : slots)
            for (Edge *edge = slot->dependents; edge; edge = edge->next)
                if (!(edge->source->flags & Slot::visiting)) return true;
        return false;
    }

    std::vector<Slot *> slots;

private:
    static bool can_enter(const Slot &slot) {
        return slot.self && Py_REFCNT(slot.self) > 0 && !(slot.flags & Slot::visiting);
    }
    static Edge *enter(Slot &slot) {
        Py_INCREF(slot.self);
        slot.flags |= Slot::visiting;
        return slot.dependents;
    }
};

void mark_closed(Slot &slot) {
    slot.flags |= Slot::closed;
    slot.holder.is_populated = false;  // hand-written modules raise too
}

// What still has a keeper must go on holding its owners, or its own object.
void end_use(Slot &slot) {
    if (!slot.dependents && !(slot.extras && slot.extras->pins)) return empty(slot);
    mark_closed(slot);
    if (!(slot.flags & Slot::owning)) set_address(slot, nullptr);
}

void call_deleter(Object *deleter, ClassRecord &record, void *object) {
    Callback callback(deleter);
    if (!callback) return;
    Slot &lent = new_wrapper(record, object);
    borrow_from_call(lent, callback.call());
    callback.invoke(&lent.self, 1, nullptr);
}

void destroy_object(Slot &slot, void *object, unsigned flags, Shared &share) {
    Extras *extras = slot.extras;
    if (extras && extras->deleter) return call_deleter(std::exchange(extras->deleter, nullptr), *slot.record, object);
    if (extras && extras->destroy) {
        state->storage_bytes -= extras->bytes;
        return std::exchange(extras->destroy, nullptr)(std::exchange(extras->storage, nullptr));
    }
    // In a cycle of links some destructor must run after its target's. The target's memory at least outlasts them all.
    void **remains = flags & Slot::finalized ? &extras_of(slot).storage : nullptr;
    auto destroy = [&] {
        if (flags & Slot::lazy) dispose(*slot.record, object, flags & Slot::stored, remains);
        drop_share(share, remains);
    };
    if (!(slot.record->type->flags & Class::unlock_to_destroy)) return destroy();
    Unlocked unlocked;
    destroy();
}

void stop_waiting(Slot &slot) {
    auto place = state->closing.end();
    while (*--place != &slot) continue;
    state->closing.erase(place);
}

bool holds_own_half(const Slot &slot) { return slot.extras && slot.extras->python_half.use_count() == 1; }

void run_del(Object *self) {
    static Object *const name = PyUnicode_InternFromString("__del__");
    if (!_PyType_Lookup(Py_TYPE(self), name)) return;
    if (!Ref(PyObject_CallMethodNoArgs(self, name))) PyErr_WriteUnraisable(self);
}

}  // namespace

void empty(Slot &slot) {
    void *object = slot.value;
    unsigned flags = slot.flags;
    bool survives = is_shared_with_cpp(slot);
    if (flags & Slot::owning && !slot.holder.is_disowned) --slot.record->owned;
    slot.flags &= Slot::in_shell | Slot::tracked | Slot::finalized | Slot::visiting;
    mark_closed(slot);
    Shared share = std::move(slot.holder.pointer);
    set_address(slot, nullptr);
    if (flags & Slot::waiting) stop_waiting(slot);
    if (Overrider *overrider = overrider_of(slot)) overrider->self = nullptr, slot.extras->overrider = nullptr;
    if (survives) orphan_links(slot, flags & Slot::lazy ? Shared() : share);
    try {
        if (flags & Slot::owning && object) destroy_object(slot, object, flags, share);
    } catch (...) {
        defer_exception();
    }
    drop_links(slot);
    drop_owners(slot);
}

void close(Slot &slot, unsigned older_calls) {
    if (!slot.value || slot.flags & Slot::visiting) return;
    if (!(slot.flags & Slot::owning)) return expire(slot);
    if (slot.holder.is_disowned)
        fail(PyExc_ValueError, "cannot close this %s: C++ owns it", Py_TYPE(slot.self)->tp_name);
    Dependents all(slot, false);
    if (slot.extras) slot.extras->python_half.reset();
    for (Slot *each : all.slots) mark_closed(*each);
    if (all.are_pinned() || all.are_kept()) return;
    if (state->calls <= older_calls) {
        for (Slot *each : all.slots) empty(*each);
    } else if (!(slot.flags & Slot::waiting)) {  // a call in progress may be using it
        slot.flags |= Slot::waiting;
        state->closing.push_back(&slot);
        state->has_errands = true;
    }
}

void resume_closing(Slot &slot) {
    Slot *outermost = &slot;
    for (Edge *edge = slot.owners; edge;) {
        Slot *owner = slot_of(edge->target);
        bool is_closed = owner && owner->flags & Slot::closed;
        if (is_closed) outermost = owner;
        edge = is_closed ? owner->owners : edge->next_owner;
    }
    if (!outermost->holder.is_disowned) close(*outermost);
}

void close_waiting() {
    while (!state->calls && !state->closing.empty()) {
        Slot *slot = state->closing.back();
        state->closing.pop_back();
        slot->flags &= ~Slot::waiting;
        close(*slot);
    }
}

void expire(Slot &slot) {
    if (!slot.dependents) return end_use(slot);
    Dependents all(slot, false);
    for (Slot *each : all.slots) end_use(*each);
}

void mark_destroyed(Slot &slot) {
    Dependents all(slot, false);
    for (Slot *each : all.slots) {
        if (each == &slot || !(each->flags & Slot::owning))
            mark_closed(*each), set_address(*each, nullptr), drop_links_to(*each);
        if (each == &slot) empty(slot);
        else end_use(*each);
    }
}

bool is_exported(Slot &slot) { return Dependents(slot, false).are_pinned(); }

void pin(Slot &slot) { ++extras_of(slot).pins; }

void unpin(Slot &slot) {
    if (!--slot.extras->pins && slot.flags & Slot::closed) resume_closing(slot);
}

// ---- The cycle collector ----

// What C++ shares may outlive the wrapper, so its references are not the wrapper's to report.
// There is no tp_clear: the collector must never drop a link ahead of the keeper's destructor.
int traverse(Object *self, visitproc visit, void *arg) {
    Slot *slot = instance_of(self).simple_layout ? nullptr : instance_of(self).slot;
    if (!slot || !(slot->flags & Slot::in_shell)) Py_VISIT(Py_TYPE(self));
    for (; slot; slot = next_part(*slot)) {
        if (holds_own_half(*slot)) Py_VISIT(self);
        if (is_shared_with_cpp(*slot)) continue;
        for (Edge *edge = slot->owners; edge; edge = edge->next_owner) Py_VISIT(edge->target);
        if (int stop = visit_links(*slot, visit, arg)) return stop;
    }
    return 0;
}

// Finalizers run before the collector wipes any __dict__, class or function. Keepers are destroyed here, so that
// their destructors can still call Python overrides. Whatever depends on garbage is garbage too, and goes first.
void finalize(Object *self) {
    Ref pending = PyErr_Occurred() ? take_error() : Ref();
    run_del(self);
    for (Slot *slot = slot_of(self); slot; slot = next_part(*slot)) {
        slot->flags |= Slot::finalized;
        if (holds_own_half(*slot)) slot->extras->python_half.reset();
        if (!has_links(*slot) || is_shared_with_cpp(*slot) || slot->flags & Slot::visiting) continue;
        Dependents all(*slot, true);
        for (Slot *each : all.slots)
            if (each->self != self) PyObject_CallFinalizer(each->self);
        for (Slot *each : all.slots) empty(*each);
    }
    restore_error(std::move(pending));
}

}  // namespace bindsmith
