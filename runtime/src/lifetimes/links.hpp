// What keeps what alive. A borrower depends on its owners; a keeper has links to what it points at.
#pragma once
#include "calls/call.hpp"
#include "objects/slot.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

inline void attach(Edge &edge, Slot &source, Object *target) {
    edge.source = &source;
    edge.target = Py_NewRef(target);
    edge.previous = nullptr;
    if (Slot *slot = slot_of(target)) {
        edge.previous = &slot->dependents;
        edge.next = std::exchange(slot->dependents, &edge);
        if (edge.next) edge.next->previous = &edge.next;
    }
    if (source.flags & Slot::tracked || !source.self) return;
    source.flags |= Slot::tracked;
    PyObject_GC_Track(source.self);
}

// Returns the reference to the target.
inline Object *detach(Edge &edge) {
    if (edge.previous && (*edge.previous = edge.next)) edge.next->previous = edge.previous;
    return edge.target;
}

// Drops that reference without deep recursion. The end of a link may let a closed target be destroyed.
void let_go_carefully(Object *target, bool was_link);
inline void let_go(Object *target, bool was_link = false) {
    if (!was_link && Py_REFCNT(target) > 1) Py_DECREF(target);
    else let_go_carefully(target, was_link);
}

// An object's pointers are not known one by one, so any word of it that looks like one counts.
bool any_word_points_into(const void *start, Size size, const Slot &target);

// ---- Borrowing ----

// Makes a new wrapper borrow from `source`, or from its owners if `source` may be skipped.
// A `part` never skips it.
void borrow(Slot &borrower, Object *source, bool part = false);
void borrow_like(Slot &copy, Slot &original);  // gives a copy the same owners and guard
void borrow_from_call(Slot &borrower, Call &);
void borrow_again(Slot &borrower, Call &);  // for a wrapper that existed before the call
void drop_owners(Slot &);
void add_owner(Slot &borrower, Object *owner);
bool borrows_from(Object *, const Slot &owner);  // directly or not

// Calls `visit(Object *)` for the nearest Python-owned objects of `object`; false if there are none.
template <class Visit> bool for_each_root(Object *object, const Visit &visit) {
    Slot *slot = slot_of(object);
    while (slot && !(slot->flags & Slot::owning) && slot->owners && !slot->owners->next_owner)
        slot = slot_of(object = slot->owners->target);
    if (!slot || slot->flags & Slot::owning) return visit(object), true;
    bool found = false;
    for (Edge *edge = slot->owners; edge; edge = edge->next_owner) found |= for_each_root(edge->target, visit);
    return found;
}

// ---- Links ----

constexpr unsigned first_container_link = 1u << 30;  // containers number their links from here

// Keeps `target`, any object, alive with the C++ object of `keeper`, or for good if `keeper` is null.
// With a `number`, it replaces the link last made with that number and `address`, and None clears that link.
void link(Object *keeper, Object *target, const void *address = nullptr, unsigned number = 0);
Object *linked(Object *keeper, const void *address, unsigned number);  // not a new reference; null if none
// `keeper` now holds a copy of the object of `source`, so it keeps all that the original may point at.
void share_links(Object *keeper, Object *source);
// The same for a copy at a known place, whose links replace those of the value that it overwrote.
void copy_links(Object *keeper, const void *to, const Value &from, const Class &);
// `heir` takes the value at `from`, whose links the owners of `source` hold. If it also leaves those
// owners, it needs their links that belong to no one place.
void inherit_links(Slot &heir, Object *source, const void *from, bool leaves);

// A result that points at something that its lender keeps must hold that itself: the link may be replaced.
void borrow_link_targets(Slot &borrower, const Slot &lender);
bool points_into(const Slot &borrower, const Slot &source);

void add_link(Slot &holder, Object *target, const void *address = nullptr, unsigned number = 0);
bool has_links(const Slot &);
void drop_links(Slot &);
void drop_links_to(Slot &);
// Hands the links to another keeper, as `link` would.
void move_links(Slot &, Object *keeper);
Slot *copy_to_new_holder(const Slot &);  // a Slot with no wrapper, which keeps all that this one does
int visit_links(const Slot &, visitproc, void *argument);

}  // namespace bindsmith
#pragma GCC visibility pop
