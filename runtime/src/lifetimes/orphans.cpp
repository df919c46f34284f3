// The links of objects that have passed to C++, and may outlive their wrappers.
#include "lifetimes/ownership.hpp"

namespace bindsmith {
namespace {

// The expired ones are dropped whenever the list has doubled, and before each full collection.
struct Orphan {
    std::weak_ptr<void> object;
    Slot *holder;
};
std::vector<Orphan> &orphans = *new std::vector<Orphan>;
Size orphans_after_sweep;

void delete_holder(Slot *holder) {
    drop_links(*holder);
    delete holder->extras;
    delete holder;
}

void sweep_orphans() {
    for (Orphan &orphan : std::exchange(orphans, {}))
        if (orphan.object.expired()) delete_holder(orphan.holder);
        else orphans.push_back(std::move(orphan));
    orphans_after_sweep = orphans.size();
}

void sweep_with_the_collector() {
    static PyMethodDef sweep{"sweep_orphans",
                             [](Object *, Object *arguments) {
                                 Object *generation =
                                     PyDict_GetItemString(PyTuple_GET_ITEM(arguments, 1), "generation");
                                 if (generation && PyLong_AsLong(generation) == 2) sweep_orphans();
                                 return give_none();
                             },
                             METH_VARARGS, nullptr};
    Ref pending = take_error();
    // This fails only while the interpreter shuts down.
    if (guarded([] { return PyList_Append(imported("gc", "callbacks"), checked(PyCFunction_New(&sweep, nullptr))); }))
        PyErr_Clear();
    restore_error(std::move(pending));
}

void hand_to(Object *keeper, Slot *holder) {
    move_links(*holder, keeper);
    delete_holder(holder);
}

// An owner that shares its own borrower must not be kept for it: neither would ever die.
void note_sharing(Slot &slot, Object *keeper) {
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner)
        for_each_root(keeper, [&](Object *root) { edge->shares_borrower |= edge->target == root; });
}

}  // namespace

void orphan_links(Slot &slot, std::weak_ptr<void> object) {
    if (!has_links(slot) && !slot.owners) return;
    if (object.expired()) return hand_to(nullptr, copy_to_new_holder(slot));
    static bool is_first = true;
    if (std::exchange(is_first, false)) sweep_with_the_collector();
    if (orphans.size() > 2 * orphans_after_sweep) sweep_orphans();
    orphans.push_back({std::move(object), copy_to_new_holder(slot)});
}

void note_transfer(const Value &argument, Slot &slot, bool is_moved) {
    if (!slot.owners && !(is_moved && has_links(slot))) return;
    if (!state->calls) return is_moved ? orphan_links(slot, {}) : void();
    state->transfers.push_back({&argument, Py_NewRef(argument.source), is_moved ? copy_to_new_holder(slot) : nullptr});
    state->has_errands = true;
}

void finish_transfers(const Value *values, Object *keeper) {
    for (const Transfer &transfer : std::exchange(state->transfers, {})) {
        bool is_argument = transfer.argument > values && transfer.argument <= values + max_arity &&
                           transfer.argument->source == transfer.wrapper;
        if (!is_argument && state->calls) {
            state->transfers.push_back(transfer);
            continue;
        }
        if (transfer.links) hand_to(is_argument ? keeper : nullptr, transfer.links);
        else if (is_argument && keeper) note_sharing(*slot_of(transfer.wrapper), keeper);
        let_go(transfer.wrapper);
    }
}

}  // namespace bindsmith
