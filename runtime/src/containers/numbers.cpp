// Arrays of numbers, to and from Python.
#include <cstdint>

#include "containers/storage.hpp"

namespace bindsmith::containers {
namespace {

// Calls `use` with a zero of the type that the code names; `bool` stands for any that is no plain int or float.
template <class Use> auto with_number_type(const Layout &layout, const Use &use) {
    switch (layout.code[0]) {
    case 'b': return use(std::int8_t());
    case 'B': return use(std::uint8_t());
    case 'h': return use(std::int16_t());
    case 'H': return use(std::uint16_t());
    case 'i': return use(std::int32_t());
    case 'I': return use(std::uint32_t());
    case 'l': return use(std::int64_t());
    case 'L': return use(std::uint64_t());
    case 'f': return use(float());
    case 'd': return use(double());
    default: return use(bool());
    }
}

template <class T> Object *from_number(T number) {
    if constexpr (std::is_floating_point_v<T>) return PyFloat_FromDouble(number);
    else if constexpr (std::is_same_v<T, std::uint64_t>) return PyLong_FromUnsignedLong(number);
    else return new_int(number);
}

Object *read_other_number(const Layout &layout, const void *address) {
    if (layout.code[0] == '?') return PyBool_FromLong(read_as<unsigned char>(address));
    if (layout.code[0] == 'c') return give_character(read_as<char>(address));
    if (layout.code[1] == 'f') return give_complex(read_as<float>(address), read_as<float>(address, 1));
    return give_complex(read_as<double>(address), read_as<double>(address, 1));
}

template <class T> void pack_complex(void *place, const Value &value) {
    write_as<T>(place, value.real);
    write_as<T>(place, imaginary(value), 1);
}

}  // namespace

Object *read_number(const Layout &layout, const void *address) {
    return with_number_type(layout, [&](auto zero) {
        if constexpr (std::is_same_v<decltype(zero), bool>) return read_other_number(layout, address);
        else return from_number(read_as<decltype(zero)>(address));
    });
}

void pack(const Layout &layout, void *place, const Value &value) {
    if (!layout.code) return void(std::memcpy(place, value.pointer, layout.size));
    if (layout.code[0] == 'Z')
        return layout.code[1] == 'f' ? pack_complex<float>(place, value) : pack_complex<double>(place, value);
    with_number_type(layout, [&](auto zero) {
        using T = decltype(zero);
        if constexpr (std::is_floating_point_v<T>) write_as<T>(place, value.real);
        else if constexpr (std::is_same_v<T, bool>) write_as<char>(place, value.integer);
        else write_as<T>(place, value.integer);
    });
}

Size pack_plain(const Layout &layout, void *array, Object *const *items, Size first, Size count) {
    if (!layout.code) return first;
    return with_number_type(layout, [=](auto number) {
        Size i = first;
        for (; i < count && read_plain(items[i], number); ++i)
            if (array) write_as(array, number, i);
        return i;
    });
}

}  // namespace bindsmith::containers

namespace bindsmith {

Object *give_numbers(const Layout &layout, const void *data, Size count) {
    Ref list = checked(PyList_New(count));
    Object **items = reinterpret_cast<PyListObject *>(list.get())->ob_item;
    containers::with_number_type(layout, [&](auto zero) {
        using T = decltype(zero);
        for (Size i = 0; i < count; ++i) {
            if constexpr (std::is_same_v<T, bool>)
                items[i] =
                    check(containers::read_other_number(layout, static_cast<const char *>(data) + i * layout.size));
            else items[i] = check(containers::from_number(read_as<T>(data, i)));
        }
    });
    return list.release();
}

}  // namespace bindsmith
