"""Plans fields, static members, globals and constants."""

from contextlib import suppress
from dataclasses import dataclass, replace

from bindsmith.model import declarations
from bindsmith.model.declarations import Variable
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan import smart_pointers, strings
from bindsmith.plan.bindings import Candidate, Field, Overload, Purpose, Reference, Slot
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Outgoing, Passing
from bindsmith.plan.fragments import ARGUMENTS, Fragment, thunk
from bindsmith.plan.lifetimes import link_number
from bindsmith.plan.skips import Reason, Unbindable

Datum = declarations.Field | Variable
_ATOMIC = "std::atomic"


@dataclass(frozen=True)
class Assignment:
    slot: Slot
    statements: tuple[str, ...]
    needs: tuple[Fragment, ...]


def direct_field(
    context: Context, field: declarations.Field, name: str, owner: Reference, *, readonly: bool
) -> Field | None:
    """A field that the runtime can reach by its offset alone."""
    type_ = field.type
    if type_.template == _ATOMIC:
        return None
    is_number = type_.kind in (Kind.BOOL, Kind.INTEGER, Kind.REAL, Kind.ENUM) and type_.bare != "long double"
    is_object = context.convert.is_class(type_) and not context.containers.before_assignment(type_).prologue
    if field.bits or not (is_number or (is_object and not field.in_union)):
        return None
    value = context.convert.required(type_)
    readonly = readonly or type_.const or not context.abilities.of(type_).assignable
    identifier = context.identifiers.unique(f"offset {field.qualified}", field.qualified)
    check = thunk(
        identifier,
        field.declaration,
        [f"(void)__builtin_offsetof({owner.type.bare}, {field.name});", "return nullptr;"],
        (),
    )
    return Field(name, field.name, value.row, value.hint, readonly, field.doc, value.needs, check)


def plan_assignment(context: Context, datum: Datum, name: str, target: str, value: str) -> Assignment:
    """Stores the bs::Value `value` in the lvalue `target`."""
    type_ = datum.type.referent
    if type_.const or (datum.type.is_reference and not context.abilities.of(type_).assignable):
        raise Unbindable(Reason.ILL_FORMED, "it is const")
    if strings.is_char_array(type_):
        statement = f"bs::assign_char_array({target}, {type_.size}, {value});"
        return Assignment(Slot(name, "&bs::c_string", "str | bytes"), (statement,), ())
    if type_.kind is Kind.ARRAY:
        incoming = context.containers.assign_array(type_)
        statements = [incoming.of(value).replace("@", target).removesuffix(";") + ";"]
    else:
        if context.convert.is_class(type_) and not context.abilities.of(type_).assignable:
            raise Unbindable(Reason.ILL_FORMED, "it cannot be assigned")
        incoming = context.convert.incoming(type_)
        converted = incoming.value_of(value)
        if isinstance(datum, declarations.Field) and datum.bits and type_.kind is Kind.INTEGER:
            converted = f"bs::checked_bits({value}, {datum.bits}, {str(type_.signed).lower()})"
        statements = [f"{target} = {converted};"]
    needs = incoming.needs
    if type_.template == smart_pointers.UNIQUE and smart_pointers.pointee_class(context, type_):
        # Python may still name the old object, so its wrapper takes it over.
        old = context.convert.outgoing(type_, Passing.TEMPORARY)
        statements = [
            f"auto next = {incoming.value_of(value)};",
            f"{target}.swap(next);",
            f"Py_DecRef({old.of('next')});",
        ]
        needs += (*old.needs, ARGUMENTS)
    guard = context.containers.before_assignment(type_)
    flags = {"shares_links" if context.convert.is_class(type_) else "kept"} if incoming.borrows else set()
    link = link_number(f"{'::'.join(datum.scope)}.{datum.name}") if "kept" in flags else 0
    slot = Slot(name, incoming.row, incoming.hint, frozenset(flags), link)
    return Assignment(
        slot, (*(line.replace("@", target) for line in guard.prologue), *statements), (*needs, *guard.needs)
    )


def plan_property(
    context: Context, datum: Datum, name: str, owner: Reference | None, *, readonly: bool
) -> list[Candidate]:
    """Its getter, the getter for a read-only receiver where that differs, and its setter."""
    is_atomic = datum.type.template == _ATOMIC and datum.type.type_arguments[0].kind is not Kind.RECORD
    if is_atomic:
        datum = replace(datum, type=datum.type.type_arguments[0].with_const(datum.type.const))
    type_, accessors = datum.type.referent, _Accessors(context, datum, name, owner, is_atomic=is_atomic)
    is_field = isinstance(datum, declarations.Field)
    if isinstance(datum, Variable) and datum.undefined:
        raise Unbindable(Reason.UNDEFINED, "no library defines it")
    if isinstance(datum, declarations.Field) and datum.in_union and not _is_trivial(context, type_):
        raise Unbindable(Reason.UNSUPPORTED_TYPE, "a union does not say whether this member has been constructed")
    if not (type_.const or readonly):
        value = context.convert.outgoing(type_, Passing.LIVE)
    elif is_field or not type_.const or type_.kind is Kind.ARRAY or context.convert.is_class(type_):
        value = context.convert.outgoing(type_, Passing.READONLY)
    else:
        value = context.convert.outgoing(type_, Passing.COPY)
    candidates = [accessors.getter(Purpose.GET, value)]
    if (
        is_field
        and not datum.type.is_reference
        and (view := context.convert.outgoing(type_, Passing.READONLY)) != value
    ):
        candidates.append(accessors.getter(Purpose.GET_CONST, view))
    with suppress(Unbindable):
        candidates += [] if readonly else [accessors.setter()]
    return candidates


class _Accessors:
    def __init__(self, context: Context, datum: Datum, name: str, owner: Reference | None, *, is_atomic: bool) -> None:
        self._context, self._datum, self._name, self._owner = context, datum, name, owner
        self._offset, self._load = "", ".load()" * is_atomic
        if isinstance(datum, Variable):
            self._target = datum.expression
            flags = {"is_static": owner is not None, "constant": datum.type.const}
        else:
            assert owner is not None
            self._target = f"static_cast<{owner.type.bare} *>(a[0].pointer)->{datum.name}"
            flags = {"shown": _is_shown(context, datum.type)}
            if datum in context.compiler.layout(owner.type).fields and not (datum.bits or datum.type.is_reference):
                self._offset = f"__builtin_offsetof({owner.type.bare}, {datum.name})"
        self._flags = frozenset(flag for flag, on in flags.items() if on)

    def getter(self, purpose: Purpose, value: Outgoing) -> Candidate:
        statements = [f"return {value.of(self._target + self._load)};"]
        return self._candidate(purpose, statements, value.needs, "lends" * value.borrows, (), value.hint)

    def setter(self) -> Candidate:
        stored = plan_assignment(self._context, self._datum, "value", self._target, "a[1]")
        statements = [*stored.statements, "return bs::give_none();"]
        return self._candidate(Purpose.SET, statements, stored.needs, "changes", (stored.slot,), "None")

    def _candidate(
        self,
        purpose: Purpose,
        statements: list[str],
        needs: tuple[Fragment, ...],
        receiver_flag: str,
        slots: tuple[Slot, ...],
        hint: str,
    ) -> Candidate:
        datum, owner, receiver = self._datum, self._owner, None
        if owner and isinstance(datum, declarations.Field):
            receiver = Slot("self", f"&{owner.row}", owner.hint, frozenset(filter(None, [receiver_flag])))
        identifier = self._context.identifiers.unique(
            f"{purpose.name.lower()} {datum.qualified}", f"{owner and owner.row} {datum.qualified}"
        )
        code = thunk(identifier, datum.declaration, statements, (*needs, *([owner.declaration] if owner else [])))
        is_part = receiver_flag == "lends" and receiver is not None and datum.type.kind in (Kind.RECORD, Kind.ARRAY)
        overload = Overload(code, receiver, slots, hint, frozenset(["returns_part"] * is_part), doc=datum.doc)
        declaration = datum if purpose is Purpose.GET else None
        return Candidate(self._name, ((overload,),), declaration, purpose, self._flags, self._offset)


def _is_trivial(context: Context, type_: Type) -> bool:
    return _is_trivial(context, type_.target) if type_.kind is Kind.ARRAY else context.abilities.of(type_).trivial


def _is_shown(context: Context, type_: Type) -> bool:
    """Whether `repr` can read it without following a raw pointer."""
    if type_.kind is Kind.ARRAY:
        return type_.size >= 0 and _is_shown(context, type_.target)
    if type_.kind is not Kind.RECORD:
        return type_.kind in NUMBERS or type_.kind is Kind.ENUM
    return context.convert.is_class(type_) or not (
        context.storage.holds_pointers(type_) or context.convert.is_nullable(type_)
    )
