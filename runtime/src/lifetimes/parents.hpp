// A parent and its child keep each other, so their links alone do not say which to destroy first.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Destroys each keeper before what it keeps, and a parent before its children if it may delete them.
void tear_down_in_order(const Graph::Dependents &);

}  // namespace bindsmith
