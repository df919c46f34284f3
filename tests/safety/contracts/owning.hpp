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
}  // namespace lib::owning
