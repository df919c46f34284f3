"""Chooses how a C++ type crosses to and from Python."""

from dataclasses import replace
from functools import cache

from bindsmith.model.types import Kind, Type
from bindsmith.plan import callables, numbers, smart_pointers, streams, strings
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import ARGUMENTS, Fragment, include
from bindsmith.plan.hierarchy import ancestors
from bindsmith.plan.skips import Reason, Unbindable

_CLASS_RANK, _CASTER_RANK, _ADDRESS_RANK = 45, 40, 90
_PYTHON_OBJECT = "::_object"


class TypeConverter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._required, self._outgoing = cache(self._find_incoming), cache(self._find_outgoing)

    def forget(self) -> None:
        """What may be bound depends on what asks for it, so answers hold for one depth of need only."""
        self._required.cache_clear()
        self._outgoing.cache_clear()

    def is_class(self, type_: Type) -> bool:
        if type_.kind is not Kind.RECORD or strings.owns_text(type_) or strings.is_text_view(type_):
            return False
        special = smart_pointers.is_smart(type_) or type_.template in (callables.FUNCTION, "std::reference_wrapper")
        special = special or streams.is_stream(type_)
        return not (
            special or self._context.registry.has_caster(type_) or self._context.containers.kind_of(type_.plain)
        )

    def is_nullable(self, type_: Type) -> bool:
        return type_.kind is Kind.POINTER or smart_pointers.is_smart(type_) or type_.template == callables.FUNCTION

    def required(self, type_: Type) -> Incoming:
        return self._required(type_.plain)

    def incoming(self, type_: Type) -> Incoming:
        found = self.required(type_)
        if not self.is_nullable(type_):
            return found
        name = self._context.identifiers.of("nullable", type_.plain)
        row = Fragment(
            name, "cpp/nullable.cpp.j2", {"inner": found.row, "label": f"{type_.plain.display} or None"}, found.needs
        )
        return replace(found, row=f"&{name}", hint=f"{found.hint} | None", needs=(row,))

    def outgoing(self, type_: Type, passing: Passing) -> Outgoing:
        return self._outgoing(type_, passing)

    def _find_incoming(self, type_: Type) -> Incoming:
        context = self._context
        if context.registry.has_caster(type_):
            row = self._caster(type_)
            hint = context.registry.caster_hint(type_)
            return Incoming(
                f"&{row.name}", f"(*static_cast<{type_.bare} *>($.pointer))", hint, (row,), _CASTER_RANK, is_object=True
            )
        if found := numbers.incoming(context, type_) or strings.incoming(type_) or streams.incoming(type_):
            return found
        if type_.kind is Kind.POINTER:
            return self._incoming_pointer(type_)
        if smart_pointers.is_smart(type_):
            return smart_pointers.incoming(context, type_)
        if type_.template == callables.FUNCTION:
            return callables.incoming(context, type_)
        if type_.template == "std::reference_wrapper" and self.is_class(type_.type_arguments[0]):
            target = self.required(type_.type_arguments[0])
            return replace(
                target, expression=f"{type_.bare}({target.expression})", is_object=False, borrows=True, by_value=""
            )
        if type_.kind in (Kind.RECORD, Kind.ARRAY) and (found := context.containers.incoming(type_)):
            return found
        if type_.kind is not Kind.RECORD:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python has nothing to pass as {type_.display}")
        bound = context.registry.want(type_)
        lvalue = f"*static_cast<{type_.bare} *>($.pointer)"
        copyable = context.abilities.of(type_).copyable
        return Incoming(
            f"&{bound.row}",
            f"({lvalue})",
            bound.hint,
            (bound.declaration,),
            rank=_CLASS_RANK - min(sum(1 for _ in ancestors(context.compiler, type_)), 4),
            is_object=True,
            borrows=context.storage.holds_pointers(type_),
            by_value=f"*static_cast<const {type_.bare} *>($.pointer)"
            if copyable
            else f"static_cast<{type_.bare} &&>({lvalue})",
        )

    def _incoming_pointer(self, type_: Type) -> Incoming:
        target, cast = type_.target, f"static_cast<{type_.bare}>($.pointer)"
        if target.kind is Kind.VOID:
            row = "&bs::const_address" if target.const else "&bs::address"
            return Incoming(row, cast, "object", rank=_ADDRESS_RANK, borrows=True)
        if target.bare == _PYTHON_OBJECT:
            return Incoming("&bs::python_object", "$.source", "object", rank=_ADDRESS_RANK, borrows=True)
        if self.is_class(target):
            return replace(self.required(target), expression=cast, is_object=False, borrows=True, by_value="")
        if target.kind is Kind.FUNCTION or target.kind is Kind.OTHER:
            raise Unbindable(
                Reason.UNSUPPORTED_TYPE, f"{type_.display} comes with no `void *` to carry a Python callable"
            )
        if target.kind is Kind.RECORD and (found := self.required(target)).is_object:
            address = f"static_cast<{type_.bare}>(bs::is_none($) ? nullptr : bs::address_of({found.expression}))"
            return Incoming(found.row, address, found.hint, (*found.needs, ARGUMENTS), found.rank, borrows=True)
        return replace(self._context.containers.run(target.plain, writable=not target.const), borrows=True)

    def _find_outgoing(self, type_: Type, passing: Passing) -> Outgoing:
        context = self._context
        if context.registry.has_caster(type_):
            row = self._caster(type_.plain)
            return Outgoing(f"bs::Converter<{type_.bare}>::give($)", context.registry.caster_hint(type_), (row,))
        if found := numbers.outgoing(context, type_.plain) or strings.outgoing(type_):
            return found
        if type_.kind is Kind.POINTER:
            return self._outgoing_pointer(type_, passing)
        if smart_pointers.is_smart(type_):
            return smart_pointers.outgoing(context, type_.plain, passing)
        if type_.template == callables.FUNCTION:
            return callables.outgoing(context, type_.plain)
        if type_.template == "std::reference_wrapper":
            target = type_.type_arguments[0]
            found = self.outgoing(target, Passing.READONLY if target.const else Passing.LIVE)
            return replace(found, expression=found.of("($).get()"))
        if type_.kind in (Kind.RECORD, Kind.ARRAY) and (
            found := context.containers.outgoing(type_ if type_.kind is Kind.ARRAY else type_.plain, passing)
        ):
            return found
        if type_.kind is not Kind.RECORD:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python has no counterpart of {type_.display}")
        return self._outgoing_object(type_.plain, passing)

    def _outgoing_object(self, type_: Type, passing: Passing) -> Outgoing:
        bound, abilities = self._context.registry.want(type_), self._context.abilities.of(type_)
        if passing is Passing.COPY and not abilities.copyable:
            passing = Passing.READONLY
        if passing is Passing.TEMPORARY and not abilities.movable:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"{type_.display} can be neither copied nor moved")
        if passing in (Passing.LIVE, Passing.READONLY):
            give = "give_borrowed" if passing is Passing.LIVE else "give_readonly"
            return Outgoing(
                f"bs::{give}(call, {bound.row}, __builtin_addressof($))", bound.hint, (bound.declaration,), borrows=True
            )
        give = "give_copy" if passing is Passing.COPY else "give_moved"
        borrows = self._context.storage.holds_pointers(type_)
        return Outgoing(
            f"bs::{give}(call, {bound.row}, bs::address_of($))", bound.hint, (bound.declaration, ARGUMENTS), borrows
        )

    def _outgoing_pointer(self, type_: Type, passing: Passing) -> Outgoing:
        target = type_.target
        if target.kind is Kind.VOID:
            return Outgoing("bs::give_address($)", "typing.Any")
        if target.bare == _PYTHON_OBJECT:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, "a PyObject * does not say whether its reference is new")
        if self.is_class(target):
            bound = self._context.registry.want(target)
            give = "give_readonly" if target.const else "give_borrowed"
            return Outgoing(
                f"bs::{give}(call, {bound.row}, $)", f"{bound.hint} | None", (bound.declaration,), borrows=True
            )
        if target.kind is Kind.RECORD:
            value = self.outgoing(target, Passing.READONLY if target.const else Passing.LIVE)
            expression = f"bs::give_or_none($, [&](auto &target) {{ return {value.of('target')}; }})"
            return Outgoing(expression, f"{value.hint} | None", (*value.needs, ARGUMENTS), value.borrows)
        if target.kind not in (Kind.FUNCTION, Kind.OTHER) and (
            found := self._context.containers.outgoing(type_.plain, passing)
        ):
            return found
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python has no counterpart of {type_.display}")

    def _caster(self, type_: Type) -> Fragment:
        values = {"type": type_.bare, "label": self._context.registry.caster_hint(type_)}
        name = self._context.identifiers.of("caster", type_)
        return Fragment(name, "cpp/caster.cpp.j2", values, (include("bindsmith/converters.hpp"),), declares=type_)
