// What becomes of an error at a place where C++ may allow no exception.
#include <cstdio>

#include "platform/abi.hpp"
#include "python/python.hpp"

namespace bindsmith {
namespace {

[[noreturn]] void abort_on_assertion(const char *condition, const char *file, int line) {
    std::fprintf(stderr, "%s:%d: assert(%s) failed\n", file, line, condition);
    std::abort();
}

std::exception_ptr assertion_error(const char *condition, const char *file, int line) {
    Locked locked;
    if (!locked) abort_on_assertion(condition, file, line);
    try {
        fail(PyExc_AssertionError, "%s:%d: assert(%s) failed", file, line, condition);
    } catch (...) {
        return std::current_exception();
    }
}

}  // namespace

void fail_assertion(const char *condition, const char *file, int line) {
    std::exception_ptr thrown = assertion_error(condition, file, line);
    if (can_be_caught(thrown)) std::rethrow_exception(thrown);
    throw_from_boundary(std::move(thrown), regain_gil);
    abort_on_assertion(condition, file, line);
}

void rethrow_or_defer() {
    std::exception_ptr thrown = std::current_exception();
    if (!thrown || can_be_caught(thrown)) throw;  // without one, the thread is being ended
    defer_exception();
}

void rethrow_or_abandon() {
    std::exception_ptr thrown = std::current_exception();
    if (!thrown || can_be_caught(thrown)) throw;
    leave_handler();
    throw_from_boundary(std::move(thrown), regain_gil);
    std::terminate();
}

}  // namespace bindsmith
