#include "greeter.hpp"

#include <algorithm>

std::string greeter::greet(const std::string& name, int repeats) {
    std::string text;
    for (int i = 0; i < std::min(repeats, max_repeats); ++i) text += "Hello, ";
    return text + name;
}
