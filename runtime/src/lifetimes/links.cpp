#include "lifetimes/links.hpp"

#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/lent_values.hpp"
#include "lifetimes/listing.hpp"

namespace bindsmith {
namespace {

// A free tells the end of an object that C++ owns, unless that could have gone on in another place.
Node &node_without_root(Object *keeper, bool must_exist) {
    Wrapper *wrapper = keeper ? wrapper_of(keeper) : nullptr;
    void *object = wrapper ? wrapper->object() : nullptr;
    if (!object || can_be_duplicated(wrapper->type())) return graph->permanent;
    Node *node = must_exist ? &graph->node_until_freed(object) : graph->find_node_until_freed(object);
    return node ? *node : graph->permanent;
}

// Calls `visit(Node &)` for what holds the links of `keeper`'s object: a borrowed wrapper may die long before it.
// The instance of a hand-written class has no node, so pybind11 keeps `target` for it.
template <class Visit> void for_each_keeping_node(Object *keeper, Object *target, const Visit &visit) {
    auto visit_root = [&](Object *root) {
        if (Wrapper *wrapper = wrapper_of(root)) visit(*wrapper);
        else if (!is_instance(root)) visit(graph->permanent);
        else if (target && target != Py_None && target != root) add_patient(root, target);
    };
    if (!keeper || !for_each_root(keeper, visit_root)) visit(node_without_root(keeper, target));
}

// A container's elements shift, so an address does not name one for long.
bool is_element(Object *keeper) {
    Wrapper *wrapper = keeper ? wrapper_of(keeper) : nullptr;
    return wrapper && wrapper->may_go_stale() && !wrapper->is_root();
}

bool has_no_edges(const Wrapper &wrapper) { return wrapper.is_root() && !wrapper.owners() && !wrapper.link_count(); }

struct LinkCopy {
    LinkKey key;
    Ref target;
    Basis basis = Basis::firm;

    // Where the object that has the pointer lies, after the value around it has gone from one place to another.
    const void *address_after(const void *from, const void *to) const {
        return key.number ? static_cast<const char *>(to) + offset_in(from, key.address) : nullptr;
    }
};

// The numbered links of one place in the object of `source`; and, if asked, those that belong to no one place.
std::vector<LinkCopy> gather_links(Object *source, const void *start, Size size, bool unnumbered) {
    std::vector<LinkCopy> found;
    for_each_keeping_node(source, nullptr, [&](Node &node) {
        if (!node.links()) return;
        // An element's links belong to no one place. If there are many, their keeper stands in for them.
        if (node.self && node.link_count() > most_links_copied && is_element(source)) {
            if (unnumbered) found.push_back({{}, Ref(Py_NewRef(node.self))});
            return;
        }
        for (auto &[key, edge] : *node.links()) {
            if (key.number == moved_link) continue;
            Basis basis = std::min(edge.basis(), Basis::firm);
            bool has_no_place = !key.number || key.number == listed_link || key.number == buffer_link ||
                                key.number == presumed_link || key.number == element_link;
            if (key.number && offset_in(start, key.address) < size)
                found.push_back({key, Ref(Py_NewRef(edge.target())), basis});
            else if (unnumbered && node.self && (has_no_place || node.self == source))
                found.push_back({{}, Ref(Py_NewRef(edge.target())), basis});
        }
    });
    return found;
}

// Besides its links, a value may point into its owners, or at what they keep.
std::vector<LinkCopy> needs_of_copy(Object *source, const Wrapper &original, const void *start, Size size) {
    // A source with many links is kept in their place, or copies of copies would each repeat them all.
    bool has_many = original.is_root() && original.link_count() > most_links_copied;
    std::vector<LinkCopy> needs = gather_links(source, start, size, original.is_root() && !has_many);
    if (has_many) needs.push_back({{}, Ref(Py_NewRef(source))});
    for (const Edge &edge : original.owners()) {
        Wrapper *owner = wrapper_of(edge.target());
        if (original.type().flags & Class::holds_pointers || (owner && owner->link_count()))
            needs.push_back({{}, Ref(Py_NewRef(edge.target()))});
    }
    return needs;
}

}  // namespace

void link_to_roots(Object *keeper, Object *target, const void *address, unsigned number, Basis basis) {
    if (number < first_container_link && is_element(keeper)) number = 0;
    Wrapper *own = keeper ? wrapper_of(keeper) : nullptr;
    for_each_keeping_node(keeper, target, [&](Node &node) {
        add_link(node, target, address, number, basis);
        auto *root = node.self && node.self != keeper ? &static_cast<Wrapper &>(node) : nullptr;
        if (!own || !root || !root->link_count() || root->contains(own->object()) || is_element(keeper)) return;
        auto &outside = root->need_extras().outside_keepers;
        if (!outside) outside = std::make_unique<std::set<const void *>>();
        outside->insert(own->object());
    });
}

void reclaim_links(Wrapper &wrapper, Object *former_owner) {
    for_each_root(former_owner, [&](Object *self) {
        Wrapper *root = wrapper_of(self);
        auto *outside = root && root->extras ? root->extras->outside_keepers.get() : nullptr;
        if (!outside) return;
        auto first = outside->lower_bound(wrapper.object());
        if (first == outside->end() || !wrapper.contains(*first)) return;
        while (first != outside->end() && wrapper.contains(*first)) first = outside->erase(first);
        inherit_links(wrapper, self, wrapper.object(), true);
    });
}

Object *linked_to_roots(Object *keeper, const void *address, unsigned number) {
    Object *target = nullptr;
    for_each_keeping_node(keeper, nullptr, [&](Node &node) {
        if (Object *found = linked(node, {address, number})) target = found;
    });
    return target;
}

std::vector<Object *> linked_at(Object *keeper, const void *address) {
    std::vector<Object *> targets;
    for_each_keeping_node(keeper, nullptr, [&](Node &node) {
        if (!node.links()) return;
        for (auto &[key, edge] : *node.links())
            if (key.number && key.address == address) targets.push_back(edge.target());
    });
    return targets;
}

void share_links(Object *keeper, Object *source, Basis basis) {
    Wrapper *original = wrapper_of(source);
    if (original) note_stack_pointers(keeper, *original);
    if (!original || has_no_edges(*original)) return;
    for (LinkCopy &copy : needs_of_copy(source, *original, original->object(), original->type().size)) {
        // Only a link that stands for one pointer can end when that has gone.
        Wrapper *own = keeper ? wrapper_of(keeper) : nullptr, *target = wrapper_of(copy.target);
        bool is_direct = copy.key.number && own && own->object() && target && target->object() &&
                         any_word_points_into(own->object(), own->type().size, *target);
        if (!is_direct || !link_listed(keeper, target->type(), copy.target))
            link(keeper, copy.target, nullptr, 0, is_direct ? Basis::firm : std::min(basis, copy.basis));
    }
}

void copy_links(Object *keeper, const void *to, const Value &from, const Class &type) {
    Wrapper *original = wrapper_of(from.source);
    if (!original || to == from.pointer) return;
    if (globals->has_groups && type.flags & shares_with_copies) join_groups(keeper, from.source);
    if (is_element(keeper)) return share_links(keeper, from.source);
    if (Wrapper *own = keeper ? wrapper_of(keeper) : nullptr;
        own && has_no_edges(*own) && has_no_edges(*original) && !original->is_lent())
        return;
    note_stack_pointers(keeper, *original);
    std::vector<LinkCopy> stale = gather_links(keeper, to, type.size, false);
    std::vector<LinkCopy> copies = needs_of_copy(from.source, *original, from.pointer, type.size);
    for (LinkCopy &old : stale) link(keeper, Py_None, old.key.address, old.key.number);
    for (LinkCopy &copy : copies)
        if (copy.key.number)
            link(keeper, copy.target, copy.address_after(from.pointer, to), copy.key.number, copy.basis);
    // Even the links that accumulate in the original get a number here, so that the next copy replaces them.
    unsigned free_number = ~0u >> 1;
    for (LinkCopy &copy : copies) {
        if (copy.key.number) continue;
        while (linked(keeper, to, free_number)) --free_number;
        link(keeper, copy.target, to, free_number--, copy.basis);
    }
}

void inherit_links(Node &keeper, const void *to, const Class &type, Object *source, const void *from, bool leaves) {
    bool may_point = type.flags & (Class::holds_pointers | Class::hides_state | Class::copies_share);
    for (LinkCopy &copy : gather_links(source, from, type.size, leaves && may_point))
        add_link(keeper, copy.target, copy.address_after(from, to), copy.key.number, copy.basis);
}

void drop_idle_dependents(Wrapper &target) {
    if (!target.dependents()) return;
    for (Wrapper *view : Graph::Dependents(target))
        if (!view->is_root() && view->extras && Size(Py_REFCNT(view->self)) == view->extras->copy_count + 1)
            if (view->extras->copy_count) expire(*view);
    std::vector<std::pair<Node *, LinkKey>> idle;
    for (const Edge &edge : target.dependents()) {
        if (!edge.is_link()) continue;
        bool is_latest = edge.key().number >= first_latest_link && edge.key().number != listed_link;
        if (is_latest || has_let_go(edge)) idle.emplace_back(&edge.source(), edge.key());
    }
    for (auto &[keeper, key] : idle) graph->remove_link(*keeper, key);
}

void move_links(Node &node, Object *keeper) {
    if (node.links())
        for (auto &[key, edge] : *node.links()) link(keeper, edge.target(), key.address, key.number, edge.basis());
    for (const Edge &edge : node.owners()) link(keeper, edge.target());
    graph->drop_links(node);
    graph->drop_owners(node);
}

}  // namespace bindsmith
