// Tells that an object was destroyed although its memory was not freed, as by `pop_back` or `optional::reset`.
//
// Its destructor frees the blocks that its strings and containers own, and leaves them pointing there. No member of a
// live object does that. So each block is watched; and one that a member has gained since is sought in the quarantine.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// A Sentinel for each member follows it in memory.
class MemberWatch {
public:
    static MemberWatch *start(Wrapper &, const PointingMember *first);  // those from there on that own, or that do not
    void stop();
    // The wrapper is leaving. This goes on with whatever lies there, until that memory is freed.
    void stay_at(const FormerPlace &left) { place = &left; }

    // Follows the members to their present targets. True if one of those has been freed.
    bool has_lost_any();
    bool is_of_owners() const { return first->owns(); }
    bool has_lost(Size index) { return is_lost(index) && sentinel(index).address() == target(index); }
    Sentinel &sentinel(Size index) { return reinterpret_cast<Sentinel *>(this + 1)[index]; }
    Size size() const { return count; }

    static void empty_quarantine_if_due();  // after all have looked in it

private:
    MemberWatch(Wrapper &, const PointingMember *first, Size count);
    const void *target(Size index) const;
    bool is_lost(Size index) { return sentinel(index).is_tripped() || found_freed >> index & 1; }

    Wrapper &wrapper;
    const FormerPlace *place = nullptr;
    const PointingMember *first;
    unsigned count, found_freed = 0;  // a bit for each that was in the quarantine
    MemberWatch *next, **previous;    // in Graph::member_watches, if it is of owners
};

inline bool has_owning_members(const Class &type) { return type.pointing && type.pointing->owns(); }

}  // namespace bindsmith
