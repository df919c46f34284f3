"""The worklist: what the preset selects, then what the plans that compile need, until nothing more is needed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from bindsmith.errors import UserError
from bindsmith.facts.compiler import Prober
from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_string
from bindsmith.infer.rules import Rules
from bindsmith.model.declarations import Function, Unsupported, Variable
from bindsmith.model.questions import Instantiated
from bindsmith.model.types import Kind, Type
from bindsmith.output import Output
from bindsmith.plan.batching import classes_in, prepare, types_in
from bindsmith.plan.bindings import Candidate, Class, Enumeration, Location, Outcome, Plan, Probed, Scope
from bindsmith.plan.bodies import Site
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.class_rows import bound_bases
from bindsmith.plan.classes import ClassPlanner
from bindsmith.plan.data import DataPlanner
from bindsmith.plan.enum_operators import EnumOperators
from bindsmith.plan.ledger import Ledger, identity, refuse_skipped
from bindsmith.plan.locations import Locations
from bindsmith.plan.names import Namer, python_name
from bindsmith.plan.operators import symbol_of
from bindsmith.plan.overloads import Gatherer, Settled, settle
from bindsmith.plan.reach import Distance, Reach
from bindsmith.plan.scopes import Scopes
from bindsmith.plan.selection import Selector
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values.converter import Converter
from bindsmith.preset.project import Project

_GROUP = 50  # free functions that are probed again together when one of them fails
_FLAG_ASSIGNMENTS = ("|=", "&=", "^=")  # which Python makes of the operators that every enum has


class Planner:
    def __init__(
        self,
        project: Project,
        facts: Facts,
        rules: Rules,
        probe: Prober[Probed],
        entries: Sequence[Instantiated],
        parents: Sequence[Output],
    ) -> None:
        self._project, self._facts, self._rules, self._probe, self._parents = project, facts, rules, probe, parents
        self._module, self._namer, self._ledger = project.preset.module, Namer(project, rules), Ledger()
        self._inherited = inherited = {cpp: export for parent in parents for cpp, export in parent.exports.items()}
        self._scopes = scopes = Scopes(project, facts.compiler.namespaces())
        self._reach = reach = Reach(facts, rules, scopes, inherited)
        self._locations = locations = Locations(self._module, facts, rules, scopes, inherited)
        calls_at = cache(
            lambda distance: CallPlanner(rules, self._namer, Converter(facts, partial(reach.require, distance)))
        )
        self._calls = calls_at(Distance())
        self._selector = Selector(project, self._calls, scopes, locations, reach, self._ledger)
        symbols = (symbol for parent in parents for symbol in parent.symbols)
        self._selection = self._selector.select(
            entries, frozenset(s.declaration for s in symbols if s.python_name and s.kind != "class")
        )
        self._classes = ClassPlanner(project, calls_at, probe, self._selection, reach, locations, scopes, self._ledger)
        self._enum_operators = EnumOperators(calls_at, probe, reach, self._ledger)
        self._values: dict[str, list[Settled]] = {}  # by scope
        self._seen: set[str] = set()
        self._bound: dict[Type, Location] = {}
        self._casters: set[Type] = set()

    def plan(self) -> Plan:
        selection, classes = self._selection, list[Class]()
        needed = [*selection.types, *(type_ for type_ in selection.aliases.values() if not is_string(type_))]
        needed += self._owners_of_named_functions() + self._plan_values(selection.values) + self._plan_named_functions()
        for function in selection.other_operators:
            self._classes.free_operators.add(function)
        while needed:
            waiting = self._admit(needed)
            needed = []
            if waiting:
                wave = self._classes.plan(waiting)
                classes += wave.classes
                needed = [type_ for found in wave.classes for type_ in found.binds] + wave.bases
                needed += self._plan_values([friend for friend in wave.friends if self._selector.selects(friend)])
            needed += self._enum_operators.plan(self._classes.free_operators.classless(), set(self._own_enums()))
        gatherer = Gatherer(self._namer, self._scopes, self._ledger)
        enums = [self._enumeration(type_, gatherer) for type_ in self._own_enums()]
        self._report_leftovers()
        return self._finish(classes, enums, gatherer)

    def _own_enums(self) -> list[Type]:
        return [type_ for type_, at in self._bound.items() if type_.kind is Kind.ENUM and at.module == self._module]

    def _admit(self, needed: Sequence[Type]) -> dict[Type, Location]:
        """Names and binds them, and gives the classes among them whose members are still to be planned."""
        self._casters.update(filter(self._facts.types.has_caster, needed))
        new = dict.fromkeys(type_ for type_ in needed if type_ not in self._bound and type_ not in self._casters)
        for type_ in self._reach.in_order(new):
            self._name(type_)
        waiting: dict[Type, Location] = {}
        for type_ in new:
            self._bind(type_, waiting)
        self._reach.refund(self._bound)
        return waiting

    def _outer(self, type_: Type) -> Type | None:
        """The class around it, if it is to be named inside that one."""
        outer = self._facts.compiler.name_of(type_).outer
        return outer if self._reach.is_nested(type_) or type_ in self._selection.types else None

    def _name(self, type_: Type) -> Location | None:
        if not self._locations.of(type_):
            outer = self._outer(type_)
            self._locations.name(type_, self._name(outer) if outer else None)
        return self._locations.of(type_)

    def _bind(self, type_: Type, waiting: dict[Type, Location]) -> None:
        location = self._locations.of(type_)
        if type_ in self._bound or location is None:
            return
        self._bound[type_] = location
        if location.module != self._module:
            return
        if not location.unnamed:
            self._ledger.bound(Outcome(self._facts.compiler.name_of(type_), location.path))
        if (
            (outer := self._outer(type_))
            and (around := self._locations.of(outer))
            and location.path.startswith(f"{around.path}.")
        ):
            self._bind(outer, waiting)
        if type_.kind is Kind.RECORD:
            waiting[type_] = location

    def _owners_of_named_functions(self) -> list[Type]:
        owners = list(filter(None, self._selection.functions))
        for owner in owners:
            try:
                self._reach.require(Distance(), owner)
            except Unbindable as why:
                raise UserError(why.detail, where=self._project.where("instantiate"), fix=why.reason.value) from why
        self._reach.note(Distance(), owners)
        return owners

    def _plan_values(self, values: Sequence[Function | Variable]) -> list[Type]:
        values = list({value.declaration: value for value in values if value.declaration not in self._seen}.values())
        self._seen.update(value.declaration for value in values)
        prepare(self._facts, classes_in(self._facts, types_in(values), partial(self._reach.is_near, Distance())))
        planned: list[tuple[str, Candidate]] = []
        for value in values:
            with self._ledger.attempt(value):
                refuse_skipped(self._rules, value)
                planned += self._noted(self._scopes.path_of(value.scope) or "", self._plan_value(value))
        return self._settle(planned)

    def _plan_value(self, value: Function | Variable) -> list[Candidate]:
        name, rule = self._namer.name(value), self._rules.of(value)
        if isinstance(value, Variable):
            return DataPlanner(self._calls.convert, self._classes.resizing, None).accessors(
                value, name, readonly=rule.readonly
            )
        if value.is_template and any(
            value.qualified == item.function.qualified for item in self._selection.functions.get(None, ())
        ):
            return []
        if symbol_of(value) and not (value.is_template or rule.name):
            self._classes.free_operators.add(value)
            return []
        return [self._calls.plan(value, name, Site())]

    def _plan_named_functions(self) -> list[Type]:
        planned = []
        for item in self._selection.functions.get(None, ()):
            with self._ledger.attempt(item.function):
                planned += self._noted(
                    "", [replace(self._calls.plan(item.function, item.name, Site()), chosen_at=item.where)]
                )
        return self._settle(planned)

    def _noted(self, path: str, candidates: Iterable[Candidate]) -> list[tuple[str, Candidate]]:
        self._reach.note(Distance(), (type_ for candidate in candidates for type_ in candidate.binds))
        return [(path, candidate) for candidate in candidates]

    def _settle(self, planned: Sequence[tuple[str, Candidate]]) -> list[Type]:
        """Keeps those that compile, and gives what they need bound."""
        groups = [
            [candidate for _, candidate in planned[start : start + _GROUP]] for start in range(0, len(planned), _GROUP)
        ]
        settled = [item for group in settle(self._probe, self._ledger, groups) for item in group]
        for (path, _), item in zip(planned, settled, strict=True):
            if item:
                self._values.setdefault(path, []).append(item)
        return [type_ for item in settled if item for type_ in item.candidate.binds]

    def _report_leftovers(self) -> None:
        for function in filter(self._selector.selects, self._classes.free_operators.all()):
            operands = (parameter.type.referent.plain for parameter in function.parameters)
            enum = next((type_ for type_ in operands if type_.kind is Kind.ENUM and type_ in self._bound), None)
            if enum and symbol_of(function) in _FLAG_ASSIGNMENTS:
                self._ledger.bound(Outcome(function, self._bound[enum].path))
            self._ledger.skipped(
                function, Unbindable(Reason.NO_PYTHON_OPERATOR, "none of its operands is a class of this module")
            )
        instantiated = {type_.template for type_ in self._bound}
        for template in self._selection.templates:
            if template.qualified not in instantiated:
                self._ledger.skipped(
                    template, Unbindable(Reason.TEMPLATE, "it is a template that nothing instantiates")
                )

    def _finish(self, classes: Sequence[Class], enums: Sequence[Enumeration], gatherer: Gatherer) -> Plan:
        facts, selection = self._facts, self._selection
        scopes = [
            Scope(path, gatherer.gather(path, found, in_class=False)) for path, found in sorted(self._values.items())
        ]
        own = [type_ for type_, location in self._bound.items() if location.module == self._module]
        if not (
            own or selection.aliases or any(scope.members.functions or scope.members.properties for scope in scopes)
        ):
            fix = "check `headers`, `namespaces`, `libraries`, `only` and `skip`"
            raise UserError(self._why_nothing(), where=self._project.where("headers"), fix=fix)
        return Plan(
            self._module,
            imports=tuple(dict.fromkeys([*self._project.preset.imports, *(parent.module for parent in self._parents)])),
            locations=self._bound,
            inherited=self._inherited,
            classes=tuple(
                replace(found, bases=bound_bases(facts, found.type, self._bound))
                if facts.types.is_class(found.type)
                else found
                for found in classes
            ),
            enums=tuple(enums),
            scopes=tuple(scopes),
            aliases=selection.aliases,
            casters=tuple(sorted(self._casters, key=lambda type_: type_.bare)),
            # A variable with internal linkage must be one variable to all the functions that use it.
            needs_one_unit=any(isinstance(v, Variable) and v.per_unit and not v.type.const for v in selection.values),
            outcomes=self._ledger.outcomes(),
        )

    def _enumeration(self, type_: Type, gatherer: Gatherer) -> Enumeration:
        found = self._facts.compiler.enumeration(type_)
        enumerators = tuple((python_name(name), value) for name, value in found.enumerators)
        operators = gatherer.gather(self._bound[type_].path, self._enum_operators.of(type_), in_class=True)
        return Enumeration(type_, self._facts.compiler.name_of(type_).doc, found.scoped, enumerators, operators)

    def _why_nothing(self) -> str:
        for outcome in sorted(self._ledger.outcomes(), key=lambda found: isinstance(found.declaration, Unsupported)):
            if outcome.skip:
                name, _ = identity(outcome.declaration)
                return f"the preset binds nothing: {name}, for one, is left out because {outcome.skip.detail}"
        return "the preset binds nothing"
