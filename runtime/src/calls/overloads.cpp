// The general path: keywords in any order, conversions, and the choice of the cheapest overload.
#include "calls/dispatch.hpp"
#include "calls/signatures.hpp"

namespace bindsmith {
namespace {

[[gnu::noinline]] unsigned find_keyword(Overload &overload, Object *name) {
    Object *const *known = keywords_of(overload);
    for (unsigned i = 0; i < overload.arity; ++i)
        if (known[i] == name) return i + 1;
    if (PyUnicode_CHECK_INTERNED(name)) return 0;
    for (unsigned i = 0; i < overload.arity; ++i)
        if (known[i] && PyUnicode_Compare(known[i], name) == 0) return i + 1;
    return 0;
}

[[gnu::noinline]] Object *pack_rest(const Arguments &arguments, long first, Call &call) {
    long count = arguments.count > first ? arguments.count - first : 0;
    Object *rest = call.hold(PyTuple_New(count));
    for (long i = 0; i < count; ++i) PyTuple_SET_ITEM(rest, i, Py_NewRef(arguments.items[first + i]));
    return rest;
}

// Puts each argument in its parameter's place, and null where there is none.
[[gnu::always_inline]] inline bool arrange(Overload &overload, const Arguments &arguments, Object **sources, Call &call,
                                           Misfit &misfit) {
    bool is_variadic = overload.flags & Overload::variadic;
    long arity = overload.arity;
    if (arguments.count > arity && !is_variadic) return misfit = {Misfit::too_many, 0, nullptr}, false;
    for (long i = 0; i < arity; ++i) sources[i + 1] = i < arguments.count ? arguments.items[i] : nullptr;
    if (is_variadic) sources[arity] = pack_rest(arguments, arity - 1, call);
    for (long i = 0; arguments.keywords && i < PyTuple_GET_SIZE(arguments.keywords); ++i) {
        Object *name = PyTuple_GET_ITEM(arguments.keywords, i);
        unsigned index = find_keyword(overload, name);
        if (!index || sources[index])
            return misfit = {index ? Misfit::repeated : Misfit::unknown_keyword, index, name}, false;
        sources[index] = arguments.items[arguments.count + i];
    }
    unsigned first_omitted = 0;
    for (unsigned i = 1; i <= arity; ++i) {
        unsigned flags = overload.parameters[i].flags;
        if (sources[i] && first_omitted) return misfit = {Misfit::gap, first_omitted, nullptr}, false;
        if (sources[i]) continue;
        if (!(flags & (Parameter::has_default | Parameter::output)))
            return misfit = {Misfit::missing, i, nullptr}, false;
        if (overload.flags & Overload::no_gaps && flags & Parameter::has_default && !first_omitted) first_omitted = i;
    }
    return true;
}

[[gnu::always_inline]] inline bool takes_so_many(const Overload &overload, const Arguments &arguments) {
    long given = arguments.count + (arguments.keywords ? PyTuple_GET_SIZE(arguments.keywords) : 0);
    if (!arguments.self && overload.parameters->type) --given;
    return given >= overload.required && (given <= overload.arity || overload.flags & Overload::variadic);
}

// In C++ a free operator of a class does not hide those of its bases.
[[gnu::cold]] Object *try_inherited_operator(const Function &function, const Arguments &arguments) {
    auto *owner = static_cast<const Class *>(function.overloads->parameters->type);
    if (owner && arguments.self)
        for (const Ancestor &base : owner->record->ancestors)
            for (const Function *const *method = base.record->type->methods; method && *method; ++method) {
                if (std::strcmp((*method)->name, function.name)) continue;
                Ref result =
                    checked(dispatch(arguments.self, arguments.items, arguments.count, arguments.keywords, **method));
                if (result.get() != Py_NotImplemented) return result.release();
            }
    return Py_NewRef(Py_NotImplemented);
}

}  // namespace

Object *const *keywords_of(Overload &overload) {
    if (overload.flags & Overload::interned) return overload.keywords;
    auto **interned = new Object *[overload.arity + 1]();
    const char *name = overload.names;
    for (unsigned i = 0; i < overload.arity && *name; ++i) {
        Size length = std::strcspn(name, " ");
        interned[i] = check(PyUnicode_FromStringAndSize(name, length));
        PyUnicode_InternInPlace(&interned[i]);
        name += length + (name[length] == ' ');
    }
    overload.flags |= Overload::interned;
    return overload.keywords = interned;
}

static void note_use(const Value *loaded, Call &call) {
    if (Wrapper *wrapper = loaded ? wrapper_of(loaded->source) : nullptr; wrapper && wrapper->may_go_stale())
        note_element_in_use(*wrapper, call);
}

Cost load_parameter(const Parameter &parameter, Object *source, Value *out, Call &call) {
    if (source == Py_None && parameter.flags & Parameter::nullable) {
        if (out) *out = {{}, 0, source};
        return cost::exact;
    }
    const Type &type = *parameter.type;
    bool is_consumed = parameter.flags & Parameter::consumed;
    if (type.kind == Kind::object && is_consumed && is_readonly(source)) return mismatch;
    Cost found = type.kind == Kind::object && parameter.flags & Parameter::changes
                     ? load_instance(static_cast<const Class &>(type), source, out, call, true)
                     : load(type, source, out, call);
    if (type.kind == Kind::object && found == mismatch && parameter.flags & Parameter::changes)
        found = load_pointee(static_cast<const Class &>(type), source, out, call, true);
    if (type.kind == Kind::object && found != mismatch) {
        if (out && parameter.flags & Parameter::addressed) prefer_origin(*out, parameter, call);
        note_use(out, call);
    }
    return found == mismatch ? mismatch : found + (is_consumed ? cost::slight : 0);
}

Cost load_argument(const Parameter &parameter, Object *source, Value *out, Call &call) {
    const Type &type = *parameter.type;
    if (type.kind < Kind::other) {
        Value rated;
        bool may_be_plain = (type.kind != Kind::object || has_every_turn()) && !(parameter.flags & Parameter::consumed);
        if (may_be_plain && load_exactly(parameter, source, out ? *out : rated) == Fit::exact) return cost::exact;
        return load_parameter(parameter, source, out, call);
    }
    struct Restore {
        bool &flag, outer;
        ~Restore() { flag = outer; }
    } restore{call.is_transient, std::exchange(call.is_transient, !may_outlive_call(parameter))};
    if (source == Py_None || parameter.flags & Parameter::consumed) return load_parameter(parameter, source, out, call);
    return load(type, source, out, call);
}

// A quick lower bound of an overload's cost, which often saves trying its implicit constructors.
static Cost least_cost(const Overload &overload, Object *const *sources, unsigned first, Call &call) {
    Cost total = cost::exact;
    for (unsigned i = first; i <= overload.arity; ++i) {
        const Type &type = *overload.parameters[i].type;
        Object *source = sources[i];
        if (type.kind != Kind::object || !source || source == Py_None || Py_TYPE(source) == type.python) continue;
        if (load_instance(static_cast<const Class &>(type), source, nullptr, call, false) == mismatch)
            total += cost::constructor;
    }
    return total;
}

// The receiver is never converted, and is equally far from all overloads.
bool load_receiver(const Parameter &receiver, Object *source, Value *out, Call &call) {
    auto &type = static_cast<const Class &>(*receiver.type);
    if (load_instance(type, source, out, call, receiver.flags & Parameter::changes) == mismatch) return false;
    return note_use(out, call), true;
}

// The parameters before `first` are left out.
[[gnu::always_inline]] static inline Cost match_from(unsigned first, Overload &overload, Arguments arguments,
                                                     Value *values, Call &call, Cost limit, Misfit &misfit) {
    const Parameter *parameters = overload.parameters;
    Object *sources[max_arity + 1];
    sources[0] = arguments.self;
    if (parameters->type && !arguments.self) {  // a method that is called through its class
        if (!arguments.count--) return misfit = {Misfit::missing, 0, nullptr}, mismatch;
        sources[0] = *arguments.items++;
    }
    if (!arrange(overload, arguments, sources, call, misfit)) return mismatch;
    if (limit != mismatch && least_cost(overload, sources, first, call) >= limit) return mismatch;
    if (values) values->source = sources[0];
    if (parameters->type && !load_receiver(*parameters, sources[0], values, call))
        return misfit = {Misfit::wrong_type, 0, sources[0]}, mismatch;
    Cost total = overload.flags & Overload::variadic ? cost::slight : cost::exact;
    for (unsigned i = first; i <= overload.arity && total < limit; ++i) {
        if (!sources[i]) {
            if (values) values[i] = {};
            if (!(parameters[i].flags & Parameter::has_default)) total += cost::omitted;
            continue;
        }
        Cost one = load_argument(parameters[i], sources[i], values ? values + i : nullptr, call);
        if (one == mismatch) return misfit = {Misfit::wrong_type, i, sources[i]}, mismatch;
        total += one < cost::omitted ? one : cost::omitted;
    }
    if (values) require_still_usable(overload, values);
    return total;
}

Cost match(Overload &overload, Arguments arguments, Value *values, Call &call, Cost limit, Misfit *why) {
    Misfit ignored;
    return match_from(1, overload, arguments, values, call, limit, why ? *why : ignored);
}

static Choice choose_from(unsigned first, const Function &function, const Arguments &arguments, unsigned required_flags,
                          Call &call) {
    Choice best;
    for (Overload *overload = function.overloads; overload != function.overloads + function.count && best.cost;
         ++overload) {
        if ((overload->flags & required_flags) != required_flags || !takes_so_many(*overload, arguments)) continue;
        if (required_flags && overload->flags & Overload::takes_all && arguments.count != overload->arity) continue;
        Misfit ignored;
        Cost total = match_from(first, *overload, arguments, nullptr, call, best.cost, ignored);
        if (total < best.cost) best = {overload, total};
    }
    return best;
}

Choice choose(const Function &function, const Arguments &arguments, unsigned required_flags, Call &call) {
    return choose_from(1, function, arguments, required_flags, call);
}

// How many of the first arguments, up to `most`, go to parameters that are alike in both.
static long count_alike(const Overload &one, const Overload &other, long most) {
    if (one.parameters->type != other.parameters->type || (one.flags | other.flags) & Overload::variadic) return 0;
    constexpr unsigned rated = Parameter::nullable | Parameter::changes | Parameter::consumed;
    auto is_alike = [](const Parameter &a, const Parameter &b) {
        return a.type == b.type && !((a.flags ^ b.flags) & rated);
    };
    long count = 0;
    while (count < most && is_alike(one.parameters[count + 1], other.parameters[count + 1])) ++count;
    return count;
}

// What all the candidates take alike cannot tell them apart, and is not rated.
static Overload *choose_by_rest(const Function &function, const Arguments &arguments, long alike, Call &call) {
    struct Recent {
        const Overload *first;
        const void *receiver;
        Size signature;
        long count;
        Overload *chosen;
    };
    static Recent all[32];  // the runtime lock guards them
    bool is_plain = !arguments.keywords && !(arguments.self && is_readonly(arguments.self));
    Size signature = is_plain ? signature_of(arguments.items + alike, arguments.count - alike) : 0;
    const void *receiver = arguments.self ? Py_TYPE(arguments.self) : nullptr;
    Recent &recent = all[(reinterpret_cast<Size>(function.overloads) / sizeof(Overload) + signature) % std::size(all)];
    if (recent.first == function.overloads && recent.signature == signature && recent.count == arguments.count &&
        recent.receiver == receiver)
        return recent.chosen;
    Choice best = choose_from(alike + 1, function, arguments, 0, call);
    if (!best.overload) return nullptr;
    if (best.overload->flags & Overload::is_deduced && best.cost >= cost::conversion)
        refuse_wide_integers(function, arguments, *best.overload, call);
    if (signature && asks_no_caster(function, alike + 1))
        recent = {function.overloads, receiver, signature, arguments.count, best.overload};
    return best.overload;
}

Object *choose_and_invoke(const Function &function, const Arguments &arguments, Value *values, Call &call) {
    Overload *chosen = nullptr;
    unsigned viable = 0;
    long alike = arguments.count;
    for (Overload *overload = function.overloads; overload != function.overloads + function.count; ++overload) {
        if (!takes_so_many(*overload, arguments)) continue;
        if (!arguments.self && overload->parameters->type) alike = 0;
        if (viable++) alike = count_alike(*chosen, *overload, alike);
        chosen = overload;
    }
    if (viable > 1) chosen = choose_by_rest(function, arguments, alike, call);
    if (chosen && match(*chosen, arguments, values, call) != mismatch) return invoke(function, *chosen, values, call);
    return refuse_call(function, arguments);
}

Object *refuse_call(const Function &function, const Arguments &arguments) {
    // A read-only receiver of `a += b` is an error: NotImplemented would quietly rebind `a` instead.
    bool is_refused_write = arguments.self && is_readonly(arguments.self) &&
                            function.overloads->parameters->flags & Parameter::changes &&
                            function.overloads[function.count - 1].parameters->flags & Parameter::changes;
    if (function.flags & Function::is_operator && !is_refused_write) return try_inherited_operator(function, arguments);
    return set_mismatch_error(function, arguments);
}

}  // namespace bindsmith
