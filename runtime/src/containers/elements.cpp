// Makes, moves and gives single elements, and keeps alive what they point at.
#include "containers/access.hpp"
#include "lifetimes/dangling.hpp"

namespace bindsmith::containers {
namespace {

// The link of a pointer or a small view is keyed by the element's bytes, so it can be dropped when the element is
// removed. Equal elements of one container get consecutive link numbers.
bool is_counted_by_bytes(const Element &element) {
    return is_raw(element) && element.give && element.size % sizeof(Size) == 0 && element.size <= 3 * sizeof(Size);
}

const void *link_key(const void *container, const void *element, Size size) {
    Size key = reinterpret_cast<Size>(container);
    for (Size i = 0; i < size / sizeof key; ++i) key = key * 0x9E3779B97F4A7C15 + read_as<Size>(element, i);
    return reinterpret_cast<const void *>(key);
}

// A binary search for the first number that is not in use.
unsigned count_links(Object *instance, const void *key) {
    auto has = [&](unsigned count) { return linked(instance, key, first_container_link + count - 1); };
    unsigned low = 0, high = 1;
    while (has(high)) low = std::exchange(high, 2 * high);
    while (high - low > 1) (has((low + high) / 2) ? low : high) = (low + high) / 2;
    return low;
}

Ref drop_last_link(Object *instance, const void *key) {
    unsigned count = count_links(instance, key);
    if (!count) return {};
    Ref source(Py_NewRef(linked(instance, key, first_container_link + count - 1)));
    link(instance, Py_None, key, first_container_link + count - 1);
    return source;
}

// An owning container has copied its elements out of their Storage, so only what they point at is needed.
void link_targets(Object *instance, Object *source) {
    Storage *storage = storage_of(source);
    if (!storage || storage->is_borrowed) return link(instance, source);
    std::vector<Ref> targets;
    auto gather = [](Object *target, void *list) {
        return static_cast<std::vector<Ref> *>(list)->emplace_back(Py_NewRef(target)), 0;
    };
    if (storage->keeper) graph->traverse(*storage->keeper, gather, &targets);
    for (Object *target : targets) link_targets(instance, target);
}

// Another element may be moved from too, or `a[0], a[1] = a[1], a[0]` could not work.
void move_from(const Element &element, void *place, Value &value, Call &call) {
    changing(value, element.size);
    Wrapper *wrapper = wrapper_of(value.source);
    if (!wrapper || wrapper->is_root()) return move_element(element, place, moving(value, call));
    std::string before(static_cast<char *>(value.pointer), element.size);
    move_element(element, place, value.pointer);
    if (std::memcmp(before.data(), value.pointer, element.size)) mark_moved_from(*wrapper);
}

}  // namespace

const Class *container_class(Object *object, Family family) {
    for (Wrapper *wrapper = wrapper_of(object); wrapper; wrapper = wrapper->sibling()) {
        auto fits = [&](const Class *type) { return type->container && type->container->hooks.family == family; };
        if (fits(wrapper->record->type)) return wrapper->record->type;
        for (const Ancestor &ancestor : wrapper->record->ancestors)
            if (fits(ancestor.record->type)) return ancestor.record->type;
    }
    return nullptr;
}

Access find_access(Object *self, Family family, bool changes) {
    const Class *type = container_class(self, family);
    if (!type) fail(PyExc_ValueError, "this %s has no C++ object: __init__() has not run", Py_TYPE(self)->tp_name);
    void *object = checked_object(self, *type, changes && !(type->container->flags & Container::view));
    Wrapper *wrapper = wrapper_of(self);
    while (wrapper->record != type->record && !find_ancestor(*wrapper->record, type->record))
        wrapper = wrapper->sibling();
    if (family == Family::members && wrapper->is_doubtful()) require_no_dangling(*wrapper);
    return {*wrapper, *type, *type->container, object};
}

Giving giving_for(const Element &element, bool is_const, bool in_readonly) {
    if (is_const && element.flags & Element::trivial && !(element.flags & Element::consumes)) return Giving::copy;
    return is_const || in_readonly ? Giving::readonly : Giving::live;
}

Object *give_element(Call &call, const Element &element, void *address, Giving giving) {
    if (element.give) return check(element.give(call, address, giving));
    if (element.type->kind == Kind::enumeration) return check(read_scalar(*element.type, address));
    if (is_number(element)) return check(read_number(*element.layout, address));
    auto &type = const_cast<Class &>(*class_of(element));
    if (giving == Giving::moved) return check(give_moved(call, type, address));
    if (giving == Giving::copy && !(element.flags & Element::consumes)) return check(give_copy(call, type, address));
    return check(giving == Giving::live ? give_borrowed(call, type, address) : give_readonly(call, type, address));
}

bool can_move(const Element &element) {
    const Class *type = class_of(element);
    return element.flags & Element::trivial || element.move || (type && type->lifecycle.move);
}

void move_element(const Element &element, void *place, void *from) {
    const Class *type = class_of(element);
    if (element.flags & Element::trivial) std::memcpy(place, from, element.size);
    else if (element.move) element.move(place, from);
    else if (!type) fail(PyExc_TypeError, "the elements of this container cannot be moved");
    else if (type->lifecycle.move) type->lifecycle.move(place, from);
    else copy_construct(*type, place, from);
}

void destruct_element(const Element &element, void *address) {
    const Class *type = class_of(element);
    if (auto destruct = type ? type->lifecycle.destruct : element.destruct) destruct(address);
}

void overwrite(const Element &element, void *address, void *from, Batch &dropped) {
    if (element.flags & Element::trivial) return void(std::memmove(address, from, element.size));
    if (const Class *type = class_of(element); type && !can_move(element)) return copy_assign(*type, address, from);
    dropped.add_moved(address);
    destruct_element(element, address);
    move_element(element, address, from);
}

// ---- Batches ----

Batch::Batch(const Element &element, Size capacity) : element(element) { reserve(capacity); }

// It delegates to another constructor so that the destructor runs if converting an element throws.
Batch::Batch(const Element &element, Object *iterable) : Batch(element, Size{0}) {
    if (!element.type) fail(PyExc_TypeError, "Python cannot supply the elements of this container");
    if (!element.give && element.layout) {
        Collection row{{Kind::other, load_sequence, element.type->name}, element.type, nullptr, element.layout};
        row.flags = Collection::packed;
        if (Value packed; load(row, iterable, &packed, call) != mismatch) {
            data = static_cast<char *>(packed.pointer), size = packed.size;
            return;
        }
    }
    Object *items = call.hold(PySequence_Tuple(iterable));
    Size count = PyTuple_GET_SIZE(items);
    for (Size i = 0; element.flags & Element::consumes && i < count; ++i)  // none is taken unless all can be
        if (load(*element.type, PyTuple_GET_ITEM(items, i), nullptr, call) == mismatch)
            reject(*element.type, PyTuple_GET_ITEM(items, i), "an element");
    reserve(count);
    for (Size i = 0; i < count; ++i) add(PyTuple_GET_ITEM(items, i));
}

Batch::~Batch() {
    if (size && !(element.flags & Element::trivial)) destruct_all();
}

[[gnu::noinline]] void Batch::destruct_all() {
    Group alone;  // a destructor may wait for a thread that needs the GIL
    std::optional<ObjectSection> section;
    if (library.is_armed()) section.emplace(library, alone);
    for (Size i = 0; i < size; ++i) destruct_element(element, (*this)[i]);
}

[[gnu::always_inline]] void Batch::reserve(Size capacity) {
    Size bytes;
    if (__builtin_mul_overflow(capacity, element.size, &bytes)) throw std::bad_alloc();
    data = static_cast<char *>(call.allocate(bytes, element.align));
}

// Each element has a Call of its own, since pybind11's casters need theirs to end in the reverse order of their start.
bool Batch::try_add(Object *source) {
    if (!element.type) fail(PyExc_TypeError, "Python cannot supply the elements of this container");
    if (is_number(element) && element.layout && element.layout->code && pack_one(*element.layout, place(), source))
        return ++size, true;
    Call loading;
    loading.is_transient = !(element.flags & (Element::holds | Element::consumes));
    Value value;
    if (load_part(*element.type, source, &value, loading) == mismatch) return false;
    if (element.make) element.make(place(), value, loading);
    else if (is_number(element)) pack(*element.layout, place(), value);
    else if (element.flags & Element::consumes) move_from(element, place(), value, loading);
    else copy_construct(*class_of(element), place(), value.pointer);
    ++size;
    if (element.flags & Element::holds) sources.emplace_back(Py_NewRef(value.source));
    return true;
}

void Batch::add(Object *source) {
    if (!try_add(source)) reject(*element.type, source, "an element");
}

void Batch::add_default() {
    if (element.make_default) element.make_default(place());
    else if (is_number(element)) std::memset(place(), 0, element.size);
    else fail(PyExc_TypeError, "the elements of this container have no default value");
    ++size;
}

// ---- Links ----

void link_element(Object *instance, const void *container, const Batch &batch, Size index) {
    Object *source = index < batch.sources.size() ? batch.sources[index].get() : Py_None;
    if (source == Py_None) return;
    if (class_of(batch.element)) return share_links(instance, source);
    if (!is_counted_by_bytes(batch.element)) return link_targets(instance, source);
    const void *key = link_key(container, batch[index], batch.element.size);
    link(instance, source, key, first_container_link + count_links(instance, key));
}

Ref unlink_element(Object *instance, const void *container, const Element &type, const void *element) {
    return is_counted_by_bytes(type) ? drop_last_link(instance, link_key(container, element, type.size)) : Ref();
}

void share_element_link(Object *instance, const void *container, const Element &type, const void *element,
                        Object *copy) {
    Wrapper *wrapper = is_counted_by_bytes(type) ? wrapper_of(copy) : nullptr;
    if (!wrapper || *wrapper->type().cpp != *type.cpp) return;
    if (Object *source = linked(instance, link_key(container, element, type.size), first_container_link))
        add_link(*wrapper, source);
}

}  // namespace bindsmith::containers

namespace bindsmith {

[[gnu::cold]] void unlink_field(Call &call) {
    link(call.values[0].source, Py_None, call.values[0].pointer, call.overload->parameters[1].link);
}

[[gnu::cold]] void unlink_bytes(Call &call, const void *container, const void *element, Size size) {
    containers::drop_last_link(call.values[0].source, containers::link_key(container, element, size));
}

[[gnu::cold]] const Node *targets_of_list(const Type *&type, Object *argument) {
    containers::Storage *storage = containers::common ? containers::storage_of(argument) : nullptr;
    if (!storage || storage->is_borrowed || (type->load != load_sequence && type->load != load_set)) return nullptr;
    type = static_cast<const Collection *>(type)->element;
    if (type && type->load == load_nullable) type = static_cast<const Nullable *>(type)->inner;
    return type ? storage->keeper : nullptr;
}

}  // namespace bindsmith
