#pragma once
#include <coroutine>
#include <map>
#include <memory>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace lib {

struct Player { std::string name; int score = 0; };

class Scores {
    std::map<std::string, int> by_name{{"a", 1}, {"b", 2}};
    std::vector<int> all{1, 2, 3, 4};
    std::vector<Player> players{{"ann", 1}, {"bob", 5}};

public:
    auto names() const { return std::views::keys(by_name); }
    auto entries() const { return std::views::all(by_name); }
    auto even() const { return all | std::views::filter([](int x) { return x % 2 == 0; }); }
    auto above(const int &least) const { return all | std::views::filter([&](int x) { return x > least; }); }
    auto labels() const { return players | std::views::transform([](const Player &each) { return each.name + "!"; }); }
    auto leaders() { return players | std::views::filter([](const Player &each) { return each.score > 2; }); }
    auto shown() const { return players | std::views::reverse; }
    auto cycled() const { return std::views::iota(0) | std::views::transform([this](int i) { return all[i % all.size()]; }); }
    std::ranges::subrange<std::vector<int>::const_iterator> tail() const { return {all.begin() + 1, all.end()}; }
    int total() const { return players[0].score + players[1].score; }
    void clear() { all.clear(), all.shrink_to_fit(), players.clear(), players.shrink_to_fit(); }
};

inline auto upto(long n) { return std::views::iota(0L, n); }
inline auto squares_upto(long n) { return upto(n) | std::views::transform([](long x) { return x * x; }); }
inline auto squares() { return std::views::iota(1) | std::views::transform([](int x) { return x * x; }); }
inline auto first_squares(int n) { return squares() | std::views::take(n); }
inline auto newcomers() { return std::vector<Player>{{"cy", 0}} | std::views::take(5); }
inline auto repeated(const std::string &text) {
    return std::views::iota(0) | std::views::transform([&text](int) { return text; });
}
inline auto failing_at(int bad) {
    return std::views::iota(0) | std::views::transform([bad](int x) { return x == bad ? throw std::range_error("bad") : x; });
}

// As a data loader's, its iterator has one item, which each step overwrites.
struct Stream {
    struct Iterator {
        using iterator_category = std::input_iterator_tag;
        std::shared_ptr<Player> current;
        Player &operator*() const { return *current; }
        Iterator &operator++() { return ++current->score, *this; }
        bool operator!=(const Iterator &) const { return current->score < 3; }
    };
    Iterator begin() const { return {std::make_shared<Player>()}; }
    Iterator end() const { return {}; }
};

template <class T> class Yielding {
public:
    struct promise_type {
        T current;
        Yielding get_return_object() { return Yielding(*this); }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(T value) { return current = value, std::suspend_always(); }
        void return_void() {}
        void unhandled_exception() { throw; }
    };
    struct iterator {
        std::coroutine_handle<promise_type> handle;
        T operator*() const { return handle.promise().current; }
        iterator &operator++() { return handle.resume(), *this; }
        bool operator==(std::default_sentinel_t) const { return handle.done(); }
    };
    Yielding(Yielding &&other) : handle(std::exchange(other.handle, {})) {}
    ~Yielding() { if (handle) handle.destroy(); }
    iterator begin() { return handle.resume(), iterator{handle}; }
    std::default_sentinel_t end() { return {}; }

private:
    explicit Yielding(promise_type &promise) : handle(std::coroutine_handle<promise_type>::from_promise(promise)) {}
    std::coroutine_handle<promise_type> handle;
};
struct Team {
    std::vector<Player> players{{"ann", 1}, {"bob", 5}};
    Yielding<Player *> each() { for (Player &player : players) co_yield &player; }
    Yielding<Player *> each_again() { for (Player *player : each()) co_yield player; }
    Yielding<Player *> copies() { for (Player player : players) co_yield &player; }
    Yielding<Player *> copies_again() { for (Player *player : copies()) co_yield player; }
    Yielding<std::pair<int, const Player *>> ranked() { auto sorted = players; co_yield {1, &sorted[0]}; }
    Yielding<Player *> like_new() { Player fresh; co_yield &players[fresh.score]; }
    Yielding<Player> values() { for (Player player : players) co_yield player; }
};

inline int sum_of(std::ranges::subrange<int *> numbers) { return numbers.size(); }

}  // namespace lib
