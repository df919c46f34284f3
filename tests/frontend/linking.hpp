// Everything called `absent`, and every member that says so, is declared here and defined nowhere.
#pragma once
#include <memory>
#include <stdexcept>
#include <typeinfo>
#include <vector>

namespace lib {

int absent();

// ---- Tables ----
struct Plugin { virtual int describe(); };  // absent, and with it the virtual table
struct Echo : Plugin {};
struct Sealed final : Plugin { int describe() override; };
struct Closed : Plugin { int describe() final; };
struct Guessed { virtual int key(); virtual int guess() { return Plugin().describe(); } };
struct Logger { Logger(); virtual ~Logger() = default; virtual void write(); std::vector<int> lines; };
struct Task { Logger logger; };
struct Deep : Echo { int describe() override { return 1; } };
struct Careless { virtual ~Careless() = default; virtual int run() { return absent(); } };
struct Fault : std::runtime_error { using runtime_error::runtime_error; const char *what() const noexcept override; };  // absent
inline int builds_a_plugin() { return (new Echo) != nullptr; }
inline bool asks_for_type_info() { return typeid(Plugin).name(); }
inline bool casts(Plugin *plugin) { return dynamic_cast<Echo *>(plugin); }
inline int calls_directly(Plugin *plugin) { return plugin->Plugin::describe(); }
inline int calls_through_the_table(Plugin *plugin = nullptr) { return plugin ? plugin->describe() : 1; }

// ---- Special members ----
class Weight {
protected:
    Weight(const Weight &);  // absent
public:
    Weight() {}
    virtual ~Weight() {}
    virtual int score() const = 0;
};
struct Flat : Weight { Flat() {} int score() const override { return 1; } };
struct Unborn { Unborn(); explicit Unborn(int) {} };  // the first is absent
struct Undying { ~Undying(); };                       // absent
struct Unique { Unique() {} Unique(const Unique &); Unique &operator=(const Unique &); };  // both absent
struct LeavesOut { LeavesOut(int) {} Unborn part; };
struct Fills { Fills(int number) : part(number) {} Fills() : Fills(1) {} Unborn part; int one = 1; };
struct Initialized { int number = absent(); };
struct Overrides { Overrides() : number(1) {} int number = absent(); };
struct Many { std::vector<Unique> parts; int one = 1; };
struct Heir : Unborn { using Unborn::Unborn; };
struct Asks { explicit Asks(long); };  // absent
struct InheritsAsking : Asks { using Asks::Asks; };
struct Pair { Unborn parts[2]; };
struct Middle : virtual Unborn { Middle() : Unborn(1) {} };
struct Leaf : Middle { Leaf() {} };
struct Pooled { static void *operator new(std::size_t); };               // absent
struct Freed { virtual ~Freed() {} static void operator delete(void *); };  // absent
struct Key { int id; bool operator==(const Key &) const; };              // absent
struct Entry { Key key; bool operator==(const Entry &) const = default; };
inline int allocates() { return (new Pooled) != nullptr; }
inline int lists_too_few() { struct Both { int one; Unborn part; } both{1}; return both.one; }
inline int has_a_local() { Undying local; return 1; }
inline int has_a_temporary() { Undying(); return 1; }
inline int deletes(Undying *doomed) { delete doomed; return 1; }
inline int only_allocates() { static Undying *kept = new Undying; return kept != nullptr; }
inline int copies_implicitly() { struct Holder { Unique part; } first, second(first); return 1; }
inline int inherits_a_defined_constructor() { Heir heir(1); return 1; }
inline int inherits_an_absent_constructor() { InheritsAsking heir(1); return 1; }

// ---- Defaults ----
inline int defaulted(int number = absent()) { return number; }
inline int built_by_default(const Unborn & = Unborn()) { return 1; }
inline int omits() { return defaulted(); }
inline int gives() { return defaulted(1); }

// ---- Templates ----
template <class T> struct Cursor { Cursor() {} Cursor(T *, int); };  // absent
template <class T> struct Grid {
    static int count;  // absent
    Cursor<T> first() { return {}; }
    int seek(int place) { Cursor<T>(nullptr, place); return 1; }
    int size() { return 1; }
};
using Numbers = Grid<int>;
template <class T> struct Elsewhere { int twice(T); int once(T) { return 1; } };
template <class T> int Elsewhere<T>::twice(T number) { return 2 * number; }
extern template struct Elsewhere<long>;  // absent
using Longs = Elsewhere<long>;
using Shorts = Elsewhere<short>;
template <int (*function)()> int call() { return function(); }
inline int passes_as_an_argument() { return call<absent>(); }
inline int through_the_standard_library() { return std::make_shared<Unborn>() != nullptr; }

// ---- Other ways to a symbol, and ways that only seem so ----
struct Range { int *begin(); int *end(); };  // absent
inline int loops() { int sum = 0; for (int number : Range()) sum += number; return sum; }
constexpr int (*table[])() = {absent};
inline int reads_a_table(int index) { return table[index](); }
inline int pong(int depth);
inline int ping(int depth) { return depth ? pong(depth - 1) : absent(); }
inline int pong(int depth) { return ping(depth); }
inline int discards() { if constexpr (sizeof(int) == 1) return absent(); else return 1; }
inline int discards_the_other() { if constexpr (int one = 1; true) return one; else return absent(); }
inline int switched_off() { if (0) return absent(); return 1; }
inline int keeps() { if constexpr (true) return absent(); else return 1; }
void tidy(int *);  // absent
inline void reset(int *number) { *number = 0; }
inline int cleans_up() { int one __attribute__((cleanup(tidy))) = 1; return one; }
inline int resets() { [[gnu::cleanup(reset)]] int one = 1; return one; }
int hook() __attribute__((weak));  // absent
[[gnu::weak]] extern int setting;  // absent
inline int tests_the_hook() { if (hook) return hook(); return 1; }
inline int tests_the_setting() { return &setting ? setting : 1; }
inline bool lacks_both() { return !hook + !&setting == 2; }
inline int trusts_the_hook() { return hook(); }
inline int trusts_the_setting() { return setting; }
struct Tag {};
Tag pick(int);  // absent
inline int measures() { decltype(absent()) one = sizeof(absent()) > 0; (void)decltype(pick(0))(); return static_cast<decltype(absent())>(one); }

}  // namespace lib

template <> struct std::hash<lib::Key> { std::size_t operator()(const lib::Key &) const; };  // absent
