#include "lifetimes/sharing.hpp"

namespace bindsmith {

// ---- What every transition does ----

[[gnu::always_inline]] inline void Wrapper::tell_pybind11(State state, Disposal disposal) {
    Flags flags{};
    flags.is_populated = state >= State::borrowed;  // so that hand-written modules refuse a closed object too
    flags.is_borrowed = disposal == Disposal::none;
    flags.is_external = disposal == Disposal::share;
    flags.is_disowned = state == State::disowned || state == State::disowned_closing;
    if (disposal == Disposal::in_storage) flags.can_disown = !(type().flags & Class::own_allocation);
    if (disposal == Disposal::by_delete) flags.can_disown = !type().lifecycle.retain;
    if (disposal == Disposal::control_block) flags.can_disown = can_disown();
    set_holder_flags(flags);
    // Posing as an alias makes pybind11 ask for the deleter, which is when the control block is created.
    // An instance that is not pooled goes on posing, since it may have other wrappers.
    bool lacks_block = disposal != Disposal::none && disposal != Disposal::control_block && disposal != Disposal::share;
    if (lacks_block || instance_of(self).is_pooled()) instance_of(self).set_alias(lacks_block);
}

[[gnu::always_inline]] inline void Wrapper::enter(State state, Disposal disposal) {
    if (is_owned()) --stock_of(*record).owned;
    current = state;
    how = disposal;
    if (is_owned()) ++stock_of(*record).owned;
    tell_pybind11(state, disposal);
    if constexpr (BINDSMITH_SANITIZED)
        if (const char *broken = broken_invariant()) Py_FatalError(broken);
}

static Wrapper::State closing_form(Wrapper::State open) {
    using State = Wrapper::State;
    return open == State::borrowed ? State::borrowed_closing
           : open == State::owned  ? State::owned_closing
                                   : State::disowned_closing;
}

inline void Wrapper::change_owner(State open, Disposal disposal) {
    enter(is_open() ? open : closing_form(open), disposal);
}

// ---- Starting ----

void Wrapper::borrow(void *address) {
    if (object() != address) move_address(self, object(), address);
    point_at(address);
    current = State::borrowed;
    how = Disposal::none;
    tell_pybind11(State::borrowed, Disposal::none);
}

void Wrapper::reserve(void *storage) {
    if (object() != storage) move_address(self, object(), storage);
    point_at(storage);
    how = Disposal::in_storage;
    watch_quietly();  // for as long as it has this storage
    tell_pybind11(State::owned, Disposal::in_storage);  // ahead of time, so that reuse from a free list need not
}

// ---- Gaining ownership ----

inline void Wrapper::become_owned(Disposal disposal) {
    traits &= ~unskippable;
    if (is_watched()) stop_watching();
    change_owner(State::owned, disposal);
    if (holds_python(type())) graph->track(*this);
    if (globals->scopes) add_to_scope(*this);
}

void Wrapper::own_new() {
    become_owned(Disposal::by_delete);
    watch_quietly();
    if (type().sharing) create_control_block();
}

void Wrapper::own_in_storage() {
    become_owned(Disposal::in_storage);
    watch_quietly();
    complete_ownership();
}

void Wrapper::own_share(Shared owner) {
    exchange_pointer(Shared(owner, object()));
    owner.reset();  // so that the count tells whether C++ still has a share
    become_owned(Disposal::share);
}

void Wrapper::own_holder(Holder::Smart &given) {
    take_smart_holder(given);
    // With libc++, another module's deleter may be impossible to find, and so to disarm.
    become_owned(!holder_flags().is_external && deleter_of(pointer()) ? Disposal::control_block : Disposal::share);
}

void Wrapper::own_with_deleter(Object *deleter) {
    need_extras().deleter = deleter;
    become_owned(Disposal::deleter);
}

void Wrapper::own_block(OwnedBlock block) {
    need_extras().block = block;
    globals->block_bytes += block.bytes;
    become_owned(Disposal::block);
}

void Wrapper::own_handle(void (*free)(void *)) {
    free_handle = free;
    become_owned(Disposal::handle);
    watch_object();
}

void Wrapper::complete_ownership() {
    if (auto retain = type().lifecycle.retain) {
        retain(object());  // the last count will delete it
        enter(current, Disposal::by_delete);
    } else if (type().sharing) {
        create_control_block();
    }
}

void Wrapper::create_control_block() {
    if (how != Disposal::in_storage && how != Disposal::by_delete) return;
    exchange_pointer(make_control_block(*this));
    enter(current, Disposal::control_block);
}

// ---- Passing it to C++ and back ----

void Wrapper::disarm() {
    if (how == Disposal::control_block) deleter_of(pointer())->arm(false);
}

void Wrapper::hand_over() {
    if (!overrider()) return abandon(), watch_object();
    create_control_block();  // pybind11 expects one when it gives the object back
    disarm();
    life_support_of(*overrider()) = {Py_NewRef(self), 0, record->info, this};
    change_owner(State::disowned, how);
}

void Wrapper::abandon() {
    if (!is_root()) return;
    disarm();
    // C++'s own deleter cannot be disarmed, so it must never run.
    if (how == Disposal::share && was_deleted()) new Shared(pointer());
    exchange_pointer(Shared(Shared(), object()));
    change_owner(State::borrowed, Disposal::none);
}

void Wrapper::reclaim() {
    deleter_of(pointer())->arm(true);
    change_owner(State::owned, how);
    Py_DECREF(std::exchange(life_support_of(*overrider()), {}).self);
}

void Wrapper::follow_pybind11() {
    Flags before = holder_flags();
    change_owner(is_disowned() ? State::owned : State::disowned, how);
    set_holder_flags(before);  // it checks them before it sets them
}

// ---- Ending ----

void Wrapper::begin_closing() {
    if (is_open()) enter(closing_form(current), how);
}

void Wrapper::expire() {
    if (!object()) return;
    disarm();
    move_to(nullptr);
    enter(State::expired, Disposal::none);
}

Wrapper::Released Wrapper::empty() {
    Released released{object(), how, exchange_pointer(nullptr)};
    move_to(nullptr);
    traits = 0;
    enter(State::empty, Disposal::none);
    if (overrider()) std::exchange(extras->overrider, nullptr)->set_self(nullptr);
    return released;
}

// ---- Its addresses ----

void Wrapper::move_to(void *address) {
    bool was_watched = watches_object();
    bool is_gone = std::exchange(is_destroyed, false) || address;
    if (address != object() && std::exchange(was_linked_here, false)) leave_place(is_gone);
    stop_watching_members();
    // A call in progress may still be using a freed block, so the wrapper that loses it goes on holding it.
    if (!watchpoint.is_tripped()) watchpoint.clear();
    traits &= ~(watched | handle);
    move_address(self, object(), address);
    if (extras)
        for (void *base : std::exchange(extras->base_addresses, {})) move_address(self, base, nullptr);
    point_at(address);
    if (address) register_bases();
    if (address && was_watched) watch_object();
}

[[gnu::noinline]] static void register_bases_of(const Class &type, void *object, Wrapper &wrapper) {
    for (const Base *base = type.bases; base && base->type; ++base) {
        void *address = base->up(object);
        if (address != object) {
            wrapper.need_extras().base_addresses.push_back(address);
            move_address(wrapper.self, nullptr, address);
        }
        register_bases_of(*base->type, address, wrapper);
    }
}

// pybind11 asks for a trampoline's life support by the address of any base.
void Wrapper::register_bases() {
    if (record->has_plain_base || overrider()) register_bases_of(type(), object(), *this);
}

// ---- The rest ----

void Wrapper::set_guard(const Guard &guard) {
    need_extras().guard = guard;
    traits |= guarded | unskippable;
}

void Wrapper::clear_guard() {
    if (extras) extras->guard = {};
    traits &= ~guarded;
}

[[gnu::noinline]] Ref Wrapper::take_origin() {
    if (!extras || !extras->origin.view) return {};
    traits &= ~copied;
    --wrapper_of(extras->origin.view)->extras->copy_count;
    return std::move(extras->origin.view);
}

Extras &Wrapper::need_extras() { return *(extras ? extras : extras = new Extras); }

[[gnu::noinline]] Wrapper *wrapper_of_any_metaclass(Object *object) {
    if (!PyType_IsSubtype(Py_TYPE(Py_TYPE(object)), globals->metaclass)) return nullptr;
    return static_cast<Wrapper *>(instance_of(object).main_holder());
}

Wrapper *wrapper_holding(const Value &value) {
    Wrapper *first = wrapper_of(value.source);
    for (Wrapper *wrapper = first; wrapper; wrapper = wrapper->sibling())
        if (wrapper->contains(value.pointer)) return wrapper;
    return first;
}

}  // namespace bindsmith
