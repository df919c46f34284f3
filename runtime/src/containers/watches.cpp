// Makes a reference into an optional or a variant go stale when that changes what it holds.
#include "containers/storage.hpp"

namespace bindsmith {
namespace {

// A guard names a container's class, so these two pose as one.
bool has_same_state(Guard &guard, Wrapper &) {
    return reinterpret_cast<Size (*)(const void *)>(guard.words[0])(guard.container) == guard.words[1];
}

constexpr Container watching_table() {
    Container table{};
    table.hooks.is_current = has_same_state;
    return table;
}
constexpr Container watch_table = watching_table();

constexpr Class watching_class() {
    Class type{};
    type.container = &watch_table;
    return type;
}
const Class watch_class = watching_class();

}  // namespace

Watch::Watch(Call &call, const void *holder, Size (*state)(const void *))
    : call(call), lender(call.lender), overload(call.overload) {
    Object *token = call.hold(give_token(call));
    if (wrapper_of(token)->guard()) {  // a wrapper has room for one guard
        Call inner(token);
        token = call.hold(give_token(inner));
    }
    wrapper_of(token)->set_guard(
        {&watch_class, nullptr, const_cast<void *>(holder), nullptr, {reinterpret_cast<Size>(state), state(holder)}});
    call.lender = token, call.overload = nullptr;
}

Watch::~Watch() { call.lender = lender, call.overload = overload; }

}  // namespace bindsmith
