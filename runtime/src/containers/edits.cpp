// Changes a sequence. Whatever can fail or run Python code happens before the first element moves, or after the last.
#include "containers/element_views.hpp"
#include "containers/protocols.hpp"

namespace bindsmith::containers {
namespace {

bool is_trivial(const Element &element) { return element.flags & Element::trivial; }
bool moves_as_bytes(const Access &sequence) {
    return sequence.is(Container::contiguous) && is_trivial(sequence.element());
}
char *first_byte(const Access &sequence) { return static_cast<char *>(const_cast<void *>(sequence.span().data)); }

// Moves or copies the element to the end of the batch.
void take_element(const Access &sequence, Size index, Batch &taken) {
    Reached found = sequence.at(sequence.span(), index, taken.place());
    if (!taken.adopt(found)) taken.add_moved(found.element);
}

void put_element(const Access &sequence, Size index, void *from, Batch &dropped) {
    if (sequence.table.set) return sequence.table.set(sequence.object, index, from);
    Reached found = sequence.at(sequence.span(), index, dropped.place());
    if (dropped.adopt(found) || found.readonly)
        fail(PyExc_TypeError, "this element of %s is read-only", sequence.type.name);
    overwrite(sequence.element(index), found.element, from, dropped);
}

void push(const Access &sequence, void *from) {
    if (sequence.table.append) sequence.table.append(sequence.object, from);
    else sequence.table.insert(sequence.object, sequence.size(), from);
}

void truncate(const Access &sequence, Size size, Size wanted) {
    const Container &table = sequence.table;
    if (size == wanted) return;
    if (table.resize) table.resize(sequence.object, wanted);
    else if (table.erase) table.erase(sequence.object, wanted, size - wanted);
    else
        while (table.pop && size-- > wanted) table.pop(sequence.object);
}

// With only `append` and `pop`, the elements from `start` are rotated so that the one at `middle` comes first.
void rotate(const Access &sequence, Size start, Size middle, Size size) {
    if (start == middle || middle == size) return;
    Size count = size - start;
    Batch taken(sequence.element(), count), dropped(sequence.element(), count + 1);
    for (Size i = start; i < size; ++i) take_element(sequence, i, taken);
    for (Size i = 0; i < count; ++i) put_element(sequence, start + i, taken[(middle - start + i) % count], dropped);
}

void insert_elements(const Access &sequence, Size size, Size start, Batch &added, Size first, Size count) {
    const Container &table = sequence.table;
    if (moves_as_bytes(sequence)) {
        if (table.resize && count > 1) table.resize(sequence.object, size + count);
        else
            for (Size i = 0; i < count; ++i) push(sequence, added[first + i]);
        Size step = added.element.size;
        char *place = first_byte(sequence) + start * step;
        std::memmove(place + count * step, place, (size - start) * step);
        std::memcpy(place, added[first], count * step);
    } else if (table.insert && start < size) {
        for (Size i = 0; i < count; ++i) table.insert(sequence.object, start + i, added[first + i]);
    } else {
        try {
            for (Size i = 0; i < count; ++i) push(sequence, added[first + i]);
            rotate(sequence, start, size, size + count);
        } catch (...) {
            truncate(sequence, sequence.size(), size);
            throw;
        }
    }
}

void remove_elements(const Access &sequence, Size size, Size start, Size count, Batch &dropped) {
    if (moves_as_bytes(sequence)) {
        Size step = dropped.element.size;
        char *place = first_byte(sequence) + start * step;
        std::memmove(place, place + count * step, (size - start - count) * step);
        return truncate(sequence, size, size - count);
    }
    bool is_quick = !sequence.table.each || count == 1;
    for (Size i = 0; is_quick && can_move(dropped.element) && !is_trivial(dropped.element) && i < count; ++i)
        take_element(sequence, start + i, dropped);
    if (sequence.table.erase) return sequence.table.erase(sequence.object, start, count);
    rotate(sequence, start, start + count, size);
    truncate(sequence, size, size - count);
}

void check_resizable(const Access &sequence, Size size, Size start, Size removed, Size count) {
    const Container &table = sequence.table;
    bool can_grow = table.append || table.insert;
    bool can_shrink = (table.pop || table.erase) && !sequence.is(Container::constant);
    if (sequence.is(Container::fixed) || !can_grow)
        fail(PyExc_ValueError, "the size of %s cannot change", sequence.type.name);
    if (!can_shrink && (removed || start < size)) fail(PyExc_TypeError, "%s only grows at its end", sequence.type.name);
    before_resize(sequence.object, 1);
    if (table.limit && count > removed) check_room(size - removed + count, table.limit(sequence.object));
}

// Calls `visit(element)` for those of the range that lie in the container.
template <class Visit> void for_each_element(const Access &sequence, Size start, Size count, const Visit &visit) {
    Size index = 0;
    if (sequence.table.each)
        return for_each_entry(sequence, [&](void *element, void *) {
            if (index - start < count) visit(element);
            return ++index < start + count;
        });
    for (Span span = sequence.span(); index < count; ++index) {
        Batch copy(sequence.element(start + index), 1);
        if (Reached found = sequence.at(span, start + index, copy.place()); !copy.adopt(found)) visit(found.element);
    }
}

}  // namespace

void splice(const Access &sequence, Size start, Size removed, Batch &added, Size first, Size count) {
    const Element &type = added.element;
    Object *self = sequence.wrapper.self;
    Span before = sequence.span();
    FollowingViews views(sequence);
    if (removed != count) check_resizable(sequence, before.size, start, removed, count);
    if (!common->exports.empty() && !is_trivial(type))
        for_each_element(sequence, start, removed, [&](void *element) { refuse_if_in_use(element, type.size); });
    views.release(start, removed);
    notice_resizing(sequence, before.size);
    if (!is_number(type)) {
        if (removed == 1)
            for_each_element(sequence, start, 1, [&](void *element) { release_element(sequence, type, element); });
        else if (removed) release_elements(sequence, start, removed);
        if (start < before.size) release_unguarded(sequence, start, removed, removed == count);
    }
    std::vector<Ref> unlinked;
    if (type.flags & Element::holds) {
        for (Size i = 0; i < count; ++i) link_element(self, sequence.object, added, first + i);
        for_each_element(sequence, start, removed, [&](void *element) {
            unlinked.push_back(unlink_element(self, sequence.object, type, element));
        });
    }

    Batch dropped(type, is_trivial(type) ? 1 : removed + 1);
    Size kept = std::min(removed, count);
    if (moves_as_bytes(sequence)) {
        if (kept) std::memmove(first_byte(sequence) + start * type.size, added[first], kept * type.size);
    } else {
        for (Size i = 0; i < kept; ++i) put_element(sequence, start + i, added[first + i], dropped);
    }
    if (removed == count) return note_change(sequence, 1);
    if (count > removed) insert_elements(sequence, before.size, start + kept, added, first + kept, count - kept);
    else remove_elements(sequence, before.size, start + kept, removed - kept, dropped);

    views.renumber([&](Size index) { return index < start ? index : index + count - removed; });
    if (!sequence.wrapper.extras) return;
    Span after = sequence.span();
    note_change(sequence, structural);
    sequence.wrapper.extras->known_size = after.size;
    struct Shift {
        Size from, by;
    } shift{start + removed, count - removed};
    if (shift.from < before.size || after.data != before.data)
        renumber(
            sequence,
            [](const void *context, Size index) {
                auto &shift = *static_cast<const Shift *>(context);
                return index < shift.from ? index : index + shift.by;
            },
            &shift);
}

void erase(const Access &sequence, Size start, Size count) {
    // Only containers of numbers have `resize`, and there are no references to a number that would need updating.
    if (sequence.table.resize && common->exports.empty() && start + count == sequence.size())
        return sequence.table.resize(sequence.object, start), note_change(sequence, structural);
    Batch nothing(sequence.element(), Size{0});
    splice(sequence, start, count, nothing, 0, 0);
}

void permute(const Access &sequence, const std::vector<Size> &order) {
    const Element &type = sequence.element();
    Size size = order.size();
    FollowingViews views(sequence);
    if (!is_trivial(type)) before_resize(sequence.object, 1);
    notice_resizing(sequence, size);
    Batch taken(type, size), dropped(type, is_trivial(type) ? 1 : size + 1);
    if (sequence.table.each) {
        Size index = 0;
        notice_resizing(sequence, unknown);  // the references into a linked list are too slow to follow
        for_each_element(sequence, 0, size, [&](void *element) { taken.add_moved(element); });
        for_each_element(sequence, 0, size,
                         [&](void *element) { overwrite(type, element, taken[order[index++]], dropped); });
    } else {
        for (Size i = 0; i < size; ++i) take_element(sequence, i, taken);
        for (Size i = 0; i < size; ++i) put_element(sequence, i, taken[order[i]], dropped);
    }
    note_change(sequence, structural);
    if (!sequence.wrapper.dependents()) return;
    std::vector<Size> places(size);
    for (Size i = 0; i < size; ++i) places[order[i]] = i;
    views.renumber([&](Size index) { return places[index]; });
    renumber(
        sequence, [](const void *places, Size index) { return static_cast<const Size *>(places)[index]; },
        places.data());
}

}  // namespace bindsmith::containers
