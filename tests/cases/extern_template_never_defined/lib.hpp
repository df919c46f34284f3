#pragma once
namespace lib {
template <class T> int whole(T x) { return static_cast<int>(x); }
extern template int whole<long>(long);  // no library has it
inline int from_long() { return whole(1L); }
inline int from_double() { return whole(2.5); }
}
