// cxx.Address: a void *, or storage that belongs to no bound class.
#include "calls/results.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/sharing.hpp"
#include "objects/pool.hpp"

namespace bindsmith {
namespace {

Cost load_address(const Type &type, Object *source, Value *out, Call &call) {
    void *pointer;
    Object *owner;
    bool is_writable = &type == &address;
    if (is_writable && is_readonly(source)) return mismatch;
    if (Wrapper *wrapper = wrapper_of(source);
        wrapper && (!wrapper->record->container || !PyObject_CheckBuffer(source))) {
        if (out) require_usable(*wrapper), out->pointer = wrapper->object();
        return wrapper->record->type == globals->address_class ? cost::exact : cost::constructor / 2;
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

Object *give_address(const void *pointer) {
    regain_runtime();
    Call call;
    return give_borrowed(call, address_class(), const_cast<void *>(pointer));
}

// Two shares at one address may have different owners, so each gets a wrapper. One that is null may still guard something.
Object *give_shared_address(std::shared_ptr<const void> given) {
    regain_runtime();
    if (!given.use_count()) return give_address(given.get());
    Shared share(given, const_cast<void *>(given.get()));
    given.reset();
    if (Object *instance = instance_owned_by(share)) return Py_NewRef(instance);
    Object *known = find_instance(share.get(), [&](Object *self) {
        Wrapper *wrapper = wrapper_of(self);
        bool is_its_own = wrapper && !wrapper->pointer().owner_before(share) && !share.owner_before(wrapper->pointer());
        return is_its_own && wrapper->is_open() ? self : nullptr;
    });
    if (known) return Py_NewRef(known);
    Wrapper &wrapper = new_wrapper(*address_class().record, share.get());
    Ref self(wrapper.self);
    if (!share) wrapper.move_to(&wrapper);
    wrapper.own_share(std::move(share));
    return self.release();
}

Object *give_token(Call &call) {
    // Each has an address of its own, so that no search finds it and tokens do not collide in pybind11's map.
    Wrapper &wrapper = new_wrapper(*address_class().record, nullptr);
    Ref self(wrapper.self);
    wrapper.move_to(&wrapper);
    borrow_from_call(wrapper, call);
    return self.release();
}

Object *give_block(void *address, OwnedBlock block) {
    std::unique_ptr<void, void (*)(void *)> pending(block.storage, block.destroy);
    Wrapper &wrapper = new_wrapper(*address_class().record, address ? address : block.storage);
    Ref self(wrapper.self);
    wrapper.need_extras();  // the last step that can fail before the wrapper owns the block
    pending.release();
    wrapper.own_block(block);
    return self.release();
}

void *retain_storage(Value &value, Call &call, void *storage, void (*destroy)(void *)) {
    Size index = call.overload ? offset_in(call.values, &value) / sizeof value : ~Size{0};
    if (call.overload && index <= call.overload->arity && !may_outlive_call(call.overload->parameters[index]))
        return call.at_end(destroy, storage), storage;
    Object *owner = call.hold(give_block(storage, {storage, destroy, 0}));
    // The storage may point into what it was converted from.
    if (value.source) wrapper_of(value.source) ? share_links(owner, value.source) : link(owner, value.source);
    value.source = owner;
    return storage;
}

}  // namespace bindsmith
