// Takes and releases the GIL.
#include "threads/turns.hpp"

namespace bindsmith {

[[gnu::always_inline]] bool is_attached() {
    if constexpr (PY_VERSION_HEX >= 0x030C0000) return _PyThreadState_UncheckedGet();  // which is then this thread's
    PyThreadState *own =
        thread_id() == importer_id && importer_state ? importer_state : PyGILState_GetThisThreadState();
    return own && own == _PyThreadState_UncheckedGet();
}

[[gnu::always_inline]] Locked::Locked(Runtime runtime) : held(is_attached()) {
    if (BINDSMITH_UNLIKELY(!held || takes_turns())) begin_visit(runtime);
}

// While the interpreter shuts down, only the thread that does it may still call Python.
[[gnu::noinline]] void Locked::begin_visit(Runtime runtime) {
    Thread &thread = this_thread();
    if (!thread.visits) thread.is_foreign = !held && !PyGILState_GetThisThreadState();
    if (!thread.visits && thread.is_foreign) {
        if (globals->is_closed) return;  // the exit must not take a loop of such tries for a callback
        thread.system_id = system_thread_id();
        thread.overtaken.clear();
    }
    visitor = &thread;
    suspended = current_section(thread, held);
    if (held) ++thread.visits;
    else thread.visits.announce(thread.visits + 1);  // before it checks for the exit
    acquired = false;
    if (suspended) {
        suspend_section(thread, *suspended);
    } else if (!held) {
        if ((thread.is_foreign && globals->is_closed.check()) || !Py_IsInitialized()) return;
        previous = or_wait_forever(PyGILState_Ensure);
        acquired = true;
    }
    held = true;
    bool can_do_without = is_free_threaded && suspended && suspended->gil != Section::Gil::held;
    if (runtime == Runtime::at_once || !can_do_without) take_runtime();
}

// The turn lasts until the lock is back.
void Locked::take_runtime() {
    if (suspended) RuntimeLock::take_again(suspended->lock), end_turn();
    lock.emplace();
}

void Locked::end_turn() { visitor->advance(Progress::outside); }

[[gnu::noinline]] void Locked::end_visit() {
    if (suspended && !(lacks_runtime() && resume_at_home(*visitor, *suspended))) {
        need_runtime();
        lock.reset();
        resume_section(*visitor, *suspended);
    }
    lock.reset();
    if (acquired) PyGILState_Release(previous);
    --visitor->visits;
}

Detached::Detached() : lock(RuntimeLock::drop_innermost(this_thread())), state(PyEval_SaveThread()) {}
Detached::~Detached() {
    or_wait_forever([&] { PyEval_RestoreThread(state); });
    RuntimeLock::take_again(lock);
}

}  // namespace bindsmith
