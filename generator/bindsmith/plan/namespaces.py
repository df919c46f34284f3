"""Plans the functions and variables that belong to no class."""

from collections.abc import Iterable, Sequence
from functools import partial

from bindsmith.infer.resizing import Resizing
from bindsmith.infer.variadics import forms_of
from bindsmith.model.declarations import Function, Variable
from bindsmith.model.types import Type
from bindsmith.plan.batching import classes_in, prepare, types_in
from bindsmith.plan.bindings import Candidate, Prober, Scope
from bindsmith.plan.bodies import Site
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.data import DataPlanner
from bindsmith.plan.free_operators import FreeOperators
from bindsmith.plan.function_templates import Instantiator, templates_among
from bindsmith.plan.ledger import Ledger, refuse_skipped
from bindsmith.plan.operators import symbol_of
from bindsmith.plan.overloads import Gatherer, Settled, settle
from bindsmith.plan.reach import Distance, Reach
from bindsmith.plan.scopes import Scopes
from bindsmith.plan.selection import NamedFunction
from bindsmith.plan.skips import only_for_speed

_GROUP = 50  # functions that are probed again together when one of them fails


class NamespacePlanner:
    """`plan` and `plan_named` keep what compiles, and give the types that it needs bound."""

    def __init__(
        self,
        calls: CallPlanner,
        probe: Prober,
        named: Sequence[NamedFunction],
        operators: FreeOperators,
        instantiator: Instantiator,
        reach: Reach,
        scopes: Scopes,
        ledger: Ledger,
    ) -> None:
        self._calls, self._probe, self._named, self._operators = calls, probe, named, operators
        self._instantiator, self._reach, self._scopes, self._ledger = instantiator, reach, scopes, ledger
        self._data = DataPlanner(calls.convert, Resizing(calls.facts, frozenset()), None, ledger)
        self._instantiated = {item.function.qualified for item in named}
        self._seen: set[str] = set()
        self._settled: dict[str, list[Settled]] = {}  # by scope

    def plan(self, values: Iterable[Function | Variable]) -> list[Type]:
        new = {v.declaration: v for v in values if v.declaration not in self._seen}
        self._seen.update(new)
        new |= {each.declaration: each for each in self._instantiations(new.values()) if each.declaration not in new}
        self._prepare(new.values())
        planned: list[tuple[str, Candidate]] = []
        for value in new.values():
            with self._ledger.attempt(value):
                refuse_skipped(self._calls.rules, value)
                planned += self._noted(self._scopes.path_of(value.scope, value.name) or "", self._candidates(value))
        return self._settle(planned)

    def plan_named(self) -> list[Type]:
        self._prepare(item.function for item in self._named)
        planned = []
        for item in self._named:
            with self._ledger.attempt(item.function):
                planned += self._noted(item.scope, [item.plan(self._calls, None)])
        return self._settle(planned)

    def scopes(self, gatherer: Gatherer) -> tuple[Scope, ...]:
        by_path = sorted(self._settled.items())
        found = (Scope(path, gatherer.gather(path, items, in_class=False)) for path, items in by_path)
        return tuple(scope for scope in found if scope.members.functions or scope.members.properties)

    def _prepare(self, values: Iterable[Function | Variable]) -> None:
        facts = self._calls.facts
        with only_for_speed():
            prepare(facts, classes_in(facts, types_in(values), partial(self._reach.is_near, Distance())))

    def _instantiations(self, values: Iterable[Function | Variable]) -> list[Function]:
        functions = [each for each in values if isinstance(each, Function) and each.qualified not in self._instantiated]
        templates = templates_among(self._calls.rules, functions, None)
        return [
            function for found in self._instantiator.instantiate(templates, self._ledger).values() for function in found
        ]

    def _candidates(self, value: Function | Variable) -> list[Candidate]:
        name, rule = self._calls.namer.name(value), self._calls.rules.of(value)
        if isinstance(value, Variable):
            return self._data.accessors(value, name, readonly=rule.readonly)
        if value.is_template and value.qualified in self._instantiated:
            return []
        if symbol_of(value) and not (value.is_template or rule.name):
            self._operators.add(value)
            return []
        rules, called = self._calls.rules, value.alias_of or value
        refuse_skipped(rules, called)
        forms = forms_of(self._calls.facts, rules, called)
        return [self._calls.plan(each, name, Site(), value, own) for each, own in forms]

    def _noted(self, path: str, candidates: Sequence[Candidate]) -> list[tuple[str, Candidate]]:
        self._reach.note(Distance(), (type_ for candidate in candidates for type_ in candidate.binds))
        return [(path, candidate) for candidate in candidates]

    def _settle(self, planned: Sequence[tuple[str, Candidate]]) -> list[Type]:
        candidates = [candidate for _, candidate in planned]
        groups = [candidates[start : start + _GROUP] for start in range(0, len(candidates), _GROUP)]
        settled = [item for group in settle(self._probe, self._ledger, groups) for item in group]
        for (path, _), item in zip(planned, settled, strict=True):
            if item:
                self._settled.setdefault(path, []).append(item)
        return [type_ for item in settled if item for type_ in item.candidate.binds]
