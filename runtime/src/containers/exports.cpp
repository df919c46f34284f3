// Keeps exported memory in its place.
#include "containers/storage.hpp"

namespace bindsmith::containers {
namespace {

// The container itself, and each one that it is an element of.
void add_containers(Slot &slot, bool counts, std::vector<const void *> &found) {
    if (counts && can_resize(slot)) found.push_back(cast_up(slot.value, slot.record, slot.record->container->record));
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner)
        if (Slot *owner = slot_of(edge->target); owner && owner->value)
            add_containers(*owner, slot.extras && slot.extras->guard.slot == owner, found);
}

}  // namespace

Export::Export(Object *wrapper) : wrapper(Py_NewRef(wrapper)) {
    Slot &slot = *slot_of(wrapper);
    add_containers(slot, true, containers);
    for (const void *container : containers) ++common->exports[container];
    pin(slot);
}

Export::~Export() {
    for (const void *container : containers)
        if (auto found = common->exports.find(container); !--found->second) common->exports.erase(found);
    unpin(*slot_of(wrapper));
}

void refuse_if_exported(const void *object, Size size) {
    auto found = common->exports.lower_bound(object);
    if (found != common->exports.end() && found->first < static_cast<const char *>(object) + size)
        fail(PyExc_BufferError, "a container cannot be resized while a buffer or a view of it exists");
}

}  // namespace bindsmith::containers

void bindsmith::will_resize(const void *object, Size size) { containers::before_resize(object, size); }
