"""Plans the members of one class."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from bindsmith.facts.forms import FUNCTION, FUTURES, is_standard
from bindsmith.facts.members import Datum, Visible, is_constructor
from bindsmith.infer.fields import field_lengths
from bindsmith.infer.machinery import ContainerMembers
from bindsmith.infer.ranges import is_served_by_iteration, tests_membership
from bindsmith.infer.resizing import Resizing
from bindsmith.infer.rules import NO_RULE
from bindsmith.model import declarations
from bindsmith.model.declarations import Access, Declaration, Function, Role
from bindsmith.model.types import Type
from bindsmith.plan.bindings import Candidate, Field, Outcome
from bindsmith.plan.bodies import Callee, Check, FieldType, Precondition, Site, Trampoline
from bindsmith.plan.calls import CallPlanner
from bindsmith.plan.constructors import ConstructorPlanner
from bindsmith.plan.containers.constructors import plan_constructors
from bindsmith.plan.containers.protocols import RangeTable, Table
from bindsmith.plan.counted_fields import CountedFields
from bindsmith.plan.data import DataPlanner
from bindsmith.plan.ledger import Ledger, refuse_skipped, refuse_unreachable
from bindsmith.plan.operators import OperatorPlanner, method_name, plan_hash, symbol_of
from bindsmith.plan.scopes import joined
from bindsmith.plan.selection import NamedFunction
from bindsmith.plan.skips import Reason, Unbindable

_ONLY_MEMBER = {FUNCTION: "operator()"} | dict.fromkeys(FUTURES, "get")
_SERVED_OPERATORS = {"[]": "__getitem__", "=": "put"}


@dataclass(frozen=True)
class Outline:
    """All that is known of a class before its members are planned."""

    type: Type
    path: str
    visible: Visible
    trampoline: Trampoline | None
    protocol: Table | RangeTable | None
    free_operators: Sequence[Function]
    found_operators: Sequence[Function]  # instantiations of templates, which no header lists for it
    named_functions: Sequence[NamedFunction]
    is_hashable: bool
    is_selected: bool  # and not merely needed


@dataclass(frozen=True)
class Draft:
    """A class's members, before the compiler has had its say."""

    candidates: list[Candidate] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    field_types: list[FieldType] = field(default_factory=list)


class MemberPlanner:
    def __init__(
        self,
        calls: CallPlanner,
        resizing: Resizing,
        ledger: Ledger,
        outline: Outline,
        note: Callable[[Iterable[Type]], None],
    ) -> None:
        """`note` is told what each member's plan needs bound."""
        self._calls, self._ledger, self._outline, self._note = calls, ledger, outline, note
        self._facts, self._rules, self._type = calls.facts, calls.rules, outline.type
        self._public = [f for f, _ in outline.visible.functions if f.access is Access.PUBLIC and not f.deleted]
        self._data = DataPlanner(calls.convert, resizing, outline.type, ledger)
        self._constructors = ConstructorPlanner(calls, self._data, outline.type, outline.trampoline)
        self._operators = OperatorPlanner(calls, outline.type, self._public)
        name = outline.type.display
        self._is_partial = calls.rules.lists_within(name) and not calls.rules.is_listed(name)  # under `only`
        methods = outline.protocol.methods if isinstance(outline.protocol, Table) else ()
        self._served = {method.name for method in methods}
        self._container, self._machinery = calls.facts.types.container(outline.type), None
        if self._container and outline.visible.functions:
            self._machinery = ContainerMembers(calls.facts, self._container, self._served)
        self._protocol_constructors: list[Candidate] = []
        if isinstance(outline.protocol, Table) and not outline.protocol.is_unnamed:
            self._protocol_constructors = plan_constructors(calls.convert, outline.protocol)
        self._draft = Draft()

    def plan(self) -> Draft:
        outline = self._outline
        self._add_functions()
        for datum, declared in outline.visible.data:
            if self._is_wanted(datum):
                with self._ledger.attempt(datum):
                    refuse_skipped(self._rules, datum, declared)
                    self._datum(datum, declared)
                    if isinstance(datum, declarations.Field):
                        self._draft.field_types.append(FieldType(self._type, datum))
        if self._facts.types.is_class(self._type) and self._type.template not in FUTURES:
            visible = [function for function, _ in outline.visible.functions if is_constructor(function)]
            self._add(self._constructors.implied(visible, self._ledger))
        self._add(self._protocol_constructors)
        ruled_hash = self._rules.of(self._facts.compiler.name_of(self._type)).hash
        if outline.is_hashable or ruled_hash:
            self._add([plan_hash(self._calls, self._type, ruled_hash)])
        if not (is_standard(self._type) or self._facts.types.declared.has_members(self._type)):
            self._report_unreachable()
        return self._draft

    def _add_functions(self) -> None:
        outline = self._outline
        instantiated = {item.function.name for item in outline.named_functions}
        for function, declared in (*outline.visible.functions, *((found, found) for found in outline.free_operators)):
            if self._is_considered(function) and not (function.is_template and function.name in instantiated):
                with self._ledger.attempt(function):
                    refuse_skipped(self._rules, function, declared)
                    self._add(self._function(function, declared))
        for function in outline.found_operators:
            with self._ledger.attempt(function):
                refuse_skipped(self._rules, function)
                tried = self._function(function, function)
                self._add(replace(each, is_speculative=function.role is Role.METHOD) for each in tried)
        for item in outline.named_functions:
            with self._ledger.attempt(item.function):
                is_new = item.function.role is Role.CONSTRUCTOR
                self._add(
                    [self._constructors.declared(item.function) if is_new else item.plan(self._calls, self._type)]
                )

    def _add(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self._note(candidate.binds)
            self._draft.candidates.append(candidate)
            declared = candidate.declaration
            if isinstance(declared, Function) and declared.role is Role.METHOD and self._rules.of(declared).callable:
                self._draft.candidates.append(replace(candidate, name="__call__", declaration=None))

    def _report_unreachable(self) -> None:
        compiler = self._facts.compiler
        members = compiler.members(self._type)
        found = {operator.name for operator in self._outline.found_operators}
        others = (*compiler.layout(self._type).fields, *members.variables, *members.types)
        for member in (*members.unsupported, *(other for other in others if other.access is Access.PROTECTED)):
            if self._is_wanted(member) and member.access is not Access.PRIVATE and member.name not in found:
                with self._ledger.attempt(member):
                    refuse_skipped(self._rules, member)
                    refuse_unreachable(member)
        for member in members.types if not self._outline.is_selected else ():
            if self._is_wanted(member) and member.access is Access.PUBLIC:  # a signature may yet have it bound
                self._ledger.skipped(member, Unbindable(Reason.NEEDS_UNBOUND_TYPE, "the preset does not select it"))

    def _is_wanted(self, member: Declaration) -> bool:
        return not self._is_partial or self._rules.is_listed(member.qualified, member)

    def _is_considered(self, function: Function) -> bool:
        if function.deleted or not (is_constructor(function) or self._is_wanted(function)):
            return False
        if function.name != _ONLY_MEMBER.get(self._type.template, function.name):
            return False
        return function.access is Access.PUBLIC or self._is_for_subclasses(function) or not is_standard(self._type)

    def _is_for_subclasses(self, function: Function) -> bool:
        """A subclass may call what is protected: a constructor, or through super() what it overrides."""
        if self._outline.trampoline is None or function.is_template:
            return False
        return not any(map(is_constructor, self._public)) if function.role is Role.CONSTRUCTOR else function.virtual

    def _function(self, function: Function, declared: Function) -> list[Candidate]:
        if not self._is_for_subclasses(function):
            refuse_unreachable(function)
        if symbol_of(function).partition("[")[0].strip() in ("new", "delete"):
            raise Unbindable(Reason.UNSUPPORTED_TYPE, "it deals in raw memory")
        if served_as := self._served_as(function):
            self._ledger.bound(Outcome(function, served_as))
            return []
        site = Site(self._type, guards=self._guards(function))
        if is_constructor(function):
            return [self._constructors.declared(function)]
        if function.access is not Access.PUBLIC:
            name = method_name(self._calls, function)
            return [self._calls.plan(function, name, replace(site, target=Callee.PROTECTED))]
        if function.ref_qualifier == "&&" and self._facts.abilities.of(self._type).copyable:
            site = replace(site, target=Callee.ON_A_COPY)  # a Python name is an lvalue
        rule = self._rules.of(function)
        ruled_name = rule.name or self._rules.of(declared).name
        if symbol_of(function) and not ruled_name:
            return self._operators.plan(function, site)
        if function.role is Role.FUNCTION and not function.is_template:
            function = replace(function, role=Role.STATIC)
        rule = self._rules.of(declared) if rule is NO_RULE else rule
        planned = self._calls.plan(function, ruled_name or self._calls.namer.name(function), site, rule=rule)
        # Python would otherwise answer `in` by iterating, which for a map gives its entries and not its keys.
        is_for_in = tests_membership(function) and not self._container
        return [planned, *([replace(planned, name="__contains__", declaration=None)] if is_for_in else [])]

    def _served_as(self, function: Function) -> str:
        """Where the runtime's protocol does its job, if it does."""
        path, protocol = self._outline.path, self._outline.protocol
        iterates = protocol.items if isinstance(protocol, RangeTable) else "__iter__" in self._served
        if iterates and is_served_by_iteration(function):
            return joined(path, "__iter__")
        if not (self._machinery and self._machinery.is_replaced(function)):
            return ""
        if (name := _SERVED_OPERATORS.get(symbol_of(function), function.name)) in self._served:
            return joined(path, name)
        is_plain_constructor = is_constructor(function) and not self._machinery.shows_machinery(function)
        if is_plain_constructor and not any(c.variants[0][0].parameters for c in self._protocol_constructors):
            if function.parameters or not self._protocol_constructors:
                raise Unbindable(Reason.UNSUPPORTED_TYPE, "Python cannot supply the container's elements")
        if is_plain_constructor or (protocol and symbol_of(function) in ("==", "!=", "<<")):
            return path
        raise Unbindable(Reason.REPLACED_BY_PROTOCOL, "the container has Python's protocol in its place")

    def _guards(self, function: Function) -> tuple[Check | Precondition, ...]:
        if not (self._container and self._machinery):
            return ()
        guards: dict[Check | Precondition, bool] = {
            Precondition(self._container, function): function.name in self._container.kind.preconditions,
            Check.CHANGING: self._machinery.may_resize(function),
        }
        return tuple(guard for guard, applies in guards.items() if applies and function.role is Role.METHOD)

    @cached_property
    def _counted(self) -> CountedFields:
        return CountedFields(self._calls.convert, self._type, field_lengths(self._facts, self._rules, self._type))

    def _datum(self, datum: Datum, declared: Datum) -> None:
        rules = self._rules
        name = rules.of(declared).name or self._calls.namer.name(datum)
        owner = self._facts.compiler.name_of(self._type)
        readonly = any(rules.of(found).readonly for found in (datum, declared, owner))
        if isinstance(declared, declarations.Field) and self._counted.involves(declared):
            self._add(self._counted.revised(declared, self._data.accessors(datum, name, readonly=readonly)))
            return
        if isinstance(datum, declarations.Field) and datum is declared:
            if direct := self._data.direct_field(datum, name, readonly=readonly):
                self._note(direct.value.binds)
                self._draft.fields.append(direct)
                return
        self._add(self._data.accessors(datum, name, readonly=readonly))
