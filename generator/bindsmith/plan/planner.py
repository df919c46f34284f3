"""From declarations to a plan: what the preset selects, then what that needs, until nothing more is needed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bindsmith.errors import UserError
from bindsmith.model.declarations import Function, Variable
from bindsmith.model.types import Kind, Type
from bindsmith.output import Export, Output, Symbol
from bindsmith.plan import data, operators
from bindsmith.plan.abilities import AbilityFinder
from bindsmith.plan.bindings import Candidate, Class, Enumeration, Plan, Reference, Scope
from bindsmith.plan.calls import Site, plan_call
from bindsmith.plan.class_rows import bound_bases
from bindsmith.plan.classes import ClassPlanner, mentioned, prepare
from bindsmith.plan.compiler import Compiler, Prober
from bindsmith.plan.containers import Containers
from bindsmith.plan.context import Context
from bindsmith.plan.convert import TypeConverter
from bindsmith.plan.fragments import Fragment, with_needs
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.names import Identifiers, python_name
from bindsmith.plan.overloads import Settled, gather, settle
from bindsmith.plan.registry import Registry
from bindsmith.plan.rules import Rules
from bindsmith.plan.scopes import Scopes
from bindsmith.plan.selection import Selector, refuse_skipped
from bindsmith.plan.shards import deal, fragments_of
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.storage import Storage
from bindsmith.plan.strings import STRINGS
from bindsmith.preset.project import Project

_GROUP = 50  # free functions that are probed again together when one of them fails


@dataclass(frozen=True)
class Planned:
    plan: Plan
    symbols: tuple[Symbol, ...]
    exports: Mapping[str, Export]
    warnings: tuple[str, ...]


def make_context(
    project: Project, compiler: Compiler, probe: Prober, scopes: Scopes, inherited: Mapping[str, Export]
) -> Context:
    context = Context()
    context.project, context.compiler, context.probe = project, compiler, probe
    context.rules, context.identifiers = Rules(project, compiler), Identifiers()
    context.registry, context.convert = Registry(context, scopes, inherited), TypeConverter(context)
    context.abilities, context.storage = AbilityFinder(context), Storage(context)
    context.containers = Containers(context)
    return context


class Planner:
    def __init__(self, project: Project, compiler: Compiler, probe: Prober, parents: Sequence[Output]) -> None:
        self._project, self._parents = project, parents
        self._inherited = {cpp: export for parent in parents for cpp, export in parent.exports.items()}
        self._scopes, self._ledger = Scopes(project, compiler.namespaces()), Ledger()
        self._context = make_context(project, compiler, probe, self._scopes, self._inherited)
        declared = frozenset(
            symbol.declaration
            for parent in parents
            for symbol in parent.symbols
            if symbol.python_name and symbol.kind != "class"
        )
        self._selector = Selector(self._context, self._scopes, self._ledger, declared)
        self._selection = self._selector.select()
        self._class_planner = ClassPlanner(self._context, self._scopes, self._ledger, self._selection)
        self._values: dict[str, list[Settled]] = {}  # by scope
        self._seen: set[str] = set()
        self._bound: dict[Type, Reference] = {}
        self._converted: dict[Type, None] = {}
        self._classes: list[Class] = []

    def plan(self) -> Planned:
        selection, registry = self._selection, self._context.registry
        waiting = [*selection.types, *(type_ for _, type_ in selection.aliases), *filter(None, selection.functions)]
        waiting += self._plan_values(selection.values) + self._plan_named_functions()
        for function in selection.other_operators:
            self._class_planner.add_operator(function)
        while wave := self._admit(waiting):
            classes = self._class_planner.plan(wave)
            self._classes += classes
            waiting = self._needed(fragment for found in classes for fragment in fragments_of(found))
            friends = list(filter(self._selector.selects, self._class_planner.friends))
            waiting += self._class_planner.bases + self._plan_values(friends)
        self._report_leftovers()
        scopes = [self._scope(path, settled) for path, settled in sorted(self._values.items())]
        module = self._project.preset.module
        own = [reference for reference in self._bound.values() if reference.module == module]
        aliases = {path: self._bound[type_] for path, type_ in selection.aliases}
        aliases |= {
            path: Reference(type_, "bs::str_class", "builtins", "str", STRINGS)
            for path, type_ in selection.text_aliases
        }
        if not (own or aliases or any(scope.functions or scope.properties for scope in scopes)):
            raise UserError(
                self._why_nothing(),
                where=self._project.where("headers"),
                fix="check `headers`, `namespaces`, `libraries`, `only` and `skip`",
            )
        classes = [replace(found, bases=self._bases(found.reference.type)) for found in self._classes]
        enums = [self._enumeration(reference) for reference in own if reference.type.kind is Kind.ENUM]
        imported = [reference for reference in self._bound.values() if reference.module != module]
        # A variable with internal linkage must be one variable to all the functions that use it.
        single = any(
            isinstance(value, Variable) and value.per_unit and not value.type.const for value in selection.values
        )
        imports = dict.fromkeys([*self._project.preset.imports, *(parent.module for parent in self._parents)])
        plan = Plan(
            module,
            tuple(imports),
            deal(classes, enums, imported, scopes, aliases, single=single),
            tuple(sorted(self._converted, key=lambda t: t.bare)),
        )
        exports = {r.type.bare: Export(module, r.path, registry.is_named(r.type)) for r in own if not r.unnamed}
        return Planned(plan, self._ledger.symbols(), self._inherited | exports, tuple(self._context.rules.unmatched()))

    def _admit(self, types: Iterable[Type]) -> list[Type]:
        """Marks them as bound, and gives the classes among them whose members are still to be planned."""
        context, wave = self._context, []
        for type_ in types:
            if type_ in self._bound:
                continue
            try:
                reference = self._bound[type_] = context.registry.want(type_)
            except Unbindable as why:
                raise UserError(why.detail, where=self._project.where("instantiate"), fix=why.reason.value) from why
            if reference.module != self._project.preset.module:
                continue
            name = context.compiler.name_of(type_)
            if not reference.unnamed:
                self._ledger.bound(name, reference.path)
            outer = name.outer and context.registry.known(name.outer)
            if outer and reference.path.startswith(f"{outer.path}."):
                wave += self._admit([outer.type])
            if type_.kind is Kind.RECORD:
                wave.append(type_)
        return wave

    def _needed(self, fragments: Iterable[Fragment]) -> list[Type]:
        declared = [fragment.declares for fragment in with_needs(fragments) if fragment.declares]
        self._converted |= dict.fromkeys(filter(self._context.registry.has_caster, declared))
        return [type_ for type_ in declared if type_ not in self._converted]

    def _plan_values(self, values: Sequence[Function | Variable]) -> list[Type]:
        context = self._context
        values = list({value.declaration: value for value in values if value.declaration not in self._seen}.values())
        self._seen.update(value.declaration for value in values)
        instantiated = {item.function.qualified for item in self._selection.functions.get(None, ())}
        prepare(context, mentioned(context, values))
        planned: list[tuple[str, Candidate]] = []
        for value in values:
            path, name = self._scopes.path_of(value.scope) or "", context.rules.python_name(value)
            with self._ledger.attempt(value):
                refuse_skipped(context, value)
                if isinstance(value, Variable):
                    accessors = data.plan_property(
                        context, value, name, None, readonly=context.rules.of(value).readonly
                    )
                    planned += [(path, accessor) for accessor in accessors]
                elif operators.symbol_of(value) and not value.is_template and not context.rules.of(value).name:
                    self._class_planner.add_operator(value)
                elif not (value.is_template and value.qualified in instantiated):
                    planned.append((path, plan_call(context, value, name, Site())))
        return self._settle(planned)

    def _plan_named_functions(self) -> list[Type]:
        planned = []
        for item in self._selection.functions.get(None, ()):
            with self._ledger.attempt(item.function):
                planned.append(
                    ("", replace(plan_call(self._context, item.function, item.name, Site()), chosen_at=item.where))
                )
        return self._settle(planned)

    def _settle(self, planned: Sequence[tuple[str, Candidate]]) -> list[Type]:
        paths = {id(candidate): path for path, candidate in planned}
        groups = [
            [candidate for _, candidate in planned[start : start + _GROUP]] for start in range(0, len(planned), _GROUP)
        ]
        settled = [item for group in settle(self._context, self._ledger, groups) for item in group]
        for item in settled:
            self._values.setdefault(paths[id(item.candidate)], []).append(item)
        return self._needed(overload.thunk for item in settled for overload in item.overloads)

    def _report_leftovers(self) -> None:
        for function in filter(self._selector.selects, self._class_planner.free_operators()):
            enums = [
                p.type.referent.plain
                for p in function.parameters
                if p.type.referent.plain in self._bound and p.type.referent.kind is Kind.ENUM
            ]
            if enums and operators.symbol_of(function) in ("|", "&", "^", "~", "|=", "&=", "^="):
                self._ledger.bound(function, self._bound[enums[0]].path)
            self._ledger.skipped(
                function, Unbindable(Reason.NO_PYTHON_OPERATOR, "none of its operands is a class of this module")
            )
        instantiated = {type_.template for type_ in self._bound}
        for template in self._selection.templates:
            if template.qualified not in instantiated:
                self._ledger.skipped(
                    template, Unbindable(Reason.TEMPLATE, "it is a template that nothing instantiates")
                )

    def _scope(self, path: str, settled: Sequence[Settled]) -> Scope:
        members = gather(self._context, self._scopes, self._ledger, path, settled, in_class=False)
        return Scope(path, members.functions, tuple(sorted(members.properties, key=lambda found: found.name)))

    def _bases(self, type_: Type) -> tuple[tuple[Reference, bool], ...]:
        return bound_bases(self._context, type_, self._bound.get) if self._context.convert.is_class(type_) else ()

    def _enumeration(self, reference: Reference) -> Enumeration:
        found = self._context.compiler.enumeration(reference.type)
        enumerators = tuple((python_name(name), value) for name, value in found.enumerators)
        return Enumeration(reference, self._context.compiler.name_of(reference.type).doc, found.scoped, enumerators)

    def _why_nothing(self) -> str:
        skipped = next(iter(self._ledger.symbols()), None)
        return "the preset binds nothing" + (
            f": {skipped.declaration}, for one, is left out because {skipped.detail}" if skipped else ""
        )
