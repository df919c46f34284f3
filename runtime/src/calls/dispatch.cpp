// The fast path: the first overload that needs no conversion, or the only one that there is.
#include "calls/dispatch.hpp"
#include "bindsmith/collections.hpp"
#include "calls/construction.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/effects.hpp"
#include "objects/pool.hpp"
#include "threads/runtime_lock.hpp"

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

// Without the Storage that other arrays get. Nothing can then keep a bytearray from moving after the call.
inline bool load_counted_bytes(const Parameter &parameter, Object *source, Value &out, Call &call) {
    if (PyBytes_CheckExact(source)) {
        out.pointer = PyBytes_AS_STRING(source), out.size = PyBytes_GET_SIZE(source);
        return !(static_cast<const Collection &>(*parameter.type).flags & Collection::writable);
    }
    if (!PyByteArray_CheckExact(source) || may_outlive_call(parameter)) return false;
    auto *buffer = static_cast<Py_buffer *>(call.allocate(sizeof(Py_buffer)));
    check(PyByteArray_Type.tp_as_buffer->bf_getbuffer(source, buffer, PyBUF_SIMPLE));
    call.at_end([](void *held) { PyBuffer_Release(static_cast<Py_buffer *>(held)); }, buffer);
    out.pointer = buffer->buf, out.size = buffer->len;
    return true;
}

// The exact fits that are too rare to be loaded inline. They need no lock.
[[gnu::noinline]] bool load_less_common(const Parameter &parameter, Object *source, Value &out, Call &call) {
    const Type &type = *parameter.type;
    if (parameter.flags & Parameter::consumed) return false;
    if (source == Py_None) {
        out = {{}, 0, source};
        return type.kind == Kind::optional || parameter.flags & Parameter::nullable;
    }
    if (parameter.flags & Parameter::counted_bytes) return load_counted_bytes(parameter, source, out, call);
    if (type.kind == Kind::callable) return load(type, source, &out, call) == cost::exact;
    return type.kind == Kind::optional &&
           load_exactly({*static_cast<const Composite &>(type).parts}, source, out) == Fit::exact;
}

// Whether its own loader is all that is to be asked.
inline bool is_converted(const Parameter &parameter, Object *source) {
    Kind kind = parameter.type->kind;
    return kind >= Kind::other && kind <= Kind::by_caster && source != Py_None &&
           !(parameter.flags & Parameter::counted_bytes);
}

// Whether loading it consumes and raises nothing, so that one of several overloads need not rate it first.
inline bool may_try_unrated(const Type &type, Object *source) {
    if (type.kind == Kind::by_caster) return true;
    const Type *element = type.load == load_sequence ? static_cast<const Collection &>(type).element : nullptr;
    return element && is_scalar(*element) && (PyList_CheckExact(source) || PyTuple_CheckExact(source));
}

// Whether the object that it makes needs no more than a place.
inline bool makes_plainly(const Function &function, const Class &made, const Value *values) {
    constexpr unsigned with_relatives = Class::holds_pointers | (is_free_threaded ? shares_with_copies : 0);
    return !(made.flags & with_relatives || made.throwable || (!function.entry && values->source));
}

[[gnu::always_inline]] inline Object *call_loaded(const Function &function, const Overload &overload, unsigned flags,
                                                  Value *values, Call &call) {
    call.overload = &overload;
    call.values = values;
    if (BINDSMITH_UNLIKELY(flags & (Effects::all_flags | Parameter::may_be_deleted))) {
        if (flags & Effects::all_flags) return invoke(function, overload, values, call);
        watch_arguments(overload, values);
    }
    if (takes_turns()) return run_thunk(function, overload, values, call);
    if (!overload.makes) return overload.thunk(values, call, nullptr);
    const Class &made = *overload.makes;
    if (BINDSMITH_UNLIKELY(!makes_plainly(function, made, values))) return run_thunk(function, overload, values, call);
    Fresh fresh(made);
    if (!function.entry) std::memset(fresh.place(), 0, made.size);  // a constructor may leave members unset
    overload.thunk(values, call, fresh.place());
    return fresh.finish();
}

// Without a GIL, a call is first tried without the runtime lock, and returns `declined` if it needs that.
enum class Lock { taken, avoided };
Object *const declined = reinterpret_cast<Object *>(alignof(Object));

#ifdef Py_GIL_DISABLED

[[gnu::always_inline]] inline bool may_avoid_lock(const Overload &overload) {
    return BINDSMITH_LIKELY(overload.flags & Overload::is_direct) ||
           (overload.flags & Overload::is_nearly_direct && library.takes_callables_freely());
}

[[gnu::always_inline]] inline Object *run_without_lock(Thread &thread, const Overload &overload, Value *values,
                                                       Call &call, void *place) {
    struct Unfinished {
        Thread &thread;
        Section *section;
        [[gnu::always_inline]] ~Unfinished() {
            if (BINDSMITH_UNLIKELY(section)) end_section(thread, *section);
        }
    };
    Section &section = spare_section(thread);
    thread.innermost = &section;
    thread.begin_stretch(Progress::running);
    if (BINDSMITH_UNLIKELY(library.is_armed()) && overload.flags & Overload::is_direct) release_gil(thread, section);
    Unfinished unfinished{thread, &section};
    Object *result = overload.thunk(values, call, place);
    unfinished.section = nullptr;
    regain_python();
    return result;
}

[[gnu::always_inline]] inline Object *call_without_lock(const Function &function, const Overload &overload,
                                                        unsigned flags, Value *values, Call &call) {
    if (!may_avoid_lock(overload) || flags & (Effects::all_flags | Parameter::may_be_deleted)) return declined;
    Thread &thread = *call.thread;
    call.overload = &overload;
    call.values = values;
    if (!overload.makes) return run_without_lock(thread, overload, values, call, nullptr);
    const Class &made = *overload.makes;
    if (!makes_plainly(function, made, values) || !Fresh::needs_no_lock(thread, *made.record)) return declined;
    Fresh fresh(made);
    if (!function.entry) std::memset(fresh.place(), 0, made.size);
    run_without_lock(thread, overload, values, call, fresh.place());
    return fresh.finish_simple();
}

// False if another thread has used the object since this one did.
[[gnu::always_inline]] inline bool claim(Thread &thread, Claims &claims, Object *argument) {
    Wrapper *wrapper = argument && !Py_IS_TYPE(Py_TYPE(argument), &PyType_Type) ? wrapper_of(argument) : nullptr;
    if (!wrapper) return true;
    Group *group = &wrapper->group;
    claims.objects.push_back(group);  // that of an lvalue is inlined
    return is_at_home(wrapper->group, thread);
}

#else
Object *call_without_lock(const Function &, const Overload &, unsigned, Value *, Call &);
#endif

// Whether no other overload takes so many arguments.
[[gnu::noinline]] bool is_only_candidate(const Function &function, const Overload &overload, long passed, Object *self) {
    for (const Overload *other = function.overloads; other != function.overloads + function.count; ++other) {
        bool takes_them = passed >= other->required && (passed <= other->arity || other->flags & Overload::variadic);
        if (other != &overload && (takes_them || (other->parameters->type && !self))) return false;
    }
    return true;
}

// False if it costs something to omit them, and another overload might fit better.
[[gnu::always_inline]] inline bool leave_out_rest(const Function &function, const Overload &overload, long passed,
                                                  Value *values, unsigned &flags) {
    unsigned free = function.count == 1 ? Parameter::has_default | Parameter::output : Parameter::has_default;
    for (long i = passed + 1; i <= overload.arity; ++i) {
        if (!(overload.parameters[i].flags & free)) return false;
        flags |= overload.parameters[i].flags;  // what stands in for it may be stored too
        values[i] = {};
    }
    return true;
}

// The `plain` form of these templates takes arguments by position, and leaves a call with keywords to the other.

// Also collects the parameters' flags. The only candidate converts as it loads, since nothing can fit better.
template <bool plain, Lock lock>
[[gnu::always_inline]] inline Fit load_overload(const Function &function, const Overload &overload,
                                                Object *const *sources, long given, long passed, Value *values,
                                                Call &call, unsigned &flags) {
    auto is_alone = [&] { return function.count == 1 || is_only_candidate(function, overload, passed, values->source); };
    const Parameter *parameters = overload.parameters;
    bool has_converted = false;
    flags |= parameters->flags;
    if (parameters->type) {
        Object *self = values->source;
        if (BINDSMITH_UNLIKELY(!self)) return Fit::unknown;
        values->pointer = ready_object(self, *parameters->type, parameters->flags & Parameter::changes);
        if (BINDSMITH_UNLIKELY(!values->pointer)) {
            if (!load_derived(*parameters, self, *values)) {
                if (lock == Lock::avoided) return Fit::unknown;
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
        flags |= parameter.flags;
        if (!plain && !source) {
            bool is_free = parameter.flags & Parameter::has_default || (parameter.flags & Parameter::output && is_alone());
            if (!is_free) return Fit::unknown;
            values[i] = {};
            continue;
        }
        Fit fit = load_exactly(parameter, source, values[i]);
        if (BINDSMITH_LIKELY(fit == Fit::exact)) continue;
        if (lock == Lock::taken && function.count == 1 && is_converted(parameter, source)) {
            if (load_converted(parameter, source, values + i, call) == mismatch) return Fit::refused;
            has_converted = true;
            continue;
        }
        if (fit == Fit::unknown && load_less_common(parameter, source, values[i], call)) continue;
        if (function.count > 1 && (fit == Fit::inexact || !is_alone())) {
            if (!may_try_unrated(*parameter.type, source)) return fit;
            if (lock == Lock::avoided) return Fit::unknown;
            Cost found = load_argument(parameter, source, values + i, call);
            has_converted = true;
            if (found == cost::exact) continue;
            return found == mismatch ? Fit::inexact : Fit::unknown;
        }
        if (load_derived(parameter, source, values[i])) continue;
        if (lock == Lock::avoided && !(is_scalar(*parameter.type) && PyLong_CheckExact(source))) return Fit::unknown;
        if (load_argument(parameter, source, values + i, call) == mismatch) return Fit::refused;
        if (parameter.type->kind == Kind::object && is_doubtful(source)) flags |= Effects::all_flags;
        has_converted = true;
    }
    if (lock == Lock::taken && has_converted && (parameters->type || given > 1 || globals->has_pending_work))
        require_still_usable(overload, values);
    return Fit::exact;
}

template <Lock lock> [[gnu::noinline, gnu::hot]] Object *call_in_full(Object *const *arguments, long count,
                                                                      Object *keywords, const Function &, Value *values,
                                                                      Call &);

// `values[0].source` is the receiver already.
template <bool plain, Lock lock>
[[gnu::always_inline]] inline Object *call_first_fit(Object *const *arguments, long count, Object *keywords,
                                                     const Function &function, Value *values, Call &call) {
    long passed = !plain && keywords ? count + PyTuple_GET_SIZE(keywords) : count;
    const Overload *overload = function.overloads;
    do {
        if (BINDSMITH_UNLIKELY(overload->flags & Overload::variadic)) break;
        unsigned flags = 0;
        if (BINDSMITH_UNLIKELY(passed != overload->arity)) {
            if (!values->source && overload->parameters->type) break;  // the receiver is among the arguments
            if (passed > overload->arity || passed < overload->required) continue;
            if (plain && !leave_out_rest(function, *overload, passed, values, flags))
                return call_in_full<lock>(arguments, count, nullptr, function, values, call);
        }
        Object *placed[plain ? 1 : max_arity];
        bool must_place = !plain && keywords && !keywords_are_in_order(*overload, count, keywords);
        long given = must_place ? place_keywords(*overload, arguments, count, keywords, placed) : passed;
        if (must_place && given < 0) break;
        Object *const *sources = must_place ? placed : arguments;
        Fit fit = load_overload<plain, lock>(function, *overload, sources, given, passed, values, call, flags);
        if (BINDSMITH_LIKELY(fit == Fit::exact)) {
            if constexpr (lock == Lock::taken) return call_loaded(function, *overload, flags, values, call);
            else return call_without_lock(function, *overload, flags, values, call);
        }
        bool is_refused = fit == Fit::refused || (fit == Fit::inexact && function.count == 1);
        if (fit == Fit::unknown || (lock == Lock::avoided && is_refused)) break;
        // A second try could succeed, with an iterator that the first had drained.
        if (is_refused) return refuse_call(function, {values->source, arguments, count, keywords});
    } while (++overload != function.overloads + function.count);
    if (lock == Lock::avoided) return declined;
    return choose_and_invoke(function, {values->source, arguments, count, keywords}, values, call);
}

template <Lock lock> Object *call_in_full(Object *const *arguments, long count, Object *keywords,
                                          const Function &function, Value *values, Call &call) {
    return call_first_fit<false, lock>(arguments, count, keywords, function, values, call);
}

template <Lock lock> [[gnu::always_inline]] inline Object *call(Thread &thread, Object *self, Object *const *arguments,
                                                                long count, Object *keywords, const Function &function) {
    Object *result;
    Value values[max_arity + 1];
    values->source = self;
    ++thread.calls;
    try {
        Call call;
        thread.call = &call;
        if (lock == Lock::avoided) call.thread = &thread, call.avoids_lock = true;
        if (lock == Lock::taken && takes_turns() && (!is_alone(thread) || thread.offered))
            await_turn(function, {self, arguments, count, keywords}, call);
        result = BINDSMITH_UNLIKELY(keywords)
                     ? call_in_full<lock>(arguments, count, keywords, function, values, call)
                     : call_first_fit<true, lock>(arguments, count, nullptr, function, values, call);
    } catch (CallBoundary) {
        result = nullptr;
    } catch (...) {
        thread.call = nullptr;
        RuntimeLock taken;  // it may have been avoided so far
        set_python_error();
        link_exception({self, arguments, count, keywords});
        result = nullptr;
    }
    thread.call = nullptr;
    --thread.calls;
    if constexpr (lock == Lock::avoided) {
        if (result == declined) return result;
        Section *section = thread.innermost;
        if (section && RuntimeLock::innermost(thread) == section->lock) pop_section(thread, *section);
    }
    bool has_more = globals->has_pending_work | thread.has_pending_work;
    return BINDSMITH_UNLIKELY(has_more) ? finish_pending_work(result, function, values) : result;
}

}  // namespace

Object *call_chosen(const Function &function, Overload &overload, const Arguments &arguments, Value *values,
                    Call &outer, Call &call) {
    if (BINDSMITH_UNLIKELY(overload.flags & Overload::variadic || graph->has_doubts))
        return match(overload, arguments, values, outer) == mismatch ? nullptr
                                                                     : invoke(function, overload, values, call);
    unsigned flags = overload.parameters->flags;
    values->source = nullptr;
    for (long i = 1; i <= overload.arity; ++i) {
        const Parameter &parameter = overload.parameters[i];
        Object *source = i <= arguments.count ? arguments.items[i - 1] : nullptr;
        if (!source) values[i] = {};
        else if (load_argument(parameter, source, values + i, outer) == mismatch) return nullptr;
        flags |= parameter.flags;
    }
    require_still_usable(overload, values);
    return check(call_loaded(function, overload, flags, values, call));
}

#ifdef Py_GIL_DISABLED

[[gnu::noinline]] static Object *call_with_lock(Object *self, Object *const *arguments, long count, Object *keywords,
                                                const Function &function) {
    RuntimeLock lock;
    return call<Lock::taken>(this_thread(), self, arguments, count, keywords, function);
}

Object *dispatch(Object *self, Object *const *arguments, long count, Object *keywords, const Function &function) {
    Thread &thread = this_thread();
    if (BINDSMITH_LIKELY((may_avoid_lock(*function.overloads) || function.count > 1) && start_loading(thread))) {
        RuntimeLock later(thread);
        Section &section = next_section(thread, library, Section::Gil::when_armed, true);
        bool are_at_home = claim(thread, section.claims, self);
        for (long i = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0); i--;)
            are_at_home &= claim(thread, section.claims, arguments[i]);
        if (BINDSMITH_LIKELY(are_at_home)) {
            Object *result = call<Lock::avoided>(thread, self, arguments, count, keywords, function);
            if (BINDSMITH_LIKELY(result != declined)) return result;
        }
        thread.advance(Progress::outside);
    }
    return call_with_lock(self, arguments, count, keywords, function);
}

#else

Object *dispatch(Object *self, Object *const *arguments, long count, Object *keywords, const Function &function) {
    return call<Lock::taken>(this_thread(), self, arguments, count, keywords, function);
}

#endif

}  // namespace bindsmith
