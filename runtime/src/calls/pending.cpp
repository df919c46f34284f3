// What waits for a call to return: exceptions that C++ could not carry, transfers of links, and closing.
#include "calls/dispatch.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/sharing.hpp"
#include "lifetimes/workers.hpp"
#include "objects/pool.hpp"

namespace bindsmith {

static void report_unraisable(Ref exception) {
    Ref pending = take_error();
    restore_error(std::move(exception));
    PyErr_WriteUnraisable(nullptr);
    restore_error(std::move(pending));
}

// A thread of a library that was given no callable must not ask for the GIL, since a call may hold it while it waits.
static bool park_exception() {
    if (library.is_armed() || is_attached() || this_thread().innermost) return false;
    auto *parked = new std::exception_ptr(std::current_exception());
    if (!globals->parked_error.replace(nullptr, parked)) delete parked;
    globals->has_pending_work = true;
    return true;
}

static void defer_parked_exception() {
    if (!globals->parked_error) return;
    std::unique_ptr<std::exception_ptr> parked(globals->parked_error);
    globals->parked_error = nullptr;
    ++this_thread().calls;  // the one that is returning
    try {
        std::rethrow_exception(*parked);
    } catch (...) {
        defer_exception();
    }
    --this_thread().calls;
}

void defer_exception() noexcept { defer_exception(Reporting::if_no_call_waits); }

void defer_exception(Reporting reporting) noexcept {
    if (park_exception()) return;
    Locked locked;
    if (!locked) return;
    Ref pending = take_error();
    set_python_error();
    Ref exception = take_error();
    Thread &own = this_thread();
    // A loop may never return, to raise it.
    bool is_in_loop = own.innermost && own.innermost->claims.is_loop;
    if (is_in_loop && PyErr_GivenExceptionMatches(exception, PyExc_Exception)) reporting = Reporting::at_once_too;
    if (reporting == Reporting::at_once_too) report_unraisable(Ref(Py_NewRef(exception)));
    Thread *raiser = own.calls ? &own : own.is_worker() ? find_waiting_thread() : nullptr;
    // A loop's earlier error has been reported already, and must not keep Ctrl-C from ending it.
    if (raiser == &own && own.deferred && is_in_loop && reporting != Reporting::at_once_too) Py_CLEAR(own.deferred);
    if (raiser && !raiser->deferred) {
        raiser->deferred = exception.release();
        raiser->deferred_calls = raiser->calls;
        raiser->has_pending_work = true;
    } else if (reporting == Reporting::if_no_call_waits) {
        // A call raises only the first. Its own later ones of the same type most likely have the same cause.
        if (raiser != &own || !Py_IS_TYPE(exception.get(), Py_TYPE(own.deferred))) report_unraisable(std::move(exception));
    }
    restore_error(std::move(pending));
}

void raise_interruption() {
    Thread &own = this_thread();
    bool was_met = own.deferred && !PyErr_GivenExceptionMatches(own.deferred, PyExc_Exception);
    if (!was_met && without_lock(PyErr_CheckSignals) == 0) return;
    Ref deferred(std::exchange(own.deferred, nullptr));  // any other has been reported
    if (was_met) restore_error(std::move(deferred));
    throw_python_error();
}

void report_deferred_exceptions() {
    defer_parked_exception();
    for (Thread *each = globals->threads; each; each = each->next)
        if (each->deferred) report_unraisable(Ref(std::exchange(each->deferred, nullptr)));
}

Object *finish_pending_work(Object *result, const Function &function, const Value *values) {
    RuntimeLock lock;
    Thread &thread = this_thread();
    Ref error = result ? Ref() : take_error();
    globals->has_pending_work = false;
    defer_parked_exception();
    Object *receiver = is_constructor(function) ? result : values->source;
    Ref caller(receiver && is_instance(receiver) ? Py_NewRef(receiver) : nullptr);
    graph->finish_transfers(values, caller);
    assign_started_thread(thread, caller, result);
    if (thread.deferred && thread.calls < thread.deferred_calls) {
        Ref own_error = std::exchange(error, Ref(std::exchange(thread.deferred, nullptr)));
        Py_XDECREF(std::exchange(result, nullptr));
        if (own_error) report_unraisable(std::move(own_error));
    }
    settle_instance_shares();
    schedule_chores();
    if (globals->raised && !calls_in_progress()) {
        globals->raised_copy = nullptr;
        Py_CLEAR(globals->raised);
    }
    if (!thread.calls) {
        graph->release_held();
        release_freed_blocks(caller);
        if (!graph->queued().empty()) close_queued();
    }
    caller = {};
    thread.has_pending_work = thread.deferred || thread.started || !thread.new_instance_shares.empty();
    if (globals->raised || !graph->queued().empty() || graph->has_transfers() || graph->has_held() ||
        has_freed_blocks() || is_quarantine_filling())
        globals->has_pending_work = true;
    if (error) restore_error(std::move(error));
    return result;
}

}  // namespace bindsmith
