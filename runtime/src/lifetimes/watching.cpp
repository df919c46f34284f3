// Has a wrapper notice that C++ freed the memory that it stands for.
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/dangling.hpp"
#include "lifetimes/handles.hpp"
#include "lifetimes/members.hpp"
#include "platform/abi.hpp"
#include "platform/addresses.hpp"

namespace bindsmith {
namespace {

// What borrows from it already was given no watchpoint, or may not be stopped by its own.
[[gnu::noinline]] void make_borrowers_ask(const Wrapper &owner) {
    for (const Edge &edge : owner.dependents()) {
        if (edge.is_link()) continue;
        auto &borrower = static_cast<Wrapper &>(edge.source());
        if (!borrower.asks_owners()) borrower.ask_owners(), make_borrowers_ask(borrower);
    }
}

// Unlike the value of an optional, a plain member lasts as long as the object that it is in.
[[gnu::noinline]] bool is_plain_member(const Wrapper &part, const Wrapper &whole) {
    Size offset = offset_in(whole.object(), part.object()) + part.type().pointing->offset;
    for (const PointingMember *member = whole.type().pointing; member && member->owns(); ++member)
        if (member->offset == offset) return true;
    return false;
}

// The owner's keepers may have made this object and pointed it at what they keep. If it lies in a pool, it outlasts them.
[[gnu::noinline]] void keep_targets(Wrapper &wrapper) {
    auto if_owned = [](Object *instance) {
        Wrapper *target = wrapper_of(instance);
        return target && target->is_owned() ? target : nullptr;
    };
    for (const PointingMember *member = wrapper.type().pointing; member->kind; ++member) {
        Wrapper *target = member->owns() ? nullptr : find_instance(target_of(wrapper.object(), *member), if_owned);
        if (target && !borrows_from(wrapper.self, *target))
            graph->set_link(wrapper, {member, first_latest_link}, target->self, Basis::guess);
    }
}

// Its members only follow their new blocks here. It must not expire yet, since a thread may be halfway through a change.
[[gnu::cold]] void on_sentinel_tripped(Wrapper &wrapper) {
    MemberWatch *members = wrapper.member_watch();
    if (members && !members->is_of_owners()) wrapper.doubt();
    if (wrapper.extras)
        for (FormerPlace &place : wrapper.extras->former_places)
            if (place.members) place.members->has_lost_any();
    if (!members || members->has_lost_any() || wrapper.extras) doubt_keepers(wrapper);
}

[[gnu::cold]] void on_tripped(Wrapper &wrapper, Watchpoint &point, Object *caller) {
    Ref held(Py_NewRef(wrapper.self));
    if (wrapper.was_deleted()) let_go_of_deleted(wrapper, caller);
    else if (keeper_count(wrapper)) is_usable(wrapper);
    else wrapper.stop_watching_members();
    point.let_go();
}

[[gnu::cold]] void watch_elements(Object *sequence) {
    Ref items = checked(PySequence_Tuple(sequence));  // another thread may change a list
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(items.get()); ++i)
        if (Wrapper *wrapper = wrapper_of(PyTuple_GET_ITEM(items.get(), i))) wrapper->watch_for_delete();
}

}  // namespace

[[gnu::noinline]] void Wrapper::watch(const void *address, Watching what) {
    watchpoint.set(address, Watchpoint::Role::wrapper);
    watching = what;
    if (what != Watching::memory) first_word = read_first_word();
    traits &= ~handle;
    traits |= what == Watching::target ? watched | handle : watched;
}

void Wrapper::watch_object() {
    watch(object(), type().flags & Class::polymorphic ? Watching::polymorphic : Watching::memory);
    if (BINDSMITH_UNLIKELY(dependents())) make_borrowers_ask(*this);
}

[[gnu::noinline]] void Wrapper::watch_for_delete() {
    if (watches_object()) return;
    bool is_from_new = how == Disposal::in_storage || how == Disposal::by_delete || how == Disposal::control_block ||
                       how == Disposal::share;
    // A trampoline's destructor tells of its own end.
    if ((is_from_new || is_owned_handle(*this)) && !was_deleted() && !overrider() && !type().lifecycle.retain)
        watch_object();
}

// Values are seldom deleted, and many: a watch on each would slow the library's own frees down.
[[gnu::noinline]] void Wrapper::watch_quietly() {
    unsigned flags = type().flags;
    if (!(flags & (Class::virtual_destructor | Class::may_delete_itself)) || overrider() || type().lifecycle.retain)
        return;
    if (flags & Class::may_delete_itself || record->is_of_shared_library)
        watchpoint.set(object(), Watchpoint::Role::wrapper);
}

[[gnu::noinline]] void Wrapper::watch_target() {
    if (object() && !watches_object()) watch(read_first_word(), Watching::target);
}

void Wrapper::stop_watching() {
    watchpoint.clear();
    stop_watching_members();
    traits &= ~(watched | handle);
}

bool Wrapper::has_lost_memory() {
    if (!(traits & watched)) return false;
    if (is_intact()) return members && !is_root() && members->is_of_owners() && members->has_lost_any();
    if (watching != Watching::target || read_first_word() == first_word) return true;
    return watch_target(), false;  // the handle has moved on
}

Wrapper *Wrapper::with_watchpoint(Watchpoint &point) {
    if (point.role() != Watchpoint::Role::wrapper) return nullptr;
    return reinterpret_cast<Wrapper *>(reinterpret_cast<char *>(&point) - offsetof(Wrapper, watchpoint));
}

void watch_borrowed(Wrapper &wrapper, bool is_part) {
    Wrapper *owner = wrapper.owners() ? wrapper_of(wrapper.owners()->target()) : nullptr;
    bool is_inside = owner && owner->contains(wrapper.object());
    bool may_die_in_place = has_owning_members(wrapper.type()) && !is_part && !wrapper.guard() &&
                            !(wrapper.is_lent() && is_in_a_frame(wrapper.object())) &&
                            !(is_inside && is_plain_member(wrapper, *owner));
    // A member of an object that Python owns lasts as long as that does.
    if (!may_die_in_place && is_inside && owner->is_root() && !owner->watches_object()) return;
    wrapper.watch_object();
    if (may_die_in_place) wrapper.watch_members(), wrapper.ask_owners();
    if (!owner || is_inside) return;
    if (BINDSMITH_UNLIKELY(owner->type().flags & Class::has_deque)) wrapper.ask_owners();
    if (BINDSMITH_UNLIKELY(owner->has_had_keeper()) && wrapper.type().pointing) keep_targets(wrapper);
}

[[gnu::noinline]] void watch_arguments(const Overload &overload, const Value *arguments) {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Object *source = overload.parameters[i].flags & Parameter::may_be_deleted ? arguments[i].source : nullptr;
        Wrapper *first = source ? wrapper_of(source) : nullptr;
        if (!source || (first && first->watches_object() && !first->extras)) continue;
        if (Wrapper *wrapper = wrapper_holding(arguments[i])) wrapper->watch_for_delete();
        else if (PyList_Check(source) || PyTuple_Check(source)) watch_elements(source);
    }
}

void let_go_of_deleted(Wrapper &wrapper, Object *caller) {
    Ref held(Py_NewRef(wrapper.self));
    wrapper.abandon();
    mark_destroyed(wrapper, caller);
}

// A borrowed wrapper finds out at its next use, unless it has keepers to warn. One that Python owned must drop its
// links and leave the totals now.
[[gnu::noinline]] void release_freed_blocks(Object *caller) {
    if (calls_in_progress()) return;
    while (Watchpoint *point = next_tripped()) {
        Wrapper *wrapper = Wrapper::with_watchpoint(*point);
        if (point->role() == Watchpoint::Role::sentinel) {
            on_sentinel_tripped(static_cast<Sentinel *>(point)->wrapper);
        } else if (wrapper && is_alive(wrapper->self)) {
            on_tripped(*wrapper, *point, caller);
            if (calls_in_progress()) return;  // it ran destructors, during which another thread has begun one
        } else {
            point->let_go();
        }
    }
    MemberWatch::empty_quarantine_if_due();
}

}  // namespace bindsmith
