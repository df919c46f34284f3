// Iteration, length and buffers for classes that are no known kind of container.
#include "containers/protocols.hpp"
#include "objects/identity.hpp"

namespace bindsmith::containers::range {
namespace {

constexpr Family family = Family::members;

struct WalkIterator {
    PyObject_HEAD Object *range;
    const Walker *walker;
    void *walk;  // null before it starts and after it ends
    void *object;
    Size size;
    bool is_behind;  // it has yet to step past the element that it last gave
    // An iterator that only goes forward may have all its elements in one place, until two are seen to lie apart.
    enum class Places : unsigned char { unknown, one, many } places;
    ClassRecord *last_record;
    void *last_element;
    Watchpoint cursors[8];

    // The iterators' members are not known one by one, so each word counts as a pointer.
    void watch_cursors() {
        for (Size i = 0; i < std::min(walker->size / sizeof(void *), std::size(cursors)); ++i)
            if (auto *word = read_as<const void *>(walk, i); word != cursors[i].address() || cursors[i].is_tripped())
                cursors[i].set(word, Watchpoint::Role::cursor);
    }
    bool is_dangling() const {
        return std::any_of(std::begin(cursors), std::end(cursors), [](auto &cursor) { return cursor.is_tripped(); });
    }
    void stop() {
        for (Watchpoint &cursor : cursors) cursor.clear();
        if (!walk) return;
        walker->destruct(walk);
        ::operator delete(std::exchange(walk, nullptr), std::align_val_t(walker->align));
    }
    ~WalkIterator() { stop(); }
};

// Stepping before the element is given lets the loop's body remove that element.
Object *next(Object *self) {
    auto &iterator = *reinterpret_cast<WalkIterator *>(self);
    return catching([&]() -> Object * {
        await_turn_of(iterator.range);
        if (!iterator.walk) return nullptr;
        Access range = access(iterator.range, family);
        const Walker &walker = *iterator.walker;
        if (range.object != iterator.object || (range.table.span && range.size() != iterator.size))
            fail(PyExc_RuntimeError, "%s changed during iteration", range.type.name);
        if (iterator.is_dangling())
            fail(PyExc_ValueError, "this iterator is no longer valid: %s has freed its element", range.type.name);
        using Places = WalkIterator::Places;
        std::optional<Overwriting> step;
        void *last = iterator.places == Places::many ? nullptr : iterator.last_element;
        if (last) step.emplace(find_wrapper(*iterator.last_record, last));
        bool is_done = range.run([&] {
            if (std::exchange(iterator.is_behind, false)) walker.advance(iterator.walk);
            return walker.done(iterator.walk);
        });
        if (step && iterator.places == Places::one) step->end(true);
        if (is_done) return step.reset(), iterator.stop(), nullptr;
        Call call(iterator.range);
        Ref item = checked(walker.give(call, iterator.walk, range.is_readonly()));
        if (walker.looks_ahead) {
            range.run([&] { walker.advance(iterator.walk); });
        } else if (iterator.is_behind = true;
                   Wrapper *given = iterator.places == Places::many ? nullptr : wrapper_of(item)) {
            bool is_same = given->object() == last;
            if (last || given->is_root()) iterator.places = is_same ? Places::one : Places::many;
            iterator.last_record = given->record, iterator.last_element = given->object();
            if (step && step->end(is_same)) item = checked(walker.give(call, iterator.walk, range.is_readonly()));
        }
        iterator.watch_cursors();
        return item.release();
    });
}

Object *iterate(Object *self) {
    return catching([&] {
        static PyTypeObject *const type = holder_type<WalkIterator, &WalkIterator::range>("cxx.RangeIterator", next);
        const Container &table = access(self, family).table;
        const Walker *walker = table.walker;
        if (!walker && !table.at) fail(PyExc_TypeError, "this %s is not iterable", Py_TYPE(self)->tp_name);
        if (!walker) return iterate_by_index(self, family);
        auto &iterator = new_object<WalkIterator>(type);
        Ref held(as_object(&iterator));
        Access range = access(self, family);
        iterator.range = Py_NewRef(self), iterator.walker = walker, iterator.object = range.object;
        iterator.size = range.table.span ? range.size() : 0;
        void *walk = ::operator new(walker->size, std::align_val_t(walker->align));
        try {
            range.run([&] { walker->start(std::memset(walk, 0, walker->size), range.object); });
        } catch (...) {
            ::operator delete(walk, std::align_val_t(walker->align));
            throw;
        }
        iterator.walk = walk;
        iterator.watch_cursors();
        return held.release();
    });
}

}  // namespace
}  // namespace bindsmith::containers::range

namespace bindsmith {
using namespace containers;

void prepare_members(Class &type) {
    static PyType_Slot iterable[] = {{Py_tp_iter, as_slot(range::iterate)}, {}};
    static PyType_Slot sized[] = {{Py_sq_length, as_slot(length_slot<Family::members>)}, {}};
    static PyType_Slot buffer[] = {
        {Py_bf_getbuffer, as_slot(buffer_slot<Family::members>)}, {Py_bf_releasebuffer, as_slot(release_array)}, {}};
    const Container &table = *type.container;
    if (table.walker || table.at) add_slots(type, iterable);
    if (!(table.flags & Container::unsized)) add_slots(type, sized);
    if (table.flags & Container::contiguous) add_slots(type, buffer);
}

}  // namespace bindsmith
