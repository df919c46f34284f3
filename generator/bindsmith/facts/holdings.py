"""Where an object holds callables, shares and pointers, so that the runtime can look at them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from bindsmith.facts.compiler import Compiler
from bindsmith.facts.forms import FUNCTION, PAIR, SHARED, Form, deletes_plainly, is_standard, native_form
from bindsmith.facts.members import Classes
from bindsmith.facts.pointers import Pointers
from bindsmith.facts.pointing import is_narrow_text, is_narrow_view
from bindsmith.facts.shapes import Map, Optional, Sequence, Set, Tuple
from bindsmith.facts.types import Types
from bindsmith.model.bodies import Concealed
from bindsmith.model.declarations import Access, Field
from bindsmith.model.graph import LARGEST_WALK, FixedPoint
from bindsmith.model.types import NUMBERS, VOID, Kind, Type


class Step(Enum):
    """From a value to one inside it."""

    FIELD = auto()
    EACH = auto()
    KEYS = auto()
    VALUES = auto()
    FIRST = auto()
    SECOND = auto()
    TARGET = auto()  # of a unique_ptr or an optional
    LOCKED = auto()  # to the fields of a class that another thread may be changing


class End(Enum):
    FUNCTION = auto()
    SHARE = auto()  # a shared_ptr that may own a Python subclass
    POINTER = auto()
    VIEW = auto()  # of narrow text
    UNSEEN = auto()  # something that may hold any of those
    OBJECT = auto()  # for a digest: its own bytes
    ELEMENTS = auto()  # likewise those of an array that it owns


class StandIn(NamedTuple):
    """A standard container or `unique_ptr` with the layout of one whose elements cannot be named."""

    template: str
    entry_size: int
    entry_align: int


@dataclass(frozen=True)
class Held:
    """A value that is, or leads to, some End."""

    type: Type
    end: End | None = None
    parts: tuple[tuple[Step, int, "Held"], ...] = ()  # each with a field's offset
    stand_in: StandIn | None = None  # for its type

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for _, _, part in self.parts)

    @cached_property
    def has_stand_ins(self) -> bool:
        return bool(self.stand_in) or any(part.has_stand_ins for _, _, part in self.parts)

    def ends(self) -> Iterator["Held"]:
        yield from [self] if self.end else (found for _, _, part in self.parts for found in part.ends())

    def only(self, wanted: frozenset[End]) -> "Held | None":
        parts = tuple((step, offset, left) for step, offset, part in self.parts if (left := part.only(wanted)))
        return replace(self, parts=parts) if parts or self.end in wanted else None


@dataclass(frozen=True)
class Inventory:
    layers: tuple[Held, ...]  # the fields that the class and each of its bases declare
    holds_python: bool
    hides_pointers: bool  # some lie where only a walk finds them
    listed: tuple[Type, ...]  # the classes that its links may pile up for, and that it can point at from nowhere unseen
    is_in_sight: bool  # all that it holds are raw pointers that a walk meets


HeldIn = Callable[[Type], Held | None]
LOOPS = frozenset({Step.EACH, Step.KEYS, Step.VALUES})
PYTHON_ENDS = frozenset({End.FUNCTION, End.SHARE})


class Holdings:
    def __init__(
        self,
        compiler: Compiler,
        types: Types,
        classes: Classes,
        pointers: Pointers,
        is_for_threads: Callable[[Field], bool],
    ) -> None:
        self._compiler, self._types, self._classes, self._pointers = compiler, types, classes, pointers
        self._is_for_threads = is_for_threads
        self._inside = FixedPoint(self._step_inside, frozenset[Type]())
        self._held = FixedPoint[Type, Held | None](self._step_held, None)

    def inventory(self, type_: Type) -> Inventory | None:
        if not self._types.is_class(type_) or is_standard(type_):
            return None
        layers = [self._layer(type_, base) for base in self._types.ancestors(type_)]
        whole = Held(type_, parts=tuple((Step.FIELD, 0, layer) for layer in layers if layer))
        ends = list(whole.ends())
        is_in_sight = all(found.end is End.POINTER for found in ends)
        targets = {found.type.target.plain for found in ends} if is_in_sight else set()
        # A link to the one pointer field of a class is simply replaced, and so is that of a public one.
        fields = self._compiler.layout(type_).fields
        is_closed = all(field.access is not Access.PUBLIC for field in fields)
        is_simple = len(ends) == 1 and any(field.type.kind is Kind.POINTER for field in fields)
        accumulating = _pointees(whole, counts=is_closed and not is_simple) if is_in_sight else ()
        listed = tuple(each for each in dict.fromkeys(accumulating) if self._is_listed(type_, each, targets))
        holds_python = any(found.end in PYTHON_ENDS for found in ends)
        return Inventory(tuple(filter(None, layers)), holds_python, _needs_walk(whole), listed, is_in_sight)

    def may_hold(self, holder: Type, target: Type) -> bool:
        """In itself, in a container or behind a pointer."""
        pointers = self._pointers
        is_pointed_at = pointers.could_own(holder, target) or pointers.places_for(holder, target)
        return bool(is_pointed_at) or target in self._inside(holder)

    def _layer(self, derived: Type, base: Type) -> Held | None:
        own = None if base.template == "std::enable_shared_from_this" else self._in_fields(base, self._held)
        is_reached = base == derived or (
            base in self._types.ancestors(derived, public=True)
            and self._classes.is_unambiguous_base(derived, base)
            and self.can_name(base)
        )
        return own if not own or (is_reached and not is_standard(base)) else Held(base, End.UNSEEN)

    def _is_listed(self, holder: Type, element: Type, targets: set[Type]) -> bool:
        compiler, pointers = self._compiler, self._pointers
        if not (self._types.is_class(element) and compiler.layout(element).complete and self.can_name(element)):
            return False

        def could_hold_it(other: Type) -> bool:
            if other.kind is not Kind.RECORD:
                return other.kind not in (*NUMBERS, Kind.ENUM, Kind.FUNCTION)
            if not compiler.layout(other).complete or (other != element and self._types.has_virtuals(other)):
                return True
            return any(place.target.plain != holder and not place.target.const for place in pointers.places(other)) or (
                bool(pointers.places_for(other, element))
            )

        # A method such as `swap` passes pointers to an object that has no links for them.
        methods = self._classes.functions_with_bases(holder)
        given = (parameter.type for method in methods for parameter in method.parameters)
        changed = (each.target for each in given if each.kind in (Kind.POINTER, Kind.LVALUE_REFERENCE))
        passes_on = any(not each.const and pointers.places_for(each, element) for each in changed)
        # So can any function, from a public container.
        fields = (field for base in self._types.ancestors(holder) for field in compiler.layout(base).fields)
        public = (field.type for field in fields if field.access is Access.PUBLIC and field.type.kind is Kind.RECORD)
        passes_on = passes_on or any(pointers.places_for(type_, element) for type_ in public)
        return not passes_on and not any(map(could_hold_it, targets)) and compiler.traits(element).has_type_info

    def _step_held(self, type_: Type, held_in: HeldIn) -> Held | None:
        held = self._find_held(type_, held_in)
        return Held(type_, End.UNSEEN) if held and held.size > LARGEST_WALK else held

    def _find_held(self, type_: Type, held_in: HeldIn) -> Held | None:
        if type_.kind in (*NUMBERS, Kind.ENUM) or native_form(type_) is Form.STRING:
            return None
        if type_.kind is Kind.POINTER:
            return Held(type_, End.POINTER)
        if is_narrow_view(type_):
            return Held(type_, End.VIEW)
        if type_.template == FUNCTION:
            return Held(type_, End.FUNCTION)
        if type_.template == SHARED and self._types.has_virtuals(type_.type_arguments[0]):
            return Held(type_, End.SHARE)
        if steps := self.steps_into(type_):
            parts = tuple((step, 0, held) for step, part in steps if (held := held_in(part)))
            if not parts or self.can_name(type_):
                return Held(type_, parts=parts) if parts else None
            concealed = self._compiler.concealed_in(type_) if type_.kind is Kind.RECORD else ()
            if revealed := tuple(map(_revealed, concealed)):
                return Held(type_, parts=(*revealed, (Step.FIELD, 0, Held(type_, End.UNSEEN))))
        elif self.has_fields(type_):

            def short_of_itself(part: Type) -> Held | None:
                return Held(part, End.UNSEEN) if type_ in self._inside(part) else held_in(part)

            own = self._in_fields(type_, short_of_itself)
            is_inherited = any(self._in_fields(base, short_of_itself) for base in self._types.ancestors(type_)[1:])
            if not (is_inherited or self._types.has_virtuals(type_)):
                return own
            return Held(type_, parts=((Step.FIELD, 0, Held(type_, End.UNSEEN)), *(own.parts if own else ())))
        return Held(type_, End.UNSEEN)

    def _step_inside(self, type_: Type, inside: Callable[[Type], frozenset[Type]]) -> frozenset[Type]:
        """The classes that a walk of it could meet."""
        if self.has_fields(type_):
            return frozenset({type_}).union(*map(inside, self._types.subobjects(type_)))
        return frozenset[Type]().union(*(inside(part) for _, part in self.steps_into(type_)))

    def _in_fields(self, record: Type, held_in: HeldIn) -> Held | None:
        fields = self._compiler.layout(record).fields
        parts = tuple((Step.FIELD, field.offset or 0, held) for field in fields if (held := _in(field, held_in)))
        if opaque := {field.offset for field in fields if field.is_reachable and self._is_pimpl(field.type)}:
            concealed = (each for each in self._compiler.behind_pimpls(record) if each.offset in opaque)
            # Nothing in the headers says whether a thread shares it.
            parts += tuple((Step.LOCKED, 0, Held(record, parts=(_revealed(each),))) for each in concealed)
        if any(map(self._is_for_threads, fields)):
            guarded = Held(record, parts=(*parts, (Step.FIELD, 0, Held(record, End.UNSEEN))))
            parts = ((Step.LOCKED, 0, guarded),)
        return Held(record, parts=parts) if parts else None

    def _is_pimpl(self, type_: Type) -> bool:
        target = type_.type_arguments[0] if deletes_plainly(type_) else type_.inner
        return bool(target and target.kind is Kind.RECORD and not self._compiler.layout(target).complete)

    def has_fields(self, type_: Type) -> bool:
        return self._types.is_class(type_) and not is_standard(type_) and self._compiler.layout(type_).complete

    def steps_into(self, type_: Type) -> list[tuple[Step, Type]]:
        """Of an array or a standard container."""
        if type_.kind is Kind.ARRAY:
            return [(Step.EACH, type_.target)] if type_.size > 0 else []
        if native_form(type_) is Form.REFERENCE_WRAPPER:
            return [(Step.FIELD, type_.type_arguments[0].pointer())]
        if deletes_plainly(type_):
            return [(Step.TARGET, target)] if (target := type_.type_arguments[0]).kind is Kind.RECORD else []
        match found := self._types.container(type_) if is_standard(type_) else None:
            case Map(parts=(key, value)):
                return [(Step.KEYS, key), (Step.VALUES, value)]
            case Tuple(parts=(first, second)) if type_.template == PAIR:
                return [(Step.FIRST, first), (Step.SECOND, second)]
            case Optional():
                return [(Step.TARGET, found.element)]
            case Set() | Sequence() if found.kind.each or not found.kind.at:  # a queue has no iterators
                return [(Step.EACH, found.element)]
        return []

    def can_name(self, type_: Type) -> bool:
        """Whether generated code may spell it."""
        for part in type_.parts():
            outer: Type | None = part if part.kind in (Kind.RECORD, Kind.ENUM) and not is_standard(part) else None
            while outer:
                name = self._compiler.name_of(outer.plain)
                if name.access is not Access.PUBLIC or not name.name.isidentifier():
                    return False
                outer = name.outer
        return not any(word in type_.bare for word in ("(anonymous", "(unnamed", "(lambda"))


def _in(field: Field, held_in: HeldIn) -> Held | None:
    held = held_in(field.type)
    return held if field.is_reachable or not held else Held(field.type, End.UNSEEN)


def _revealed(found: Concealed) -> tuple[Step, int, Held]:
    """A container is walked as one of the same layout, whose entries are mere bytes."""
    if not found.parts:
        return Step.FIELD, found.offset, Held(VOID, End.FUNCTION if found.template == "function" else End.SHARE)
    inner = Held(VOID, parts=tuple(map(_revealed, found.parts)))
    step = Step.TARGET if found.template == "unique_ptr" else Step.EACH
    stand_in = StandIn(found.template, found.entry_size, found.entry_align)
    return Step.FIELD, found.offset, Held(VOID, parts=((step, 0, inner),), stand_in=stand_in)


def _needs_walk(held: Held) -> bool:
    """Whether it has a pointer to an object or to text at no fixed offset."""
    return any(
        _needs_walk(part) if step is Step.FIELD else step is not Step.LOCKED and any(map(_is_followed, part.ends()))
        for step, _, part in held.parts
    )


def _is_followed(end: Held) -> bool:
    return end.end is End.VIEW or (
        end.end is End.POINTER and (end.type.target.kind is Kind.RECORD or is_narrow_text(end.type))
    )


def _pointees(held: Held, *, counts: bool) -> Iterator[Type]:
    """Of all its pointers if it `counts`, and else of those in containers."""
    if held.end is End.POINTER and counts:
        yield held.type.target.plain
    for step, _, part in held.parts:
        yield from _pointees(part, counts=counts or step in LOOPS)
