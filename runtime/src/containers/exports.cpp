// Stops a container from moving memory that a buffer or a view points into.
#include "containers/storage.hpp"

namespace bindsmith::containers {
namespace {

// The container itself, and each one that it is an element of.
void add_containers(Wrapper &wrapper, bool counts, std::vector<const void *> &found) {
    if (counts && can_resize(wrapper))
        found.push_back(cast_up(wrapper.object(), wrapper.record, wrapper.record->container->record));
    for (const Edge &edge : wrapper.owners())
        if (Wrapper *owner = wrapper_of(edge.target()); owner && owner->object())
            add_containers(*owner, wrapper.is_guarded_by(*owner), found);
}

}  // namespace

Export::Export(Object *instance) : instance(Py_NewRef(instance)) {
    Wrapper &wrapper = *wrapper_of(instance);
    add_containers(wrapper, true, containers);
    for (const void *container : containers) ++common->exports[container];
    pin(wrapper);
}

Export::~Export() {
    for (const void *container : containers)
        if (auto found = common->exports.find(container); !--found->second) common->exports.erase(found);
    unpin(*wrapper_of(instance));
}

void refuse_if_exported(const void *object, Size size) {
    auto found = common->exports.lower_bound(object);
    if (found != common->exports.end() && found->first < static_cast<const char *>(object) + size)
        fail(PyExc_BufferError, "a container cannot be resized while a buffer or a view of it exists");
}

}  // namespace bindsmith::containers

void bindsmith::will_resize(const void *object, Size size) { containers::before_resize(object, size); }
