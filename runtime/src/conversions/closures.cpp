#include "conversions/closures.hpp"

#include <unordered_map>
#include <unordered_set>

#include "lifetimes/borrowing.hpp"
#include "lifetimes/workers.hpp"
#include "platform/jumps.hpp"
#include "platform/stubs.hpp"

namespace bindsmith {
namespace {

// Each `object.method` is a new object, so a method counts as its two parts.
struct ClosureKey {
    const void *function, *self;
    TypeDigest conversion;

    ClosureKey() = default;
    ClosureKey(Object *callable, TypeDigest conversion) : function(callable), self(nullptr), conversion(conversion) {
        if (PyMethod_Check(callable)) function = PyMethod_GET_FUNCTION(callable), self = PyMethod_GET_SELF(callable);
        else if (PyCFunction_CheckExact(callable))
            function = reinterpret_cast<PyCFunctionObject *>(callable)->m_ml, self = PyCFunction_GET_SELF(callable);
    }
    bool operator==(const ClosureKey &other) const {
        return function == other.function && self == other.self && conversion == other.conversion;
    }
    Size operator()(const ClosureKey &key) const noexcept { return Size(key.function) + 31 * Size(key.self) + key.conversion; }
};

// It does not store its address, so that a search for that finds only the library's copies.
struct Closure {
    PyObject_HEAD Stub *stub;
    ClosureKey key;
};

// The runtime lock guards it.
struct Closures {
    PyTypeObject *type;
    Callable ended;  // what a stub calls once its closure has gone
    std::unordered_map<ClosureKey, Closure *, ClosureKey> by_key;
    Closure *latest;  // is not in that map until there is a later one, since most last for one call
    std::unordered_set<void *> held;  // the tuples that await release_closures
};
Closures *closures;

// A stub's data are a Callable, and its closure if that is alive.
Callable &callable_of(Stub &stub) { return *reinterpret_cast<Callable *>(stub.data); }
Closure *as_closure(Object *object) {
    return object && closures && Py_IS_TYPE(object, closures->type) ? reinterpret_cast<Closure *>(object) : nullptr;
}

// Returns the one that was there, whose end may run any code.
Callable exchange_callable(Stub &stub, Callable next) {
    Callable former(std::move(callable_of(stub)));
    ::new (stub.data) Callable(std::move(next));
    return former;
}

Closure *find_closure(const ClosureKey &key, Closure *latest) {
    if (latest && latest->key == key) return latest;
    auto found = closures->by_key.find(key);
    return found == closures->by_key.end() ? nullptr : found->second;
}

void destroy_closure(Object *self) {
    RuntimeLock lock;
    PyObject_GC_UnTrack(self);
    auto &closure = *reinterpret_cast<Closure *>(self);
    if (closures->latest == &closure) closures->latest = nullptr;
    else if (find_closure(closure.key, nullptr) == &closure) closures->by_key.erase(closure.key);
    Callable former = exchange_callable(*closure.stub, closures->ended);
    closure.stub->data[1] = nullptr;
    free_stub(*closure.stub);
    PyObject_GC_Del(self);
    Py_DECREF(closures->type);
}

// A callback in progress has a copy of the Callable, which the collector cannot see.
int traverse_closure(Object *self, visitproc visit, void *arg) {
    const Callable::Shared &shared = *callable_of(*as_closure(self)->stub).state();
    if (__atomic_load_n(&shared.count, __ATOMIC_ACQUIRE) > 1) return 0;
    Py_VISIT(shared.object);
    Py_VISIT(shared.kept);
    return 0;
}

Object *call_closure(Object *self, Object *arguments, Object *keywords) {
    return PyObject_Call(callable_of(*as_closure(self)->stub).get(), arguments, keywords);
}

Object *refuse_late_call(Object *, Object *) {
    return PyErr_Format(PyExc_ReferenceError, "the library has called a callback that Python no longer keeps; "
                                              "the rule `stores` says what keeps it");
}

[[gnu::cold]] void prepare_closures() {
    static PyMethodDef late{"ended_callback", refuse_late_call, METH_VARARGS, nullptr};
    PyType_Slot slots[] = {{Py_tp_dealloc, as_slot(destroy_closure)},
                           {Py_tp_traverse, as_slot(traverse_closure)},
                           {Py_tp_call, as_slot(call_closure)},
                           {}};
    constexpr unsigned flags = Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION;
    Ref type = make_type("bindsmith.closure", sizeof(Closure), flags, slots);
    Ref ended = checked(PyCFunction_New(&late, nullptr));
    if (!closures) closures = new Closures{as_type(type.release()), Callable(ended.get()), {}, {}, {}};
}

Closure *new_closure(const FunctionPointerType &type, Object *callable, const ClosureKey &key) {
    Callable given(Value{{}, 0, callable});
    Stub *stub = new_stub();
    if (!stub) PyErr_SetFromErrno(PyExc_OSError), throw_python_error();
    Closure *closure = PyObject_GC_New(Closure, closures->type);
    if (!closure) free_stub(*stub), throw_python_error();
    closure->stub = stub, closure->key = key;
    stub->function = type.function;
    stub->data[1] = closure;
    exchange_callable(*stub, std::move(given));
    PyObject_GC_Track(closure);
    enable_try_incref(as_object(closure));
    return closure;
}

void remember(Closure &closure) {
    if (Closure *former = std::exchange(closures->latest, &closure)) closures->by_key[former->key] = former;
}

// Its workers serve the call that it is given to now.
void renew_errand(Stub &stub) {
    auto &errand = *static_cast<std::shared_ptr<Errand> *>(callable_of(stub).state()->errand);
    errand = *std::unique_ptr<std::shared_ptr<Errand>>(offer_errand());
}

}  // namespace

void load_closure(const FunctionPointerType &type, Object *callable, Value &out, Call &call) {
    if (BINDSMITH_UNLIKELY(!closures)) prepare_closures();
    ClosureKey key(callable, type.conversion);
    Closure *closure = find_closure(key, closures->latest);
    bool is_new = !closure || !try_incref(as_object(closure));
    if (is_new) closure = new_closure(type, callable, key);
    out.source = call.hold(as_object(closure));
    if (is_new) remember(*closure);
    else if (callable_of(*closure->stub).state()->errand) renew_errand(*closure->stub);
    closure->stub->caller = nullptr;
    out.pointer = closure->stub->code();
}

Object *callable_at(const void *address) {
    Stub *stub = stub_at(address);
    return stub && stub->data[1] ? callable_of(*stub).get() : nullptr;
}

const Callable &entered_closure() { return callable_of(entered_stub()); }

void forget_if_called(Value &value) {
    if (Closure *closure = as_closure(value.source); closure && closure->stub->was_last_called_here()) value.source = nullptr;
}

void keep_closures_in(const Value &object, Size size) {
    for_each_word(object.pointer, object.source && object.pointer ? size : 0, [](const void *word) {
        Stub *stub = stub_at(word);
        if (!stub || !stub->data[1]) return;
        link(nullptr, static_cast<Object *>(stub->data[1]), disguised(word), presumed_link);
        if (std::exchange(graph->streaming.has_grown, false)) note_streamed(bytes_per_closure);
    });
}

void *user_data(const Value &value) {
    Closure *closure = as_closure(value.source);
    return closure ? callable_of(*closure->stub).get() : nullptr;
}

void *hold_closures(const Value *const *values, Size count, const Value &on_release) {
    if (!closures) prepare_closures();
    library.note_callable();
    Ref held = checked(PyTuple_New(count + 1));
    for (Size i = 0; i <= count; ++i) {
        Object *source = (i ? *values[i - 1] : on_release).source;
        PyTuple_SET_ITEM(held.get(), i, Py_NewRef(source ? source : Py_None));
    }
    closures->held.insert(held.get());
    return held.release();
}

void release_closures(void *user_data) noexcept {
    Locked locked;
    if (!locked || !closures->held.erase(user_data)) return;
    auto *held = static_cast<Object *>(user_data);
    try {
        if (Object *on_release = PyTuple_GET_ITEM(held, 0); on_release != Py_None)
            if (Callback callback{on_release}) callback.invoke(nullptr, 0, nullptr);
    } catch (...) {
        defer_exception();
    }
    graph->release(held);
}

void unwind_for_jump() {
    try {
        fail(PyExc_RuntimeError, "the library is leaving this callback by longjmp");
    } catch (...) {
        rethrow_or_abandon();
    }
}

}  // namespace bindsmith
