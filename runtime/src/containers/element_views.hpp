// An array that views a whole element of a sequence follows it when Python edits the sequence, as a reference does.
#pragma once
#include "containers/access.hpp"

namespace bindsmith::containers {

// The arrays implement it.
class ElementView {
public:
    ElementView(const void *container, Size index);
    ElementView(const ElementView &) = delete;
    virtual ~ElementView();

    virtual Ref array() const = 0;  // null if that is gone, or if other views of its memory have been made from it
    virtual bool shows(const void *element) const = 0;
    virtual void follow(const void *element) = 0;
    virtual void take_values() = 0;  // it leaves the sequence, and deletes this

    Size index;

private:
    std::multimap<const void *, ElementView *>::iterator entry;
};

// While it lives, those views do not keep the sequence from changing.
class FollowingViews {
public:
    explicit FollowingViews(const Access &sequence) : sequence(sequence) {
        if (BINDSMITH_UNLIKELY(!common->element_views.empty())) gather();
    }
    ~FollowingViews() {
        if (BINDSMITH_UNLIKELY(excused)) finish();
    }

    void release(Size first, Size count);  // these elements are about to go
    template <class To> void renumber(const To &to) {
        for (Follower &each : followers) each.view->index = to(each.view->index);
    }

private:
    struct Follower {
        ElementView *view;
        Ref array;
    };
    void gather();
    void finish();
    void excuse(Size count);
    const void *element(Size index) const;

    const Access &sequence;
    std::vector<Follower> followers;
    std::vector<Ref> others;  // views that C++ has left behind, or that have left
    Size excused = 0;
};

}  // namespace bindsmith::containers
