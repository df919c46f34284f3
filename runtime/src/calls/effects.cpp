// What a call does to lifetimes, as its parameters' flags say.
#include "calls/dispatch.hpp"
#include "lifetimes/ownership.hpp"
#include "module/throwables.hpp"

namespace bindsmith {
namespace {

// While it lives, the next virtual call of that function on that object goes to C++. Calls nested in it reach Python.
class Bypass {
public:
    Bypass(const Function &function, const Overload &overload, const Value &receiver) {
        Slot *slot =
            overload.flags & Overload::is_virtual && overload.parameters->type ? slot_holding(receiver) : nullptr;
        if (!slot || !overrider_of(*slot)) return;
        extras = slot->extras;
        extras->bypass = function.name;
        extras->bypass_thread = PyThread_get_thread_ident();
    }
    ~Bypass() {
        if (extras) extras->bypass = nullptr;
    }

private:
    Extras *extras = nullptr;
};

Slot *passed_slot(const Overload &overload, const Value *values, unsigned index, unsigned flags) {
    const Parameter &parameter = overload.parameters[index];
    return parameter.flags & flags && parameter.type && values[index].source ? slot_holding(values[index]) : nullptr;
}

// C++ may delete these during the call, so Python gives them up first: all of them, or none.
void give_up_arguments(const Overload &overload, Value *values) {
    constexpr unsigned taken = Parameter::destroyed | Parameter::handed_over;
    auto is_pythons = [](const Slot &slot) { return slot.flags & Slot::owning && !slot.holder.is_disowned; };
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Slot *slot = passed_slot(overload, values, i, taken);
        if (!slot) continue;
        if (overload.parameters[i].flags & Parameter::destroyed && is_exported(*slot))
            fail(PyExc_BufferError, "cannot destroy this %s while its memory is in use", Py_TYPE(slot->self)->tp_name);
        keep_weakly_held_halves();
        bool is_adopted = slot->extras && slot->extras->deleter;
        if (is_pythons(*slot) && !is_adopted && !slot->record->type->lifecycle.retain)
            require_sole_owner(*slot, "give up");
    }
    for (unsigned i = 0; i <= overload.arity; ++i) {
        Slot *slot = passed_slot(overload, values, i, taken);
        if (!slot || !is_pythons(*slot)) continue;
        if (auto retain = slot->record->type->lifecycle.retain) retain(slot->value);  // the count that C++ takes
        else relinquish(*slot);
    }
}

// C++ owns the object now, somewhere under `keeper`.
void hand_over(Slot &slot, Object *keeper) {
    if (slot.flags & Slot::owning || (keeper && borrows_from(keeper, slot))) return;
    bool had_owners = slot.owners && !(slot.record->type->flags & Class::holds_pointers);
    if (had_owners) inherit_links(slot, slot.self, slot.value, false), drop_owners(slot);
    move_links(slot, keeper);
    if (keeper) borrow(slot, keeper);
}

// What stores the call's arguments. Without an `object` they are kept for good.
struct Keeper {
    Object *object = nullptr;
    const void *address = nullptr;
    Size size = 0;

    bool points_at(Object *target) const {
        Slot *own = object ? slot_of(object) : nullptr, *slot = target ? slot_of(target) : nullptr;
        return own && own->value && slot && slot->value && any_word_points_into(address, size, *slot);
    }
};

Keeper find_keeper(const Overload &overload, const Value *values) {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        bool is_keeper = i ? parameter.flags & Parameter::keeper : parameter.type != nullptr;
        if (is_keeper && values[i].pointer)
            return {values[i].source, values[i].pointer, static_cast<const Class *>(parameter.type)->size};
    }
    return {};
}

void keep_argument(const Keeper &keeper, Object *source, unsigned number) {
    // The call may only have used its argument, and left the field as it was.
    Object *former = number ? linked(keeper.object, keeper.address, number) : nullptr;
    if (former != source && keeper.points_at(former)) {
        if (keeper.points_at(source)) link(keeper.object, former);
        else if (slot_of(source) || source == Py_None) return;
        else number = 0;
    }
    link(keeper.object, source, keeper.address, number);
}

void apply_effects(const Overload &overload, Value *values, const Keeper &keeper, bool succeeded) {
    for (unsigned i = 0; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        if (Slot *slot = passed_slot(overload, values, i, Parameter::handed_over))
            hand_over(*slot, i ? keeper.object : nullptr);
        Object *source = values[i].source;
        if (!i || !source) continue;
        bool is_kept = parameter.flags & Parameter::kept;
        // After a failure the old pointer may still be in place, so the new link does not replace it.
        if (is_kept) keep_argument(keeper, source, succeeded ? parameter.link : 0);
        // What is stored by its address holds its own links.
        if (parameter.flags & Parameter::shares_links && !(is_kept && keeper.points_at(source)))
            share_links(keeper.object, source);
    }
    for (unsigned i = 0; succeeded && i <= overload.arity; ++i)
        if (Slot *slot = passed_slot(overload, values, i, Parameter::destroyed)) mark_destroyed(*slot);
}

Object *initialize_in_place(const Overload &overload, Value *values, Call &call) {
    const Class &type = *overload.makes;
    part_to_initialize(values->source, *type.record);
    void *storage = allocate_storage(type);
    try {
        overload.thunk(values, call, std::memset(storage, 0, type.size));
    } catch (...) {
        free_storage(type, storage);
        throw;
    }
    Slot &slot = install(part_to_initialize(values->source, *type.record), *type.record, storage);
    own_stored(slot);
    if (type.flags & Class::holds_pointers) borrow_from_call(slot, call);
    return Py_NewRef(slot.self);
}

Object *run_thunk(const Function &function, const Overload &overload, Value *values, Call &call) {
    Bypass bypass(function, overload, *values);
    if (!overload.makes) return check(overload.thunk(values, call, nullptr));
    if (is_constructor(function) && values->source) return initialize_in_place(overload, values, call);
    Fresh fresh(*overload.makes);
    overload.thunk(values, call, std::memset(fresh.place(), 0, overload.makes->size));
    Ref made(fresh.finish());
    if (overload.makes->flags & Class::holds_pointers) borrow_from_call(*instance_of(made).slot, call);
    return overload.makes->throwable && !is_constructor(function) ? wrap_in_exception(made) : made.release();
}

}  // namespace

Object *invoke(const Function &function, const Overload &overload, Value *values, Call &call) {
    call.overload = &overload;
    call.values = values;
    unsigned flags = 0;
    for (unsigned i = 0; i <= overload.arity; ++i) flags |= overload.parameters[i].flags;
    if (!(flags & affects_lifetimes)) return run_thunk(function, overload, values, call);

    if (flags & (Parameter::destroyed | Parameter::handed_over)) give_up_arguments(overload, values);
    Keeper keeper = find_keeper(overload, values);
    Ref result;
    try {
        result = Ref(run_thunk(function, overload, values, call));
    } catch (...) {
        if (!is_constructor(function)) apply_effects(overload, values, keeper, false);
        throw;
    }
    // Without a receiver, a new object is what keeps the arguments.
    Slot *made = !keeper.object && (is_constructor(function) || overload.makes) ? slot_of(result) : nullptr;
    apply_effects(overload, values, made ? Keeper{made->self, made->value, made->record->type->size} : keeper, true);
    return result.release();
}

}  // namespace bindsmith
