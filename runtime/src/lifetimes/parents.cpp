#include "lifetimes/parents.hpp"

#include <map>

#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"

namespace bindsmith {
namespace {

using Wrappers = std::vector<Wrapper *>;
using Parents = std::multimap<const Node *, Wrapper *>;  // by child

bool has_field_for(const Wrapper &holder, const Wrapper &target) {
    return holder.object() && target.object() && !holder.was_deleted() &&
           any_word_points_into(holder.object(), holder.type().size, target);
}

// Of two that keep each other, the child has a field for the other, and the parent a container.
Parents parents_among(const Wrappers &all) {
    Parents found;
    for (Wrapper *child : all) {
        if (!child->links()) continue;
        std::unordered_set<Object *> kept;
        for (auto &[key, edge] : *child->links()) kept.insert(edge.target());
        for (const Edge &edge : child->dependents()) {
            if (!edge.is_link() || !edge.source().is_visited() || !kept.erase(edge.source().self)) continue;
            auto &other = static_cast<Wrapper &>(edge.source());
            if (has_field_for(*child, other) && !has_field_for(other, *child)) found.emplace(child, &other);
        }
    }
    return found;
}

bool is_child(const Parents &parents, const Node &child, const Node &parent) {
    for (auto [each, end] = parents.equal_range(&child); each != end; ++each)
        if (each->second == &parent) return true;
    return false;
}

bool may_delete(const Wrapper &wrapper) { return wrapper.type().flags & Class::destructor_may_delete; }

bool goes_before(const Parents &parents, const Wrapper &keeper, const Wrapper &kept) {
    if (is_child(parents, keeper, kept)) return !may_delete(kept);
    return !is_child(parents, kept, keeper) || may_delete(keeper);
}

Wrappers in_order(const Wrappers &all, const Parents &parents) {
    Wrappers ordered;
    std::unordered_set<const Node *> waiting(all.begin(), all.end());
    std::vector<std::pair<Wrapper *, decltype(all[0]->dependents())>> path;
    auto enter = [&](Wrapper &wrapper) { waiting.erase(&wrapper), path.emplace_back(&wrapper, wrapper.dependents()); };
    for (Wrapper *start : all) {
        if (waiting.count(start)) enter(*start);
        while (!path.empty()) {
            auto &[kept, edges] = path.back();
            if (!edges) {
                ordered.push_back(kept);
                path.pop_back();
                continue;
            }
            const Edge &edge = *edges;
            ++edges;
            if (edge.is_shared_back() || !waiting.count(&edge.source())) continue;
            if (auto &keeper = static_cast<Wrapper &>(edge.source()); goes_before(parents, keeper, *kept)) enter(keeper);
        }
    }
    return ordered;
}

bool holds_word(const Wrapper &holder, const void *wanted) {
    for (Size offset = 0; offset + sizeof wanted <= holder.type().size; offset += sizeof wanted)
        if (!std::memcmp(static_cast<const char *>(holder.object()) + offset, &wanted, sizeof wanted)) return true;
    return false;
}

}  // namespace

void tear_down_in_order(const Graph::Dependents &dependents) {
    Wrappers all(dependents.begin(), dependents.end());
    Parents parents = all.size() > 1 ? parents_among(all) : Parents();
    if (!parents.empty()) all = in_order(all, parents);
    std::map<const Node *, const void *> destroyed;
    for (Wrapper *each : all) {
        // A parent has neither deleted it nor told it. Its destructor might use that parent, so it is left as it is.
        bool is_stranded = false;
        if (each->is_owned() && may_delete(*each) && !each->was_deleted())
            for (auto [parent, end] = parents.equal_range(each); parent != end; ++parent)
                if (auto gone = destroyed.find(parent->second); gone != destroyed.end())
                    is_stranded |= holds_word(*each, gone->second);
        if (!parents.empty() && each->is_owned()) destroyed.emplace(each, each->object());
        if (is_stranded && each->can_disown() && !each->overrider()) each->hand_over();
        tear_down(*each);
    }
}

}  // namespace bindsmith
