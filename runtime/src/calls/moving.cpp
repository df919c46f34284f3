// Arguments that C++ moves from, because their class cannot be copied, or that it takes in a unique_ptr.
#include "bindsmith/arguments.hpp"
#include "bindsmith/deleters.hpp"
#include "calls/call.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/effects.hpp"
#include "lifetimes/links.hpp"
#include "lifetimes/sharing.hpp"

namespace bindsmith {
namespace {

struct MovedArgument {
    Ref self;
    Wrapper &wrapper;
    void *bytes_before;

    MovedArgument(Wrapper &wrapper, void *bytes)
        : self(Py_NewRef(wrapper.self)), wrapper(wrapper), bytes_before(bytes) {}
    // Not `close`: the object that was moved to may hold this wrapper, for the sake of what both point at.
    ~MovedArgument() {
        if (!wrapper.is_open() || !std::memcmp(bytes_before, wrapper.object(), wrapper.type().size)) return;
        for (Object *borrower : graph->borrowers(wrapper))
            if (Wrapper &part = *wrapper_of(borrower); !part.is_root() && wrapper.contains(part.object())) expire(part);
        wrapper.begin_closing();
    }
};

// Whoever else can reach the object would go on using it.
const char *why_it_must_stay(const Wrapper &wrapper) {
    if (!wrapper.is_owned()) return "Python does not own it";
    if (wrapper.pointer().use_count() > 1) return "it is shared";
    for (const Edge &edge : wrapper.dependents())
        if (edge.is_link() && edge.source().self) return "other objects point to it";
    return nullptr;
}

// The function would use through one parameter what it has emptied or deleted through the other.
void require_passed_once(const Value &value, const Call &call) {
    Wrapper *wrapper = value.pointer && call.overload ? wrapper_of(value.source) : nullptr;
    for (unsigned i = 0; wrapper && wrapper->is_root() && i <= call.overload->arity; ++i) {
        const Type *type = call.overload->parameters[i].type;
        const Value &other = call.values[i];
        if (&other == &value || !type || !other.source) continue;
        // What is larger is no part of it, but a pool that starts with it.
        bool is_part = type->kind == Kind::object && wrapper->contains(other.pointer) &&
                       static_cast<const Class *>(type)->size <= wrapper->type().size;
        if (other.source == value.source || is_part)
            fail(PyExc_ValueError, "cannot move this %s: the call is also given it, or a part of it, to use",
                 Py_TYPE(value.source)->tp_name);
    }
}

}  // namespace

void *refuse_copy(const Value &value) {
    fail(PyExc_TypeError, "cannot copy this %s: if a copy would free nothing twice, list its class under `copyable`",
         Py_TYPE(value.source)->tp_name);
}

void *disown(Value &value, Class &type, Call &call) {
    require_passed_once(value, call);
    return move_to_cpp(value, type);
}

void require_count(const Value &value) {
    Wrapper *wrapper = value.pointer ? wrapper_holding(value) : nullptr;
    if (wrapper && !(wrapper->is_root() && wrapper->disposal() != Wrapper::Disposal::share))
        fail(PyExc_ValueError, "cannot give this %s to a handle: it lies in another object, or a shared_ptr owns it",
             Py_TYPE(value.source)->tp_name);
}

const Shared &share_held_by(const Value &value) {
    static const Shared &none = *new Shared;
    Wrapper *wrapper = value.pointer ? wrapper_holding(value) : nullptr;
    return wrapper && wrapper->disposal() == Wrapper::Disposal::share ? wrapper->pointer() : none;
}

Shared give_up_share(Value &value, Call &call) {
    require_passed_once(value, call);
    return move_share_to_cpp(value, *wrapper_holding(value));
}

void take_back_share(Value &value, Shared share) {
    Wrapper &wrapper = *wrapper_of(value.source);
    wrapper.borrow(share.get());
    wrapper.register_bases();
    wrapper.own_share(std::move(share));
}

void fail_for_deleter(const Value &value) {
    fail(PyExc_ValueError, "cannot pass this %s: only an object that came with such a deleter has one to go with it",
         Py_TYPE(value.source)->tp_name);
}

struct Offer {
    ~Offer() { place.clear(); }

    Wrapper *wrapper = nullptr;
    Watchpoint place;  // no other object can take it, if the call deletes this one
};

Offer &offer(Value &value, Class &type, Call &call) {
    Offer &made = call.make<Offer>();
    if (value.pointer) made.wrapper = wrapper_holding(value);
    if (made.wrapper) made.place.set(made.wrapper->object(), Watchpoint::Role::holder);
    disown(value, type, call);
    return made;
}

// Its links come back when the call returns.
bool take_back(Offer &offer) {
    Wrapper *wrapper = offer.wrapper;
    if (!wrapper || offer.place.is_tripped()) return false;
    if (wrapper->is_disowned()) return wrapper->reclaim(), true;
    wrapper->borrow(const_cast<void *>(offer.place.address()));
    wrapper->register_bases();
    wrapper->own_new();
    return true;
}

void *moving(const Value &value, Call &call) {
    require_passed_once(value, call);
    Wrapper *wrapper = wrapper_holding(value);
    if (!wrapper) return value.pointer;
    drop_idle_dependents(*wrapper);
    if (const char *reason = why_it_must_stay(*wrapper))
        fail(PyExc_ValueError, "cannot move from this %s: %s", Py_TYPE(value.source)->tp_name, reason);
    Size size = wrapper->type().size;
    void *bytes = std::memcpy(call.allocate(size), wrapper->object(), size);
    call.make<MovedArgument>(*wrapper, bytes);
    return value.pointer;
}

}  // namespace bindsmith
