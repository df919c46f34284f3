"""Plans a class's constructors: those that it declares, and those that C++ or Python users take for granted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bindsmith.model.declarations import Access, Field, Function, Parameter, Role
from bindsmith.plan.bindings import Candidate, Overload, Purpose, Reference
from bindsmith.plan.calls import Site, plan_call
from bindsmith.plan.context import Context
from bindsmith.plan.data import plan_assignment
from bindsmith.plan.fragments import Fragment, include, thunk
from bindsmith.plan.hierarchy import copies_or_moves, scope_within
from bindsmith.plan.literals import cpp_string
from bindsmith.plan.overrides import needs_virtual_base_arguments
from bindsmith.plan.results import allocation
from bindsmith.plan.signatures import MAX_ARITY
from bindsmith.plan.skips import Reason, Unbindable

INIT = "__init__"


class Constructors:
    def __init__(self, context: Context, owner: Reference, trampoline: Fragment | None) -> None:
        self._context, self._owner, self._type, self._trampoline = context, owner, owner.type, trampoline
        self._abilities, self._traits = context.abilities.of(owner.type), context.compiler.traits(owner.type)
        self._is_refused = context.rules.of(context.compiler.name_of(owner.type)).abstract

    def declared(self, function: Function, site: Site) -> Candidate:
        abilities, trampoline = self._abilities, self._trampoline
        is_direct = (
            function.access is Access.PUBLIC
            and not self._traits.abstract
            and (abilities.destructible or bool(abilities.counted))
        )
        if function.is_template:
            raise Unbindable(Reason.TEMPLATE, "it is a template")
        if self._is_refused:
            raise Unbindable(Reason.SKIPPED_BY_PRESET, "a rule makes its class abstract")
        if not (is_direct or trampoline):
            raise Unbindable(
                Reason.NOT_CONSTRUCTIBLE,
                "its class is abstract" if self._traits.abstract else "its destructor is out of reach",
            )
        if not self._traits.has_virtual_table and function.inline:
            raise Unbindable(Reason.UNDEFINED, "no library defines the virtual table of its class")
        if (
            copies_or_moves(function, self._type)
            and not abilities.copyable
            and function.parameters[0].type.referent.const
        ):
            raise Unbindable(
                Reason.NOT_CONSTRUCTIBLE, "a copy of its class does not compile, or would free its pointers twice"
            )
        row, bare = self._owner.row, self._type.bare
        in_place = is_direct and abilities.made_in_place and not trampoline

        def construct(arguments: str) -> list[str]:
            if in_place:
                return [f"::new (place) {bare}({arguments});", "return nullptr;"]
            new = allocation(self._context, self._type, f"{bare}({arguments})")
            plain = f"return bs::construct(a, call, {row}, {new});"
            if not trampoline:
                return [plain]
            made = f"auto *made = {allocation(self._context, self._type, f'{trampoline.name}({arguments})')};"
            subclassed = [made, f"return bs::construct(a, call, {row}, static_cast<{bare} *>(made), made);"]
            return [f"if (!bs::is_subclassed(a[0], {row})) {plain}", *subclassed] if is_direct else subclassed

        needs = (*site.needs, self._owner.declaration, *([trampoline] if trampoline else []))
        if self._traits.polymorphic and needs_virtual_base_arguments(self._context, self._type):
            why = cpp_string(f"{self._type.display} cannot be subclassed: its virtual base needs arguments")
            site = replace(site, prologue=(f"if (bs::is_subclassed(a[0], {row})) throw ::std::logic_error({why});",))
            needs += (include("stdexcept"),)
        return plan_call(
            self._context, function, INIT, replace(site, construct=construct, makes=row * in_place, needs=needs)
        )

    def implied(self, declared: Sequence[Function], fields: Sequence[Field]) -> Iterator[Candidate]:
        """The default and copy constructors that no header shows, and an aggregate's fields as keywords."""
        if self._is_refused:
            return
        *scope, name = scope_within(self._context.compiler, self._type)
        default = Function(name=name.partition("<")[0], scope=(*scope, name), role=Role.CONSTRUCTOR, explicit=True)
        functions = []
        own = [f for f in self._context.compiler.members(self._type).functions if f.role is Role.CONSTRUCTOR]
        has_default = any(all(p.has_default for p in f.parameters) for f in declared if not f.is_template)
        if not has_default and (self._abilities.default_constructible or (self._trampoline and not own)):
            functions.append(default)
        if self._abilities.copyable and not any(copies_or_moves(function, self._type) for function in own):
            functions.append(
                replace(default, parameters=(Parameter("other", self._type.with_const(True).reference()),))
            )
        for function in functions:
            with suppress(Unbindable):
                yield replace(self.declared(function, Site(self._type)), declaration=None)
        if (
            self._traits.aggregate
            and self._abilities.plain_data
            and self._abilities.made_in_place
            and 0 < len(fields) <= MAX_ARITY
        ):
            assignable = [field for field in fields if not field.type.const and self._abilities.default_constructible]
            with suppress(Unbindable):
                yield from [self._assigning(assignable)] if assignable else []
            with suppress(Unbindable):
                yield from [self._in_order(default, fields)] if len(assignable) < len(fields) else []

    def _in_order(self, default: Function, fields: Sequence[Field]) -> Candidate:
        def construct(arguments: str) -> list[str]:
            return [f"::new (place) {self._type.bare}{{{arguments}}};", "return nullptr;"]

        function = replace(default, parameters=tuple(Parameter(field.name, field.type.plain) for field in fields))
        site = Site(self._type, needs=(self._owner.declaration,), makes=self._owner.row, construct=construct)
        return replace(plan_call(self._context, function, INIT, site), declaration=None)

    def _assigning(self, fields: Sequence[Field]) -> Candidate:
        """Any field may be left at its default."""
        context, bare = self._context, self._type.bare
        statements, slots, needs = [f"{bare} made{{}};"], [], [self._owner.declaration]
        for position, field in enumerate(fields, 1):
            name = context.rules.python_name(field)
            stored = plan_assignment(
                context, field, f"{name}_" if name == "self" else name, f"made.{field.name}", f"a[{position}]"
            )
            statements.append(f"if (a[{position}].source) {stored.statements[-1]}")
            slots.append(replace(stored.slot, flags=frozenset({"has_default"})))
            needs += stored.needs
        statements += [f"::new (place) {bare}(static_cast<{bare} &&>(made));", "return nullptr;"]
        code = thunk(context.identifiers.of("from_fields", self._type), self._type.display, statements, needs)
        return Candidate(
            INIT,
            ((Overload(code, None, tuple(slots), "None", makes=self._owner.row, precedence=1),),),
            purpose=Purpose.CONSTRUCT,
        )
