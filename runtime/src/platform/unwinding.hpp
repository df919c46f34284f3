// Asks the unwinder what would become of an exception, before it is thrown.
#pragma once
#include <exception>

namespace bindsmith {

// Never thrown. A `catch` for one of these, ahead of a `catch (...)`, marks a frame of the runtime at no cost.
struct CallBoundary {};
struct DestructorBoundary {};  // the frame is running a destructor

// False if throwing it here would end the process: it would leave a noexcept function, a destructor, or its thread.
bool can_be_caught(const std::exception_ptr &);
// Throws it from the nearest boundary, and abandons the frames in between without running their destructors.
// `prepare` runs there first. This returns only if the interpreter's frames come first, or the thread's start.
enum class Stack { may_have_python, all_cpp };
Stack throw_from_boundary(std::exception_ptr &, void (*prepare)());
// Ends a thread that is not the main one, likewise without running the destructors of its frames.
void end_thread_at_once();
// For a terminate handler. Older Clang calls it through a helper that has no unwinding tables, which would hide all
// the frames beyond. If so, this goes on in `next`, which takes the helper's place on the stack and must not return.
void leave_clang_helper(void (*next)());

// The libraries' calls of __assert_fail lead here. Defined by calls/recovery.cpp.
[[noreturn]] void fail_library_assertion(const char *condition, const char *file, unsigned line);

// What the two ends of a `catch` block do. The first takes the address of an object that is being thrown.
void enter_handler(void *thrown);
void leave_handler();

}  // namespace bindsmith
