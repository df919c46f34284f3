// Makes an argument's object by an implicit constructor, or from a tuple of a constructor's arguments.
#include "calls/construction.hpp"
#include "calls/signatures.hpp"

namespace bindsmith {
namespace {

// Bars a second conversion of the same object, and bounds those of its elements: a list may contain itself.
class Converting {
public:
    [[gnu::always_inline]] Converting(Call &call, Object *source) : call(call), outer(call.converting) {
        if (outer && Py_EnterRecursiveCall(" while converting an argument")) throw_python_error();
        call.converting = source;
    }
    [[gnu::always_inline]] ~Converting() {
        if ((call.converting = outer)) Py_LeaveRecursiveCall();
    }

private:
    Call &call;
    Object *outer;
};

// A record's fields have names, and may be in another order.
bool is_array_of_numbers(Object *source) {
    if (!PyObject_CheckBuffer(source) || !PySequence_Check(source) || wrapper_of(source)) return false;
    Ref view(PyBytes_Check(source) || PyByteArray_Check(source) ? nullptr : PyMemoryView_FromObject(source));
    return view ? !std::strchr(PyMemoryView_GET_BUFFER(view.get())->format, 'T') : (PyErr_Clear(), false);
}

// Of a tuple, a list or an array; else null.
Object *as_short_tuple(Object *source, Call &call) {
    if (PyTuple_Check(source)) return PyTuple_GET_SIZE(source) ? source : nullptr;
    bool is_array = is_array_of_numbers(source);
    if (!is_array && !PyList_Check(source)) return nullptr;
    Py_ssize_t count = PySequence_Size(source);
    if (Ref row(is_array && count == 1 ? PySequence_GetItem(source, 0) : nullptr); row && PySequence_Check(row))
        count = PySequence_Size(source = call.hold(row.release()));  // a matrix of one row
    Object *items = count > 0 && count <= Py_ssize_t(max_arity) ? PySequence_Tuple(source) : nullptr;
    return items ? call.hold(items) : (PyErr_Clear(), nullptr);
}

Arguments spread(Object *tuple) { return {nullptr, &PyTuple_GET_ITEM(tuple, 0), PyTuple_GET_SIZE(tuple), nullptr}; }

// Sets `items` if the constructor takes those.
[[gnu::noinline]] Choice choose_constructor(const Function &constructors, Object *source, Object *&items, Call &call) {
    Converting converting(call, source);
    Choice best = choose(constructors, {nullptr, &source, 1, nullptr}, Overload::implicit, call);
    // After an overload that takes it as a container of such objects.
    bool is_listed = PyList_Check(source) || PyTuple_Check(source);
    if (best.overload && is_listed) best.cost += cost::conversion + cost::slight;
    if (!best.overload && (items = as_short_tuple(source, call))) {
        best = choose(constructors, spread(items), Overload::takes_tuple, call);
        best.cost += cost::constructor + cost::slight;  // after any overload that takes it as it is
    }
    // What C++ wrote through the new object would go into a temporary.
    bool loses_writes = best.overload && best.overload->parameters[1].flags & Parameter::output && !wrapper_of(source);
    // A list of numbers means more than its bytes, and C++ itself converts no pointer with its count.
    bool loses_meaning =
        best.overload && !items && is_listed && best.overload->parameters[1].flags & Parameter::counted_bytes;
    return loses_writes || loses_meaning ? Choice() : best;
}

Choice recall_constructor(ClassRecord &record, Object *source, Object *&items, Call &call) {
    const Function &constructors = *record.type->constructors;
    Size signature = signature_of(&source, 1);
    auto &recent = record.recent_conversions;
    for (const RecentConversion &each : recent)
        if (signature && each.signature == signature) return items = each.spreads ? source : nullptr, Choice{each.overload, each.cost};
    Choice best = choose_constructor(constructors, source, items, call);
    if (!signature || !asks_no_caster(constructors, 1)) return best;
    std::copy_backward(recent, std::end(recent) - 1, std::end(recent));
    recent[0] = {signature, best.overload, best.cost, items != nullptr};
    return best;
}

}  // namespace

Cost convert_implicitly(const Class &type, Object *source, Value *out, Call &call) {
    if (!type.record->converts || call.converting == source) return mismatch;
    Object *items = nullptr;
    Choice best = recall_constructor(*type.record, source, items, call);
    if (!best.overload) return mismatch;
    if (out) {
        Converting converting(call, source);
        // The outer call owns the temporaries, since the new object may point into them.
        auto *values = static_cast<Value *>(call.allocate((best.overload->arity + 1) * sizeof(Value)));
        Arguments arguments = items ? spread(items) : Arguments{nullptr, &source, 1, nullptr};
        if (BINDSMITH_UNLIKELY(best.overload->flags & Overload::is_deduced) && best.cost >= cost::conversion)
            refuse_wide_integers(*type.constructors, arguments, *best.overload, call);
        Call inner;
        Object *made = call_chosen(*type.constructors, *best.overload, arguments, values, call, inner);
        if (!made) return mismatch;
        out->source = call.hold(made);
        out->pointer = only_wrapper(out->source).object();
    }
    return cost::constructor + best.cost;
}

}  // namespace bindsmith
