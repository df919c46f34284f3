// Keeps alive what C++ objects point at.
#include <unordered_map>

#include "lifetimes/ownership.hpp"

namespace bindsmith {

// A numbered link is keyed by the C++ object that has the pointer; any other by its target, with number zero.
struct LinkKey {
    const void *address;
    unsigned number;

    bool operator==(const LinkKey &other) const { return address == other.address && number == other.number; }
    Size operator()(const LinkKey &key) const noexcept { return reinterpret_cast<Size>(key.address) + key.number; }
};
struct Links : std::unordered_map<LinkKey, Edge, LinkKey> {};

namespace {

// An Edge is the second member of its map entry.
const LinkKey &key_of(const Edge &edge) {
    return *reinterpret_cast<const LinkKey *>(reinterpret_cast<const char *>(&edge) - sizeof(LinkKey));
}

Links *links_of(const Slot &slot) { return slot.extras ? slot.extras->links : nullptr; }

void remove_link(Slot &holder, LinkKey key) {
    Links *links = links_of(holder);
    auto found = links ? links->find(key) : Links::iterator();
    if (found == Links::iterator()) return;
    Object *target = detach(found->second);
    links->erase(found);
    let_go(target, true);
}

// Calls `visit(Slot &)` for what holds the links of `keeper`'s object: a borrowed wrapper may die long before it.
template <class Visit> void for_each_holder(Object *keeper, Object *target, const Visit &visit) {
    auto visit_root = [&](Object *root) {
        if (Slot *slot = slot_of(root)) visit(*slot);
        else if (!is_instance(root)) visit(state->forever);
        else if (target && target != Py_None && target != root) add_patient(root, target);
    };
    if (!keeper || !for_each_root(keeper, visit_root)) visit(state->forever);
}

// Elements shift, so an address does not name one for long.
bool is_element(Object *keeper) {
    Slot *slot = keeper ? slot_of(keeper) : nullptr;
    return slot && (slot->flags & (Slot::checked | Slot::owning)) == Slot::checked;
}

bool needs_no_link(Object *target, const Slot &holder) {
    bool has_other_root = false;
    bool has_root = for_each_root(target, [&](Object *root) { has_other_root |= root != holder.self; });
    if (has_root) return !has_other_root;
    // A wrapper that keeps nothing alive is not worth keeping for good.
    return &holder == &state->forever && !instance_of(target).has_patients;
}

constexpr Size most_links_copied = 16;

struct LinkCopy {
    LinkKey key;
    Ref target;
};
// The numbered links of one place in the object of `source`, and if asked the unnumbered ones of its holders.
std::vector<LinkCopy> gather_links(Object *source, const void *start, Size size, bool unnumbered) {
    std::vector<LinkCopy> found;
    for_each_holder(source, nullptr, [&](Slot &holder) {
        Links *links = links_of(holder);
        if (!links) return;
        for (auto &[key, edge] : *links) {
            bool is_inside =
                static_cast<Size>(static_cast<const char *>(key.address) - static_cast<const char *>(start)) < size;
            if (key.number && is_inside) found.push_back({key, Ref(Py_NewRef(edge.target))});
            else if (unnumbered && holder.self && (!key.number || holder.self == source))
                found.push_back({{}, Ref(Py_NewRef(edge.target))});
        }
    });
    return found;
}

// Besides its links, a value may point into its owners, or at what they keep.
std::vector<LinkCopy> needs_of_copy(Object *source, const Slot &slot, const void *start, Size size) {
    // A source with many links is kept in their place, or copies of copies would each repeat them all.
    bool is_owning = slot.flags & Slot::owning;
    bool has_many = is_owning && links_of(slot) && links_of(slot)->size() > most_links_copied;
    std::vector<LinkCopy> needs = gather_links(source, start, size, is_owning && !has_many);
    if (has_many) needs.push_back({{}, Ref(Py_NewRef(source))});
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner) {
        Slot *owner = slot_of(edge->target);
        if (slot.record->type->flags & Class::holds_pointers || (owner && has_links(*owner)))
            needs.push_back({{}, Ref(Py_NewRef(edge->target))});
    }
    return needs;
}

}  // namespace

bool has_links(const Slot &slot) { return links_of(slot) && !links_of(slot)->empty(); }

void add_link(Slot &holder, Object *target, const void *address, unsigned number) {
    LinkKey key{number ? address : target, number};
    if (target == Py_None || needs_no_link(target, holder)) return remove_link(holder, key);
    Extras &extras = extras_of(holder);
    if (!extras.links) extras.links = new Links;
    Edge &edge = (*extras.links)[key];
    if (edge.target == target) return;
    Object *replaced = edge.target ? detach(edge) : nullptr;
    edge.is_link = true;
    attach(edge, holder, target);
    if (replaced) let_go(replaced, true);
}

void link(Object *keeper, Object *target, const void *address, unsigned number) {
    if (number < first_container_link && is_element(keeper)) number = 0;
    for_each_holder(keeper, target, [&](Slot &holder) { add_link(holder, target, address, number); });
}

Object *linked(Object *keeper, const void *address, unsigned number) {
    Object *target = nullptr;
    for_each_holder(keeper, nullptr, [&](Slot &holder) {
        if (Links *links = links_of(holder))
            if (auto found = links->find({address, number}); found != links->end()) target = found->second.target;
    });
    return target;
}

void share_links(Object *keeper, Object *source) {
    Slot *slot = slot_of(source);
    if (!slot || (slot->flags & Slot::owning && !slot->owners && !has_links(*slot))) return;
    for (LinkCopy &copy : needs_of_copy(source, *slot, slot->value, slot->record->type->size))
        link(keeper, copy.target);
}

void copy_links(Object *keeper, const void *to, const Value &from, const Class &type) {
    Slot *slot = slot_of(from.source);
    if (!slot || to == from.pointer) return;
    if (is_element(keeper)) return share_links(keeper, from.source);
    std::vector<LinkCopy> stale = gather_links(keeper, to, type.size, false);
    std::vector<LinkCopy> copies = needs_of_copy(from.source, *slot, from.pointer, type.size);
    for (LinkCopy &old : stale) link(keeper, Py_None, old.key.address, old.key.number);
    std::ptrdiff_t shift = static_cast<const char *>(to) - static_cast<char *>(from.pointer);
    // Even the links that accumulate in the original get a number here, so that the next copy replaces them.
    unsigned spare_number = ~0u >> 1;
    for (LinkCopy &copy : copies)
        if (copy.key.number)
            link(keeper, copy.target, static_cast<const char *>(copy.key.address) + shift, copy.key.number);
    for (LinkCopy &copy : copies) {
        while (!copy.key.number && linked(keeper, to, spare_number)) --spare_number;
        if (!copy.key.number) link(keeper, copy.target, to, spare_number--);
    }
}

void inherit_links(Slot &heir, Object *source, const void *from, bool leaves) {
    std::ptrdiff_t shift = static_cast<char *>(heir.value) - static_cast<const char *>(from);
    for (LinkCopy &copy : gather_links(source, from, heir.record->type->size,
                                       leaves && heir.record->type->flags & Class::holds_pointers))
        if (copy.key.number)
            add_link(heir, copy.target, static_cast<const char *>(copy.key.address) + shift, copy.key.number);
        else add_link(heir, copy.target);
}

void borrow_link_targets(Slot &borrower, const Slot &lender) {
    Links *links = links_of(lender);
    if (!links || links->size() > most_links_copied) return;
    for (auto &[key, edge] : *links) {
        Slot *target = slot_of(edge.target);
        bool is_needed = target ? target->value && points_into(borrower, *target) : borrower.flags & Slot::owning;
        if (key.number && is_needed && !borrows_from(edge.target, borrower)) add_owner(borrower, edge.target);
    }
}

void drop_links(Slot &slot) {
    if (!links_of(slot)) return;
    std::unique_ptr<Links> links(std::exchange(slot.extras->links, nullptr));
    for (auto &entry : *links) detach(entry.second);
    for (auto &entry : *links) let_go(entry.second.target, true);
}

void drop_links_to(Slot &slot) {
    for (Edge *edge = slot.dependents; edge;) {
        Edge &current = *std::exchange(edge, edge->next);
        if (!current.is_link) continue;
        detach(current);
        links_of(*current.source)->erase(LinkKey(key_of(current)));
        Py_DECREF(slot.self);  // the caller has another
    }
}

void move_links(Slot &slot, Object *keeper) {
    if (Links *links = links_of(slot))
        for (auto &[key, edge] : *links) link(keeper, edge.target, key.address, key.number);
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner) link(keeper, edge->target);
    drop_links(slot);
    drop_owners(slot);
}

Slot *copy_to_new_holder(const Slot &slot) {
    Slot &holder = *new Slot{};
    if (Links *links = links_of(slot))
        for (auto &[key, edge] : *links) add_link(holder, edge.target, key.address, key.number);
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner)
        if (!edge->shares_borrower) add_link(holder, edge->target);
    return &holder;
}

int visit_links(const Slot &slot, visitproc visit, void *arg) {
    if (Links *links = links_of(slot))
        for (auto &entry : *links) Py_VISIT(entry.second.target);
    return 0;
}

}  // namespace bindsmith
