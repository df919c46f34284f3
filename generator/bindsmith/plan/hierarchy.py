"""Inheritance: a class's ancestors, and the members that it gets from those that Python does not see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from bindsmith.model.declarations import Access, Declaration, Field, Function, Role, Variable
from bindsmith.model.types import Type
from bindsmith.plan.compiler import Compiler

Member = TypeVar("Member", bound=Declaration)


def ancestors(compiler: Compiler, type_: Type, *, public: bool = False) -> Iterator[Type]:
    """The class itself, then its bases, depth first."""
    yield type_.plain
    for base in compiler.layout(type_).bases:
        if not public or base.access is Access.PUBLIC:
            yield from ancestors(compiler, base.type, public=public)


def derives(compiler: Compiler, derived: Type, base: Type) -> bool:
    return base.plain in ancestors(compiler, derived)


def is_standard(type_: Type) -> bool:
    return type_.bare.startswith(("::std::", "::__gnu_cxx::", "::__cxxabiv1::"))


def scope_within(compiler: Compiler, type_: Type) -> tuple[str, ...]:
    """The scope of a class's members."""
    name = compiler.name_of(type_)
    return (*name.scope, type_.display.removeprefix("::".join((*name.scope, ""))) if type_.template else name.name)


@dataclass(frozen=True)
class Visible:
    """A class's public members. Each is paired with itself as it was declared, perhaps in a base."""

    functions: tuple[tuple[Function, Function], ...]
    data: tuple[tuple[Field | Variable, Field | Variable], ...]


def visible_members(compiler: Compiler, type_: Type, is_bound: Callable[[Type], bool]) -> Visible:
    """Its own, those of the bases that are not bound, and those that using-declarations bring in."""
    scope = scope_within(compiler, type_)

    def adopted(member: Member) -> Member:
        if member.scope == scope or (isinstance(member, Function) and member.role is Role.FUNCTION):
            return member
        is_constructor = isinstance(member, Function) and member.role is Role.CONSTRUCTOR
        return replace(member, scope=scope, name=scope[-1].partition("<")[0] if is_constructor else member.name)

    found = list(
        dict.fromkeys(member for member in _members(compiler, type_, is_bound) if member.access is not Access.PRIVATE)
    )
    return Visible(
        tuple((adopted(member), member) for member in found if isinstance(member, Function)),
        tuple((adopted(m), m) for m in found if isinstance(m, Field | Variable) and m.access is Access.PUBLIC),
    )


def is_constructor(member: Declaration) -> bool:
    if not isinstance(member, Function):
        return False
    return member.role is Role.CONSTRUCTOR or (member.is_template and member.name == member.scope[-1].partition("<")[0])


def copies_or_moves(constructor: Function, owner: Type) -> bool:
    first, *others = constructor.parameters or (None,)
    return bool(first and first.type.referent.plain == owner and all(other.has_default for other in others))


def _signature(member: Declaration) -> object:
    if not isinstance(member, Function):
        return member.name
    return "" if is_constructor(member) else member.name, member.is_template, member.parameter_list, member.qualifiers


def _members(compiler: Compiler, type_: Type, is_bound: Callable[[Type], bool]) -> Iterator[Declaration]:
    layout, members = compiler.layout(type_), compiler.members(type_)
    own: list[Declaration] = [*members.functions, *layout.fields, *members.variables]
    yield from own
    names, signatures, using = {member.name for member in own}, set(map(_signature, own)), dict(members.using)
    for base in layout.bases:
        flattened = base.access is Access.PUBLIC and not is_bound(base.type)
        if base.access is Access.PUBLIC and base.type.template == "std::pair":
            yield from (field for field in compiler.layout(base.type).fields if field.name not in names)
        if flattened:
            for member in _members(compiler, base.type, is_bound):
                hidden = (
                    member.name in names or member.name in using or is_constructor(member) or member.name == "operator="
                )
                # Of the standard library's bases, only an exception has a member worth having.
                if not hidden and (not is_standard(base.type) or is_standard(type_) or member.name == "what"):
                    yield member
        for member in _members(compiler, base.type, lambda _: False) if using else ():
            if _signature(member) in signatures or member.access is Access.PRIVATE:
                continue
            if is_constructor(member):
                assert isinstance(member, Function)
                if members.inherits_constructors and not copies_or_moves(member, base.type):
                    yield member
            elif member.name in using:
                yield replace(member, access=using[member.name])
