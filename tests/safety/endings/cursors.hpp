// Values that a later call overwrites, and classes that must not be copied.
#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "item.hpp"

namespace endings {
struct Vector3 {
    float x = 0;
    Vector3() = default;
    Vector3(const Vector3 &other) : x(other.x) {}
};
struct Body {
    std::vector<Vector3> path{1};
    const std::vector<Vector3> *whole_path() const { return &path; }
    void fall() { path[0].x += 1; }
    const Vector3 &position() const { return path[0]; }
    const Vector3 &point(int index) const { return path.at(index); }
    long index_of(const Vector3 &point) const { return &point - path.data(); }
};

class Scanner {
    Item item;

public:
    const Item *pull() { return ++item.value < 4 ? &item : nullptr; }
};
inline const Item &numbered(int value) {
    static Item item;
    item.value = value;
    return item;
}
template <class T> class Latch {
    T held;

public:
    void set(const T &value) { held = value; }
    const T &get() const { return held; }
};
using ItemLatch = Latch<Item>;

struct Token { int kind = 0; std::vector<int> parts; };
class Lexer {
    Token token;
    int count = 0;

public:
    Token &produce() { return token = Token{++count, {count}}; }
    Token &with_kind(int kind) { return token = Token{kind, {}}; }
    int kind() const { return token.kind; }
};
class Stepper {
public:
    bool next() { return ++token.kind, true; }
    Token &value() { return token; }

private:
    Token token;
};
class Editor {
    Token token;

public:
    Token &restart() { return token = Token{}; }
    Token &edited() { return token; }
};
inline Item *shared_item(int value) {
    static Item item;
    item.value = value;
    return &item;
}
struct Counting {
    class Iterator {
        Token token;

    public:
        explicit Iterator(int kind) : token{kind, {}} {}
        Token &operator*() { return token; }
        Iterator &operator++() { return ++token.kind, *this; }
        bool operator==(const Iterator &other) const { return token.kind == other.token.kind; }
    };
    Iterator begin() { return Iterator(1); }
    Iterator end() { return Iterator(4); }
};

class Shallow {
    int *number = new int(7);

public:
    ~Shallow() { delete number; }
    int get() const { return *number; }
};
struct HoldsShallow { Shallow inner; };
inline int by_value(HoldsShallow holder) { return holder.inner.get(); }
inline int by_rvalue(Shallow &&shallow) { return shallow.get(); }
inline int in_optional(std::optional<Shallow> shallow) { return shallow ? shallow->get() : 0; }
inline int in_vector(const std::vector<Shallow> &all) { return all.size(); }
struct Defaulted {
    int *number = new int(7);
    Defaulted() = default;
    Defaulted(const Defaulted &) = default;
    ~Defaulted() { delete number; }
};
inline int defaulted_by_value(Defaulted defaulted) { return *defaulted.number; }
struct HalfDeep {
    int *number = new int(7);
    HalfDeep() = default;
    HalfDeep(const HalfDeep &other) : number(new int(*other.number)) {}
    ~HalfDeep() { delete number; }
};
struct HoldsHalfDeep { HalfDeep inner; };
struct Label {
    const char *text = "seven";
    virtual ~Label() {}
};
struct Vouched {
    const char *text = "seven";
    ~Vouched() { text = nullptr; }
};
inline char initial(Label label) { return *label.text; }
inline char initial(Vouched label) { return *label.text; }
}  // namespace endings
