#include "lifetimes/handles.hpp"

#include "bindsmith/c_library.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"
#include "lifetimes/links.hpp"

namespace bindsmith {
namespace {

// A struct that was merely passed beside a handle must not keep a file or a transaction open.
void drop_guessed_keepers(Wrapper &handle) {
    for (Wrapper *each : Graph::Dependents(handle))
        if (is_owned_handle(*each))
            graph->drop_links_to(*each, [](const Edge &link) { return link.basis() != Basis::guess; });
}

Object *enter_handle(Object *self, Object *) {
    return catching([&] {
        if (Wrapper *wrapper = wrapper_of(self)) require_usable(*wrapper);
        return Py_NewRef(self);
    });
}

Object *exit_handle(Object *self, Object *) {
    return catching([&] {
        if (Wrapper *wrapper = wrapper_of(self)) await_turn(*wrapper), close_handle(*wrapper);
        release_freed_blocks();
        return give_none();
    });
}

void require_freeable(const Wrapper &wrapper) {
    const char *name = Py_TYPE(wrapper.self)->tp_name;
    if (wrapper.is_root() && !is_owned_handle(wrapper) && wrapper.disposal() != Wrapper::Disposal::deleter)
        fail(PyExc_ValueError, "cannot free this %s: Python made it, and not the library", name);
    if (!wrapper.is_root() && (wrapper.owners() || wrapper.is_lent()))
        fail(PyExc_ValueError,
             "cannot free this %s: it is borrowed; if it is the caller's to free, give the function that returned it "
             "the rule `returns: owned`",
             name);
}

}  // namespace

void close_handle(Wrapper &wrapper, unsigned older_calls) {
    if (wrapper.is_open() && !wrapper.is_visited()) drop_guessed_keepers(wrapper);
    close(wrapper, older_calls);
}

PyMethodDef *handle_methods() {
    static PyMethodDef methods[] = {
        {"__enter__", enter_handle, METH_NOARGS, "__enter__($self, /)\n--\n\n"},
        {"__exit__", exit_handle, METH_VARARGS,
         "__exit__($self, /, *args)\n--\n\nFrees the handles that were made from this one, and then this one."},
        {},
    };
    return methods;
}

FreeingCall::FreeingCall(const Value &handle, Free later, bool gives_answer) {
    constexpr unsigned this_call = 1;
    Wrapper *wrapper = handle.pointer ? wrapper_holding(handle) : nullptr;
    if (!wrapper) return;
    require_freeable(*wrapper);
    drop_guessed_keepers(*wrapper);
    bool is_pinned, is_kept, is_in_use = calls_using(*wrapper) > this_call;
    {
        Graph::Dependents all(*wrapper);
        is_pinned = all.are_pinned(), is_kept = all.are_kept();
    }
    if (later && is_owned_handle(*wrapper) && (is_pinned || is_in_use || (is_kept && !gives_answer))) {
        wrapper->free_handle = later;
        close(*wrapper, this_call);
        was_put_off = true;
        return;
    }
    const char *name = Py_TYPE(wrapper->self)->tp_name;
    if (is_pinned) fail(PyExc_BufferError, "cannot free this %s while its memory is in use", name);
    if (is_in_use) fail(PyExc_ValueError, "cannot free this %s during a call that may be using it", name);
    for (Wrapper *each : Graph::Dependents(*wrapper))
        if (each != wrapper && is_owned_handle(*each)) tear_down(*each);
    wrapper->stop_watching();
    wrapper->abandon();
    instance = wrapper->self;
}

// Whatever the call has answered: to free it again would be worse than a leak.
FreeingCall::~FreeingCall() {
    if (instance) regain_runtime(), mark_destroyed(*wrapper_of(instance));
}

}  // namespace bindsmith
