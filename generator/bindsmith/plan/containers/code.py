"""The few forms of C++ that containers are made of."""

from collections.abc import Iterable, Sequence

from bindsmith.plan.fragments import Fragment, include
from bindsmith.plan.literals import cpp_string

COMPOSITES = include("bindsmith/composites.hpp")
COLLECTIONS = include("bindsmith/collections.hpp")
CONTAINERS = include("bindsmith/containers.hpp")

GIVES = "bs::Object *"
TAKES_VALUE = "bs::Value &from, bs::Call &call"

Needs = Iterable[Fragment]


def function(name: str, result: str, parameters: str, statements: Sequence[str], needs: Needs) -> Fragment:
    values = {"result": result, "parameters": parameters, "statements": tuple(statements)}
    return Fragment(name, "containers/function.j2", values, tuple(needs))


def row(name: str, type_: str, fields: Sequence[str], needs: Needs) -> Fragment:
    return Fragment(name, "containers/row.j2", {"type": type_, "fields": tuple(fields)}, tuple(needs))


def rows(name: str, type_: str, items: Sequence[str], needs: Needs) -> Fragment:
    return Fragment(name, "containers/rows.j2", {"type": type_, "rows": tuple(items)}, tuple(needs))


def table(name: str, type_: str, members: dict[str, str], needs: Needs) -> Fragment:
    """Members go in the order of their declaration; an empty one keeps its default."""
    given = tuple((member, value) for member, value in members.items() if value)
    return Fragment(name, "containers/table.j2", {"type": type_, "members": given}, tuple(needs))


def flags(owner: str, **chosen: bool) -> str:
    return " | ".join(f"bs::{owner}::{name}" for name, is_set in chosen.items() if is_set) or "0"


def block(head: str, statements: Iterable[str]) -> list[str]:
    return [f"{head} {{", *(f"    {statement}" for statement in statements), "}"]


def type_row(loader: str, hint: str) -> str:
    """The bs::Type that a longer row starts with."""
    name = hint.replace("collections.abc.", "").replace("typing.", "")
    return f"{{bs::Kind::other, bs::{loader}, {cpp_string(name)}}}"


def union(hints: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(hints))
