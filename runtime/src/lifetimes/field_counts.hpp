// A count field that Python has set ahead of its pointer. The struct is doubtful until C++ gets it with the two in
// accord.
#pragma once
#include "bindsmith/c_library.hpp"
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// The array that a pointer field leads into.
struct FieldArray {
    const void *start;
    Size count;
};

// ValueError unless `wanted` elements lie at `data`. One that is not in the array is the library's business.
void require_room(const CountedPointer &, FieldArray, const void *data, Wide wanted);
// False if nothing of Python's lasts as long as the struct. The first array is remembered, unless one `replaces` it.
bool check_count_later(const Value &owner, const CountedPointer &, FieldArray, bool replaces);

// For all that the object leads to. A call that `may_allocate` can have a count beside a null pointer.
void require_counts_fit(Wrapper &, bool may_allocate = false);
bool has_unchecked_counts(Wrapper &);

}  // namespace bindsmith
