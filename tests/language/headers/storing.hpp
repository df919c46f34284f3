#pragma once
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace lib::storing {
struct Item {
    static inline int alive = 0;
    int value;
    explicit Item(int value) : value(value) { ++alive; }
    Item(const Item &) = delete;
    ~Item() { --alive; }
};
template <class T> class Stack {
    std::vector<T> items;
public:
    void push(const T &item) { items.push_back(item); }
    T top() const { return items.back(); }
};
using Items = Stack<Item *>;

struct Shared { std::shared_ptr<Item> item; };
class Slot {
    const Shared *shared = nullptr;
public:
    void fill(int number = 0, const Shared &next = Shared{std::make_shared<Item>(5)}) { shared = &next; }
    int value() const { return shared->item->value; }
};

struct Label { const char *text; };
inline std::shared_ptr<Label> label(const char *text) { return std::make_shared<Label>(Label{text}); }

class Scanner {
    std::string_view rest;
public:
    explicit Scanner(std::string_view text) : rest(text) {}
    bool accept(std::string_view token) { return rest.starts_with(token) && (rest.remove_prefix(token.size()), true); }
};

class Formula {
    double *variable = nullptr;
public:
    void bind(double *x) { variable = x; }
    double doubled() const { return 2 * *variable; }
};

inline std::function<int()> reader(const Item &item) { return [&item] { return item.value; }; }

struct Logger { virtual ~Logger() = default; virtual int level() const = 0; };
inline Logger *&logger_slot() { static Logger *logger; return logger; }
inline void set_logger(Logger *logger) { logger_slot() = logger; }
inline int log_level() { return logger_slot()->level(); }

struct Socket { Item *plugged = nullptr; };
inline void plug(Socket *socket, Item *item) { socket->plugged = item; }
}
