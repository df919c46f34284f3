// Has its own copy of an inline function, whose assert aborts, and the only copy of the others.
#include <thread>

#include "errors.hpp"

namespace endings {
int (*twin_of_halve)(int) = halve;
void on_thread(std::function<void()> work) { std::thread(work).join(); }
int apart(const std::function<int()> &work) noexcept { return work() + 1; }
}  // namespace endings
