"""Plans a wave of classes together, so that each kind of question costs one parse."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from bindsmith.facts.forms import FUNCTION, innermost, is_standard
from bindsmith.facts.members import Visible
from bindsmith.infer.exceptions import builtin_exception
from bindsmith.infer.ranges import Ranges
from bindsmith.infer.resizing import Resizing
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Type
from bindsmith.plan.batching import classes_in, prepare, types_in
from bindsmith.plan.bindings import Candidate, Class, Failures, Location, Prober
from bindsmith.plan.bodies import Trampoline
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.class_rows import can_be_restored, describe, opaque
from bindsmith.plan.containers.protocols import RangeTable, Table
from bindsmith.plan.containers.ranges import plan_range, range_parts, working_range
from bindsmith.plan.containers.tables import TablePlanner
from bindsmith.plan.flags import ClassFlag
from bindsmith.plan.free_operators import FreeOperators
from bindsmith.plan.function_templates import Instantiator, templates_among
from bindsmith.plan.ledger import Ledger, part_of
from bindsmith.plan.locations import Locations
from bindsmith.plan.members import Draft, MemberPlanner, Outline
from bindsmith.plan.operator_templates import find_operators
from bindsmith.plan.operators import symbol_of
from bindsmith.plan.overloads import Gatherer, Settled, settle
from bindsmith.plan.overrides import plan_trampoline, working_trampolines
from bindsmith.plan.pointees import pointee_of
from bindsmith.plan.reach import Distance, Reach
from bindsmith.plan.scopes import Scopes
from bindsmith.plan.selection import Selection
from bindsmith.plan.skips import Unbindable, only_for_speed
from bindsmith.plan.values.conversions import binds_of
from bindsmith.preset.project import Project
from bindsmith.progress import counted

T = TypeVar("T")


@dataclass(frozen=True)
class Wave:
    classes: list[Class]
    bases: list[Type]  # that they need bound
    friends: list[Function]  # that are not operators, and so belong to their namespaces


class ClassPlanner:
    def __init__(
        self,
        project: Project,
        calls_at: Callable[[Distance], CallPlanner],
        probe: Prober,
        selection: Selection,
        reach: Reach,
        locations: Locations,
        scopes: Scopes,
        ledger: Ledger,
    ) -> None:
        self._project, self._calls_at, self._probe, self._selection = project, calls_at, probe, selection
        self._reach, self._locations, self._scopes, self._ledger = reach, locations, scopes, ledger
        self._near = calls_at(Distance())
        self._facts, self._rules = self._near.facts, self._near.rules
        self._ranges, self._exporters = Ranges(self._facts, self._rules), frozenset[Type]()
        self._resizing = Resizing(self._facts, self._exporters)
        self.instantiator = Instantiator(self._facts, selection.types)
        self.free_operators = FreeOperators(self._facts.types, locations.is_inherited)

    def plan(self, located: Mapping[Type, Location]) -> Wave:
        facts, types, wave = self._facts, list(located), Wave([], [], [])
        with only_for_speed():
            facts.compiler.prepare(base for type_ in types for base in facts.types.ancestors(type_))
        visible = dict(self._for_all(types, lambda some: {type_: self._visible(type_, wave) for type_ in some}))
        for type_, functions in self._instantiations(visible).items():
            visible[type_] = replace(
                visible[type_], functions=(*visible[type_].functions, *((f, f) for f in functions))
            )
        with only_for_speed():
            prepare(facts, [needed for type_, found in visible.items() for needed in self._mentioned(type_, found)])
            facts.abilities.prepare(types)
        protocols = self._for_all(types, lambda some: self._protocols({type_: located[type_] for type_ in some}))
        complete = [type_ for type_ in visible if facts.types.is_class(type_) and facts.compiler.layout(type_).complete]
        trampolines = self._for_all(
            complete, lambda some: working_trampolines(self._probe, self._trampolines(some), self._ledger)
        )
        hashable = self._for_all(complete, lambda some: dict.fromkeys(facts.compiler.hashable(some), True))
        operators = self._for_all(complete, partial(find_operators, facts))
        outlines = {
            type_: Outline(
                type_,
                location.path,
                visible.get(type_, Visible()),
                trampolines.get(type_),
                protocols.get(type_),
                self.free_operators.of(type_),
                operators.get(type_, ()),
                self._selection.functions.get(type_, ()),
                is_hashable=type_ in hashable,
                is_selected=type_ in self._selection.types,
            )
            for type_, location in located.items()
        }
        drafts = dict.fromkeys(types, Draft())

        def drafted() -> Iterator[list[Candidate]]:
            for type_, outline in counted("planning classes", outlines.items(), len(outlines)):
                with self._ledger.attempt(facts.compiler.name_of(type_)):
                    drafts[type_] = self._draft(outline)
                yield drafts[type_].candidates
            facts.compiler.release()  # their bodies have been read, and without workers the largest probes come next

        settled = settle(self._probe, self._ledger, drafted())
        failed = self._probe(
            [[*(field.offset for field in draft.fields), *draft.field_types] for draft in drafts.values()]
        )
        for type_, working in zip(types, settled, strict=True):
            wave.classes.append(self._assemble(outlines[type_], located[type_], drafts[type_], working, failed))
        return wave

    def _for_all(self, types: Sequence[Type], step: Callable[[Sequence[Type]], Mapping[Type, T]]) -> Mapping[Type, T]:
        return self._ledger.for_all(types, step, self._facts.compiler.name_of)

    def _instantiations(self, visible: Mapping[Type, Visible]) -> dict[Type, list[Function]]:
        """Of the member templates of the selected classes, unless the preset names some."""
        templates = []
        for type_, members in visible.items():
            if type_ in self._selection.types and self._facts.types.is_class(type_) and not is_standard(type_):
                named = {item.function.name for item in self._selection.functions.get(type_, ())}
                functions = [function for function, _ in members.functions if function.name not in named]
                templates += templates_among(self._rules, functions, type_)
        found: dict[Type, list[Function]] = {}
        for template, functions in self.instantiator.instantiate(templates, self._ledger).items():
            assert template.owner is not None
            found.setdefault(template.owner, []).extend(functions)
        return found

    def _visible(self, type_: Type, wave: Wave) -> Visible:
        facts, distance = self._facts, self._reach.distance(type_)
        if facts.types.container(type_) and not facts.types.is_named(type_):
            return Visible()

        def binds_base(base: Type) -> bool:
            if is_bound := self._binds_base(type_, base):
                self._reach.note(distance, [base])
                wave.bases.append(base)
            return is_bound

        found = facts.classes.visible(type_, binds_base)
        # What a class holds by value is as near to the preset as the class itself.
        nearer = replace(distance, outside=max(distance.outside - 1, 0))
        for held in (innermost(datum.type).plain for datum, _ in found.data):
            if facts.types.is_class(held) and not held.template:
                with suppress(Unbindable):
                    self._reach.require(nearer, held)
                    self._reach.note(nearer, [held])
        members = []
        for function, declared in found.functions:
            if function.role is not Role.FUNCTION or function.is_template:
                members.append((function, declared))
            elif symbol_of(function) and not function.deleted:
                self.free_operators.add(function)
            elif not function.deleted:
                wave.friends.append(function)
        return Visible(tuple(members), found.data)

    def _binds_base(self, derived: Type, base: Type) -> bool:
        """Otherwise the derived class gets its members, as it does those of a CRTP base."""
        facts, convert = self._facts, self._calls_at(self._reach.distance(derived)).convert
        if facts.types.container(derived) or derived.template == FUNCTION:
            return False
        if bool(builtin_exception(facts, self._rules, derived)) != bool(builtin_exception(facts, self._rules, base)):
            return False
        with suppress(Unbindable):
            if facts.types.changes_in_place(base):
                return bool(convert.changed(base))
            is_asked_for = base in self._selection.types or self._locations.is_inherited(base)
            if facts.types.is_class(base) and (is_asked_for or not base.is_templated):
                convert.require(base)
                return True
        return False

    def _mentioned(self, type_: Type, visible: Visible) -> list[Type]:
        functions = [*(function for function, _ in visible.functions), *self.free_operators.of(type_)]
        functions += (item.function for item in self._selection.functions.get(type_, ()))
        types = [type_, *types_in(functions), *types_in(datum for datum, _ in visible.data)]
        return classes_in(self._facts, types, partial(self._reach.is_near, self._reach.distance(type_)))

    def _protocols(self, located: Mapping[Type, Location]) -> dict[Type, Table | RangeTable | None]:
        """Their elements count as near, however far the containers are."""
        convert, found = self._near.convert, self._ranges.among(list(located))
        if exporters := {each.type for each in found if each.exported}:
            self._exporters |= exporters
            self._resizing = Resizing(self._facts, self._exporters)
        ranges, tables = {each.type: plan_range(convert, each) for each in found}, {}
        for type_, location in located.items():
            if container := self._facts.types.container(type_):
                with self._protocol_attempt(type_):
                    tables[type_] = TablePlanner(convert, container, is_unnamed=location.unnamed)
                    self._reach.note(Distance(), binds_of(tables[type_].elements))
            elif type_ in ranges:
                self._reach.note(Distance(), ranges[type_].binds)
        failed = self._probe([*map(range_parts, ranges.values()), *(table.parts() for table in tables.values())])
        protocols: dict[Type, Table | RangeTable | None] = {}
        for type_, planned in ranges.items():
            protocols[type_] = working_range(planned, failed)
        for type_, table in tables.items():
            table.refuse_mistakes(self._project, failed)
            with self._protocol_attempt(type_):
                protocols[type_] = table.plan(failed)
        return protocols

    def _protocol_attempt(self, type_: Type) -> AbstractContextManager[None]:
        return self._ledger.attempt(part_of(self._facts.compiler.name_of(type_), "protocol"))

    def _trampolines(self, types: Sequence[Type]) -> Iterator[Trampoline]:
        for type_ in types:
            distance = self._reach.distance(type_)
            if builtin_exception(self._facts, self._rules, type_):
                continue
            if found := plan_trampoline(self._calls_at(distance), type_, self._ledger):
                self._reach.note(distance, binds_of(override.callback for override in found.overrides))
                yield found

    def _draft(self, outline: Outline) -> Draft:
        distance = self._reach.distance(outline.type)
        note = partial(self._reach.note, distance)
        return MemberPlanner(self._calls_at(distance), self._resizing, self._ledger, outline, note).plan()

    def _assemble(
        self, outline: Outline, location: Location, draft: Draft, working: Sequence[Settled | None], failed: Failures
    ) -> Class:
        type_, gatherer = outline.type, Gatherer(self._near.namer, self._scopes, self._ledger)
        fields = gatherer.fields(location.path, draft.fields, failed)
        members = gatherer.gather(location.path, filter(None, working), in_class=True)
        described = opaque(self._facts, type_)
        with self._ledger.attempt(self._facts.compiler.name_of(type_)):
            # Only the probe of a constructor shows that all the virtual functions of a template compile.
            trampoline = outline.trampoline if members.constructors else None
            described = describe(self._facts, self._rules, type_, trampoline, is_unnamed=location.unnamed)
        asserted = tuple(found for found in draft.field_types if found not in failed)
        whole = replace(described, members=members, fields=fields, protocol=outline.protocol, asserted=asserted)
        whole = replace(whole, pointee=pointee_of(self._facts, members))
        if can_be_restored(self._facts, whole):
            return whole
        return replace(whole, flags=whole.flags & ~ClassFlag.PLAIN_DATA)
