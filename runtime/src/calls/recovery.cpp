// What becomes of an error at a place where C++ may allow no exception.
#include <cstdio>

#include "calls/dispatch.hpp"
#include "platform/abi.hpp"
#include "platform/unwinding.hpp"

namespace bindsmith {
namespace {

// Whatever waits for its work may wait forever, so the error is reported at once as well.
void abandon_thread(const std::exception_ptr &thrown) {
    try {
        std::rethrow_exception(thrown);
    } catch (...) {
        defer_exception(Reporting::at_once_too);
    }
    if (is_attached()) PyEval_SaveThread();
    this_thread().forget_calls();
    end_thread_at_once();
}

// For `catch (...)`: ends the handler, and makes the bound call fail without unwinding the frames up to it.
// A thread of the library's is in no such call, and ends.
void abandon_call() {
    std::exception_ptr thrown = std::current_exception();
    leave_handler();
    if (throw_from_boundary(thrown, end_current_section) == Stack::all_cpp && !is_main_thread()) abandon_thread(thrown);
}

// The unwinding tables do not show every noexcept. So when std::terminate is called while this thread's last Python
// error is on its way, that error is taken to be the cause.
thread_local std::weak_ptr<PythonError> last_let_through;

std::terminate_handler previous_handler;

[[noreturn]] void abandon_or_terminate() {
    abandon_call();
    previous_handler();
    std::abort();
}

void on_termination() {
    if (PythonError *cause = std::exchange(last_let_through, {}).lock().get()) {
        bool is_caught = exception_address(std::current_exception()) == static_cast<void *>(cause);
        bool is_in_flight = !is_caught && std::uncaught_exceptions();
        if (is_in_flight) enter_handler(cause);
        if (is_caught || is_in_flight) leave_clang_helper(abandon_or_terminate), abandon_or_terminate();
    }
    previous_handler();
}

[[noreturn]] void abort_for(const char *condition, const char *file, int line) {
    std::fprintf(stderr, "%s:%d: assert(%s) failed\n", file, line, condition);
    std::abort();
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
    [[maybe_unused]] static bool is_set = (previous_handler = std::set_terminate(on_termination));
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
        watch_for_termination();
        throw PythonError(std::string(file) + ':' + std::to_string(line) + ": assert(" + condition + ") failed");
    } catch (...) {
        if (globals && Py_IsInitialized()) rethrow_if_allowed(), abandon_call();
    }
    abort_for(condition, file, line);
}

// A thread that has had nothing to do with Python may be another program's, whose caller would wait for it in vain.
void fail_library_assertion(const char *condition, const char *file, unsigned line) {
    if (PyGILState_GetThisThreadState() || this_thread().is_foreign) fail_assertion(condition, file, line);
    abort_for(condition, file, line);
}

}  // namespace bindsmith
