"""Chooses what the preset asks for, and gives its namespaces, classes and enums their Python names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from bindsmith.errors import UserError
from bindsmith.facts.forms import FUNCTION, SHARED, is_standard, is_string
from bindsmith.facts.shapes import View
from bindsmith.infer.rules import name_of
from bindsmith.model.declarations import (
    Access,
    Alias,
    ClassTemplate,
    Declaration,
    Function,
    TypeName,
    Unsupported,
    Variable,
)
from bindsmith.model.questions import Instantiated
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Candidate, Outcome
from bindsmith.plan.bodies import Site
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.ledger import Ledger, identity, refuse_skipped, refuse_unreachable
from bindsmith.plan.locations import Locations
from bindsmith.plan.names import default_name, derived_name, is_operator
from bindsmith.plan.reach import Reach
from bindsmith.plan.scopes import Scopes, joined
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.project import Instantiation, Project


@dataclass(frozen=True)
class NamedFunction:
    """An instantiation of a function template."""

    function: Function
    name: str
    scope: str  # the submodule, unless it is a member
    where: str

    def plan(self, calls: CallPlanner, owner: Type | None) -> Candidate:
        return replace(calls.plan(self.function, self.name, Site(owner)), chosen_at=self.where)


@dataclass
class Selection:
    types: dict[Type, None] = field(default_factory=dict)
    values: list[Function | Variable] = field(default_factory=list)
    aliases: dict[str, Type] = field(default_factory=dict)
    functions: dict[Type | None, list[NamedFunction]] = field(default_factory=dict)  # by class
    other_operators: list[Function] = field(default_factory=list)  # that the preset does not select
    templates: list[tuple[str, ClassTemplate]] = field(default_factory=list)  # each with its path


class Selector:
    def __init__(
        self, project: Project, calls: CallPlanner, scopes: Scopes, locations: Locations, reach: Reach, ledger: Ledger
    ) -> None:
        self._project, self._preset, self._convert, self._namer = project, project.preset, calls.convert, calls.namer
        self._compiler, self._types, self._rules = calls.facts.compiler, calls.facts.types, calls.rules
        self._scopes, self._locations, self._reach, self._ledger = scopes, locations, reach, ledger
        self._is_open = cache(self._namespace_is_open)
        self._selection = Selection()
        self._aliases: list[tuple[str, Alias]] = []

    def select(self, entries: Sequence[Instantiated], inherited: frozenset[str]) -> Selection:
        """`entries` are those of `instantiate`, and `inherited` the declarations that the inherited modules bind."""
        declarations: list[Declaration] = []
        # A class that is bound only because it is needed still has its operators.
        for found in self._compiler.declarations(lambda name: self._is_wanted(name) or is_operator(name[-1])):
            if found.declaration in inherited:
                continue
            if not isinstance(found, Function) or found.is_macro or self.selects(found):
                declarations.append(found)
            elif is_operator(found.name) and not (found.is_template or found.deleted):
                self._selection.other_operators.append(found)
        self._scopes.separate_namesakes(filter(self._takes_a_name, declarations))
        bindable = [found for found in declarations if not isinstance(found, Unsupported)]
        for scope in sorted({found.scope[:count] for found in bindable for count in range(len(found.scope) + 1)}):
            if path := self._scopes.path_of(scope):
                self._scopes.claim(path, f"the namespace {scope[-1]}")
        # A class that generated code cannot name counts as incomplete from here on.
        self._compiler.prepare(found.type for found in declarations if isinstance(found, TypeName))
        for written, entry in zip(self._project.instantiations, entries, strict=True):
            self._select_entry(written, entry)
        self._select_listed_aliases()
        self._select_all(None, declarations)
        while self._aliases:
            aliases, self._aliases = self._aliases, []
            self._compiler.prepare(alias.type.plain for _, alias in aliases if self._may_get_a_class(alias))
            for path, alias in aliases:
                with self._ledger.attempt(alias):
                    self._select_alias(path, alias)
        return self._selection

    def selects(self, function: Function) -> bool:
        if not (self._is_wanted((*function.scope, function.name)) and self._scopes.contains(function.scope)):
            return False
        return not function.deleted and (not self._preset.only or self._rules.is_listed(function.qualified, function))

    def _takes_a_name(self, found: Declaration) -> bool:
        """An alias is left out, since `using Box = lib::Box` is no rival of its class."""
        return isinstance(found, Function | Variable | TypeName) and not self._rules.is_skipped(found)

    def _is_wanted(self, name: tuple[str, ...]) -> bool:
        """A name with no scope may be a macro's, which belongs to no namespace."""
        if not (self._preset.declarations or self._preset.only) or (len(name) > 1 and not self._is_open(name[:-1])):
            return False
        qualified = "::".join(name)
        return not self._preset.only or self._rules.is_listed(qualified) or self._rules.lists_within(qualified)

    def _namespace_is_open(self, namespace: tuple[str, ...]) -> bool:
        for count in range(1, len(namespace) + 1):
            if self._rules.skips_namespace(namespace[:count]):
                whole = Declaration(name=namespace[count - 1], scope=namespace[: count - 1])
                self._ledger.skipped(whole, Unbindable(Reason.SKIPPED_BY_PRESET, "the preset skips all of it"))
                return False
        return self._scopes.contains(namespace)

    def _select_entry(self, written: Instantiation, entry: Instantiated) -> None:
        name, type_, where = written.name or default_name(entry), entry.type, written.where
        if entry.function:
            scope, _, name = name.rpartition(".")
            if scope and type_:
                raise UserError("a member's name can have no dots", where=where, fix=f"write `{name}`")
            if not (written.name or type_):
                scope = self._scopes.path_of(entry.function.scope, entry.function.name) or ""
            self._selection.functions.setdefault(type_, []).append(NamedFunction(entry.function, name, scope, where))
            return
        assert type_ is not None
        if type_.template == SHARED and not is_standard(type_) and self._types.is_class(type_.type_arguments[0]):
            self._scopes.claim(name, type_.display, where)
            self._selection.aliases[name] = type_.type_arguments[0].plain  # which it crosses as
            return
        is_container = self._types.container(type_) is not None
        has_class = type_.kind is Kind.ENUM or self._types.is_class(type_) or is_container or type_.template == FUNCTION
        if not is_string(type_) and (self._types.has_caster(type_) or not has_class):
            raise UserError(
                f"`{written.cpp}` becomes a Python value, so it can have no class", where=where, fix="remove it"
            )
        self._scopes.claim(name, type_.display, where)
        if is_string(type_) or type_ in self._selection.types or self._locations.has_inherited_name(type_):
            self._selection.aliases[name] = type_
        else:
            self._select_type(type_, name)

    def _select_listed_aliases(self) -> None:
        for name, type_ in self._rules.listed_aliases.items():
            if not self._locations.of(type_) and self._can_be_class(type_):
                self._scopes.claim(name, type_.display, self._project.where("only"))
                self._rules.is_listed(type_.display)  # so that the entry counts as used
                self._select_type(type_, name)

    def _can_be_class(self, type_: Type) -> bool:
        """Without an entry under `instantiate`."""
        if self._types.changes_in_place(type_):
            self._convert.changed(type_)  # which refuses elements that Python could do nothing with
            return True
        if self._types.is_class(type_):
            return not is_standard(type_)
        return isinstance(self._types.container(type_), View)

    def _select_all(self, outer_path: str | None, declarations: Iterable[Declaration]) -> None:
        for declaration in declarations:
            scope = outer_path
            if scope is None:
                is_macro = identity(declaration)[1] == "macro"
                scope = "" if is_macro else self._scopes.path_of(declaration.scope, declaration.name)
            if scope is None or declaration.access is not Access.PUBLIC:
                continue
            with self._ledger.attempt(declaration):
                refuse_skipped(self._rules, declaration)
                refuse_unreachable(declaration)
                if isinstance(declaration, Function | Variable):
                    self._selection.values.append(declaration)
                elif isinstance(declaration, ClassTemplate):
                    self._selection.templates.append((joined(scope, self._namer.name(declaration)), declaration))
                elif isinstance(declaration, Alias):
                    self._aliases.append((joined(scope, self._namer.name(declaration)), declaration))
                elif isinstance(declaration, TypeName):
                    self._select_declared(scope, declaration)

    def _select_declared(self, scope: str, name: TypeName) -> None:
        type_, rule = name.type, self._rules.of(name)
        if self._locations.of(type_):
            return
        if rule.flatten:
            raise Unbindable(Reason.SKIPPED_BY_PRESET, "a rule gives its members to the classes that derive from it")
        # These two are bound after all if a signature needs them.
        if not name.in_library:
            raise Unbindable(Reason.NEEDS_UNBOUND_TYPE, "another library defines it")
        if type_.kind is Kind.RECORD and not self._compiler.layout(type_).complete:
            raise Unbindable(Reason.INCOMPLETE_TYPE, "the headers do not define it, or its name is ambiguous")
        if self._types.has_caster(type_) or (type_.kind is Kind.RECORD and not self._can_be_class(type_)):
            raise Unbindable(Reason.NO_COUNTERPART, "it becomes a Python value")
        own = derived_name(type_) if type_.template else self._namer.name(name)
        path = joined(scope, rule.name or (f"{own}_type" if type_.tag and type_.tag.is_hidden else own))
        shares_the_top = len(self._preset.namespaces) > 1 and name.outer is None
        where = self._namer.chosen_at(name) or (self._project.where("namespaces") if shares_the_top else "")
        self._scopes.claim(path, name_of(name), where)
        self._select_type(type_, path)

    def _select_type(self, type_: Type, path: str) -> None:
        self._locations.place(type_, path)
        self._reach.select(type_)
        self._selection.types[type_] = None
        if self._types.is_class(type_):
            self._select_all(path, self._compiler.members(type_).types)

    def _may_get_a_class(self, alias: Alias) -> bool:
        """A class's own aliases of containers are mostly its machinery."""
        type_ = alias.type.plain
        is_member = bool(alias.scope) and alias.scope not in self._compiler.namespaces()
        is_container = self._types.changes_in_place(type_) or isinstance(self._types.container(type_), View)
        return self._types.is_class(type_) or (is_container and not is_member)

    def _select_alias(self, path: str, alias: Alias) -> None:
        type_ = alias.type.plain
        classless = Unbindable(Reason.NO_COUNTERPART, f"it names {type_.display}, which has no Python class of its own")
        if type_.kind not in (Kind.RECORD, Kind.ENUM) or self._types.has_caster(type_):
            raise classless
        if known := self._locations.of(type_):
            if known.path != path or known.module != self._preset.module:
                self._scopes.claim(path, alias.qualified, self._namer.chosen_at(alias))
                self._selection.aliases[path] = type_
            if known.path != path:
                self._ledger.bound(Outcome(alias, path, alias_of=known.path))
            return
        if type_.kind is Kind.RECORD and not (self._may_get_a_class(alias) and self._can_be_class(type_)):
            raise classless
        name = self._compiler.name_of(type_)
        if name.access is not Access.PUBLIC:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it names {type_.display}, which is not public")
        if not (type_.template or name.in_library):
            raise Unbindable(Reason.NEEDS_UNBOUND_TYPE, f"it names {type_.display}, which another library defines")
        if self._rules.skips_type(name):
            raise Unbindable(Reason.NEEDS_SKIPPED_TYPE, f"it names {type_.display}, which the preset skips")
        if type_.template and not self._compiler.layout(type_).complete:
            if isinstance(self._compiler.resolve_types([type_.bare])[0], str):
                raise Unbindable(
                    Reason.UNSUPPORTED_TYPE, f"it names {type_.display}, whose arguments cannot be spelled"
                )
            raise Unbindable(Reason.INCOMPLETE_TYPE, f"it names {type_.display}, which cannot be instantiated")
        self._scopes.claim(path, alias.qualified, self._namer.chosen_at(alias))
        self._ledger.bound(Outcome(alias, path))
        self._select_type(type_, path)
