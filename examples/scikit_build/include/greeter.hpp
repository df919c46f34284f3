#pragma once

#include <string>

namespace greeter {

constexpr int max_repeats = GREETER_MAX_REPEATS;

/// Says hello, at most `max_repeats` times.
std::string greet(const std::string& name, int repeats = 1);

}  // namespace greeter
