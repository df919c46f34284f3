// Owns converted arguments, and keeps exported memory in its place.
#include "storage.hpp"

namespace bindsmith::containers {
namespace {

void deallocate_storage(Object *self) {
    auto &storage = *reinterpret_cast<Storage *>(self);
    PyObject_GC_UnTrack(self);
    if (storage.destruct_room) storage.destruct_room(storage.room);
    if (storage.allocation) ::operator delete(storage.allocation);
    if (storage.array) {
        auto *elements = *static_cast<char **>(storage.array);
        for (Size i = 0; storage.destruct_element && i < storage.count; ++i)
            storage.destruct_element(elements + i * storage.element_size);
        PyMem_Free(storage.array);
    }
    if (storage.has_buffer) PyBuffer_Release(storage.tail<Py_buffer>());
    delete storage.exported;
    if (storage.keeper) {
        drop_links(*storage.keeper);
        delete storage.keeper->extras;
        delete storage.keeper;
    }
    Py_XDECREF(storage.source);
    free_object(self);
}

int traverse_storage(Object *self, visitproc visit, void *arg) {
    auto &storage = *reinterpret_cast<Storage *>(self);
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(storage.source);
    return storage.keeper ? visit_links(*storage.keeper, visit, arg) : 0;
}

// Most hold a few numbers for one call, and are used again.
constexpr Size spare_bytes = 512;
Storage *spares[4];
unsigned spare_count;

void end_use(void *object) {
    auto &storage = *static_cast<Storage *>(object);
    bool is_plain = !storage.source && !storage.keeper && !storage.has_buffer && !storage.allocation;
    if (!is_plain || Py_REFCNT(&storage) > 1 || Size(Py_SIZE(&storage)) != spare_bytes) return Py_DECREF(&storage);
    if (storage.destruct_room) std::exchange(storage.destruct_room, nullptr)(storage.room);
    if (spare_count < std::size(spares)) spares[spare_count++] = &storage;
    else Py_DECREF(&storage);
}

[[gnu::cold]] void make_storage_type() {
    PyType_Slot slots[] = {
        {Py_tp_dealloc, as_slot(deallocate_storage)}, {Py_tp_traverse, as_slot(traverse_storage)}, {}};
    common->storage = new_type("cxx.Storage", sizeof(Storage), slots, Py_TPFLAGS_HAVE_GC);
    common->storage->tp_itemsize = 1;
}

void track(Storage &storage) {
    if (!PyObject_GC_IsTracked(as_object(&storage))) PyObject_GC_Track(&storage);
}

// The container itself, and each one that it is an element of.
void add_containers(Slot &slot, bool counts, std::vector<const void *> &found) {
    if (counts && can_resize(slot)) found.push_back(cast_up(slot.value, slot.record, slot.record->container->record));
    for (Edge *edge = slot.owners; edge; edge = edge->next_owner)
        if (Slot *owner = slot_of(edge->target); owner && owner->value)
            add_containers(*owner, slot.extras && slot.extras->guard.slot == owner, found);
}

}  // namespace

Common *common;

PyTypeObject *new_type(const char *name, Size size, PyType_Slot *slots, unsigned flags, PyTypeObject *base) {
    flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE;
    PyType_Spec spec{name, static_cast<int>(size), 0, flags, slots};
    return as_type(check(PyType_FromSpecWithBases(&spec, as_object(base))));
}

void free_object(Object *self) {
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}

Storage &new_storage(Value &value, Call &call, Size bytes) {
    Storage *storage = bytes <= spare_bytes && spare_count ? spares[--spare_count] : nullptr;
    if (BINDSMITH_UNLIKELY(!storage)) {
        if (!common->storage) make_storage_type();
        storage = check(PyObject_GC_NewVar(Storage, common->storage, std::max(bytes, spare_bytes)));
    }
    std::memset(&storage->source, 0, offsetof(Storage, small_room) - offsetof(Storage, source));
    call.at_end(end_use, storage);
    value.source = as_object(storage);
    return *storage;
}

void set_source(Storage &storage, Object *source) {
    storage.source = Py_NewRef(source);
    track(storage);
}

void hold_target(Storage &storage, const Value &part) {
    if (part.source == Py_None) return;
    if (!storage.keeper) storage.keeper = new Slot{};
    track(storage);
    Slot &keeper = *storage.keeper;
    add_link(keeper, part.source);
    // The original may replace a link that the copy still needs.
    if (Slot *slot = slot_of(part.source); slot && slot->value) {
        keeper.record = slot->record, keeper.value = slot->value;
        inherit_links(keeper, part.source, slot->value, false);
    }
}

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

namespace bindsmith {
using namespace containers;

void will_resize(const void *object, Size size) { before_resize(object, size); }

void *room(Value &value, Call &call, Size size, Size align) {
    Storage &storage = value.source ? *storage_of(value.source) : new_storage(value, call, 0);
    if (size <= sizeof storage.small_room && align <= 16) return storage.room = storage.small_room;
    storage.allocation = ::operator new(size + align);
    return storage.room = aligned(storage.allocation, align);
}

void occupy(Value &value, void (*destruct)(void *)) { storage_of(value.source)->destruct_room = destruct; }

bool has_items(const Value &value) {
    Storage *storage = storage_of(value.source);
    return storage && storage->has_items;
}

void *store(Value &value, Call &call, Size size, Size align, Place place, void (*destruct)(void *)) {
    Storage &storage = *storage_of(value.source);
    // The block starts with the address of its first element.
    storage.array = PyMem_Calloc(1, sizeof(char *) + align + (value.size + 1) * size);
    if (!storage.array) throw std::bad_alloc();
    char *elements = *static_cast<char **>(storage.array) = aligned(static_cast<char **>(storage.array) + 1, align);
    storage.element_size = size;
    storage.destruct_element = destruct;
    for (; storage.count < value.size; ++storage.count)
        place(elements + storage.count * size, value.items[storage.count], call);
    storage.has_items = false;
    return value.pointer = elements;
}

}  // namespace bindsmith
