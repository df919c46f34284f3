// What a borrowed wrapper keeps alive, and whether it may still be used.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

constexpr unsigned most_owners_gained = 8;  // by a wrapper that one call after another returns again
constexpr unsigned deepest_release = 32;

struct Release {
    Object *target;
    bool was_link;
};
unsigned release_depth;
std::vector<Release> &postponed_releases = *new std::vector<Release>;

void release_now(Release release) {
    if (Slot *slot = release.was_link ? slot_of(release.target) : nullptr; slot && slot->flags & Slot::closed)
        resume_closing(*slot);
    Py_DECREF(release.target);
}

bool lies_within(const void *address, const Slot &whole) {
    return static_cast<Size>(static_cast<const char *>(address) - static_cast<char *>(whole.value)) <
           whole.record->type->size;
}

bool has_guard(const Slot &slot) { return slot.extras && slot.extras->guard.type; }

// Its object is not what results point into, and it keeps nothing alive but its owners.
bool is_mere_handle(const Slot &slot) {
    const Class &type = *slot.record->type;
    return type.flags & Class::holds_pointers && !type.lifecycle.destruct && slot.owners && !has_links(slot);
}

bool add_guard(Slot &borrower, Slot &source) {
    const Class *type = source.record->container;
    if (!type || !hooks_of(*type).guard || has_guard(borrower)) return false;
    void *container = cast_up(source.value, source.record, type->record);
    Guard guard{type, &source, container, borrower.flags & Slot::owning ? nullptr : borrower.value, {}};
    if (!hooks_of(*type).guard(guard)) return false;
    extras_of(borrower).guard = guard;
    borrower.flags |= Slot::checked | Slot::anchor;
    return true;
}

template <class Visit> void for_each_lender(Call &call, const Visit &visit) {
    if (call.lender) visit(call.lender, false);
    if (!call.overload) return;
    const Overload &overload = *call.overload;
    for (unsigned i = 0; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        Object *source = call.values[i].source;
        if (parameter.flags & Parameter::lends && parameter.type && source && source != Py_None)
            visit(source, i == 0 && overload.flags & Overload::returns_part);
    }
}

Edge *inline_edge(Slot &slot) {
    return slot.flags & Slot::in_shell ? &reinterpret_cast<Shell *>(slot.self)->first_owner : nullptr;
}

inline void remove_first_owner(Slot &slot) {
    Edge *edge = slot.owners;
    slot.owners = edge->next_owner;
    Object *owner = detach(*edge);
    if (edge == inline_edge(slot)) edge->source = nullptr;
    else delete edge;
    let_go(owner);
}

void end_loan(void *wrapper) {
    auto *self = static_cast<Object *>(wrapper);
    Slot &slot = *instance_of(self).slot;
    bool was_adopted = slot.flags & Slot::owning ? !(slot.flags & Slot::stored) : slot.owners != nullptr;
    if (Py_REFCNT(self) > 1 && !was_adopted) expire(slot);
    Py_DECREF(self);
}

}  // namespace

bool any_word_points_into(const void *start, Size size, const Slot &target) {
    for (Size offset = 0; offset + sizeof(void *) <= size; offset += sizeof(void *)) {
        const void *word;
        std::memcpy(&word, static_cast<const char *>(start) + offset, sizeof word);
        if (word == target.value || lies_within(word, target)) return true;
    }
    return false;
}

bool points_into(const Slot &borrower, const Slot &source) {
    if (borrower.flags & Slot::owning) return any_word_points_into(borrower.value, borrower.record->type->size, source);
    return lies_within(borrower.value, source);
}

void let_go_carefully(Object *target, bool was_link) {
    if (release_depth >= deepest_release) return postponed_releases.push_back({target, was_link});
    ++release_depth;
    release_now({target, was_link});
    while (!postponed_releases.empty()) {
        Release next = postponed_releases.back();
        postponed_releases.pop_back();
        release_now(next);
    }
    --release_depth;
}

void add_owner(Slot &borrower, Object *owner) {
    for (Edge *edge = borrower.owners; edge; edge = edge->next_owner)
        if (edge->target == owner) return;
    Edge *edge = inline_edge(borrower);
    if (!edge || edge->source) edge = new Edge;
    edge->is_link = edge->shares_borrower = false;
    edge->next_owner = std::exchange(borrower.owners, edge);
    attach(*edge, borrower, owner);
    if (edge->previous) borrower.flags |= instance_of(owner).slot->flags & Slot::checked;
}

void drop_owners(Slot &slot) {
    while (slot.owners) remove_first_owner(slot);
}

bool borrows_from(Object *object, const Slot &owner) {
    if (object == owner.self) return true;
    Slot *slot = owner.dependents ? slot_of(object) : nullptr;
    for (Edge *edge = slot ? slot->owners : nullptr; edge; edge = edge->next_owner)
        if (borrows_from(edge->target, owner)) return true;
    return false;
}

[[gnu::noinline]] static void borrow_through(Slot &borrower, Object *source, Slot *slot, bool part) {
    if (!slot->value && !slot->owners) return;  // the call destroyed it, or took it away
    if (slot->record->container && slot->value && add_guard(borrower, *slot)) return add_owner(borrower, source);
    bool may_skip = slot->flags & Slot::owning ? is_mere_handle(*slot) : !(slot->flags & Slot::anchor);
    if (slot->value && (part || !may_skip || points_into(borrower, *slot) || (has_guard(*slot) && has_guard(borrower))))
        return add_owner(borrower, source);
    borrow_like(borrower, *slot);
}

void borrow(Slot &borrower, Object *source, bool part) {
    Slot *slot = slot_of(source);
    if (part) borrower.flags |= Slot::anchor;
    if (!slot || (slot->flags & Slot::owning && !slot->owners && !slot->record->container)) add_owner(borrower, source);
    else borrow_through(borrower, source, slot, part);
    if (BINDSMITH_UNLIKELY(slot && slot->extras) && !part) borrow_link_targets(borrower, *slot);
}

void borrow_like(Slot &copy, Slot &original) {
    if (has_guard(original)) {
        extras_of(copy).guard = original.extras->guard;
        copy.flags |= Slot::checked | Slot::anchor;
    }
    for (Edge *edge = original.owners; edge; edge = edge->next_owner) add_owner(copy, edge->target);
}

void borrow_from_call(Slot &borrower, Call &call) {
    if (call.is_callback && (!(borrower.flags & Slot::owning) || borrower.flags & Slot::stored)) {
        borrower.flags |= Slot::anchor;
        call.at_end(end_loan, Py_NewRef(borrower.self));
    }
    for_each_lender(call, [&](Object *source, bool part) { borrow(borrower, source, part); });
}

// Either the first lender or this one may be the true owner. Only Python-owned objects are added:
// a wrapper that is known to be good must not expire with a callback's argument.
void borrow_again(Slot &borrower, Call &call) {
    if (borrower.flags & Slot::owning || (borrower.flags & Slot::anchor && !borrower.owners)) return;
    auto gain = [&](Object *root) {
        unsigned count = 0;
        for (Edge *edge = borrower.owners; edge; edge = edge->next_owner, ++count)
            if (edge->target == root) return;
        if (borrows_from(root, borrower) ||
            borrows_from(borrower.self, slot_of(root) ? *slot_of(root) : state->forever))
            return;
        if (count >= most_owners_gained) remove_first_owner(borrower);
        add_owner(borrower, root);
    };
    for_each_lender(call, [&](Object *source, bool) {
        if (borrower.owners && borrower.owners->target == source) return;
        for_each_root(source, [&](Object *root) {
            Slot *slot = slot_of(root);
            if (!slot || !is_mere_handle(*slot)) return gain(root);
            for (Edge *edge = slot->owners; edge; edge = edge->next_owner) for_each_root(edge->target, gain);
        });
    });
}

// ---- Guards ----

bool is_usable(Slot &slot) {
    if (slot.flags & Slot::checked && !(slot.flags & Slot::closed)) {
        // An owner that proves stale expires this wrapper too, which frees the edge.
        for (Edge *edge = slot.owners; edge; edge = edge->next_owner) {
            Ref held(Py_NewRef(edge->target));
            Slot *owner = slot_of(held);
            if (owner && !is_usable(*owner)) return false;
            if (slot.flags & Slot::closed) return false;
        }
        if (has_guard(slot) && !hooks_of(*slot.extras->guard.type).is_current(slot.extras->guard, slot)) expire(slot);
    }
    return slot.value && !(slot.flags & Slot::closed);
}

void require_usable(Slot &slot) {
    if (!is_usable(slot))
        fail(PyExc_ValueError,
             "this %s is no longer valid: it or its owner was closed, moved, destroyed or changed, "
             "or it was lent only for a callback",
             Py_TYPE(slot.self)->tp_name);
}

void relocate(Slot &slot, void *to) {
    std::ptrdiff_t shift = static_cast<char *>(to) - static_cast<char *>(slot.value);
    if (!shift) return;
    std::vector<Ref> borrowers;
    for (Edge *edge = slot.dependents; edge; edge = edge->next)
        if (!edge->is_link && Py_REFCNT(edge->source->self) > 0) borrowers.emplace_back(Py_NewRef(edge->source->self));
    for (Object *self : borrowers) {
        Slot &borrower = *slot_of(self);
        Guard *guard = has_guard(borrower) ? &borrower.extras->guard : nullptr;
        if (guard && lies_within(guard->container, slot))
            guard->container = static_cast<char *>(guard->container) + shift;
        if (!(borrower.flags & Slot::owning) && lies_within(borrower.value, slot))
            relocate(borrower, static_cast<char *>(borrower.value) + shift);
        else if (!guard) expire(borrower);
    }
    if (has_guard(slot) && slot.extras->guard.element == slot.value) slot.extras->guard.element = to;
    set_address(slot, to);
}

void take_over(Slot &slot) {
    const Class &type = *slot.record->type;
    if (slot.flags & Slot::owning || !slot.value) return;
    if (!type.lifecycle.move && !(type.flags & (Class::copyable | Class::trivial))) return expire(slot);
    void *storage = allocate_storage(type);
    try {
        if (type.lifecycle.move) type.lifecycle.move(storage, slot.value);
        else copy_construct(type, storage, slot.value);
    } catch (...) {
        free_storage(type, storage);
        throw;
    }
    Ref self(Py_NewRef(slot.self));
    void *former = slot.value;
    relocate(slot, storage);
    inherit_links(slot, self, former, true);
    if (slot.extras) slot.extras->guard = {};
    slot.flags &= ~Slot::checked;
    own_stored(slot);
    drop_owners(slot);
}

}  // namespace bindsmith
