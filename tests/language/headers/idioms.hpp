#pragma once
#include <atomic>
#include <compare>
#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <utility>

namespace lib::idioms {
struct Money {
    int cents;
    Money(int cents) : cents(cents) {}
    friend Money operator-(const Money &a, const Money &b) { return a.cents - b.cents; }
    friend bool operator==(const Money &, const Money &) = default;
};
struct Release {
    int first, second;
    friend auto operator<=>(const Release &, const Release &) = default;
};
struct Number {
    operator unsigned long() const { return 1; }
    operator long() const { return -2; }
    operator int() const { return 3; }
};

class Cells {
    int cells[3]{};
public:
    struct Proxy {
        int *cell;
        void operator=(int value) { *cell = value; }
        void operator=(const std::string &text) { *cell = int(text.size()); }
        operator int() const { return *cell; }
    };
    Proxy operator[](int index) { return {cells + index}; }
    int length() const { return 3; }
};
class Sparse {
    std::map<int, int> values;
public:
    int &operator[](int at) { return values[at]; }
    std::size_t size() const { return values.size(); }
};

template <class T> struct Addable {
    friend T operator+(T a, const T &b) { return a += b; }
};
template <class T> bool operator<(const Addable<T> &a, const Addable<T> &b) {
    return static_cast<const T &>(a).value < static_cast<const T &>(b).value;
}
struct Score : Addable<Score> {
    int value;
    explicit Score(int value) : value(value) {}
    Score &operator+=(const Score &other) { value += other.value; return *this; }
};

template <class T> struct Point {
    enum Axis { across, up };
    enum class Norm { taxicab, euclid };
    T x;
    template <class Other> bool operator==(const Point<Other> &other) const { return x == other.x; }
    template <class Factor> Point &operator*=(Factor by) { x *= by; return *this; }
};
using IntPoint = Point<int>;
struct Journal {
    std::ostringstream out;
    template <class T> Journal &operator<<(const T &value) { out << value; return *this; }
    std::string text() const { return out.str(); }
};

struct Gate { virtual ~Gate() = default; virtual explicit operator bool() const { return true; } };
inline bool is_open(const Gate &gate) { return bool(gate); }
struct Tally { std::atomic<int> hits{3}; };
struct Opened { Opened(int mode, int *error) { *error = -mode; } };
inline int arity(std::function<int(int)> f) { return f(1); }
inline int arity(std::function<int(int, int)> f) { return f(1, 2); }

struct Entry : std::pair<int, std::string> { Entry() : pair(1, "one") {} };

struct Device {
    explicit Device(int id) : id(id) {}
    virtual ~Device() = default;
    int id;
};
struct Scanner : virtual Device { Scanner() : Device(1) {} };
struct Copier : Scanner { Copier() : Device(2) {} };

struct Refusal { const std::string &GetMessage() const { return text; } std::string text; };
struct Limits { int (max)() const { return 9; } };
inline void refuse() { throw Refusal{"not today"}; }
}

#define max(a, b) ((a) > (b) ? (a) : (b))
