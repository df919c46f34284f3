// The objects of C libraries, which one of the library's functions frees.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Whether Python owns it, and a function of the library is to free it.
inline bool is_owned_handle(const Wrapper &wrapper) { return wrapper.disposal() == Wrapper::Disposal::handle; }
void close_handle(Wrapper &, unsigned older_calls = 0);  // as `close`, but no mere guess puts it off
PyMethodDef *handle_methods();                           // those of a context manager

}  // namespace bindsmith
