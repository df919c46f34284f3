// A keeper whose link's target has been destroyed, or has moved, by another object's doing.
//
// The target's wrapper remembers its former place, and that memory lasts as long as the wrapper. Its keepers become
// doubtful: each call looks whether they still point there. A link alone proves nothing, since the library may have
// cleared the pointer, or never have stored it.
#pragma once
#include <set>

#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// The raw pointers that are in sight in an object.
class PointerFinder : public Inspector {
public:
    void pointer(const void *address) override;
    bool has_met(const void *start, Size size) const;
    bool has_met(const Wrapper &target) const;  // where it is, or where it was

    std::set<const void *> found;
};

Size keeper_count(const Wrapper &);  // stops at two
void doubt_keepers(const Wrapper &);
void doubt_dependents(Wrapper &);  // and itself
// Before a deleted object's wrapper is emptied. Only the links of those that may be left pointing at it stay.
void drop_needless_links(Wrapper &deleted, Object *caller);

// These raise ValueError. A call may go ahead if it can point the keeper elsewhere.
void require_no_dangling(const Overload &, const Value *arguments);
void require_no_dangling(Wrapper &);
void require_field_intact(Wrapper &, const void *field);                        // before a doubtful one's is read
void require_not_gone(Wrapper &lender, const void *object, const char *what);  // before a doubtful one lends it

}  // namespace bindsmith
