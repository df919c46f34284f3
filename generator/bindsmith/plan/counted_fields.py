"""Plans a pointer field that has a length, and the field that counts it."""

from collections.abc import Mapping
from dataclasses import replace

from bindsmith.facts.forms import is_byte
from bindsmith.infer.contract import Copied
from bindsmith.infer.effects import effect_of_assignment
from bindsmith.infer.fields import TERMINATED, FieldLength, as_pointer, is_input
from bindsmith.model.declarations import Field
from bindsmith.model.types import Kind, Type
from bindsmith.plan import hints
from bindsmith.plan.arguments import with_effect
from bindsmith.plan.bindings import Candidate, Overload
from bindsmith.plan.bodies import CountedFieldBody, Purpose, PythonParameter
from bindsmith.plan.calls import receiver_of
from bindsmith.plan.flags import ParameterFlag
from bindsmith.plan.values.c_values import constant_elements, counted_array
from bindsmith.plan.values.conversions import CopiedArray
from bindsmith.plan.values.converter import Converter


class CountedFields:
    def __init__(self, convert: Converter, owner: Type, lengths: Mapping[str, FieldLength]) -> None:
        self._convert, self._owner, self._lengths = convert, owner, lengths
        self._fields = {field.name: as_pointer(field) for field in convert.facts.compiler.layout(owner).fields}
        self._names = frozenset(self._fields)

    def involves(self, field: Field) -> bool:
        is_own = self._fields.get(field.name) == as_pointer(field)
        return is_own and (field.name in self._lengths or bool(self._counted_by(field)) or is_input(field))

    def revised(self, field: Field, usual: list[Candidate]) -> list[Candidate]:
        """`usual` are the accessors that it would have on its own."""
        found, field = [], as_pointer(field)
        for candidate in usual:
            overload: Overload | None = candidate.variants[0][0]
            own = self._lengths.get(field.name)
            if candidate.purpose is Purpose.SET:
                overload = self._setter(field) if own or is_input(field) else self._count_setter(field)
            elif own and not own.is_cursor:
                overload = self._getter(field, candidate.purpose)
            found += [replace(candidate, variants=((overload,),))] if overload else []
        return found

    def _counted_by(self, count: Field | str) -> tuple[tuple[Field, FieldLength], ...]:
        name = count.name if isinstance(count, Field) else None
        lengths = self._lengths.items()
        return tuple(
            (self._fields[p], own) for p, own in lengths if isinstance(own.length, Field) and own.length.name == name
        )

    def _getter(self, field: Field, purpose: Purpose) -> Overload:
        own = self._lengths[field.name]
        is_table = field.type.kind is Kind.ARRAY
        element = (field.type.target if is_table else field.type).target
        is_bytes = element.kind is Kind.VOID or is_byte(element)
        copied = own.copied or (Copied.TEXT if element.bare == "char" else None)
        value = counted_array(self._convert, element, copied, is_copy=bool(copied) or (is_bytes and element.const))
        is_copy = isinstance(value, CopiedArray)
        hint = hints.or_none(value.hint) if is_copy else value.hint
        return Overload(
            CountedFieldBody(purpose, self._owner, field, own.length, self._names, value, is_flexible=own.is_flexible),
            receiver_of(self._owner, ParameterFlag.NONE if is_copy else ParameterFlag.LENDS),
            (),
            hints.tuple_of(hint, hints.Written("...")) if is_table else hint,
            value.binds,
            doc=field.doc,
        )

    def _setter(self, field: Field) -> Overload | None:
        own = self._lengths.get(field.name)
        cursor = own if own and own.is_cursor else None
        length = own.length if own and not cursor else TERMINATED
        if (
            (own and own.is_flexible)
            or field.type.kind is Kind.ARRAY
            or (isinstance(length, Field) and length.type.const)
        ):
            return None
        is_output = cursor and not is_input(field)  # a copy would lose what the library writes
        value = self._convert.array(field.type.target if is_output else constant_elements(field.type.target), 0)
        python = PythonParameter("value", value.loader, hints.or_none(value.hint), ParameterFlag.NULLABLE)
        effect = effect_of_assignment(self._convert.facts, field)
        others = tuple(each for each in self._counted_by(length) if each[0].name != field.name)
        return Overload(
            CountedFieldBody(
                Purpose.SET,
                self._owner,
                field,
                length,
                self._names,
                value,
                others,
                cursor,
                own.capacity if own else None,
            ),
            receiver_of(self._owner, ParameterFlag.CHANGES),
            (with_effect(python, effect) if effect else python,),
            hints.NONE,
            value.binds,
        )

    def _count_setter(self, count: Field) -> Overload:
        value = self._convert.required(count.type)
        return Overload(
            CountedFieldBody(Purpose.SET, self._owner, count, count, self._names, value, self._counted_by(count)),
            receiver_of(self._owner, ParameterFlag.CHANGES),
            (PythonParameter("value", value.loader, value.hint),),
            hints.NONE,
            (),
        )
