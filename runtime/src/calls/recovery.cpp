// What becomes of an error at a place where C++ may allow no exception.
#include <cstdio>

#include "calls/dispatch.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

// For `catch (...)`: ends the handler, and makes the bound call fail without unwinding the frames up to it.
void abandon_call(Caller caller = Caller::ordinary) {
    std::exception_ptr thrown = std::current_exception();
    leave_handler();
    throw_from_boundary(std::move(thrown), regain_gil, caller);
}

// The unwinding tables do not show every noexcept. So when std::terminate is called while this thread's last Python
// error is on its way, that error is taken to be the cause.
thread_local std::weak_ptr<PythonError> last_let_through;

std::terminate_handler previous_handler;

void on_termination() {
    if (PythonError *cause = std::exchange(last_let_through, {}).lock().get()) {
        bool is_caught = exception_address(std::current_exception()) == static_cast<void *>(cause);
        bool is_in_flight = !is_caught && std::uncaught_exceptions();
        if (is_in_flight) enter_handler(cause);
        if (is_caught || is_in_flight) abandon_call(Caller::terminate_handler);
    }
    previous_handler();
}

// For `catch (...)`. This returns if rethrowing would end the process.
void rethrow_if_allowed() {
    std::exception_ptr thrown = std::current_exception();
    if (!thrown) throw;  // the thread is being ended
    if (!can_be_caught(thrown)) return;
    if (current_exception_type() == typeid(PythonError))
        last_let_through = reinterpret_cast<PythonError *>(exception_address(thrown))->observe();
    throw;
}

}  // namespace

void watch_for_termination() {
    if (!previous_handler) previous_handler = std::set_terminate(on_termination);
}

void rethrow_or_defer() {
    rethrow_if_allowed();
    defer_exception();
}

void rethrow_or_abandon() {
    rethrow_if_allowed();
    abandon_call();
    std::terminate();
}

void fail_assertion(const char *condition, const char *file, int line) {
    try {
        if (Locked locked{}) fail(PyExc_AssertionError, "%s:%d: assert(%s) failed", file, line, condition);
    } catch (...) {
        rethrow_if_allowed();
        abandon_call();
    }
    std::fprintf(stderr, "%s:%d: assert(%s) failed\n", file, line, condition);
    std::abort();
}

}  // namespace bindsmith
