// One library, which each release binds.
#pragma once
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace both {

enum class Color { red, green };
struct Fault : std::runtime_error {
    using runtime_error::runtime_error;
};

struct Item {
    virtual ~Item() = default;
    virtual int weight() const { return number; }
    int number = 1;
};
struct Shelf {
    Item first;
    Item *favorite = nullptr;
    std::shared_ptr<Item> shared;
    std::vector<int> numbers{1, 2};
    int total() const { return favorite->weight() + shared->weight(); }
};

inline Item &item_at(unsigned long address) { return *reinterpret_cast<Item *>(address); }
inline int weigh(const Item &item) { return item.weight(); }
inline int number_of(Color color) { return int(color); }
inline void run(const std::function<void()> &function) { function(); }
inline void fail() { throw Fault("broken"); }

}  // namespace both
