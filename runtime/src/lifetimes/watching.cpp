// Has a wrapper notice that C++ freed the memory that it stands for.
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"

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
    bool is_from_new = how == Disposal::in_storage || how == Disposal::by_delete || how == Disposal::control_block;
    // A trampoline's destructor tells of its own end.
    if (is_from_new && !watches_object() && !overrider() && !type().lifecycle.retain) watch_object();
}

[[gnu::noinline]] void Wrapper::watch_target() {
    if (object() && !watches_object()) watch(read_first_word(), Watching::target);
}

void Wrapper::stop_watching() {
    watchpoint.clear();
    traits &= ~(watched | handle);
}

bool Wrapper::has_lost_memory() {
    if (!(traits & watched) || is_intact()) return false;
    if (watching != Watching::target || read_first_word() == first_word) return true;
    return watch_target(), false;  // the handle has moved on
}

Wrapper *Wrapper::with_watchpoint(Watchpoint &point) {
    if (point.role() != Watchpoint::Role::wrapper) return nullptr;
    return reinterpret_cast<Wrapper *>(reinterpret_cast<char *>(&point) - offsetof(Wrapper, watchpoint));
}

void watch_borrowed(Wrapper &wrapper) {
    // A member of an object that Python owns lasts as long as that does.
    if (Wrapper *owner = wrapper.owners() ? wrapper_of(wrapper.owners()->target()) : nullptr)
        if (owner->is_root() && !owner->watches_object() && owner->contains(wrapper.object())) return;
    wrapper.watch_object();
}

void let_go_of_deleted(Wrapper &wrapper) {
    Ref held(Py_NewRef(wrapper.self));
    wrapper.abandon();
    mark_destroyed(wrapper);
}

// A borrowed wrapper finds out at its next use. One that Python owned must drop its links and leave the totals now.
void release_freed_blocks() {
    while (Watchpoint *point = globals->calls ? nullptr : release_next_block())
        if (Wrapper *wrapper = Wrapper::with_watchpoint(*point);
            wrapper && wrapper->was_deleted() && Py_REFCNT(wrapper->self) > 0)
            let_go_of_deleted(*wrapper);
}

}  // namespace bindsmith
