#pragma once
#include <compare>
#include <map>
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

struct Entry : std::pair<int, std::string> { Entry() : pair(1, "one") {} };

struct Device {
    explicit Device(int id) : id(id) {}
    virtual ~Device() = default;
    int id;
};
struct Scanner : virtual Device { Scanner() : Device(1) {} };
struct Copier : Scanner { Copier() : Device(2) {} };

struct Refusal { const std::string &GetMessage() const { return text; } std::string text; };
inline void refuse() { throw Refusal{"not today"}; }
}
