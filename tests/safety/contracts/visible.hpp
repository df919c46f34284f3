// A library whose code is all in sight.
#pragma once
#include <coroutine>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace lib {
struct Item {
    static inline int alive = 0;
    int value;
    explicit Item(int value = 0) : value(value) { ++alive; }
    Item(const Item &other) : Item(other.value) {}
    ~Item() { value = -1, --alive; }
};
struct Box { Item item{7}; };
struct Listener { virtual ~Listener() = default; virtual int notify() = 0; };

// ---- Stored arguments

class Engine {
    struct Impl;
    std::unique_ptr<Impl> impl;
public:
    explicit Engine(Item *config);
    ~Engine();
    void listen(Listener &listener);
    int weigh(Item *item);
    int read() const;
    int run();
};

namespace detail { inline std::map<std::string, Item *> named; }
inline void enrol(const std::string &name, Item *item) { detail::named[name] = item; }
inline int enrolled(const std::string &name) { return detail::named.at(name)->value; }

struct Filter { int gain = 1; virtual ~Filter() = default; virtual void feed(Box *) {} virtual int run() { return 0; } };
inline std::unique_ptr<Filter> make_filter() {
    struct Blur : Filter {
        Box *input = nullptr;
        void feed(Box *box) override { input = box; }
        int run() override { return input->item.value; }
    };
    return std::make_unique<Blur>();
}
struct Canvas { virtual ~Canvas() = default; virtual void draw(const Item *) {} };

class Button {
    std::function<int()> action;
public:
    void bind(Item &item) { action = [&item] { return item.value; }; }
    int read() const { return action(); }
};
class Walker {
    const Item *at;
public:
    explicit Walker(const Box &box) : at(&box.item) {}
    int read() const { return at->value; }
};
class Erased {
    void *object;
public:
    Erased(const Item &item) : object(const_cast<Item *>(&item)) {}
    int read() const { return static_cast<Item *>(object)->value; }
};
class Reader {
    const std::uint8_t *at;
public:
    Reader(const void *data, std::size_t size) : at(static_cast<const std::uint8_t *>(data) + size - 1) {}
    int read() const { return *at; }
};
class Taps {
    const float *taps;
public:
    Taps(const float *taps, int count) : taps(taps + count - 1) {}
    float process(const float *input, int count) { return *taps * input[count - 1]; }
    float read() const { return *taps; }
};
class Series {
    const std::vector<int> *numbers;
public:
    explicit Series(const std::vector<int> &numbers) : numbers(&numbers) {}
    int read() const { return numbers->back(); }
};
class Team {
    std::vector<Item *> members;
public:
    void add(const std::vector<Item *> &more) { members.insert(members.end(), more.begin(), more.end()); }
    int read() const { return members.back()->value; }
};
template <class T> class Cell {
    const void *at = nullptr;
public:
    void set(const T &value) { at = &value; }
    int look(T *value) { return value->value; }
    int read() const { return static_cast<const T *>(at)->value; }
};
using ItemCell = Cell<Item>;

class Job {
    std::promise<void> go;
    std::thread worker;
    int result = 0;
public:
    void start(Item *item) { worker = std::thread([this, item] { go.get_future().wait(), result = item->value; }); }
    int read() { return go.set_value(), worker.join(), result; }
};
class Deferred {
    std::future<int> value;
    static int value_of(const Item *item) { return item->value; }
public:
    void start(const Item &item) { value = std::async(std::launch::deferred, value_of, &item); }
    int read() { return value.get(); }
};
class Tagged {
    std::uintptr_t bits = 0;
public:
    void set(Item *item) { bits = reinterpret_cast<std::uintptr_t>(item) | 1; }
    int read() const { return reinterpret_cast<Item *>(bits - 1)->value; }
};
class Sharer {
    std::shared_ptr<Item> held;
public:
    void adopt(Item *item) { held.reset(item); }
    int read() const { return held->value; }
};
class Tee {
    std::streambuf *to = nullptr;
public:
    void open(std::ostream &out) { to = out.rdbuf(); }
    void put(char letter) { to->sputc(letter), to->pubsync(); }
};

struct handle;
inline handle *open_handle() { static const void *slot; return reinterpret_cast<handle *>(&slot); }
inline void read_from(handle *h, const void *data, std::size_t) { *reinterpret_cast<const void **>(h) = data; }
inline int first_byte(handle *h) { return **reinterpret_cast<const unsigned char **>(h); }

class Tracer {
    int (*hook)(void *) = nullptr;
    void *data = nullptr;
public:
    void trace_query(int (*callback)(void *), void *user) { hook = callback, data = user; }
    int read() { return hook(data); }
};
inline double integrate(double (*f)(double, void *), void *data) { return f(0.5, data); }

// ---- Stored in another argument

struct Node {
    explicit Node(int value) : item(value) {}
    void add(std::shared_ptr<Node> child) { child->parent = this, children.push_back(child); }
    int read() const { return parent->item.value; }
private:
    Item item;
    Node *parent = nullptr;
    std::vector<std::shared_ptr<Node>> children;
};
struct Twig {
    explicit Twig(Twig *parent = nullptr) { if (parent) parent->child = this; }
    int read() const { return child->item.value; }
private:
    Item item{7};
    Twig *child = nullptr;
};
class Subject {
    friend class Observer;
    std::vector<const void *> observers;
public:
    int count() const { return observers.size(); }
};
class Observer {
    Subject *subject;
public:
    explicit Observer(Subject &subject) : subject(&subject) { subject.observers.push_back(this); }
    ~Observer() { std::erase(subject->observers, this); }
};
struct Hit { const Item *item = nullptr; int read() const { return item->value; } };
class World {
    Item item{7};
public:
    void raycast(Hit &hit) const { hit.item = &item; }
};
class Slot {
    Item *item;
public:
    explicit Slot(Item *item) : item(item) {}
    void swap(Slot &other) { std::swap(item, other.item); }
    int read() const { return item->value; }
};

struct Shelf { std::vector<const Item *> items; int read() const { return items.back()->value; } };
class Clerk {
    Shelf *shelf;
public:
    explicit Clerk(Shelf *shelf) : shelf(shelf) {}
    void stock(const Item *item) { shelf->items.push_back(item); }
};

// ---- The receiver, stored in a global

class Context {
    static inline const Context *current = nullptr;
    Item item;
public:
    explicit Context(int value) : item(value) {}
    Context(int value, bool) : item(value) { activate(); }
    void activate() const { current = this; }
    static int read() { return current->item.value; }
};
class Member {
    static inline std::vector<Member *> all;
    Item item;
public:
    Member() { all.push_back(this); }
    ~Member() { std::erase(all, this); }
};

// ---- Stored in a result

struct Cursor { virtual ~Cursor() = default; virtual int read() const = 0; };
struct Options { Item *cache = nullptr; };
inline std::unique_ptr<Cursor> open(const Options &options) {
    struct Opened : Cursor { Options options; int read() const override { return options.cache->value; } };
    auto opened = std::make_unique<Opened>();
    opened->options = options;
    return opened;
}
class Table {
    Item row{7};
    struct Scan : Cursor {
        const Table *table;
        explicit Scan(const Table *table) : table(table) {}
        int read() const override { return table->row.value; }
    };
public:
    std::unique_ptr<Cursor> scan() const { return std::make_unique<Scan>(this); }
};
class Pool {
    Item own{7};
    std::shared_ptr<Cursor> last;
    std::shared_ptr<Hit> last_hit;
    struct Over : Cursor {
        const Item *item;
        explicit Over(const Item *item) : item(item) {}
        int read() const override { return item->value; }
    };
public:
    std::shared_ptr<Cursor> over(const Item &item) { return last = std::make_shared<Over>(&item); }
    std::shared_ptr<Cursor> over_own() { return last = std::make_shared<Over>(&own); }
    std::shared_ptr<Hit> hit() { return last_hit = std::make_shared<Hit>(Hit{&own}); }
};
inline Item *inside(const std::shared_ptr<Box> &box) { return &box->item; }
inline const Item &larger(const Item &a, const Item &b = Item(7)) { return a.value > b.value ? a : b; }
struct Mistake : std::exception {
    std::string_view where;
    explicit Mistake(std::string_view where) : where(where) {}
};
inline void complain(const std::string &text) { throw Mistake(text); }
struct Token { std::string_view text; };
inline std::vector<Token> tokenize(std::string_view source) { return {Token{source}}; }

template <class T> class Generator {
public:
    struct promise_type {
        T current;
        Generator get_return_object() { return Generator(std::coroutine_handle<promise_type>::from_promise(*this)); }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(T value) { return current = value, std::suspend_always(); }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    struct iterator {
        std::coroutine_handle<promise_type> handle;
        explicit iterator(std::coroutine_handle<promise_type> handle) : handle(handle) {}
        iterator(iterator &&) = default;
        const T &operator*() const { return handle.promise().current; }
        iterator &operator++() { return handle.resume(), *this; }
        bool operator==(std::default_sentinel_t) const { return handle.done(); }
    };
    Generator(Generator &&other) noexcept : handle(std::exchange(other.handle, {})) {}
    ~Generator() { if (handle) handle.destroy(); }
    iterator begin() { return handle.resume(), iterator(handle); }
    std::default_sentinel_t end() { return {}; }
private:
    explicit Generator(std::coroutine_handle<promise_type> handle) : handle(handle) {}
    std::coroutine_handle<promise_type> handle;
};
inline Generator<int> codes(const std::string &text) { for (char letter : text) co_yield letter; }

// ---- Ownership, and outputs

inline Item *create(int value) { return new Item(value); }
inline void discard(Item *item) { delete item; }

class Output {
    void *object;
public:
    Output(std::vector<Box> &boxes) : object(&boxes) {}
    Output(const std::vector<Box> &boxes) : object(const_cast<std::vector<Box> *>(&boxes)) {}
    void add() const { static_cast<std::vector<Box> *>(object)->emplace_back(); }
};
inline void find(const Output &found) { found.add(); }
class Collector {
    std::vector<Box> *boxes;
public:
    explicit Collector(std::vector<Box> &boxes) : boxes(&boxes) {}
    void add() { boxes->emplace_back(); }
};
class Row {
    std::vector<int> cells{0, 1, 2, 3};
public:
    std::span<int> all() { return cells; }
    int at(int index) const { return cells.at(index); }
};
using Boxes = std::vector<Box>;

// ---- Lengths

inline void get_position(float *position) { position[0] = 1, position[1] = 2, position[2] = 3; }
inline void render(float *out, int frames) { for (int i = 0; i < frames; ++i) out[i] = 1; }
inline float sum_vertices(const float *vertices, int vertex_count) {
    float sum = 0;
    for (int i = 0; i < 3 * vertex_count; ++i) sum += vertices[i];
    return sum;
}
inline void greet(char *out) { std::strcpy(out, std::string("good morning").c_str()); }
struct Grid {
    int cells() const { return std::stoi("5000"); }
    void write(float *out) const { for (int i = 0; i < cells(); ++i) out[i] = 1; }
    float read(const float *in) const { return in[0] + in[cells() - 1]; }
    int place_in_line(const float *in) const { return reinterpret_cast<std::uintptr_t>(in) % 64; }
    std::function<void()> each;
    void double_all(float *values) const {
        for (; *values; ++values) *values *= 2, each();
    }
};
inline std::string setting(const char *key, unsigned n) { return std::string(key) + "=" + std::to_string(n); }
struct Caption { std::string_view text; };
struct Crew {
    Item *items = nullptr;
    std::size_t num_items = 0;
    void dismiss() { delete[] items, items = nullptr, num_items = 0; }
};
struct Roster {
    std::vector<Caption> captions;
    std::vector<Item *> items;
    std::vector<std::string_view> names;
    std::map<int, Item *> numbered;
};
struct Seat { static inline int alive = 0; Seat() { ++alive; } ~Seat() { --alive; } };
class Bench {
    std::vector<Seat *> seats;
public:
    void set(const std::vector<Seat *> &all) { seats = all; }
};
struct Policy {
    explicit Policy(int limit = 3) : limit(limit) {}
    Policy(const Policy &) = delete;
    virtual ~Policy() { limit = -1; }
    virtual int get() const { return limit; }
    int limit;
};
struct Doubled : Policy { int get() const override { return 2 * limit; } };
inline const Doubled usual_policy;
struct Governed {
    const Policy &one, &other, &lasting, &braced;
    explicit Governed(const Policy &one = Policy(5), const Policy &other = Doubled(), const Policy &lasting = usual_policy,
                      const Policy &braced = Policy{7})
        : one(one), other(other), lasting(lasting), braced(braced) {}
    std::vector<int> limits() const { return {one.get(), other.get(), &lasting == &usual_policy, braced.get()}; }
};
struct Terms {
    std::vector<int> limits{1};
    Terms &with(int limit) { return limits.push_back(limit), *this; }
};
inline const int &last_term(const Terms &terms = Terms().with(4)) {
    static int last;
    return terms.limits.size() > 2 ? terms.limits[2] : last = terms.limits.back();
}
struct Adopter {
    char *data = nullptr;
    void adopt(char *bytes, std::size_t size) { std::free(data), data = size ? bytes : nullptr; }
    ~Adopter() { std::free(data); }
};
}
