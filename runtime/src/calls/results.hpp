// Gives C++ objects to Python. What thunks call is declared in bindsmith/thunk.hpp.
#pragma once
#include "calls/call.hpp"
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// A new wrapper borrows from all that the call lends. In a callback, it expires when the callback returns.
void borrow_from_call(Wrapper &, Call &);
// A member or element of `whole`, which dies with it. It is read-only if `whole` is.
Object *give_part(Object *whole, Class &, void *object, bool readonly);

// A token is a cxx.Address with no object of its own. It borrows from all that the call lends, so it keeps them alive
// and is usable as long as they are.
Object *give_token(Call &);
// A cxx.Address of `address` that destroys the block when it dies or is closed, or if this throws.
// It counts in the totals and belongs to the open cxx.scope.
Object *give_block(void *address, OwnedBlock);

}  // namespace bindsmith
