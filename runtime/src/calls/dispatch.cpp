// The fast path: the first overload that needs no conversion, or the only one that there is.
#include "calls/dispatch.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/effects.hpp"
#include "objects/pool.hpp"

namespace bindsmith {
namespace {

// Puts the values of the keywords in their places, with null in the gaps. Returns how many places there are, or -1.
inline long place_keywords(const Overload &overload, Object *const *arguments, long count, Object *keywords,
                           Object **placed) {
    if (!(overload.flags & Overload::interned)) return -1;
    long left = PyTuple_GET_SIZE(keywords), i = 0;
    for (; left && i < overload.arity; ++i) {
        Object *found = i < count ? arguments[i] : nullptr;
        for (long k = 0; !found && k < PyTuple_GET_SIZE(keywords); ++k)
            if (PyTuple_GET_ITEM(keywords, k) == overload.keywords[i]) found = arguments[count + k], --left;
        if (!(placed[i] = found) && overload.flags & Overload::no_gaps) return -1;
    }
    return left ? -1 : i;
}

// Whether they name the very parameters that their values would fill by position.
inline bool keywords_are_in_order(const Overload &overload, long count, Object *keywords) {
    if (!(overload.flags & Overload::interned)) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(keywords); ++i)
        if (PyTuple_GET_ITEM(keywords, i) != overload.keywords[count + i]) return false;
    return true;
}

inline bool may_override(Object *self) {
    Wrapper *wrapper = wrapper_of(self);
    return wrapper && wrapper->extras;
}

[[gnu::always_inline]] inline bool load_derived(const Parameter &parameter, Object *source, Value &out) {
    if (parameter.type->kind != Kind::object) return false;
    bool changes = parameter.flags & (Parameter::changes | Parameter::consumed);
    return (out.pointer = ready_base(source, static_cast<const Class &>(*parameter.type), changes));
}

[[gnu::always_inline]] inline Object *call_loaded(const Function &function, const Overload &overload, unsigned flags,
                                                  Value *values, Call &call) {
    call.overload = &overload;
    call.values = values;
    if (BINDSMITH_UNLIKELY(flags & (Effects::all_flags | Parameter::may_be_deleted))) {
        if (flags & Effects::all_flags) return invoke(function, overload, values, call);
        watch_arguments(overload, values);
    }
    if (!overload.makes) return overload.thunk(values, call, nullptr);
    const Class &made = *overload.makes;
    if (BINDSMITH_UNLIKELY(made.flags & Class::holds_pointers || made.throwable || (!function.entry && values->source)))
        return invoke(function, overload, values, call);
    Fresh fresh(made);
    if (!function.entry) std::memset(fresh.place(), 0, made.size);  // a constructor may leave members unset
    overload.thunk(values, call, fresh.place());
    return fresh.finish();
}

// These templates are compiled twice. The `plain` form takes all arguments by position, and leaves a call with keywords
// or defaults to the other.

// Also collects the parameters' flags. A function with one overload converts as it loads, since nothing can fit better.
template <bool plain> [[gnu::always_inline]] inline Fit load_overload(const Function &function,
                                                                      const Overload &overload, Object *const *sources,
                                                                      long given, Value *values, Call &call,
                                                                      unsigned &flags) {
    const Parameter *parameters = overload.parameters;
    flags = parameters->flags;
    if (parameters->type) {
        Object *self = values->source;
        if (BINDSMITH_UNLIKELY(!self)) return Fit::unknown;
        values->pointer = ready_object(self, *parameters->type, flags & Parameter::changes);
        if (BINDSMITH_UNLIKELY(!values->pointer)) {
            if (!load_derived(*parameters, self, *values)) {
                if (!load_receiver(*parameters, self, values, call)) return Fit::inexact;
                if (is_doubtful(self)) flags |= Effects::all_flags;
            }
            if (overload.flags & Overload::is_virtual && may_override(self))
                flags |= Effects::all_flags;  // for `invoke`
        }
    }
    for (long i = 1; i <= (plain ? given : overload.arity); ++i) {
        const Parameter &parameter = parameters[i];
        Object *source = plain || i <= given ? sources[i - 1] : nullptr;
        if (!plain && !source) {
            bool is_free = parameter.flags & Parameter::has_default ||
                           (function.count == 1 && parameter.flags & Parameter::output);
            if (!is_free) return Fit::unknown;
            values[i] = {};
            continue;
        }
        flags |= parameter.flags;
        Fit fit = load_exactly(parameter, source, values[i]);
        if (BINDSMITH_LIKELY(fit == Fit::exact)) continue;
        if (function.count > 1) {
            if (parameter.type->kind != Kind::by_caster) return fit;
            Cost found = load_parameter(parameter, source, values + i, call);
            if (found == cost::exact) continue;
            return found == mismatch ? Fit::inexact : Fit::unknown;
        }
        if (load_derived(parameter, source, values[i])) continue;
        if (load_parameter(parameter, source, values + i, call) == mismatch) return Fit::inexact;
        if (parameter.type->kind == Kind::object && is_doubtful(source)) flags |= Effects::all_flags;
    }
    return Fit::exact;
}

Object *call_in_full(Object *const *arguments, long count, Object *keywords, const Function &, Value *values, Call &);

// `values[0].source` is the receiver already.
template <bool plain> [[gnu::always_inline]] inline Object *call_first_fit(Object *const *arguments, long count,
                                                                           Object *keywords, const Function &function,
                                                                           Value *values, Call &call) {
    long passed = !plain && keywords ? count + PyTuple_GET_SIZE(keywords) : count;
    const Overload *overload = function.overloads;
    do {
        if (BINDSMITH_UNLIKELY(overload->flags & Overload::variadic)) break;
        if (BINDSMITH_UNLIKELY(passed != overload->arity)) {
            if (!values->source && overload->parameters->type) break;  // the receiver is among the arguments
            if (passed > overload->arity || passed < overload->required) continue;
            if (plain) return call_in_full(arguments, count, nullptr, function, values, call);
        }
        Object *placed[plain ? 1 : max_arity];
        bool must_place = !plain && keywords && !keywords_are_in_order(*overload, count, keywords);
        long given = must_place ? place_keywords(*overload, arguments, count, keywords, placed) : passed;
        if (must_place && given < 0) break;
        unsigned flags;
        Fit fit =
            load_overload<plain>(function, *overload, must_place ? placed : arguments, given, values, call, flags);
        if (BINDSMITH_LIKELY(fit == Fit::exact)) return call_loaded(function, *overload, flags, values, call);
        if (fit == Fit::unknown) break;
        // A second try could succeed, with an iterator that the first had drained.
        if (function.count == 1) return refuse_call(function, {values->source, arguments, count, keywords});
    } while (++overload != function.overloads + function.count);
    return choose_and_invoke(function, {values->source, arguments, count, keywords}, values, call);
}

[[gnu::noinline, gnu::hot]] Object *call_in_full(Object *const *arguments, long count, Object *keywords,
                                                 const Function &function, Value *values, Call &call) {
    return call_first_fit<false>(arguments, count, keywords, function, values, call);
}

}  // namespace

Object *dispatch(Object *self, Object *const *arguments, long count, Object *keywords, const Function &function) {
    Object *result;
    Value values[max_arity + 1];
    values->source = self;
    ++globals->calls;
    try {
        Call call;
        result = BINDSMITH_UNLIKELY(keywords) ? call_in_full(arguments, count, keywords, function, values, call)
                                              : call_first_fit<true>(arguments, count, nullptr, function, values, call);
    } catch (CallBoundary) {
        result = nullptr;
    } catch (...) {
        set_python_error();
        link_exception({self, arguments, count, keywords});
        result = nullptr;
    }
    --globals->calls;
    return BINDSMITH_UNLIKELY(globals->has_pending_work) ? finish_pending_work(result, function, values) : result;
}

}  // namespace bindsmith
