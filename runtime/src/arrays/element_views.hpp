// The arrays that view an element of a bound sequence. See containers/element_views.hpp.
#pragma once
#include "arrays/keeper.hpp"

namespace bindsmith::arrays {

// If `object` is the element that a sequence is lending, the result is a view of `view` that follows it.
Ref following_its_element(Ref view, const ArrayType &, const void *object);

}  // namespace bindsmith::arrays
