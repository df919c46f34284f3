#include <atomic>
#include <stdexcept>
namespace lib {
struct Named { const char *name() const { return "a"; } };
struct Shape { virtual ~Shape() = default; static inline int made = 0; };
struct Circle final : Shape, Named {
    struct Style { unsigned width : 3; int dashes[2]; };
    Circle(double radius = 1) : radius(radius) {}
    double radius;
    const Style style{};
    std::atomic<int> users{0};
};
struct Missing : std::out_of_range { using std::out_of_range::out_of_range; };
template <class T> struct Box { T value; T take() && { return value; } };
using IntBox = Box<int>;
struct Handle;
inline Handle *open() { return nullptr; }
}
