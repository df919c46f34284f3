#pragma once
namespace lib {
enum class Shape { round, square };
constexpr int wide = 8;
template <Shape, int> struct Corners;
template <> struct Corners<Shape::square, wide> { static int count() { return 4; } };
template <char c> struct Letter { static char get() { return c; } };
using Greater = Letter<'>'>;
using Square = Corners<Shape::square, 8>;
}
#pragma GCC system_header
namespace lib {
template <class T> struct Cell {
    T value{};
    void bump() { ++value; }  // an error for bool, which clang overlooks in a system header
};
using Bit = Cell<bool>;
}
