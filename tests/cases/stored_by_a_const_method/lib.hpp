#pragma once
namespace lib {
struct Key {
    static inline int alive = 0;
    Key() { ++alive; }
    Key(const Key&) = delete;
    ~Key() { --alive; }
};
class Cache {
    mutable const Key* last_ = nullptr;
public:
    void look_up(const Key* key) const { last_ = key; }
};
class Lock {
    const Key* own_ = nullptr;
public:
    bool fits(const Key* key) const { return key == own_; }
};
}
