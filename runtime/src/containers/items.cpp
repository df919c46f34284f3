// Reads, writes and appends one element of a sequence.
#include "containers/protocols.hpp"
#include "lifetimes/at_home.hpp"

namespace bindsmith::containers {
namespace {

// Numbers in contiguous storage need no guard and cannot fail.
[[gnu::always_inline]] inline bool has_plain_numbers(const Access &sequence) {
    return !sequence.table.at && is_number(sequence.element());
}

[[gnu::always_inline]] inline Object *read_number(const Access &numbers, const Span &span, Size index) {
    return read_common_number(*numbers.element().layout, numbers.at(span, index, nullptr).element);
}

[[gnu::always_inline]] inline bool write_number(const Access &numbers, const Span &span, Size index, Object *value) {
    return pack_one(*numbers.element().layout, numbers.at(span, index, nullptr).element, value);
}

[[gnu::always_inline]] inline Object *quick_item(const Access &sequence, const Span &span, Size index) {
    if (BINDSMITH_UNLIKELY(!has_plain_numbers(sequence))) return get_item(sequence, span, index);
    return read_number(sequence, span, index);
}

// As use_at_home, for a sequence of such numbers.
template <class Use> [[gnu::always_inline]] inline auto use_numbers(Object *const &self, bool changes, const Use &use) {
    return use_at_home(self, [&](Wrapper &wrapper) -> decltype(use(std::declval<Access>())) {
        const Container *table = wrapper.type().container;
        if (!table || table->hooks.family != Family::sequence || !wrapper.ready_object(changes)) return {};
        Access sequence{wrapper, wrapper.type(), *table, wrapper.object()};
        if (!has_plain_numbers(sequence) || (changes && sequence.is(Container::constant))) return {};
        return use(sequence);
    });
}

// Null if it is out of range.
[[gnu::always_inline]] inline Object *read_if_within(const Access &numbers, Size index) {
    Span span = numbers.span();
    return index < span.size ? read_number(numbers, span, index) : nullptr;
}

[[gnu::always_inline]] inline bool append_number(const Access &sequence, Object *value) {
    const Element &type = sequence.element();
    alignas(16) char number[16];
    bool is_exported = !common->exports.empty() && common->exports.count(sequence.object);
    bool is_easy = is_number(type) && sequence.table.append && !sequence.table.limit && !is_exported;
    if (!is_easy || !pack_one(*type.layout, number, value)) return false;
    return sequence.table.append(sequence.object, number), note_change(sequence, structural), true;
}

struct IndexIterator {
    PyObject_HEAD Object *sequence;  // null at the end
    Size index;
    Family family;
};

Object *next_by_index(Object *self) {
    auto &iterator = *reinterpret_cast<IndexIterator *>(self);
    auto advance = [&](const Access &sequence) {
        Object *number = read_if_within(sequence, iterator.index);
        return iterator.index += number != nullptr, number;
    };
    if (Object *number = use_numbers(iterator.sequence, false, advance)) return number;
    return catching([&]() -> Object * {
        await_turn_of(iterator.sequence);
        if (!iterator.sequence) return nullptr;
        Access sequence = access(iterator.sequence, iterator.family);
        Span span = sequence.span();
        if (BINDSMITH_LIKELY(iterator.index < span.size)) return quick_item(sequence, span, iterator.index++);
        Py_CLEAR(iterator.sequence);
        return nullptr;
    });
}

[[gnu::noinline]] void append_any(Object *self, Object *value) {
    Batch batch(access(self, Family::sequence, true).element(), 1);
    batch.add(value);
    Access sequence = access(self, Family::sequence, true);
    splice(sequence, sequence.size(), 0, batch, 0, 1);
}

}  // namespace

Size within(const Access &sequence, Py_ssize_t index, Size size) {
    Size position = index < 0 ? index + size : index;
    if (position >= size)
        fail(PyExc_IndexError, "index %zd is out of range for %s of size %zu", index, sequence.type.name, size);
    return position;
}

Object *read_item(Object *self, Object *key) {
    long long index;
    bool is_small = PyLong_CheckExact(key) && read_small_int(key, index);
    auto read = [&](const Access &sequence) { return is_small ? read_if_within(sequence, index) : nullptr; };
    if (Object *number = use_numbers(self, false, read)) return number;
    return catching([&] {
        if (BINDSMITH_UNLIKELY(!is_small)) return PySlice_Check(key) ? get_slice(self, key) : item_at(self, to_index(key));
        Access sequence = access(self, Family::sequence);
        Span span = sequence.span();
        return quick_item(sequence, span,
                          BINDSMITH_LIKELY(Size(index) < span.size) ? index : within(sequence, index, span.size));
    });
}

void assign_item(Object *self, Py_ssize_t index, Object *value) {
    Access before = changeable(self);
    Size position = within(before, index, before.size());
    if (has_plain_numbers(before) && write_number(before, before.span(), position, value)) return;
    // `v[i] += x` assigns the element to itself.
    if (Wrapper *given = wrapper_of(value); given && given->is_guarded_by(before.wrapper))
        if (Ref(item_at(self, index)).get() == value) return;
    Batch batch(before.element(position), 1);
    batch.add(value);
    Access sequence = changeable(self);
    splice(sequence, within(sequence, index, sequence.size()), 1, batch, 0, 1);
}

int write_item(Object *self, Object *key, Object *value) {
    auto write = [&](const Access &sequence) {
        long long index;
        Span span = sequence.span();
        return value && PyLong_CheckExact(key) && read_small_int(key, index) && Size(index) < span.size &&
               write_number(sequence, span, index, value);
    };
    if (use_numbers(self, true, write)) return 0;
    return editing([&] {
        if (PySlice_Check(key)) {
            Py_ssize_t start, stop, step;
            check(PySlice_Unpack(key, &start, &stop, &step));
            return assign_slice(self, start, stop, step, value), 0;
        }
        Py_ssize_t index = to_index(key);
        if (value) return assign_item(self, index, value), 0;
        Access sequence = changeable(self);
        if (sequence.is(Container::fixed)) fail(PyExc_TypeError, "the size of %s cannot change", sequence.type.name);
        return erase(sequence, within(sequence, index, sequence.size()), 1), 0;
    });
}

Object *append_item(Object *self, Object *value) {
    auto append = [&](const Access &sequence) {
        try {
            return append_number(sequence, value);
        } catch (const std::exception &) {
            return false;  // the next try reports it
        }
    };
    bool is_done = use_numbers(self, true, append);
    if (is_done && !globals->has_pending_work) return Py_NewRef(Py_None);
    return editing([&] {
        if (!is_done && !append_number(access(self, Family::sequence, true), value)) append_any(self, value);
        return Py_NewRef(Py_None);
    });
}

Py_ssize_t sequence_length(Object *self) {
    if (Size size = use_numbers(self, false, [](const Access &sequence) { return sequence.size(); })) return size;
    return length_slot<Family::sequence>(self);
}

Object *iterate_by_index(Object *self, Family family) {
    static PyTypeObject *const type =
        holder_type<IndexIterator, &IndexIterator::sequence>("cxx.SequenceIterator", next_by_index);
    auto &iterator = new_object<IndexIterator>(type);
    iterator.sequence = Py_NewRef(self), iterator.family = family;
    return as_object(&iterator);
}

}  // namespace bindsmith::containers
