"""Plans the members of one class."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bindsmith.model import declarations
from bindsmith.model.declarations import Access, Function, Role, Variable
from bindsmith.model.types import Type
from bindsmith.plan import callables, data, operators
from bindsmith.plan.bindings import Candidate, Field, Protocols, Reference
from bindsmith.plan.calls import Site, plan_call
from bindsmith.plan.constructors import Constructors
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import Visible, is_constructor, is_standard
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.overrides import Trampoline
from bindsmith.plan.rules import NO_RULE
from bindsmith.plan.scopes import joined
from bindsmith.plan.selection import NamedFunction, refuse_skipped
from bindsmith.plan.skips import Unbindable


@dataclass
class Planned:
    protocols: Protocols
    candidates: list[Candidate] = field(default_factory=list)
    fields: list[tuple[Field, declarations.Field]] = field(default_factory=list)


class MemberPlanner:
    def __init__(
        self, context: Context, ledger: Ledger, owner: Reference, visible: Visible, trampoline: Trampoline | None
    ) -> None:
        self._context, self._ledger, self._owner, self._type, self._visible = (
            context,
            ledger,
            owner,
            owner.type,
            visible,
        )
        self._trampoline = trampoline
        self._constructors = Constructors(context, owner, trampoline.fragment if trampoline else None)
        self._name = context.compiler.name_of(owner.type)
        self._functions = [
            function for function, _ in visible.functions if function.access is Access.PUBLIC and not function.deleted
        ]
        rules, name = context.rules, owner.type.display
        self._is_partial = rules.lists_within(name) and not rules.is_listed(name)
        self._planned = Planned(context.containers.protocols(owner.type))

    def plan(
        self, free_operators: Sequence[Function], guessed: Sequence[Function], named: Sequence[NamedFunction]
    ) -> Planned:
        """No header lists the `guessed` operators for this class, so their failure is no skip."""
        context, candidates = self._context, self._planned.candidates
        instantiated = {item.function.name for item in named}
        for function, declared in (*self._visible.functions, *((operator, operator) for operator in free_operators)):
            if self._is_considered(function) and not (function.is_template and function.name in instantiated):
                with self._ledger.attempt(function):
                    refuse_skipped(context, function, declared)
                    candidates += self._function(function, declared)
        for function in guessed:
            with suppress(Unbindable):
                refuse_skipped(context, function)
                candidates += [replace(candidate, declaration=None) for candidate in self._function(function, function)]
        for item in named:
            with self._ledger.attempt(item.function):
                if item.function.role is Role.CONSTRUCTOR:
                    candidates.append(self._constructors.declared(item.function, Site(self._type)))
                else:
                    candidates.append(
                        replace(plan_call(context, item.function, item.name, Site(self._type)), chosen_at=item.where)
                    )
        for datum, declared_datum in self._visible.data:
            if not self._is_partial or context.rules.is_listed(datum.qualified, datum):
                with self._ledger.attempt(datum):
                    refuse_skipped(context, datum, declared_datum)
                    self._datum(datum, declared_datum)
        if context.convert.is_class(self._type):
            constructors = [function for function, _ in self._visible.functions if is_constructor(function)]
            candidates += self._constructors.implied(constructors, self._aggregate_fields(self._type))
        candidates += self._planned.protocols.candidates
        return self._planned

    def _is_considered(self, function: Function) -> bool:
        if function.deleted or operators.symbol_of(function).partition("[")[0].strip() in ("new", "delete"):
            return False
        if (
            self._is_partial
            and not is_constructor(function)
            and not self._context.rules.is_listed(function.qualified, function)
        ):
            return False
        if self._type.template == callables.FUNCTION and function.name != "operator()":
            return False
        if function.access is Access.PUBLIC:
            return True
        # A subclass may call what is protected: a constructor, or through super() what it overrides.
        return (
            self._trampoline is not None
            and not function.is_template
            and (function.virtual or function.role is Role.CONSTRUCTOR)
        )

    def _function(self, function: Function, declared: Function) -> list[Candidate]:
        context, site = self._context, Site(self._type)
        if adjustment := context.containers.adjust(self._type, function):
            if adjustment.replaced:
                is_named = function.name.isidentifier() and not is_constructor(function)
                self._ledger.bound(function, joined(self._owner.path, function.name) if is_named else self._owner.path)
                return []
            site = replace(site, prologue=adjustment.prologue, needs=adjustment.needs)
        if self._is_served_by_iteration(function):
            self._ledger.bound(function, joined(self._owner.path, "__iter__"))
            return []
        if function.access is not Access.PUBLIC:
            return self._protected(function, site)
        if is_constructor(function):
            return [self._constructors.declared(function, site)]
        if function.ref_qualifier == "&&":
            site = self._on_a_copy(function, site)
        name = context.rules.of(function).name or context.rules.of(declared).name
        if operators.symbol_of(function) and not name:
            return operators.plan_operator(context, function, site, self._functions)
        if function.role is Role.FUNCTION and not function.is_template:
            function = replace(function, role=Role.STATIC)
        site = replace(site, rule=context.rules.of(declared) if context.rules.of(function) is NO_RULE else None)
        return [plan_call(context, function, name or context.rules.python_name(function), site)]

    def _is_served_by_iteration(self, function: Function) -> bool:
        """The standard library's iterators get no classes."""
        iterates = any("def __iter__" in line for line in self._planned.protocols.stub_lines)
        return (
            iterates and function.name in ("begin", "end", "cbegin", "cend") and is_standard(function.result.referent)
        )

    def _on_a_copy(self, function: Function, site: Site) -> Site:
        """A Python name is an lvalue, so a method for rvalues gets a copy where there can be one."""
        if not self._context.abilities.of(self._type).copyable:
            return site
        return replace(
            site,
            spell=lambda receiver, arguments: (
                f"{self._type.bare}({receiver}).{function.callee}({', '.join(arguments)})"
            ),
        )

    def _protected(self, function: Function, site: Site) -> list[Candidate]:
        try:
            if function.role is Role.CONSTRUCTOR:
                has_public = any(is_constructor(other) for other in self._functions)
                return [] if has_public else [replace(self._constructors.declared(function, site), declaration=None)]
            identifier = self._context.identifiers.unique(f"Open {function.qualified}", function.declaration)
            types = ", ".join(parameter.type.spelling for parameter in function.parameters)
            values = {"base": self._type.bare, "function": function, "parameters": types}
            opener = Fragment(identifier, "cpp/protected.cpp.j2", values)

            def spell(receiver: str, arguments: Sequence[str]) -> str:
                return f"({receiver}.*{identifier}::member())({', '.join(arguments)})"

            site = replace(site, spell=spell, needs=(*site.needs, opener))
            return [
                replace(
                    plan_call(self._context, function, operators.method_name(self._context, function), site),
                    declaration=None,
                )
            ]
        except Unbindable:
            return []

    def _datum(self, datum: declarations.Field | Variable, declared: declarations.Field | Variable) -> None:
        rules = self._context.rules
        name = rules.of(declared).name or rules.python_name(datum)
        readonly = rules.of(datum).readonly or rules.of(declared).readonly or rules.of(self._name).readonly
        if isinstance(datum, declarations.Field) and datum is declared:
            if direct := data.direct_field(self._context, datum, name, self._owner, readonly=readonly):
                self._planned.fields.append((direct, datum))
                return
        self._planned.candidates += data.plan_property(self._context, datum, name, self._owner, readonly=readonly)

    def _aggregate_fields(self, type_: Type) -> list[declarations.Field]:
        layout = self._context.compiler.layout(type_)
        inherited = [found for base in layout.bases for found in self._aggregate_fields(base.type)]
        return [found for found in (*inherited, *layout.fields) if not self._context.rules.is_skipped(found)]
