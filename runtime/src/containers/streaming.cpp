// Lets go of the buffers that a prebuilt call might have stored, once it is plain that nothing points into them.
//
// No header tells `write(handle, data, size)` from `set_input(handle, data, size)`, so each buffer is kept at first.
// When they amount to a good part of the process, its memory is searched for pointers, as a conservative collector does.
// A stale pointer keeps whatever comes to lie at its address, so the runtime leaves few.
#include "containers/storage.hpp"
#include "platform/memory_in_use.hpp"

namespace bindsmith::containers {
namespace {

constexpr Size bytes_per_link = 1 << 10, fewest_streamed_bytes = 16 << 20;

// Ranges of disguised addresses, with their ends. They may overlap.
class Ranges {
public:
    void add(const void *start, Size size) { all.push_back({Size(disguised(start)), Size(disguised(start)) + size}); }
    void sort() {
        std::qsort(all.data(), all.size(), sizeof(Range), [](const void *a, const void *b) {
            return (read_as<Size>(a) > read_as<Size>(b)) - (read_as<Size>(a) < read_as<Size>(b));
        });
        Size furthest = 0;
        for (Range &range : all) range.furthest = furthest = std::max(furthest, range.end);
    }
    bool is_empty() const { return all.empty(); }
    Size lowest() const { return disguised(all.front().start); }
    Size highest() const { return disguised(all.back().furthest); }

    struct Range {
        Size start, end, furthest = 0;  // the last is the highest end so far
        bool is_marked = false;
    };
    // The last to start at or before the address; null if it is in none.
    Range *find(Size address) {
        auto is_before = [](Size place, const Range &range) { return place < range.start; };
        auto after = std::upper_bound(all.begin(), all.end(), address = disguised(address), is_before);
        return after != all.begin() && address <= after[-1].furthest ? &after[-1] : nullptr;
    }
    bool has_mark_in(Span span) {
        Range *each = find(Size(span.data)), *end = all.data() + all.size();
        for (; each != end && each->start <= Size(disguised(span.data)) + span.size; ++each)
            if (each->is_marked) return true;
        return false;
    }

private:
    std::vector<Range> all;
};

// The bytes of a link's target, unless they are anything but text or plain data.
Span bytes_of(Object *target) {
    if (PyBytes_Check(target)) return {PyBytes_AS_STRING(target), Size(PyBytes_GET_SIZE(target))};
    if (PyUnicode_Check(target)) {
        Py_ssize_t size = 0;
        const char *text = PyUnicode_AsUTF8AndSize(target, &size);
        return PyErr_Clear(), Span{text, text ? Size(size) : 0};
    }
    const Py_buffer *buffer = PyMemoryView_Check(target) ? PyMemoryView_GET_BUFFER(target) : nullptr;
    if (Storage *storage = storage_of(target)) {
        if (storage->keeper || storage->exported || storage->has_items || storage->array || storage->room) return {};
        if (storage->source) return bytes_of(storage->source);
        if (!storage->has_buffer) return {storage->tail<char>(), Size(Py_SIZE(target))};
        buffer = storage->tail<Py_buffer>();
    }
    return buffer ? Span{buffer->buf, Size(buffer->len)} : Span{};
}

// Python's own pointers to the bytes lie in the target, and in each object that it is a view of.
void add_python_places(Ranges &places, Object *target) {
    for (Ref each(Py_NewRef(target)); each && !wrapper_of(each);) {
        Storage *storage = storage_of(each);
        Size size = Py_TYPE(each.get())->tp_basicsize + (storage ? Py_SIZE(storage) : 0);
        places.add(each.get(), size - 1);
        if (storage && storage->foreign)
            for (const FieldBlock &block : *storage->foreign) places.add(&block, sizeof block - 1);
        if (PyMemoryView_Check(each))
            places.add(reinterpret_cast<PyMemoryViewObject *>(each.get())->mbuf, sizeof(_PyManagedBufferObject) - 1);
        if (!storage) each = viewed_by(each);
        else each = Ref(Py_XNewRef(storage->has_buffer ? storage->tail<Py_buffer>()->obj : storage->source));
    }
}

// Calls `visit(link, bytes)`.
template <class Visit> void for_each_presumed_link(const Visit &visit) {
    for (const void *keeper : graph->streaming.keepers)
        for (auto &[key, edge] : *static_cast<const Node *>(keeper)->links()) {
            if (key.number != presumed_link) continue;
            bool is_function = PyCallable_Check(edge.target());  // of which C has only the address
            Span bytes = is_function ? Span{disguised(key.address), 0} : bytes_of(edge.target());
            if (bytes.data && offset_in(bytes.data, disguised(key.address)) <= bytes.size) visit(edge, bytes);
        }
}

// Returns how many bytes it has searched, or zero if that could not be done.
Size mark_buffers_in_use(Ranges &buffers) {
    Ranges own_places;
    for_each_presumed_link([&](const Edge &link, Span bytes) {
        buffers.add(bytes.data, bytes.size);
        add_python_places(own_places, link.target());
    });
    if (buffers.is_empty()) return fewest_streamed_bytes;
    buffers.sort(), own_places.sort();
    return MemoryInUse().find(buffers.lowest(), buffers.highest(), [&](Size where, Size address) {
        Ranges::Range *range = buffers.find(address);
        if (!range || range->is_marked) return;
        // Many a number looks like a pointer when it is read askew, so a packed structure must point at the start.
        bool counts = where % sizeof address == 0 || range->start == Size(disguised(reinterpret_cast<void *>(address)));
        range->is_marked = counts && !own_places.find(where) && !is_in_free_chunk(where);
    });
}

[[gnu::cold]] void drop_unused_buffers() {
    Ranges buffers;
    Size searched = mark_buffers_in_use(buffers);
    graph->streaming.bytes = 0;
    graph->streaming.allowance = searched ? searched / 4 : ~Size{0};
    if (!searched) return;
    struct Unused {
        Node *keeper;
        LinkKey key;
        Ref target;  // whose end may run code that ends a keeper
    };
    std::forward_list<Unused> unused;
    for_each_presumed_link([&](const Edge &link, Span bytes) {
        bool is_missed = !buffers.has_mark_in(bytes);
        bool was_missed = std::exchange(link.was_missed, is_missed);
        // Once is not enough: a thread may have had the pointer in a register, or have moved it past the search.
        if (is_missed && was_missed)
            unused.push_front({&link.source(), link.key(), Ref(Py_NewRef(link.target()))});
    });
    for (Unused &each : unused) graph->remove_link(*each.keeper, each.key);
}

}  // namespace
}  // namespace bindsmith::containers

namespace bindsmith {

void note_streamed(Size bytes) {
    Graph::Streaming &streaming = graph->streaming;
    streaming.bytes += bytes + containers::bytes_per_link;
    if (streaming.bytes > std::max(streaming.allowance, containers::fewest_streamed_bytes) && !PyErr_Occurred())
        containers::drop_unused_buffers();
}

}  // namespace bindsmith
