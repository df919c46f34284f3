// Room to spare after an array, for C++ that may reach further through it than anything checks.
#include "bindsmith/arguments.hpp"
#include "containers/storage.hpp"

namespace bindsmith {
using namespace containers;

namespace {

constexpr Size longest_copied = 64 << 10;  // a longer buffer is more likely long enough than worth copying
constexpr Size block_size = 64 << 20;      // calloc maps so large a block, and only the pages in use cost memory
constexpr Size marked = 128;               // bytes after an array that is written, which show an overrun
constexpr unsigned char mark = 0xa5;

std::vector<void *> &zeroed_blocks = *new std::vector<void *>;

// As with `begin` and `end`, or an output that is also the input. Copies would no longer be related.
bool meets_another(const Value &array, const Call &call, Size element_size) {
    for (unsigned i = 1; i <= call.overload->arity; ++i) {
        const Value &other = call.values[i];
        if (&other == &array || !storage_of(other.source)) continue;
        if (offset_in(array.pointer, other.pointer) <= array.size * element_size) return true;
        if (offset_in(other.pointer, array.pointer) <= other.size * element_size) return true;
    }
    return false;
}

}  // namespace

Room::Room(Value &array, Call &call, Size element_size, bool is_written) : array(array), is_written(is_written) {
    if (!storage_of(array.source) || array.size > longest_copied / element_size) return;
    if (call.overload && meets_another(array, call, element_size)) return;
    void *block = zeroed_blocks.empty() ? std::calloc(block_size, 1) : zeroed_blocks.back();
    if (!block) throw std::bad_alloc();
    if (!zeroed_blocks.empty()) zeroed_blocks.pop_back();
    bytes = array.size * element_size;
    if (bytes) std::memcpy(block, array.pointer, bytes);
    if (is_written) std::memset(static_cast<char *>(block) + bytes, mark, marked);
    original = std::exchange(array.pointer, block);
    has_block = true;
}

bool Room::was_overrun() const {
    auto *after = static_cast<const unsigned char *>(array.pointer) + bytes;
    return has_block && is_written && (*after != mark || std::memcmp(after, after + 1, marked - 1));
}

void Room::check(const char *parameter, Object *result) {
    if (!was_overrun()) return;
    Py_XDECREF(result);
    fail(PyExc_ValueError,
         "the call wrote past the end of `%s`, which has %zu elements: pass a buffer that is large enough; "
         "the rule `lengths` has that checked beforehand",
         parameter, array.size);
}

Room::~Room() {
    if (!has_block) return;
    bool is_dirty = was_overrun();
    void *block = std::exchange(array.pointer, original);
    if (is_written && bytes) std::memcpy(original, block, bytes);
    if (is_dirty) std::free(block);
    else zeroed_blocks.push_back(std::memset(block, 0, bytes + marked));
}

void pad_copy(Value &array, Call &call, Size element_size) {
    constexpr Size spare = 512;
    Storage *storage = storage_of(array.source);
    if (!storage || storage->has_buffer || storage->exported) return;
    Size bytes = array.size * element_size, padding = spare * element_size;
    char *padded = new_storage(array, call, bytes + padding).tail<char>();
    if (bytes) std::memcpy(padded, array.pointer, bytes);
    std::memset(padded + bytes, 0, padding);
    storage_of(array.source)->element_size = element_size;
    array.pointer = padded;
}

}  // namespace bindsmith
