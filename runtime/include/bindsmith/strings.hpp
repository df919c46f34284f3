// std::string arguments, built out of line so that a thunk stays one call.
#pragma once
#include <string>

#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

extern const Type str_class;  // `str`, for a preset that gives std::string a Python name

std::string to_string(const Value &);
Object *give_string(const std::string &);

// Any other string or string view.
template <class Text> Object *give_text(const Text &text) {
    if constexpr (sizeof *text.data() == 1)
        return give_string(reinterpret_cast<const char *>(text.data()), text.size());
    else return give_wide_string(text.data(), text.size(), sizeof *text.data());
}

}  // namespace bindsmith
#pragma GCC visibility pop
