"""Plans a wave of classes together, so that each kind of question costs one parse."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan import callables, operators
from bindsmith.plan.bindings import Class, Field
from bindsmith.plan.class_rows import describe
from bindsmith.plan.context import Context
from bindsmith.plan.data import Datum
from bindsmith.plan.exceptions import builtin_exception
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import Visible, ancestors, is_standard, visible_members
from bindsmith.plan.ledger import Ledger
from bindsmith.plan.members import MemberPlanner, Planned
from bindsmith.plan.operator_templates import find_operators
from bindsmith.plan.overloads import Settled, gather, settle
from bindsmith.plan.overrides import plan_trampolines
from bindsmith.plan.scopes import Scopes, joined
from bindsmith.plan.selection import Selection
from bindsmith.plan.skips import Reason, Unbindable


def mentioned(context: Context, declarations: Iterable[Function | Datum]) -> list[Type]:
    """The classes whose abilities these declarations will turn on."""
    waiting = [
        type_
        for found in declarations
        for type_ in (
            (found.result, *(p.type for p in found.parameters)) if isinstance(found, Function) else (found.type,)
        )
    ]
    return _classes_in(context, waiting)


def _classes_in(context: Context, types: Iterable[Type]) -> list[Type]:
    """The arguments of an ordinary class are its own business, and may be costly to instantiate."""
    found: dict[Type, None] = {}
    for type_ in dict.fromkeys(types):
        if type_.kind is Kind.RECORD and context.registry.is_within_reach(type_):
            found[type_.plain] = None
        if not context.convert.is_class(type_):
            found |= dict.fromkeys(_classes_in(context, [*type_.type_arguments, *filter(None, [type_.inner])]))
    return list(found)


def prepare(context: Context, types: Iterable[Type]) -> None:
    wanted = [type_ for type_ in dict.fromkeys(types) if not context.registry.has_caster(type_)]
    context.compiler.prepare(wanted)
    context.abilities.prepare(type_ for type_ in wanted if context.convert.is_class(type_) and not is_standard(type_))


class ClassPlanner:
    def __init__(self, context: Context, scopes: Scopes, ledger: Ledger, selection: Selection) -> None:
        self._context, self._scopes, self._ledger, self._selection = context, scopes, ledger, selection
        self._free_operators: dict[str, Function] = {}
        self._by_operand: dict[Type, dict[str, Function]] = {}
        self.friends: list[Function] = []  # that are not operators, and so belong to their namespaces
        self.bases: list[Type] = []  # that the classes planned so far need bound

    def add_operator(self, function: Function) -> None:
        """A free operator becomes a method of the first operand whose class is this module's."""
        context = self._context
        own = [t for t in operators.operands(function) if context.convert.is_class(t) or context.registry.is_named(t)]
        own = [
            t
            for t in own
            if not context.registry.is_inherited(t) and (not is_standard(t) or context.registry.is_named(t))
        ]
        self._free_operators.setdefault(function.declaration, function)
        for type_ in own[:1]:
            self._by_operand.setdefault(type_, {}).setdefault(function.declaration, function)

    def free_operators(self) -> Iterable[Function]:
        return self._free_operators.values()

    def plan(self, types: Sequence[Type]) -> list[Class]:
        context, registry = self._context, self._context.registry
        context.compiler.prepare(base for type_ in types for base in ancestors(context.compiler, type_))
        visible = {type_: self._visible(type_) for type_ in types}
        needed = []
        for type_, found in visible.items():
            with registry.asked_by(registry.distance(type_)):
                members: list[Function | Datum] = [f for f, _ in found.functions]
                members += [datum for datum, _ in found.data]
                needed += _classes_in(context, [type_])
                needed += mentioned(context, [*members, *self._by_operand.get(type_, {}).values()])
        prepare(context, needed)
        context.abilities.prepare(types)
        context.containers.prepare(types)
        complete = [
            type_ for type_ in types if context.convert.is_class(type_) and context.compiler.layout(type_).complete
        ]
        trampolines = plan_trampolines(context, [type_ for type_ in complete if not builtin_exception(context, type_)])
        hashes = operators.hashes(context, complete)
        guessed = find_operators(context, complete)
        planned = []
        for type_ in types:
            with registry.asked_by(registry.distance(type_)):
                planner = MemberPlanner(
                    context, self._ledger, registry.want(type_), visible[type_], trampolines.get(type_)
                )
                free = list(self._by_operand.get(type_, {}).values())
                planned.append(planner.plan(free, guessed.get(type_, ()), self._selection.functions.get(type_, ())))
                if type_ in hashes:
                    planned[-1].candidates.append(operators.plan_hash(context, type_, hashes[type_]))
        failed = context.probe([[field.check for field, _ in found.fields] for found in planned])
        settled = settle(context, self._ledger, [found.candidates for found in planned])
        return [
            self._assemble(describe(context, registry.want(type_), trampolines.get(type_)), members, chosen, failed)
            for type_, members, chosen in zip(types, planned, settled, strict=True)
        ]

    def _assemble(
        self, described: Class, planned: Planned, settled: list[Settled], failed: Mapping[Fragment, str]
    ) -> Class:
        path, flags = described.reference.path, described.flags
        fields = tuple(self._fields(path, planned, failed))
        members = gather(self._context, self._scopes, self._ledger, path, settled, in_class=True)
        # Unless its bytes can be copied, a pickle is restored field by field.
        writable = sum(not field.readonly for field in fields) + sum(
            bool(p.set and p.set.receiver) for p in members.properties
        )
        if "trivial" not in flags and writable < len(self._context.compiler.layout(described.reference.type).fields):
            flags -= {"plain_data"}
        return replace(
            described,
            flags=flags,
            constructors=members.constructors,
            methods=members.functions,
            fields=fields,
            properties=members.properties,
            protocols=planned.protocols,
        )

    def _visible(self, type_: Type) -> Visible:
        context, registry = self._context, self._context.registry
        is_container = context.containers.kind_of(type_) is not None
        if is_container and not registry.is_named(type_):
            return Visible((), ())
        with registry.asked_by(registry.distance(type_)):
            found = visible_members(
                context.compiler, type_, lambda base: not is_container and self._binds_base(type_, base)
            )
            # What a class holds by value is as near to the preset as the class itself.
            for datum, _ in found.data:
                registry.bring_along(datum.type)
        for function, _ in found.functions:
            if function.role is Role.FUNCTION and not function.is_template and not function.deleted:
                if operators.symbol_of(function):
                    self.add_operator(function)
                else:
                    self.friends.append(function)
        return Visible(
            tuple(pair for pair in found.functions if pair[0].role is not Role.FUNCTION or pair[0].is_template),
            found.data,
        )

    def _binds_base(self, derived: Type, base: Type) -> bool:
        """Otherwise the derived class gets its members, as it does those of a CRTP base."""
        context, registry = self._context, self._context.registry
        if derived.template == callables.FUNCTION or bool(builtin_exception(context, derived)) != bool(
            builtin_exception(context, base)
        ):
            return False
        try:
            if context.containers.changed(base):
                registry.want(base, unnamed=True)
            elif not context.convert.is_class(base) or (
                "<" in base.bare and not (base in self._selection.types or registry.is_inherited(base))
            ):
                return False
            else:
                registry.want(base)
        except Unbindable:
            return False
        self.bases.append(base)
        return True

    def _fields(self, path: str, planned: Planned, failed: Mapping[Fragment, str]) -> Iterator[Field]:
        for field, declared in planned.fields:
            with self._ledger.attempt(declared):
                if field.check in failed:
                    raise Unbindable(Reason.ILL_FORMED, failed[field.check])
                self._scopes.claim(
                    joined(path, field.name), declared.qualified, self._context.rules.chosen_at(declared)
                )
                self._ledger.bound(declared, joined(path, field.name), [f": {field.hint}"])
                yield field
