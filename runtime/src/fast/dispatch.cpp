// The fast path: positional arguments that need no conversion, and a call with no effect on lifetimes.
#include "dispatch.hpp"

#include "exact.hpp"

namespace bindsmith {
namespace {

// Puts the values of the keywords in their places, with null in the gaps. Returns how many places there are, or -1.
inline long place_keywords(const Overload &overload, Object *const *arguments, long count, Object *keywords, Object **placed) {
    if (!overload.keywords) return -1;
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
    if (!overload.keywords) return false;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(keywords); ++i)
        if (PyTuple_GET_ITEM(keywords, i) != overload.keywords[count + i]) return false;
    return true;
}

inline bool may_override(Object *self) {
    Slot *slot = slot_of(self);
    return slot && slot->extras;
}

inline bool load_derived(const Parameter &parameter, Object *source, Value &out) {
    if (parameter.type->kind != Kind::object) return false;
    bool changes = parameter.flags & (Parameter::changes | Parameter::consumed);
    return (out.pointer = ready_base(source, static_cast<const Class &>(*parameter.type), changes));
}

[[gnu::always_inline]] inline Object *call_loaded(const Function &function, const Overload &overload, unsigned flags, Value *values, Call &call) {
    call.overload = &overload;
    call.values = values;
    if (BINDSMITH_UNLIKELY(flags & affects_lifetimes)) return invoke(function, overload, values, call);
    if (!overload.makes) return overload.thunk(values, call, nullptr);
    const Class &made = *overload.makes;
    if (BINDSMITH_UNLIKELY(made.flags & Class::holds_pointers || made.throwable || (!function.entry && values->source)))
        return invoke(function, overload, values, call);
    Fresh fresh(made);
    if (!function.entry) std::memset(fresh.place(), 0, made.size);  // a constructor may leave members unset
    overload.thunk(values, call, fresh.place());
    return fresh.finish();
}

Object *try_leniently(Object *const *arguments, long count, Object *keywords, const Function &, Value *values, Call &);

// It is compiled twice. The strict form, which has no keywords or defaults, hands over to the other.
template <bool strict>
[[gnu::always_inline]] inline Object *try_quickly(Object *self, Object *const *arguments, long count, Object *keywords,
                                                  const Function &function, Value *values, Call &call) {
    long passed = !strict && keywords ? count + PyTuple_GET_SIZE(keywords) : count;
    const Overload *overload = function.overloads;
    while (!(strict && keywords)) {
        const Parameter *parameters = overload->parameters;
        Object *placed[strict ? 1 : max_arity], *const *sources = arguments;
        long given = passed;
        unsigned flags = parameters->flags;
        if (BINDSMITH_UNLIKELY(overload->flags & Overload::variadic)) break;
        if (BINDSMITH_UNLIKELY(passed != overload->arity)) {
            if (!self && parameters->type) break;
            if (passed > overload->arity || passed < overload->required) goto next;
            if (strict) break;
        }
        if (!strict && keywords && !keywords_are_in_order(*overload, count, keywords)) {
            if ((given = place_keywords(*overload, arguments, count, keywords, placed)) < 0) break;
            sources = placed;
        }

        if (parameters->type) {
            if (BINDSMITH_UNLIKELY(!self)) break;
            values->pointer = ready_object(self, *parameters->type, flags & Parameter::changes);
            if (BINDSMITH_UNLIKELY(!values->pointer)) {
                if (!load_derived(*parameters, self, *values) && !load_receiver(*parameters, self, values, call)) goto next;
                if (overload->flags & Overload::is_virtual && may_override(self)) flags |= affects_lifetimes;
            }
        }
        for (long i = 1; i <= (strict ? count : overload->arity); ++i) {
            bool is_alone = function.count == 1;  // with no rival, any conversion will do
            const Parameter &parameter = parameters[i];
            Object *source = strict || i <= given ? sources[i - 1] : nullptr;
            if (!strict && !source) {
                if (!(parameter.flags & (is_alone ? Parameter::has_default | Parameter::output : Parameter::has_default))) goto undecided;
                values[i] = {};
                continue;
            }
            flags |= parameter.flags;
            Fit fit = load_exactly(parameter, source, values[i]);
            if (BINDSMITH_LIKELY(fit == Fit::exact)) continue;
            if (is_alone && (load_derived(parameter, source, values[i]) || load_parameter(parameter, source, values + i, call) != mismatch)) continue;
            if (fit == Fit::unknown) goto undecided;
            goto next;
        }
        return call_loaded(function, *overload, flags, values, call);
    next:
        if (overload + 1 == function.overloads + function.count) break;
        ++overload;
    }
undecided:
    if (strict && (keywords || count != overload->arity)) return try_leniently(arguments, count, keywords, function, values, call);
    return choose_and_invoke(function, {self, arguments, count, keywords}, values, call);
}

[[gnu::noinline, gnu::hot]] Object *try_leniently(Object *const *arguments, long count, Object *keywords, const Function &function, Value *values, Call &call) {
    return try_quickly<false>(values->source, arguments, count, keywords, function, values, call);
}

}  // namespace

Object *dispatch(Object *self, Object *const *arguments, long count, Object *keywords, const Function &function) {
    Object *result;
    Value values[max_arity + 1];
    values->source = self;
    ++state->calls;
    try {
        Call call;
        result = try_quickly<true>(self, arguments, count, keywords, function, values, call);
    } catch (...) {
        set_python_error();
        result = nullptr;
    }
    --state->calls;
    return BINDSMITH_UNLIKELY(state->has_errands) ? finish_errands(result, function, values) : result;
}

Object *dispatch_tuple(Object *self, Object *arguments, Object *keywords, const Function &function) {
    long count = PyTuple_GET_SIZE(arguments);
    if (!keywords || !PyDict_GET_SIZE(keywords)) return dispatch(self, PySequence_Fast_ITEMS(arguments), count, nullptr, function);
    Ref names(PySequence_Tuple(keywords));
    Ref all(names ? PySequence_List(arguments) : nullptr);
    Ref values(all ? PyDict_Values(keywords) : nullptr);
    if (!values || PyList_SetSlice(all, count, count, values) < 0) return nullptr;
    return dispatch(self, PySequence_Fast_ITEMS(all.get()), count, names, function);
}

}  // namespace bindsmith
