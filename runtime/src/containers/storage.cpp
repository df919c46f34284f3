// Owns converted arguments.
#include "containers/storage.hpp"

namespace bindsmith::containers {
namespace {

void release_buffer(Storage &storage) {
    PyBuffer_Release(storage.tail<Py_buffer>());
    *storage.tail<Py_buffer>() = {};  // or streaming.cpp would find its pointers, and keep what comes to lie there
}

void deallocate_storage(Object *self) {
    auto &storage = *reinterpret_cast<Storage *>(self);
    PyObject_GC_UnTrack(self);
    RuntimeLock lock;
    delete storage.foreign;
    if (storage.destruct_room) storage.destruct_room(storage.room);
    if (storage.allocation) ::operator delete(storage.allocation);
    if (storage.array) {
        auto *elements = *static_cast<char **>(storage.array);
        for (Size i = 0; storage.destruct_element && i < storage.count; ++i)
            storage.destruct_element(elements + i * storage.element_size);
        PyMem_Free(storage.array);
    }
    if (storage.has_buffer) release_buffer(storage);
    delete storage.exported;
    if (storage.keeper) graph->delete_node(storage.keeper);
    Py_XDECREF(storage.source);
    free_object(self);
}

int traverse_storage(Object *self, visitproc visit, void *arg) {
    auto &storage = *reinterpret_cast<Storage *>(self);
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(storage.source);
    return storage.keeper ? graph->traverse(*storage.keeper, visit, arg) : 0;
}

// Most hold a few numbers or a buffer for one call, so small ones are all of one size, and are reused.
constexpr Size reused_size = 512;
Storage *free_list[8];
unsigned free_count;

// Only one that outlasts its call can be part of a cycle that is garbage.
void end_use(void *object) {
    auto &storage = *static_cast<Storage *>(object);
    if (Py_REFCNT(&storage) > 1 && (storage.source || storage.keeper)) PyObject_GC_Track(&storage);
    bool is_plain = !storage.keeper && !storage.exported && !storage.array && !storage.allocation && !storage.foreign;
    if (!is_plain || Py_REFCNT(&storage) > 1 || Size(Py_SIZE(&storage)) != reused_size) return Py_DECREF(&storage);
    if (storage.destruct_room) std::exchange(storage.destruct_room, nullptr)(storage.room);
    if (std::exchange(storage.has_buffer, false)) release_buffer(storage);
    Py_CLEAR(storage.source);
    if (free_count < std::size(free_list)) free_list[free_count++] = &storage;
    else Py_DECREF(&storage);
}

[[gnu::cold]] void make_storage_type() {
    PyType_Slot slots[] = {
        {Py_tp_dealloc, as_slot(deallocate_storage)}, {Py_tp_traverse, as_slot(traverse_storage)}, {}};
    common->storage = new_type("cxx.Storage", sizeof(Storage), slots, Py_TPFLAGS_HAVE_GC);
    common->storage->tp_itemsize = 1;
}

}  // namespace

[[gnu::cold]] PyTypeObject *new_type(const char *name, Size size, PyType_Slot *slots, unsigned flags,
                                     PyTypeObject *base) {
    flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE;
    return as_type(make_type(name, size, flags, slots, as_object(base)).release());
}

void free_object(Object *self) {
    PyTypeObject *type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}

Storage &new_storage(Value &value, Call &call, Size bytes) {
    Storage *storage = bytes <= reused_size && free_count ? free_list[--free_count] : nullptr;
    if (BINDSMITH_UNLIKELY(!storage)) {
        if (!common->storage) make_storage_type();
        storage = check(PyObject_GC_NewVar(Storage, common->storage, std::max(bytes, reused_size)));
    }
    std::memset(&storage->source, 0, offsetof(Storage, small_room) - offsetof(Storage, source));
    call.at_end(end_use, storage);
    value.source = as_object(storage);
    return *storage;
}

void set_source(Storage &storage, Object *source) { storage.source = Py_NewRef(source); }

void hold_target(Storage &storage, const Value &part) {
    if (part.source == Py_None) return;
    if (!storage.keeper) storage.keeper = new Node;
    add_link(*storage.keeper, part.source);
    // The original may replace a link that the copy still needs.
    if (Wrapper *wrapper = wrapper_of(part.source); wrapper && wrapper->object())
        inherit_links(*storage.keeper, wrapper->object(), wrapper->type(), part.source, wrapper->object(), false);
}

}  // namespace bindsmith::containers

namespace bindsmith {

[[gnu::noinline]] static void *room_in_storage(Value &value, Call &call, Size size, Size align) {
    containers::Storage &storage =
        value.source ? *containers::storage_of(value.source) : containers::new_storage(value, call, 0);
    if (size <= sizeof storage.small_room && align <= 16) return storage.room = storage.small_room;
    storage.allocation = ::operator new(size + align);
    return storage.room = containers::aligned(storage.allocation, align);
}

void *room(Value &value, Call &call, Size size, Size align) {
    bool is_transient = value.source && !containers::storage_of(value.source);
    return is_transient ? call.allocate(size, align) : room_in_storage(value, call, size, align);
}

void occupy(Value &value, Call &call, void *object, void (*destruct)(void *)) {
    containers::Storage *storage = containers::storage_of(value.source);
    if (storage && storage->room == object) storage->destruct_room = destruct;
    else call.at_end(destruct, object);
}

void inspect_array(const Value &value, ArrayMemory &memory) {
    containers::Storage *storage = containers::common ? containers::storage_of(value.source) : nullptr;
    if (!storage) return;
    memory.bytes = value.size * std::max<Size>(storage->element_size, 1);
    if (storage->has_buffer) memory.owner = storage->tail<Py_buffer>()->obj;
    else if (storage->exported) memory.owner = storage->source;
}

bool has_items(const Value &value) {
    containers::Storage *storage = containers::storage_of(value.source);
    return storage ? storage->has_items : value.source && PyTuple_CheckExact(value.source);
}

void *store(Value &value, Call &call, Size size, Size align, Place place, void (*destruct)(void *)) {
    if (Object *items = value.source; !containers::storage_of(items))
        set_source(containers::new_storage(value, call, 0), items);
    containers::Storage &storage = *containers::storage_of(value.source);
    // The block starts with the address of its first element. To a `delete[]`, the zeros after that count no elements.
    storage.array = PyMem_Calloc(1, 3 * sizeof(char *) + align + (value.size + 1) * size);
    if (!storage.array) throw std::bad_alloc();
    char *elements = *static_cast<char **>(storage.array) =
        containers::aligned(static_cast<char **>(storage.array) + 3, align);
    storage.element_size = size;
    storage.destruct_element = destruct;
    for (; storage.count < value.size; ++storage.count)
        place(elements + storage.count * size, value.items[storage.count], call);
    storage.has_items = false;
    return value.pointer = elements;
}

}  // namespace bindsmith
