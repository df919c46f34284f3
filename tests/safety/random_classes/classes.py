"""Writes a library of small C++ classes that point at or own items, each put together from a seed."""

import json
import random
import re
from dataclasses import asdict, dataclass

PLACEMENTS = ("inline", "sources", "prebuilt")
ITEMS = """
struct Census { static int alive; };
struct Plain {
    explicit Plain(int value) : value(value) { ++Census::alive; }
    Plain(const Plain &other) : value(other.value) { ++Census::alive; }
    Plain &operator=(const Plain &) = default;
    ~Plain() { *static_cast<volatile int *>(&value) = -1000000; --Census::alive; }
    int get() const { return label.back() == 'x' ? value : -1000000; }
    int value;
private:
    std::string label = std::string(40, 'x');
};
struct Virtual : Plain {
    explicit Virtual(int value) : Plain(value) {}
    Virtual(const Virtual &) = default;
    Virtual &operator=(const Virtual &) = default;
    virtual ~Virtual() = default;
};
inline int items_alive() { return Census::alive; }
"""
INCLUDES = ("any", "array", "deque", "functional", "iterator", "list", "map", "memory", "optional", "string", "vector")
# The names say nothing, or mislead: no conclusion may rest on them.
VERBS = ("add", "set", "use", "visit", "apply", "bump", "link", "note", "check", "next", "update", "process")


@dataclass(frozen=True)
class Pointing:
    """State that points at items. In its code, `T` is the item's class, `S` the state, and `p` the new pointer."""

    type: str
    store: str
    each: str  # an item's value, from an element `e`
    capacity: int | None = None
    is_opaque: bool = False


POINTING = (
    Pointing("std::array<const T *, 1>", "S[0] = p;", "e ? e->get() : 0", capacity=1),
    Pointing("std::array<const T *, 2>", "S[1] = S[0]; S[0] = p;", "e ? e->get() : 0", capacity=2),
    Pointing("const T *", "S = p;", "e ? e->get() : 0", capacity=1),
    Pointing("std::optional<const T *>", "S = p;", "e ? (*e)->get() : 0", capacity=1),
    Pointing("std::function<int()>", "S = [p] { return p->get(); };", "e ? e() : 0", capacity=1, is_opaque=True),
    Pointing("std::vector<const T *>", "S.push_back(p);", "e->get()"),
    Pointing("std::map<size_t, const T *>", "S.emplace(S.size(), p);", "e.second->get()"),
    Pointing("std::list<std::reference_wrapper<const T>>", "S.push_back(*p);", "e.get().get()"),
    Pointing("std::vector<std::function<int()>>", "S.push_back([p] { return p->get(); });", "e()", is_opaque=True),
    Pointing("std::vector<const void *>", "S.push_back(p);", "static_cast<const T *>(e)->get()", is_opaque=True),
    Pointing("std::vector<std::any>", "S.push_back(p);", "std::any_cast<const T *>(e)->get()", is_opaque=True),
)


@dataclass(frozen=True)
class Owning:
    """State that owns items. In its code, `value` is a new item's, and `p` an item that is handed over."""

    type: str
    make: str
    item: str  # from an element `e`
    take: str = ""
    delete: str = ""
    moves_items: bool = False


OWNING = (
    Owning("std::vector<T>", "S.emplace_back(value);", "e", moves_items=True),
    Owning("std::deque<T>", "S.emplace_back(value);", "e", moves_items=True),
    Owning("std::list<T>", "S.emplace_back(value);", "e"),
    Owning("std::map<int, T>", "S.emplace(S.empty() ? 0 : S.rbegin()->first + 1, value);", "e.second"),
    Owning("std::vector<std::unique_ptr<T>>", "S.push_back(std::make_unique<T>(value));", "*e", "S.emplace_back(p);"),
    Owning("std::list<std::shared_ptr<T>>", "S.push_back(std::make_shared<T>(value));", "*e", "S.emplace_back(p);"),
    Owning("std::vector<T *>", "S.push_back(new T(value));", "*e", "S.push_back(p);", delete="delete e;"),
)


@dataclass(frozen=True)
class Method:
    result: str
    parameters: str
    body: str
    is_const: bool = False


@dataclass(frozen=True)
class Holder:
    """What the random steps must know of a class."""

    name: str
    item: str
    methods: dict[str, str]  # by what they do
    capacity: int | None = None
    moves_items: bool = False
    is_copyable: bool = False
    shows_pointers: bool = False


def library(seed: int, count: int) -> dict[str, str]:
    """The files, by name. `holders.json` describes the classes."""
    chance = random.Random(seed)
    header = ["#pragma once", *(f"#include <{name}>" for name in INCLUDES), ITEMS]
    definitions = {placement: [] for placement in PLACEMENTS}
    holders = []
    for number in range(count):
        placement = PLACEMENTS[number % len(PLACEMENTS)]
        holder, declaration, definition = random_class(chance, f"{placement.title()}{number}", placement)
        holders.append(asdict(holder))
        header.append(declaration)
        definitions[placement].append(definition)
    return {
        "holders.hpp": "\n".join([*header, *definitions["inline"]]),
        "sources.cpp": "\n".join(['#include "holders.hpp"', *definitions["sources"]]),
        "prebuilt.cpp": "\n".join(['#include "holders.hpp"', "int Census::alive;", *definitions["prebuilt"]]),
        "holders.json": json.dumps(holders),
    }


def random_class(chance: random.Random, name: str, placement: str) -> tuple[Holder, str, str]:
    item = chance.choice(["Plain", "Virtual"])
    has_pimpl = chance.random() < 0.4
    is_unseen = placement == "prebuilt"
    if chance.random() < 0.5:
        state = chance.choice(POINTING)
        # Nothing shows that unseen code stores a const reference in unseen state: that takes a rule.
        methods = pointing_methods(chance, state, by_const_reference=not (is_unseen and (has_pimpl or state.is_opaque)))
        traits, ending = {"capacity": state.capacity, "is_copyable": not has_pimpl}, ""
        traits["shows_pointers"] = not has_pimpl and not state.is_opaque
    else:
        state = chance.choice(OWNING)
        methods = owning_methods(chance, state)
        traits, ending = {"moves_items": state.moves_items}, methods["clear"].body
    holder = Holder(name, item, dict(zip(methods, chance.sample(VERBS, len(methods)), strict=True)), **traits)

    inline = "inline " if placement == "inline" else ""
    declarations = [
        f"{name}();",
        f"~{name}();",
        f"{name}(const {name} &) = {'default' if holder.is_copyable else 'delete'};",
    ]
    definitions = [f"struct {name}::State {{ {state.type} slots{{}}; }};"] if has_pimpl else []
    definitions.append(f"{inline}{name}::{name}() {': state(new State)' if has_pimpl else ''} {{}}")
    definitions.append(f"{inline}{name}::~{name}() {{ {ending} }}")
    for purpose, method in methods.items():
        signature = f"{holder.methods[purpose]}({method.parameters}){' const' if method.is_const else ''}"
        declarations.append(f"{method.result} {signature};")
        definitions.append(f"{inline}{method.result} {name}::{signature} {{ {method.body} }}")
    fields = "struct State; std::unique_ptr<State> state;" if has_pimpl else f"{state.type} slots{{}};"
    declaration = "\n    ".join([f"class {name} {{", fields, "public:", *declarations]) + "\n};"

    def filled(code: str) -> str:
        return re.sub(r"\bS\b", "state->slots" if has_pimpl else "slots", re.sub(r"\bT\b", item, code))

    return holder, filled(declaration), filled("\n".join(definitions))


def pointing_methods(chance: random.Random, state: Pointing, by_const_reference: bool) -> dict[str, Method]:
    parameter = chance.choice(["T *", "const T *", "T &", *["const T &"] * by_const_reference])
    address = "item" if parameter.endswith("*") else "&item"
    is_range = state.capacity is None or state.type.startswith("std::array")
    each = "for (const auto &e : S)" if is_range else "const auto &e = S;"
    return {
        "point": Method("void", f"{parameter}item", f"const T *p = {address}; {state.store}"),
        "total": Method("int", "", f"int sum = 0; {each} sum += {state.each}; return sum;", is_const=True),
        "clear": Method("void", "", "S = {};"),
    }


def owning_methods(chance: random.Random, state: Owning) -> dict[str, Method]:
    find = "auto place = std::next(S.begin(), index); auto &e = *place;"
    result = chance.choice(["T &", "T *"])
    methods = {
        "make": Method("void", "int value", state.make),
        "at": Method(result, "int index", f"{find} return {'&' if result == 'T *' else ''}{state.item};"),
        "erase": Method("void", "int index", f"{find} (void)e; {state.delete} S.erase(place);"),
        "clear": Method("void", "", f"for (auto &e : S) {{ (void)e; {state.delete} }} S.clear();"),
    }
    if state.take:
        methods["take"] = Method("void", "T *p", state.take)
    return methods
