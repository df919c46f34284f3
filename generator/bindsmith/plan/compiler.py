"""All that the planner may ask of the compiler. Each question costs a parse, so it asks many at once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from bindsmith.model.declarations import (
    Declaration,
    Enumeration,
    Function,
    Layout,
    Members,
    Namespaces,
    Traits,
    TypeName,
)
from bindsmith.model.types import Type
from bindsmith.plan.fragments import Fragment


class Compiler(Protocol):
    def declarations(self, wanted: Callable[[tuple[str, ...]], bool]) -> Sequence[Declaration]:
        """What the library declares at namespace scope, in order, then its value macros, by qualified name."""

    def namespaces(self) -> Namespaces:
        """Those that the library opens."""

    def uses_threads(self) -> bool:
        """Whether the library's headers start threads."""

    def thrown_names(self) -> frozenset[str]:
        """The unqualified names of the classes that the library's headers throw."""

    def prepare(self, types: Iterable[Type]) -> None:
        """Instantiates these classes in one go, so that the next five methods answer at once."""

    def name_of(self, type_: Type) -> TypeName: ...

    def enumeration(self, type_: Type) -> Enumeration: ...

    def layout(self, type_: Type) -> Layout: ...

    def members(self, type_: Type) -> Members: ...

    def traits(self, type_: Type) -> Traits: ...

    def resolve_types(self, spellings: Sequence[str], *, suggest: bool = False) -> list[Type | str]:
        """Each type, or the compiler's error, with the name that was meant if asked to `suggest`.

        `::bindsmith::declval<T>()` is at hand.
        """

    def resolve_functions(self, expressions: Sequence[str]) -> list[Function | str]:
        """The function that each call or `&name` picks, or the compiler's error."""


class Prober(Protocol):
    def __call__(self, groups: Sequence[Sequence[Fragment]]) -> Mapping[Fragment, str]:
        """The fragments that do not compile, with the error. Those likely to fail together share a group."""
