"""Questions for the compiler about what no header declares as such, and their answers."""

from dataclasses import dataclass
from enum import Enum, auto

from bindsmith.model.declarations import Function
from bindsmith.model.types import Type


class Lookup(Enum):
    FREE = auto()
    MEMBER = auto()  # of the first operand


@dataclass(frozen=True)
class OperatorCall:
    symbol: str
    operands: tuple[Type, ...]  # lvalues
    lookup: Lookup


@dataclass(frozen=True)
class Instantiated:
    """An entry of `instantiate`."""

    canonical: str  # the same for all its spellings
    type: Type | None = None  # the class; for a member function, its class
    function: Function | None = None
