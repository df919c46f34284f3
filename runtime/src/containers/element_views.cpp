#include "containers/element_views.hpp"

namespace bindsmith::containers {

ElementView::ElementView(const void *container, Size index)
    : index(index), entry(common->element_views.emplace(container, this)) {}

ElementView::~ElementView() { common->element_views.erase(entry); }

// Null beyond the end.
const void *FollowingViews::element(Size index) const {
    Span span = sequence.span();
    return index < span.size ? static_cast<const char *>(span.data) + index * sequence.element().size : nullptr;
}

// Each of the views is among the container's exports.
void FollowingViews::excuse(Size count) {
    if (!can_resize(sequence.wrapper) || count == excused) return void(excused = count);
    Size &exports = common->exports[sequence.object];
    if (!(exports += std::exchange(excused, count) - count)) common->exports.erase(sequence.object);
}

void FollowingViews::gather() {
    for (auto [next, end] = common->element_views.equal_range(sequence.object); next != end; ++next) {
        ElementView *view = next->second;
        Ref array = view->array();
        if (!array) continue;
        if (const void *own = element(view->index); own && view->shows(own))
            followers.push_back({view, std::move(array)});
        else others.push_back(std::move(array));
    }
    excuse(followers.size() + others.size());
}

void FollowingViews::release(Size first, Size count) {
    for (Size i = followers.size(); i--;) {
        if (followers[i].view->index - first >= count) continue;
        others.push_back(std::move(followers[i].array));
        ElementView *view = followers[i].view;
        followers.erase(followers.begin() + i);
        excuse(excused - 1);
        view->take_values();
    }
}

void FollowingViews::finish() {
    excuse(0);
    for (Follower &each : followers)
        if (const void *own = element(each.view->index)) each.view->follow(own);
}

}  // namespace bindsmith::containers
