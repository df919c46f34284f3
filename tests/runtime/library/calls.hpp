// Overloads, conversions, enums, errors and the members of classes.
#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <stdexcept>

#include "lifetimes.hpp"

namespace lab {

inline const char *kind(double) { return "double"; }
inline const char *kind(float) { return "float"; }
inline const char *kind(long long) { return "long"; }
inline const char *kind(int) { return "int"; }
inline const char *kind(bool) { return "bool"; }
inline const char *kind(const std::string &) { return "string"; }
inline const char *kind(const Root &) { return "root"; }
inline const char *kind(const Right &) { return "right"; }

inline int small(std::int8_t value) { return value; }
inline std::uint64_t huge(std::uint64_t value) { return value; }
inline float single(float value) { return value; }
inline bool flag(bool value) { return value; }
inline char letter(char value) { return value; }
inline std::string echo(const std::string &text) { return text; }
inline std::u16string echo16(const std::u16string &text) { return text; }
inline std::wstring echo32(const std::wstring &text) { return text; }
inline int length(const char *text) { return int(std::string(text).size()); }
inline int digits(int hundreds, int tens = 2, int ones = 3) { return 100 * hundreds + 10 * tens + ones; }

struct Scalar {
    Scalar(double) : kind("double") {}
    Scalar(long) : kind("long") {}
    Scalar(bool) : kind("bool") {}
    std::string kind;
};
inline std::string scalar_kind(const Scalar &scalar) { return scalar.kind; }
inline void reset(Scalar &scalar) { scalar.kind = "reset"; }

enum class Color : std::int8_t { dark = -1, red, green, crimson = red };
enum Access : unsigned { can_read = 1, can_write = 2, can_run = 4 };
enum class Wide : std::uint64_t { top = 1ull << 63, name = 1 };
inline Color same_color(Color color) { return color; }
inline Access same_access(Access access) { return access; }
inline Wide same_wide(Wide wide) { return wide; }

class Fault : public std::runtime_error {
public:
    Fault(const std::string &message, int code) : std::runtime_error(message), code(code) {}
    int code;

private:
    Counted counted;
};
struct DiskFault : Padding, Fault {
    explicit DiskFault(const std::string &message) : Fault(message, 5) {}
};
inline int code_of(const Fault &fault) { return fault.code; }
inline void throw_one(const std::string &name) {
    struct Unbound : std::out_of_range {
        using out_of_range::out_of_range;
    };
    if (name == "range") throw std::out_of_range("caf\xe9");
    if (name == "argument") throw std::invalid_argument(name);
    if (name == "memory") throw std::bad_alloc();
    if (name == "overflow") throw std::overflow_error(name);
    if (name == "logic") throw std::logic_error(name);
    if (name == "unbound") throw Unbound(name);
    if (name == "fault") throw Fault(name, 3);
    if (name == "disk") throw DiskFault(name);
    if (name == "text") throw "text";
    if (name == "string") throw name;
    throw 42;
}
struct Trigger {
    std::function<void()> action;
};
inline void run(const std::function<void()> &action) { action(); }
inline std::string catch_from(const std::function<void()> &action) {
    try {
        action();
    } catch (const Fault &fault) {
        return "fault " + std::to_string(fault.code);
    } catch (const std::exception &error) {
        return error.what();
    }
    return "nothing";
}
struct Fragile {
    explicit Fragile(bool breaks) {
        if (breaks) throw std::invalid_argument("broken");
    }

private:
    Counted counted;
};

struct Money {
    long cents = 0;
    Money operator+(const Money &other) const { return {cents + other.cents}; }
    void operator+=(const Money &other) { cents += other.cents; }
    bool operator==(const Money &other) const { return cents == other.cents; }
    long operator[](int digit) const { return digit ? cents / 10 : cents % 10; }
    static const char *describe(int) { return "static"; }
    const char *describe() const { return "method"; }
    static inline int rate = 1;
    static constexpr int scale = 100;
};
struct Coins : Money {};
inline std::string operator+(const Coins &, const std::string &unit) { return "coins " + unit; }
inline int read_rate() { return Money::rate; }
struct alignas(64) Aligned {
    int value = 1;
};

namespace settings {
inline int level = 1;
inline int read_level() { return level; }
struct Outer {
    struct Inner {};
};
}  // namespace settings

// A pybind11 caster converts it.
struct Celsius {
    double degrees;
};
inline Celsius warmer(Celsius temperature) { return {temperature.degrees + 1}; }
inline std::chrono::milliseconds twice(std::chrono::milliseconds duration) { return 2 * duration; }
inline std::vector<std::shared_ptr<Widget>> reversed(std::vector<std::shared_ptr<Widget>> widgets) {
    return {widgets.rbegin(), widgets.rend()};
}

struct Stamp {
    int seconds;
};
#pragma pack(push, 1)
struct Frame {
    char kind;
    int length;
    int ports[2];
    Stamp at;
    int sum() const { return length + ports[1] + at.seconds; }
};
#pragma pack(pop)
inline int last_if_aligned(const int *numbers, int count) {
    return reinterpret_cast<unsigned long>(numbers) % alignof(int) ? -1 : numbers[count - 1];
}

}  // namespace lab
