// An array that Python has assigned to a field, and that a library may take for one from its own allocator.
#pragma once
#include "platform/watchpoints.hpp"
#include "python/python.hpp"

namespace bindsmith::containers {

struct FieldBlock : ForeignBlock {
    enum class Use { read, shared, copied };  // the library may write to the last two

    FieldBlock(const void *start, Size bytes, Use, Ref owner);
    ~FieldBlock();  // has the module keep the array if the library seems to have put it in a pool

    Use use;
    Ref owner;        // of the memory
    Size words[2];    // its first, as they were assigned; inverted, or they could pass for pointers

private:
    bool may_be_in_pool() const;
};

}  // namespace bindsmith::containers
