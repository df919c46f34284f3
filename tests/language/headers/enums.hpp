#pragma once
#include <cstdint>
#include <ostream>
#include <string>

namespace lib::flags {

enum class Access : std::uint8_t { none = 0, read = 1, write = 2, run = 4 };
constexpr Access operator|(Access a, Access b) { return Access(std::uint8_t(a) | std::uint8_t(b)); }
constexpr Access operator~(Access a) { return Access(~std::uint8_t(a) & 7); }
inline Access &operator|=(Access &a, Access b) { return a = a | b; }
inline bool operator&(const Access &a, const Access &b) { return std::uint8_t(a) & std::uint8_t(b); }
inline std::ostream &operator<<(std::ostream &out, Access a) { return out << int(a); }

// Two enumerators are promoted to a class of sets.
enum Side { LEFT = 1, TOP = 2, RIGHT = 4 };
struct Sides {
    int mask;
    Sides(Side side) : mask(side) {}
    explicit Sides(int mask) : mask(mask) {}
};
inline Sides operator|(Side a, Side b) { return Sides(int(a) | int(b)); }
inline Sides operator|(Sides a, Side b) { return Sides(a.mask | b); }
inline Sides operator|(Side a, Sides b) { return Sides(a | b.mask); }

enum class Day { monday, tuesday, sunday = 6 };
inline Day operator+(Day day, int days) { return Day((int(day) + days) % 7); }
inline Day operator+(int days, Day day) { return day + days; }
inline int operator-(int week, Day day) { return 7 * week - int(day); }
inline std::string operator>>(Day day, const std::string &name) { return name + std::to_string(int(day)); }
inline bool operator<(Day a, Day b) { return (int(a) + 1) % 7 < (int(b) + 1) % 7; }  // weeks start on Sunday
inline Day operator++(Day &day) { return day = day + 1; }

struct Door {
    enum class State { shut = 1, locked = 2 };
    friend State operator-(State state) { return state == State::shut ? State::locked : State::shut; }
};

}  // namespace lib::flags
