#pragma once
#include <cassert>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "item.hpp"

namespace endings {
class Guard {
    std::function<void()> on_exit;

public:
    explicit Guard(std::function<void()> action) : on_exit(action) {}
    ~Guard() { on_exit(); }
};
class BusyGuard {
    std::function<void(std::string)> on_exit;
    [[gnu::always_inline]] void notify() {
        std::string text(100, 'x');
        on_exit(text);
    }

public:
    explicit BusyGuard(std::function<void(std::string)> action) : on_exit(action) {}
    ~BusyGuard() { notify(); }
};
inline void with_guard(std::function<void()> action) { Guard guard(action); }
inline int quietly(const std::function<int()> &work) noexcept { return work() + 1; }
inline bool attempt(const std::function<void()> &work) noexcept {
    try {
        return work(), true;
    } catch (const std::exception &) {
        return false;
    }
}
inline int value_of(const std::function<Item &()> &find) noexcept { return find().value; }
inline void twice(const std::function<void()> &work) { work(), work(); }
// Inlined into a noexcept function, its cleanup looks to the unwinder like any other.
[[gnu::always_inline]] inline int with_local(const std::function<int(const std::string &)> &work) {
    Item local;
    return work(std::string(100, 'x')) + local.value;
}
inline int inlined(const std::function<int(const std::string &)> &work) noexcept { return with_local(work); }
inline int picky(const std::function<int()> &work) noexcept {
    try {
        return work();
    } catch (int code) {
        return code;
    }
}
inline int exceptions_in_flight() { return std::uncaught_exceptions() + bool(std::current_exception()); }
inline void terminate_after(const std::function<void()> &work) { attempt(work), std::terminate(); }
void on_thread(std::function<void()> work);
int apart(const std::function<int()> &work) noexcept;

struct Hook {
    virtual ~Hook() = default;
    virtual int run() { return 1; }
    virtual Item &item() noexcept = 0;
};
inline int run_quietly(Hook &hook) noexcept { return hook.run(); }
inline int item_of(Hook &hook) { return hook.item().value; }

[[gnu::noinline]] inline int halve(int even) {
    assert(even % 2 == 0 && "must be even");
    return even / 2;
}
inline void halve_on_thread(int even) { on_thread([even] { halve(even); }); }
inline void quietly_on_thread(const std::function<int()> &work) { on_thread([&] { quietly(work); }); }
struct Triple {
    int values[3] = {1, 2, 3};
    int at(int index) const noexcept {
        assert(index < 3);
        return values[index];
    }
};
struct Unlocking {
    int at(int index) const noexcept { return Triple().at(index); }
};
struct Balanced {
    int open = 0;
    ~Balanced() { assert(open == 0); }
};

struct ParseException {
    const Item *where;
    const char *rest;
    int line() const { return where->value; }
};
struct Parser {
    Item state{7};
    void parse(const char *text) { throw ParseException{&state, text + 1}; }
};
inline void check(const Item &item) { throw ParseException{&item, ""}; }
}  // namespace endings
