// Copies of values that a call may overwrite or destroy, and of functions.
#include "bindsmith/holdings.hpp"
#include "calls/arguments.hpp"
#include "calls/results.hpp"
#include "lifetimes/borrowing.hpp"
#include "objects/identity.hpp"
#include "platform/abi.hpp"
#include "platform/addresses.hpp"

namespace bindsmith {
namespace {

constexpr Size most_captures = 16;  // in words

// How many words a function's target has on the heap. Only freeing one tells, whatever the allocator.
Size measure_target(const Class &type, const void *function) {
    Call call;
    void *spare = call.allocate(type.size, type.align);
    copy_construct(type, spare, function);
    Watchpoint probes[most_captures];
    for (Size i = 0; i < most_captures; ++i) probes[i].set(captures_of(spare) + i, Watchpoint::Role::holder);
    type.lifecycle.destruct(spare);
    Size count = 0;
    while (count < most_captures && probes[count].is_tripped()) ++count;
    for (Watchpoint &probe : probes) probe.clear();
    return count;
}

// Whether the word points at the control block of a smart pointer that the function has captured.
bool counts_copies(const void *word, const Class &type, const void *function) {
    ControlBlock before, after;
    if (!read_if_mapped(word, &before, sizeof before)) return false;
    Call call;
    void *spare = call.allocate(type.size, type.align);
    copy_construct(type, spare, function);
    call.at_end(type.lifecycle.destruct, spare);
    return read_if_mapped(word, &after, sizeof after) && std::memcmp(&before, &after, sizeof before);
}

// Nothing lends to a copy that has no pointers, but its original lies in one of the call's objects.
void borrow_from_objects(Wrapper &original, const Call &call) {
    for (unsigned i = 0; call.overload && i <= call.overload->arity; ++i) {
        const Type *type = call.overload->parameters[i].type;
        Object *source = type && type->kind == Kind::object ? call.values[i].source : nullptr;
        Wrapper *lender = source ? wrapper_of(source) : nullptr;
        // `value = table.after(value)` would keep every earlier one.
        if (lender && !lender->has_origin()) borrow_from(original, source);
    }
}

bool have_common_root(Object *one, Object *other) {
    bool found = false;
    for_each_root(one, [&](Object *root) { for_each_root(other, [&](Object *each) { found |= each == root; }); });
    return found;
}

// What depends on it needs it where it is.
bool can_detach(const Wrapper &wrapper) {
    return wrapper.state() == Wrapper::State::borrowed && !wrapper.dependents() && !wrapper.is_pinned() &&
           !wrapper.is_lent();
}

void *copy_of(const Wrapper &wrapper) {
    return build_in_storage(wrapper.type(),
                            [&](void *place) { copy_construct(wrapper.type(), place, wrapper.object()); });
}

void own_copy(Wrapper &wrapper, void *copy, bool stays_writable) {
    const void *slot = wrapper.object();
    wrapper.clear_guard();
    wrapper.move_to(copy);
    wrapper.own_in_storage();
    if (!stays_writable) wrapper.set_readonly(true);
    if (!(wrapper.type().flags & (Class::holds_pointers | Class::hides_state))) return graph->drop_owners(wrapper);
    for (const Edge &edge : wrapper.owners()) inherit_links(wrapper, edge.target(), slot, false);
}

// A result borrows from the receiver or from its roots. Only the newest borrowers are looked at, as there may be many.
Wrapper *last_borrowed(Object *receiver, const Class &type) {
    Wrapper *found = nullptr;
    auto search = [&](Object *object) {
        Wrapper *owner = found ? nullptr : wrapper_of(object);
        if (!owner) return;
        int left = 16;
        for (auto edge = owner->dependents(); edge && !found && left--; ++edge)
            if (auto *borrower = edge->is_link() ? nullptr : &static_cast<Wrapper &>(edge->source()))
                if (borrower->record == type.record && !borrower->is_root()) found = borrower;
    };
    return search(receiver), for_each_root(receiver, search), found;
}

}  // namespace

void Digest::bytes(const void *address, Size size) {
    value = (value ^ std::hash<std::string_view>()({static_cast<const char *>(address), size})) * 0x9E3779B97F4A7C15;
}

Object *give_snapshot(Call &call, Class &type, const void *object) {
    regain_runtime();
    if (!type.digest || !object) return give_copy(call, type, object);
    Ref view(give_readonly(call, type, object)), self(give_copy(call, type, object));
    Wrapper *original = wrapper_of(view), *copy = wrapper_of(self);
    if (!original || !copy || original->record != type.record || original->sibling()) return self.release();
    if (original->has_origin()) return self.release();  // `value = f(value)` would keep every earlier one
    if (Py_REFCNT(view.get()) == 1 && !original->is_root() && !original->owners()) borrow_from_objects(*original, call);
    Origin &origin = copy->need_extras().origin;
    origin.its_digest = type.digest(object), origin.own_digest = type.digest(copy->object());
    ++original->need_extras().copy_count;
    origin.view = std::move(view);
    copy->note_origin();
    graph->track(*copy);
    if (globals->has_groups) join_groups(self, original->self);  // a call on the copy may use the original
    return self.release();
}

void prefer_origin(Value &value, const Parameter &parameter, Call &call) {
    Wrapper *given = wrapper_of(value.source);
    if (!given || !given->has_origin()) return;
    Wrapper &copy = *given;
    const Origin &origin = copy.extras->origin;
    Wrapper &original = *wrapper_of(origin.view);
    auto digest = copy.type().digest;
    // What C++ points at already must go on being the same object to it.
    if (copy.is_owned() && !copy.has_had_keeper() && is_usable(original) &&
        digest(original.object()) == origin.its_digest && digest(copy.object()) == origin.own_digest) {
        call.hold(Py_NewRef(original.self));
        load_instance(static_cast<const Class &>(*parameter.type), original.self, &value, call, false);
    } else if (parameter.flags & Parameter::located) {
        fail(PyExc_ValueError,
             "the call finds this %s by its address, but it is a copy that no longer stands for its original: "
             "ask for it again, or give its source the rule `returns: borrowed`",
             Py_TYPE(copy.self)->tp_name);
    }
}

// A word that is the same in two copies was captured as it is. One that differs is a part of what each copy owns.
Object *give_function(Call &call, Class &type, const void *function) {
    regain_runtime();
    Fresh fresh(type);
    copy_construct(type, std::memset(fresh.place(), 0, type.size), function);
    Ref self(fresh.finish());
    Wrapper &copy = only_wrapper(self);
    borrow_from_call(copy, call);
    for (const Edge &edge : copy.owners()) inherit_links(copy, edge.target(), function, false);
    const void *const *own = captures_of(copy.object()), *const *original = captures_of(function);
    Size count = copy.contains(own) ? inline_captures : measure_target(type, function);
    for (Size i = 0; i < count; ++i) {
        if (!own[i] || own[i] != original[i]) continue;
        // The target of a weak_ptr may go.
        if (i + 1 < count && own[i + 1] == original[i + 1] && counts_copies(own[i + 1], type, function)) continue;
        // It ends as a reference to the same place would; but a callback may keep a function that it is given.
        Call lending(call.is_callback ? nullptr : call.lender);
        if (call.overload && !call.is_callback) lending.overload = call.overload, lending.values = call.values;
        Ref place(give_borrowed(lending, address_class(), const_cast<void *>(own[i])));
        graph->add_owner(copy, place);
    }
    return self.release();
}

void copy_if_held(Value &value, Class &type, Call &call) {
    Wrapper *wrapper = value.source ? wrapper_of(value.source) : nullptr;
    if (!wrapper || wrapper->is_root()) return;
    for (const Value *other = call.values; other <= call.values + call.overload->arity; ++other) {
        if (other == &value || !other->source || !have_common_root(value.source, other->source)) continue;
        void *copy = call.allocate(type.size, type.align);
        copy_construct(type, copy, value.pointer);
        if (type.lifecycle.destruct) call.at_end(type.lifecycle.destruct, copy);
        value.pointer = copy;
        return;
    }
}

void detach(Class &type, const void *slot, bool stays_writable) {
    Wrapper *wrapper = slot ? find_wrapper(*type.record, const_cast<void *>(slot)) : nullptr;
    if (!wrapper || wrapper->record != type.record || !can_detach(*wrapper)) return;
    Ref self(Py_NewRef(wrapper->self));
    own_copy(*wrapper, copy_of(*wrapper), stays_writable);
}

Overwriting::Overwriting(const Value &receiver, const Class &type)
    : Overwriting(last_borrowed(receiver.source, type)) {}

// An element of a container that is in sight has a guard, and follows that container instead.
Overwriting::Overwriting(Wrapper *last) {
    if (!last || !can_detach(*last) || last->guard() || !is_usable(*last)) return;
    if ((last->type().flags & (Class::copyable | Class::polymorphic | Class::indestructible)) != Class::copyable)
        return;
    copy = copy_of(*last);
    Py_INCREF((wrapper = last)->self);
    before = digest();
}

Size Overwriting::digest() const {
    const Class &type = wrapper->type();
    Digest bytes;
    return type.digest ? type.digest(wrapper->object()) : (bytes.bytes(wrapper->object(), type.size), bytes.value);
}

// Where a digest would not see the whole value, it counts as changed.
Overwriting::~Overwriting() {
    if (!wrapper) return;
    regain_runtime();
    bool is_in_sight = wrapper->type().digest || wrapper->type().flags & Class::trivial;
    end(!is_in_sight || !wrapper->object() || wrapper->has_lost_memory() || digest() != before);
}

bool Overwriting::end(bool is_overwritten) {
    if (!wrapper) return false;
    Wrapper &last = *std::exchange(wrapper, nullptr);
    Ref self(last.self);
    if (is_overwritten && can_detach(last)) return own_copy(last, copy, false), true;
    return dispose(*last.record, copy, true), false;
}

}  // namespace bindsmith
