"""Canonical C++ types."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property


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
_DECLARATORS = {Kind.POINTER: "*", Kind.LVALUE_REFERENCE: "&", Kind.RVALUE_REFERENCE: "&&"}


@dataclass(frozen=True)
class Tag:
    """The name of a class or an enum, as a person writes it."""

    qualifier: str  # with its last `::`
    name: str
    arguments: tuple[str, ...] | None = None  # of an instantiation, without those that are at their defaults
    is_standard: bool = False
    is_templated: bool = False  # it is an instantiation, or lies inside one
    is_hidden: bool = False  # its name alone means a function or variable, as `stat` does

    @property
    def unqualified(self) -> str:
        return self.name if self.arguments is None else f"{self.name}<{', '.join(self.arguments)}>"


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
    tag: Tag | None = field(default=None, compare=False, repr=False)
    noexcept: bool = field(default=False, compare=False, repr=False)
    variadic: bool = field(default=False, compare=False, repr=False)
    # Of a function behind a pointer, as one declaration has them: its parameters' names, and its typedef's.
    # A `void` behind a pointer has its typedef's too.
    parameter_names: tuple[str, ...] = field(default=(), compare=False, repr=False)
    alias: str = field(default="", compare=False, repr=False)
    # Of a pointer or reference: `volatile` or `__restrict`, if its target has them. They count in spellings only.
    target_qualifiers: str = field(default="", compare=False, repr=False)

    @property
    def spelling(self) -> str:
        if not self.const or self.kind is Kind.ARRAY:
            return self.bare
        return f"{self.bare}const" if self.kind is Kind.POINTER else f"const {self.bare}"

    @cached_property
    def display(self) -> str:
        """As a person writes it."""
        return self._around("")

    @property
    def is_templated(self) -> bool:
        return bool(self.tag and self.tag.is_templated)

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
        return self if const == self.const else self._with_other_const

    @cached_property
    def _with_other_const(self) -> "Type":
        return replace(self, const=not self.const)

    @property
    def plain(self) -> "Type":
        return self.with_const(False)

    def pointer(self) -> "Type":
        return self.behind(Kind.POINTER)

    def reference(self) -> "Type":
        return self.behind(Kind.LVALUE_REFERENCE)

    def rvalue_reference(self) -> "Type":
        return self.behind(Kind.RVALUE_REFERENCE)

    def behind(self, kind: Kind, qualifiers: str = "") -> "Type":
        """A pointer or a reference to it."""
        gap = "" if self.kind is Kind.POINTER and not (self.const or qualifiers) else " "
        bare = f"{self.spelling} {qualifiers}".rstrip() + gap + _DECLARATORS[kind]
        return Type(kind, bare, inner=self, target_qualifiers=qualifiers)

    def qualified(self, qualifiers: str) -> tuple[str, str]:
        """Its spelling and its display, with qualifiers beside `const`."""
        if not qualifiers:
            return self.spelling, self.display
        return f"{self.spelling} {qualifiers}", self._around("", qualifiers)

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

    def _around(self, declarator: str, qualifiers: str = "") -> str:
        """C writes a type from the inside out."""
        words = f"const {qualifiers}".rstrip() if self.const else qualifiers
        if self.kind in _DECLARATORS:
            own = _DECLARATORS[self.kind] + (_spaced(words, declarator) if words else declarator)
            own = f"({own})" if self.target.kind in (Kind.ARRAY, Kind.FUNCTION) else own
            return self.target._around(own, self.target_qualifiers)
        if self.kind is Kind.ARRAY:
            return self.target._around(f"{declarator}[{self.size if self.size >= 0 else ''}]", qualifiers)
        if self.kind is Kind.FUNCTION:
            parameters = ", ".join(
                [*(each.display for each in self.type_arguments), *(["..."] if self.variadic else [])]
            )
            return self.target._around(f"{declarator}({parameters}){' noexcept' if self.noexcept else ''}")
        name = self.tag.qualifier + self.tag.unqualified if self.tag else self.bare
        return _spaced(f"{words} {name}".lstrip(), declarator)


def _spaced(word: str, declarator: str) -> str:
    return f"{word} {declarator}" if declarator.startswith(("*", "&", "(*", "(&")) else word + declarator


VOID = Type(Kind.VOID, "void")
BOOL = Type(Kind.BOOL, "bool", size=1)
BYTE = Type(Kind.INTEGER, "unsigned char", size=1)
VA_LIST = Type(Kind.OTHER, "__builtin_va_list")  # as a parameter
SIZE = Type(Kind.INTEGER, "unsigned long", size=8)
