#include "lifetimes/workers.hpp"

#include "lifetimes/links.hpp"

namespace bindsmith {

std::shared_ptr<Errand> *offer_errand() {
    Thread &thread = this_thread();
    if (!thread.offered) thread.offered = std::make_shared<Errand>();
    return new std::shared_ptr<Errand>(thread.offered);
}

// A callback within a callback serves whom the outer one does.
void note_worker_errand(Object *callee, const std::shared_ptr<Errand> *errand) {
    Thread &thread = this_thread();
    if (thread.visits > 1) return;
    thread.callee = callee;
    thread.errand = errand ? *errand : nullptr;
    if (Wrapper *wrapper = errand ? nullptr : wrapper_of(callee))
        (thread.errand = std::make_shared<Errand>())->join(group_of(*wrapper));
}

static void give_thread(Object *root, const std::shared_ptr<Started> &started) {
    Wrapper *wrapper = wrapper_of(root);
    if (!wrapper) return;
    std::shared_ptr<Started> &own = wrapper->need_extras().thread;
    if (!own || !own->is_running) own = started;
    graph->thread_starters.insert(wrapper);
}

// A class with nothing in it that could be a thread has only woken a pool of the library's.
void assign_started_thread(Thread &thread, Object *receiver, Object *result) {
    if (!thread.started || thread.calls >= thread.started_calls) return;
    std::shared_ptr<Started> started = std::move(thread.started);
    thread.has_started_thread = false;
    for (Object *each : {receiver, result})
        if (Wrapper *wrapper = each ? wrapper_of(each) : nullptr; wrapper && wrapper->type().flags & Class::hides_state)
            for_each_root(each, [&](Object *root) { give_thread(root, started); });
}

void share_started_thread(Object *holder, const Wrapper &held) {
    if (held.extras && held.extras->thread)
        for_each_root(holder, [&](Object *root) { give_thread(root, held.extras->thread); });
}

bool may_join_this_thread(Wrapper &wrapper) {
    Thread &thread = this_thread();
    if (!thread.is_worker() || !wrapper.is_owned()) return false;
    if (wrapper.extras && wrapper.extras->thread && wrapper.extras->thread->is_running) return true;
    return serves(thread, group_of(wrapper)) && wrapper.type().flags & (Class::hides_state | shares_with_copies);
}

void run_on_main_thread(std::function<void()> chore) {
    globals->chores.push_back(std::move(chore));
    schedule_chores();
}

// Python's own queue is short, so all share one place in it. While it is full, each call that returns tries again.
void schedule_chores() {
    if (globals->chores.empty() || globals->are_chores_scheduled) return;
    globals->are_chores_scheduled = !Py_AddPendingCall([](void *) { return run_chores(), 0; }, nullptr);
    if (!globals->are_chores_scheduled) globals->has_pending_work = true;
}

void run_chores() {
    RuntimeLock lock;
    globals->are_chores_scheduled = false;
    for (auto &each : std::exchange(globals->chores, {})) destroying(std::ref(each));
}

}  // namespace bindsmith
