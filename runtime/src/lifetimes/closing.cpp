#include "lifetimes/closing.hpp"

#include "lifetimes/dangling.hpp"
#include "lifetimes/forks.hpp"
#include "lifetimes/sharing.hpp"
#include "lifetimes/workers.hpp"

namespace bindsmith {
namespace {

// What still has dependents or pins must go on holding its owners, or its own object.
void end_use(Wrapper &wrapper) {
    if (!wrapper.dependents() && !wrapper.is_pinned()) tear_down(wrapper);
    else if (wrapper.is_root()) wrapper.begin_closing();
    else wrapper.expire();
}

void run_destructor(const ClassRecord &record, Wrapper::Released &released, void **unfreed) {
    bool is_in_storage = released.disposal == Wrapper::Disposal::in_storage;
    if (is_in_storage || released.disposal == Wrapper::Disposal::by_delete)
        dispose(record, released.object, is_in_storage, unfreed);
    else drop_share(released.share, unfreed);
}

void destroy_object(Wrapper &wrapper, Wrapper::Released &released) {
    using Disposal = Wrapper::Disposal;
    if (released.disposal == Disposal::none) return;
    if (released.disposal == Disposal::deleter)
        return call_deleter(wrapper.extras->deleter, *wrapper.record, released.object);
    bool is_handle = released.disposal == Disposal::handle;
    if (released.disposal == Disposal::block) {
        OwnedBlock block = wrapper.extras->block;
        globals->block_bytes -= block.bytes;
        return block.destroy(block.storage);
    }
    Library &bound = *wrapper.record->library;
    if (globals->is_closed && has_stuck_thread(bound)) return void(new Shared(released.share));
    if (has_lost_thread(wrapper)) {
        if (is_handle) return;  // the library would wait for a thread that the fork has left behind
        void *object = released.object;
        return destroy_without_threads(wrapper, object, [&record = *wrapper.record, own = std::move(released)]() mutable {
            void *never_freed;
            run_destructor(record, own, &never_freed);
        });
    }
    // In a cycle of links some destructor must run after its target's. The target's memory at least outlasts them all.
    void **unfreed = wrapper.is_finalized() ? &wrapper.need_extras().unfreed : nullptr;
    unsigned flags = wrapper.type().flags;
    Section::Gil gil = flags & Class::holds_gil_to_destroy      ? Section::Gil::held
                       : flags & Class::releases_gil_to_destroy ? Section::Gil::released
                                                                : Section::Gil::when_armed;
    ObjectSection section(bound, group_of(wrapper), gil);
    if (is_handle) wrapper.free_handle(released.object);
    else run_destructor(*wrapper.record, released, unfreed);
}

// Until then it is like an object that C++ shares.
void destroy_on_main_thread(Wrapper &wrapper, Shared share) {
    auto related = std::make_shared<Errand>();
    related->join(group_of(wrapper));
    run_on_main_thread([&bound = *wrapper.record->library, related, share = std::move(share)]() mutable {
        {
            ObjectSection section(bound, related->group);
            share.reset();
        }
        graph->sweep_orphans();
    });
}

}  // namespace

void tear_down(Wrapper &wrapper, Teardown teardown) {
    if (wrapper.was_deleted()) wrapper.abandon();
    Shared postponed;
    if (library.is_armed() && teardown == Teardown::dispose && may_join_this_thread(wrapper)) {
        wrapper.create_control_block();
        if (wrapper.pointer().use_count()) postponed = wrapper.pointer();
    }
    bool survives = is_shared_with_cpp(wrapper);
    Ref origin = wrapper.take_origin();
    Wrapper::Released released = wrapper.empty();
    graph->dequeue(wrapper);
    if (wrapper.extras && wrapper.extras->thread) graph->thread_starters.erase(&wrapper);
    if (survives) graph->orphan(wrapper, released.object, released.share);
    if (teardown == Teardown::dispose) destroying([&] { destroy_object(wrapper, released); });
    if (postponed) destroy_on_main_thread(wrapper, std::move(postponed));
    graph->drop_links(wrapper);
    graph->drop_owners(wrapper);
}

void close(Wrapper &wrapper, unsigned older_calls) {
    if (!wrapper.object() || wrapper.is_visited()) return;
    // A reference that a call is using must go on holding its owners.
    if (!wrapper.is_root() && calls_using(wrapper) <= older_calls) return expire(wrapper);
    if (wrapper.is_disowned())
        fail(PyExc_ValueError, "cannot close this %s: C++ owns it", Py_TYPE(wrapper.self)->tp_name);
    Graph::Dependents all(wrapper);
    if (wrapper.extras) wrapper.extras->instance_share.reset();
    for (Wrapper *each : all) each->begin_closing();
    if (wrapper.is_root() && (all.are_pinned() || all.are_kept())) return;
    if (calls_using(wrapper) > older_calls) return graph->enqueue(wrapper);
    for (Wrapper *each : all) tear_down(*each);
}

void resume_closing(Wrapper &wrapper) {
    Wrapper *outermost = &wrapper;
    for (auto edge = wrapper.owners(); edge;) {
        Wrapper *owner = wrapper_of(edge->target());
        if (owner && !owner->is_open()) edge = (outermost = owner)->owners();
        else ++edge;
    }
    if (!outermost->is_disowned()) close(*outermost);
}

void close_queued() {
    const std::vector<Wrapper *> &queued = graph->queued();
    for (Size left = queued.size(); (left = std::min(left, queued.size()));) {
        Wrapper &wrapper = *queued[--left];
        Ref held = calls_using(wrapper) ? Ref() : hold_if_alive(wrapper.self);
        if (held) graph->dequeue(wrapper), close(wrapper);
    }
}

void expire(Wrapper &wrapper) {
    if (!wrapper.dependents()) return end_use(wrapper);
    for (Wrapper *each : Graph::Dependents(wrapper)) end_use(*each);
}

void mark_destroyed(Wrapper &wrapper, Object *caller) {
    wrapper.note_destroyed();
    Graph::Dependents all(wrapper);
    for (Wrapper *each : all) {
        if (each == &wrapper) continue;
        if (!each->is_root()) drop_needless_links(*each, caller), each->expire();
        end_use(*each);
    }
    drop_needless_links(wrapper, caller);
    tear_down(wrapper, Teardown::already_destroyed);
}

void unpin(Wrapper &wrapper) {
    if (!--wrapper.extras->pins && !wrapper.is_open()) resume_closing(wrapper);
}

}  // namespace bindsmith
