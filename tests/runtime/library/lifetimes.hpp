// Borrowing, links and callbacks, with no rule but for what a header cannot show.
#pragma once
#include <deque>
#include <functional>
#include <string_view>

#include "objects.hpp"

namespace lab {

class Document;
class Element {
public:
    int id() const { return number; }
    Element *next() { return following; }
    Element *clone_into(Document &target) const;
    Widget &widget() { return own; }

private:
    friend class Document;
    int number = 0;
    Element *following = nullptr;
    Widget own{"own"};
};

class Cursor {
public:
    int id() const { return at->id(); }
    Cursor next() const { return Cursor(at->next()); }
    Element &element() const { return *at; }

private:
    friend class Document;
    explicit Cursor(Element *at) : at(at) {}
    Element *at;
};

class Document {
public:
    explicit Document(int count = 0) {
        while (count--) append();
    }
    Document(const Document &) = delete;
    Element *append() {
        Element &added = elements.emplace_back();
        added.number = int(elements.size()) - 1;
        if (added.number) elements[added.number - 1].following = &added;
        return &added;
    }
    Element *first() { return &elements.front(); }
    Cursor cursor() { return Cursor(first()); }
    void select(Element *element) { selected = element; }
    void visit(const std::function<void(Element &)> &visitor) {
        for (Element &element : elements) visitor(element);
    }

private:
    std::deque<Element> elements;
    Element *selected = nullptr;
};
inline Element *Element::clone_into(Document &target) const { return target.append(); }

inline void with_temporary(const std::function<void(Element &)> &visitor) {
    auto element = std::make_unique<Element>();
    visitor(*element);
}
inline int call_on_thread(std::function<int(int)> function, int x) {
    std::thread([&, function] { x = function(x); }).join();
    return x;
}
inline void keep_until_exit(std::function<int(int)> function, std::shared_ptr<Listener> listener) {
    static auto kept = std::make_pair(function, listener);
}

// It reuses one address for each body.
class Arena {
public:
    Element *create() { return body = new (room) Element; }
    void destroy(Element *element) { element->~Element(), body = nullptr; }
    ~Arena() {
        if (body) body->~Element();
    }

private:
    alignas(Element) unsigned char room[sizeof(Element)];
    Element *body = nullptr;
};

struct Point {
    double x = 0, y = 0;
};
struct Segment {
    Point from, to;
    const Point &start() const { return from; }
};
struct Person {
    std::string name;
    int age = 0;
    Point home;
};

struct Definition {
    Widget *shape = nullptr;
    const char *note = nullptr;
};
struct Project {
    Definition definition;
    Definition snapshot() const { return definition; }
};

class Audience {
public:
    void add(Listener *listener) { listeners.push_back(listener); }
    std::string names() const {
        std::string all;
        for (Listener *listener : listeners) all += listener->name();
        return all;
    }

private:
    std::vector<Listener *> listeners;
};

class Warehouse {
public:
    void store(const Widget &widget) { widgets.push_back(widget); }

private:
    std::vector<Widget> widgets;
};

struct Length {
    Length(int millimetres) : millimetres(millimetres) {}
    int millimetres;

private:
    Counted counted;
};
class Ruler {
public:
    explicit Ruler(const Length &length) : length(&length) {}
    int read() const { return length->millimetres; }

private:
    const Length *length;
};

class Stage;
struct Actor {
    Stage *stage = nullptr;
    Widget *prop = nullptr;
};
class Stage {
public:
    std::unique_ptr<Actor> hire() { return std::make_unique<Actor>(Actor{this}); }
    std::shared_ptr<Actor> invite() { return std::make_shared<Actor>(Actor{this}); }
    void cast(std::unique_ptr<Actor> actor) { lead = std::move(actor); }
    void host(std::shared_ptr<Actor> actor) { guest = std::move(actor); }
    std::string prop() const { return lead->prop->text(); }

private:
    std::unique_ptr<Actor> lead;
    std::shared_ptr<Actor> guest;
    Counted counted;
};

inline Definition &common_definition() {
    static Definition definition;
    return definition;
}
inline Widget &common_widget() {
    static Widget widget("common");
    return widget;
}

class Replaceable {
public:
    struct Content {
        int number = 1;
    };
    Content &get() { return *content; }
    void replace() { content = std::make_unique<Content>(); }

private:
    std::unique_ptr<Content> content = std::make_unique<Content>();
};

struct Handle;
inline Handle *open_handle() { return reinterpret_cast<Handle *>(new Counted); }
inline void close_handle(Handle *handle) { delete reinterpret_cast<Counted *>(handle); }
inline void *same_address(void *address) { return address; }

}  // namespace lab
