"""Pieces of generated C++: the same ones are probed and emitted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from bindsmith.model.types import Type


@dataclass(frozen=True, eq=False)
class Fragment:
    """A template with its values. A shard holds each fragment once, after those that it needs.

    The code stands in a namespace where `bs` is `::bindsmith`. Its name is its identity.
    """

    name: str
    template: str  # below templates/
    values: Mapping[str, object] = field(default_factory=dict)  # the template also gets `name`
    needs: tuple["Fragment", ...] = ()
    declares: Type | None = None  # a class or enum that must be bound if this fragment is used

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fragment) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def is_include(self) -> bool:
        return self.template == _INCLUDE


_INCLUDE = "cpp/include.j2"


def include(header: str) -> Fragment:
    """`header` is what stands between <>, such as "bindsmith/strings.hpp"."""
    return Fragment(header, _INCLUDE)


ARGUMENTS = include("bindsmith/arguments.hpp")


def thunk(identifier: str, comment: str, statements: Iterable[str], needs: Iterable[Fragment]) -> Fragment:
    """A bs::Thunk. Its comment names the declaration, so that a compiler's error can be traced to it."""
    values = {"comment": comment, "statements": tuple(statements)}
    return Fragment(identifier, "cpp/thunk.cpp.j2", values, tuple(dict.fromkeys(needs)))


def with_needs(fragments: Iterable[Fragment]) -> list[Fragment]:
    """The fragments and all that they need, each once and after its needs."""
    ordered: dict[Fragment, None] = {}

    def visit(fragment: Fragment) -> None:
        if fragment not in ordered:
            for need in fragment.needs:
                visit(need)
            ordered[fragment] = None

    for fragment in fragments:
        visit(fragment)
    return list(ordered)
