"""What the conversion of a composed type needs: those of its parts."""

from typing import Protocol

from bindsmith.facts.facts import Facts
from bindsmith.facts.passing import Passing
from bindsmith.model.types import Type
from bindsmith.plan.values.conversions import Element, Incoming, Outgoing


class Convert(Protocol):
    """`Converter` explains each."""

    @property
    def facts(self) -> Facts: ...

    def incoming(self, type_: Type) -> Incoming: ...

    def require_passable(self, value: Incoming) -> None: ...

    def outgoing(self, type_: Type, passing: Passing) -> Outgoing: ...

    def outgoing_part(self, part: Type, passing: Passing) -> Outgoing: ...

    def element(self, type_: Type) -> Element: ...
