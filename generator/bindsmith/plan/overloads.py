"""Has the compiler try each candidate, then gathers those that are left under their Python names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import tee

from bindsmith.model import declarations
from bindsmith.model.declarations import Access, Declaration, Role
from bindsmith.plan.bindings import (
    Candidate,
    Failures,
    Field,
    Function,
    Members,
    Outcome,
    Overload,
    Prober,
    Property,
)
from bindsmith.plan.bodies import Body, Purpose
from bindsmith.plan.flags import OPTIONAL, FunctionFlag, OverloadFlag, ParameterFlag, chosen
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.names import Namer, is_operator
from bindsmith.plan.operators import BINARY_METHODS
from bindsmith.plan.scopes import Scopes, joined
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values.conversions import Builtin

_TELLING_FLAGS = ParameterFlag.CHANGES | ParameterFlag.NULLABLE | OPTIONAL
_OMITTED_BOOL_RANK = 25  # an omitted out-parameter is more likely wanted as a number than as a bool


@dataclass(frozen=True)
class Settled:
    candidate: Candidate
    overloads: tuple[Overload, ...]

    @property
    def is_operator(self) -> bool:
        declaration = self.candidate.declaration
        return declaration is not None and is_operator(declaration.name)


_ByPurpose = dict[Purpose, list[Settled]]  # all that has one Python name


def settle(probe: Prober, ledger: Ledger, groups: Iterable[Sequence[Candidate]]) -> list[list[Settled | None]]:
    """For each candidate, the first variant that compiles. The compiler starts on a group as soon as it is given."""

    def bodies(candidates: Iterable[Candidate], variant: int) -> list[Body]:
        return [overload.body for each in candidates for overload in each.variants[variant]]

    groups, again = tee(groups)
    failed = probe(bodies(group, 0) for group in groups)
    waiting, variant = [dict(enumerate(group)) for group in again], 0
    settled: list[list[Settled | None]] = [[None] * len(group) for group in waiting]
    while any(waiting):
        for group, found in zip(waiting, settled, strict=True):
            for index, candidate in list(group.items()):
                errors = [failed[overload.body] for overload in candidate.variants[variant] if overload.body in failed]
                if not errors:
                    found[index] = Settled(candidate, candidate.variants[variant])
                elif variant + 1 < len(candidate.variants):
                    continue
                elif (missed := candidate.declaration or candidate.implied) and not candidate.is_speculative:
                    ledger.skipped(missed, errors[0])
                del group[index]
        variant += 1
        failed = probe(bodies(group.values(), variant) for group in waiting)
    return settled


class Gatherer:
    def __init__(self, namer: Namer, scopes: Scopes, ledger: Ledger) -> None:
        self._namer, self._scopes, self._ledger = namer, scopes, ledger

    def gather(self, path: str, settled: Iterable[Settled], *, in_class: bool) -> Members:
        named: dict[str, _ByPurpose] = {}
        for item in sorted(settled, key=lambda item: item.is_operator):  # a named function gets a contested name
            candidate, namesakes = item.candidate, named.get(item.candidate.name, {})
            if candidate.purpose in (Purpose.GET_CONST, Purpose.SET) and Purpose.GET not in namesakes:
                continue
            if not candidate.declaration or self._claim(path, item, candidate.declaration, namesakes):
                named.setdefault(candidate.name, {}).setdefault(candidate.purpose, []).append(item)
        constructors, functions, properties = None, [], []
        for name, by_purpose in named.items():
            if Purpose.CONSTRUCT in by_purpose:
                constructors = _function(name, self._distinct(path, by_purpose[Purpose.CONSTRUCT]), in_class=False)
            elif Purpose.GET in by_purpose:
                properties.append(found := _property(name, by_purpose))
                if datum := by_purpose[Purpose.GET][0].candidate.declaration:
                    self._ledger.bound(Outcome(datum, joined(path, name), hint=found.get.result_hint))
            else:
                overloads = self._distinct(joined(path, name), by_purpose[Purpose.CALL])
                functions.append(_function(name, overloads, in_class=in_class))
        if not in_class:  # fields stay in the order of their declarations, which `repr` shows
            properties.sort(key=lambda found: found.name)
        return Members(constructors, tuple(sorted(functions, key=lambda found: found.name)), tuple(properties))

    def fields(self, path: str, fields: Iterable[Field], failed: Failures) -> tuple[Field, ...]:
        named = []
        for field in fields:
            declared, name = field.offset.datum, joined(path, field.name)
            with self._ledger.attempt(declared):
                if field.offset in failed:
                    raise failed[field.offset]
                self._scopes.claim(name, declared.qualified, self._namer.chosen_at(declared))
                self._ledger.bound(Outcome(declared, name, hint=field.value.hint))
                named.append(field)
        return tuple(named)

    def _claim(self, path: str, item: Settled, declaration: Declaration, namesakes: _ByPurpose) -> bool:
        """False if its name is taken, which the ledger then records."""
        candidate, name = item.candidate, joined(path, item.candidate.name)
        with self._ledger.attempt(declaration):
            # A clash is no error of the preset if it is only for subclasses.
            renamed_at = self._namer.chosen_at(declaration) if declaration.access is Access.PUBLIC else ""
            self._scopes.claim(name, _claimant(item, declaration), candidate.chosen_at or renamed_at)
            for other in () if item.is_operator else namesakes.get(Purpose.CALL, ()):
                if (rival := other.candidate.declaration) and _are_unrelated(rival, declaration):
                    if _shape(other.overloads[0]) == _shape(item.overloads[0]):
                        self._scopes.clash(
                            name, _with_arguments(rival), _with_arguments(declaration), candidate.chosen_at
                        )
            return True
        return False

    def _distinct(self, name: str, settled: Sequence[Settled]) -> list[Overload]:
        """The overloads that Python can reach, in the order of their table. Each declaration gets its outcome."""
        winners: dict[tuple[object, ...], tuple[Overload, Declaration | None]] = {}
        entries = ((overload, item.candidate.declaration) for item in settled for overload in item.overloads)
        for overload, declaration in sorted(entries, key=lambda entry: _preference(entry[0])):
            winners.setdefault(_shape(overload), (overload, declaration))
        for item in settled:
            if declaration := item.candidate.declaration:
                rivals = [winners[_shape(overload)][1] for overload in item.overloads]
                if any(_serves_for(rival, declaration) for rival in rivals):
                    self._ledger.bound(Outcome(declaration, name, item.overloads))
                elif rivals[0]:
                    why = f"Python cannot tell it from {rivals[0].declaration}, which is called instead"
                    self._ledger.skipped(declaration, Unbindable(Reason.NAME_TAKEN, why))
        return [overload for overload, _ in winners.values()]


def _serves_for(winner: Declaration | None, declaration: Declaration) -> bool:
    """A copy serves for a move, `a < b` for `b > a`, the widest conversion for the others, and a protocol for any."""
    if not (isinstance(winner, declarations.Function) and isinstance(declaration, declarations.Function)):
        return True
    ours, theirs = ([p.type.referent.plain for p in each.parameters] for each in (declaration, winner))
    return ours == theirs or (is_operator(declaration.name) and ours == theirs[::-1])


def _claimant(item: Settled, declaration: Declaration) -> str:
    """Those of one claimant are overloads of each other."""
    if item.candidate.purpose is Purpose.CONSTRUCT:
        return "the constructor"
    if item.is_operator:
        return "an operator"
    return f"the function {declaration.name}" if item.candidate.purpose is Purpose.CALL else declaration.qualified


def _with_arguments(declaration: Declaration) -> str:
    """Those of its template, which may be all that tells it from another."""
    if isinstance(declaration, declarations.Function) and declaration.callee.endswith(">"):
        return f"{declaration.callee.removeprefix('::')}({declaration.parameter_list})"
    return declaration.declaration


def _are_unrelated(*pair: Declaration) -> bool:
    """Functions of several namespaces, or instantiations of one template, may share a name but not a signature."""
    callees = {
        found.callee for found in pair if isinstance(found, declarations.Function) and found.role is not Role.STATIC
    }
    return len(callees - {""}) > 1


def _preference(overload: Overload) -> tuple[object, ...]:
    """The order of a table, in which the first overload that needs no conversion wins."""
    parameters = overload.parameters
    ranks = [
        _OMITTED_BOOL_RANK if found.loader is Builtin.BOOLEAN and ParameterFlag.OUTPUT in found.flags else found.rank
        for found in parameters
    ]
    constness = [ParameterFlag.CHANGES not in found.flags for found in (overload.receiver, *parameters) if found]
    return overload.precedence, ranks, sum(ParameterFlag.CONSUMED in found.flags for found in parameters), constness


def _shape(overload: Overload) -> tuple[object, ...]:
    """Python cannot tell apart two overloads of one shape."""
    parameters = (
        found and (found.loader, found.flags & _TELLING_FLAGS) for found in (overload.receiver, *overload.parameters)
    )
    return *parameters, OverloadFlag.VARIADIC in overload.flags


def _property(name: str, accessors: _ByPurpose) -> Property:
    first = {purpose: settled[0].overloads[0] for purpose, settled in accessors.items()}
    get, get_const, set_ = first[Purpose.GET], first.get(Purpose.GET_CONST), first.get(Purpose.SET)
    getter = accessors[Purpose.GET][0].candidate
    return Property(name, get, get_const, set_, getter.flags, getter.offset)


def _function(name: str, overloads: Sequence[Overload], *, in_class: bool) -> Function:
    has_receiver = {overload.receiver is not None for overload in overloads}
    flags = {
        FunctionFlag.IS_STATIC: in_class and has_receiver == {False},
        FunctionFlag.STATIC_OR_METHOD: len(has_receiver) > 1,
        FunctionFlag.IS_OPERATOR: in_class and name in BINARY_METHODS,
    }
    return Function(name, tuple(overloads), chosen(flags))
