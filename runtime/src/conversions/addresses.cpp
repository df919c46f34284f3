// cxx.Address: a void *, or storage that belongs to no bound class.
#include "lifetimes/ownership.hpp"
#include "module/module.hpp"

namespace bindsmith {
namespace {

struct AddressTag {};

Object *address_as_number(Object *self, Object *) {
    return guarded([&] { return PyLong_FromVoidPtr(object_of(self, address_class())); });
}

Cost load_address(const Type &type, Object *source, Value *out, Call &call) {
    void *pointer;
    Object *owner;
    bool is_writable = &type == &address;
    if (is_writable && is_readonly(source)) return mismatch;
    if (Slot *slot = slot_of(source); slot && (!slot->record->container || !PyObject_CheckBuffer(source))) {
        if (out) require_usable(*slot), out->pointer = slot->value;
        return slot->record->type == state->address_class ? cost::exact : cost::constructor / 2;
    }
    if (inspect_pointer(source, pointer, owner)) return out && (out->pointer = pointer), cost::conversion;
    if (PyCapsule_CheckExact(source))
        return out && (out->pointer = PyCapsule_GetPointer(source, PyCapsule_GetName(source))), cost::exact;
    if (!PyObject_CheckBuffer(source)) return mismatch;
    // The view, and not the exporter, is what a link must keep: it stops the memory from moving.
    Object *view = call.hold(PyMemoryView_FromObject(source));
    Py_buffer *buffer = PyMemoryView_GET_BUFFER(view);
    if (!PyBuffer_IsContiguous(buffer, 'A') || (is_writable && buffer->readonly)) return mismatch;
    if (out) out->source = view, out->pointer = buffer->buf;
    return cost::reluctant;
}

}  // namespace

const Type address{Kind::other, load_address, "an address, a mutable object or a writable, contiguous buffer"};
const Type const_address{Kind::other, load_address, "an address, a bound object or a contiguous buffer"};

Class &address_class() {
    static PyMethodDef methods[] = {{"__int__", address_as_number, METH_NOARGS, nullptr}, {}};
    if (state->address_class) return *state->address_class;
    auto &type = *new Class{
        {Kind::object, load_object, "Address"}, "Address", "A C++ address of no known type.", &typeid(AddressTag)};
    type.flags = Class::indestructible | Class::final | Class::unnamed;
    Naming naming = unscoped_naming(type.path);
    naming.module = checked(PyUnicode_FromString("cxx"));
    create_class(type, naming);
    add_builtin_methods(type.python, methods);
    complete_class(type);
    return *(state->address_class = &type);
}

Object *give_address(const void *pointer) {
    Call call;
    return give_borrowed(call, address_class(), const_cast<void *>(pointer));
}

Object *give_anchor(Call &call) {
    // Each has an address of its own, so that no search finds it and no chain forms in the map.
    Slot &slot = new_wrapper(*address_class().record, nullptr);
    Ref self(slot.self);
    set_address(slot, &slot);
    borrow_from_call(slot, call);
    return self.release();
}

Object *own_storage(void *pointer, Size bytes, void *storage, void (*destroy)(void *)) {
    std::unique_ptr<void, void (*)(void *)> pending(storage, destroy);
    Slot &slot = new_wrapper(*address_class().record, pointer ? pointer : storage);
    Ref self(slot.self);
    Extras &extras = extras_of(slot);
    extras.storage = pending.release();
    extras.destroy = destroy;
    state->storage_bytes += extras.bytes = bytes;
    own(slot);
    slot.holder.can_disown = false;
    return self.release();
}

}  // namespace bindsmith
