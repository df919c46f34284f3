"""Plans a class's constructors: those that it declares, and those that C++ or Python users take for granted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bindsmith.facts.abilities import Action
from bindsmith.facts.forms import is_c_string
from bindsmith.facts.members import copies_or_moves, needs_no_arguments
from bindsmith.infer.fields import FieldLength, field_lengths
from bindsmith.model.declarations import Access, Field, Function, Parameter, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan import hints
from bindsmith.plan.bindings import Candidate, Overload
from bindsmith.plan.bodies import Check, Construct, FromFieldsBody, Purpose, Site, Trampoline
from bindsmith.plan.calls import MAX_ARITY, CallPlanner
from bindsmith.plan.data import DataPlanner
from bindsmith.plan.flags import OverloadFlag, ParameterFlag
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values.conversions import binds_of

INIT = "__init__"


def _not_plain(_: Function) -> Candidate:
    raise Unbindable(Reason.NOT_CONSTRUCTIBLE, "only an aggregate of plain data takes its fields as arguments")


class ConstructorPlanner:
    def __init__(self, calls: CallPlanner, data: DataPlanner, type_: Type, trampoline: Trampoline | None) -> None:
        self._calls, self._data, self._facts, self._type, self._trampoline = calls, data, calls.facts, type_, trampoline
        self._able, self._traits = calls.facts.abilities.of(type_), calls.facts.compiler.traits(type_)
        self._is_refused = calls.rules.of(calls.facts.compiler.name_of(type_)).abstract

    def declared(self, function: Function) -> Candidate:
        able, traits = self._able, self._traits
        is_direct = function.access is Access.PUBLIC and not traits.abstract and bool(able.destructible or able.counted)
        if function.is_template:
            raise Unbindable(Reason.TEMPLATE, "it is a template")
        if self._is_refused:
            raise Unbindable(Reason.SKIPPED_BY_PRESET, "a rule makes its class abstract")
        if not (is_direct or self._trampoline):
            why = "its class is abstract" if traits.abstract else "its destructor is out of reach"
            raise Unbindable(Reason.NOT_CONSTRUCTIBLE, why)
        if not traits.has_virtual_table and function.inline:
            raise Unbindable(Reason.UNDEFINED, "no library defines the virtual table of its class")
        if copies_or_moves(function, self._type) and function.parameters[0].type.referent.const and not able.copyable:
            why = "a copy of its class does not compile, or would free its pointers twice"
            if self._facts.abilities.is_open_ended(self._type):
                why = "a copy of its class would leave the elements of its flexible array behind"
            raise Unbindable(Reason.NOT_CONSTRUCTIBLE, why)
        failure = None if function.parameters else self._facts.abilities.failed.get((Action.CONSTRUCT, self._type))
        if isinstance(failure, Unbindable) and failure.reason is Reason.ILL_FORMED:
            raise Unbindable(failure.reason, failure.detail)  # a probe that fails costs its batch several parses
        in_place = is_direct and able.made_in_place and not self._trampoline
        is_direct = is_direct and not (self._trampoline and self._trampoline.restores_new)
        is_closed = traits.polymorphic and self._facts.classes.has_virtual_base_with_arguments(self._type)
        target = Construct(in_place, is_direct, able.counted, self._trampoline)
        site = Site(self._type, target, (Check.NOT_SUBCLASSED,) if is_closed else ())
        return self._taking_tuples(self._calls.plan(function, INIT, site), [p.type for p in function.parameters])

    def _taking_tuples(
        self, candidate: Candidate, types: Sequence[Type], more: OverloadFlag = OverloadFlag.NONE
    ) -> Candidate:
        """A tuple of its arguments converts to a small value. A kind that lists members has others to take arrays."""
        facts, values = self._facts, [type_.referent for type_ in types]
        are_values = all(type_.referent.const or type_.kind is not Kind.LVALUE_REFERENCE for type_ in types)
        is_wrapping = len(values) == 1 and values[0].kind is Kind.RECORD  # which would only add brackets
        if not (values and are_values) or is_wrapping or any(value.kind is Kind.POINTER for value in values):
            return candidate
        if not facts.copies.is_small_value(self._type) or facts.types.declared.has_members(self._type):
            return candidate
        flags = OverloadFlag.TAKES_TUPLE | more
        variants = (tuple(replace(each, flags=each.flags | flags) for each in found) for found in candidate.variants)
        return replace(candidate, variants=tuple(variants))

    def implied(self, visible: Sequence[Function], ledger: Ledger) -> list[Candidate]:
        """The default and copy constructors that no header shows, and an aggregate's fields as keywords."""
        found = []
        for function, plan in () if self._is_refused else self._implied(visible):
            with ledger.attempt(function):
                found.append(replace(plan(function), declaration=None, implied=function))
        return found

    def _implied(self, visible: Sequence[Function]) -> Iterator[tuple[Function, Callable[[Function], Candidate]]]:
        able, traits, classes = self._able, self._traits, self._facts.classes
        scope, own = classes.scope_within(self._type), classes.constructors(self._type)
        name = self._facts.compiler.name_of(self._type)
        default = Function(
            name=name.name, scope=scope, header=name.header, line=name.line, role=Role.CONSTRUCTOR, explicit=True
        )
        has_default = any(needs_no_arguments(function) for function in visible if not function.is_template)
        is_implicit = not own and (self._trampoline or traits.default_constructible)
        if not has_default and (able.default_constructible or is_implicit):
            yield default, self.declared
        if traits.copy_constructible and not any(copies_or_moves(function, self._type) for function in own):
            other = Parameter("other", self._type.with_const(True).reference())
            yield replace(default, parameters=(other,)), self.declared
        if traits.aggregate and able.plain_data and able.made_in_place:
            fields = self._fields(self._type)
            in_order = replace(default, parameters=tuple(Parameter(field.name, field.type.plain) for field in fields))
            assignable = [field for field in fields if not field.type.const and able.default_constructible]
            if assignable:
                yield in_order, lambda _: self._assigning(assignable)
            if len(assignable) < len(fields):
                yield in_order, self._in_braces
        elif traits.aggregate and able.made_in_place and (hooks := self._hooks()):
            parameters = tuple(Parameter(field.name, field.type.plain) for field in hooks)
            yield replace(default, parameters=parameters), lambda _: self._assigning(hooks)
        elif traits.aggregate and not traits.default_constructible and (fields := self._fields(self._type)):
            yield replace(default, parameters=tuple(Parameter(f.name, f.type.plain) for f in fields)), _not_plain

    def _fields(self, type_: Type) -> list[Field]:
        layout = self._facts.compiler.layout(type_)
        inherited = [field for base in layout.bases for field in self._fields(base.type)]
        return [*inherited, *(field for field in layout.fields if not self._calls.rules.is_skipped(field))]

    def _hooks(self) -> list[Field]:
        """Of a struct with function pointers: those, and the fields beside them that stand alone."""
        fields = [field for field in self._fields(self._type) if not (field.type.const or field.in_union)]
        if not (self._able.default_constructible and any(field.type.points_to(Kind.FUNCTION) for field in fields)):
            return []
        found = []
        for field in fields:
            is_pointer = field.type.points_to(Kind.FUNCTION, Kind.VOID) or is_c_string(field.type)
            if is_pointer or self._facts.abilities.of(field.type).plain_data:
                with suppress(Unbindable):
                    self._data.assignment(field)
                    found.append(field)
        return found[:MAX_ARITY]

    def _counted_by(self, counts: Sequence[Field]) -> tuple[tuple[Field, FieldLength], ...]:
        if self._able.plain_data:  # which has no pointers
            return ()
        lengths = field_lengths(self._facts, self._calls.rules, self._type)
        pairs = ((field, lengths.get(field.name)) for field in self._facts.compiler.layout(self._type).fields)
        return tuple(
            (field, own) for field, own in pairs if own and own.length in counts and field.type.kind is Kind.POINTER
        )

    def _in_braces(self, function: Function) -> Candidate:
        found = self._calls.plan(function, INIT, Site(self._type, Construct(True, in_braces=True)))
        return self._taking_tuples(found, [parameter.type for parameter in function.parameters])

    def _assigning(self, fields: Sequence[Field]) -> Candidate:
        if len(fields) > MAX_ARITY:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it has more than {MAX_ARITY} fields to take as keywords")
        named: dict[str, Field] = {}
        for field in fields:  # of `from` and `from_`, the first has the name
            name = self._calls.namer.name(field)
            named.setdefault("self_" if name == "self" else name, field)
        assignments = tuple(map(self._data.assignment, named.values()))
        parameters = tuple(
            self._data.parameter(name, each, ParameterFlag.HAS_DEFAULT)
            for name, each in zip(named, assignments, strict=True)
        )
        body = FromFieldsBody(self._type, assignments, self._counted_by(fields))
        binds = binds_of(each.value for each in assignments)
        overload = Overload(body, None, parameters, hints.NONE, binds, makes=self._type, precedence=1)
        found = Candidate(INIT, ((overload,),), purpose=Purpose.CONSTRUCT)
        return self._taking_tuples(found, [field.type for field in fields], OverloadFlag.TAKES_ALL)
