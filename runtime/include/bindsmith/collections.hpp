// Sequences, views, sets, maps and pointers with counts, as arguments and as results by value.
#pragma once
#include "composites.hpp"
#include "platform.hpp"

#pragma GCC visibility push(hidden)
namespace bindsmith {

struct Layout;

struct LayoutMember {
    const char *name;
    Size offset;
    const char *shape;  // such as "(2,3)" for an array, or empty
    const Layout *layout;
    Size size;
};

// How one element lies in a buffer.
struct Layout {
    const char *code;  // as the struct module writes a number; null for a structure
    Size size, align;
    const LayoutMember *members = nullptr;  // ends with an empty row
};

// Lets the runtime write a long list of numbers straight into its container.
struct Presized {
    Size size, align;
    void *(*make)(void *place, Size count);  // returns the storage
    void (*destruct)(void *);
};

// After loading, `size` counts the elements. `pointer` is an array of them if they are packed or borrowed,
// and otherwise `items` has a Value for each; a map's are keys and values in turn. None has a `size` of zero.
struct Collection : Type {
    enum Flags : unsigned {
        holds = Composite::holds,
        changes = Composite::changes,
        packed = 4,          // the runtime can write the elements itself
        borrows = 8,         // a view or a raw pointer: it points into a buffer or a bound container
        writable = 16,       // C++ writes to it, so it never points into a copy
        lone = 32,           // one element stands for a sequence of it
        raw_pointer = 64,    // `length` is a minimum, and a buffer may have any shape
        any_iterable = 128,  // an iterator is taken unread; see `collected`
        uncopyable = 256,
    };

    const Type *element;  // null for void, which counts bytes
    const Type *mapped = nullptr;
    const Layout *layout = nullptr;
    const std::type_info *cpp = nullptr;          // an instance of this bound class is taken whole
    const std::type_info *element_cpp = nullptr;  // an array of these is borrowed
    long length = -1;
    unsigned flags = 0;
    const Presized *presized = nullptr;
};
Cost load_sequence(const Type &, Object *, Value *, Call &);
Cost load_set(const Type &, Object *, Value *, Call &);
Cost load_mapping(const Type &, Object *, Value *, Call &);
Value &collected(Value &, Call &, const Type &);  // reads the iterator that `any_iterable` let through

template <class T> struct Innermost {
    using type = T;
};
template <class T, Size length> struct Innermost<T[length]> : Innermost<T> {};
template <class T> void destruct_all(void *object) {
    using Part = typename Innermost<T>::type;
    for (Size i = 0; i < sizeof(T) / sizeof(Part); ++i) static_cast<Part *>(object)[i].~Part();
}

bool has_items(const Value &);
using Place = void (*)(void *place, Value &, Call &);
// Makes an array of the items, with a zeroed element after it, that lives as long as the Value's source.
void *store(Value &, Call &, Size size, Size align, Place, void (*destruct)(void *));
template <class T> T *stored(Value &value, Call &call, Place place) {
    if (!has_items(value)) return static_cast<T *>(value.pointer);
    if constexpr (__is_trivially_copyable(T))
        return static_cast<T *>(store(value, call, sizeof(T), alignof(T), place, nullptr));
    else return static_cast<T *>(store(value, call, sizeof(T), alignof(T), place, destruct_all<T>));
}

template <class T> void assign_elements(T &to, T &from) { to = moved(from); }
template <class T, Size length> void assign_elements(T (&to)[length], T (&from)[length]) {
    for (Size i = 0; i < length; ++i) assign_elements(to[i], from[i]);
}
template <class T, Size length, class From> void assign_array(T (&to)[length], From *from) {
    if constexpr (__is_trivially_copyable(T)) __builtin_memmove((void *)to, from, sizeof to);
    else assign_elements(to, *reinterpret_cast<T(*)[length]>(from));
}

void check_room(Size wanted, Size limit);                     // OverflowError past the limit
Size checked_count(const Value &array, const Value &count);     // ValueError if negative or past the array
Size checked_guess(const Value &array, const Value &count);     // the same, where only names say that it is a count
using Wide = long double;  // holds any product of a few arguments
[[noreturn, gnu::cold]] void fail_length(const Value &array, Wide needed, const char *parameter, bool is_before_start);
inline void check_length(const Value &array, Wide needed, const char *parameter, bool is_before_start = false) {
    if (is_before_start || needed > array.size) fail_length(array, needed, parameter, is_before_start);
}
void check_rows(const Value &array, Wide needed, const char *parameter);  // of an array of pointers from a sequence
template <class... Rest> Wide least(Wide first, Rest... rest) { return ((first = rest < first ? rest : first), ...); }
template <class T, class Holder> const T &part_at(const Holder &holder, Size offset) {
    return *reinterpret_cast<const T *>(reinterpret_cast<const char *>(__builtin_addressof(holder)) + offset);
}
Size count_of(const Value &array, unsigned long long maximum);  // the array's own length
Size range_size(const Value &begin, const Value &end);        // ValueError unless `end` lies in the array `begin`

Object *give_numbers(const Layout &, const void *data, Size count);  // a list

// The container inside a standard queue or stack.
template <class Adaptor> auto &underlying(Adaptor &adaptor) {
    struct Opened : Adaptor {
        static auto member() { return &Opened::c; }
    };
    return adaptor.*Opened::member();
}

}  // namespace bindsmith
#pragma GCC visibility pop
