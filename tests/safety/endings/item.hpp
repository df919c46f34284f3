#pragma once
namespace endings {
// Counts itself, and is poisoned when it dies.
struct Item {
    long padding[2] = {};
    int value;
    explicit Item(int value = 0) : value(value) { ++count; }
    Item(const Item &other) : value(other.value) { ++count; }
    Item &operator=(const Item &) = default;
    ~Item() { *static_cast<volatile int *>(&value) = -1, --count; }
    static int alive() { return count; }

private:
    static inline int count = 0;
};
}  // namespace endings
