"""Plans fields, static members, globals and constants."""

from dataclasses import replace

from bindsmith.facts.forms import ATOMIC, Form, innermost, is_c_string, is_char_array, is_nullable, native_form
from bindsmith.facts.members import Datum
from bindsmith.facts.passing import Passing
from bindsmith.infer.contract import Does
from bindsmith.infer.effects import effect_of_assignment
from bindsmith.infer.resizing import Resizing
from bindsmith.model import declarations
from bindsmith.model.declarations import Variable
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan import hints
from bindsmith.plan.arguments import with_effect
from bindsmith.plan.bindings import Candidate, Field, Overload
from bindsmith.plan.bodies import AccessorBody, Assignment, FieldOffset, Purpose, PythonParameter
from bindsmith.plan.calls import receiver_of
from bindsmith.plan.flags import ArrayParameterFlag, OverloadFlag, ParameterFlag, PropertyFlag, chosen
from bindsmith.plan.ledger import Ledger, part_of
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values import numeric
from bindsmith.plan.values.arrays import incoming_array
from bindsmith.plan.values.conversions import WITH_DELETERS, Take, binds_of
from bindsmith.plan.values.converter import Converter
from bindsmith.plan.values.simple import incoming_characters


class DataPlanner:
    def __init__(self, convert: Converter, resizing: Resizing, owner: Type | None, ledger: Ledger) -> None:
        self._convert, self._facts, self._resizing, self._owner = convert, convert.facts, resizing, owner
        self._ledger = ledger

    def direct_field(self, field: declarations.Field, name: str, *, readonly: bool) -> Field | None:
        """None unless the runtime can reach it by its offset alone."""
        type_ = field.type
        is_number = type_.kind in (Kind.BOOL, Kind.INTEGER, Kind.REAL, Kind.ENUM) and type_.bare != "long double"
        is_object = self._facts.types.is_class(type_) and type_.template != ATOMIC and not field.in_union
        if not self._owner or field.bits or not (is_number or (is_object and not self._resizing.owns_storage(type_))):
            return None
        value, readonly = self._convert.required(type_), readonly or type_.const
        if not (readonly or self._facts.abilities.of(type_).assignable):  # such an object can still be changed
            return None
        return Field(name, FieldOffset(self._owner, field), value, readonly)

    def accessors(self, datum: Datum, name: str, *, readonly: bool) -> list[Candidate]:
        """Its getter, the getter for a read-only receiver where that differs, and its setter."""
        is_atomic = datum.type.template == ATOMIC and datum.type.type_arguments[0].kind is not Kind.RECORD
        if is_atomic:
            datum = replace(datum, type=datum.type.type_arguments[0].with_const(datum.type.const))
        type_, is_field = datum.type.referent, isinstance(datum, declarations.Field)
        if isinstance(datum, Variable) and datum.undefined:
            raise Unbindable(Reason.UNDEFINED, "no library defines it")
        if isinstance(datum, declarations.Field) and datum.in_union and not self._facts.abilities.is_trivial(type_):
            raise Unbindable(Reason.UNSUPPORTED_TYPE, "a union does not say whether this member has been constructed")
        if isinstance(datum, declarations.Field) and datum.points_to_volatile:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, "Python has no counterpart of a pointer to volatile memory")
        passing = Passing.READONLY if type_.const or readonly else Passing.LIVE
        if type_.const and not (is_field or type_.kind is Kind.ARRAY or self._is_viewed(type_)):
            passing = Passing.COPY
        if isinstance(datum, Variable) and datum.is_macro and type_.kind is Kind.RECORD:  # a new object at each use
            passing, readonly = Passing.TEMPORARY, True
        overloads = {Purpose.GET: self._getter(Purpose.GET, datum, passing, is_atomic)}
        if is_field and not datum.type.is_reference:
            if self._convert.outgoing(type_, Passing.READONLY) != self._convert.outgoing(type_, passing):
                overloads[Purpose.GET_CONST] = self._getter(Purpose.GET_CONST, datum, Passing.READONLY, is_atomic)
        setter = part_of(datum, "setter")
        if not readonly and self._is_assignable(datum):
            with self._ledger.attempt(setter):
                overloads[Purpose.SET] = self._setter(datum, is_atomic)
        flags, offset = self._flags(datum), self._offset(datum)
        return [
            Candidate(
                name,
                ((overload,),),
                datum if purpose is Purpose.GET else None,
                purpose,
                flags,
                offset,
                implied=setter if purpose is Purpose.SET else None,
            )
            for purpose, overload in overloads.items()
        ]

    def assignment(self, datum: Datum) -> Assignment:
        type_, convert = datum.type.referent, self._convert
        if not self._is_assignable(datum):
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"`{datum.name}` cannot be assigned")
        if type_.kind is Kind.ARRAY:
            value = incoming_characters(type_) if is_char_array(type_) else incoming_array(convert, type_)
        elif (array := self._facts.types.numeric(type_)) and array.is_view:  # its elements are assigned
            value = numeric.incoming(array, ArrayParameterFlag.READS)
        else:
            value = convert.incoming(type_)
        old_value = convert.outgoing(type_, Passing.TEMPORARY) if value.how in (Take.UNIQUE, *WITH_DELETERS) else None
        effect = effect_of_assignment(self._facts, datum) if isinstance(datum, declarations.Field) else None
        linked = self._facts.types.container(type_) if effect and effect.does is Does.STORES else None
        is_ended = linked and all(map(self._comes_out_unlinked, linked.parts))
        return Assignment(datum, value, old_value, self._resizing.owns_storage(type_), linked if is_ended else None)

    def _comes_out_unlinked(self, element: Type) -> bool:
        """Text is copied, and an object has its own wrapper. The copy of any other element needs its owner's links."""
        is_object = element.kind is Kind.POINTER and self._facts.types.is_class(element.target)
        is_text = is_c_string(element) or native_form(element) is Form.STRING_VIEW
        return is_object or is_text or not self._facts.pointers.borrows(element)

    def parameter(self, name: str, assignment: Assignment, flags: ParameterFlag) -> PythonParameter:
        """For the new value."""
        value = PythonParameter(name, assignment.value.loader, assignment.value.hint, flags)
        effect = effect_of_assignment(self._facts, assignment.datum)
        return with_effect(value, effect) if effect else value

    def _is_viewed(self, type_: Type) -> bool:
        return self._facts.types.is_class(type_) or bool(self._facts.types.numeric(type_))

    def _is_assignable(self, datum: Datum) -> bool:
        type_ = datum.type.referent
        if array := self._facts.types.numeric(type_):
            return not (type_.const or array.element.const)
        is_assigned_as_it_is = datum.type.is_reference or self._facts.types.is_class(type_)
        return not type_.const and (not is_assigned_as_it_is or self._facts.abilities.of(type_).assignable)

    def _getter(self, purpose: Purpose, datum: Datum, passing: Passing, is_atomic: bool) -> Overload:
        value = self._convert.outgoing_whole(datum.type.referent, passing)
        borrows = self._facts.passings.lends_whole(datum.type.referent, passing)
        receiver = self._receiver(datum, chosen({ParameterFlag.LENDS: borrows}))
        is_part = borrows and receiver and datum.type.kind in (Kind.RECORD, Kind.ARRAY)
        flags = chosen({OverloadFlag.RETURNS_PART: is_part, OverloadFlag.INTERRUPTS: is_atomic})
        body = AccessorBody(purpose, datum, self._owner, value, is_atomic)
        return Overload(body, receiver, (), value.hint, value.binds, flags, doc=datum.doc)

    def _setter(self, datum: Datum, is_atomic: bool) -> Overload:
        assignment = self.assignment(datum)
        return Overload(
            AccessorBody(Purpose.SET, datum, self._owner, assignment, is_atomic=False),
            self._receiver(datum, ParameterFlag.CHANGES),
            (self.parameter("value", assignment, ParameterFlag.NONE),),
            hints.NONE,
            binds_of([assignment.value, assignment.old_value]),
            chosen({OverloadFlag.INTERRUPTS: is_atomic}),
        )

    def _receiver(self, datum: Datum, flags: ParameterFlag) -> PythonParameter | None:
        return receiver_of(self._owner, flags) if self._owner and isinstance(datum, declarations.Field) else None

    def _offset(self, datum: Datum) -> FieldOffset | None:
        if not (self._owner and isinstance(datum, declarations.Field)) or datum.bits or datum.type.is_reference:
            return None
        return FieldOffset(self._owner, datum) if datum in self._facts.compiler.layout(self._owner).fields else None

    def _flags(self, datum: Datum) -> PropertyFlag:
        if isinstance(datum, Variable):
            return chosen({PropertyFlag.IS_STATIC: self._owner, PropertyFlag.CONSTANT: datum.type.const})
        return chosen({PropertyFlag.SHOWN: self._is_shown(datum.type)})

    def _is_shown(self, type_: Type) -> bool:
        """Whether `repr` can read it without following a raw pointer."""
        if type_.size < 0:
            return False
        element = innermost(type_)
        if element.kind is not Kind.RECORD:
            return element.kind in (*NUMBERS, Kind.ENUM)
        if self._facts.types.is_class(element):
            return True
        return not (is_nullable(element) or self._facts.pointers.holds_pointers(element))
