// Python files as std::ostream and std::istream.
#pragma once
#include "thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

// The stream is in `pointer`, and `source` owns it.
extern const Type output_stream, input_stream;

}  // namespace bindsmith
#pragma GCC visibility pop
