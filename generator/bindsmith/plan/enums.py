"""Plans enums. A library's free operators on one take the place of those that it has as an integer."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace

from bindsmith.facts.forms import is_mutable_reference
from bindsmith.model import declarations
from bindsmith.model.types import Type
from bindsmith.plan.bindings import Candidate, Enumeration, Function, Location, Prober
from bindsmith.plan.bodies import EnumValues, Site
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.flags import FunctionFlag
from bindsmith.plan.ledger import Ledger, refuse_skipped
from bindsmith.plan.names import python_name
from bindsmith.plan.operators import ARITHMETIC, COMPARISONS, symbol_of
from bindsmith.plan.overloads import Gatherer, Settled, settle
from bindsmith.plan.reach import Distance, Reach

_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_ORDERINGS = ("<", "<=", ">", ">=")  # equality stays that of the values, by which members are hashed
_REFLECTED = frozenset(f"__r{name}__" for name in ARITHMETIC.values())


class EnumPlanner:
    """An operator is planned as a plain function, and the runtime passes the member as one of its arguments."""

    def __init__(
        self, calls_at: Callable[[Distance], CallPlanner], probe: Prober, reach: Reach, ledger: Ledger
    ) -> None:
        self._calls_at, self._probe, self._reach, self._ledger = calls_at, probe, reach, ledger
        self._seen: set[str] = set()
        self._settled: dict[Type, list[Settled]] = {}

    def plan_operators(self, operators: Iterable[declarations.Function], enums: Container[Type]) -> list[Type]:
        """Plans those that are new and belong to one of the enums, and gives what they need bound."""
        planned: dict[Type, list[Candidate]] = {}
        for function in operators:
            if function.declaration in self._seen or not (method := _as_method_of(function, enums)):
                continue
            self._seen.add(function.declaration)
            enum, name = method
            distance = self._reach.distance(enum)
            calls = self._calls_at(distance)
            with self._ledger.attempt(function):
                refuse_skipped(calls.rules, function)
                candidate = calls.plan(function, name, Site())
                self._reach.note(distance, candidate.binds)
                planned.setdefault(enum, []).append(candidate)
        groups = settle(self._probe, self._ledger, list(planned.values()))
        for enum, group in zip(planned, groups, strict=True):
            self._settled.setdefault(enum, []).extend(filter(None, group))
        return [type_ for group in groups for item in group if item for type_ in item.candidate.binds]

    def finish(self, enums: Mapping[Type, Location], gatherer: Gatherer) -> list[Enumeration]:
        compiler, planned = self._calls_at(Distance()).facts.compiler, []
        values = {type_: EnumValues(type_, compiler.enumeration(type_).enumerators) for type_ in enums}
        failed = self._probe([[found] for found in values.values() if found.values])
        for type_, found in values.items():
            enumeration = Enumeration(
                type_,
                compiler.name_of(type_).doc,
                compiler.enumeration(type_).scoped,
                enumerators=tuple((python_name(name), value) for name, value in found.values),
                operators=gatherer.gather(enums[type_].path, self._settled.get(type_, ()), in_class=True),
                asserted=found if found.values and found not in failed else None,
            )
            planned.append(enumeration)
        return planned


def seen_from_python(operator: Function) -> Function:
    """With the enum's operand as `self`."""
    others = slice(None, -1) if operator.name in _REFLECTED else slice(1, None)
    overloads = tuple(replace(overload, parameters=overload.parameters[others]) for overload in operator.overloads)
    return Function(operator.name, overloads, operator.flags & ~FunctionFlag.IS_STATIC)


def _as_method_of(function: declarations.Function, enums: Container[Type]) -> tuple[Type, str] | None:
    """The first of the enums among its operands, and its Python name there."""
    symbol, types = symbol_of(function), [parameter.type for parameter in function.parameters]
    if any(map(is_mutable_reference, types)):  # it prints to a stream, or assigns to a member, which is immutable
        return None
    first, last = types[0].referent.plain, types[-1].referent.plain
    if len(types) == 1:
        return (first, _UNARY[symbol]) if first in enums and symbol in _UNARY else None
    if first in enums and symbol in _ORDERINGS:
        return first, f"__{COMPARISONS[symbol]}__"
    if first in enums and symbol in ARITHMETIC:
        return first, f"__{ARITHMETIC[symbol]}__"
    return (last, f"__r{ARITHMETIC[symbol]}__") if last in enums and symbol in ARITHMETIC else None
