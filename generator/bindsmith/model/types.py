"""Canonical C++ types."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from itertools import accumulate


class Kind(Enum):
    VOID = auto()
    BOOL = auto()
    CHAR = auto()  # plain char and char8_t; signed and unsigned char are integers
    WIDE_CHAR = auto()
    INTEGER = auto()
    REAL = auto()
    NULLPTR = auto()
    ENUM = auto()
    RECORD = auto()
    POINTER = auto()
    LVALUE_REFERENCE = auto()
    RVALUE_REFERENCE = auto()
    ARRAY = auto()
    FUNCTION = auto()
    UNDEDUCED = auto()
    OTHER = auto()


NUMBERS = frozenset({Kind.BOOL, Kind.CHAR, Kind.WIDE_CHAR, Kind.INTEGER, Kind.REAL})
_GLOBAL_PREFIX = re.compile(r"(?<![\w>)])::")
_WRAPPER = "::bindsmith::Same<"
_KEYWORD = re.compile(r"^(?:struct|union|enum) ")


@cache
def readable(spelling: str) -> str:
    """Drops what generated code needs in a spelling and a reader does not."""
    while _WRAPPER in spelling:
        head, _, rest = spelling.rpartition(_WRAPPER)
        depths = accumulate((character == "<") - (character == ">") for character in rest)
        end = next((index for index, depth in enumerate(depths) if depth < 0), len(rest))
        spelling = head + _KEYWORD.sub("", rest[:end]) + rest[end + 1 :]
    return _GLOBAL_PREFIX.sub("", spelling)


@dataclass(frozen=True)
class Type:
    """Two types are equal when they are spelled alike."""

    kind: Kind = field(compare=False)
    # Fully qualified, without top-level const. It can stand before a name, `*` or `&`, even for an array.
    bare: str
    const: bool = False
    inner: "Type | None" = field(default=None, compare=False)  # pointee, element, result or underlying type
    size: int = field(default=0, compare=False)  # a number's bytes; an array's length, or -1 if unknown
    signed: bool = field(default=False, compare=False)
    template: str = field(default="", compare=False)  # such as "std::vector", without inline namespaces
    # A function's parameters, or a template's arguments with packs expanded; a value is given as text.
    arguments: "tuple[Type | str, ...]" = field(default=(), compare=False, repr=False)

    @property
    def spelling(self) -> str:
        if not self.const or self.kind is Kind.ARRAY:
            return self.bare
        return f"{self.bare}const" if self.kind is Kind.POINTER else f"const {self.bare}"

    @property
    def display(self) -> str:
        """As a person writes it."""
        if self.inner and self.inner.kind in (Kind.FUNCTION, Kind.ARRAY) and self.kind is not Kind.ARRAY:
            declarator = self.bare.rpartition(" ")[2]
            return re.sub(r"(\(.*\)(?: noexcept)?|(?:\[\d*\])+)$", rf" ({declarator})\1", self.inner.display, count=1)
        return readable(self.spelling)

    @property
    def is_hidden(self) -> bool:
        """Whether its name alone means a function or variable, as `stat` does."""
        return self.bare.startswith(_WRAPPER) and bool(_KEYWORD.match(self.bare[len(_WRAPPER) :]))

    @property
    def target(self) -> "Type":
        """`inner`, for the kinds that have one."""
        assert self.inner is not None, self.bare
        return self.inner

    @property
    def is_reference(self) -> bool:
        return self.kind in (Kind.LVALUE_REFERENCE, Kind.RVALUE_REFERENCE)

    @property
    def referent(self) -> "Type":
        """What a reference refers to; any other type is itself."""
        return self.target if self.is_reference else self

    @property
    def type_arguments(self) -> "tuple[Type, ...]":
        return tuple(argument for argument in self.arguments if isinstance(argument, Type))

    @property
    def direct_parts(self) -> "tuple[Type, ...]":
        return (*self.type_arguments, self.inner) if self.inner else self.type_arguments

    def with_const(self, const: bool) -> "Type":
        return self if const == self.const else replace(self, const=const)

    @property
    def plain(self) -> "Type":
        return self.with_const(False)

    def pointer(self) -> "Type":
        return Type(Kind.POINTER, self._declared("*"), inner=self)

    def reference(self) -> "Type":
        return Type(Kind.LVALUE_REFERENCE, self._declared("&"), inner=self)

    def rvalue_reference(self) -> "Type":
        return Type(Kind.RVALUE_REFERENCE, self._declared("&&"), inner=self)

    def points_to(self, *kinds: Kind) -> bool:
        return self.kind is Kind.POINTER and self.target.kind in kinds

    def parts(self) -> "Iterator[Type]":
        """This type and every type that it is composed of, each once."""
        seen, waiting = set(), [self]
        while waiting:
            if (part := waiting.pop()) not in seen:
                seen.add(part)
                yield part
                waiting += reversed(part.direct_parts)

    def _declared(self, declarator: str) -> str:
        return self.spelling + ("" if self.spelling.endswith("*") else " ") + declarator


VOID = Type(Kind.VOID, "void")
BOOL = Type(Kind.BOOL, "bool", size=1)
SIZE = Type(Kind.INTEGER, "unsigned long", size=8)
