// Results that are range views or generators, whose types may have no name.
#pragma once
#include <optional>
#include <utility>

#include "bindsmith/thunk.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

Object *hold_new_list(Call &, Size room);  // not a new reference
void append_item(Object *list, Object *stolen);

// A list of all its items. `give(call, item)` converts one.
template <class Range, class Give> Object *give_items(Call &call, Range &&range, Give give) {
    Size known_size = 0;  // so that too long a view is refused before it has filled the memory
#ifdef __cpp_concepts
    if constexpr (requires { range.size(); }) known_size = Size(range.size());
#endif
    Object *list = hold_new_list(call, known_size);
    for (auto &&item : range) append_item(list, give(call, item));
    return give_again(list);
}

struct Steps {
    bool (*advance)(void *state);  // to the first item, or the next; false at the end
    Object *(*give)(Call &, void *state);
    void (*destroy)(void *state);
};
Object *give_iterator(Call &, void *state, const Steps &);

template <class Range, class Give> struct Stepping {
    Range range;
    Give give_item;
    std::optional<decltype(std::declval<Range &>().begin())> at;

    static bool advance(void *state) {
        auto &[range, give_item, at] = *static_cast<Stepping *>(state);
        if (at) ++*at;
        else at.emplace(range.begin());
        return *at != range.end();
    }
    static Object *give(Call &call, void *state) {
        auto &self = *static_cast<Stepping *>(state);
        auto &&item = **self.at;
        return self.give_item(call, item);
    }
};

// An iterator that computes each item when it is asked for.
template <class Range, class Give> Object *give_lazily(Call &call, Range range, Give give) {
    using State = Stepping<Range, Give>;
    static constexpr Steps steps{State::advance, State::give, destroy<State>};
    return give_iterator(call, new State{std::move(range), give, {}}, steps);
}

}  // namespace bindsmith
#pragma GCC visibility pop
