// Wrappers: reaching the C++ object in one, making one, and ending one.
#pragma once
#include "calls/call.hpp"
#include "objects/slot.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// ---- Reaching the object ----

// The flags that take a wrapper off the fast path.
constexpr unsigned unready(bool changes) { return Slot::checked | Slot::closed | (changes ? +Slot::readonly : 0); }
// The object of a wrapper of exactly this class that needs no further check; else null.
inline void *ready_object(Object *source, const Type &type, bool changes) {
    if (Py_TYPE(source) != type.python) return nullptr;
    Slot *slot = instance_of(source).slot;
    return slot && !(slot->flags & unready(changes)) ? slot->value : nullptr;
}
const Ancestor *find_ancestor(const ClassRecord &, const ClassRecord *base);
void *cast_up(void *object, const ClassRecord *from, const ClassRecord *to);  // null if `to` is no base
// The same for a wrapper of a derived class.
inline void *ready_base(Object *source, const Class &type, bool changes) {
    Slot *slot = Py_IS_TYPE(Py_TYPE(source), state->metaclass) ? instance_of(source).slot : nullptr;
    if (!slot || slot->flags & unready(changes) || !slot->value) return nullptr;
    if (slot->extras && slot->record->type->sharing) return nullptr;  // it may need a share of its Python half
    return slot->record == type.record ? slot->value : cast_up(slot->value, slot->record, type.record);
}
// Like load_object, with no conversion. A read-only view is a mismatch if the caller `changes` it.
Cost load_instance(const Class &, Object *source, Value *out, Call &, bool changes);
void *checked_object(Object *source, const Class &, bool changes);
// Throws TypeError for another class or a read-only view, and ValueError if the object is gone.
inline void *object_of(Object *source, const Class &type, bool changes = false) {
    void *object = ready_object(source, type, changes);
    return BINDSMITH_LIKELY(object) ? object : checked_object(source, type, changes);
}
bool is_usable(Slot &);
void require_usable(Slot &);  // ValueError
inline bool is_readonly(Object *source) {
    Slot *slot = slot_of(source);
    return slot && slot->flags & Slot::readonly;
}
// `subject` is an object of the class, or its type if the base is not virtual.
Size offset_of_base(const ClassRecord &, const ClassRecord &base, Object *subject);
ClassRecord *record_of(Object *type);  // of a bound class or its Python subclass; else null
const Enum *enum_of(Object *type);     // null unless it is a bound enum

// ---- Making wrappers ----

constexpr unsigned free_spares = 8;  // each class may keep so many dead wrappers, whatever the budget
inline Size spare_size(const ClassRecord &record, bool stored) {
    return sizeof(Shell) + (stored ? record.type->size : 0);
}
inline Shell *take_spare(Shell *&list, const ClassRecord &record, bool stored) {
    Shell *shell = list;
    list = shell->spare.next;
    if (BINDSMITH_UNLIKELY(shell->spares_below >= free_spares)) state->spare_bytes -= spare_size(record, stored);
    return shell;
}
inline Object *revive(Shell &shell, const Class &type) {
    Object *self = as_object(&shell);
    self->ob_type = type.python;  // bound classes never die, so a shell holds no reference to its own
    self->ob_refcnt = 1;
    return self;
}
Shell *new_stored_shell(ClassRecord &);
void settle(Slot &);  // what a new wrapper needs beyond its object

// A wrapper that will own the object built at `place()`. Unless it is finished, nothing is destructed.
class Fresh {
public:
    explicit Fresh(const Class &type)
        : record(*type.record),
          shell(record.spare_stored ? take_spare(record.spare_stored, record, true) : new_stored_shell(record)) {}
    Fresh(const Fresh &) = delete;
    ~Fresh() {
        if (BINDSMITH_UNLIKELY(shell)) abandon(*shell);
    }
    void *place() const { return shell->slot.value; }
    Object *finish() {
        Shell &made = *std::exchange(shell, nullptr);
        ++record.owned;
        Object *self = revive(made, *record.type);
        if (BINDSMITH_UNLIKELY(!record.is_simple || state->scopes)) settle(made.slot);
        return self;
    }
    void *release();  // gives up the storage instead, for another wrapper to own

private:
    static void abandon(Shell &);
    ClassRecord &record;
    Shell *shell;
};

void copy_construct(const Class &, void *place, const void *from);  // TypeError if it cannot be copied
void copy_assign(const Class &, void *to, const void *from);        // TypeError if it cannot be assigned

// A wrapper of a member or element of `whole`, which dies with it. It is read-only if `whole` is.
Object *give_part(Object *whole, Class &, void *object, bool readonly);
Slot *find_wrapper(const ClassRecord &, void *object);
// A cxx.Address that stands for all that the call's result borrows from, and is usable as long as they are.
Object *give_anchor(Call &);

// A cxx.Address of `address` that calls `destroy(storage)` when it dies or is closed, or if this throws.
// It counts in the totals and belongs to the open cxx.scope.
Object *own_storage(void *address, Size bytes, void *storage, void (*destroy)(void *));

// ---- Ending them ----

// As cxx.close. `older_calls` of the calls in progress began before the object was made, and cannot be using it.
void close(Slot &, unsigned older_calls = 0);
void expire(Slot &);  // a borrowed wrapper, and all that borrows from it, raises from now on
// A borrowed object has moved. Its parts move with it, and other borrowers expire unless a guard will judge them.
void relocate(Slot &, void *to);
// A borrowed object is about to be overwritten or destroyed: the wrapper moves the value out and owns it.
void take_over(Slot &);
// While it is pinned, closing it or what it borrows from puts off the destructor. The caller holds a reference.
void pin(Slot &);
void unpin(Slot &);

// ---- What the containers define ----

void prepare_containers();  // before any class is made
void add_pointer_names(Object *cxx);
// False unless it is a cxx.Pointer. `owner` is what keeps its memory alive (not a new reference), or null.
bool inspect_pointer(Object *, void *&address, Object *&owner);
// Why a container's type refuses the object: an element and its type, or else a reason; neither if it is plain.
struct Refusal {
    const Type *type = nullptr;
    Ref element, reason;  // with an element, the reason is its place
};
Refusal explain_refusal(const Type &, Object *source);
Size element_size(Object *type_or_pointer);  // zero if it is unknown

}  // namespace bindsmith
#pragma GCC visibility pop
