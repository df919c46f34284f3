// Decides which node holds a link, and which links a copied or moved object needs.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

constexpr unsigned first_container_link = 1u << 30;            // containers number their links from here
constexpr unsigned buffer_link = first_container_link - 1;     // its address is that of the buffer
constexpr unsigned following_link = first_container_link - 2;  // its address is that of the pointer itself
constexpr unsigned loan_link = first_container_link - 3;       // see note_stack_pointers
constexpr unsigned presumed_link = first_container_link - 4;   // a buffer_link that C++ may well not need
constexpr unsigned moved_link = first_container_link - 9;      // see mark_moved_from; its address is the wrapper's
constexpr unsigned outcome_link = first_container_link - 10;   // what a future gave; its address is an offset in the keeper
constexpr unsigned element_link = first_container_link - 11;   // see listing.hpp; its address is that of its target
constexpr unsigned listed_link = ~0u;                          // see listing.hpp; its address is that of its target
constexpr unsigned first_latest_link = 1u << 31;               // from here, `kept_latest` numbers its guesses
constexpr Size most_links_copied = 16;                         // a keeper of more is itself kept instead

// Calls `visit(Object *)` for each nearest root among the object and its owners; false if there is none.
// An owner that has no wrapper, such as a memoryview, counts as a root.
template <class Visit> bool for_each_root(Object *object, const Visit &visit) {
    Wrapper *wrapper = wrapper_of(object);
    while (wrapper && !wrapper->is_root() && wrapper->owners().has_one())
        wrapper = wrapper_of(object = wrapper->owners()->target());
    if (!wrapper || wrapper->is_root()) return visit(object), true;
    bool found = false;
    for (const Edge &edge : wrapper->owners()) found |= for_each_root(edge.target(), visit);
    return found;
}

// Keeps `target`, any object, alive with the C++ object of `keeper`, or forever if `keeper` is null.
// With a `number`, it replaces the link last made with that number and `address`, and None clears that link.
void link(Object *keeper, Object *target, const void *address = nullptr, unsigned number = 0, Basis = Basis::firm);
// On that very node.
void add_link(Node &, Object *target, const void *address = nullptr, unsigned number = 0, Basis = Basis::firm);
// Not a new reference; null if none. The second asks that very node.
Object *linked(Object *keeper, const void *address, unsigned number);
Object *linked(const Node &, LinkKey);
// What `link` and `linked` do for a keeper that is no root itself.
void link_to_roots(Object *keeper, Object *target, const void *address, unsigned number, Basis);
Object *linked_to_roots(Object *keeper, const void *address, unsigned number);
std::vector<Object *> linked_at(Object *keeper, const void *address);  // with any number

// `keeper` now holds a copy of the object of `source`, so it keeps all that the original may point at.
void share_links(Object *keeper, Object *source, Basis = Basis::firm);
// The same for a copy at a known place, whose links replace those of the value that it overwrote.
void copy_links(Object *keeper, const void *to, const Value &from, const Class &);
// The value at `from`, in the object of `source`, is now at `to`, and `keeper` gets its links. A value that
// `leaves` its owners also needs those of their links that belong to no one place.
void inherit_links(Node &keeper, const void *to, const Class &, Object *source, const void *from, bool leaves);
inline void inherit_links(Wrapper &keeper, Object *source, const void *from, bool leaves) {
    inherit_links(keeper, keeper.object(), keeper.type(), source, from, leaves);
}
// A guess at the latest argument, a cleared field or a mere copy's origin must not stop the object from moving to C++.
void drop_idle_dependents(Wrapper &);
void note_streamed(Size bytes);  // of a new presumed_link. Defined by the containers, which may end earlier ones.
constexpr Size bytes_per_closure = 32 << 10;  // for that: a guess at what its callable keeps alive
// The key of a presumed_link, which must not pass for a pointer to its target. Twice over, it is the address again.
inline Size disguised(Size address) { return address ^ Size{1} << 63; }
inline const void *disguised(const void *address) {
    return reinterpret_cast<const void *>(disguised(reinterpret_cast<Size>(address)));
}
// Python has just come to own, or share, an object that an earlier wrapper may have made links for.
void reclaim_links(Wrapper &, Object *former_owner);
// Hands all its links and owners to another keeper, as `link` would.
void move_links(Node &, Object *keeper);

}  // namespace bindsmith
