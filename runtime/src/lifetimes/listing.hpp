// Listed links: those of a keeper whose pointers can all be looked at. They end when the pointer has gone.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Makes such a link from the keeper to the argument of a call that is returning; false if it cannot.
bool link_listed(Object *keeper, const Type &, Object *argument);
// Defined by the containers: what links to the elements of a converted list or set, whose type becomes theirs.
const Node *targets_of_list(const Type *&, Object *argument);
// `link_listed` for a pointer field of a container's element, whose address does not name it for long. Anyone may copy
// such a pointer, so the link ends only if Python has also overwritten it.
bool link_from_element(Object *element, Object *argument);
void note_overwritten(Object *element, const void *pointer);
void sweep_listed_links();  // of every keeper
// Whether the pointer that a link stands for was in sight, and is no longer there.
bool has_let_go(const Edge &);
// The keeper's method has returned the target as its caller's. The link stays only if a field still points there.
void drop_link_to_released(const Wrapper &keeper, Wrapper &target);

}  // namespace bindsmith
