// Gives C++ objects to Python, with one wrapper for each object.
#include "lifetimes/ownership.hpp"
#include "module/throwables.hpp"

namespace bindsmith {
namespace {

// ---- The most derived class ----

struct Found {
    ClassRecord *record;
    void *object;
    const void *foreign = nullptr;
};

// The Itanium ABI keeps the offset to the whole object, and its type, just before the virtual functions.
const void *const *table_of(void *object) { return *static_cast<const void *const **>(object); }
const std::type_info &dynamic_type(void *object) { return *static_cast<const std::type_info *>(table_of(object)[-1]); }

Found descend(ClassRecord &record, void *object, const std::type_info &actual) {
    Found best{&record, object};
    for (const Descendant &child : record.children) {
        void *derived = child.step->down ? child.step->down(object) : nullptr;
        if (!derived || child.step->up(derived) != object) continue;
        Found found = descend(*child.record, derived, actual);
        if (*found.record->type->cpp == actual) return found;
        if (found.record->ancestors.size() > best.record->ancestors.size()) best = found;
    }
    return best;
}

[[gnu::noinline]] Located search(ClassRecord &record, void *object) {
    const std::type_info &actual = dynamic_type(object);
    Found found = descend(record, object, actual);
    if (*found.record->type->cpp != actual)
        if (const void *foreign = foreign_class(actual, record.type->python))
            return {table_of(object), nullptr, foreign, reinterpret_cast<std::ptrdiff_t>(table_of(object)[-2])};
    return {table_of(object), found.record, nullptr, static_cast<char *>(found.object) - static_cast<char *>(object)};
}

[[gnu::noinline]] Found locate_by_table(ClassRecord &record, void *object) {
    std::vector<Located> &known = record.located;
    const void *table = table_of(object);
    Size low = 0;
    for (Size high = known.size(); low < high;) {
        Size middle = (low + high) / 2;
        if (known[middle].table < table) low = middle + 1;
        else high = middle;
    }
    if (low == known.size() || known[low].table != table) known.insert(known.begin() + low, search(record, object));
    return {known[low].record, static_cast<char *>(object) + known[low].offset, known[low].foreign};
}

inline Found locate(const Class &type, void *object) {
    return type.flags & Class::polymorphic ? locate_by_table(*type.record, object) : Found{type.record, object};
}

// ---- Existing wrappers ----

// An address is not enough: an object shares it with its first member, and with whatever was there before.
inline Slot *matching_part(Object *self, const Found &wanted) {
    for (Slot *slot = instance_of(self).simple_layout ? nullptr : instance_of(self).slot; slot;
         slot = next_part(*slot)) {
        if (slot->record == wanted.record) {
            if (slot->value == wanted.object) return slot;
        } else if (slot->value && (slot->flags & Slot::owning || !(wanted.record->type->flags & Class::polymorphic))) {
            if (cast_up(slot->value, slot->record, wanted.record) == wanted.object) return slot;
        }
    }
    return nullptr;
}

// A stale one leaves the map, and one whose element has moved follows it.
[[gnu::noinline]] bool is_still_there(Slot &slot, Found wanted) {
    Ref held(Py_NewRef(slot.self));
    is_usable(slot);
    return matching_part(held, wanted) && Py_REFCNT(held.get()) > 1;
}

[[gnu::always_inline]] inline Slot *find_part(const Found &wanted) {
    for (;;) {
        Slot *slot = find_instance(wanted.object, [&](Object *self) { return matching_part(self, wanted); });
        if (!slot || BINDSMITH_LIKELY(!(slot->flags & Slot::checked)) || is_still_there(*slot, wanted)) return slot;
    }
}

// Whether all that the call could lend is the receiver, and that is the wrapper's owner.
inline bool has_only_lender(const Slot &slot, const Call &call) {
    return slot.owners && (call.overload ? !call.overload->arity && slot.owners->target == call.values->source
                                         : slot.owners->target == call.lender);
}

[[gnu::noinline]] Object *lend_foreign(Call &call, Found found) {
    Ref self(give_foreign(found.foreign, found.object, false));
    if (Py_REFCNT(self.get()) == 1) add_patient(self, Ref(give_anchor(call)));
    return self.release();
}

// An object with a count or a shared_ptr owner needs no lender.
[[gnu::noinline]] bool join_owners(Slot &slot) {
    const Class &type = *slot.record->type;
    if (type.lifecycle.retain) return type.lifecycle.retain(slot.value), own(slot), true;
    Shared owner = type.sharing->find_owner(slot.value);
    return owner.use_count() && (own_shared(slot, std::move(owner)), true);
}

[[gnu::noinline]] Object *lend_anew(Call &call, ClassRecord &record, void *object, bool readonly, bool is_part) {
    Slot &slot = new_wrapper(record, object);
    Ref self(slot.self);
    if (readonly) slot.flags |= Slot::readonly;
    const Class &type = *record.type;
    if (is_part) borrow(slot, call.lender, true);
    else if (!((type.lifecycle.retain || type.sharing) && join_owners(slot))) borrow_from_call(slot, call);
    return self.release();
}

[[gnu::always_inline]] inline Object *lend(Call &call, Found found, bool readonly, bool is_part) {
    if (BINDSMITH_UNLIKELY(found.foreign)) return lend_foreign(call, found);
    Slot *slot = find_part(found);
    if (!slot) return lend_anew(call, *found.record, found.object, readonly, is_part);
    if (!readonly) slot->flags &= ~Slot::readonly;
    Ref self(Py_NewRef(slot->self));
    if (!(slot->flags & Slot::owning) && !has_only_lender(*slot, call)) borrow_again(*slot, call);
    return self.release();
}

// Python has only borrowed the object so far. What borrows from it goes on holding it.
void stop_borrowing(Slot &slot) {
    if (slot.extras) slot.extras->guard = {};
    slot.flags &= ~(Slot::checked | Slot::readonly);
    if (slot.owners) inherit_links(slot, slot.self, slot.value, true);
}

// A factory's product may point at its maker.
void take_lenders(Slot &slot, Call &call) {
    if (!(slot.record->type->flags & Class::holds_pointers) || is_shared_with_cpp(slot)) drop_owners(slot);
    else if (Py_REFCNT(slot.self) == 1) borrow_from_call(slot, call);
}

Object *finish_value(Call &call, Class &type, Fresh &fresh) {
    Ref self(fresh.finish());
    if (type.flags & Class::holds_pointers) borrow_from_call(*instance_of(self).slot, call);
    return type.throwable ? wrap_in_exception(self) : self.release();
}

}  // namespace

[[gnu::noinline]] Slot *find_wrapper(const ClassRecord &record, void *object) {
    return find_part({const_cast<ClassRecord *>(&record), object});
}

Object *give_borrowed(Call &call, Class &type, void *object) {
    return object ? lend(call, locate(type, object), false, false) : give_none();
}

Object *give_readonly(Call &call, Class &type, const void *object) {
    return object ? lend(call, locate(type, const_cast<void *>(object)), true, false) : give_none();
}

Object *give_part(Object *whole, Class &type, void *object, bool readonly) {
    Call call(whole);
    return lend(call, {type.record, object}, readonly || is_readonly(whole), true);
}

void copy_construct(const Class &type, void *place, const void *from) {
    if (type.lifecycle.copy) type.lifecycle.copy(place, from);
    else if (type.flags & Class::trivial) std::memcpy(place, from, type.size);
    else fail(PyExc_TypeError, "%s cannot be copied", type.name);
}

void copy_assign(const Class &type, void *to, const void *from) {
    if (type.lifecycle.assign) type.lifecycle.assign(to, from);
    else if (type.flags & Class::trivial) std::memmove(to, from, type.size);
    else fail(PyExc_TypeError, "%s cannot be assigned", type.name);
}

Object *give_copy(Call &call, Class &type, const void *object) {
    if (!object) return give_none();
    Fresh fresh(type);
    copy_construct(type, fresh.place(), object);
    Ref self(finish_value(call, type, fresh));
    if (type.flags & Class::holds_pointers && !type.throwable) {
        Slot &copy = *instance_of(self).slot;
        for (Edge *edge = copy.owners; edge; edge = edge->next_owner) inherit_links(copy, edge->target, object, false);
    }
    return self.release();
}

Object *give_moved(Call &call, Class &type, void *object) {
    if (!object || !type.lifecycle.move) return give_copy(call, type, object);
    Fresh fresh(type);
    type.lifecycle.move(fresh.place(), object);
    return finish_value(call, type, fresh);
}

Object *give_owned(Call &call, Class &type, void *object) {
    if (!object) return give_none();
    Found found = locate(type, object);
    if (found.foreign) return give_foreign(found.foreign, found.object, true);
    Slot *slot = find_wrapper(*found.record, found.object);
    Ref self(slot ? Py_NewRef(slot->self) : (slot = &new_wrapper(*found.record, found.object))->self);
    if (slot->holder.is_disowned) {
        reclaim(*slot);
    } else if (!(slot->flags & Slot::owning)) {
        stop_borrowing(*slot);
        own(*slot);
        take_lenders(*slot, call);
    } else if (type.lifecycle.release) {
        type.lifecycle.release(object);  // the wrapper has its count already
    }
    return self.release();
}

Object *give_shared(Call &call, Class &type, Shared pointer, bool readonly) {
    if (!pointer) return give_none();
    Found found = locate(type, pointer.get());
    if (found.foreign)
        return pointer = Shared(pointer, found.object), give_foreign(found.foreign, found.object, false, &pointer);
    Slot *slot = find_wrapper(*found.record, found.object);
    // The wrapper that a shared_ptr of ours owns is still alive, and must not come to own that pointer in turn.
    bool needs_share = !slot || !(slot->flags & Slot::owning || (slot->extras && slot->extras->pins));
    bool is_view = readonly && (!slot || slot->flags & Slot::readonly);
    Ref self(slot ? Py_NewRef(slot->self) : (slot = &new_wrapper(*found.record, found.object))->self);
    if (needs_share) {
        stop_borrowing(*slot);
        own_shared(*slot, std::move(pointer));
        take_lenders(*slot, call);
    }
    slot->flags = is_view ? slot->flags | Slot::readonly : slot->flags & ~Slot::readonly;
    return self.release();
}

Object *construct(Value *a, Call &call, Class &type, void *made, Overrider *overrider) {
    ClassRecord &record = *type.record;
    Object *given = a[0].source;
    Slot &slot = given ? install(part_to_initialize(given, record), record, made) : new_wrapper(record, made);
    Ref self(given ? Py_NewRef(given) : slot.self);
    if (overrider) {
        extras_of(slot).overrider = overrider;
        overrider->self = self;
        if (!record.ancestors.empty()) set_address(slot, made);
    }
    own(slot);
    if (type.flags & Class::holds_pointers) borrow_from_call(slot, call);
    return self.release();
}

}  // namespace bindsmith
