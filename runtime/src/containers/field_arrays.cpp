// Readies an array for a pointer field, so that it does no harm if the library frees or reallocates it.
#include "containers/field_arrays.hpp"

#include "bindsmith/c_library.hpp"
#include "containers/access.hpp"
#include "lifetimes/effects.hpp"
#include "platform/addresses.hpp"

namespace bindsmith::containers {
namespace {

Object *exporter_of(Storage &storage) { return storage.has_buffer ? storage.tail<Py_buffer>()->obj : storage.source; }

bool holds_text(Storage &storage) {
    Object *exporter = exporter_of(storage);
    return exporter && !storage.exported && (PyUnicode_Check(exporter) || PyBytes_Check(exporter));
}

// Or else it is the library's, which a cxx.Pointer has led to.
bool is_pythons_memory(Storage &storage) {
    Ref owner(Py_XNewRef(exporter_of(storage)));
    while (Ref viewed = owner ? viewed_by(owner) : Ref()) owner = std::move(viewed);
    if (Pointer *pointer = owner ? as_pointer(owner) : nullptr) owner = Ref(Py_NewRef(pointer->owner));
    Wrapper *wrapper = owner ? wrapper_of(owner) : nullptr;
    return !wrapper || wrapper->record->container;
}

void add_block(Storage &storage, const void *start, Size bytes, FieldBlock::Use use, Object *owner) {
    if (!storage.foreign) storage.foreign = new std::forward_list<FieldBlock>;
    storage.foreign->emplace_front(start, bytes, use, Ref(Py_XNewRef(owner)));
}

// An allocator finds zeros where it has its header, and a pool finds the whole of a small block's size class.
char *guarded_copy(Storage &storage, const void *original, Size bytes, Size element_size) {
    constexpr Size largest_class = 4096, largest_alignment = 64;
    Size room = 2 * sizeof(void *), ended = bytes + element_size;
    while (room < ended && room < largest_class) room *= 2;
    Size total = ForeignBlock::largest_header + largest_alignment + std::max(room, ended);
    Ref memory = checked(PyBytes_FromStringAndSize(nullptr, total));
    char *start = static_cast<char *>(std::memset(PyBytes_AS_STRING(memory.get()), 0, total));
    start = aligned(start + ForeignBlock::largest_header, largest_alignment);
    if (bytes) std::memcpy(start, original, bytes);
    return add_block(storage, start, ended, FieldBlock::Use::copied, memory), start;
}

// One, where the block has no such word to look at.
Size word_of(const FieldBlock &block, Size index) {
    bool is_shared = block.use == FieldBlock::Use::shared && block.bytes >= (index + 1) * sizeof(Size);
    return is_shared || block.use == FieldBlock::Use::copied ? read_as<Size>(block.address(), index) : 1;
}

}  // namespace

// In front of what Python shares, only the first two words are certain to start no block of the library's.
FieldBlock::FieldBlock(const void *start, Size bytes, Use use, Ref owner)
    : ForeignBlock(start, bytes, use == Use::copied ? largest_header : 2 * sizeof(void *)), use(use),
      owner(std::move(owner)), words{~word_of(*this, 0), ~word_of(*this, 1)} {}

// A pool chains its free blocks through their headers or their first words.
bool FieldBlock::may_be_in_pool() const {
    if (use == Use::read || is_tripped() || was_freed()) return false;
    auto *start = static_cast<const char *>(address());
    if (use == Use::copied && std::count(start - header, start, 0) != Py_ssize_t(header)) return true;
    Size word = word_of(*this, 0), next = word_of(*this, 1);
    // The end of a chain. An output of zeros goes on, and its buffer must not lose the right to be resized.
    if (!word) return use == Use::copied || (~words[0] && next && next == ~words[1]);
    return word != ~words[0] && word % alignof(void *) == 0 && is_mapped_address(word);
}

FieldBlock::~FieldBlock() {
    if (!owner || !may_be_in_pool() || PyErr_Occurred()) return;
    catching([&] {
        Ref kept = use == Use::copied ? std::move(owner) : checked(PyMemoryView_FromObject(owner));
        Ref heir(as_object(&new_object<Storage>(common->storage)));
        set_source(*storage_of(heir), kept);
        storage_of(heir)->foreign = new std::forward_list<FieldBlock>;  // the pool may yet free it
        storage_of(heir)->foreign->emplace_front(address(), bytes, use, Ref());
        return link_presumed(nullptr, {{.pointer = const_cast<void *>(address())}, bytes, heir}), 0;
    });
    PyErr_Clear();
}

}  // namespace bindsmith::containers

namespace bindsmith {
using namespace containers;

void *assigned_array(Value &value, Size element_size, Writes writes) {
    Storage *storage = storage_of(value.source);
    if (!storage || storage->foreign || value.size == unknown) return value.pointer;
    Size bytes = value.size * element_size;
    bool is_readonly = holds_text(*storage) || (storage->has_buffer && storage->tail<Py_buffer>()->readonly);
    bool is_converted = !storage->has_buffer && !storage->exported && !storage->destruct_element;
    auto **texts = static_cast<char **>(value.pointer);
    for (Size i = 0; writes == Writes::text && storage->array && i < value.size; ++i)
        if (texts[i]) texts[i] = guarded_copy(*storage, texts[i], std::strlen(texts[i]), 1);
    if (writes != Writes::nothing && (is_readonly || is_converted)) {
        value.pointer = guarded_copy(*storage, value.pointer, bytes, element_size);
    } else if (is_pythons_memory(*storage)) {
        auto use = writes != Writes::nothing && storage->has_buffer ? FieldBlock::Use::shared : FieldBlock::Use::read;
        add_block(*storage, value.pointer, bytes + holds_text(*storage), use,
                  use == FieldBlock::Use::shared ? exporter_of(*storage) : nullptr);
    }
    storage->assigned = {value.pointer, value.size};
    return value.pointer;
}

void require_no_buffer(const Value &address) {
    if (address.source && PyMemoryView_Check(address.source))
        fail(PyExc_ValueError,
             "the call would free memory that is Python's; if it would not, give the rule `destroys: []`");
}

}  // namespace bindsmith
