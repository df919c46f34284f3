// References to elements. They follow their element when Python moves it, and raise when they cannot be sure.
#include "access.hpp"

namespace bindsmith::containers {
namespace {

// What a Guard's three words mean. The first says which of these it is.
enum Relation : Size {
    inside,   // the borrower lies in the element, at the offset `detail`
    pointee,  // the element is a smart pointer, whose bits are `detail`
    beside,   // the borrower depends on the element in some other way, and the element is at `detail`
    coarse,   // it depends on the whole container: `place` is its version and size, and `detail` its storage
};
constexpr Size relation = 0, place = 1, detail = 2;

constexpr Size longest_walk = 1024;  // a linked list's further elements are checked by its size alone
constexpr Size longest_scan = 32;    // among more references, the one to an element is looked up by its address

Access access_of(const Guard &guard) { return {*guard.slot, *guard.type, *guard.type->container, guard.container}; }

void fingerprint(const Access &container, Size (&words)[3]) {
    Span span = container.span();
    words[place] = extras_of(container.slot).version * 0x9E3779B97F4A7C15 + span.size;
    words[detail] = reinterpret_cast<Size>(span.data);
}

// Only an element that lies in its container has references, so no copy is made here.
void *locate_element(const Guard &guard) {
    Access container = access_of(guard);
    Size where = guard.words[place];
    if (container.table.find) {
        void *key = reinterpret_cast<void *>(where);
        return container.table.count(container.object, key) ? container.table.find(container.object, key, nullptr).element : nullptr;
    }
    Span span = container.span();
    return span.size == container.slot.extras->known_size && where < span.size ? container.at(span, where, nullptr).element : nullptr;
}

Guard *element_guard(const Edge &edge, const Slot &container) {
    Extras *extras = edge.is_link ? nullptr : edge.source->extras;
    bool is_ours = extras && extras->guard.type && extras->guard.slot == &container && Py_REFCNT(edge.source->self) > 0;
    return is_ours && extras->guard.words[relation] != coarse ? &extras->guard : nullptr;
}

// The wrappers are held, since acting on one changes the list that they are in.
template <class Chosen> std::vector<Ref> references(const Access &container, const Chosen &chosen) {
    std::vector<Ref> found;
    for (Edge *edge = container.slot.dependents; edge; edge = edge->next)
        if (Guard *guard = element_guard(*edge, container.slot); guard && chosen(*guard)) found.emplace_back(Py_NewRef(edge->source->self));
    return found;
}

void take_parts(Slot &anchor, const Element &type, void *element) {
    std::vector<Ref> parts;
    for (Edge *edge = anchor.dependents; edge; edge = edge->next)
        if (!edge->is_link && Py_REFCNT(edge->source->self) > 0) parts.emplace_back(Py_NewRef(edge->source->self));
    for (Object *self : parts) {
        Slot &part = *slot_of(self);
        if (part.record->type == state->address_class) take_parts(part, type, element);
        else if (static_cast<Size>(static_cast<char *>(part.value) - static_cast<char *>(element)) < type.size) take_over(part);
    }
}

void release_reference(const Access &container, const Element &type, Slot &reference) {
    Guard &guard = reference.extras->guard;
    if (!guard.type || !is_usable(reference)) return;
    void *element = locate_element(guard);
    if (guard.words[relation] == inside) return take_over(reference);
    if (guard.words[relation] == pointee) {
        guard.type = nullptr;
        Ref owner(lend_element(container, type, element, Giving::moved, 0));  // the same wrapper, now owning
        if (reference.flags & Slot::owning) return;
    }
    take_parts(reference, type, element);
    expire(reference);
}

void hold_key(const Access &container, Batch &key) {
    Value held{};
    void *place_of_key = room(held, key.call, key.element.size, key.element.align);
    move_element(key.element, place_of_key, key[0]);
    const Class *type = class_of(key.element);
    occupy(held, type ? type->lifecycle.destruct : key.element.destruct);
    if (!key.sources.empty()) set_source(*storage_of(held.source), key.sources[0]);
    for (Edge *edge = container.slot.dependents; edge; edge = edge->next) {  // the newest come first
        Guard *guard = element_guard(*edge, container.slot);
        if (!guard || guard->words[place] != reinterpret_cast<Size>(key[0])) break;
        guard->words[place] = reinterpret_cast<Size>(place_of_key);
        add_link(*edge->source, held.source);
    }
}

}  // namespace

Object *lend_element(const Access &container, const Element &type, void *element, Giving giving, Size where, Batch *key) {
    bool is_copy = giving == Giving::moved || (giving == Giving::copy && !(type.flags & Element::consumes));
    Lending lending{&container.slot, &type, element, where, is_copy, false};
    struct Lent {
        Lending *outer;
        ~Lent() { common->lending = outer; }
    } lent{std::exchange(common->lending, &lending)};
    Call call(container.slot.self);
    Ref given(give_element(call, type, element, giving));
    if (key && lending.was_guarded) hold_key(container, *key);
    if (type.flags & Element::holds) share_element_link(container.slot.self, container.object, type, element, given);
    return given.release();
}

Object *get_item(const Access &container, const Span &span, Size index) {
    const Element &type = container.element(index);
    if (!container.table.at && is_number(type)) return read_number(*type.layout, container.at(span, index, nullptr).element);
    Batch copy(type, Size(container.table.at != nullptr));
    Found found = container.at(span, index, copy.place());
    if (!found.element) fail(PyExc_IndexError, "%s index out of range", container.type.name);
    if (container.table.at && copy.adopt(found)) return lend_element(container, type, found.element, Giving::moved, index);
    notice_resizing(container, span.size);
    Giving giving = giving_for(type, found.readonly || container.is(Container::constant), container.is_readonly());
    return lend_element(container, type, found.element, giving, index);
}

void notice_resizing(const Access &container, Size size) {
    Extras *extras = container.slot.extras;
    if (!extras || extras->known_size == size) return;
    extras->known_size = size;
    for (Object *stale : references(container, [](Guard &) { return true; })) expire(*slot_of(stale));
}

void release_element(const Access &container, const Element &type, void *element) {
    std::vector<Ref> found;
    Size scanned = 0;
    for (Edge *edge = container.slot.dependents; edge; edge = edge->next) {
        Guard *guard = element_guard(*edge, container.slot);
        if (!guard) continue;
        Slot *reference = edge->source;
        bool by_address = ++scanned > longest_scan && *reference->record->type->cpp == *type.cpp;
        if (by_address) reference = find_wrapper(*reference->record, element);
        if (by_address ? reference && reference->extras && reference->extras->guard.slot == &container.slot : locate_element(*guard) == element)
            found.emplace_back(Py_NewRef(reference->self));
        if (by_address) break;
    }
    for (Object *reference : found) release_reference(container, type, *slot_of(reference));
}

void release_elements(const Access &container, Size first, Size count) {
    auto is_leaving = [&](Guard &guard) { return guard.words[place] - first < count; };
    for (Object *self : references(container, is_leaving)) {
        Slot &reference = *slot_of(self);
        release_reference(container, container.element(reference.extras->guard.words[place]), reference);
    }
}

void renumber(const Access &container, Size (*to)(const void *, Size), const void *context) {
    auto move = [&](Guard &guard) { return guard.words[place] = to(context, guard.words[place]), true; };
    for (Object *self : references(container, move)) is_usable(*slot_of(self));
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

bool guard_borrower(Guard &guard) {
    Access container = access_of(guard);
    const Container &table = container.table;
    if (!table.span || table.flags & Container::view) return false;
    Lending *lending = common->lending && common->lending->container == guard.slot ? common->lending : nullptr;
    if (!lending) {
        // What a class of no listed kind returns need not be an element at all.
        Span span = table.hooks.family == Family::members && table.flags & Container::contiguous ? container.span() : Span{};
        Size offset = static_cast<const char *>(guard.element) - static_cast<const char *>(span.data);
        if (table.hooks.family == Family::members && (!span.data || offset >= span.size * container.element().size)) return false;
        if (table.flags & Container::fixed) return false;
        guard.words[relation] = coarse;
        return fingerprint(container, guard.words), true;
    }
    const Element &type = *lending->type;
    Size offset = static_cast<const char *>(guard.element) - static_cast<char *>(lending->element);
    constexpr unsigned raw = Element::trivial | Element::holds;
    bool is_raw_pointer = (type.flags & raw) == raw && type.size == sizeof(void *);
    if (lending->is_copy || !guard.element || (is_raw_pointer && offset >= type.size)) return false;
    if (table.hooks.family == Family::set || (!table.find && (table.hooks.family == Family::map || table.flags & Container::constant))) {
        guard.words[relation] = coarse;
        return fingerprint(container, guard.words), true;
    }
    lending->was_guarded = true;
    extras_of(container.slot).known_size = container.size();
    guard.words[place] = lending->place;
    if (offset < type.size) guard.words[relation] = inside, guard.words[detail] = offset;
    else if (type.size == sizeof(void *) && type.flags & Element::consumes) guard.words[relation] = pointee, guard.words[detail] = *static_cast<Size *>(lending->element);
    else guard.words[relation] = beside, guard.words[detail] = reinterpret_cast<Size>(lending->element);
    return true;
}

bool is_borrower_current(Guard &guard, Slot &borrower) {
    Access container = access_of(guard);
    if (guard.words[relation] == coarse) {
        Size now[3];
        fingerprint(container, now);
        return now[place] == guard.words[place] && now[detail] == guard.words[detail];
    }
    if (container.table.each && !container.table.find && guard.words[place] > longest_walk)
        return container.size() == container.slot.extras->known_size;
    char *element = static_cast<char *>(locate_element(guard));
    if (!element) return false;
    if (guard.words[relation] == pointee) return *reinterpret_cast<Size *>(element) == guard.words[detail];
    if (guard.words[relation] == beside) return reinterpret_cast<Size>(element) == guard.words[detail];
    return relocate(borrower, element + guard.words[detail]), true;
}

}  // namespace bindsmith
