"""Chooses a type's conversions by its form."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import (
    SHARED,
    UNIQUE,
    WEAK,
    Form,
    deletes_plainly,
    is_byte,
    is_c_file,
    is_c_string,
    is_nullable,
    is_python_object,
)
from bindsmith.facts.passing import Passing, view_of
from bindsmith.facts.shapes import NdArray
from bindsmith.infer.deleters import just_deletes
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan import hints
from bindsmith.plan.flags import CollectionFlag
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values import arrays, callbacks, containers, numeric, simple
from bindsmith.plan.values.conversions import (
    AsInstance,
    Builtin,
    Caster,
    CastInPlace,
    Element,
    Give,
    Incoming,
    Instance,
    Nullable,
    Outgoing,
    Released,
    Take,
    Unwrapped,
    Unwrapping,
    Wrapped,
    Wrapping,
)
from bindsmith.plan.values.function_pointers import incoming_function_pointer

_CASTER_RANK, _SMART_POINTER_RANK, _CLASS_RANK, _ADDRESS_RANK = 40, 42, 45, 90
_DEEPEST_PREFERENCE = 4  # for a derived class over its bases


def _unsupported(detail: str) -> Unbindable:
    return Unbindable(Reason.UNSUPPORTED_TYPE, detail)


def _has_names(type_: Type) -> bool:
    """Equal function pointers may differ in their parameters' names, so no cache will do for them."""
    return type_.points_to(Kind.FUNCTION) and any(type_.target.parameter_names)


class Converter:
    """Takes any type that is not a reference, and raises Unbindable."""

    def __init__(self, facts: Facts, require: Callable[[Type], object]) -> None:
        """`require` raises for a class or an enum that may not be bound."""
        self.facts, self.require, self._types = facts, require, facts.types
        self._required, self._outgoing = cache(self._find_incoming), cache(self._find_outgoing)
        self._nullable, self._element = cache(self._find_nullable), cache(partial(arrays.plan_element, self))
        self.array = cache(partial(arrays.incoming_pointer, self))
        self.changed = cache(self._find_changed)
        self.outgoing_function_pointer: Callable[[Type], Outgoing]  # the planner of calls supplies it

    def required(self, type_: Type) -> Incoming:
        """As a parameter takes it. Its loader refuses None, but its code copes with it."""
        return (self._find_incoming if _has_names(type_) else self._required)(type_.plain)

    def incoming(self, type_: Type) -> Incoming:
        """As an element or a field takes it: a pointer accepts None."""
        if not is_nullable(type_):
            return self.required(type_)
        return (self._find_nullable if _has_names(type_) else self._nullable)(type_.plain)

    def require_passable(self, value: Incoming) -> None:
        """Raises unless C++ can have by value the object that Python holds."""
        if value.how is Take.UNCOPYABLE_OBJECT:
            self._require_complete(value.type)
            if not self.facts.compiler.traits(value.type).move_constructible:
                raise _unsupported(f"{value.type.display} can be neither copied nor moved")

    def _require_complete(self, record: Type) -> None:
        if not self.facts.compiler.layout(record).complete:
            raise Unbindable(Reason.INCOMPLETE_TYPE, f"the headers do not define {record.display}")

    def outgoing(self, type_: Type, passing: Passing) -> Outgoing:
        if _has_names(type_):
            return self._outgoing_pointer(type_.plain)
        return self._outgoing(type_ if type_.kind is Kind.ARRAY else type_.plain, passing)

    def outgoing_whole(self, type_: Type, passing: Passing) -> Outgoing:
        """Of a field or a result, whose owner is known."""
        if not (passing is Passing.LIVE and self._types.has_caster(type_)):
            return self.outgoing(type_, passing)
        caster = Caster(type_.plain, self._types.caster_hint(type_))
        return replace(self.outgoing(type_, Passing.COPY), how=CastInPlace(caster))

    def outgoing_part(self, part: Type, passing: Passing) -> Outgoing:
        """Of a container that is given as `passing` says. A part may be a reference."""
        if self._types.is_class(part.referent):
            self.require(part.referent.plain)
        return self.outgoing(part.referent.plain, self.facts.passings.of_part(part, passing))

    def element(self, type_: Type) -> Element:
        return self._element(type_.plain)

    def _find_changed(self, type_: Type) -> Incoming:
        """What a mutable reference to a container binds to."""
        container = self._types.container(type_)
        assert container is not None
        return containers.incoming(self, container, CollectionFlag.CHANGES)

    def _find_nullable(self, type_: Type) -> Incoming:
        found = self.required(type_)
        names = type_.target.parameter_names if _has_names(type_) else ()
        return replace(found, loader=Nullable(type_, found, names), hint=hints.or_none(found.hint))

    def _find_incoming(self, type_: Type) -> Incoming:
        match self._types.form(type_):
            case Form.CASTER:
                label = self._types.caster_hint(type_)
                loader, hint = Caster(type_, label), hints.Written(label)
                return Incoming(type_, loader, Take.IN_PLACE, hint, _CASTER_RANK, (type_,))
            case Form.NUMBER:
                return simple.incoming_number(type_)
            case Form.ENUM:
                self.require(type_)
                return self._instance(type_, type_, Take.NUMBER, simple.ENUM_RANK)
            case Form.STRING | Form.STRING_VIEW:
                return simple.incoming_text(type_)
            case Form.STREAM:
                return simple.incoming_stream(type_)
            case Form.POINTER:
                return self._incoming_pointer(type_)
            case Form.SMART_POINTER:
                return self._incoming_smart_pointer(type_)
            case Form.CALLABLE:
                return callbacks.incoming_function(self, type_)
            case Form.REFERENCE_WRAPPER if self._types.is_class(type_.type_arguments[0]):
                return self._wrapped(type_, Wrapping.REFERENCE_WRAPPER, self.required(type_.type_arguments[0]))
            case Form.CONTAINER if container := self._types.container(type_):
                return containers.incoming(self, container)
            case Form.ARRAY | Form.OTHER:
                raise _unsupported(f"Python has nothing to pass as {type_.display}")
        self.require(type_)
        depth = min(len(self._types.ancestors(type_)), _DEEPEST_PREFERENCE)
        return self._instance(type_, type_, self._by_value(type_), _CLASS_RANK - depth)

    def _by_value(self, type_: Type) -> Take:
        traits = self.facts.compiler.traits(type_)
        if self.facts.abilities.of(type_).copyable:
            return Take.OBJECT if traits.copies_implicitly else Take.EXPLICITLY_COPIED_OBJECT
        if traits.copy_constructible and self.facts.abilities.breaks_when_copied(type_):
            return Take.IMMOVABLE_OBJECT
        is_the_only_way = traits.copies_mutable and not (traits.copy_constructible or traits.move_constructible)
        return Take.MUTABLY_COPIED_OBJECT if is_the_only_way else Take.UNCOPYABLE_OBJECT

    @staticmethod
    def _instance(type_: Type, bound: Type, how: Take, rank: int) -> Incoming:
        return Incoming(type_, Instance(bound), how, hints.Bound(bound), rank, (bound,))

    @staticmethod
    def _wrapped(type_: Type, wrapping: Wrapping, inner: Incoming) -> Incoming:
        return replace(inner, type=type_, how=Wrapped(wrapping, inner))

    def _incoming_pointer(self, type_: Type) -> Incoming:
        target = type_.target
        if is_c_string(type_):
            return simple.incoming_text(type_)
        if target.kind is Kind.VOID or is_python_object(target):
            address = Builtin.CONST_ADDRESS if target.const else Builtin.ADDRESS
            loader = address if target.kind is Kind.VOID else Builtin.PYTHON_OBJECT
            return Incoming(type_, loader, Take.POINTER, hints.OBJECT, _ADDRESS_RANK)
        if self._types.is_class(target):
            return replace(self.required(target), type=type_, how=Take.POINTER)
        if target.kind is Kind.FUNCTION:
            return incoming_function_pointer(self, type_)
        if target.kind is Kind.OTHER:
            raise _unsupported(f"Python has nothing to pass as {type_.display}")
        if array := self._types.numeric(target):
            return self._wrapped(type_, Wrapping.ADDRESS, numeric.incoming_for_good(array, is_const=target.const))
        if target.kind is Kind.RECORD and (found := self.required(target)).is_object:
            return self._wrapped(type_, Wrapping.ADDRESS, found)
        return self.array(target, 0)

    def _class_behind(self, smart_pointer: Type) -> Type | None:
        """None if what it points to becomes a Python value."""
        target = smart_pointer.type_arguments[0].plain
        if self._types.is_class(target):
            self.require(target)
        elif self._types.changes_in_place(target):
            self.changed(target)  # which refuses elements that Python could do nothing with
        else:
            return None
        return target

    def _incoming_smart_pointer(self, type_: Type) -> Incoming:
        target, is_unique = type_.type_arguments[0], type_.template == UNIQUE
        if target.kind is Kind.VOID and type_.template == SHARED:
            return replace(self._incoming_pointer(target.pointer()), type=type_, how=Take.SHARED)
        has_deleter = is_unique and not deletes_plainly(type_)
        if target.kind in (Kind.ARRAY, Kind.VOID) or (has_deleter and not self._types.is_class(target)):
            raise _unsupported(f"Python cannot make a {type_.display}")
        if bound := self._class_behind(type_):
            if has_deleter:
                is_plain = just_deletes(self.facts, type_.type_arguments[1])
                how = Take.UNIQUE_WITH_ANY_DELETER if is_plain else Take.UNIQUE_WITH_ITS_DELETER
                return self._instance(type_, bound, how, _SMART_POINTER_RANK + 1)
            if is_unique:  # whose destructor deletes
                self._require_complete(bound)
            rank = _SMART_POINTER_RANK + (type_.template != SHARED)
            return self._instance(type_, bound, Take.UNIQUE if is_unique else Take.SHARED, rank)
        if type_.template == WEAK:
            raise _unsupported(f"nothing would own a {type_.display}")
        if self._types.numeric(target) and not (is_unique or target.const):
            why = f"C++ could write through a {type_.display} at any time, and only to a copy of Python's array"
            raise _unsupported(f"{why}: name {target.display} under `instantiate` to make it a class")
        return self._wrapped(type_, Wrapping.NEW, self.incoming(target))

    def _find_outgoing(self, type_: Type, passing: Passing) -> Outgoing:
        match self._types.form(type_):
            case Form.CASTER:
                label = self._types.caster_hint(type_)
                copy = Outgoing(type_, Caster(type_, label), hints.Written(label), (type_,))
                return unwrapped(type_, Unwrapping.FREEZE, copy) if passing is Passing.LIVE else copy
            case Form.NUMBER:
                return simple.outgoing_number(type_)
            case Form.ENUM:
                self.require(type_)
                return Outgoing(type_, Give.NUMBER, hints.Bound(type_), (type_,))
            case _ if text := simple.outgoing_text(type_):
                return text
            case Form.POINTER:
                return self._outgoing_pointer(type_)
            case Form.ARRAY:
                return arrays.outgoing_array(self, type_, passing)
            case Form.SMART_POINTER:
                return self._outgoing_smart_pointer(type_, passing)
            case Form.CALLABLE if passing is not Passing.COPY:
                return self.outgoing(type_, Passing.COPY)  # the one cached conversion, so that all ways compare equal
            case Form.CALLABLE:
                return callbacks.outgoing_function(self, type_)
            case Form.REFERENCE_WRAPPER:
                target = type_.type_arguments[0]
                return unwrapped(type_, Unwrapping.GET, self.outgoing(target, view_of(target)))
            case Form.CONTAINER if container := self._types.container(type_):
                return containers.outgoing(self, container, passing)
            case Form.OTHER:
                raise _unsupported(f"Python has no counterpart of {type_.display}")
        self.require(type_)
        if passing is Passing.TEMPORARY and not self.facts.abilities.of(type_).movable:
            raise _unsupported(f"{type_.display} can be neither copied nor moved")
        return Outgoing(type_, AsInstance(self.facts.passings.possible(type_, passing)), hints.Bound(type_), (type_,))

    def _outgoing_pointer(self, type_: Type) -> Outgoing:
        target = type_.target
        if target.kind is Kind.VOID or (is_c_file(target) and not self._types.is_class(target)):
            return Outgoing(type_, Give.ADDRESS, hints.ANY)
        if is_python_object(target):
            raise _unsupported("a PyObject * does not say whether its reference is new")
        if self._types.is_class(target):
            self.require(target.plain)
            return Outgoing(type_, Give.POINTER, hints.or_none(hints.Bound(target.plain)), (target.plain,))
        if target.kind is Kind.RECORD:
            return unwrapped(type_, Unwrapping.DEREFERENCE, self.outgoing(target, view_of(target)))
        if target.kind is Kind.FUNCTION:
            return self.outgoing_function_pointer(type_)
        if target.kind is Kind.OTHER:
            raise _unsupported(f"Python has no counterpart of {type_.display}")
        return arrays.outgoing_pointer(self, type_)

    def _outgoing_smart_pointer(self, type_: Type, passing: Passing) -> Outgoing:
        target = type_.type_arguments[0]
        is_opaque = target.kind is Kind.VOID or (is_c_file(target) and not self._types.is_class(target))
        if is_opaque and (type_.template != UNIQUE or passing is Passing.TEMPORARY):
            return Outgoing(type_, Give.SHARED_ADDRESS, hints.ANY)
        if target.kind in (Kind.ARRAY, Kind.VOID):
            raise Unbindable(Reason.UNKNOWN_LENGTH, f"a {type_.display} does not say what it holds")
        has_deleter = type_.template == UNIQUE and not deletes_plainly(type_)
        if has_deleter and (text := simple.outgoing_text(target.pointer())):  # as around `strdup`
            return unwrapped(type_, Unwrapping.GET, text)
        if (has_deleter and target.kind in NUMBERS) or (type_.template != UNIQUE and is_byte(target)):
            raise Unbindable(Reason.UNKNOWN_LENGTH, f"a {type_.display} does not say how many it holds")
        if array := self._types.numeric(target):
            if type_.template != UNIQUE and isinstance(array, NdArray):
                return numeric.outgoing_share(type_, array, view_of(target))
            passing = passing if type_.template == UNIQUE else Passing.READONLY
            inner = self.outgoing(target, self.facts.passings.of_part(target, passing))
            return unwrapped(type_, Unwrapping.DEREFERENCE, inner)
        if not (bound := self._class_behind(type_)):
            return unwrapped(type_, Unwrapping.DEREFERENCE, self.outgoing(target, Passing.COPY))
        hint = hints.or_none(hints.Bound(bound))
        if type_.template == UNIQUE and passing is not Passing.TEMPORARY:
            return replace(unwrapped(type_, Unwrapping.GET, self.outgoing(target.pointer(), passing)), hint=hint)
        if not deletes_plainly(type_):
            return Outgoing(type_, Give.SHARED, hint, (bound,))
        self._require_complete(bound)
        return Outgoing(type_, Released(self.facts.abilities.count_of(bound)), hint, (bound,))


def unwrapped(type_: Type, unwrapping: Unwrapping, inner: Outgoing) -> Outgoing:
    hint = hints.or_none(inner.hint) if unwrapping is Unwrapping.DEREFERENCE else inner.hint
    return Outgoing(type_, Unwrapped(unwrapping, inner), hint, inner.binds)
