#include "lifetimes/borrowing.hpp"

#include "lifetimes/closing.hpp"
#include "lifetimes/following.hpp"
#include "lifetimes/handles.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

constexpr unsigned most_owners_gained = 8;  // by a wrapper that one call after another returns again

// A view or iterator: results do not point into it, and it keeps nothing alive but its owners.
bool is_mere_handle(const Wrapper &wrapper) {
    const Class &type = wrapper.type();
    return type.flags & Class::holds_pointers && !type.lifecycle.destruct && wrapper.owners() &&
           !wrapper.link_count() && wrapper.disposal() != Wrapper::Disposal::block && !is_owned_handle(wrapper);
}

bool points_into(const Wrapper &borrower, const Wrapper &lender) {
    return borrower.is_root() ? any_word_points_into(borrower.object(), borrower.type().size, lender)
                              : lender.contains(borrower.object());
}

bool add_guard(Wrapper &borrower, Wrapper &lender) {
    const Class *type = lender.record->container;
    if (!type || !hooks_of(*type).guard || borrower.guard()) return false;
    void *container = cast_up(lender.object(), lender.record, type->record);
    Guard guard{type, &lender, container, borrower.is_root() ? nullptr : borrower.object(), {}};
    if (!hooks_of(*type).guard(guard)) return false;
    borrower.set_guard(guard);
    return true;
}

// A deque frees a block only when all its elements have gone, and a plain element has nothing of its own to free.
[[gnu::noinline]] bool has_left_deque(const Wrapper &element, const Wrapper &owner) {
    for (const PointingMember *member = owner.type().pointing; member && member->kind; ++member) {
        const void *deque = static_cast<const char *>(owner.object()) + member->offset;
        if (member->kind != PointingMember::deque) continue;
        if (is_vacant_in_deque(deque, member->element_size, element.object())) return true;
    }
    return false;
}

[[gnu::noinline]] void borrow_through(Wrapper &borrower, Wrapper &lender, bool is_part) {
    if (!lender.object()) {  // the call destroyed it, or took it away
        if (lender.owners()) borrow_like(borrower, lender);
        return;
    }
    bool is_skippable = lender.is_root() ? is_mere_handle(lender) : !lender.is_unskippable();
    is_skippable &= !(lender.type().flags & Class::has_deque);
    if (add_guard(borrower, lender) || is_part || !is_skippable || points_into(borrower, lender) ||
        (lender.guard() && borrower.guard()))
        graph->add_owner(borrower, lender.self);
    else borrow_like(borrower, lender);
}

// A result that points at something that its lender keeps must hold that itself: the link may be replaced.
[[gnu::noinline]] void borrow_link_targets(Wrapper &borrower, const Links &links) {
    if (links.size() > most_links_copied) return;
    for (auto &[key, edge] : links) {
        Wrapper *target = wrapper_of(edge.target());
        bool is_needed = target ? target->object() && points_into(borrower, *target) : borrower.is_root();
        if (key.number && is_needed && !borrows_from(edge.target(), borrower))
            graph->add_owner(borrower, edge.target());
    }
}

void release_moved_from(Wrapper &wrapper) {
    graph->drop_links_to(wrapper, [](const Edge &edge) { return edge.key().number != moved_link; });
}

void gain_owner(Wrapper &borrower, Object *root) {
    unsigned count = 0;
    for (const Edge &edge : borrower.owners()) {
        if (edge.target() == root) return;
        ++count;
    }
    Wrapper *owner = wrapper_of(root);
    if (borrows_from(root, borrower) || (owner && borrows_from(borrower.self, *owner))) return;
    if (count >= most_owners_gained) graph->drop_newest_owner(borrower);
    graph->add_owner(borrower, root);
}

}  // namespace

void borrow_from(Wrapper &borrower, Object *source, bool is_part) {
    Wrapper *lender = wrapper_of(source);
    if (is_part) borrower.make_unskippable();
    if (!lender || (lender->is_root() && !lender->owners() && !lender->record->container))
        graph->add_owner(borrower, source);
    else borrow_through(borrower, *lender, is_part);
    if (BINDSMITH_UNLIKELY(lender && lender->links()) && !is_part) borrow_link_targets(borrower, *lender->links());
}

// Either the first lender or this one may be the true owner. Only roots are added:
// a wrapper that is known to be good must not expire with a callback's argument.
void borrow_again(Wrapper &borrower, Object *lender) {
    if (borrower.owners() ? borrower.owners()->target() == lender : borrower.is_unskippable()) return;
    auto gain = [&](Object *root) { gain_owner(borrower, root); };
    for_each_root(lender, [&](Object *root) {
        Wrapper *wrapper = wrapper_of(root);
        if (!wrapper || !is_mere_handle(*wrapper)) return gain(root);
        for (const Edge &edge : wrapper->owners()) for_each_root(edge.target(), gain);
    });
}

void borrow_like(Wrapper &copy, Wrapper &original) {
    if (original.guard()) copy.set_guard(*original.guard());
    for (const Edge &edge : original.owners()) graph->add_owner(copy, edge.target());
}

bool borrows_from(Object *object, const Node &owner) {
    if (object == owner.self) return true;
    if (Wrapper *wrapper = owner.dependents() ? wrapper_of(object) : nullptr)
        for (const Edge &edge : wrapper->owners())
            if (borrows_from(edge.target(), owner)) return true;
    return false;
}

bool any_word_points_into(const void *start, Size size, const Wrapper &target) {
    bool found = false;
    const void *object = target.object();
    Size extent = std::max<Size>(target.type().size, 1);
    for_each_word(start, size, [&](const void *word) { found |= offset_in(object, word) < extent; });
    return found;
}

[[gnu::noinline]] Wrapper *find_loan(Wrapper &wrapper) {
    if (wrapper.is_lent()) return &wrapper;
    for (const Edge &edge : wrapper.owners())
        if (Wrapper *owner = wrapper_of(edge.target()))
            if (Wrapper *loan = find_loan(*owner)) return loan;
    return nullptr;
}

// ---- Guards ----

bool is_usable(Wrapper &wrapper) {
    if (!wrapper.is_open() || !wrapper.needs_checking()) return wrapper.is_open();
    for (const Edge &edge : wrapper.owners()) {
        Ref held(Py_NewRef(edge.target()));
        Wrapper *owner = wrapper_of(held);
        // An owner that proves stale expires this wrapper too, which frees the edge.
        if ((owner && !is_usable(*owner)) || !wrapper.is_open()) return false;
        if (owner && owner->type().flags & Class::has_deque && has_left_deque(wrapper, *owner))
            return wrapper.note_destroyed(), expire(wrapper), false;
    }
    if (Guard *guard = wrapper.guard(); guard && !hooks_of(*guard->type).is_current(*guard, wrapper)) expire(wrapper);
    else if (wrapper.was_deleted()) let_go_of_deleted(wrapper);
    // Last, since a guard may have found it at a new address.
    else if (wrapper.has_lost_memory()) wrapper.note_destroyed(), expire(wrapper);
    return wrapper.is_open();
}

void require_usable(Wrapper &wrapper) {
    if (!is_usable(wrapper))
        fail(PyExc_ValueError,
             "this %s is no longer valid: it or its owner was closed, moved, destroyed, freed or changed, "
             "or it was lent only for a callback",
             Py_TYPE(wrapper.self)->tp_name);
}

void require_still_usable(Wrapper &wrapper, Loaded loaded) {
    if (wrapper.is_open() || wrapper.was_freed() || loaded == Loaded::only) require_usable(wrapper);
}

void relocate(Wrapper &wrapper, void *to) {
    if (to == wrapper.object() && !wrapper.has_lost_memory()) return;
    auto moved = [&](void *address) { return static_cast<char *>(to) + offset_in(wrapper.object(), address); };
    for (Object *self : graph->borrowers(wrapper)) {
        Wrapper &borrower = *wrapper_of(self);
        Guard *guard = borrower.guard();
        if (guard && wrapper.contains(guard->container)) guard->container = moved(guard->container);
        if (!borrower.is_root() && wrapper.contains(borrower.object())) relocate(borrower, moved(borrower.object()));
        else if (!guard) expire(borrower);
    }
    if (Guard *guard = wrapper.guard(); guard && guard->element == wrapper.object()) guard->element = to;
    repoint_fields(wrapper, to);
    wrapper.move_to(to);
    if (wrapper.extras && !wrapper.extras->moved_from.empty())
        wrapper.extras->moved_from.assign(static_cast<char *>(to), wrapper.type().size);
}

void take_over(Wrapper &wrapper) {
    const Class &type = wrapper.type();
    void *former = wrapper.object();
    if (wrapper.is_root() || !former) return;
    if (!can_be_duplicated(type)) return wrapper.note_destroyed(), expire(wrapper);
    void *storage = build_in_storage(type, [&](void *place) {
        if (type.lifecycle.move) type.lifecycle.move(place, former);
        else copy_construct(type, place, former);
    });
    Ref self(Py_NewRef(wrapper.self));
    relocate(wrapper, storage);
    release_moved_from(wrapper);
    inherit_links(wrapper, self, former, true);
    wrapper.clear_guard();
    wrapper.own_in_storage();
    graph->drop_owners(wrapper);
}

// Its roots hold the wrapper, so that looking the object up again finds the same one.
[[gnu::cold]] void mark_moved_from(Wrapper &wrapper) {
    for (Object *borrower : graph->borrowers(wrapper))
        if (Wrapper &part = *wrapper_of(borrower); !part.is_root() && wrapper.contains(part.object())) expire(part);
    wrapper.need_extras().moved_from.assign(static_cast<char *>(wrapper.object()), wrapper.type().size);
    wrapper.ask_owners();
    for_each_root(wrapper.self, [&](Object *root) {
        if (Wrapper *holder = wrapper_of(root)) graph->set_link(*holder, {&wrapper, moved_link}, wrapper.self);
    });
}

[[gnu::cold]] void require_not_moved_from(Wrapper &wrapper) {
    std::string &bytes = wrapper.extras->moved_from;
    if (!std::memcmp(bytes.data(), wrapper.object(), bytes.size()))
        fail(PyExc_ValueError, "this %s was moved from: assign it a new value, or remove it",
             Py_TYPE(wrapper.self)->tp_name);
    bytes.clear();
    release_moved_from(wrapper);
}

}  // namespace bindsmith
