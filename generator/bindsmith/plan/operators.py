"""Gives C++ operators their Python names, and rewrites them as methods."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bindsmith.facts.forms import INPUT_STREAM, OUTPUT_STREAM, STRING, is_c_string, is_mutable_reference, is_string
from bindsmith.infer.subscripts import bound_of, lowest_of
from bindsmith.model.declarations import Access, Function, Parameter, Role
from bindsmith.model.types import BOOL, SIZE, VOID, Kind, Type
from bindsmith.plan.bindings import Candidate
from bindsmith.plan.bodies import Callee, Compared, FreeOperator, Hashed, OrNarrower, Postfix, Site, Subscript
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.names import derived_name
from bindsmith.plan.skips import Reason, Unbindable

ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod",
    "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
# Python tries something else when one of these answers NotImplemented.
BINARY_METHODS = frozenset(
    {f"__{name}__" for name in COMPARISONS.values()}
    | {f"__{prefix}{name}__" for name in ARITHMETIC.values() for prefix in ("", "r", "i")}
)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Python has no syntax for some, which get the names that JavaCPP gives them.
_UNARY = {
    "-": "__neg__", "+": "__pos__", "~": "__invert__",
    "!": "not_", "*": "dereference", "->": "access", "++": "increment", "--": "decrement",
}  # fmt: skip
_BINARY = {"=": "put", "&&": "and_", "||": "or_", "++": "post_increment", "--": "post_decrement"}
_SPECIAL = {"()": "__call__", "[]": "__getitem__", "bool": "__bool__"}
_CONVERSIONS = {Kind.BOOL: "__bool__", Kind.INTEGER: "__int__", Kind.REAL: "__float__"}
_INDEX = Type(Kind.INTEGER, "long long", size=8, signed=True)


def symbol_of(function: Function) -> str:
    """`+` for `operator+`; empty if it is no operator."""
    found = re.fullmatch(r"operator\b\s*(.+)", function.name)
    return found[1] if found else ""


def method_name(calls: CallPlanner, function: Function) -> str:
    """The name under which a Python subclass overrides it."""
    symbol = symbol_of(function)
    if not symbol or calls.rules.of(function).name:
        return calls.namer.name(function)
    return _SPECIAL.get(symbol) or _name(symbol, len(function.parameters), reflected=False)


def operands(function: Function) -> list[Type]:
    """The classes that a free operator could be a method of, the preferred first."""
    types = (parameter.type.referent.plain for parameter in function.parameters)
    streams = (OUTPUT_STREAM.template, INPUT_STREAM.template)
    return [type_ for type_ in types if type_.kind is Kind.RECORD and type_.template not in streams]


def undeclared(candidate: Candidate) -> Candidate:
    return replace(candidate, declaration=None)


def plan_hash(calls: CallPlanner, type_: Type, expression: str | None) -> Candidate:
    method = Function(name="hash", scope=(type_.display,), role=Role.METHOD, result=SIZE, const=True)
    return undeclared(calls.plan(method, "__hash__", Site(type_, Hashed(expression))))


def _name(symbol: str, arity: int, *, reflected: bool) -> str:
    if arity == 1 and symbol in COMPARISONS:
        return f"__{COMPARISONS[_MIRRORED.get(symbol, symbol) if reflected else symbol]}__"
    if arity == 1 and symbol in ARITHMETIC:
        return f"__{'r' if reflected else ''}{ARITHMETIC[symbol]}__"
    if arity == 1 and not reflected and _is_compound_assignment(symbol):
        return f"__i{ARITHMETIC[symbol[:-1]]}__"
    if not reflected and (name := (_BINARY if arity else _UNARY).get(symbol)):
        return name
    raise Unbindable(Reason.NO_PYTHON_OPERATOR, f"Python has no counterpart of this operator{symbol}")


def _is_compound_assignment(symbol: str) -> bool:
    return symbol.endswith("=") and symbol[:-1] in ARITHMETIC


def _with_precedence(candidate: Candidate, precedence: int) -> Candidate:
    variants = (
        tuple(replace(overload, precedence=precedence) for overload in variant) for variant in candidate.variants
    )
    return replace(candidate, variants=tuple(variants))


def _narrowness(conversion: Function) -> int:
    result = conversion.result.referent
    return -2 * result.size - result.signed


class OperatorPlanner:
    def __init__(self, calls: CallPlanner, owner: Type, siblings: Sequence[Function]) -> None:
        """`siblings` are the public members of the class."""
        self._calls, self._owner, self._siblings = calls, owner, siblings

    def plan(self, declared: Function, site: Site) -> list[Candidate]:
        if declared.is_template:
            raise Unbindable(Reason.TEMPLATE, "it is a template")
        if declared.role is Role.CONVERSION:
            return list(self._conversions(declared, site))
        if declared.role is not Role.FUNCTION:
            return list(self._method(declared, site, declared, reflected=False))
        symbol, (first, *others) = symbol_of(declared), (p.type.referent.plain for p in declared.parameters)
        if symbol == "<<" and first == OUTPUT_STREAM:
            self._require_operand(own := declared.parameters[1].type)
            printed = replace(_as_method(declared, site, reflected=True)[0], parameters=(), result=STRING)
            text = self._calls.plan(printed, "__str__", replace(site, target=Callee.PRINTED), declared)
            return [_with_precedence(text, own.kind is Kind.RVALUE_REFERENCE)]
        derives = self._calls.facts.types.derives(self._owner, first)
        reflected = first != self._owner and (self._owner in others or not derives)
        self._require_operand(declared.parameters[-1 if reflected else 0].type)
        found = list(self._method(*_as_method(declared, site, reflected=reflected), declared, reflected=reflected))
        if symbol in ARITHMETIC and [first, *others] == [self._owner] * 2 and self._has_converting_constructor():
            # `2 + money` finds a free `operator+(Money, Money)` through it.
            mirrored = self._method(*_as_method(declared, site, reflected=True), declared, reflected=True)
            found += map(undeclared, mirrored)
        return found

    def _require_operand(self, own: Type) -> None:
        is_consumed = own.kind is not Kind.LVALUE_REFERENCE and own.referent.plain == self._owner
        traits = self._calls.facts.compiler.traits(self._owner)
        if is_consumed and not (traits.copy_constructible or traits.copies_mutable):
            why = f"it would consume its operand, and {self._owner.display} cannot be copied"
            raise Unbindable(Reason.UNSUPPORTED_TYPE, why)

    def _has_converting_constructor(self) -> bool:
        return any(
            function.parameters[0].type.referent.plain != self._owner
            and all(p.has_default for p in function.parameters[1:])
            for function in self._siblings
            if function.role is Role.CONSTRUCTOR and not function.explicit and function.parameters
        )

    def _method(self, method: Function, site: Site, declared: Function, *, reflected: bool) -> Iterator[Candidate]:
        symbol, plan = symbol_of(method), self._calls.plan
        if symbol == "()":
            yield plan(method, "__call__", site, declared)
        elif symbol == "[]":
            yield from self._subscript(method, site)
        elif symbol == "<=>":
            for compared in ("<", "<=", ">", ">=", "=="):
                name, target = f"__{COMPARISONS[compared]}__", Compared(compared)
                found = plan(replace(method, result=BOOL), name, replace(site, target=target), declared)
                yield _with_precedence(found, 1 + reflected)
        else:
            name, is_step = _name(symbol, len(method.parameters), reflected=reflected), symbol in ("++", "--")
            if is_step and method.parameters:
                yield plan(replace(method, parameters=()), name, replace(site, target=Postfix(site.target)), declared)
            else:
                changes = is_step or symbol == "=" or _is_compound_assignment(symbol)
                yield plan(method, name, replace(site, returns_receiver=changes), declared)

    def _conversions(self, function: Function, site: Site) -> Iterator[Candidate]:
        result, plan = function.result.referent, self._calls.plan
        is_member_pointer = result.kind is Kind.OTHER and "::*" in result.bare
        if is_member_pointer or result.points_to(Kind.FUNCTION, Kind.VOID):  # the safe-bool idiom
            yield plan(replace(function, result=BOOL), "__bool__", replace(site, target=Callee.AS_BOOL), function)
            return
        own_name = "as_str" if is_c_string(result) else f"as_{derived_name(result)}"  # __str__ may not give None
        name = "__str__" if is_string(result) else _CONVERSIONS.get(result.kind, own_name)
        # Of several conversions to numbers, the widest serves, signed before unsigned; and each has a name of its own.
        narrower = self._narrower(function) if function.ref_qualifier != "&&" and not function.is_cast else ()
        widest = plan(function, name, replace(site, target=OrNarrower(narrower)) if narrower else site)
        yield _with_precedence(widest, _narrowness(function))
        targets = {found.result.referent.plain for found in self._siblings if found.role is Role.CONVERSION}
        if result.kind in (Kind.INTEGER, Kind.REAL) and sum(target.kind is result.kind for target in targets) > 1:
            yield undeclared(plan(function, own_name, site))

    def _narrower(self, conversion: Function) -> tuple[Function, ...]:
        """The class's other conversions whose every value this one could give."""
        wide = conversion.result
        if wide.kind not in (Kind.INTEGER, Kind.REAL) or conversion.noexcept or conversion.virtual:
            return ()
        others = (f for f in self._siblings if f.role is Role.CONVERSION and f.qualifiers == conversion.qualifiers)
        usable = (f for f in others if not (f.undefined or f.is_cast or self._calls.rules.is_skipped(f)))
        fitting = (f for f in usable if f.result.kind is wide.kind and f.result.size < wide.size)
        return tuple(sorted((f for f in fitting if f.result.signed <= wide.signed), key=_narrowness))

    def _subscript(self, declared: Function, site: Site) -> Iterator[Candidate]:
        if len(declared.parameters) != 1:
            raise Unbindable(Reason.NO_PYTHON_OPERATOR, "it takes several indices")
        (index,) = declared.parameters
        target = Subscript(index.type.referent, bound_of(self._calls.facts, self._owner, index, self._siblings))
        target = replace(target, lowest=target.bound and lowest_of(self._siblings))
        getter = replace(declared, parameters=(Parameter(index.name, _INDEX) if target.bound else index,))
        yield self._calls.plan(getter, "__getitem__", replace(site, target=target), declared)
        site = replace(site, target=replace(target, assigns=True))
        for type_ in self._assignable_from(declared.result):
            value = Parameter("value", type_, nullable=type_ == declared.result.referent)
            with suppress(Unbindable):
                setter = replace(getter, parameters=(*getter.parameters, value), result=VOID)
                yield undeclared(self._calls.plan(setter, "__setitem__", site, declared))

    def _assignable_from(self, result: Type) -> Iterator[Type]:
        """The element itself, and whatever else its `operator=` takes: that is how a proxy is written to."""
        facts, target, is_place = self._calls.facts, result.referent, is_mutable_reference(result)
        if is_place and target.kind is not Kind.ARRAY:
            yield target
        if facts.types.is_class(target) and not target.const and (is_place or facts.pointers.holds_pointers(target)):
            for found in facts.compiler.members(target).functions:
                is_usable = found.access is Access.PUBLIC and not (found.deleted or found.undefined)
                if found.name == "operator=" and is_usable:
                    yield from (p.type for p in found.parameters if p.type.referent.plain != target)


def _as_method(function: Function, site: Site, *, reflected: bool) -> tuple[Function, Site]:
    own, *others = reversed(function.parameters) if reflected else function.parameters
    method = replace(function, role=Role.METHOD, parameters=tuple(others), const=not is_mutable_reference(own.type))
    return method, replace(site, target=FreeOperator(own.type, reflected))
