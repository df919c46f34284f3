"""Finds the operators that no header lists for a class: templates, and the friends of one. A call finds them."""

from collections.abc import Iterator, Sequence

from bindsmith.model.declarations import Access, Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.hierarchy import ancestors, is_standard
from bindsmith.plan.operators import ARITHMETIC, COMPARISONS, operands, symbol_of

_TEXT = "::std::string"
# What Python's own values stand for, where a member template takes anything.
_VALUES = {"[]": (_TEXT, "int"), "<<": (_TEXT, "long long", "double")}


def find_operators(context: Context, types: Sequence[Type]) -> dict[Type, list[Function]]:
    # A CRTP base may bring the operators of the class that derives from it.
    templates = {
        type_: [base for base in ancestors(context.compiler, type_) if "<" in base.bare and not is_standard(base)]
        for type_ in types
    }
    asked = [(type_, call) for type_ in types if templates[type_] for call in _free_calls(type_)]
    asked += [(type_, call) for type_ in types for call in _member_calls(context, type_)]
    answers = context.compiler.resolve_functions([call for _, call in asked])
    found: dict[Type, list[Function]] = {}
    for (type_, _), function in zip(asked, answers, strict=True):
        if not isinstance(function, Function) or function in found.get(type_, ()):
            continue
        if function.role is Role.METHOD or {type_, *templates[type_]}.intersection(operands(function)):
            found.setdefault(type_, []).append(function)
    return found


def _value(spelling: str) -> str:
    return f"::bindsmith::declval<const {spelling} &>()"


def _scalars(type_: Type) -> list[str]:
    return [argument.bare for argument in type_.type_arguments[:1] if argument.kind in (Kind.INTEGER, Kind.REAL)]


def _free_calls(type_: Type) -> Iterator[str]:
    value = _value(type_.bare)
    yield from (f"operator{symbol}({value}, {value})" for symbol in (*COMPARISONS, "+", "-", "*", "/"))
    for number in map(_value, _scalars(type_)):
        yield from (f"operator*({value}, {number})", f"operator*({number}, {value})", f"operator/({value}, {number})")
    yield f"operator<<(::bindsmith::declval<::std::basic_ostream<char> &>(), {value})"


def _member_calls(context: Context, type_: Type) -> Iterator[str]:
    functions = context.compiler.members(type_).functions
    symbols = (symbol_of(f) for f in functions if f.is_template and f.access is Access.PUBLIC and not f.deleted)
    for symbol in dict.fromkeys(symbols):
        is_binary = symbol in COMPARISONS or symbol.removesuffix("=") in ARITHMETIC
        for operand in _VALUES.get(symbol) or (type_.bare, *_scalars(type_)) * is_binary:
            for const in ("", "const "):
                yield f"::bindsmith::declval<{const}{type_.bare} &>().operator{symbol}({_value(operand)})"
