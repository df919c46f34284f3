// A call is about to overwrite a cursor's value, and Python still refers to the old one.
#include "lifetimes/links.hpp"
#include "objects/identity.hpp"

namespace bindsmith {

void detach(Class &type, const void *slot, bool stays_writable) {
    Wrapper *wrapper = slot ? find_wrapper(*type.record, const_cast<void *>(slot)) : nullptr;
    if (!wrapper || wrapper->state() != Wrapper::State::borrowed || wrapper->record != type.record) return;
    if (wrapper->dependents() || wrapper->is_pinned() || wrapper->is_lent()) return;  // they need it where it is
    Ref self(Py_NewRef(wrapper->self));
    void *copy = build_in_storage(type, [&](void *place) { copy_construct(type, place, slot); });
    wrapper->clear_guard();
    wrapper->move_to(copy);
    wrapper->own_in_storage();
    if (!stays_writable) wrapper->set_readonly(true);
    if (!(type.flags & (Class::holds_pointers | Class::hides_state))) return graph->drop_owners(*wrapper);
    for (const Edge &edge : wrapper->owners()) inherit_links(*wrapper, edge.target(), slot, false);
}

}  // namespace bindsmith
