// Classes whose code is compiled into the module.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "prebuilt.hpp"

namespace lib {

class Registry {
    std::map<int, Item> items;

public:
    Item &get(int key) { return items.try_emplace(key, 7).first->second; }
    void clear() { items.clear(); }
};

struct Pair {
    Item left{1}, right{2};
};
class Handle {
    Item *item;

public:
    explicit Handle(Item *item) : item(item) {}
    int value() const { return item->value; }
    void move_to(Handle other) { item = other.item; }
};
struct Hit {
    Item *item;
    int distance;
};
class Document {
    std::unique_ptr<Item> first = std::make_unique<Item>(7), second = std::make_unique<Item>(8);
    std::unique_ptr<Pair> both = std::make_unique<Pair>();
    std::unique_ptr<Wide> plain = std::make_unique<Wide>();

public:
    Item *root() { return first.get(); }
    Pair &pair() { return *both; }
    Wide &wide() { return *plain; }
    Handle first_handle() { return Handle(first.get()); }
    Handle second_handle() { return Handle(second.get()); }
    Hit hit() { return {first.get(), 3}; }
    void reset() { first.reset(), both.reset(), plain.reset(); }
    void reset_second() { second.reset(); }
};

class Model {
    struct State {
        std::vector<Item> items;
    } state;

public:
    Item &add(int value) { return state.items.emplace_back(value); }
};

struct Scene {
    std::vector<Item> items{Item(7), Item(8), Item(9)};
    std::list<Item> chain;
    Item *selected = nullptr;
    void select(Item *item) { selected = item; }
    int value() const { return selected->value; }
    void replace_last_link() { chain.pop_back(), chain.emplace_back(0); }
    void reverse_chain() { chain.reverse(); }
};
inline Item *find(Scene &scene, int value) {
    for (Item &item : scene.items)
        if (item.value == value) return &item;
    return nullptr;
}

class Numbers {
    std::vector<int> items = std::vector<int>(8, 7);

public:
    std::span<int> view() { return items; }
    void write(int value) { items.push_back(value); }
};

class Chain {
    std::list<Item> items{Item(1), Item(2), Item(3)};

public:
    void clear() { items.clear(); }
    void drop_first() { items.pop_front(); }
    auto begin() const { return items.begin(); }
    auto end() const { return items.end(); }
};

struct Image {
    std::vector<int> pixels = std::vector<int>(8, 7);
    int corners[4] = {1, 2, 3, 4};
    void set_size(int size) { pixels.resize(size, 7); }
};
inline std::vector<int> capture(const std::function<void(Image &)> &on_frame) {
    Image frame;
    on_frame(frame);
    return frame.pixels;
}

inline int lend_span(const std::function<void(std::span<int>)> &use) {
    int numbers[4] = {1, 2, 3, 4};
    use(numbers);
    return numbers[1];
}

// Its cells go back to a free list, and are never freed.
struct Cell {
    virtual ~Cell() = default;
    Item item{7};
};
class Pool {
    std::vector<void *> words = std::vector<void *>(64);

public:
    Cell *make(int index) { return new (&words[index * 16]) Cell; }
    void give_back(int index) { reinterpret_cast<Cell *>(&words[index * 16])->~Cell(), words[index * 16] = nullptr; }
};

class Parent {
    std::vector<Item *> children;
    std::vector<Pair *> pairs;

public:
    Parent() = default;
    Parent(const Parent &) = delete;
    ~Parent() {
        for (Item *child : children) delete child;
        for (Pair *pair : pairs) delete pair;
    }
    void add(Item *child) { children.push_back(child); }
    void add_pair(Pair *pair) { pairs.push_back(pair); }
};

// A widget enlists with its parent, which may delete it.
class Widget {
    Widget *parent;
    std::list<Widget *> children;

public:
    explicit Widget(Widget *parent = nullptr) : parent(parent) {
        if (parent) parent->children.push_back(this);
    }
    Widget(const Widget &) = delete;
    ~Widget() {
        delete_children();
        if (parent) parent->children.remove(this);
    }
    void delete_children() {
        while (!children.empty()) delete children.front();
    }
    Item item;
};

struct Brush {
    virtual ~Brush() = default;
    virtual int width() const = 0;
    virtual Brush *clone() const = 0;
    virtual Item *sample() const { return nullptr; }
};
class Canvas {
    std::unique_ptr<Brush> brush;
    std::unique_ptr<Item> item;

public:
    void take_clone(const Brush &other) { brush.reset(other.clone()); }
    void take_sample(const Brush &other) { item.reset(other.sample()); }
    int width() const { return brush->width(); }
    int value() const { return item->value; }
};

}  // namespace lib
