#pragma once
#include <concepts>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

namespace lib {

// ---- Defaults ----
struct Synchronous { static int make() { return 1; } };
template <class Factory = Synchronous> int make_logger(int level = 10) { return Factory::make() + level; }
template <int Base = 3> int power(int exponent) { return exponent ? Base * power<Base>(exponent - 1) : 1; }
template <class T> T zero() { return T(); }

// ---- Numbers and text ----
template <class T> T add(T a, T b) { return a + b; }
struct Anything {
    template <class T> Anything(T value) : size(sizeof value) {}
    int size;
};
inline int size_held(const Anything &given) { return given.size; }
template <class T> T halve(T value) { return value / 2; }
template <class A, class B> auto multiply(const A &a, B &&b) { return a * b; }
template <class T> void bump(T &value) { value += 1; }
inline auto twice(auto value) { return value + value; }
template <class T> T total(const std::vector<T> &values) {
    T sum{};
    for (const T &each : values) sum += each;
    return sum;
}
template <class T> T largest(const T *values, int count) {
    T best = values[0];
    for (int i = 1; i < count; ++i) best = values[i] > best ? values[i] : best;
    return best;
}
template <class T> T first_of(std::span<const T> values) { return values[0]; }
template <class K, class V> V look_up(const std::map<K, V> &table, const K &key) { return table.at(key); }
template <class T> T or_else(std::optional<T> value, T other = T()) { return value.value_or(other); }
template <class... Parts> std::string joined(const Parts &...parts) {
    std::ostringstream out;
    ((out << std::boolalpha << parts << ';'), ...);
    return out.str();
}

template <class T> std::string kind(T) { return "other"; }
template <> inline std::string kind<int>(int) { return "int"; }
inline std::string kind(float) { return "float"; }

template <class T> std::string shape(T) { return "one"; }
template <class T> std::string shape(T, T) { return "two"; }
template <class T> std::string shape(T, T, T) = delete;

template <class T> requires std::same_as<T, int> || std::same_as<T, float> T narrowly(T value) { return value; }

template <class T> T declared_later(T);
template <class T> T declared_later(T value) { return value; }

template <class T> void set_all(T *values, int count, T value) { for (int i = 0; i < count; ++i) values[i] = value; }
template <std::unsigned_integral T> int lowest_bit(T value) { return value & 1; }
enum class Colour { red, green };
template <class T> requires std::is_enum_v<T> int ordinal(T value) { return static_cast<int>(value); }
template <class T> requires std::is_const_v<T> std::string option(T &description) { return "described"; }
template <class T> requires(!std::is_const_v<T>) std::string option(T &variable) {
    static T *bound;
    return bound = &variable, "bound";
}

// ---- What no guess may instantiate ----
template <class... Arguments> int print_to(char *out, const char *format, Arguments... arguments) {
    return std::sprintf(out, format, arguments...);
}
template <class T> std::string bytes_of(const T &value) { return {reinterpret_cast<const char *>(&value), sizeof value}; }
template <class Iterator> std::vector<int> from_range(Iterator first, Iterator last) { return std::vector<int>(first, last); }
template <class F> int call(F f) { return f(); }

// ---- Classes ----
struct Shape {
    virtual ~Shape() = default;
    std::string name() const { return "shape"; }
};
struct Circle : Shape {
    std::string name() const { return "circle"; }
    double area() const { return 3; }
};
struct Square : Shape { double area() const { return 4; } };
struct Stone {};

template <class T> concept HasArea = requires(const T &value) { value.area(); };
template <HasArea T> double area_of(const T &value) { return value.area(); }
template <std::same_as<float> T> T only_float(T value) { return value; }
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> bool is_odd(T value) { return value % 2; }

class Scene {
public:
    template <class T> std::shared_ptr<T> add(std::string name, std::shared_ptr<T> shape) {
        shapes[name] = shape;
        return shape;
    }
    template <class T> std::string name_of(const std::shared_ptr<T> &shape) const { return shape->name(); }
    template <std::derived_from<Shape> T> void watch(T *shape) { watched = shape; }
    template <class T> void note(const T &message) { log << message; }
    template <class T> static T same(T value) { return value; }
    template <class T> auto operator()(T value) const { return value * shapes.size(); }
    std::string notes() const { return log.str(); }
    std::string watched_name() const { return watched->name(); }
    int size() const { return shapes.size(); }

private:
    template <class T> void hidden(T) {}
    std::map<std::string, std::shared_ptr<Shape>> shapes;
    Shape *watched = nullptr;
    std::ostringstream log;
};

template <class T> std::string passed_as(const T &) requires std::derived_from<T, Shape> { return "object"; }
template <class T> std::string passed_as(std::shared_ptr<T>) { return "share"; }
template <class T> std::string sort_of(const T &) { return "value"; }
template <HasArea T> std::string sort_of(T &) { return "area"; }
template <class T> T not_deduced(T value) { return value; }

template <class T, int N> struct Vec {
    T values[N]{};
    template <class U> auto scaled(U by) const { return values[0] * by; }
};
using Vec2 = Vec<double, 2>;
using Vec3 = Vec<int, 3>;
template <class T, int N> T dot(const Vec<T, N> &a, const Vec<T, N> &b) {
    T sum{};
    for (int i = 0; i < N; ++i) sum += a.values[i] * b.values[i];
    return sum;
}
template <class T, int N> void fill(Vec<T, N> &vector, T value) { for (T &each : vector.values) each = value; }

struct Text {
    template <class T> Text(const T &value) { text = joined(value); }
    std::string text;
};
inline std::string text_of(const Text &text) { return text.text; }

// ---- Forwarding constructors ----
struct Layer {
    Layer(int inputs, int outputs = 2) : size(inputs * outputs) {}
    Layer(const std::string &name, const Shape *shape) : size(name.size()), shape(shape) {}
    int size;
    const Shape *shape = nullptr;
};
template <class T> class Holder {
public:
    template <class... Arguments> explicit Holder(Arguments &&...arguments) : held(new T(std::forward<Arguments>(arguments)...)) {}
    int size() const { return held->size; }
    std::string shape_name() const { return held->shape->name(); }

private:
    std::shared_ptr<T> held;
};
struct Dense : Holder<Layer> { using Holder::Holder; };
template <class Base> struct Logged : Base {
    template <class... Arguments> Logged(Arguments &&...arguments) : Base(std::forward<Arguments>(arguments)...) {}
};
struct Titled : Layer {
    template <class... Arguments>
    Titled(std::string title, Arguments &&...arguments) : Layer(std::forward<Arguments>(arguments)...), title(title) {}
    std::string title;
};
using LoggedLayer = Logged<Layer>;

}  // namespace lib
