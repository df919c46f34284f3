// Runs the thunk of the chosen overload, with all that its row asks for besides.
#include "calls/construction.hpp"
#include "calls/dispatch.hpp"
#include "calls/results.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/dangling.hpp"
#include "lifetimes/effects.hpp"
#include "lifetimes/following.hpp"
#include "objects/pool.hpp"
#include "objects/throwables.hpp"

namespace bindsmith {
namespace {

// While it lives, the next virtual call of that function on that object goes to C++. Calls nested in it reach Python.
class Bypass {
public:
    Bypass(const Function &function, const Overload &overload, const Value &receiver) {
        Wrapper *wrapper =
            overload.flags & Overload::is_virtual && overload.parameters->type ? wrapper_holding(receiver) : nullptr;
        if (!wrapper || !wrapper->overrider()) return;
        extras = wrapper->extras;
        ++globals->bypasses;
        extras->bypass = function.name;
        extras->bypass_thread = PyThread_get_thread_ident();
    }
    ~Bypass() {
        if (extras) extras->bypass = nullptr, --globals->bypasses;
    }

private:
    Extras *extras = nullptr;
};

[[gnu::always_inline]] inline Object *call_thunk(const Overload &overload, Value *values, Call &call, void *place) {
    if (!takes_turns() || !(overload.flags & Overload::is_direct)) return overload.thunk(values, call, place);
    NativeSection section(call);
    return overload.thunk(values, call, place);
}

[[gnu::noinline]] Object *initialize_in_place(const Overload &overload, Value *values, Call &call) {
    const Class &type = *overload.makes;
    holder_to_initialize(values->source, *type.record);
    void *object =
        build_in_storage(type, [&](void *place) { call_thunk(overload, values, call, std::memset(place, 0, type.size)); });
    Wrapper &wrapper = install(holder_to_initialize(values->source, *type.record), *type.record, object);
    wrapper.own_in_storage();
    if (type.flags & Class::holds_pointers) borrow_from_call(wrapper, call);
    return Py_NewRef(wrapper.self);
}

[[gnu::noinline]] Object *make_object(const Function &function, const Overload &overload, Value *values, Call &call) {
    if (is_constructor(function) && values->source) return initialize_in_place(overload, values, call);
    Fresh fresh(*overload.makes);
    call_thunk(overload, values, call, std::memset(fresh.place(), 0, overload.makes->size));
    Ref made(fresh.finish());
    if (overload.makes->flags & Class::holds_pointers) borrow_from_call(only_wrapper(made), call);
    return overload.makes->throwable && !is_constructor(function) ? wrap_in_exception(made) : made.release();
}

[[gnu::noinline]] void join_relatives(Wrapper &made, const Function &function, const Call &call) {
    if (call.errand && (!call.errand->has_objects || is_constructor(function))) call.errand->join(group_of(made));
    for (unsigned i = 0; made.type().flags & shares_with_copies && i <= call.overload->arity; ++i)
        join_groups(made.self, call.values[i].source);
}

Object *run_past_override(const Function &function, const Overload &overload, Value *values, Call &call) {
    Bypass bypass(function, overload, *values);
    return run_thunk(function, overload, values, call);
}

template <class Action>
Ref run_or(const Function &function, const Overload &overload, Value *values, Call &call, const Action &on_failure) {
    try {
        return Ref(run_past_override(function, overload, values, call));
    } catch (CallBoundary) {
        return {};
    } catch (...) {
        on_failure();
        throw;
    }
}

// Whether all that the call may do is to store text, buffers or closures, as most calls of a C library may.
bool only_presumes(const Overload &overload, const Value *values, unsigned flags) {
    if ((flags & (Effects::all_flags | Parameter::kept_latest)) != Parameter::kept || overload.makes) return false;
    for (unsigned i = 1; i <= overload.arity; ++i) {
        const Parameter &each = overload.parameters[i];
        bool is_plain = each.flags & Parameter::presumed && !each.link && !(values[i].source && wrapper_of(values[i].source));
        if (each.flags & Parameter::kept && !is_plain) return false;
    }
    return !overload.parameters->type;
}

void keep_presumed(const Overload &overload, const Value *values) {
    Object *keeper = nullptr;
    for (unsigned i = 1; i <= overload.arity; ++i) {
        unsigned flags = overload.parameters[i].flags;
        if (flags & Parameter::keeper && values[i].pointer) keeper = values[i].source;
        if (flags & Parameter::kept && values[i].source && values[i].source != Py_None) link_presumed(keeper, values[i]);
    }
}

[[gnu::noinline]] Object *run_with_effects(const Function &function, const Overload &overload, Value *values,
                                           Call &call, unsigned flags) {
    Effects effects(overload, values);
    if (flags & Effects::taking_flags) effects.give_up_arguments();
    StoredElements stored(overload, values);
    Ref result = run_or(function, overload, values, call, [&] {
        if (!is_constructor(function)) effects.apply(false);
    });
    Graph::Returning returning;
    stored.link_fields();
    effects.apply(true, is_constructor(function) || overload.makes ? wrapper_of(result) : nullptr);
    // A child that is given its parent may enlist with it.
    if (Wrapper *made = is_constructor(function) && flags & Parameter::kept ? wrapper_of(result) : nullptr)
        made->watch_for_delete();
    if (flags & Effects::result_flags) effects.link_result(result);
    return result.release();
}

}  // namespace

[[gnu::noinline]] Object *run_thunk(const Function &function, const Overload &overload, Value *values, Call &call) {
    call.errand = nullptr;
    Object *result = overload.makes ? make_object(function, overload, values, call)
                                    : check(call_thunk(overload, values, call, nullptr));
    if (Wrapper *made = globals->has_groups ? wrapper_of(result) : nullptr) join_relatives(*made, function, call);
    return result;
}

Object *invoke(const Function &function, const Overload &overload, Value *values, Call &call) {
    call.overload = &overload;
    call.values = values;
    unsigned flags = 0;
    for (unsigned i = 0; i <= overload.arity; ++i) flags |= overload.parameters[i].flags;
    if (graph->has_doubts && !(function.flags & is_accessor)) require_no_dangling(overload, values);
    if (flags & Parameter::addressed_receiver) prefer_origin(*values, *overload.parameters, call);
    if (flags & Parameter::may_be_deleted) watch_arguments(overload, values);
    if (!(flags & Effects::all_flags)) return run_past_override(function, overload, values, call);

    if (function.entry && only_presumes(overload, values, flags)) {
        Ref result = run_or(function, overload, values, call, [&] { keep_presumed(overload, values); });
        Graph::Returning returning;
        return keep_presumed(overload, values), result.release();
    }
    return run_with_effects(function, overload, values, call, flags);
}

}  // namespace bindsmith
