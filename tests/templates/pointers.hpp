#pragma once
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lib {

// ---- operator-> ----
struct Engine {
    virtual ~Engine() = default;
    int power = 10;
    std::string label = "v8";
    int boost(int by) { return power += by; }
    int size() const { return 8; }
    static int cylinders() { return 6; }
};
struct Turbo : Engine { int pressure() const { return 2; } };

template <class T> class Box {
public:
    Box() : held(std::make_shared<T>()) {}
    T *operator->() { return held.get(); }
    const T *operator->() const { return held.get(); }
    void reset() { held.reset(); }
    int size() const { return 1; }

private:
    std::shared_ptr<T> held;
};
using EngineBox = Box<Engine>;
using TurboBox = Box<Turbo>;
struct Garage {
    EngineBox box;
    const EngineBox &view() const { return box; }
    EngineBox operator->() const { return box; }
};
struct Shelf {
    std::vector<int> items{4, 5};
    int &operator[](size_t index) { return items[index]; }
    int operator()(int by) const { return items[0] * by; }
    size_t size() const { return items.size(); }
    auto begin() const { return items.begin(); }
    auto end() const { return items.end(); }
};
using ShelfBox = Box<Shelf>;
struct Cupboard {
    ShelfBox operator->() const { return {}; }
};
inline std::string taken_as(const std::vector<int> &) { return "vector"; }
inline std::string taken_as(const Shelf &) { return "shelf"; }
struct ShelfCursor {
    Shelf shelf;
    Shelf *operator->() { return &shelf; }
    int operator[](int) const { return -1; }
};
struct MaybeEngine {
    std::optional<Engine> held;
    Engine *operator->() { return &*held; }
    Engine &operator*() { return *held; }
    explicit operator bool() const { return held.has_value(); }
};
struct Loop { Loop *operator->() { return this; } int laps = 3; };
inline int power_of(const Engine &engine) { return engine.power; }
inline void tune(Engine *engine) { engine->power = 99; }
struct Car {
    void fit(std::shared_ptr<Engine> given) { engine = given; }
    int power() const { return engine->power; }
    std::shared_ptr<Engine> engine;
};

// ---- To text and bytes ----
inline std::unique_ptr<char, void (*)(void *)> duplicate(const char *text) { return {*text ? strdup(text) : nullptr, free}; }
inline std::unique_ptr<float, void (*)(void *)> samples() { return {static_cast<float *>(calloc(4, 4)), free}; }
inline std::shared_ptr<char> shared_bytes() { return {strdup("abc"), free}; }
inline std::unique_ptr<char> one_letter() { return std::make_unique<char>('a'); }

// ---- Derived from shared_ptr ----
struct Filter {
    static inline int alive = 0;
    Filter() { ++alive; }
    virtual ~Filter() { --alive; }
    virtual int apply() const { return 7; }
};
template <class T> struct Ptr : std::shared_ptr<T> {
    Ptr(std::shared_ptr<T> given) : std::shared_ptr<T>(std::move(given)) {}
};
template <class T> struct Bare : std::shared_ptr<T> {};
inline Ptr<Filter> create_filter() { return std::make_shared<Filter>(); }
inline int run(const Ptr<Filter> &filter) { return filter->apply(); }
inline int run_bare(Bare<const Filter> filter) { return filter->apply(); }
struct Tagged : std::shared_ptr<Filter> {
    Tagged(std::shared_ptr<Filter> given) : std::shared_ptr<Filter>(given) {}
    std::string tag = "t";
};
inline Tagged tagged_filter() { return std::make_shared<Filter>(); }
inline int run_tagged(const Tagged &filter) { return filter->apply(); }
inline int run_shared(std::shared_ptr<Filter> filter) { return filter->apply(); }

// ---- Deleters ----
struct Slot { int id = 0; std::vector<int> data{1, 2}; };
inline int returned = 0;
struct Recycle {
    int weight = 1;
    void operator()(Slot *slot) const { returned += weight; delete slot; }
};
using Lease = std::unique_ptr<Slot, Recycle>;
inline Lease lease(int id) { return Lease(new Slot{id}, Recycle{10}); }
inline int give_back(Lease given) { return given ? given->id : -1; }
inline int peek(const Lease &given) { return given->id * given.get_deleter().weight; }
inline bool take_if_even(Lease &&given) { return given->id % 2 == 0 && Lease(std::move(given)); }
inline int give_all_back(std::vector<Lease> given) { return given.size(); }
inline void discard_if_odd(Slot *slot) { if (slot->id % 2) delete slot; }
struct Rack {
    struct Return {
        Rack *rack;
        void operator()(Slot *) const { --rack->out; }
    };
    std::unique_ptr<Slot, Return> take() { return {&slots[out++], Return{this}}; }
    void put(std::unique_ptr<Slot, Return>) {}

    Slot slots[2];
    int out = 0;
};
struct Tenant { Lease held; };

using Borrowed = std::unique_ptr<Slot, void (*)(Slot *)>;
inline Borrowed borrow(int id) { return {new Slot{id}, [](Slot *slot) { ++returned; delete slot; }}; }
inline int end_borrowing(Borrowed given) { return given->id; }

class Pool {
public:
    struct Return {
        Pool *pool;
        void operator()(Slot *slot) const { pool->idle.emplace_back(slot); }
    };
    static inline int alive = 0;
    Pool() { ++alive; }
    Pool(const Pool &) = delete;
    ~Pool() { --alive; }
    std::unique_ptr<Slot, Return> acquire() { return {new Slot, Return{this}}; }
    void release(std::unique_ptr<Slot, Return>) {}
    int idle_count() const { return idle.size(); }
    std::shared_ptr<void> subscribe() {
        subscribers.push_back(1);
        return {nullptr, [this](void *) { subscribers.pop_back(); }};
    }
    int subscriber_count() const { return subscribers.size(); }

private:
    std::vector<std::unique_ptr<Slot>> idle;
    std::vector<int> subscribers;
};

// ---- An intrusive count that no preset names ----
class Transient {
    int count = 0;

public:
    static inline int alive = 0;
    Transient() { ++alive; }
    Transient(const Transient &) { ++alive; }
    virtual ~Transient() { --alive; }
    void retain() { ++count; }
    int release() { return --count; }
};
template <class T> class Handle {
    Transient *entity = nullptr;

public:
    Handle() {}
    Handle(const T *given) : entity(const_cast<T *>(given)) { if (entity) entity->retain(); }
    Handle(const Handle &other) : Handle(other.get()) {}
    Handle &operator=(Handle other) { return std::swap(entity, other.entity), *this; }
    ~Handle() { if (entity && entity->release() == 0) delete entity; }
    T *get() const { return static_cast<T *>(entity); }
    T *operator->() const { return get(); }
};
struct Curve : Transient { virtual int degree() const { return 0; } };
struct Line : Curve { int degree() const override { return 1; } };
struct Edge { Handle<Curve> curve; };
struct Sketch { Line axis; };
inline Handle<Line> make_line() { return new Line; }
inline int degree_of(const Handle<Curve> &curve) { return curve->degree(); }

// ---- One that the preset names ----
struct Node {
    static inline int alive = 0;
    Node() { ++alive; }
    Node(const Node &) { ++alive; }
    virtual ~Node() { --alive; }
    virtual int weight() const { return 1; }
    int count = 0;
};
template <class T> class Ref {
    T *node;

public:
    Ref(T *given = nullptr) : node(given) { if (node) ++node->count; }
    Ref(const Ref &other) : Ref(other.node) {}
    Ref &operator=(Ref other) { return std::swap(node, other.node), *this; }
    ~Ref() { if (node && --node->count == 0) delete node; }
    T *get() const { return node; }
};
struct Tree {
    Ref<Node> root;
    Node inner;
    int weight() const { return root.get()->weight(); }
};
inline std::unique_ptr<Node> unique_node(bool is_null) { return is_null ? nullptr : std::make_unique<Node>(); }
inline std::shared_ptr<Node> shared_node() { return std::make_shared<Node>(); }
inline bool is_set(Ref<Node> node = {}) { return node.get(); }
template <class T> int weight_of(const Ref<T> &node) { return node.get()->weight(); }

// ---- shared_ptr<void> ----
inline std::shared_ptr<void> guard() {
    return {new int, [](void *given) { returned += 100; delete static_cast<int *>(given); }};
}
inline std::shared_ptr<void> no_guard() { return {}; }
inline std::unique_ptr<std::FILE, int (*)(std::FILE *)> scratch_file() {
    return {std::tmpfile(), [](std::FILE *file) { return returned += 7, std::fclose(file); }};
}
inline long write_dot(std::FILE *file) { return std::fputc('.', file), std::ftell(file); }
struct Context {
    void attach(std::shared_ptr<void> given) { data = given; }
    std::shared_ptr<void> attached() const { return data; }
    void detach() { data.reset(); }

private:
    std::shared_ptr<void> data;
};

}  // namespace lib
