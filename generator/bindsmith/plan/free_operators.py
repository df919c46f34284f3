"""Assigns each free operator to the class that it becomes a method of."""

from collections.abc import Callable, Iterable

from bindsmith.facts.forms import is_standard
from bindsmith.facts.types import Types
from bindsmith.model.declarations import Function
from bindsmith.model.types import Type
from bindsmith.plan.operators import operands


class FreeOperators:
    def __init__(self, types: Types, is_inherited: Callable[[Type], bool]) -> None:
        self._types, self._is_inherited = types, is_inherited
        self._all: dict[str, Function] = {}
        self._by_class: dict[Type | None, list[Function]] = {}

    def add(self, function: Function) -> None:
        """It goes to the first operand whose class is this module's."""
        if function.declaration not in self._all:
            self._all[function.declaration] = function
            self._by_class.setdefault(next(filter(self._is_own, operands(function)), None), []).append(function)

    def of(self, type_: Type) -> list[Function]:
        return self._by_class.get(type_, [])

    def classless(self) -> list[Function]:
        return self._by_class.get(None, [])

    def all(self) -> Iterable[Function]:
        return self._all.values()

    def _is_own(self, type_: Type) -> bool:
        has_class = self._types.is_named(type_) or (self._types.is_class(type_) and not is_standard(type_))
        return has_class and not self._is_inherited(type_)
