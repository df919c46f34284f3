// What keeps what alive. A borrower depends on its owners; a keeper has links to what it points at.
#pragma once
#include "call.hpp"
#include "slot.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// One reference from a wrapper to any Python object.
struct Edge {
    Slot *source;
    Object *target;
    Edge *next, **previous;  // among the target's dependents; `previous` is null if it has no Slot
    Edge *next_owner;
    bool is_link;
};
void attach(Edge &, Slot &source, Object *target);
Object *detach(Edge &);        // returns the reference to the target
void let_go(Object *target);  // drops that reference without deep recursion

// ---- Borrowing ----

// Makes a new wrapper borrow from `source`, or from its owners if `source` may be skipped.
// A `part` never skips it.
void borrow(Slot &borrower, Object *source, bool part = false);
void borrow_from_call(Slot &borrower, Call &);
void borrow_again(Slot &borrower, Call &);  // for a wrapper that existed before the call
void drop_owners(Slot &);
void add_owner(Slot &borrower, Object *owner);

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

// Keeps `target`, any object, alive with the C++ object of `keeper`, or for good if `keeper` is null.
// With a `number`, it replaces the link last made with that number and `address`, and None clears that link.
void link(Object *keeper, Object *target, const void *address = nullptr, unsigned number = 0);
// `keeper` now holds a copy of the object of `source`, so it keeps all that the original may point at.
void share_links(Object *keeper, Object *source);
// The same for a copy at a known place, whose links replace those of the value that it overwrote.
void copy_links(Object *keeper, const void *to, const Value &from, const Class &);

bool has_links(const Slot &);
void drop_links(Slot &);
void drop_links_to(Slot &);
// Hands the links to another keeper, as `link` would.
void move_links(Slot &, Object *keeper);
// The links must outlast the wrapper, because C++ has the object: until `object` expires, or else for good.
void orphan_links(Slot &, std::weak_ptr<void> object);
int visit_links(const Slot &, visitproc, void *argument);

}  // namespace bindsmith
#pragma GCC visibility pop
