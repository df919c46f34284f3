"""Infers what can move storage that Python may have exported."""

import re
from collections.abc import Callable

from bindsmith.facts.facts import Facts
from bindsmith.facts.graph import FixedPoint
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type

_RESIZES = re.compile(
    r"_*(add|append|assign|clear|delete|emplace|erase|extend|grow|insert|load|pop|push|"
    r"re(alloc|move|serve|set|size)|shrink|swap|truncate)",
    re.IGNORECASE,
)


class Resizing:
    def __init__(self, facts: Facts, exporters: frozenset[Type]) -> None:
        """`exporters` are the ordinary classes that are bound as buffers."""
        self._types, self._exporters = facts.types, exporters
        # Whether a buffer of it, or of a container among its fields, could outlive a change to it.
        self.owns_storage = FixedPoint(self._step_owns_storage, False)

    def may_resize(self, owner: Type, function: Function) -> bool:
        """Only its name says that a method does."""
        is_named = function.role is Role.METHOD and not function.const and _RESIZES.match(function.name)
        return bool(is_named) and self.owns_storage(owner)

    def _step_owns_storage(self, type_: Type, owns_storage: Callable[[Type], bool]) -> bool:
        if container := self._types.container(type_):
            return container.owns_storage or any(map(owns_storage, container.parts))
        if type_.kind is not Kind.RECORD:
            return False
        return type_ in self._exporters or any(map(owns_storage, self._types.subobjects(type_)))
