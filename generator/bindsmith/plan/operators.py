"""Gives C++ operators their Python names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import BOOL, SIZE, Kind, Type
from bindsmith.plan import strings
from bindsmith.plan.bindings import Candidate
from bindsmith.plan.calls import Site, plan_call
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import include
from bindsmith.plan.hierarchy import derives
from bindsmith.plan.names import derived_name
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.subscripts import plan_subscript

ARITHMETIC = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "%": "mod",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
# Python has no syntax for some, which get the names that JavaCPP gives them.
_UNARY = {
    "-": "__neg__",
    "+": "__pos__",
    "~": "__invert__",
    "!": "not_",
    "*": "dereference",
    "->": "access",
    "++": "increment",
    "--": "decrement",
}
_BINARY = {"=": "put", "&&": "and_", "||": "or_", "++": "post_increment", "--": "post_decrement"}
_SPECIAL = {"()": "__call__", "[]": "__getitem__", "bool": "__bool__"}
_STREAMS = ("std::basic_ostream", "std::basic_istream")
_TEXT = Type(Kind.RECORD, "::std::string", template="std::basic_string", arguments=(Type(Kind.CHAR, "char", size=1),))


def symbol_of(function: Function) -> str:
    """`+` for `operator+`; empty if it is no operator."""
    found = re.fullmatch(r"operator\b\s*(.+)", function.name)
    return found[1] if found else ""


def method_name(context: Context, function: Function) -> str:
    """The name under which a Python subclass overrides it."""
    symbol = symbol_of(function)
    if not symbol or context.rules.of(function).name:
        return context.rules.python_name(function)
    return _SPECIAL.get(symbol) or _name(symbol, len(function.parameters), reflected=False)


def is_operator_name(name: str) -> bool:
    """Whether Python tries something else when this method answers NotImplemented."""
    stem = name.strip("_")
    names = {*ARITHMETIC.values(), *COMPARISONS.values()}
    return name.startswith("__") and (stem in names or (stem[0] in "ri" and stem[1:] in ARITHMETIC.values()))


def operands(function: Function) -> list[Type]:
    """The classes that a free operator could be a method of, the preferred first."""
    types = (parameter.type.referent.plain for parameter in function.parameters)
    return [type_ for type_ in types if type_.kind is Kind.RECORD and type_.template not in _STREAMS]


def plan_operator(context: Context, function: Function, site: Site, siblings: Sequence[Function]) -> list[Candidate]:
    """`siblings` are the other members of the class."""
    if function.is_template:
        raise Unbindable(Reason.TEMPLATE, "it is a template")
    site, symbol, reflected = replace(site, origin=function), symbol_of(function), False
    if function.role is Role.CONVERSION:
        return list(_conversions(context, function, site, siblings))
    also = []
    if function.role is Role.FUNCTION:
        if symbol == "<<" and function.parameters[0].type.referent.bare == "::std::basic_ostream<char>":
            return [_printed(context, function, site)]
        assert site.owner is not None
        first, *others = (parameter.type.referent.plain for parameter in function.parameters)
        reflected = first != site.owner and (site.owner in others or not derives(context.compiler, site.owner, first))
        if symbol in ARITHMETIC and _converts_left_operand(function, site, siblings):
            method, method_site = _as_method(function, site, reflected=True)
            also.append(
                replace(plan_call(context, method, _name(symbol, 1, reflected=True), method_site), declaration=None)
            )
        function, site = _as_method(function, site, reflected=reflected)
    if symbol == "()":
        return [plan_call(context, function, "__call__", site)]
    if symbol == "[]":
        return list(plan_subscript(context, function, site, siblings))
    if symbol == "<=>":
        return list(_three_way(context, function, site, reflected=reflected))
    name = _name(symbol, len(function.parameters), reflected=reflected)
    if name.startswith("post_"):
        postfix = site.spell or (lambda receiver, _: f"{receiver}.{function.callee}(0)")
        function, site = (
            replace(function, parameters=()),
            replace(site, spell=lambda receiver, _: postfix(receiver, ["0"])),
        )
    in_place = name in ("put", "increment", "decrement") or (name.startswith("__i") and name != "__invert__")
    return [plan_call(context, function, name, replace(site, returns_receiver=in_place)), *also]


def _converts_left_operand(function: Function, site: Site, siblings: Sequence[Function]) -> bool:
    """`2 + money` finds a free `operator+(Money, Money)` through a converting constructor."""
    if [parameter.type.referent.plain for parameter in function.parameters] != [site.owner] * 2:
        return False
    return any(
        f.role is Role.CONSTRUCTOR
        and not f.explicit
        and [p.type.referent.plain != site.owner for p in f.parameters[:1]] == [True]
        and all(p.has_default for p in f.parameters[1:])
        for f in siblings
    )


def _name(symbol: str, arity: int, *, reflected: bool) -> str:
    if arity == 1 and symbol in COMPARISONS:
        return f"__{_MIRRORED.get(COMPARISONS[symbol], COMPARISONS[symbol]) if reflected else COMPARISONS[symbol]}__"
    if arity == 1 and symbol in ARITHMETIC:
        return f"__{'r' * reflected}{ARITHMETIC[symbol]}__"
    if arity == 1 and not reflected and symbol.endswith("=") and symbol[:-1] in ARITHMETIC:
        return f"__i{ARITHMETIC[symbol[:-1]]}__"
    if not reflected and (name := (_BINARY if arity else _UNARY).get(symbol)):
        return name
    raise Unbindable(Reason.NO_PYTHON_OPERATOR, f"Python has no counterpart of this operator{symbol}")


def _as_method(function: Function, site: Site, *, reflected: bool) -> tuple[Function, Site]:
    own, *others = reversed(function.parameters) if reflected else function.parameters
    const = own.type.kind is not Kind.LVALUE_REFERENCE or own.type.target.const

    def spell(receiver: str, arguments: Sequence[str]) -> str:
        if own.type.kind is Kind.RVALUE_REFERENCE:
            receiver = f"{own.type.target.bare}({receiver})"
        return f"{function.callee}({', '.join([*arguments, receiver] if reflected else [receiver, *arguments])})"

    return replace(function, role=Role.METHOD, parameters=tuple(others), const=const), replace(site, spell=spell)


def _conversions(context: Context, function: Function, site: Site, siblings: Sequence[Function]) -> Iterator[Candidate]:
    result = function.result.referent
    is_safe_bool = result.points_to(Kind.FUNCTION, Kind.VOID) or (result.kind is Kind.OTHER and "::*" in result.bare)
    if is_safe_bool:
        as_bool = replace(site, spell=lambda receiver, _: f"static_cast<bool>({receiver})")
        yield plan_call(context, replace(function, result=BOOL), "__bool__", as_bool)
        return
    own_name = "as_str" if strings.is_c_string(result) else f"as_{derived_name(result)}"  # __str__ may not give None
    name = {Kind.BOOL: "__bool__", Kind.INTEGER: "__int__", Kind.REAL: "__float__"}.get(result.kind, own_name)
    if strings.owns_text(result) or strings.is_text_view(result):
        name = "__str__"
    # Of several conversions to numbers, the widest serves, signed before unsigned; and each has a name of its own.
    yield _with_precedence(plan_call(context, function, name, site), -2 * result.size - result.signed)
    rivals = {
        f.result.referent.plain for f in siblings if f.role is Role.CONVERSION and f.result.referent.kind is result.kind
    }
    if result.kind in (Kind.INTEGER, Kind.REAL) and len(rivals) > 1:
        yield replace(plan_call(context, function, own_name, site), declaration=None)


def _with_precedence(candidate: Candidate, precedence: int) -> Candidate:
    variants = tuple(
        tuple(replace(overload, precedence=precedence) for overload in variant) for variant in candidate.variants
    )
    return replace(candidate, variants=variants)


def _printed(context: Context, function: Function, site: Site) -> Candidate:
    def spell(receiver: str, _: Sequence[str]) -> str:
        write = f"{function.callee}(static_cast<::std::ostream &>(out), {receiver});"
        return f"[&] {{ ::std::ostringstream out; {write} return out.str(); }}()"

    own = function.parameters[1].type
    method = replace(
        function, role=Role.METHOD, parameters=(), result=_TEXT, const=not own.is_reference or own.target.const
    )
    return plan_call(context, method, "__str__", replace(site, spell=spell, needs=(*site.needs, include("sstream"))))


def _three_way(context: Context, function: Function, site: Site, *, reflected: bool) -> Iterator[Candidate]:
    for symbol in ("<", "<=", ">", ">=", "=="):

        def spell(receiver: str, arguments: Sequence[str], symbol: str = symbol) -> str:
            return f"({receiver} {symbol} {arguments[0]})"

        found = plan_call(
            context, replace(function, result=BOOL), f"__{COMPARISONS[symbol]}__", replace(site, spell=spell)
        )
        yield _with_precedence(found, 1 + reflected)


def hashes(context: Context, types: Sequence[Type]) -> dict[Type, Function]:
    """A method for each class that has a std::hash."""
    calls = [f"decltype(::std::hash<{type_.bare}>()(::bindsmith::declval<const {type_.bare} &>()))" for type_ in types]
    answers = zip(types, context.compiler.resolve_types(calls), strict=True)
    return {
        type_: Function(name="hash", scope=(type_.display,), role=Role.METHOD, result=SIZE, const=True)
        for type_, answer in answers
        if isinstance(answer, Type)
    }


def plan_hash(context: Context, type_: Type, function: Function) -> Candidate:
    site = Site(type_, spell=lambda receiver, _: f"::std::hash<{type_.bare}>()({receiver})")
    return replace(plan_call(context, function, "__hash__", site), declaration=None)
