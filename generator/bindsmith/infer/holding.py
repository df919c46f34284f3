"""Guesses which raw pointers a class owns."""

from bindsmith.facts.compiler import Compiler
from bindsmith.facts.pointers import Holding
from bindsmith.model.declarations import Field
from bindsmith.model.types import NUMBERS, Kind, Type

_SIZES = ("size", "length", "count")


def guess_holding(compiler: Compiler, holder: Type, field: Field) -> Holding:
    """A class with a destructor frees its mutable arrays, unless a field such as `owns_data` makes that optional."""
    layout = compiler.layout(holder)
    if field.type.kind is not Kind.POINTER or (target := field.type.target).const or not layout.user_destructor:
        return Holding.AS_DECLARED
    if any("own" in member.name.lower() for member in layout.fields):
        return Holding.AS_DECLARED
    if target in holder.type_arguments and any(f.name.lower() in _SIZES for f in compiler.members(holder).functions):
        return Holding.OWNS_ELEMENTS
    return Holding.OWNS_BYTES if target.kind in (*NUMBERS, Kind.VOID) else Holding.AS_DECLARED
