"""Conversions of text: strings, string views, C strings and character arrays."""

from bindsmith.model.types import Kind, Type
from bindsmith.plan.conversion import Incoming, Outgoing
from bindsmith.plan.fragments import ARGUMENTS, include

STRINGS = include("bindsmith/strings.hpp")
_UNITS = {1: "&bs::string", 2: "&bs::utf16", 4: "&bs::utf32"}
_CHARACTERS = (Kind.CHAR, Kind.WIDE_CHAR)
# An overload that carries a length is preferred.
COUNTED_RANK, _STRING_RANK, _C_STRING_RANK, _WIDE_PENALTY = 29, 30, 32, 3


def _is_text(type_: Type, template: str) -> bool:
    return type_.template == template and type_.type_arguments[0].kind in _CHARACTERS


def owns_text(type_: Type) -> bool:
    return _is_text(type_, "std::basic_string")


def is_text_view(type_: Type) -> bool:
    return _is_text(type_, "std::basic_string_view")


def is_c_string(type_: Type) -> bool:
    return type_.points_to(*_CHARACTERS) and type_.target.const


def is_char_array(type_: Type) -> bool:
    return type_.kind is Kind.ARRAY and type_.target.bare == "char" and type_.size > 0


def incoming(type_: Type) -> Incoming | None:
    if is_c_string(type_):
        unit = type_.target
        if unit.size > 1:
            return Incoming(
                _UNITS[unit.size],
                f"static_cast<{type_.bare}>($.pointer)",
                "str",
                rank=_C_STRING_RANK + _WIDE_PENALTY,
                borrows=True,
            )
        expression = "$.text" if unit.bare == "char" else f"static_cast<{type_.bare}>($.pointer)"
        return Incoming("&bs::c_string", expression, "str | bytes", rank=_C_STRING_RANK, borrows=True)
    if not (owns_text(type_) or is_text_view(type_)):
        return None
    unit = type_.type_arguments[0]
    expression = f"{type_.bare}(static_cast<const {unit.bare} *>($.pointer), $.size)"
    if type_.bare == "::std::string":
        expression = "bs::to_string($)"
    hint, rank = ("str", _STRING_RANK + _WIDE_PENALTY) if unit.size > 1 else ("str | bytes", _STRING_RANK)
    return Incoming(_UNITS[unit.size], expression, hint, (STRINGS,), rank, borrows=is_text_view(type_))


def outgoing(type_: Type) -> Outgoing | None:
    if type_.points_to(Kind.CHAR) or (type_.kind is Kind.ARRAY and type_.size < 0 and type_.target.kind is Kind.CHAR):
        text = "$" if type_.target.bare == "char" else "reinterpret_cast<const char *>($)"
        return Outgoing(f"bs::give_c_string({text})", "str | None")
    if type_.points_to(Kind.WIDE_CHAR):
        return Outgoing("bs::give_wide_c_string($)", "str | None", (ARGUMENTS,))
    if is_char_array(type_):
        return Outgoing(f"bs::give_char_array($, {type_.size})", "str")
    if owns_text(type_) or is_text_view(type_):
        return Outgoing(
            "bs::give_string($)" if type_.bare == "::std::string" else "bs::give_text($)", "str", (STRINGS,)
        )
    return None
