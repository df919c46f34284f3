namespace lib {
enum class Unit { metre, foot };
enum Level { low = -1, high };
/// Scales a length.
inline double scale(double length, int times = 2, Unit unit = Unit::metre) { return length * times; }
inline float scale(float length) { return length; }
inline bool is_high(Level level) { return level == high; }
inline char next(char letter, wchar_t wide, unsigned char step) { return letter; }
inline bool divide(int top, int bottom, int &quotient, long *rest = nullptr) { return bottom; }
[[deprecated("use scale")]] inline int twice(int &&value) { return 2 * value; }
constexpr int limit = 10;
inline long counter = 0;
}
#define VERSION "1.0"
