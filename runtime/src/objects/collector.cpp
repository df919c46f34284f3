// Shows the graph to Python's cycle collector, and destroys the objects of a cycle in a safe order.
#include "lifetimes/closing.hpp"
#include "lifetimes/sharing.hpp"
#include "objects/pool.hpp"

namespace bindsmith {
namespace {

bool holds_last_instance_share(const Wrapper &wrapper) {
    return wrapper.extras && wrapper.extras->instance_share.use_count() == 1;
}

void run_del(Object *self) {
    static Object *const name = PyUnicode_InternFromString("__del__");
    if (!_PyType_Lookup(Py_TYPE(self), name)) return;
    if (!Ref(PyObject_CallMethodNoArgs(self, name))) PyErr_WriteUnraisable(self);
}

}  // namespace

// What C++ shares may outlive the wrapper, so its references are not the wrapper's to report.
// There is no tp_clear: the collector must never drop a link ahead of the keeper's destructor.
int traverse(Object *self, visitproc visit, void *arg) {
    if (!instance_of(self).is_pooled()) Py_VISIT(Py_TYPE(self));
    for (Wrapper *wrapper = wrapper_of(self); wrapper; wrapper = wrapper->sibling()) {
        if (holds_last_instance_share(*wrapper)) Py_VISIT(self);
        if (int stop = is_shared_with_cpp(*wrapper) ? 0 : graph->traverse(*wrapper, visit, arg)) return stop;
    }
    return 0;
}

// Finalizers run before the collector wipes any __dict__, class or function. Keepers are destroyed here, so that
// their destructors can still call Python overrides. Whatever depends on garbage is garbage too, and goes first.
void finalize(Object *self) {
    Ref pending = PyErr_Occurred() ? take_error() : Ref();
    run_del(self);
    for (Wrapper *wrapper = wrapper_of(self); wrapper; wrapper = wrapper->sibling()) {
        wrapper->mark_finalized();
        if (holds_last_instance_share(*wrapper)) wrapper->extras->instance_share.reset();
        if (!wrapper->link_count() || is_shared_with_cpp(*wrapper) || wrapper->is_visited()) continue;
        Graph::Dependents all(*wrapper, Graph::Dependents::owners_and_links);
        for (Wrapper *each : all)
            if (each->self != self) PyObject_CallFinalizer(each->self);
        for (Wrapper *each : all) tear_down(*each);
    }
    restore_error(std::move(pending));
}

}  // namespace bindsmith
