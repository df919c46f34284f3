"""Conversions of the pointers that come out of a C library: handles, and arrays with their lengths."""

from bindsmith.facts.passing import Passing
from bindsmith.infer.contract import Cleanup, Copied
from bindsmith.model.types import BYTE, VOID, Kind, Type
from bindsmith.plan import hints
from bindsmith.plan.values.callbacks import copied_array
from bindsmith.plan.values.conversions import CopiedArray, CountedArray, Give, Outgoing, OwnedHandle
from bindsmith.plan.values.recursion import Convert

_CHAR = Type(Kind.CHAR, "char", size=1)


def constant_elements(element: Type) -> Type:
    """For an array that C++ gets a copy of, texts included."""
    is_text = element.points_to(Kind.CHAR)
    return (element.target.with_const(True).pointer() if is_text else element).with_const(True)


def copied_unit(element: Type, copied: Copied | None) -> Type:
    return {Copied.TEXT: _CHAR, Copied.BYTES: VOID, None: element}[copied]


def counted_array(
    convert: Convert, element: Type, copied: Copied | None, *, is_copy: bool
) -> CopiedArray | CountedArray:
    if copied or is_copy:
        return copied_array(convert, copied_unit(element, copied))
    unit = BYTE if element.kind is Kind.VOID else element.plain
    each = convert.element(unit)
    hint = hints.Cxx("Array", (convert.outgoing_part(unit, Passing.LIVE).hint,))
    return CountedArray(each, element.const, hint, each.binds)


def lone_pointer(convert: Convert, pointer: Type, copied: Copied | None, cleanup: Cleanup | None) -> Outgoing:
    """One that has no length."""
    if copied:
        return Outgoing(pointer, Give.TEXT, hints.or_none(hints.STR))
    found = convert.outgoing(pointer, Passing.TEMPORARY)
    is_handle = cleanup and found.how in (Give.POINTER, Give.ADDRESS)
    return Outgoing(pointer, OwnedHandle(cleanup), found.hint, found.binds) if cleanup and is_handle else found
