// References to elements. They follow their element when Python moves it, and raise when they cannot be sure.
#include "containers/access.hpp"
#include "lifetimes/dangling.hpp"
#include "objects/identity.hpp"

namespace bindsmith::containers {
namespace {

// A Guard's three words are `relation`, which is one of these, `place` and `detail`. For a guard of one element,
// `place` is the element's index, or the address of its key.
enum Relation : Size {
    inside,    // the borrower lies in the element, at the offset `detail`
    pointee,   // the element is a smart pointer, whose bits are `detail`
    beside,    // the borrower depends on the element in some other way, and the element is at `detail`
    coarse,    // it depends on the whole container: `place` is its version and size, and `detail` its storage
    in_store,  // plus the number of a Store, which must stay at `detail` and keep `place` bytes
};
constexpr Size relation = 0, place = 1, detail = 2;

constexpr Size longest_scan = 32;  // among more references, the one to an element is looked up by its address

Access access_of(const Guard &guard) { return {*guard.wrapper, *guard.type, *guard.type->container, guard.container}; }

void fingerprint(const Access &container, Size (&words)[3]) {
    Span span = container.span();
    words[place] = container.wrapper.need_extras().version * 0x9E3779B97F4A7C15 + span.size;
    words[detail] = reinterpret_cast<Size>(span.data);
}

// Only an element that lies in its container has references, so no copy is made here.
void *locate_element(const Guard &guard) {
    Access container = access_of(guard);
    Size where = guard.words[place];
    if (container.table.find) {
        void *key = reinterpret_cast<void *>(where);
        return container.table.count(container.object, key)
                   ? container.table.find(container.object, key, nullptr).element
                   : nullptr;
    }
    Span span = container.span();
    return span.size == container.wrapper.extras->known_size && where < span.size
               ? container.at(span, where, nullptr).element
               : nullptr;
}

// Its nodes never move, and erasing one frees it.
bool is_linked_list(const Container &table) { return table.each && !table.find && table.insert && table.erase; }

// Whether the element is the one that the borrower was given for.
bool is_same_element(const Guard &guard, const Wrapper &borrower, const char *element) {
    if (guard.words[relation] == pointee) return read_as<Size>(element) == guard.words[detail];
    if (guard.words[relation] == beside) return reinterpret_cast<Size>(element) == guard.words[detail];
    return borrower.object() == element + guard.words[detail];
}

// The wrapper that an edge comes from, if it refers to one element of the container.
Wrapper *reference_at(const Edge &edge, const Wrapper &container) {
    if (edge.is_link() || !is_alive(edge.source().self)) return nullptr;
    auto &borrower = static_cast<Wrapper &>(edge.source());
    bool is_guarded = borrower.guard() && borrower.is_guarded_by(container);
    return is_guarded && borrower.guard()->words[relation] < coarse ? &borrower : nullptr;
}

// The instances are held, since acting on one changes the list that they are in.
template <class Chosen> std::vector<Ref> references(const Wrapper &container, const Chosen &chosen) {
    std::vector<Ref> found;
    for (const Edge &edge : container.dependents())
        if (Wrapper *reference = reference_at(edge, container); reference && chosen(*reference->guard()))
            found.emplace_back(Py_NewRef(reference->self));
    return found;
}

void expire_indexed(const Wrapper &container) {
    for (Object *stale : references(container, [](Guard &guard) { return !guard.type->container->find; }))
        expire(*wrapper_of(stale));
}

// The borrowers that lie inside an element take their values with them. Tokens are looked through.
void take_parts(Wrapper &lender, const Element &type, void *element) {
    for (Object *self : graph->borrowers(lender)) {
        Wrapper &part = *wrapper_of(self);
        if (part.record->type == globals->address_class) take_parts(part, type, element);
        else if (offset_in(element, part.object()) < type.size) take_over(part);
    }
}

// The element is about to go, so the reference takes its value if it can, and otherwise expires.
void release_reference(const Access &container, const Element &type, Wrapper &reference) {
    Guard &guard = reference.extras->guard;
    if (!guard.type || !is_usable(reference)) return;
    void *element = locate_element(guard);
    // C++ may have reordered a linked list.
    if (!element || !is_same_element(guard, reference, static_cast<char *>(element))) return;
    if (guard.words[relation] == inside) return take_over(reference);
    if (guard.words[relation] == pointee) {
        guard.type = nullptr;
        Ref owner(lend_element(container, type, element, Giving::moved, unknown));  // the same wrapper, now owning
        if (reference.is_root()) return;
    }
    take_parts(reference, type, element);
    expire(reference);
}

bool guard_whole(Guard &guard) {
    guard.words[relation] = coarse;
    fingerprint(access_of(guard), guard.words);
    return true;
}

bool guard_element(Guard &guard, Lending &lending) {
    Access container = access_of(guard);
    const Element &type = *lending.type;
    Size offset = offset_in(lending.element, guard.element);
    bool is_pointer = type.size == sizeof(void *) && offset >= type.size;
    if (lending.is_copy || !guard.element || (is_pointer && is_raw(type))) return false;
    Family family = container.table.hooks.family;
    bool has_place = family == Family::map ? container.table.find != nullptr
                                           : family != Family::set && !container.is(Container::constant);
    if (!has_place || lending.place == unknown) return guard_whole(guard);
    lending.was_guarded = true;
    container.wrapper.need_extras().known_size = container.size();
    Relation found = offset < type.size ? inside : is_pointer && type.flags & Element::consumes ? pointee : beside;
    guard.words[relation] = found;
    guard.words[place] = lending.place;
    guard.words[detail] = found == inside    ? offset
                          : found == pointee ? read_as<Size>(lending.element)
                                             : reinterpret_cast<Size>(lending.element);
    return true;
}

// The guards of references to a map's value look it up by its key, so the key moves into storage that they keep.
void hold_key(const Access &container, Batch &key) {
    Value held{};
    void *place_of_key = room(held, key.call, key.element.size, key.element.align);
    move_element(key.element, place_of_key, key[0]);
    const Class *type = class_of(key.element);
    occupy(held, key.call, place_of_key, type ? type->lifecycle.destruct : key.element.destruct);
    if (!key.sources.empty()) set_source(*storage_of(held.source), key.sources[0]);
    for (const Edge &edge : container.wrapper.dependents()) {  // the newest come first
        Wrapper *reference = reference_at(edge, container.wrapper);
        if (!reference || reference->guard()->words[place] != reinterpret_cast<Size>(key[0])) break;
        reference->guard()->words[place] = reinterpret_cast<Size>(place_of_key);
        add_link(*reference, held.source);
    }
}

}  // namespace

Object *lend_element(const Access &container, const Element &type, void *element, Giving giving, Size where,
                     Batch *key) {
    bool is_copy = giving == Giving::moved || (giving == Giving::copy && !(type.flags & Element::consumes));
    // Text is read at once, so no wrapper would notice that it is gone.
    if (container.wrapper.is_doubtful() && giving != Giving::moved && type.cpp && *type.cpp == typeid(const char *))
        require_not_gone(container.wrapper, read_as<const void *>(element), "string");
    Lending lending{&container.wrapper, &type, element, where, is_copy};
    Call call(container.wrapper.self);
    Ref given(give_element(call, type, element, giving));
    if (key && lending.was_guarded) hold_key(container, *key);
    if (type.flags & Element::holds) share_element_link(container.wrapper.self, container.object, type, element, given);
    return given.release();
}

Object *get_item(const Access &container, const Span &span, Size index, bool is_leaving) {
    const Element &type = container.element(index);
    if (!container.table.at && is_number(type))
        return read_number(*type.layout, container.at(span, index, nullptr).element);
    Batch copy(type, Size(container.table.at != nullptr));
    Reached found = container.at(span, index, copy.place());
    if (!found.element) fail(PyExc_IndexError, "%s index out of range", container.type.name);
    if (is_number(type)) return give_element(copy.call, type, found.element, Giving::copy);
    if (container.table.at && copy.adopt(found))
        return lend_element(container, type, found.element, Giving::moved, index);
    notice_resizing(container, span.size);
    Giving giving = giving_for(type, found.readonly || container.is(Container::constant), container.is_readonly());
    return lend_element(container, type, found.element, is_leaving && leaves_as_copy(type) ? Giving::copy : giving, index);
}

const Store *find_store(const Access &holder, const void *address) {
    for (const Store *store = holder.table.stores; store && *store; ++store)
        if (Span bytes = (*store)(holder.object); offset_in(bytes.data, address) < bytes.size) return store;
    return nullptr;
}

void notice_resizing(const Access &container, Size size) {
    Extras *extras = container.wrapper.extras;
    if (!extras || extras->known_size == size) return;
    extras->known_size = size;
    expire_indexed(container.wrapper);
}

void release_element(const Access &container, const Element &type, void *element) {
    std::vector<Ref> found;
    Size scanned = 0;
    for (const Edge &edge : container.wrapper.dependents()) {
        Wrapper *reference = reference_at(edge, container.wrapper);
        if (!reference) continue;
        bool by_address = ++scanned > longest_scan && *reference->record->type->cpp == *type.cpp;
        if (by_address) reference = find_wrapper(*reference->record, element);
        if (by_address ? reference && reference->is_guarded_by(container.wrapper)
                       : locate_element(*reference->guard()) == element)
            found.emplace_back(Py_NewRef(reference->self));
        if (by_address) break;
    }
    for (Object *reference : found) release_reference(container, type, *wrapper_of(reference));
    // It may also have a wrapper that is guarded by something else, from a method of the container's owner.
    if (const Class *bound = class_of(type))
        if (Wrapper *other = find_wrapper(*bound->record, element); other && other->may_go_stale()) take_over(*other);
}

void release_elements(const Access &container, Size first, Size count) {
    auto is_leaving = [&](Guard &guard) { return guard.words[place] - first < count; };
    for (Object *self : references(container.wrapper, is_leaving)) {
        Wrapper &reference = *wrapper_of(self);
        Size where = reference.extras->guard.words[place];
        release_reference(container, container.table.find ? container.mapped() : container.element(where), reference);
    }
}

void release_unguarded(const Access &container, Size first, Size count, bool stay) {
    if (!container.is(Container::contiguous)) return;
    Span span = container.span();
    Size step = container.element().size;
    const char *start = static_cast<const char *>(span.data) + first * step;
    std::vector<Ref> found;
    for (Watchpoint *point : watchpoints_in(start, (stay ? count : span.size - first) * step)) {
        Wrapper *wrapper = Wrapper::with_watchpoint(*point);
        // A part goes with its whole.
        if (wrapper && is_alive(wrapper->self) && wrapper->object() == point->address() &&
            !wrapper->may_go_stale() && !wrapper->is_unskippable() && wrapper->record->type != globals->address_class)
            found.emplace_back(Py_NewRef(wrapper->self));
    }
    for (Object *self : found) {
        Wrapper &wrapper = *wrapper_of(self);
        if (!wrapper.is_open() || wrapper.is_root()) continue;
        bool is_leaving = offset_in(start, wrapper.object()) < count * step;
        if (const Class *type = class_of(container.element()); is_leaving && type && type->record == wrapper.record)
            take_over(wrapper);
        else expire(wrapper);
    }
}

void renumber(const Access &container, Size (*to)(const void *, Size), const void *context) {
    auto move = [&](Guard &guard) { return guard.words[place] = to(context, guard.words[place]), true; };
    for (Object *self : references(container.wrapper, move)) is_usable(*wrapper_of(self));
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

void *changing(Value &value, Size size) {
    if (is_readonly(value.source)) fail(PyExc_TypeError, "this %s is a read-only view", Py_TYPE(value.source)->tp_name);
    before_resize(value.pointer, size, Resizer::thunk);
    // Its size may come out the same, with other elements at the old indices.
    if (Wrapper *wrapper = wrapper_of(value.source);
        wrapper && wrapper->extras && wrapper->record->container && can_resize(*wrapper))
        wrapper->extras->version += structural, expire_indexed(*wrapper);
    return value.pointer;
}

bool guard_borrower(Guard &guard) {
    const Container &table = *guard.type->container;
    Lending *lending = this_thread().lending;
    if (lending && lending->container != guard.wrapper) lending = nullptr;
    if (table.flags & Container::view) return false;
    if (lending && lending->type) return guard_element(guard, *lending);
    if (table.hooks.family != Family::members)
        return table.span && !(table.flags & Container::fixed) && guard_whole(guard);
    // A class that is no known kind of container may return things that are not elements: guard only those in its
    // arrays.
    const void *address = lending ? lending->element : guard.element;
    if (!address) return table.flags & Container::contiguous && guard_whole(guard);
    const Store *store = find_store(access_of(guard), address);
    if (!store) return false;
    Span bytes = (*store)(guard.container);
    guard.words[relation] = in_store + (store - table.stores);
    // A pointer may reach any of the bytes that are there now.
    guard.words[place] = lending ? bytes.size : offset_in(bytes.data, address) + 1;
    guard.words[detail] = reinterpret_cast<Size>(bytes.data);
    return true;
}

bool is_borrower_current(Guard &guard, Wrapper &borrower) {
    Access container = access_of(guard);
    if (guard.words[relation] >= in_store) {
        Span bytes = container.table.stores[guard.words[relation] - in_store](container.object);
        if (reinterpret_cast<Size>(bytes.data) == guard.words[detail] && bytes.size >= guard.words[place]) return true;
        return borrower.note_destroyed(), false;
    }
    if (guard.words[relation] == coarse) {
        Size now[3];
        fingerprint(container, now);
        return now[place] == guard.words[place] && now[detail] == guard.words[detail];
    }
    if (is_linked_list(container.table)) return container.size() == container.wrapper.extras->known_size;
    char *element = static_cast<char *>(locate_element(guard));
    if (!element && guard.words[relation] == inside && (container.table.find || guard.words[place] >= container.size()))
        borrower.note_destroyed();
    if (!element) return false;
    if (guard.words[relation] != inside) return is_same_element(guard, borrower, element);
    return relocate(borrower, element + guard.words[detail]), true;
}

}  // namespace bindsmith
