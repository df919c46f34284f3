#include "lifetimes/following.hpp"

#include "lifetimes/borrowing.hpp"
#include "lifetimes/links.hpp"

namespace bindsmith {

[[gnu::always_inline]] inline Wrapper *StoredElements::element_argument(unsigned index) const {
    const Parameter &parameter = overload.parameters[index];
    bool fills_field = parameter.flags & Parameter::kept && parameter.link && arguments[index].source;
    Wrapper *wrapper = fills_field ? wrapper_of(arguments[index].source) : nullptr;
    return wrapper && wrapper->may_go_stale() && !wrapper->is_root() ? wrapper : nullptr;
}

StoredElements::StoredElements(const Overload &overload, const Value *arguments)
    : overload(overload), arguments(arguments) {
    if (!overload.parameters->type) return;
    bool has_element = false;
    for (unsigned i = 1; i <= overload.arity; ++i) has_element |= element_argument(i) != nullptr;
    if (Wrapper *own = wrapper_of(arguments->source); !has_element && own && own->is_root() && !own->extras) return;
    for_each_root(arguments->source, [&](Object *self) {
        if (Wrapper *found = wrapper_of(self); found && found->contains(arguments->pointer)) root = found;
    });
    bool is_needed = root && (has_element || (root->extras && root->extras->has_following_links));
    if (!is_needed || reinterpret_cast<Size>(arguments->pointer) % alignof(void *)) return;
    auto **words = static_cast<void **>(arguments->pointer);
    before.assign(words, words + static_cast<const Class *>(overload.parameters->type)->size / sizeof(void *));
}

void StoredElements::link_fields() const {
    auto **words = static_cast<void **>(arguments->pointer);
    for (Size at = 0; at < before.size() && root->is_open() && root->contains(words); ++at) {
        if (words[at] == before[at]) continue;
        void *stored = words[at];
        graph->remove_link(*root, {words + at, following_link});
        for (unsigned i = 1; i <= overload.arity; ++i) {
            // If the call had resized the container, the word could be one of the container's own.
            Wrapper *element = stored == arguments[i].pointer ? element_argument(i) : nullptr;
            if (!element || !is_usable(*element) || !element->contains(stored)) continue;
            root->need_extras().has_following_links = true;
            graph->set_link(*root, {words + at, following_link}, element->self);
        }
    }
}

[[gnu::cold]] void repoint_fields(const Wrapper &element, void *to) {
    for (const Edge &edge : element.dependents()) {
        if (!edge.is_link() || !edge.source().self || edge.key().number != following_link) continue;
        auto &keeper = static_cast<Wrapper &>(edge.source());
        auto **field = static_cast<void **>(const_cast<void *>(edge.key().address));
        if (keeper.is_root() && !keeper.was_deleted() && keeper.contains(field) && element.contains(*field))
            *field = static_cast<char *>(to) + offset_in(element.object(), *field);
    }
}

}  // namespace bindsmith
