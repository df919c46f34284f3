// Containers of every kind, as arguments, results, fields and elements.
#pragma once
#include <array>
#include <bitset>
#include <chrono>
#include <complex>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <valarray>
#include <variant>
#include <vector>

namespace zoo {

enum class Colour { red, green, blue };

struct Point {
    float x = 0, y = 0;
    bool operator==(const Point &) const = default;
};
struct Padded {
    char tag;
    double weight;
    short marks[3];
};
struct Item {
    std::string name;
    Point at;
    std::vector<int> counts;
    bool operator==(const Item &) const = default;
};
struct Ticket {
    explicit Ticket(int number) : number(std::make_unique<int>(number)) {}
    int value() const { return number ? *number : -1; }

private:
    std::unique_ptr<int> number;
};
struct Pet {
    explicit Pet(int age = 0) : age(age) { ++alive; }
    Pet(const Pet &other) : age(other.age) { ++alive; }
    ~Pet() { age = -1, --alive; }
    int age;
    static inline int alive = 0;
};
struct Metres {
    Metres(long value) : value(value) {}
    long value;
};
struct Base {
    int a = 1;
};
struct Derived : Base {
    int b = 2;
};

// ---- By value ----

inline std::vector<short> shorts(std::vector<short> v) { return v; }
using Floats = std::vector<float>;
inline std::vector<float> floats(const std::vector<float> &v) { return v; }
inline std::vector<Colour> colours(std::vector<Colour> v) { return v; }
inline std::deque<std::string> words(std::deque<std::string> v) { return v; }
inline std::list<Point> points(std::list<Point> v) { return v; }
inline std::array<bool, 3> flags(std::array<bool, 3> v) { return v; }
inline std::set<std::vector<short>> paths(std::set<std::vector<short>> v) { return v; }
inline std::multimap<short, short> pairs(std::multimap<short, short> v) { return v; }
inline std::map<std::string, std::vector<std::optional<short>>> nested(
    std::map<std::string, std::vector<std::optional<short>>> v) {
    return v;
}
inline std::tuple<int, std::string, Point> record(std::tuple<int, std::string, Point> v) { return v; }
using Either = std::variant<std::monostate, double, int, std::string>;
inline std::vector<std::pair<short, std::string>> entries(const std::vector<std::pair<short, std::string>> &v, int = 0) { return v; }
inline std::chrono::microseconds same_time(std::chrono::microseconds time) { return time; }
inline std::vector<Colour> palette(const std::vector<Colour> &v) { return v; }
inline double last_height(const std::vector<std::array<double, 3>> &corners) { return corners.back()[2]; }
inline long last_delay(const std::vector<std::chrono::seconds> &delays) { return delays.back().count(); }
inline std::u32string wide(const std::u32string &text) { return text; }
inline Either either(Either v) { return v; }
inline std::optional<int> twice(std::optional<int> v = std::nullopt) { return v ? std::optional(*v * 2) : v; }
inline std::complex<double> conjugate(std::complex<double> z) { return std::conj(z); }
inline std::chrono::milliseconds doubled(std::chrono::milliseconds time) { return time * 2; }
inline std::chrono::system_clock::time_point tomorrow(std::chrono::system_clock::time_point time) {
    return time + std::chrono::hours(24);
}
inline std::filesystem::path child(const std::filesystem::path &folder) { return folder / "child"; }
inline std::list<std::unique_ptr<Pet>> litter(std::list<std::unique_ptr<Pet>> pets) {
    pets.push_back(std::make_unique<Pet>(0));
    return pets;
}
inline long total_length(const std::vector<Metres> &lengths) {
    long total = 0;
    for (Metres length : lengths) total += length.value;
    return total;
}
inline std::string which(const std::vector<short> &) { return "shorts"; }
inline std::string which(const std::vector<float> &) { return "floats"; }
inline std::string which(const std::deque<std::string> &) { return "words"; }
inline std::string which(std::pair<short, short>) { return "pair"; }
inline int grow(std::vector<int> &v) { return v.push_back(7), int(v.size()); }

// ---- Views and runs ----

inline std::size_t address_of(std::span<const float> v) { return reinterpret_cast<std::size_t>(v.data()); }
inline float sum(std::span<const float> v) {
    float total = 0;
    for (float each : v) total += each;
    return total;
}
inline float sum_y(std::span<const Point> v) {
    float total = 0;
    for (Point each : v) total += each.y;
    return total;
}
inline void negate(std::span<float> v) {
    for (float &each : v) each = -each;
}
inline void iota(int *out, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) out[i] = int(i);
}
inline std::string join(const char *const *parts, int count) {
    std::string all;
    for (int i = 0; i < count; ++i) all += parts[i];
    return all;
}

inline long longer(std::array<Metres, 2> pair) { return std::max(pair[0].value, pair[1].value); }
inline float trace(const float matrix[2][2]) { return matrix[0][0] + matrix[1][1]; }
inline std::string first_word(std::initializer_list<std::string> words) { return *words.begin(); }

// ---- In place ----

struct Shelf {
    std::vector<long> numbers;
    std::vector<std::vector<long>> grid;
    std::vector<Item> items;
    std::vector<Pet *> pets;
    std::vector<std::string_view> labels;
    std::vector<std::optional<Item>> slots;
    std::map<std::string, Item> by_name;
    std::pair<int, Point> corner;
    std::optional<Item> favourite;
    int cells[2][3] = {};
    Item pinned[2];

    void add_number(long number) { numbers.push_back(number); }
    void scale(long by) {
        for (long &number : numbers) number *= by;
    }
    Item &item(std::size_t index) { return items.at(index); }
    void restock() { items.resize(items.size() + 100); }
    void swap_entry(const std::string &from, const std::string &to) { by_name[to].name = to, by_name.erase(from); }
    const std::vector<long> &all() const { return numbers; }
    const Shelf &frozen() const { return *this; }
    int *first_cell() { return &cells[0][0]; }
    int total_age() const {
        int total = 0;
        for (Pet *pet : pets) total += pet ? pet->age : 0;
        return total;
    }
    Base *base() { return &derived; }
    void *opaque() { return &derived; }

private:
    Derived derived;
};

struct Route : std::vector<Point> {
    int id = 0;
};

struct Kennel : std::map<int, std::unique_ptr<Pet>> {};
inline int count_pets(const std::map<int, std::unique_ptr<Pet>> &pets) { return int(pets.size()); }

// ---- Of no listed kind ----

class Samples {
public:
    void resize(std::size_t size) { values.resize(size); }
    std::size_t size() const { return values.size(); }
    double *data() { return values.data(); }

private:
    std::vector<double> values;
};

class Crowd {
public:
    void join(const Item &item) { items.push_back(item); }
    auto begin() { return items.begin(); }
    auto end() { return items.end(); }

private:
    std::vector<Item> items;
};

class Scene {
public:
    Item &add(const std::string &name) { return weights.push_back(1), items.emplace_back(Item{name, {}, {}}); }
    void reserve(std::size_t count) { items.reserve(count); }
    void drop_last() { items.pop_back(); }
    Point *place_of(std::size_t index) { return &items.at(index).at; }
    float *first_weight() { return weights.data(); }

private:
    std::vector<Item> items;
    std::vector<float> weights;
};

// Its iterator holds the element.
struct Diagonal {
    struct Cursor {
        Point point;
        Point &operator*() { return point; }
        void operator++() { ++point.x, ++point.y; }
        bool operator!=(const Cursor &) const { return true; }
    };
    Cursor begin() const { return {}; }
    Cursor end() const { return {}; }
};

class Index {
public:
    void put(int key) { keys.insert(key); }
    std::size_t size() const { return keys.size(); }
    auto begin() const { return keys.begin(); }
    auto end() const { return keys.end(); }

private:
    std::set<int> keys;
};

}  // namespace zoo
