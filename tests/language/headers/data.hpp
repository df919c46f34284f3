#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#define LIB_ANSWER 42
#define LIB_RATIO (1.0 / 4)
#define LIB_NAME ("lib" "rary")
#define LIB_MASK (1ULL << 63)
#define LIB_ALIAS LIB_ANSWER
#define LIB_EXPORT __attribute__((visibility("default")))
#define LIB_TYPE unsigned long
#define LIB_TWICE(x) (2 * (x))

namespace lib {

union Word {
    std::uint32_t whole;
    std::uint8_t bytes[4];
    struct { std::uint16_t low, high; };
};
struct Event {
    enum { key, mouse } kind = key;
    union { int code; float pressure; };
    struct { int x, y; } at{}, trail[2]{};
};
typedef struct { int width, height; } Extent;
typedef enum { red, green } Colour;
typedef struct node_s { struct node_s *next; int value; } Node;
struct Flags { unsigned small : 3; int drift : 4; bool on : 1; Colour colour : 2; std::uint64_t wide : 40; };
struct __attribute__((packed)) Packed { char tag; double weight; int count; };
struct alignas(64) Aligned {
    int value = 1;
    bool is_aligned() const { return reinterpret_cast<std::uintptr_t>(this) % 64 == 0; }
};
struct Label { char text[8] = "abc"; std::string name; std::vector<int> sizes; const int id = 3; };
struct Person { std::string name; int age = 7; Extent size{}; };
struct Fixed { const int id; double weight; };

struct stat { int mode = 5; };
inline int stat(const struct stat &s) { return s.mode; }
inline int lambda(int from, int in = 2) { return from * in; }
inline int shadowed(int x) { return x + 1; }
#define shadowed(x) (-1)

enum class Huge : std::uint64_t { none = 0, top = 1ULL << 63 };
enum class Tiny : std::int8_t { low = -128, high = 127 };
enum class Switch : bool { off, on };
enum class Odd { None, True, name, value, mro, _private, same = 0 };
enum Permission { readable = 1, writable = 2, runnable = 4 };
enum class Empty {};
inline Huge same(Huge x) { return x; }
inline Tiny same(Tiny x) { return x; }
inline Switch same(Switch x) { return x; }
inline Permission all_permissions() { return Permission(7); }
inline int bits(Permission p) { return p; }

inline int counter = 1;
inline std::string greeting = "hello";
static int per_file = 10;
inline int read_counter() { return counter; }
inline int read_per_file() { return per_file; }
constexpr Extent unit{1, 1};
constexpr char motto[] = "onward";
constexpr int primes[] = {2, 3, 5};
inline Extent window{640, 480};
extern const int never_defined;
struct Registry {
    static inline int size = 0;
    static inline std::string title = "all";
    static constexpr Extent limit{3, 4};
    static const long big = 1L << 40;
    static int missing;
    static int read() { return size; }
};

class Outer {
    struct Secret { int value = 9; };
public:
    using Shown = Secret;
    struct Inner { enum class Mode { fast, slow }; Mode mode = Mode::slow; };
    Inner inner;
    Shown shown() const { return {}; }
};
struct Lamp { enum State { off, on } State = on; };
struct Holder { std::unique_ptr<Person> person; std::shared_ptr<Person> shared; Person *raw = nullptr; };

int nowhere(int);
inline int needs_nowhere(int x) { return nowhere(x); }
inline int needs_needs(int x) { return needs_nowhere(x); }
struct Keyless { virtual int missing(); int fine() { return 1; } };
struct NoDestructor { ~NoDestructor(); static int fine() { return 2; } };
struct HoldsIt { NoDestructor part; };
struct Frees { int *block = new int(3); ~Frees() { delete block; } };
struct HoldsFrees { Frees part; };

namespace nested::deep { inline int depth() { return 2; } struct Item { int x = 1; }; }
namespace { inline int unnamed_scope() { return 4; } }
using nested::deep::Item;

}  // namespace lib
