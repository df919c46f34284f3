// Objects whose bodies show who must delete them.
#pragma once
#include "visible.hpp"

namespace lib::owning {
inline std::unique_ptr<Item> make_held(int value) { return std::make_unique<Item>(value); }
inline Item *released(int value) {
    auto made = std::make_unique<Item>();
    made->value = value;
    return made.release();
}
inline std::vector<Item> *new_items(int count) { return new std::vector<Item>(count); }
inline void delete_items(std::vector<Item> *items) { delete items; }
inline Item *wrapped(int value) { return released(value); }
inline Item *unwrapped(int value) { return make_held(value).release(); }
inline void by_pointer(int value, Item **out) { *out = new Item(value); }
inline void by_reference(int value, Item *&out) { out = wrapped(value); }
inline bool unless_given(Item **out) { return !*out && (*out = new Item(7)); }

struct Source { virtual ~Source() = default; virtual int read() const = 0; };
inline void open_source(Item *item, Source **out) {
    struct Reading : Source {
        Item *item;
        explicit Reading(Item *item) : item(item) {}
        int read() const override { return item->value; }
    };
    *out = new Reading(item);
}

struct Maker { virtual ~Maker() = default; virtual std::unique_ptr<Item> make() = 0; };
inline int value_made_by(Maker &maker) { return maker.make()->value; }

class Smart {
    std::unique_ptr<Item> item = make_held(7);
public:
    Item *get() { return item.get(); }
    Item *give_up() { return item.release(); }
};
class Raw {
    Item *item = new Item(7);
public:
    ~Raw() { delete item; }
    Item *get() { return item; }
    Item *give_up() { return std::exchange(item, nullptr); }
};
class Stack {
    std::vector<Item *> items{new Item(7)};
public:
    ~Stack() { for (Item *item : items) delete item; }
    Item *get() { return items.back(); }
    Item *give_up() {
        Item *last = items.back();
        items.pop_back();
        return last;
    }
};

struct Shape { Item item; virtual ~Shape() = default; virtual Shape *clone() const { return new Shape(*this); } };
struct Unique : Shape { Shape *clone() const override { return nullptr; } };

class Counted {
    mutable int count = 1;
    Item item{7};
public:
    void lose(int references) const { if (!(count -= references)) delete this; }
    void finish(bool is_done) { if (is_done) delete this; }
    int read() const { return item.value; }
};
inline void lose(const Counted &counted, int references) { counted.lose(references); }

// The parent deletes its children, which do not withdraw.
class Tree {
    Tree *up;
    std::vector<Tree *> children;
    Item item;
public:
    explicit Tree(Tree *up = nullptr) : up(up) { if (up) up->children.push_back(this); }
    ~Tree() { for (Tree *child : children) delete child; }
};
class SmartTree {
    SmartTree *up;
    std::vector<std::unique_ptr<SmartTree>> children;
    Item item;
public:
    explicit SmartTree(SmartTree *up = nullptr) : up(up) { if (up) up->children.emplace_back(this); }
};
// The children withdraw, and the parent deletes none.
class Chain {
    Chain *up;
    std::vector<Chain *> children;
    Item item;
public:
    explicit Chain(Chain *up = nullptr) : up(up) { if (up) up->children.push_back(this); }
    ~Chain() { if (up) std::erase(up->children, this); }
};
}  // namespace lib::owning
