// Listed links: those of a keeper whose pointers can all be looked at. They end when the pointer has gone.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Makes such a link from the keeper to the argument of a call that is returning; false if it cannot.
bool link_listed(Object *keeper, const Type &, Object *argument);
void sweep_listed_links();  // of every keeper

}  // namespace bindsmith
