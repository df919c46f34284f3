// Where the parts of a converted argument lie: in a Storage, or in the call's own memory if they end with the call.
#pragma once
#include "containers/access.hpp"

namespace bindsmith::containers {

// `flags` are a Collection's or a Composite's. Turns and the check for dangling pointers go by a Storage's links.
inline bool needs_storage(unsigned flags, const Call &call) {
    if (!call.is_transient || flags & (Collection::changes | Collection::borrows | Collection::writable)) return true;
    return flags & Collection::holds && (takes_turns() || graph->has_doubts);
}

inline Cost plus(Cost base, Cost more) { return more == mismatch ? mismatch : base + more; }
inline bool has_length(const Collection &row, Size count) {
    return row.length < 0 ||
           (row.flags & Collection::raw_pointer ? count >= Size(row.length) : count == Size(row.length));
}

class Parts {
public:
    // `source` keeps the parts' Python objects. With a null `out` they are only rated.
    [[gnu::always_inline]] Parts(unsigned flags, Object *source, Size count, Value *out, Call &call)
        : call(call), holds(flags & Collection::holds) {
        if (!out) return;
        if (needs_storage(flags, call) || source == Py_None) {
            storage = &new_storage(*out, call, count * sizeof(Value));
            set_source(*storage, source);
            out->items = values = storage->tail<Value>();
        } else {
            if (out->source != source) out->source = call.hold(Py_NewRef(source));
            out->items = values = static_cast<Value *>(call.allocate(count * sizeof(Value)));
        }
    }

    [[gnu::always_inline]] Cost load(Size index, const Type &type, Object *source) const {
        Cost found = load_part(type, source, values ? values + index : nullptr, call);
        if (holds && values && found != mismatch) hold(values[index], source);
        return found;
    }

    // As `load`, from `first` for as long as they are instances of exactly the class. Returns where it stopped.
    [[gnu::always_inline]] Size load_instances(Size first, Size count, const Type &type, Object *const *sources) const {
        Size i = first;
        for (void *object; i < count && Py_TYPE(sources[i]) == type.python; ++i) {
            Wrapper &wrapper = only_wrapper(sources[i]);
            if (!(object = wrapper.ready_argument(false)) || (holds && (storage || !wrapper.watches_object()))) break;
            if (values) values[i].pointer = object, values[i].source = sources[i];
        }
        return i;
    }

    Storage *storage = nullptr;

private:
    [[gnu::always_inline]] void hold(const Value &part, Object *given) const {
        Wrapper *target = wrapper_of(part.source);
        // Whatever points into a borrowed Storage keeps it, and so the very objects that were given.
        if (storage && (target || !storage->is_borrowed || part.source != given)) hold_target(*storage, part);
        else if (target && !target->watches_object()) target->watch_for_delete();
    }

    Call &call;
    Value *values = nullptr;
    bool holds;
};

// ---- lists.cpp ----

Cost load_elements(const Collection &, Object *list_or_tuple, Value *, Call &);
Cost load_items(const Collection &, Object *tuple, Value *, Call &);  // a map's has keys and values in turn

// ---- loading.cpp: all but the built-in containers ----

Cost load_any_sequence(const Collection &, Object *, Value *, Call &);
Cost load_any_set(const Collection &, Object *, Value *, Call &);
Cost load_any_mapping(const Collection &, Object *, Value *, Call &);

}  // namespace bindsmith::containers
