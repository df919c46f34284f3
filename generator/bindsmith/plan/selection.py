"""Chooses what the module binds, and gives its namespaces, classes and enums their Python names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from bindsmith.errors import UserError
from bindsmith.model.declarations import Access, Alias, ClassTemplate, Declaration, Function, TypeName, Variable
from bindsmith.model.types import Kind, Type
from bindsmith.plan import instantiations, strings
from bindsmith.plan.context import Context
from bindsmith.plan.hierarchy import is_standard
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.names import derived_name, is_operator
from bindsmith.plan.rules import name_of
from bindsmith.plan.scopes import Scopes, joined
from bindsmith.plan.skips import Reason, Unbindable


@dataclass(frozen=True)
class NamedFunction:
    """An instantiation of a function template."""

    function: Function
    name: str
    where: str


@dataclass
class Selection:
    types: list[Type] = field(default_factory=list)
    values: list[Function | Variable] = field(default_factory=list)
    aliases: list[tuple[str, Type]] = field(default_factory=list)
    text_aliases: list[tuple[str, Type]] = field(default_factory=list)  # named strings, which are `str`
    functions: dict[Type | None, list[NamedFunction]] = field(default_factory=dict)  # by class
    other_operators: list[Function] = field(default_factory=list)  # that the preset does not select
    templates: list[ClassTemplate] = field(default_factory=list)


def refuse_skipped(context: Context, *declarations: Declaration) -> None:
    skipped = [context.rules.is_skipped(declaration) for declaration in declarations]  # each notes what it matches
    if any(skipped):
        raise Unbindable(Reason.SKIPPED_BY_PRESET, "the preset skips it")


class Selector:
    def __init__(self, context: Context, scopes: Scopes, ledger: Ledger, inherited: frozenset[str]) -> None:
        """`inherited` holds the declarations that the inherited modules bind."""
        self._context, self._scopes, self._ledger, self._inherited = context, scopes, ledger, inherited
        self._preset, self._rules, self._registry = context.project.preset, context.rules, context.registry
        self._is_open = cache(self._namespace_is_open)
        self._selection = Selection()
        self._alias_declarations: list[tuple[str, Alias]] = []

    def select(self) -> Selection:
        # A class that is bound only because it is needed still has its operators.
        read = self._context.compiler.declarations(lambda name: self._is_wanted(name) or is_operator(name[-1]))
        declarations: list[Declaration] = []
        for declaration in read:
            if declaration.declaration in self._inherited:
                continue
            if not isinstance(declaration, Function) or self.selects(declaration):
                declarations.append(declaration)
            elif is_operator(declaration.name) and not (declaration.is_template or declaration.deleted):
                self._selection.other_operators.append(declaration)
        for scope in sorted({found.scope[:count] for found in declarations for count in range(len(found.scope) + 1)}):
            if path := self._scopes.path_of(scope):
                self._scopes.claim(path, f"the namespace {scope[-1]}")
        # A class that generated code cannot name counts as incomplete from here on.
        self._context.compiler.prepare(found.type for found in declarations if isinstance(found, TypeName))
        self._select_named()
        self._select_listed_aliases()
        self._select_all(None, declarations)
        while self._alias_declarations:
            aliases, self._alias_declarations = self._alias_declarations, []
            self._context.compiler.prepare(
                alias.type.plain for _, alias in aliases if self._context.convert.is_class(alias.type)
            )
            for path, alias in aliases:
                with self._ledger.attempt(alias):
                    self._select_alias(path, alias)
        return self._selection

    def selects(self, function: Function) -> bool:
        if not (self._is_wanted((*function.scope, function.name)) and self._scopes.contains(function.scope)):
            return False
        return not function.deleted and (not self._preset.only or self._rules.is_listed(function.qualified, function))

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

    def _select_named(self) -> None:
        entries = self._context.project.instantiations
        resolved = instantiations.resolve(self._context.compiler, [(entry.cpp, entry.where) for entry in entries])
        for entry, found in zip(entries, resolved, strict=True):
            name = entry.name or found.name
            if found.function:
                self._selection.functions.setdefault(found.type, []).append(
                    NamedFunction(found.function, name, entry.where)
                )
                continue
            assert found.type is not None
            if strings.owns_text(found.type) or strings.is_text_view(found.type):
                self._scopes.claim(name, found.type.display, entry.where)
                self._selection.text_aliases.append((name, found.type))
                continue
            if self._registry.has_caster(found.type) or not (
                found.type.kind is Kind.ENUM or self._can_be_class(found.type, named=True)
            ):
                raise UserError(
                    f"`{entry.cpp}` becomes a Python value, so it can have no class", where=entry.where, fix="remove it"
                )
            self._scopes.claim(name, found.type.display, entry.where)
            if self._registry.has_own_name(found.type):
                self._selection.aliases.append((name, found.type))
            else:
                self._select_type(found.type, name, named=True)

    def _select_listed_aliases(self) -> None:
        for name, type_ in self._rules.listed_aliases.items():
            if not self._registry.known(type_) and self._can_be_class(type_, named=False):
                self._scopes.claim(name, type_.display, self._context.project.where("only"))
                self._rules.is_listed(type_.display)  # which notes that the entry matches
                self._select_type(type_, name)

    def _can_be_class(self, type_: Type, *, named: bool) -> bool:
        containers = self._context.containers
        if self._context.convert.is_class(type_):
            return named or not is_standard(type_)
        if named:
            return containers.kind_of(type_) is not None or type_.template == "std::function"
        return containers.kind_of(type_) is not None and (
            containers.is_view(type_) or containers.changed(type_) is not None
        )

    def _select_all(self, outer_path: str | None, declarations: Iterable[Declaration]) -> None:
        for declaration in declarations:
            is_macro = isinstance(declaration, Variable) and declaration.is_macro
            scope = (
                outer_path if outer_path is not None else "" if is_macro else self._scopes.path_of(declaration.scope)
            )
            if scope is None or declaration.access is not Access.PUBLIC:
                continue
            with self._ledger.attempt(declaration):
                refuse_skipped(self._context, declaration)
                if isinstance(declaration, Function | Variable):
                    self._selection.values.append(declaration)
                elif isinstance(declaration, ClassTemplate):
                    self._selection.templates.append(declaration)
                elif isinstance(declaration, Alias):
                    self._alias_declarations.append((joined(scope, self._rules.python_name(declaration)), declaration))
                elif isinstance(declaration, TypeName):
                    self._select_declared(scope, declaration)

    def _select_declared(self, scope: str, name: TypeName) -> None:
        type_, rule = name.type, self._rules.of(name)
        if self._registry.known(type_) or self._registry.has_caster(type_) or rule.flatten or not name.in_library:
            return
        if type_.kind is Kind.RECORD and not self._context.compiler.layout(type_).complete:
            return  # a handle is bound if a signature needs it
        if type_.kind is Kind.RECORD and not self._can_be_class(type_, named=False):
            return
        path = joined(scope, rule.name or (derived_name(type_) if type_.template else self._rules.python_name(name)))
        path += "_type" * bool(type_.is_hidden and not rule.name)
        several = len(self._preset.namespaces) > 1 and name.outer is None
        self._scopes.claim(
            path, name_of(name), self._rules.chosen_at(name) or self._context.project.where("namespaces") * several
        )
        self._select_type(type_, path)

    def _select_type(self, type_: Type, path: str, *, named: bool = False) -> None:
        self._registry.select(type_, path, named=named)
        self._selection.types.append(type_)
        if self._context.convert.is_class(type_):
            self._select_all(path, self._context.compiler.members(type_).types)

    def _select_alias(self, path: str, alias: Alias) -> None:
        type_ = alias.type.plain
        if type_.kind not in (Kind.RECORD, Kind.ENUM) or self._registry.has_caster(type_):
            return
        if known := self._registry.known(type_):
            if known.path != path or known.module != self._preset.module:
                self._scopes.claim(path, alias.qualified, self._rules.chosen_at(alias))
                self._selection.aliases.append((path, type_))
            if known.path != path:
                self._ledger.bound(alias, path, [f" = {known.path}"])
            return
        # A class's own aliases of containers are mostly its machinery.
        is_member = alias.scope not in self._context.compiler.namespaces() and bool(alias.scope)
        if type_.kind is Kind.RECORD and not (
            self._context.convert.is_class(type_) and not is_standard(type_)
            if is_member
            else self._can_be_class(type_, named=False)
        ):
            return
        name = self._context.compiler.name_of(type_)
        if not (type_.template or name.in_library) or name.access is not Access.PUBLIC:
            return
        if self._registry.is_skipped(name):
            raise Unbindable(Reason.NEEDS_SKIPPED_TYPE, f"it names {type_.display}, which the preset skips")
        if type_.template and not self._context.compiler.layout(type_).complete:
            raise Unbindable(Reason.INCOMPLETE_TYPE, f"it names {type_.display}, which cannot be instantiated")
        self._scopes.claim(path, alias.qualified, self._rules.chosen_at(alias))
        self._ledger.bound(alias, path)
        self._select_type(type_, path)
