// Small helpers for the less common shapes of thunk.
#pragma once
#include "thunk.hpp"

extern "C" {
extern _object _Py_NoneStruct;
_object *PyBytes_FromStringAndSize(const char *, long);
_object *PyList_New(long);
int PyList_SetItem(_object *, long, _object *);
void Py_DecRef(_object *);
}

#pragma GCC visibility push(hidden)
namespace bindsmith {

inline bool is_none(const Value &value) { return value.source == &_Py_NoneStruct; }

// The address of a temporary, which lives until the end of the full expression.
template <class T> void *address_of(T &&value) {
    return const_cast<void *>(static_cast<const void *>(__builtin_addressof(value)));
}

template <class Pointer, class Give> Object *give_or_none(const Pointer &pointer, Give give) {
    return pointer ? give(*pointer) : give_none();
}

template <class Unit> Object *give_wide_c_string(const Unit *text) {
    if (!text) return give_none();
    Size count = 0;
    while (text[count]) ++count;
    return give_wide_string(text, count, sizeof(Unit));
}

// For text that the library has allocated with malloc, and the caller must free.
inline Object *give_allocated_string(const char *text) {
    Object *copy = give_c_string(text);
    __builtin_free(const_cast<char *>(text));
    return copy;
}

inline Object *give_bytes(const void *data, Size size) {
    return PyBytes_FromStringAndSize(static_cast<const char *>(data), data ? long(size) : 0);
}

template <class T, class Give> Object *give_list(T *elements, Size count, Give give) {
    struct Guard {
        Object *list;
        ~Guard() { Py_DecRef(list); }
    } guard{PyList_New(elements ? long(count) : 0)};
    for (Size index = 0; guard.list && elements && index < count; ++index) {
        Object *item = give(elements[index]);
        if (!item) return nullptr;
        PyList_SetItem(guard.list, long(index), item);
    }
    return guard.list ? give_again(guard.list) : nullptr;
}

// Splits what a callback returned into its result, if it has one, and the new values of its out-parameters.
// It may leave those out, and then their sources are null.
Value *unpack_outputs(const Value &returned, Call &, const Type *const *types, Size count, bool has_result);

// One number for an out-parameter that may really be an array. What follows it takes the writes, and shows them.
constexpr Size marked_bytes = 128;  // after a number or an array that is written; they show an overrun
void mark_room(void *room) noexcept;
void check_room(const void *room, const char *parameter, Object *result);  // ValueError unless the marks are whole
template <class T> struct Roomy {
    static constexpr Size room = 512;
    T value, rest[marked_bytes / sizeof(T) + room];

    explicit Roomy(T start) : value(start) { mark_room(rest); }
    void check(const char *parameter, Object *result) {
        asm volatile("" : : "r"(this) : "memory");  // the compiler may assume that a write stays within `value`
        check_room(rest, parameter, result);
    }
};

// The same for a constant one, which may be read further.
template <class T> struct Padded {
    T values[1 + Roomy<T>::room];
    const T *data() const { return values; }
};

// While it lives, an array whose length is not checked is a copy with many zeros after it.
class Room {
public:
    enum class Need { precaution, shortfall };

    Room(Value &array, Call &, Size element_size, bool is_written);
    // Only for an array that is shorter than a doubtful guess has it.
    Room(Value &array, Call &, Size element_size, bool is_written, long double needed);
    bool is_given() const { return copy; }
    Room(const Room &) = delete;
    ~Room();
    void check(const char *parameter, Object *result);  // ValueError if C++ wrote outside the array

    // Around a callback, which must see what C++ has written so far, and may write to the originals in turn.
    struct Copy;
    static inline Size copy_count = 0;  // of all threads; written under the runtime lock, and read without
    static Copy *suspend_all();
    static void resume_all(Copy *);

private:
    void make(Value &array, Call &, Size element_size, Size to_mark, Need);

    Copy *copy = nullptr;
    Size size = 0;
    bool is_maker = false;
};
// For one that outlives the call: only a converted sequence can have zeros after it.
void pad_copy(Value &array, Call &, Size element_size);
bool pad_copy(Value &array, Call &, Size element_size, long double needed);  // false unless it was short, and is no longer

// An array that C++ fills and Python gets a copy of.
void *allocate_zeroed(long double count, Size element_size);
template <class T> struct Zeroed {
    T *data;
    Size size;
    explicit Zeroed(long double count) : data(static_cast<T *>(allocate_zeroed(count, sizeof(T)))), size(count) {}
    Zeroed(const Zeroed &) = delete;
    ~Zeroed() { __builtin_free(data); }
};

// Shows an object as a unique_ptr for the length of a call, without giving it away.
template <class Unique> struct Lent {
    Unique pointer;
    ~Lent() { (void)pointer.release(); }
};

// An argument for a `unique_ptr<T> &&`. If the function leaves it there, Python has it back.
struct Offer;
Offer &offer(Value &, Class &, Call &);  // it disowns the object
bool take_back(Offer &);
template <class Unique> struct Offered {
    Offered(Value &value, Class &type, Call &call)
        : made(offer(value, type, call)), given(static_cast<typename Unique::pointer>(value.pointer)) {}
    ~Offered() {
        if (pointer.get() == given && take_back(made)) (void)pointer.release();
    }

    Offer &made;
    typename Unique::pointer given;
    Unique pointer{given};
};

// Deletes an object whose class has no virtual destructor, and which may be a trampoline.
template <class T, class Trampoline, bool destructible> void destroy_either(void *object) {
    if (typeid(*static_cast<T *>(object)) == typeid(Trampoline))
        delete static_cast<Trampoline *>(static_cast<T *>(object));
    else if constexpr (destructible) delete static_cast<T *>(object);
}

}  // namespace bindsmith
#pragma GCC visibility pop
