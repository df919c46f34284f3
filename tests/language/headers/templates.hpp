#pragma once
#include <ostream>
#include <string>
#include <type_traits>

namespace lib {

template <class T, int N = 2> struct Vec {
    enum class Axis { x, y };
    enum Order { row_major = N };
    struct Pair { T a, b; };
    static constexpr int dimensions = N;
    enum { twice = 2 * N };
    T values[N]{};
    Vec() = default;
    explicit Vec(T fill) { for (T &value : values) value = fill; }
    auto first() const { return values[0]; }
    T scaled(T by = T(2), int times = N) const { return values[0] * by * times; }
    T z() const requires(N > 2) { return values[2]; }
    T w() const { static_assert(N > 3); return values[3]; }
    T along(Axis axis) const { return values[int(axis)]; }
    Pair ends() const { return {values[0], values[N - 1]}; }
    static Vec ones() { return Vec(T(1)); }
    template <class U> U as() const { return U(values[0]); }
    friend bool operator==(const Vec &a, const Vec &b) { return a.values[0] == b.values[0]; }
};
template <class T, int N> Vec<T, N> operator+(const Vec<T, N> &a, const Vec<T, N> &b) { return Vec<T, N>(a.values[0] + b.values[0]); }
template <class T, int N> std::ostream &operator<<(std::ostream &out, const Vec<T, N> &v) { return out << "vec " << v.values[0]; }
using Vec2 = Vec<double>;
using Vec3 = Vec<int, 3>;
inline Vec<float, 4> needed() { return Vec<float, 4>(1.5f); }

template <class T> struct Traits { static std::string name() { return "other"; } };
template <> struct Traits<int> { static std::string name() { return "int"; } };
template <class T> struct Traits<T *> { static std::string name() { return "pointer"; } };
using IntTraits = Traits<int>;
using PointerTraits = Traits<char *>;

template <class T> struct Nest { Nest<Nest<T>> deeper() const { return {}; } int level() const { return 1; } };
using Nested = Nest<int>;
template <class T> struct Unused {};
template <class T> struct Broken { typename T::missing field; };
using NeverUsed = Broken<int>;

}  // namespace lib
