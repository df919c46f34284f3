// What waits for a call to return: exceptions that C++ could not carry, transfers of links, and closing.
#include "calls/dispatch.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/sharing.hpp"

namespace bindsmith {

static void report_unraisable(Ref exception) {
    Ref pending = take_error();
    restore_error(std::move(exception));
    PyErr_WriteUnraisable(nullptr);
    restore_error(std::move(pending));
}

void defer_exception() noexcept {
    Locked locked;
    if (!locked) return;
    Ref pending = take_error();
    set_python_error();
    Ref exception = take_error();
    // A call raises only the first. Later ones of the same type most likely have the same cause, and are dropped.
    if (!globals->calls || (globals->deferred && !Py_IS_TYPE(exception.get(), Py_TYPE(globals->deferred)))) {
        report_unraisable(std::move(exception));
    } else if (!globals->deferred) {
        globals->deferred = exception.release();
        globals->deferred_calls = globals->calls;
        globals->deferred_thread = PyEval_GetFrame() ? PyThread_get_thread_ident() : 0;
        globals->has_pending_work = true;
    }
    restore_error(std::move(pending));
}

Object *finish_pending_work(Object *result, const Function &function, const Value *values) {
    Ref error = take_error();
    globals->has_pending_work = false;
    Object *receiver = is_constructor(function) ? result : values->source;
    graph->finish_transfers(values, receiver && is_instance(receiver) ? receiver : nullptr);
    if (globals->deferred && globals->calls < globals->deferred_calls) {
        bool is_ours = !globals->deferred_thread || globals->deferred_thread == PyThread_get_thread_ident();
        if (is_ours || !globals->calls) {
            Ref deferred(std::exchange(globals->deferred, nullptr));
            if (is_ours) std::swap(error, deferred), Py_XDECREF(std::exchange(result, nullptr));
            if (deferred) report_unraisable(std::move(deferred));
        }
    }
    settle_instance_shares();
    if (!globals->calls) {
        globals->raised_copy = nullptr;
        Py_CLEAR(globals->raised);
        graph->release_held();
        release_freed_blocks(receiver && is_instance(receiver) ? receiver : nullptr);
        close_queued();
    }
    globals->has_pending_work |=
        globals->deferred || globals->raised || graph->last_queued() || graph->has_transfers() || graph->has_held();
    if (has_freed_blocks() || is_quarantine_filling()) globals->has_pending_work = true;
    restore_error(std::move(error));
    return result;
}

}  // namespace bindsmith
