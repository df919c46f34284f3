#include "lifetimes/dangling.hpp"

#include <map>

#include "lifetimes/borrowing.hpp"
#include "lifetimes/field_counts.hpp"
#include "lifetimes/lent_values.hpp"
#include "lifetimes/members.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

constexpr Size most_links_polled = 64;

// No free tells of its end, so its keepers must ask it.
bool must_be_polled(const Wrapper &target) {
    return !target.is_root() && (target.may_go_stale() || target.asks_owners());
}

// What is gone, among all that a wrapper's object may point at. As an Inspector, it looks for a pointer to that.
class Losses : public Inspector {
public:
    enum Scope { links, links_and_members };

    Losses(Wrapper &wrapper, Scope scope) : wrapper(wrapper) {
        for_each_root(wrapper.self, [&](Object *root) {
            if (Wrapper *keeper = wrapper_of(root)) add_links(*keeper), add_members(*keeper, scope);
        });
        // A part and its whole overlap. This way, the last to start at or before an address reaches furthest.
        const char *furthest = nullptr;
        for (auto &[start, end] : gone) end = furthest = std::max(furthest, end, std::less<>());
    }

    bool is_empty() const { return gone.empty(); }
    bool has(const void *pointer) const {
        auto after = gone.upper_bound(pointer);
        return after != gone.begin() && std::less<>()(pointer, std::prev(after)->second) && !is_reused(pointer);
    }
    void pointer(const void *address) override {
        const void *value;
        std::memcpy(&value, address, sizeof value);
        is_met = is_met || has(value);
    }
    // Only captures that lie in the function itself are of a known size.
    void function(const void *address) override {
        const void *const *captures = value_at<std::function<void()>>(address) ? captures_of(address) : nullptr;
        if (offset_in(address, captures) >= sizeof(std::function<void()>)) return;
        for (Size i = 0; i < inline_captures; ++i) pointer(captures + i);
    }

    bool is_met = false;
    bool needs_watching = false;  // though nothing may dangle now

private:
    // A new object may lie where an old one was.
    bool is_reused(const void *pointer) const {
        bool found = false;
        for_each_root(wrapper.self, [&](Object *root) {
            Wrapper *keeper = wrapper_of(root);
            if (!keeper || !keeper->links()) return;
            for (auto &[key, edge] : *keeper->links())
                if (Wrapper *target = wrapper_of(edge.target()))
                    found |= target->object() && target->contains(pointer) && !target->was_freed();
        });
        return found;
    }

    void add(const void *start, Size size) { gone.emplace(start, static_cast<const char *>(start) + size); }

    void add_links(Wrapper &keeper) {
        const Links *links = keeper.links();
        if (!links) return;
        bool is_polled = links->size() <= most_links_polled;
        std::vector<Ref> targets;  // held, since asking one may change the links
        if (is_polled) {
            for (auto &[key, edge] : *links) targets.emplace_back(Py_NewRef(edge.target()));
        } else if (keeper.extras && keeper.extras->suspects) {
            for (const LinkKey &key : *keeper.extras->suspects)
                if (auto found = links->find(key); found != links->end())
                    targets.emplace_back(Py_NewRef(found->second.target()));
        }
        for (Object *each : targets) {
            Wrapper *target = wrapper_of(each);
            if (target && is_usable(*target) && must_be_polled(*target)) needs_watching |= is_polled;
            if (!target || !target->extras) continue;
            for (FormerPlace &place : target->extras->former_places) {
                bool is_text = !place.text.empty();  // which is as good as ever while the place holds its block
                if (place.is_gone || (is_text ? was_overwritten(place) : place.is_tripped()))
                    add(place.address(), is_text ? 1 : std::max<Size>(target->type().size, 1));
                needs_watching |= is_text;
            }
        }
    }

    void add_members(Wrapper &value, Scope scope) {
        MemberWatch *members = value.member_watch();
        if (!members || members->is_of_owners() || value.was_freed() || !members->has_lost_any()) return;
        needs_watching = true;
        for (Size i = 0; scope == links_and_members && i < members->size(); ++i)
            if (members->has_lost(i)) add(members->sentinel(i).address(), 1);
    }

    Wrapper &wrapper;
    std::multimap<const void *, const char *> gone;  // from where each starts to where it ends
};

// A borrower is checked against its root's suspects.
void clear_suspects(Wrapper &keeper) {
    for (const Edge &edge : keeper.dependents())
        if (!edge.is_link()) return;
    if (keeper.extras) keeper.extras->suspects.reset();
}

void suspect(const Edge &link) {
    auto &keeper = static_cast<Wrapper &>(link.source());
    auto &suspects = keeper.need_extras().suspects;
    if (!suspects) suspects = std::make_unique<std::unordered_set<LinkKey, LinkKey>>();
    // Without this, those of links that have ended would pile up in a keeper that is never checked.
    if (suspects->size() > 2 * keeper.link_count())
        for (auto each = suspects->begin(); each != suspects->end();)
            each = keeper.links()->count(*each) ? std::next(each) : suspects->erase(each);
    suspects->insert(link.key());
    keeper.doubt();
}

[[noreturn]] void refuse_dangling(const Wrapper &wrapper) {
    fail(PyExc_ValueError, "this %s points at an object that has been destroyed or moved: point it elsewhere, or clear it",
         Py_TYPE(wrapper.self)->tp_name);
}

void check_pointers(Wrapper &wrapper, Losses::Scope scope) {
    Losses losses(wrapper, scope);
    require_usable(wrapper);
    const Class &type = wrapper.type();
    // During an outer call, its containers may be in the middle of a change.
    bool is_settled = calls_using(wrapper) <= 1 && !globals->unsettled;
    if (!losses.is_empty()) {
        if (type.holdings && is_settled) type.holdings->walk(wrapper.object(), losses);
        for (const PointingMember *member = type.pointing; member && member->kind; ++member)
            losses.is_met |= !member->owns() && losses.has(target_of(wrapper.object(), *member));
    }
    if (losses.is_met) refuse_dangling(wrapper);
    if (!losses.needs_watching && is_settled && !has_unchecked_counts(wrapper))
        wrapper.trust(), clear_suspects(wrapper);
}

}  // namespace

void PointerFinder::pointer(const void *address) {
    const void *value;
    std::memcpy(&value, address, sizeof value);
    found.insert(value);
}

bool PointerFinder::has_met(const void *start, Size size) const {
    auto next = found.lower_bound(start);
    return start && next != found.end() && offset_in(start, *next) < size;
}

bool PointerFinder::has_met(const Wrapper &target) const {
    if (target.extras)
        for (const FormerPlace &place : target.extras->former_places)
            if (has_met(place.address(), target.type().size)) return true;
    return has_met(target.object(), target.type().size);
}

// ---- The target ----

void Wrapper::note_keeper(const Edge &link) {
    Node &keeper = link.source();
    if (!keeper.self) return;
    was_linked_here = object();
    // One that Python owns is taken to be deleted only by a keeper, so only a second keeper can be left behind.
    if (watches_object() && !was_freed() && !is_lent() && (!is_root() || keeper_count(*this) > 1)) watch_members();
    bool is_polled = must_be_polled(*this) && keeper.link_count() <= most_links_polled;
    if (extras && !extras->former_places.empty()) suspect(link);
    else if (is_polled) static_cast<Wrapper &>(keeper).doubt();
    if (is_doubtful() && has_unchecked_counts(*this)) doubt_dependents(static_cast<Wrapper &>(keeper));
}

void Wrapper::note_destroyed() {
    is_destroyed = true;
    for (const Edge &edge : dependents()) {
        auto *part = edge.is_link() ? nullptr : &static_cast<Wrapper &>(edge.source());
        if (part && !part->is_root() && contains(part->object())) part->note_destroyed();
    }
}

void Wrapper::leave_place(bool is_gone) {
    if (!keeper_count(*this) || (is_root() && !is_gone)) return;
    FormerPlace &place = need_extras().former_places.emplace_front(*this);
    if (watches_object() && watchpoint.address() == object()) place.set_like(watchpoint, Watchpoint::Role::sentinel);
    else place.set(object(), Watchpoint::Role::sentinel);
    place.is_gone = is_gone;
    // A keeper that hides its pointer cannot be stopped, and may read the members of whatever dies there.
    if (members && members->is_of_owners()) (place.members = std::exchange(members, nullptr))->stay_at(place);
    doubt_keepers(*this);
}

Size keeper_count(const Wrapper &target) {
    const Node *first = nullptr;
    for (const Edge &edge : target.dependents()) {
        if (!edge.is_link() || !edge.source().self) continue;
        if (first && first != &edge.source()) return 2;
        first = &edge.source();
    }
    return first ? 1 : 0;
}

void doubt_dependents(Wrapper &first) {
    for (Wrapper *each : Graph::Dependents(first, Graph::Dependents::owners_and_links)) each->doubt();
}

void doubt_keepers(const Wrapper &target) {
    for (const Edge &edge : target.dependents())
        if (edge.is_link() && edge.source().self) suspect(edge);
}

// What deletes an object knows of that. A sole keeper is taken to be the one, unless its pointers say otherwise.
void drop_needless_links(Wrapper &deleted, Object *caller) {
    bool has_several = keeper_count(deleted) > 1 || deleted.may_have_lost_its_deleter();
    graph->drop_links_to(deleted, [&](const Edge &edge) {
        auto *keeper = edge.source().self ? &static_cast<Wrapper &>(edge.source()) : nullptr;
        if (!keeper || !keeper->object() || keeper->was_freed()) return false;
        bool is_caller = false;
        if (caller) for_each_root(caller, [&](Object *root) { is_caller |= root == keeper->self; });
        return !is_caller && (has_several || edge.key().number == listed_link || edge.key().number == element_link ||
                              any_word_points_into(keeper->object(), keeper->type().size, deleted));
    });
}

// ---- The keeper ----

void Wrapper::doubt() {
    if (is_doubtful()) return;
    traits |= doubtful;
    graph->has_doubts = true;
    for (const Edge &edge : dependents())
        if (!edge.is_link()) static_cast<Wrapper &>(edge.source()).doubt();
}

void require_no_dangling(const Overload &overload, const Value *arguments) {
    constexpr unsigned repointing = Parameter::kept | Parameter::shares_links | Parameter::handed_over;
    bool may_repoint = overload.flags & Overload::lets_go;
    for (unsigned i = 1; i <= overload.arity; ++i) may_repoint |= overload.parameters[i].flags & repointing;
    unsigned keeper = overload.parameters->type ? 0 : 1;
    for (unsigned i = keeper; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        bool changes = parameter.flags & Parameter::changes;
        bool is_object = parameter.type && parameter.type->kind == Kind::object && arguments[i].source;
        Wrapper *wrapper = is_object ? wrapper_holding(arguments[i]) : nullptr;
        if (!wrapper || !wrapper->is_doubtful() || parameter.flags & Parameter::destroyed) continue;
        require_counts_fit(*wrapper, changes && overload.flags & (Overload::may_allocate | Overload::lets_go));
        if (i == keeper && changes && may_repoint) continue;
        // A structure that is passed to be filled again may well point at what it has freed.
        check_pointers(*wrapper, i && changes ? Losses::links : Losses::links_and_members);
    }
}

void require_no_dangling(Wrapper &wrapper) { check_pointers(wrapper, Losses::links_and_members); }

void require_field_intact(Wrapper &wrapper, const void *field) {
    for (const PointingMember *member = wrapper.type().pointing; member && member->kind; ++member) {
        if (member->owns() || member->offset != offset_in(wrapper.object(), field)) continue;
        const void *target = target_of(wrapper.object(), *member);
        if (Losses(wrapper, Losses::links).has(target)) refuse_dangling(wrapper);
    }
}

void require_not_gone(Wrapper &lender, const void *object, const char *what) {
    if (Losses(lender, Losses::links_and_members).has(object))
        fail(PyExc_ValueError, "this %s points at a %s that has been destroyed or moved",
             Py_TYPE(lender.self)->tp_name, what);
}

}  // namespace bindsmith
