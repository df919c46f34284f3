#include <compare>
#include <ostream>
namespace lib {
struct Money {
    long cents;
    Money(long cents = 0) : cents(cents) {}
    Money &operator+=(Money other) { return *this; }
    Money operator-() const { return -cents; }
    Money operator++(int) { return cents++; }
    auto operator<=>(const Money &) const = default;
    explicit operator bool() const { return cents; }
    explicit operator double() const { return cents; }
    friend Money operator+(Money left, Money right) { return left += right; }
};
inline Money operator*(int times, const Money &money) { return times * money.cents; }
inline std::ostream &operator<<(std::ostream &out, const Money &money) { return out << money.cents; }
struct Row {
    int &operator[](unsigned index) { return cells[index]; }
    unsigned size() const { return 4; }
    int *begin() { return cells; }
    int *end() { return cells + 4; }
private:
    int cells[4]{};
};
}
template <> struct std::hash<lib::Money> {
    std::size_t operator()(const lib::Money &money) const { return money.cents; }
};
