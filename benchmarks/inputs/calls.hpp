// One function or class for each kind of call, with bodies that cost next to nothing.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

struct Vec {
    double x, y;
    Vec(double x, double y) : x(x), y(y) {}
    double norm() const { return x + y; }
    double dot(const Vec &other) const { return x * other.x + y * other.y; }
    Vec scaled(double factor) const { return {x * factor, y * factor}; }
    Vec operator+(const Vec &other) const { return {x + other.x, y + other.y}; }
    bool operator==(const Vec &other) const { return x == other.x && y == other.y; }
    Vec &operator*=(double factor) { return *this = scaled(factor); }
};

inline void noop() {}
inline int add(int a, int b) { return a + b; }
inline int pick(const Vec &) { return 1; }
inline int pick(int, int) { return 2; }
inline int pick(bool) { return 3; }
inline int pick(double) { return 4; }

struct Named {
    std::string name;
    explicit Named(int) : name("short") {}
    Named copy() const { return *this; }
};

struct Holder {
    Named named{0};
    Named &get() { return named; }
    Named &on_heap() {
        static Named *const made = new Named(0);
        return *made;
    }
};

inline int length(const std::string &text) { return int(text.size()); }
inline int initial(const char *text) { return text[0]; }
inline std::string echo(const std::string &text) { return text; }

enum class Color { red, green };
inline int number_of(Color color) { return int(color); }
inline Color favorite() { return Color::green; }

inline std::optional<int> twice(std::optional<int> value) { return value ? std::optional(2 * *value) : std::nullopt; }
inline int offset(int a, int b = 2, double c = 3.0) { return a + b + int(c); }
inline int apply(const std::function<int(int)> &function, int value) { return function(value); }

struct Shape {
    virtual ~Shape() = default;
    virtual int sides(int) const { return 0; }
};
inline int sides_of(const Shape &shape) { return shape.sides(1); }

inline void fail() { throw std::runtime_error("failed"); }
