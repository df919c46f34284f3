// Room to spare after an array, for C++ that may reach further through it than anything checks.
#include <algorithm>

#include "bindsmith/arguments.hpp"
#include "containers/storage.hpp"
#include "lifetimes/effects.hpp"

namespace bindsmith {
using namespace containers;

namespace {

constexpr Size spare_bytes = 64 << 20;  // calloc maps so large a block, and only the pages in use cost memory
constexpr Size front_bytes = 1 << 20;   // before the copy, for a negative index or stride
constexpr Size longest_reused = 1 << 20;  // a longer copy gets a block of its own
constexpr Size kept_alignment = 4096;     // a copy lies where its original does within so many bytes
constexpr unsigned char mark = 0xa5;
// A function may read one pixel of an image in each call. So it gets copies of long buffers only up to a total.
constexpr Size longest_short = 64 << 10, long_allowance = 256 << 20;

// The runtime lock guards these.
std::vector<void *> &zeroed_blocks = *new std::vector<void *>;
auto &long_totals = *new std::vector<std::pair<const Overload *, Size>>;

// Since the function last overran a buffer.
Size &long_total_of(const Overload *overload) {
    for (auto &[each, total] : long_totals)
        if (each == overload) return total;
    return long_totals.emplace_back(overload, 0).second;
}

struct Stretch {
    unsigned char *start, *end;

    bool meets(Stretch other) const { return !std::less<>()(end, other.start) && !std::less<>()(other.end, start); }
    void join(Stretch other) { start = std::min(start, other.start), end = std::max(end, other.end); }
    Size size() const { return end - start; }
};

Stretch stretch_at(void *start, Size size) {
    return {static_cast<unsigned char *>(start), static_cast<unsigned char *>(start) + size};
}

Stretch stretch_of(const Value &array) {
    return stretch_at(array.pointer, array.size * storage_of(array.source)->element_size);
}

// What it is a slice of, as a memoryview or NumPy tells.
Stretch whole_of(const Value &array, Stretch own) {
    ArrayMemory memory{array.source, 0};
    inspect_array(array, memory);
    Ref whole(Py_XNewRef(memory.owner));
    while (Ref outer = whole ? viewed_by(whole) : Ref()) {
        if (!PyObject_CheckBuffer(outer)) break;
        whole = std::move(outer);
    }
    Py_buffer buffer;
    if (whole && PyObject_CheckBuffer(whole) && !PyObject_GetBuffer(whole, &buffer, PyBUF_ANY_CONTIGUOUS)) {
        if (Stretch all = stretch_at(buffer.buf, buffer.len); all.meets(own)) own.join(all);
        PyBuffer_Release(&buffer);
    }
    return PyErr_Clear(), own;
}

// Carries over only what has changed since `before`: the other side may have been written too.
void carry_changes(const unsigned char *from, unsigned char *to, std::vector<unsigned char> &before) {
    unsigned char *old = before.data();
    for (Size at = 0, size = before.size(); at < size; at += sizeof(Size)) {
        if (size - at >= sizeof(Size)) {
            Size word = read_as<Size>(from + at), was = read_as<Size>(old + at);
            if (word == was) continue;
            if (read_as<Size>(to + at) == was) write_as(to + at, word), write_as(old + at, word);
            if (read_as<Size>(old + at) == word) continue;
        }
        for (Size i = at; i < std::min(size, at + sizeof(Size)); ++i)
            if (from[i] != old[i]) to[i] = old[i] = from[i];
    }
}

bool are_all(const unsigned char *start, Size size, unsigned char value) {
    return !size || (*start == value && !std::memcmp(start, start + 1, size - 1));
}

bool may_call_back(const Call &call) {
    Claims claims;
    for (unsigned i = 0; call.overload && i <= call.overload->arity; ++i)
        if (Object *source = call.values[i].source) claims.add(source);
    return claims.callable;
}

// Each callback compares the copy with its original, and one on a worker would not know of the copy.
bool is_worth_copying(Size bytes, const Call &call) {
    bool is_short = bytes <= longest_short;
    if ((!is_short || library.concurrency() == Concurrency::threads) && may_call_back(call)) return false;
    if (is_short) return true;
    Size &total = long_total_of(call.overload);
    return bytes <= long_allowance - total && (total += bytes, true);
}

// Zero if the array lacks nothing, or more than a block could make up for.
Size missing_bytes(const Value &array, Size element_size, long double needed) {
    bool fits = needed > array.size && needed * element_size <= spare_bytes;
    return fits && storage_of(array.source) ? (Size(needed) - array.size) * element_size : 0;
}

bool pad_with_zeros(Value &array, Call &call, Size element_size, Size padding) {
    Storage *storage = storage_of(array.source);
    if (!padding || !storage || storage->has_buffer || storage->exported) return false;
    Size bytes = array.size * element_size;
    char *padded = new_storage(array, call, bytes + padding).tail<char>();
    if (bytes) std::memcpy(padded, array.pointer, bytes);
    std::memset(padded + bytes, 0, padding);
    storage_of(array.source)->element_size = element_size;
    array.pointer = padded;
    return true;
}

}  // namespace

// A temporary of the call, so that it ends even if the call is abandoned without unwinding its thunk.
struct Room::Copy {
    Copy(Stretch copied, const Overload *overload) : overload(overload), original(copied.start), bytes(copied.size()) {
        bool reuses = bytes <= longest_reused && !zeroed_blocks.empty();
        Size block_size = front_bytes + std::max(bytes, longest_reused) + kept_alignment + spare_bytes;
        block = static_cast<unsigned char *>(reuses ? zeroed_blocks.back() : std::calloc(block_size, 1));
        if (!block) throw std::bad_alloc();
        if (reuses) zeroed_blocks.pop_back();
        place = block + front_bytes + offset_in(block, original) % kept_alignment;
        std::copy_n(original, bytes, place);
        outer = std::exchange(innermost, this);
        __atomic_store_n(&copy_count, copy_count + 1, __ATOMIC_RELAXED);
    }
    ~Copy() { end(); }

    bool has(const Value &array) const { return std::count(arrays, arrays + array_count, &array); }
    void add(Value &array) {
        array.pointer = place + offset_in(original, array.pointer);
        arrays[array_count++] = &array;
        if (array_count > 1) expect_writes();  // it may have no Room of its own to say so
    }
    void expect_writes() {
        if (before.empty()) before.assign(place, place + bytes);
    }
    // C++ may read up to a zero, as it does with text. So one comes first, unless the array ends with its own.
    void mark_ends(Size to_mark, Size element_size) {
        bool has_zero = bytes >= element_size && are_all(place + bytes - element_size, element_size, 0);
        if (!marked && !has_zero) terminator = element_size;
        std::memset(place - marked_bytes, mark, marked_bytes);
        std::memset(place + bytes + terminator, mark, marked = std::max(marked, to_mark));
    }
    void copy_back() { carry_changes(place, original, before); }
    void refresh() {
        if (before.empty()) std::copy_n(original, bytes, place);
        else carry_changes(original, place, before);
    }
    bool was_overrun() const {
        return !are_all(place + bytes, terminator, 0) || !are_all(place + bytes + terminator, marked, mark);
    }
    bool was_underrun() const { return marked && !are_all(place - marked_bytes, marked_bytes, mark); }
    void end() {
        if (!block) return;
        __atomic_store_n(&copy_count, copy_count - 1, __ATOMIC_RELAXED);
        innermost = outer;
        for (Size i = 0; i < array_count; ++i) arrays[i]->pointer = original + offset_in(place, arrays[i]->pointer);
        copy_back();
        bool is_spoilt = was_overrun() || was_underrun();
        if (is_spoilt) long_total_of(overload) = 0;
        if (bytes + marked > longest_reused || is_spoilt) return std::free(std::exchange(block, nullptr));
        std::memset(place - marked_bytes, 0, marked_bytes + bytes + terminator + marked);
        zeroed_blocks.push_back(std::exchange(block, nullptr));
    }

    static inline thread_local Copy *innermost = nullptr;  // of the call in progress
    static constexpr Size most_arrays = 8;
    const Overload *overload;
    unsigned char *original, *block, *place;
    Size bytes, terminator = 0, marked = 0, array_count = 0;
    Value *arrays[most_arrays];
    Copy *outer;
    std::vector<unsigned char> before;  // what both sides last had; empty if C++ only reads
};

// Slices of one array are copied together, since C++ may compare them, subtract them, or write one and read the other.
static Room::Copy *copy_with_relatives(Value &array, Call &call, Stretch copied, Room::Need need) {
    Value *relatives[Room::Copy::most_arrays] = {&array};
    Size count = 1;
    std::optional<Stretch> whole;
    for (unsigned i = 1; call.overload && i <= call.overload->arity; ++i) {
        Value &other = call.values[i];
        Storage *storage = &other == &array ? nullptr : storage_of(other.source);
        if (!storage || !(storage->has_buffer || storage->exported)) continue;
        if (!whole) whole = whole_of(array, copied);
        if (!whole->meets(stretch_of(other))) continue;
        bool outlives_call = call.overload->parameters[i].flags & (Effects::all_flags | Parameter::lends);
        if (outlives_call || count == Room::Copy::most_arrays) return nullptr;
        relatives[count++] = &other;
        copied.join(stretch_of(other));
    }
    if (need == Room::Need::precaution && !is_worth_copying(copied.size(), call)) return nullptr;
    auto &copy = call.make<Room::Copy>(copied, call.overload);
    for (Size i = 0; i < count; ++i) copy.add(*relatives[i]);
    return &copy;
}

void Room::make(Value &array, Call &call, Size element_size, Size to_mark, Need need) {
    size = array.size;
    for (copy = Copy::innermost; copy && !copy->has(array);) copy = copy->outer;
    if ((is_maker = !copy)) copy = copy_with_relatives(array, call, stretch_at(array.pointer, size * element_size), need);
    if (copy && to_mark) copy->expect_writes(), copy->mark_ends(to_mark, element_size);
}

Room::Room(Value &array, Call &call, Size element_size, bool is_written) {
    if (!storage_of(array.source) || array.size > long_allowance / element_size) return;
    make(array, call, element_size, is_written ? marked_bytes : 0, Need::precaution);
}

Room::Room(Value &array, Call &call, Size element_size, bool is_written, long double needed) {
    if (Size spare = missing_bytes(array, element_size, needed))
        make(array, call, element_size, is_written ? spare : 0, Need::shortfall);
}

// Only its maker ends a copy, so that they end in the reverse of their order.
Room::~Room() {
    if (copy && is_maker) copy->end();
}

void Room::check(const char *parameter, Object *result) {
    if (!copy || !(copy->was_overrun() || copy->was_underrun())) return;
    Py_XDECREF(result);
    if (copy->was_underrun()) fail(PyExc_ValueError, "the call wrote before the start of `%s`", parameter);
    fail(PyExc_ValueError,
         "the call wrote past the end of `%s`, which has %zu elements: pass a buffer that is large enough; "
         "the rule `lengths` has that checked beforehand",
         parameter, size);
}

Room::Copy *Room::suspend_all() {
    for (Copy *each = Copy::innermost; each; each = each->outer) each->copy_back();
    return std::exchange(Copy::innermost, nullptr);
}

void Room::resume_all(Copy *first) {
    for (Copy *each = first; each; each = each->outer) each->refresh();
    Copy::innermost = first;
}

void pad_copy(Value &array, Call &call, Size element_size) {
    constexpr Size spare = 512;
    pad_with_zeros(array, call, element_size, spare * element_size);
}

bool pad_copy(Value &array, Call &call, Size element_size, long double needed) {
    return pad_with_zeros(array, call, element_size, missing_bytes(array, element_size, needed));
}

}  // namespace bindsmith
