"""How one C++ type crosses to and from Python.

Expressions hold `$` where their operand goes, and may use `call`, the bs::Call in scope.
Hints are stub annotations with every name in full: `geometry.Point`, `collections.abc.Sequence[int]`.
"""

from dataclasses import dataclass
from enum import Enum, auto

from bindsmith.plan.fragments import Fragment


@dataclass(frozen=True)
class Incoming:
    row: str  # a `const bs::Type *`
    expression: str  # from a bs::Value to the C++ value: a prvalue, or an lvalue if `is_object`
    hint: str
    needs: tuple[Fragment, ...] = ()
    rank: int = 50  # of two overloads that fit equally, the lower wins
    is_object: bool = False  # an instance of a bound class, which a reference can bind to in place
    borrows: bool = False  # the value points into its Python source, or into objects that the source holds
    by_value: str = ""  # a prvalue, where an object has a cheaper one than a copy of `expression`

    def of(self, value: str) -> str:
        return self.expression.replace("$", value)

    def value_of(self, value: str) -> str:
        return (self.by_value or self.expression).replace("$", value)


@dataclass(frozen=True)
class Outgoing:
    expression: str  # from the C++ value, which it evaluates once, to a new reference
    hint: str
    needs: tuple[Fragment, ...] = ()
    borrows: bool = False  # the result keeps the call's lenders alive

    def of(self, value: str) -> str:
        return self.expression.replace("$", value)


class Passing(Enum):
    """What the operand of an outgoing expression is. Numbers and strings are copied whatever it is."""

    TEMPORARY = auto()  # an rvalue, which may be moved from
    COPY = auto()  # an lvalue, perhaps const, to copy
    LIVE = auto()  # a mutable lvalue: writes go through
    READONLY = auto()  # a const lvalue, to view
