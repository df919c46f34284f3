// Shows the graph to Python's cycle collector, and destroys the objects of a cycle in a safe order.
#include <map>

#include "lifetimes/closing.hpp"
#include "lifetimes/listing.hpp"
#include "lifetimes/parents.hpp"
#include "lifetimes/sharing.hpp"
#include "lifetimes/workers.hpp"
#include "objects/pool.hpp"
#include "platform/abi.hpp"

namespace bindsmith {
namespace {

// Finds the references that an object's callables and shares hold. All copies of one callable, or of one shared_ptr,
// have one reference between them, so it is the object's only if it has them all.
class ReferenceFinder : public Inspector {
public:
    explicit ReferenceFinder(const Wrapper &wrapper) {
        ignores_locks = !globals->has_threads;
        // During a call, C++ may be halfway through changing the object.
        if (wrapper.is_owned() && !wrapper.was_deleted() && !calls_using(wrapper) && !globals->unsettled)
            wrapper.type().holdings->walk(wrapper.object(), *this);
    }
    void function(const void *address) override {
        auto *callable = static_cast<const Callable *>(generated_target(address));
        const Callable::Shared *state = callable ? callable->state() : nullptr;
        if (!state || ++callables[state] != __atomic_load_n(&state->count, __ATOMIC_RELAXED)) return;
        references.push_back(state->object);
        if (state->kept) references.push_back(state->kept);
    }
    void share(const void *address) override {
        auto &pointer = *static_cast<const Shared *>(address);
        Object *instance = instance_owned_by(pointer);
        if (instance && ++shares[&pointer] == pointer.use_count()) references.push_back(instance);
    }

    std::vector<Object *> references;

private:
    struct ByOwner {
        bool operator()(const Shared *a, const Shared *b) const { return a->owner_before(*b); }
    };
    std::map<const Callable::Shared *, Size> callables;
    std::map<const Shared *, long, ByOwner> shares;
};

bool holds_last_instance_share(const Wrapper &wrapper) {
    return wrapper.extras && wrapper.extras->instance_share.use_count() == 1;
}

void run_del(Object *self) {
    static Object *const name = PyUnicode_InternFromString("__del__");
    if (!_PyType_Lookup(Py_TYPE(self), name)) return;
    if (!Ref(PyObject_CallMethodNoArgs(self, name))) PyErr_WriteUnraisable(self);
}

// Whether its destructor may call Python, or must come before another's.
bool must_go_first(const Wrapper &wrapper) {
    bool keeps = wrapper.link_count() || (holds_python(wrapper.type()) && wrapper.is_owned());
    return keeps && !is_shared_with_cpp(wrapper) && !wrapper.is_visited();
}

// `finalized` is an instance whose finalizer is running, or has run.
void destroy_all(const Graph::Dependents &all, Object *finalized = nullptr) {
    for (Wrapper *each : all)
        if (each->self != finalized) PyObject_CallFinalizer(each->self);
    tear_down_in_order(all);
}

// Whatever depends on garbage is garbage too, and goes first.
void destroy_keepers(Object *self) {
    for (Wrapper *wrapper = wrapper_of(self); wrapper; wrapper = wrapper->sibling())
        if (must_go_first(*wrapper)) destroy_all({*wrapper, Graph::Dependents::owners_and_links}, self);
}

// A worker may be what one of their destructors joins.
void destroy_condemned(std::vector<Ref> condemned) {
    auto destroy = [all = std::make_shared<std::vector<Ref>>(std::move(condemned))] {
        for (Object *self : *all) destroy_keepers(self);
    };
    if (this_thread().is_worker()) run_on_main_thread(destroy);
    else destroy();
}

bool is_collecting_again = false;

int collect_again(void *) {
    RuntimeLock lock;
    is_collecting_again = true;
    catching([] {
        Ref collect = imported("gc", "collect");
        return checked(without_lock([&] { return PyObject_CallNoArgs(collect); })), 0;
    });
    is_collecting_again = false;
    return PyErr_Clear(), 0;
}

Object *on_collection(Object *, Object *arguments) {
    RuntimeLock lock;
    const char *phase;
    Object *details;
    if (!PyArg_ParseTuple(arguments, "sO!", &phase, &PyDict_Type, &details)) return nullptr;
    Object *generation = PyDict_GetItemString(details, "generation");
    bool is_full = generation && PyLong_AsLong(generation) == 2, is_start = !std::strcmp(phase, "start");
    globals->is_collecting = false;
    std::vector<Ref> condemned = std::exchange(globals->condemned, {});
    // What the condemned kept has survived this collection, and may have cycles of its own.
    if (is_full && !condemned.empty() && !is_collecting_again) Py_AddPendingCall(collect_again, nullptr);
    if (!condemned.empty()) destroy_condemned(std::move(condemned));
    if (is_full) graph->sweep_orphans();
    if (is_full && is_start) sweep_listed_links();
    globals->is_collecting = is_start;
    return give_none();
}

// The collections at exit call no callbacks. So this leaves a cycle in sys.modules, which becomes garbage together with
// the modules. It is cleared after all their finalizers have run.
Object *prepare_exit(Object *, Object *) {
    return catching([] {
        auto on_cleared = [](Object *) {
            RuntimeLock lock;
            globals->is_exiting = false;
            for (Object *self : std::exchange(globals->condemned, {})) destroy_keepers(self);
        };
        Ref cycle = checked(Py_BuildValue("[N]", PyCapsule_New(globals, nullptr, on_cleared)));
        check(PyList_Append(cycle, cycle));
        Ref name = checked(PyUnicode_FromFormat("_bindsmith_%p", globals)), module = checked(PyModule_NewObject(name));
        check(PyObject_SetAttrString(module, "cycle", cycle));
        check(PyDict_SetItem(PyImport_GetModuleDict(), name, module));
        globals->is_exiting = true;
        return give_none();
    });
}

// Python drops its exit functions once all have run, so the others could still count on the libraries' threads.
void after_exit_functions(Object *) {
    RuntimeLock lock;
    if (!globals->is_exiting) return;
    close_to_threads();
    run_chores();
    report_deferred_exceptions();
}

// Python has cleared its modules. What it still owns is in a cycle that the collector cannot see, or is leaked.
void destroy_at_exit(Object *) {
    RuntimeLock lock;
    bool owns_any = false;
    for (ClassRecord *record : globals->records) owns_any |= owned_count(*record) > 0;
    if (!owns_any || Py_IsInitialized() || calls_in_progress()) return;  // a daemon thread's call may be using any
    Ref pending = take_error();
    PyGC_Collect();
    std::vector<Ref> left;
    for (Object *instance : live_instances())
        if (wrapper_of(instance)) left.emplace_back(Py_NewRef(instance));
    for (Object *self : left) {
        Wrapper &wrapper = *wrapper_of(self);
        if (!wrapper.is_owned()) continue;
        Graph::Dependents all(wrapper, Graph::Dependents::owners_and_links);
        bool must_stay = all.are_pinned() || all.are_kept();  // C++ may still use it
        for (Wrapper *each : all)
            must_stay |= each->is_disowned() || is_shared_with_cpp(*each) || has_instance_share(*each);
        if (!must_stay) destroy_all(all);
    }
    left.clear();
    restore_error(std::move(pending));
}

// Nothing tells whether C++ holds a count of a Python subclass's object. So the object takes the instance, whose
// overrides it needs, and Python gives up its own count. If that was the last, both end at once.
void leave_to_its_count(Wrapper &wrapper) {
    auto release = wrapper.type().lifecycle.release;
    if (!release || !wrapper.overrider() || wrapper.state() != Wrapper::State::owned) return;
    if (wrapper.dependents() || wrapper.is_pinned() || wrapper.pointer().use_count() > 1 || globals->is_exiting) return;
    wrapper.hand_over();
    destroying([&] { release(wrapper.object()); });
}

}  // namespace

// What C++ shares may outlive the wrapper, so its references are not the wrapper's to report.
// There is no tp_clear: the collector must never drop a link ahead of the keeper's destructor.
int traverse(Object *self, visitproc visit, void *arg) {
    if (!instance_of(self).is_pooled()) Py_VISIT(Py_TYPE(self));
    for (Wrapper *wrapper = wrapper_of(self); wrapper; wrapper = wrapper->sibling()) {
        if (holds_last_instance_share(*wrapper)) Py_VISIT(self);
        if (wrapper->has_origin()) Py_VISIT(wrapper->extras->origin.view.get());
        if (is_shared_with_cpp(*wrapper)) {
            if (wrapper->links())
                for (auto &[key, edge] : *wrapper->links())
                    if (edge.is_shared_back()) Py_VISIT(edge.target());
            continue;
        }
        if (int stop = graph->traverse(*wrapper, visit, arg)) return stop;
        if (!holds_python(wrapper->type())) continue;
        ReferenceFinder walk(*wrapper);
        for (Object *held : walk.references) Py_VISIT(held);
    }
    return 0;
}

// A keeper must be destroyed after every finalizer has run, and before the collector wipes any __dict__, class or
// function that its destructor may call. So it is revived here, with all that it keeps, until the collection ends.
void finalize(Object *self) {
    Ref pending = PyErr_Occurred() ? take_error() : Ref();
    bool is_in_cycle = Py_REFCNT(self) > 1, keeps = false;
    run_del(self);
    RuntimeLock lock;
    for (Wrapper *wrapper = wrapper_of(self); wrapper; wrapper = wrapper->sibling()) {
        if (is_in_cycle || instance_of(self).is_pooled()) wrapper->mark_finalized();
        wrapper->take_origin();  // which may have come to borrow from its copy
        if (holds_last_instance_share(*wrapper)) wrapper->extras->instance_share.reset();
        leave_to_its_count(*wrapper);
        keeps |= must_go_first(*wrapper);
    }
    bool can_wait = is_in_cycle && (globals->is_collecting || globals->is_exiting);
    if (keeps && can_wait) globals->condemned.emplace_back(Py_NewRef(self));
    else if (keeps) destroy_keepers(self);
    restore_error(std::move(pending));
}

void join_collector() {
    static PyMethodDef callback{"on_collection", on_collection, METH_VARARGS, nullptr};
    check(PyList_Append(imported("gc", "callbacks"), checked(PyCFunction_New(&callback, nullptr))));
    static PyMethodDef at_exit{"prepare_exit", prepare_exit, METH_NOARGS, nullptr};
    Ref dropped = checked(PyCapsule_New(globals, nullptr, after_exit_functions));
    checked(PyObject_CallOneArg(imported("atexit", "register"), checked(PyCFunction_New(&at_exit, dropped))));
    // `sys` is the last module that Python clears.
    Ref hook = checked(PyCapsule_New(globals, nullptr, destroy_at_exit));
    check(PySys_SetObject(PyUnicode_AsUTF8(checked(PyUnicode_FromFormat("_bindsmith_%p", globals))), hook));
}

}  // namespace bindsmith
