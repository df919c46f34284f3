// What owns a converted argument, and how numbers lie in memory and in buffers.
#pragma once
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "bindsmith/containers.hpp"
#include "calls/arguments.hpp"
#include "calls/results.hpp"
#include "containers/field_arrays.hpp"
#include "lifetimes/borrowing.hpp"
#include "lifetimes/closing.hpp"

namespace bindsmith::containers {

class ElementView;

// One for the process, like Globals. The runtime lock guards it.
struct Common {
    PyTypeObject *storage = nullptr, *pointer = nullptr, *iterator = nullptr, *array = nullptr;
    std::map<const void *, Size> exports;  // the containers that may not be resized now
    std::multimap<const void *, ElementView *> element_views;  // by their containers
    Size uses = 0;                         // of all threads; too many after a fork
};
inline Common *common;

// While it lives, it tells guard_borrower which element of the container a new wrapper comes from.
struct Lending {
    const Wrapper *container;
    const Element *type = nullptr;  // null for a cxx.Pointer
    void *element = nullptr;
    Size place = 0;  // an index, or the address of a key
    bool is_copy = false, was_guarded = false;
    Lending *outer = std::exchange(this_thread().lending, this);

    ~Lending() { this_thread().lending = outer; }
};

PyTypeObject *new_type(const char *name, Size size, PyType_Slot *, unsigned flags = 0, PyTypeObject *base = nullptr);
void free_object(Object *);  // the end of a deallocator
template <class T> T &new_object(PyTypeObject *type) { return *reinterpret_cast<T *>(check(type->tp_alloc(type, 0))); }

inline bool can_resize(const Wrapper &wrapper) {
    return wrapper.record->container && !(wrapper.record->container->container->flags & Container::fixed);
}

inline char *aligned(void *address, Size align) {
    return reinterpret_cast<char *>((reinterpret_cast<Size>(address) + align - 1) & ~(align - 1));
}

// While it lives, the memory of an instance's object stays where it is, and the span is not freed.
class Export {
public:
    Export(Object *instance, Span);
    Export(const Export &) = delete;
    ~Export();

private:
    Ref instance;
    std::vector<const void *> containers;
    Watchpoint hold;
};

// A thunk may be given an element of the container that it resizes.
enum class Resizer { protocol, thunk };
void refuse_if_in_use(const void *object, Size size, Resizer = Resizer::protocol);
inline void before_resize(const void *object, Size size, Resizer resizer = Resizer::protocol) {
    if (BINDSMITH_UNLIKELY(!common->exports.empty() || common->uses)) refuse_if_in_use(object, size, resizer);
}

// loans.cpp. What a buffer points at: the memory itself or, if that is lent to a callback, a copy.
class ExportedMemory final : public LoanExport {
public:
    ExportedMemory(Object *instance, const Element &, Span, bool readonly);
    ~ExportedMemory() { end_loan(); }
    void *data() const { return copy ? copy : original; }

private:
    void end_loan() override;

    std::optional<Export> exported;
    Wrapper *loan;
    char *original, *copy = nullptr;
    Size step;
    std::unique_ptr<char[]> allocation;
    std::vector<char> unchanged;
};

// A Python object that owns a converted argument, and is its Value::source. Values, packed elements or a Py_buffer
// follow it.
struct alignas(16) Storage {
    PyObject_VAR_HEAD Object *source;  // what the Values came from
    Node *keeper;                      // links to what the elements point at
    Export *exported;                  // of a borrowed container
    bool has_items, has_buffer, is_borrowed;
    Size element_size;
    Span assigned;                           // to a field that has a count
    std::forward_list<FieldBlock> *foreign;  // what of it a library may try to free

    void *array;  // what `store` made
    Size count;
    void (*destruct_element)(void *);

    void *room, *allocation;
    void (*destruct_room)(void *);
    alignas(16) unsigned char small_room[64];

    template <class T> T *tail() { return reinterpret_cast<T *>(this + 1); }
};
// It becomes the source of the Value, and lasts at least until the call ends.
Storage &new_storage(Value &, Call &, Size bytes);
inline Storage *storage_of(Object *source) {
    return source && Py_TYPE(source) == common->storage ? reinterpret_cast<Storage *>(source) : nullptr;
}
void set_source(Storage &, Object *);
void hold_target(Storage &, const Value &part);  // keeps alive what a copy of the part points at

// ---- numbers.cpp ----

Object *read_number(const Layout &, const void *);
void pack(const Layout &, void *place, const Value &);  // a number, or a plain structure
// Packs the list's or tuple's elements from `first` for as long as they are plain ints or floats that fit exactly.
// Returns where it stopped. With a null array it only checks them.
Size pack_plain(const Layout &, void *array, Object *const *items, Size first, Size count);

template <class T> inline bool read_plain(Object *item, T &number) {
    if constexpr (std::is_same_v<T, bool>) {
        return false;
    } else if constexpr (std::is_floating_point_v<T>) {
        if (!PyFloat_CheckExact(item)) return false;
        number = static_cast<T>(PyFloat_AS_DOUBLE(item));
        return sizeof(T) == sizeof(double) || !std::isinf(number);
    } else {
        long long integer;
        if (!PyLong_CheckExact(item) ||
            !(BINDSMITH_LIKELY(read_small_int(item, integer)) || read_wider_int(item, integer)))
            return false;
        number = static_cast<T>(integer);
        return static_cast<long long>(number) == integer && (std::is_signed_v<T> || integer >= 0);
    }
}

// The commonest types need no call.
[[gnu::always_inline]] inline bool pack_one(const Layout &layout, void *place, Object *item) {
    if (int number; layout.code[0] == 'i') return read_plain(item, number) && (write_as(place, number), true);
    if (double number; layout.code[0] == 'd') return read_plain(item, number) && (write_as(place, number), true);
    return pack_plain(layout, place, &item, 0, 1);
}
inline Object *read_common_number(const Layout &layout, const void *address) {
    if (layout.code[0] == 'i') return PyLong_FromLong(read_as<int>(address));
    if (layout.code[0] == 'd') return PyFloat_FromDouble(read_as<double>(address));
    return read_number(layout, address);
}

// ---- buffers.cpp ----

std::string format_of(const Layout &);
// Whether the buffer is an aligned array of such elements. A row of numbers may stand for a structure of them.
bool is_array_of(const Py_buffer &, const Layout &, bool any_shape);
const Layout *layout_of_format(const char *format, Size size);  // of one number; null if there is none
Ref viewed_by(Object *);  // the object whose memory a memoryview or a NumPy array shows; null for any other
// Fills in a buffer of `count` elements, or of their bytes without a layout.
void export_array(Object *exporter, Object *instance, Py_buffer *, int flags, const Element &, Span, bool readonly);
void release_array(Object *exporter, Py_buffer *);

}  // namespace bindsmith::containers
