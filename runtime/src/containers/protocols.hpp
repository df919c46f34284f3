// Gives a container's class its special methods and its named ones.
#pragma once
#include "containers/access.hpp"

namespace bindsmith::containers {

struct Arguments {
    Object *const *items;
    Py_ssize_t count;

    Object *operator[](Py_ssize_t index) const { return index < count ? items[index] : nullptr; }
};
using Body = Object *(*)(Object *self, Arguments);
constexpr Py_ssize_t any_number = PY_SSIZE_T_MAX;

Object *invoke(Object *self, Object *const *items, Py_ssize_t count, Body, Py_ssize_t least, Py_ssize_t most);
template <Body body, Py_ssize_t least, Py_ssize_t most>
Object *enter(Object *self, Object *const *items, Py_ssize_t count) {
    return invoke(self, items, count, body, least, most);
}
// A PyMethodDef, with a type that lets a table of them be constant.
struct Method {
    const char *name;
    Object *(*entry)(Object *, Object *const *, Py_ssize_t);
    int flags;
    const char *doc;
};
template <Body body, Py_ssize_t least, Py_ssize_t most = least>
constexpr Method method(const char *name, const char *doc) {
    return {name, enter<body, least, most>, METH_FASTCALL, doc};
}
inline PyMethodDef *definitions(const Method *methods) {
    return reinterpret_cast<PyMethodDef *>(const_cast<Method *>(methods));
}

bool wants(const Class &, const char *method);
void set_attribute(const Class &, const char *name, Object *value);
void add_slots(const Class &, PyType_Slot *);
void add_method(const Class &, const PyMethodDef &);
void add_methods(const Class &, const Method *);  // the special ones, and those that its table names
// Registers the class with one of collections.abc, and takes that one's implementation of the `mixins`.
void join_abstract_class(const Class &, const char *name, std::initializer_list<const char *> mixins = {});

// The type of an iterator that holds one object, and has a destructor if it needs one.
template <class Iterator, Object *Iterator::*held> PyTypeObject *holder_type(const char *name, iternextfunc next) {
    destructor deallocate = [](Object *self) {
        PyObject_GC_UnTrack(self);
        RuntimeLock lock;
        Ref last(reinterpret_cast<Iterator *>(self)->*held);
        reinterpret_cast<Iterator *>(self)->~Iterator();
        free_object(self);
    };
    traverseproc traverse = [](Object *self, visitproc visit, void *arg) {
        Py_VISIT(Py_TYPE(self));
        Py_VISIT(reinterpret_cast<Iterator *>(self)->*held);
        return 0;
    };
    PyType_Slot slots[] = {
        {Py_tp_dealloc, as_slot(deallocate)},
        {Py_tp_traverse, as_slot(traverse)},
        {Py_tp_iter, as_slot(PyObject_SelfIter)},
        {Py_tp_iternext, as_slot(next)},
        {},
    };
    return new_type(name, sizeof(Iterator), slots, Py_TPFLAGS_HAVE_GC);
}

// ---- What every family shares ----

// Adds repr, copying and pickling. They work through `contents`, a list that the constructor takes back.
void add_value_protocol(const Class &);
Object *contents(Object *self);
Object *plain_value(Object *self);  // the list, tuple, set or dict that it stands for

template <Family family> Py_ssize_t length_slot(Object *self) {
    return catching([&]() -> Py_ssize_t {
        Access container = access(self, family);
        if (container.is(Container::unsized)) fail(PyExc_TypeError, "this %s has no len()", Py_TYPE(self)->tp_name);
        return container.size();
    });
}
template <Family family> int buffer_slot(Object *self, Py_buffer *view, int flags) {
    return catching([&] {
        Access container = access(self, family);
        if (!container.is(Container::contiguous))
            fail(PyExc_BufferError, "this %s has no buffer", Py_TYPE(self)->tp_name);
        return export_array(self, self, view, flags, container.element(), container.span(), container.is_readonly()), 0;
    });
}

// Calls `visit(key, value)` for each entry, or each one of `key`, until it returns false.
template <class Visit> void for_each_entry(const Access &container, const Visit &visit, void *key = nullptr) {
    struct Adapter : Visitor {
        const Visit &visit;
    } adapter{
        {[](Visitor &self, void *key, void *value) -> bool { return static_cast<Adapter &>(self).visit(key, value); }},
        visit};
    key ? container.table.matches(container.object, key, adapter) : container.table.each(container.object, adapter);
}

// For what may free a container's memory. The objects that point there must know before their next call.
template <class Edit> [[gnu::always_inline]] inline auto editing(const Edit &edit) {
    return catching([&] {
        auto result = edit();
        if (BINDSMITH_UNLIKELY(globals->has_pending_work)) release_freed_blocks();
        return result;
    });
}

// ---- comparing.cpp ----

Ref comparable(Ref);  // the same, but that the arrays in it compare as wholes
Ref comparable_list_of(Object *self);

// ---- edits.cpp ----

// A sequence whose elements can be replaced.
inline Access changeable(Object *self) {
    Access sequence = access(self, Family::sequence, true);
    if (sequence.is(Container::constant)) fail(PyExc_TypeError, "the elements of %s are read-only", sequence.type.name);
    return sequence;
}
// Replaces `removed` elements from `start` with `count` of the batch from `first`.
void splice(const Access &, Size start, Size removed, Batch &, Size first, Size count);
void erase(const Access &, Size start, Size count);
void permute(const Access &, const std::vector<Size> &order);  // `order` has the old index of each new element

// ---- items.cpp ----

Size within(const Access &, Py_ssize_t index, Size size);  // from the end if negative; else IndexError
void assign_item(Object *self, Py_ssize_t index, Object *value);
Object *iterate_by_index(Object *self, Family);
// These three are slots, and throw nothing.
Object *read_item(Object *self, Object *key);
int write_item(Object *self, Object *key, Object *value);
Py_ssize_t sequence_length(Object *self);
Object *append_item(Object *self, Object *value);

// ---- sequences.cpp ----

Object *list_of(Object *self);
Object *item_at(Object *self, Py_ssize_t index, bool is_leaving = false);
Object *get_slice(Object *self, Object *slice);
void assign_slice(Object *self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Object *values);  // null deletes
void add_sequence_methods(const Class &);
void add_tuple_methods(const Class &);

// ---- keyed.cpp ----

Object *give_key(const Access &, void *key);
bool load_key(Batch &, Object *key);  // false if no entry can have it
void add_entry(const Access &, Batch &key, Batch *value);
Size count_key(Object *self, Object *key);
Size erase_key(Object *self, Object *key);
bool insert_key(Object *self, Object *key, Object *value);  // false if it was there
Object *first_key(Object *self);                            // KeyError if there is none
[[noreturn]] void fail_missing(Object *key);
void add_keyed_protocol(const Class &);

}  // namespace bindsmith::containers
