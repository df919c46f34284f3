#include "lifetimes/sharing.hpp"

#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
// Not an unnamed namespace: a module must recognise the deleters that another has made.
inline namespace BINDSMITH_LAYOUT {

struct ObjectDeleter {
    DeleterSwitch control;
    const ClassRecord *record;
    bool is_in_storage;
    void **unfreed = nullptr;

    void operator()(void *object) const {
        if (control.is_armed()) dispose(*record, object, is_in_storage, unfreed);
    }
};

// The deleter of a shared_ptr that owns a Python instance, which in turn has the object.
struct InstanceDeleter {
    Object *self;
    Wrapper *wrapper;  // null for a hand-written class

    void operator()(void *) const {
        Locked locked;
        if (!locked) return;
        Unsettled unsettled;
        if (wrapper) unpin(*wrapper);
        graph->release(self);
    }
};

}  // namespace BINDSMITH_LAYOUT

namespace {

Shared own_instance(Object *self, Wrapper *wrapper, void *object) {
    library.note_callable();
    if (wrapper) pin(*wrapper);
    return Shared(object, InstanceDeleter{Py_NewRef(self), wrapper});
}

// When pybind11 first shares an object, its shared_ptr owns the instance, and would take the GIL even if
// a C++ static dropped it after the interpreter had gone. One more share, leaked at exit, prevents that.
std::vector<std::weak_ptr<void>> &exposed_blocks = *new std::vector<std::weak_ptr<void>>;

void leak_at_exit(const Shared &block) {
    if (!exposed_blocks.capacity())
        Py_AtExit([] {
            for (std::weak_ptr<void> &exposed : exposed_blocks)
                if (Shared alive = exposed.lock()) new Shared(deleter_of(alive)->instance_share.lock());
        });
    if (exposed_blocks.size() == exposed_blocks.capacity()) {
        Size alive = 0;
        for (std::weak_ptr<void> &exposed : exposed_blocks)
            if (!exposed.expired()) exposed_blocks[alive++].swap(exposed);
        exposed_blocks.resize(alive);
        exposed_blocks.reserve(2 * alive + 8);
    }
    exposed_blocks.push_back(block);
}

}  // namespace

Shared make_control_block(const Wrapper &wrapper) {
    bool is_in_storage = wrapper.disposal() == Wrapper::Disposal::in_storage;
    Shared block(wrapper.object(), ObjectDeleter{{}, wrapper.record, is_in_storage});
    // shared_from_this() of a Python subclass must own the instance, so share_instance sets that up instead.
    if (const Sharing *sharing = wrapper.overrider() ? nullptr : wrapper.type().sharing)
        block = sharing->set_owner(wrapper.object(), std::move(block));
    deleter_of(block)->arm(true);  // only now: a shared_ptr that fails to allocate calls its deleter
    return block;
}

DeleterSwitch *deleter_of(const Shared &pointer) {
    if (auto *nested = std::get_deleter<NestedOwner>(pointer)) return deleter_of(nested->owner);
    auto *deleter = std::get_deleter<ObjectDeleter>(pointer);
    return deleter ? &deleter->control : registry_deleter(pointer);
}

DeleterSwitch *on_deleter_wanted(const Shared &pointer, Holder *holder) {
    RuntimeLock lock;
    if (holder) as_wrapper(*holder).create_control_block();
    if (holder && pointer.use_count()) leak_at_exit(pointer);
    return deleter_of(pointer);
}

void drop_share(Shared &share, void **unfreed) {
    if (auto *deleter = unfreed && share.use_count() == 1 ? std::get_deleter<ObjectDeleter>(share) : nullptr)
        deleter->unfreed = unfreed;
    share.reset();
}

bool has_instance_share(const Wrapper &wrapper) {
    if (wrapper.disposal() != Wrapper::Disposal::control_block) return false;
    return !deleter_of(wrapper.pointer())->instance_share.expired();
}

Object *instance_owned_by(const Shared &pointer) {
    if (auto *nested = std::get_deleter<NestedOwner>(pointer))
        return nested->owner.use_count() == 1 ? instance_owned_by(nested->owner) : nullptr;
    auto *deleter = std::get_deleter<InstanceDeleter>(pointer);
    return deleter ? deleter->self : nullptr;
}

Shared share_instance(Wrapper &wrapper) {
    wrapper.create_control_block();
    DeleterSwitch &deleter = *deleter_of(wrapper.pointer());
    if (Shared existing = deleter.instance_share.lock()) return existing;
    Shared made = own_instance(wrapper.self, &wrapper, wrapper.object());
    if (const Sharing *sharing = wrapper.type().sharing) made = sharing->set_owner(wrapper.object(), std::move(made));
    deleter.instance_share = made;
    this_thread().new_instance_shares.push_back(made);
    this_thread().has_pending_work = true;
    return made;
}

// A weak_ptr to a Python subclass must not expire while Python has the instance. So the wrapper holds the
// shared_ptr that owns the instance, and the collector breaks that cycle.
void settle_instance_shares() {
    if (this_thread().new_instance_shares.empty()) return;
    for (Shared &share : std::exchange(this_thread().new_instance_shares, {})) {
        auto *nested = std::get_deleter<NestedOwner>(share);
        Wrapper &wrapper = *std::get_deleter<InstanceDeleter>(nested ? nested->owner : share)->wrapper;
        long own_observers = nested ? 2 : 1;  // the deleter's, and that of enable_shared_from_this
        if (weak_count(share) > own_observers && wrapper.is_open()) wrapper.extras->instance_share = share;
    }
}

Shared share(Value &value) {
    if (!value.pointer) return nullptr;
    Wrapper *wrapper = wrapper_holding(value);
    if (!wrapper) {
        Shared held = share_foreign(value);
        return held ? held : own_instance(value.source, nullptr, value.pointer);
    }
    require_usable(*wrapper);
    if (wrapper->is_disowned() || !(wrapper->is_root() || wrapper->owners()))
        fail(PyExc_ValueError, "cannot share this %s: Python does not own it", Py_TYPE(value.source)->tp_name);
    if (wrapper->overrider())
        return graph->note_transfer(value, *wrapper, Graph::Passing::with_instance), share_instance(*wrapper);
    wrapper->create_control_block();
    if (wrapper->disposal() != Wrapper::Disposal::control_block && wrapper->disposal() != Wrapper::Disposal::share)
        return own_instance(wrapper->self, wrapper, wrapper->object());
    graph->note_transfer(value, *wrapper, Graph::Passing::shared);
    return wrapper->pointer();
}

}  // namespace bindsmith
