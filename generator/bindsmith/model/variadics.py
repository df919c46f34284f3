"""What shows the types of the arguments in a `...`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import NamedTuple


class Takes(Flag):
    """What one argument may be. Null always passes."""

    NULL = 0
    INTEGER = auto()
    REAL = auto()
    TEXT = auto()
    ADDRESS = auto()  # of an object or a buffer
    FUNCTION = auto()
    POINTER = TEXT | ADDRESS
    ANY = INTEGER | REAL | POINTER | FUNCTION


# For each argument in turn. The last goes for all the others too.
Order = tuple[Takes, ...]
UNKNOWN: Order = (Takes.ANY,)


@dataclass(frozen=True)
class Reads:
    usual: Order = UNKNOWN
    selector: int | None = None  # the parameter whose value chooses among the options
    options: Mapping[int, Order] = field(default_factory=dict, hash=False)


class Constant(NamedTuple):
    """An enumerator or a macro."""

    name: str
    value: int
    made_of: tuple[str, ...]  # the other names in its definition
    comment: str  # that follows it on its line
