// Lists and iterators of the items of range views and generators.
#include "bindsmith/views.hpp"

#include "calls/results.hpp"
#include "containers/protocols.hpp"

namespace bindsmith::containers::lazy {
namespace {

struct LazyIterator {
    PyObject_HEAD Object *token;  // owns the state, and borrows from what the call lent; null after the end
    const Steps *steps;
    bool is_running;
    Size storage;  // as of its last step
};

// Changes when a vector or the like moves its elements, in any object that the iterator borrows from.
Size digest_of_storage(const Wrapper &token) {
    Size digest = 0;
    for (const Edge &edge : token.owners()) {
        const Wrapper *owner = wrapper_of(edge.target());
        const char *object = owner ? static_cast<const char *>(owner->object()) : nullptr;
        for (const PointingMember *member = object ? owner->type().pointing : nullptr; member && member->owns(); ++member)
            if (member->kind == PointingMember::block) digest = digest * 31 + read_as<Size>(object + member->offset);
    }
    return digest;
}

bool advance(LazyIterator &iterator, Wrapper &token) {
    if (!takes_turns()) return iterator.steps->advance(token.object());
    ObjectSection section(library, group_of(token));
    return iterator.steps->advance(token.object());
}

Object *next(Object *self) {
    auto &iterator = *reinterpret_cast<LazyIterator *>(self);
    return catching([&]() -> Object * {
        await_turn_of(iterator.token);
        if (iterator.is_running) fail(PyExc_ValueError, "this iterator is already computing an item");
        if (!iterator.token) return nullptr;
        require_usable(*wrapper_of(iterator.token));
        // The iterator has the token back only after a step that succeeds: a coroutine that has thrown cannot go on.
        Ref token(std::exchange(iterator.token, nullptr));
        if (iterator.storage && iterator.storage != digest_of_storage(*wrapper_of(token)))
            fail(PyExc_RuntimeError, "a container that this iterator may be reading has moved its elements");
        Call call(token);
        iterator.is_running = true;
        call.at_end([](void *flag) { *static_cast<bool *>(flag) = false; }, &iterator.is_running);
        if (!advance(iterator, *wrapper_of(token))) return nullptr;
        Ref item = checked(iterator.steps->give(call, wrapper_of(token)->object()));
        iterator.storage = digest_of_storage(*wrapper_of(token));
        iterator.token = token.release();
        return item.release();
    });
}

}  // namespace
}  // namespace bindsmith::containers::lazy

namespace bindsmith {

Object *hold_new_list(Call &call, Size room) {
    Object *list = call.hold(room > PY_SSIZE_T_MAX ? PyErr_NoMemory() : PyList_New(room));
    return Py_SET_SIZE(list, 0), list;
}

void append_item(Object *list, Object *stolen) { check(PyList_Append(list, checked(stolen))); }

Object *give_iterator(Call &call, void *state, const Steps &steps) {
    using namespace containers;
    using lazy::LazyIterator;
    Ref token(give_block(state, {state, steps.destroy, 0}));
    borrow_from_call(*wrapper_of(token), call);
    static PyTypeObject *const type = holder_type<LazyIterator, &LazyIterator::token>("cxx.LazyIterator", lazy::next);
    auto &iterator = new_object<LazyIterator>(type);
    iterator.token = token.release(), iterator.steps = &steps;
    return as_object(&iterator);
}

}  // namespace bindsmith
