#pragma once
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <span>
#include <vector>

#include "item.hpp"

namespace endings {
struct Button {
    Item item;
    std::function<void()> on_click;
};
struct FancyButton : Button {};
struct Panel { int id = 0; Button buttons[2]; };
class Signals {
    Item item;
    std::map<std::string, std::vector<std::function<int()>>> slots;

public:
    void connect(const std::string &name, std::function<int()> slot) { slots[name].push_back(slot); }
    void copy_to(Signals &other) const { other.slots = slots; }
    int emit(const std::string &name) { return slots.at(name).back()(); }
};

class Slots {
    struct Slot { int id; std::function<int()> call; };
    Item item;
    std::vector<Slot> slots;
    std::map<int, Slot> by_id;
    Slot *recent[2] = {};

public:
    void connect(const std::string &, std::function<int()> slot) { slots.push_back(by_id[1] = {1, slot}); }
};

struct Listener {
    virtual ~Listener() = default;
    virtual int heard() { return 0; }
    Item item;
};
class World {
    Listener *listener = nullptr;
    int steps = 0;

public:
    void set(Listener *next) { listener = next; }
    int step() { return ++steps; }
};
class Hub {
    std::vector<std::shared_ptr<Listener>> listeners;

public:
    void add(std::shared_ptr<Listener> listener) { listeners.push_back(listener); }
    int ask() { return listeners.back()->heard(); }
};

struct Writer {
    std::function<void()> on_progress;
    ~Writer() { std::puts("written"); }
};
class HiddenWriter {
    std::shared_ptr<void> action;

public:
    void on_progress(std::function<void()> given) { action = std::make_shared<std::function<void()>>(given); }
    ~HiddenWriter() { std::puts("written"); }
};

class Scene {
    std::vector<Item *> items;
    std::set<Item *> marked;
    Item *chosen = nullptr;

public:
    void add(Item *item) { items.push_back(item); }
    void remove(Item *item) { items.erase(std::remove(items.begin(), items.end(), item), items.end()); }
    void mark_last() { marked.insert(items.back()), items.pop_back(); }
    void choose_last() { chosen = items.back(), items.pop_back(); }
    void clear() { items.clear(); }
    int total() const {
        int sum = chosen ? chosen->value : 0;
        for (Item *item : items) sum += item->value;
        for (Item *item : marked) sum += item->value;
        return sum;
    }
};
class Play {
    Scene front;
    std::vector<Scene> others{2};

public:
    Scene &member() { return front; }
    Scene &element() { return others[1]; }
    Scene &elsewhere() {
        static Scene scene;
        return scene;
    }
};
struct Options { Item *item = nullptr; };
class Settings {
    Options options;

public:
    void configure(const Options &next) { options = next; }
    int value() const { return options.item->value; }
};
class History {
    Item *last = nullptr, *before = nullptr;

public:
    void push(Item *item) { before = last, last = item; }
    int total() const { return last->value + before->value; }
};
// Any function can take its pointers away.
struct Tray {
    std::vector<Item *> items;
    void add(Item *item) { items.push_back(item); }
};
inline std::vector<Item *> &shelf() {
    static std::vector<Item *> items;
    return items;
}
inline void shelve(Tray &tray) { shelf().swap(tray.items); }
inline int first_on_shelf() { return shelf().front()->value; }

// Its pointers can go where no field shows them.
class Stage {
    std::vector<Item *> items;
    std::function<int()> later;

public:
    void add(Item *item) { items.push_back(item); }
    void postpone() { later = [item = items.back()] { return item->value; }, items.clear(); }
    int finish() { return later(); }
};

struct Peg { Item *item = nullptr; };
struct Pegboard { std::vector<Peg> pegs{2}, spare; };
struct Tally {
    void count(const std::vector<int> &all) { numbers = all; }
    int first() const { return numbers[0]; }
    std::span<const int> numbers;
};
struct Sheet { std::vector<int> numbers{4}; };
}  // namespace endings
