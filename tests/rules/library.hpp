#pragma once
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace shop {

struct Counted {
    static inline int alive = 0;
    Counted() { ++alive; }
    Counted(const Counted &) { ++alive; }
    ~Counted() { --alive; }
};
struct Tag { int number = 1; Counted counted; };
class Item {
    Tag *tag_ = new Tag;
public:
    int price = 3;
    int stockLevel = 1;
    Item() = default;
    Item(const Item &) = delete;
    ~Item() { delete tag_; }
    Tag *tag() { return tag_; }
};
class Shop {
    std::vector<Item *> items;
    void *cookie = nullptr;
public:
    ~Shop() { for (Item *item : items) delete item; }
    Item *create() { return items.emplace_back(new Item); }
    void discard(Item *item) { std::erase(items, item); delete item; }
    void stock(Item *item) { items.push_back(item); }
    Tag *newTag() { return new Tag; }
    Tag *sample() { static Tag only; return &only; }
    Tag *firstTag() { return items[0]->tag(); }
    void remember(Tag *tag) { cookie = tag; }
    int remembered() const { return static_cast<Tag *>(cookie)->number; }
    int priceOf(const Item *item) const { return item ? item->price : -1; }
    int open(int) { return 1; }
    int open(const std::string &) { return 2; }
    int secretSauce() { return 0; }
    int operator->*(int x) const { return x; }
    template <class T> T convert(int x) const { return T(x) / 2; }
};
inline char *describe() { return strdup("shop"); }

struct Mixin { int mixed() const { return 5; } bool has(const Item *item) const { return item; } };
struct Concrete : Mixin { virtual ~Concrete() = default; virtual int fixed() { return 1; } };
inline int call_fixed(Concrete &c) { return c.fixed(); }
struct Idea { static int count() { return 0; } };

template <class T> T larger(T a, T b) { return a < b ? b : a; }
template <class T> int size_of() { return sizeof(T); }
template <class T> struct Box { T value{}; T get() const { return value; } void wipe() { value = T(); } };
using IntBox = Box<int>;
struct Anything { int size; template <class T> explicit Anything(T) : size(sizeof(T)) {} };

struct View { const int *data; };
inline View viewOf(const int &number [[clang::lifetimebound]]) { return {&number}; }
inline int deref(View view) { return *view.data; }
__attribute__((nonnull)) inline int mustHave(const Item *item = nullptr) { return item->price; }

class Receipt {
public:
    Receipt() = default;
    explicit Receipt(int number) : number(std::make_shared<int>(number)) {}
    bool isNull() const { return !number; }
    int read() const { return *number; }
    bool operator==(const Receipt &other) const { return number == other.number; }

private:
    std::shared_ptr<int> number;
};
struct Refund : Receipt { using Receipt::Receipt; };
inline int amountOf(const Refund &refund) { return refund.read(); }
inline bool isBlank(Receipt receipt) { return receipt.isNull(); }
inline void renew(Receipt &receipt) { receipt = Receipt(receipt.read() + 1); }
inline void issue(Receipt &receipt) { receipt = Receipt(7); }

struct Extent { int width = 3, height = 4; };
inline int areaOf(const Extent &extent) { return extent.width * extent.height; }

class Basket {
public:
    void Add(int price) { prices.push_back(price); }
    int Size() const { return prices.size(); }
    auto cbegin() const { return prices.cbegin(); }
    auto cend() const { return prices.cend(); }

private:
    std::vector<int> prices;
};

namespace detail { struct Hidden {}; inline int internal() { return 0; } }
inline detail::Hidden leak() { return {}; }

}  // namespace shop
