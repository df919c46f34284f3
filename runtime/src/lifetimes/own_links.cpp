// The links that a keeper holds itself, as any that Python owns does.
#include "lifetimes/links.hpp"

namespace bindsmith {
namespace {

[[gnu::always_inline]] inline Wrapper *as_root(Object *object) {
    Wrapper *wrapper = object ? wrapper_of(object) : nullptr;
    return wrapper && wrapper->is_root() ? wrapper : nullptr;
}

[[gnu::noinline]] bool needs_no_link(Object *target, const Node &node) {
    bool has_other_root = false;
    bool has_root = for_each_root(target, [&](Object *root) { has_other_root |= root != node.self; });
    if (has_root) return !has_other_root;
    // A wrapper that keeps nothing alive is not worth keeping forever.
    return &node == &graph->permanent && !instance_of(target).has_patients();
}

}  // namespace

void add_link(Node &node, Object *target, const void *address, unsigned number, Basis basis) {
    LinkKey key{number ? address : target, number};
    Wrapper *wrapper = wrapper_of(target);
    bool is_needless =
        wrapper && !wrapper->is_root() ? needs_no_link(target, node) : target == Py_None || target == node.self;
    if (is_needless) graph->remove_link(node, key);
    else graph->set_link(node, key, target, basis);
}

void link(Object *keeper, Object *target, const void *address, unsigned number, Basis basis) {
    if (Wrapper *root = as_root(keeper)) add_link(*root, target, address, number, basis);
    else link_to_roots(keeper, target, address, number, basis);
}

Object *linked(const Node &node, LinkKey key) {
    if (!node.links()) return nullptr;
    auto found = node.links()->find(key);
    return found == node.links()->end() ? nullptr : found->second.target();
}

Object *linked(Object *keeper, const void *address, unsigned number) {
    Wrapper *root = as_root(keeper);
    return root ? linked(*root, {address, number}) : linked_to_roots(keeper, address, number);
}

}  // namespace bindsmith
