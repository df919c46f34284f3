"""Python types, as stubs and messages show them."""

from dataclasses import dataclass

from bindsmith.model.types import Type


@dataclass(frozen=True)
class Name:
    dotted: str  # in full, unless it is a builtin
    arguments: tuple["Hint", ...] = ()


@dataclass(frozen=True)
class Cxx:
    """A class of the module's `cxx` submodule."""

    name: str
    arguments: tuple["Hint", ...] = ()


@dataclass(frozen=True)
class Bound:
    """A class or an enum, whose name is chosen only once something that compiles needs it."""

    type: Type


@dataclass(frozen=True)
class Union:
    members: tuple["Hint", ...]


@dataclass(frozen=True)
class Function:
    parameters: tuple["Hint", ...]
    result: "Hint"


@dataclass(frozen=True)
class Written:
    """As a preset gives it, or punctuation such as `...`."""

    text: str


Hint = Name | Cxx | Bound | Union | Function | Written

NONE, OBJECT, ANY = Name("None"), Name("object"), Name("typing.Any")
BOOL, INT, FLOAT, STR, BYTES = Name("bool"), Name("int"), Name("float"), Name("str"), Name("bytes")
TEXT = Union((STR, BYTES))


def generic(name: str, *arguments: Hint) -> Hint:
    return Name(name, arguments)


def abstract(name: str, *arguments: Hint) -> Hint:
    return Name(f"collections.abc.{name}", arguments)


def tuple_of(*parts: Hint) -> Hint:
    return Name("tuple", parts or (Written("()"),))


def one_or_tuple(parts: list[Hint], otherwise: Hint) -> Hint:
    return tuple_of(*parts) if len(parts) > 1 else next(iter(parts), otherwise)


def union(*hints: Hint) -> Hint:
    members = dict.fromkeys(
        member for hint in hints for member in (hint.members if isinstance(hint, Union) else [hint])
    )
    return Union(tuple(members)) if len(members) > 1 else next(iter(members))


def or_none(hint: Hint) -> Hint:
    return union(hint, NONE)
