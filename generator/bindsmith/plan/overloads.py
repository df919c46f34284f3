"""Has the compiler try each candidate, then gathers those that are left under their Python names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bindsmith.model import declarations
from bindsmith.model.declarations import Declaration, Role
from bindsmith.plan.bindings import Candidate, Function, Overload, Property, Purpose
from bindsmith.plan.context import Context
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.names import is_operator
from bindsmith.plan.operators import is_operator_name
from bindsmith.plan.scopes import Scopes, joined
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.spelling import python_signature

_TELLING_FLAGS = frozenset({"changes", "nullable", "has_default", "output"})
_OMITTED_BOOL_RANK = 25  # an omitted out-parameter is more likely wanted as a number than as a bool


@dataclass(frozen=True)
class Settled:
    candidate: Candidate
    overloads: tuple[Overload, ...]


@dataclass(frozen=True)
class Members:
    constructors: Function | None
    functions: tuple[Function, ...]
    properties: tuple[Property, ...]


def settle(context: Context, ledger: Ledger, groups: Sequence[Sequence[Candidate]]) -> list[list[Settled]]:
    """For each candidate, the first variant that compiles."""
    chosen: list[dict[int, Settled]] = [{} for _ in groups]
    waiting = [list(enumerate(group)) for group in groups]
    variant = 0
    while any(waiting):
        failed = context.probe(
            [[o.thunk for _, candidate in group for o in candidate.variants[variant]] for group in waiting]
        )
        for group, settled in zip(waiting, chosen, strict=True):
            tried = list(group)
            group.clear()
            for index, candidate in tried:
                overloads = candidate.variants[variant]
                errors = [failed[overload.thunk] for overload in overloads if overload.thunk in failed]
                if not errors:
                    settled[index] = Settled(candidate, overloads)
                elif variant + 1 < len(candidate.variants):
                    group.append((index, candidate))
                elif candidate.declaration:
                    ledger.skipped(candidate.declaration, Unbindable(Reason.ILL_FORMED, errors[0]))
        variant += 1
    return [[settled[index] for index in sorted(settled)] for settled in chosen]


def preference(overload: Overload) -> tuple[object, ...]:
    """The order of a table, in which the first overload that needs no conversion wins."""
    slots = overload.parameters
    ranks = tuple(
        _OMITTED_BOOL_RANK if slot.row == "&bs::boolean" and "output" in slot.flags else slot.rank for slot in slots
    )
    receivers = [overload.receiver] if overload.receiver else []
    constness = tuple("changes" not in slot.flags for slot in (*receivers, *slots))
    return overload.precedence, ranks, sum("consumed" in slot.flags for slot in slots), constness


def _shape(overload: Overload) -> tuple[object, ...]:
    """Python cannot tell apart two overloads of one shape."""
    slots = (overload.receiver, *overload.parameters)
    return tuple(slot and (slot.row, slot.flags & _TELLING_FLAGS) for slot in slots), "variadic" in overload.flags


def _function(name: str, overloads: Iterable[Overload], *, in_class: bool) -> Function:
    distinct: dict[tuple[object, ...], Overload] = {}
    for overload in sorted(overloads, key=preference):
        distinct.setdefault(_shape(overload), overload)
    has_receiver = {overload.receiver is not None for overload in distinct.values()}
    flags = {
        "is_static": in_class and has_receiver == {False},
        "static_or_method": len(has_receiver) > 1,
        "is_operator": in_class and is_operator_name(name),
    }
    return Function(name, tuple(distinct.values()), frozenset(flag for flag, on in flags.items() if on))


def gather(
    context: Context, scopes: Scopes, ledger: Ledger, path: str, settled: Sequence[Settled], *, in_class: bool
) -> Members:
    named: dict[str, dict[Purpose, list[Settled]]] = {}
    # What no header declares, or has no name in C++, gives way to what does.
    for item in sorted(settled, key=lambda item: _owner(item.candidate) == "an operator"):
        candidate, declaration = item.candidate, item.candidate.declaration
        full_name = joined(path, candidate.name)
        if candidate.purpose in (Purpose.GET_CONST, Purpose.SET):
            if Purpose.GET in named.get(candidate.name, {}):
                named[candidate.name].setdefault(candidate.purpose, []).append(item)
            continue
        try:
            if declaration:
                scopes.claim(full_name, _owner(candidate), candidate.chosen_at or context.rules.chosen_at(declaration))
                _refuse_hidden(item, named.get(candidate.name, {}).get(Purpose.CALL, ()), scopes, full_name)
                ownership = [sentence for overload in item.overloads for sentence in overload.ownership]
                is_data = candidate.purpose is Purpose.GET
                signatures = [
                    f": {o.result_hint}" if is_data else python_signature(o, context.project.preset.module)
                    for o in item.overloads
                ]
                ledger.bound(
                    declaration, path if candidate.purpose is Purpose.CONSTRUCT else full_name, signatures, ownership
                )
            named.setdefault(candidate.name, {}).setdefault(candidate.purpose, []).append(item)
        except Unbindable as why:
            assert declaration
            ledger.skipped(declaration, why)
    constructors, functions, properties = None, [], []
    for name, by_purpose in named.items():
        overloads = {purpose: [o for item in items for o in item.overloads] for purpose, items in by_purpose.items()}
        if Purpose.CONSTRUCT in overloads:
            constructors = _function(name, overloads[Purpose.CONSTRUCT], in_class=False)
        elif Purpose.GET in overloads:
            first = {purpose: found[0] for purpose, found in overloads.items()}
            getter = by_purpose[Purpose.GET][0].candidate
            properties.append(
                Property(
                    name,
                    first[Purpose.GET],
                    first.get(Purpose.GET_CONST),
                    first.get(Purpose.SET),
                    getter.flags,
                    getter.offset,
                )
            )
        else:
            functions.append(_function(name, overloads[Purpose.CALL], in_class=in_class))
    # Fields stay in the order of their declarations, which `repr` shows.
    return Members(constructors, tuple(sorted(functions, key=lambda found: found.name)), tuple(properties))


def _owner(candidate: Candidate) -> str:
    """Those of one owner are overloads of each other."""
    declaration = candidate.declaration
    if declaration is None or candidate.purpose is Purpose.CONSTRUCT:
        return "the constructor"
    if is_operator(declaration.name):
        return "an operator"
    return f"the function {declaration.name}" if candidate.purpose is Purpose.CALL else declaration.qualified


def _refuse_hidden(item: Settled, others: Sequence[Settled], scopes: Scopes, full_name: str) -> None:
    """Functions of several namespaces, or instantiations of one template, may share a name but not a signature."""
    candidate, declaration = item.candidate, item.candidate.declaration
    for other in others:
        rival = other.candidate.declaration
        if (
            rival
            and declaration
            and _owner(candidate) != "an operator"
            and "" != _callee(rival) != _callee(declaration) != ""
        ):
            if _shape(other.overloads[0]) == _shape(item.overloads[0]):
                scopes.clash(full_name, rival.declaration, declaration.declaration, candidate.chosen_at)


def _callee(declaration: Declaration) -> str:
    """Empty for a static member, which may be an overload of a method or of a base's."""
    return (
        declaration.callee
        if isinstance(declaration, declarations.Function) and declaration.role is not Role.STATIC
        else ""
    )
