// Reaching a bound container and its elements from Python.
#pragma once
#include <algorithm>

#include "containers/storage.hpp"

namespace bindsmith::containers {

// A container as it is now. Get a new one after anything that may run Python code.
struct Access {
    Wrapper &wrapper;
    const Class &type;
    const Container &table;
    void *object;

    // The members of a class that is no known container are the library's code, which may take its locks.
    template <class Code> [[gnu::always_inline]] auto run(const Code &code) const {
        if (!takes_turns() || table.hooks.family != Family::members) return code();
        ObjectSection section = this->section();
        return code();
    }
    ObjectSection section() const { return {*wrapper.record->library, group_of(wrapper)}; }

    Span span() const {
        return run([&] { return table.span(object); });
    }
    Size size() const { return span().size; }
    bool is(Container::Flags flag) const { return table.flags & flag; }
    // A view's own constness says nothing of its elements.
    bool is_readonly() const { return is(Container::constant) || (wrapper.is_readonly() && !is(Container::view)); }
    const Element &element(Size index = 0) const { return *table.elements[is(Container::tuple) ? index : 0]; }
    const Element &key() const { return *table.elements[0]; }
    const Element &mapped() const { return *table.elements[1]; }

    Reached at(const Span &span, Size index, void *place) const {
        if (table.at) return run([&] { return table.at(object, index, place); });
        return {const_cast<char *>(static_cast<const char *>(span.data)) + index * element().size, false};
    }
};

Access find_access(Object *self, Family, bool changes);
BINDSMITH_INLINE_IF_HOT Access access(Object *self, Family family, bool changes = false) {
    await_turn_of(self);
    Wrapper *wrapper = wrapper_of(self);
    if (BINDSMITH_LIKELY(wrapper && wrapper->ready_object(changes))) {
        const Class &type = wrapper->type();
        if (BINDSMITH_LIKELY(type.container && type.container->hooks.family == family))
            return {*wrapper, type, *type.container, wrapper->object()};
    }
    return find_access(self, family, changes);
}
const Class *container_class(Object *, Family);  // null unless it is an instance of a bound container

inline bool is_number(const Element &element) { return !element.give && element.type->kind != Kind::object; }
// Its bytes are all there is to it.
inline bool is_plain(const Element &element) {
    return (element.flags & (Element::trivial | Element::holds)) == Element::trivial;
}
// A raw pointer, or a view.
inline bool is_raw(const Element &element) { return element.flags & Element::trivial && !is_plain(element); }
// A wrapper takes its element with it when that leaves. A converted one may be an array, whose view would bar the way.
inline bool leaves_as_copy(const Element &element) {
    return element.give && !(element.flags & (Element::holds | Element::consumes));
}
inline const Class *class_of(const Element &element) {
    return element.give || is_number(element) ? nullptr : static_cast<const Class *>(element.type);
}

// ---- elements.cpp ----

Object *give_element(Call &, const Element &, void *, Giving);
Giving giving_for(const Element &, bool is_const, bool in_readonly);
bool can_move(const Element &);
void move_element(const Element &, void *place, void *from);
void destruct_element(const Element &, void *);

// New elements on their way into a container, or old ones on their way out.
class Batch {
public:
    Batch(const Element &, Size capacity);
    Batch(const Element &, Object *iterable);
    Batch(const Batch &) = delete;
    ~Batch();

    void add(Object *source);
    bool try_add(Object *source);  // false if it is of the wrong type
    void add_default();
    void add_moved(void *from) { move_element(element, place(), from), ++size; }
    // An operation that reaches an element through a proxy copies it to `place()`. `adopt` adds it if that happened.
    void *place() const { return (*this)[size]; }
    bool adopt(const Reached &found) { return found.element == place() && (++size, true); }
    void *operator[](Size index) const { return data + index * element.size; }

    const Element &element;
    Size size = 0;
    std::vector<Ref> sources;  // if the elements point into Python objects
    Call call;

private:
    void reserve(Size capacity);
    void destruct_all();
    char *data;
};

// The old element moves to `dropped`, so that its destructor runs only once the container is consistent again.
void overwrite(const Element &, void *element, void *from, Batch &dropped);
// `instance` keeps alive what the elements of its `container` point at.
void link_element(Object *instance, const void *container, const Batch &, Size index);
Ref unlink_element(Object *instance, const void *container, const Element &, const void *element);
void share_element_link(Object *instance, const void *container, const Element &, const void *element, Object *copy);

// ---- references.cpp ----

// Gives an element, with a guard. `place` is its index, the address of its key (which is in `key`), or `unknown`.
Object *lend_element(const Access &, const Element &, void *element, Giving, Size place, Batch *key = nullptr);
Object *get_item(const Access &, const Span &, Size index, bool is_leaving = false);
const Store *find_store(const Access &, const void *address);  // null if it lies in none
void notice_resizing(const Access &, Size size);               // if C++ has resized it, references by index expire
// References to what is about to be overwritten or erased take its value with them.
void release_element(const Access &, const Element &, void *element);
void release_elements(const Access &, Size first, Size count);
// The same for references that know nothing of the container, such as a free function's results. Unless the later
// elements `stay`, those to them expire.
void release_unguarded(const Access &, Size first, Size count, bool stay);
// After elements have moved, makes their references follow. `to` maps an old index to the new one.
void renumber(const Access &, Size (*to)(const void *context, Size index), const void *context);

// Extras::version counts assignments in its low 32 bits, and changes of structure in the rest.
constexpr Size structural = Size{1} << 32;
inline Size structure_of(Wrapper &wrapper) { return wrapper.need_extras().version / structural; }
inline void note_change(const Access &container, Size weight) {
    if (container.wrapper.extras) container.wrapper.extras->version += weight;
}

// ---- loading.cpp ----

// Rates an instance of the bound class `cpp`, and finds its object if asked.
Cost find_bound(Object *source, const std::type_info &cpp, void **object, bool changes);
Ref snapshot(Object *sequence);  // a tuple

// ---- pointers.cpp ----

constexpr Size unknown = ~Size{0} >> 1;

struct Pointer {
    PyObject_HEAD Object *owner;  // a container, or the token or block that keeps `data` alive
    char *data;                   // null for a container, whose storage may move
    Element element;
    Py_ssize_t position;
    Size limit, capacity;  // a container's capacity is its size
    bool readonly;
    Size structure;  // of an iterator's container, when the iterator was made
};
inline Pointer *as_pointer(Object *object) {
    return PyObject_TypeCheck(object, common->pointer) ? reinterpret_cast<Pointer *>(object) : nullptr;
}
Object *new_pointer(PyTypeObject *, Object *owner, void *data, const Element &, Size position, Size capacity,
                    bool readonly);
PyTypeObject *make_array_type();  // c_arrays.cpp
Span remainder(Pointer &);  // from its position to its limit; throws if it is stale

}  // namespace bindsmith::containers
