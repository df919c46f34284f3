#pragma once
#include <cstring>

namespace lib::rvalues {
enum class Gear { low, high };
inline double real(double &&x = 0.5) { return x; }
inline int whole(int &&x) { return x; }
inline bool is_high(Gear &&gear) { return gear == Gear::high; }
inline unsigned long length(const char *&&text) { return std::strlen(text); }
inline int second(int (&&pair)[2]) { return pair[1]; }
template <class T> struct Slot { T held{}; void put(T &&value) { held = value; } };
using RealSlot = Slot<double>;
}
