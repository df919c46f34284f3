// A reference to a container's element follows it when Python moves it. So does a pointer field that Python set to it.
#pragma once
#include "lifetimes/wrapper.hpp"

namespace bindsmith {

// Finds the field in which a call stores an element's address, by comparing the receiver before and after.
class StoredElements {
public:
    StoredElements(const Overload &, const Value *arguments);
    void link_fields() const;  // after the call

private:
    Wrapper *element_argument(unsigned index) const;

    const Overload &overload;
    const Value *arguments;
    Wrapper *root = nullptr;  // in whose object the receiver lies
    std::vector<void *> before;
};

void repoint_fields(const Wrapper &element, void *to);

}  // namespace bindsmith
