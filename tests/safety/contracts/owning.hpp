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
// The children withdraw, and the parent deletes those that are left.
class Branch {
    Branch *up;
    std::vector<Branch *> children;
    Item item;
public:
    explicit Branch(Branch *up = nullptr) : up(up) { if (up) up->children.push_back(this); }
    ~Branch() {
        while (!children.empty()) delete children.back();
        if (up) std::erase(up->children, this);
    }
    Branch *take(int index) {
        Branch *child = children[index];
        children.erase(children.begin() + index);
        child->up = nullptr;
        return child;
    }
};
class FreeList {
    std::vector<Item *> spare;
public:
    ~FreeList() { for (Item *item : spare) delete item; }
    Item *acquire() {
        if (spare.empty()) return new Item(7);
        Item *last = spare.back();
        spare.pop_back();
        return last;
    }
    void put_back(Item *item) { spare.push_back(item); }
};

struct Order { Item item{3}; std::vector<Item> spares{Item(3)}; };
inline void consume(Item *item) { delete item; }
inline void end_by_reference(Item *&item) { delete std::exchange(item, nullptr); }
inline void end_by_pointer(Item **item) { delete *item, *item = nullptr; }
inline void end_untyped(void *item) { delete static_cast<Item *>(item); }
inline void end_each(const std::vector<Item *> &items) { for (Item *item : items) delete item; }
inline void end_at(std::size_t address) { delete reinterpret_cast<Item *>(address); }
inline std::size_t address_of(const Item &item) { return reinterpret_cast<std::size_t>(&item); }

class Observer;
class Subject {
    friend class Observer;
    std::vector<Observer *> observers;
public:
    ~Subject();
    int count() const { return observers.size(); }
};
class Observer {
    Subject *subject;
public:
    explicit Observer(Subject &subject) : subject(&subject) { subject.observers.push_back(this); }
    ~Observer() { if (subject) std::erase(subject->observers, this); }
    void orphan() { subject = nullptr; }
};
inline Subject::~Subject() { for (Observer *observer : observers) observer->orphan(); }

class Choice {
    Item *chosen = nullptr;
public:
    void choose(Item *item) { chosen = item; }
    void pop() { chosen = nullptr; }
};
class Choices {
    std::vector<Item *> chosen;
public:
    void choose(Item *item) { chosen.push_back(item); }
    void pop() { chosen.pop_back(); }
    int count() const { return chosen.size(); }
};
class Depot {
    std::vector<std::unique_ptr<Item>> items;
public:
    Item *make() { return items.emplace_back(make_held(7)).get(); }
    void add(std::unique_ptr<Item> item) { items.push_back(std::move(item)); }
    void shrink() { items.pop_back(); }
};
}  // namespace lib::owning
