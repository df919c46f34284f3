"""Conversions of numbers, characters and enums."""

from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing

# In the order of preference for a Python value that fits several.
_INTEGERS = ("int32", "int64", "uint32", "uint64", "int16", "uint16", "int8", "uint8")
_BOOL_RANK, _ENUM_RANK, _INTEGER_RANK, _REAL_RANK, _CHARACTER_RANK = 0, 1, 10, 20, 38


def incoming(context: Context, type_: Type) -> Incoming | None:
    from_integer = f"static_cast<{type_.bare}>($.integer)"
    if type_.kind is Kind.BOOL:
        return Incoming("&bs::boolean", from_integer, "bool", rank=_BOOL_RANK)
    if type_.kind is Kind.INTEGER:
        row = f"{'' if type_.signed else 'u'}int{8 * type_.size}"
        return Incoming(f"&bs::{row}", from_integer, "int", rank=_INTEGER_RANK + _INTEGERS.index(row))
    if type_.kind is Kind.REAL:
        if type_.bare == "double":
            return Incoming("&bs::float64", "$.real", "float", rank=_REAL_RANK)
        row, rank = ("float32", _REAL_RANK + 2) if type_.bare == "float" else ("float64", _REAL_RANK + 1)
        return Incoming(f"&bs::{row}", f"static_cast<{type_.bare}>($.real)", "float", rank=rank)
    if type_.kind is Kind.CHAR:
        return Incoming("&bs::character", from_integer, "str | bytes | int", rank=_CHARACTER_RANK)
    if type_.kind is Kind.WIDE_CHAR:
        return Incoming("&bs::wide_character", from_integer, "str", rank=_CHARACTER_RANK + 1)
    if type_.kind is Kind.NULLPTR:
        return Incoming("&bs::none", "nullptr", "None", rank=_BOOL_RANK)
    if type_.kind is Kind.ENUM:
        enum = context.registry.want(type_)
        return Incoming(f"&{enum.row}", from_integer, enum.hint, (enum.declaration,), _ENUM_RANK)
    return None


def outgoing(context: Context, type_: Type) -> Outgoing | None:
    if type_.kind is Kind.ENUM:
        enum = context.registry.want(type_)
        return Outgoing(
            f"bs::give_enum({enum.row}, static_cast<unsigned long long>($))", enum.hint, (enum.declaration,)
        )
    return {
        Kind.BOOL: Outgoing("bs::give_bool($)", "bool"),
        Kind.INTEGER: Outgoing("bs::give_signed($)" if type_.signed else "bs::give_unsigned($)", "int"),
        Kind.REAL: Outgoing("bs::give_real($)", "float"),
        Kind.CHAR: Outgoing("bs::give_character($)", "str"),
        Kind.WIDE_CHAR: Outgoing("bs::give_wide_character($)", "str"),
        Kind.NULLPTR: Outgoing("((void)$, bs::give_none())", "None"),
    }.get(type_.kind)
