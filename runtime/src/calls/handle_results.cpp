// The handles that a call gives to Python, and those that it was given.
#include "bindsmith/c_library.hpp"
#include "calls/call.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/handles.hpp"
#include "lifetimes/links.hpp"
#include "objects/identity.hpp"

namespace bindsmith {
namespace {

// The first wrapper that passes the test: the object's own, or an owner's.
template <class Test> Wrapper *find_upwards(Object *object, const Test &test) {
    Wrapper *wrapper = object ? wrapper_of(object) : nullptr;
    if (!wrapper || test(*wrapper)) return wrapper;
    for (const Edge &edge : wrapper->owners())
        if (Wrapper *found = find_upwards(edge.target(), test)) return found;
    return nullptr;
}

template <class Test> [[gnu::noinline]] Wrapper *find_among_arguments(Call &call, const Test &test) {
    for (unsigned i = 0; call.overload && i <= call.overload->arity; ++i)
        if (Wrapper *found = call.overload->parameters[i].type ? find_upwards(call.values[i].source, test) : nullptr)
            return found;
    return nullptr;
}

// The first mutable handle is the parent. Whatever else it may point to is only kept, so that freeing a commit does not
// end the tree that was read from it; but their parents are its parents too.
[[gnu::noinline]] void depend_on_arguments(Wrapper &made, Call &call) {
    bool has_parent = false;
    for (unsigned i = 0; i <= call.overload->arity; ++i) {
        const Parameter &parameter = call.overload->parameters[i];
        Object *source = parameter.type && parameter.flags & Parameter::lends ? call.values[i].source : nullptr;
        Wrapper *lender = source ? wrapper_of(source) : nullptr;
        if (!source || source == Py_None || (lender && (lender->is_lent() || !is_usable(*lender)))) continue;
        bool is_handle = lender && (lender->type().flags & Class::is_handle || is_owned_handle(*lender));
        bool may_be_parent = is_handle && (parameter.flags & Parameter::changes || parameter.type == &address);
        bool is_same = lender && lender->object() == made.object();  // another reference to it
        if (may_be_parent && !is_same && !std::exchange(has_parent, true)) {
            borrow_from(made, source);
            continue;
        }
        if (!is_same) add_link(made, source);
        if (is_handle)
            for (const Edge &edge : lender->owners()) graph->add_owner(made, edge.target());
    }
}

}  // namespace

// A library that counts references gives one address many times, and each gets a wrapper that frees it once.
[[gnu::flatten]] Object *give_handle(Call &call, Class &type, const void *given, Free free, bool is_sure) {
    regain_runtime();
    void *object = const_cast<void *>(given);
    if (!object) return give_none();
    auto is_it = [&](Wrapper &each) { return each.object() == object && each.record == type.record; };
    if (Wrapper *known = is_sure ? nullptr : find_among_arguments(call, is_it)) return Py_NewRef(known->self);
    Wrapper &wrapper = new_wrapper(*type.record, object);
    Ref self(wrapper.self);
    wrapper.own_handle(free);
    if (call.overload && (call.overload->arity || call.overload->parameters->type)) depend_on_arguments(wrapper, call);
    return self.release();
}

Object *give_untyped_handle(Call &call, const void *given, Free free, bool is_sure) {
    regain_runtime();
    return give_handle(call, address_class(), given, free, is_sure);
}

void *related_handle(Call &call, const Class &type) {
    Wrapper *found = find_among_arguments(call, [&](Wrapper &each) { return each.record == type.record; });
    return found && is_usable(*found) ? found->object() : nullptr;
}

}  // namespace bindsmith
