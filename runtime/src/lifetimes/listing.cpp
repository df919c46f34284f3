#include "lifetimes/listing.hpp"

#include "bindsmith/containers.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/dangling.hpp"
#include "lifetimes/links.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

// A derived class that is not bound may have added fields.
bool is_of_its_class(const Wrapper &keeper) {
    const Class &type = keeper.type();
    return !(type.flags & Class::polymorphic) || keeper.overrider() || dynamic_type(keeper.object()) == *type.cpp;
}

bool lists(const Wrapper &keeper, const Type &parameter) {
    const Class &type = keeper.type();
    if (!type.holdings || keeper.sibling() || parameter.kind != Kind::object || !is_of_its_class(keeper)) return false;
    for (auto listed = type.holdings->listed; listed && *listed; ++listed)
        if (**listed == *static_cast<const Class &>(parameter).cpp) return true;
    return false;
}

// The root that holds a keeper's links, if a walk of that would meet the keeper: it is a member, or an element of one.
Wrapper *root_in_sight_of(Wrapper &keeper) {
    if (keeper.is_root()) return &keeper;
    Wrapper *found = nullptr;
    Size count = 0;
    for_each_root(keeper.self, [&](Object *root) { found = wrapper_of(root), ++count; });
    const void *place = keeper.guard() ? keeper.guard()->container : keeper.object();
    return count == 1 && found && found->contains(place) ? found : nullptr;
}

// A copy, a snapshot or another keeper may have taken its pointers, and hold it in place of their targets.
bool may_stand_in(const Wrapper &keeper) {
    for (const Edge &edge : keeper.dependents())
        if (edge.is_link() || static_cast<const Wrapper &>(edge.source()).is_root()) return true;
    return false;
}

// Through a shared_ptr, another thread may be changing it.
bool can_be_swept(const Wrapper &keeper) {
    return keeper.is_owned() && !keeper.was_deleted() && keeper.pointer().use_count() <= 1 && !may_stand_in(keeper);
}

// A vector or the like, whose elements have nothing but their own words.
bool is_flat(const Class &type) {
    if (!type.container || !(type.container->flags & Container::contiguous)) return false;
    const Container &table = *type.container;
    return table.hooks.family == Family::sequence && table.elements[0]->flags & Element::trivial;
}

// Null unless all of its pointers can be looked at.
Wrapper *root_of_element(Object *element) {
    Wrapper *keeper = element ? wrapper_of(element) : nullptr;
    if (!keeper || !keeper->object() || keeper->is_root() || !keeper->guard()) return nullptr;
    Wrapper *root = root_in_sight_of(*keeper);
    if (!root || !root->is_owned() || root->sibling()) return nullptr;
    const Class &type = root->type();
    return is_flat(type) || (type.holdings && type.holdings->meets_all && is_of_its_class(*root)) ? root : nullptr;
}

bool find_pointers(const Wrapper &keeper, PointerFinder &finder) {
    const Class &type = keeper.type();
    if (!is_flat(type)) return type.holdings->walk(keeper.object(), finder);
    Span span = type.container->span(keeper.object());
    for_each_word(span.data, span.size * type.container->elements[0]->size,
                  [&](const void *word) { finder.found.insert(word); });
    return true;
}

void sweep_links_of(Wrapper &keeper) {
    PointerFinder walk;
    if (!keeper.links() || !can_be_swept(keeper) || !find_pointers(keeper, walk)) return;
    std::vector<std::pair<Ref, LinkKey>> gone;  // held, since releasing one may run code that changes the rest
    for (auto &[key, edge] : *keeper.links())
        if (key.number == listed_link || (key.number == element_link && edge.was_missed))
            if (!walk.has_met(*wrapper_of(edge.target()))) gone.emplace_back(Py_NewRef(edge.target()), key);
    for (auto &[target, key] : gone) graph->remove_link(keeper, key);
}

// A sweep reads every pointer, so it waits until the links have doubled.
void sweep_if_due(Wrapper &keeper) {
    constexpr Size allowance = 8;
    if (!keeper.links()) return;
    // An outer call may have moved the container into a local variable.
    if (keeper.link_count() >= 2 * graph->listing_keepers[&keeper] + allowance && calls_using(keeper) == 1) {
        sweep_links_of(keeper);
        graph->listing_keepers[&keeper] = keeper.link_count();
    }
}

}  // namespace

bool link_listed(Object *instance, const Type &parameter, Object *argument) {
    Wrapper *keeper = instance ? wrapper_of(instance) : nullptr, *target = wrapper_of(argument);
    if (!keeper || !keeper->type().holdings || !keeper->object() || keeper->was_freed()) return false;
    const Type *type = &parameter;
    const Node *list = target ? nullptr : targets_of_list(type, argument);
    if (!(target ? !target->sibling() : list && list->links()) || !lists(*keeper, *type)) return false;
    keeper = root_in_sight_of(*keeper);
    if (!keeper || !keeper->is_owned() || !lists(*keeper, *type)) return false;
    if (list) {
        for (auto &[key, edge] : *list->links())
            if (Wrapper *each = wrapper_of(edge.target()); !each || each->sibling()) return false;
        for (auto &[key, edge] : *list->links()) add_link(*keeper, edge.target(), edge.target(), listed_link);
    } else {
        add_link(*keeper, argument, argument, listed_link);
    }
    return sweep_if_due(*keeper), true;
}

bool link_from_element(Object *element, Object *argument) {
    Wrapper *root = root_of_element(element), *target = wrapper_of(argument);
    if (!root || !target || target->sibling()) return false;
    add_link(*root, argument, argument, element_link);
    return sweep_if_due(*root), true;
}

void note_overwritten(Object *element, const void *pointer) {
    Wrapper *root = root_of_element(element);
    if (!root || !root->links()) return;
    find_instance(pointer, [&](Object *target) -> Object * {
        if (auto found = root->links()->find({target, element_link}); found != root->links()->end())
            found->second.was_missed = true;
        return nullptr;
    });
}

bool has_let_go(const Edge &link) {
    bool is_listed = link.key().number == listed_link;
    if (!(is_listed || link.basis() == Basis::seen) || !link.source().self) return false;
    const Wrapper &keeper = static_cast<Wrapper &>(link.source()), &target = *wrapper_of(link.target());
    // An outer call may have moved the pointer into a local variable.
    if (calls_using(keeper) > 1 || globals->unsettled || !can_be_swept(keeper)) return false;
    bool has_word = any_word_points_into(keeper.object(), keeper.type().size, target);
    if (!is_listed) return keeper.contains(link.key().address) && !has_word;
    PointerFinder walk;
    return keeper.type().holdings->walk(keeper.object(), walk) && !walk.has_met(target);
}

void drop_link_to_released(const Wrapper &keeper, Wrapper &target) {
    if (!keeper.object() || keeper.was_freed() || calls_using(keeper) > 1 || globals->unsettled) return;
    if (any_word_points_into(keeper.object(), keeper.type().size, target)) return;
    graph->drop_links_to(target, [&](const Edge &edge) { return &edge.source() != &keeper; });
}

void sweep_listed_links() {
    std::vector<Ref> keepers;
    for (auto &[node, count] : graph->listing_keepers)
        if (try_incref(node->self)) keepers.emplace_back(node->self);
    for (Object *keeper : keepers)
        if (!calls_using(*wrapper_of(keeper)) && !globals->unsettled) sweep_links_of(*wrapper_of(keeper));
}

}  // namespace bindsmith
