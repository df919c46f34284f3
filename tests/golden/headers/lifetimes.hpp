#include <memory>
namespace lib {
struct Item { int price = 0; };
class Shelf {
public:
    explicit Shelf(const int &capacity) : capacity(&capacity) {}
    void show(Item *item) { shown = item; }
    Item *front() { return shown; }
    const Item &sample() const { return own; }
    void discard(Item *item) { delete item; }
    Item *make() { return new Item; }
private:
    const int *capacity;
    Item *shown = nullptr;
    Item own;
};
struct Cursor { Item *at; std::unique_ptr<Item> spare; };
inline void point(Cursor *cursor, Item *item) { cursor->at = item; }
inline std::shared_ptr<Item> share(std::unique_ptr<Item> item) { return item; }
inline int peek(const std::unique_ptr<Item> &item, std::weak_ptr<Item> other) { return 0; }
}
