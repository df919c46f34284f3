"""Where an object holds callables, shares and pointers, so that the runtime can look at them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from bindsmith.facts.compiler import Compiler
from bindsmith.facts.forms import FUNCTION, SHARED, UNIQUE, Form, deletes_plainly, is_standard, native_form
from bindsmith.facts.members import Classes
from bindsmith.facts.pointers import Pointers
from bindsmith.facts.types import Types
from bindsmith.model.declarations import Access, Field
from bindsmith.model.types import NUMBERS, Kind, Type

_DEEPEST = 5  # which also ends the walk of a class that holds itself
_MOST_ENDS = 64  # in one field, so that code does not grow with the paths through the type graph
_SETS = ("set", "multiset", "unordered_set", "unordered_multiset")
_SEQUENCES = frozenset(f"std::{name}" for name in ("array", "deque", "forward_list", "list", "vector", *_SETS))
_MAPS = frozenset(f"std::{name.replace('set', 'map')}" for name in _SETS)
_FOR_THREADS = ("mutex", "Mutex", "thread", "condition_variable")


class Step(Enum):
    """From a value to one inside it."""

    FIELD = auto()
    EACH = auto()
    KEYS = auto()
    VALUES = auto()
    FIRST = auto()
    SECOND = auto()
    TARGET = auto()  # of a unique_ptr or an optional


class End(Enum):
    FUNCTION = auto()
    SHARE = auto()  # a shared_ptr that may own a Python subclass
    POINTER = auto()
    UNSEEN = auto()  # something that may hold any of those


@dataclass(frozen=True)
class Held:
    """A value that is, or leads to, some End."""

    type: Type
    end: End | None = None
    parts: tuple[tuple[Step, int, "Held"], ...] = ()  # each with a field's offset

    def ends(self) -> Iterator["Held"]:
        yield from [self] if self.end else (found for _, _, part in self.parts for found in part.ends())

    def only(self, wanted: frozenset[End]) -> "Held | None":
        parts = tuple((step, offset, left) for step, offset, part in self.parts if (left := part.only(wanted)))
        return Held(self.type, self.end, parts) if parts or self.end in wanted else None


@dataclass(frozen=True)
class Inventory:
    size: int  # of the class, as the parser laid it out
    layers: tuple[Held, ...]  # the fields that the class and each of its bases declare
    holds_python: bool
    listed: tuple[Type, ...]  # the classes that it has containers of pointers to, and can point at from nowhere unseen


LOOPS = frozenset({Step.EACH, Step.KEYS, Step.VALUES})
PYTHON_ENDS = frozenset({End.FUNCTION, End.SHARE})


class Holdings:
    def __init__(self, compiler: Compiler, types: Types, classes: Classes, pointers: Pointers) -> None:
        self._compiler, self._types, self._classes, self._pointers = compiler, types, classes, pointers
        self._held = cache(self._bounded)

    def inventory(self, type_: Type) -> Inventory | None:
        if not self._types.is_class(type_) or is_standard(type_):
            return None
        layers = [self._layer(type_, base) for base in self._types.ancestors(type_)]
        whole = Held(type_, parts=tuple((Step.FIELD, 0, layer) for layer in layers if layer))
        ends = list(whole.ends())
        is_in_sight = all(found.end is End.POINTER for found in ends)
        targets = {found.type.target.plain for found in ends} if is_in_sight else set()
        in_containers = dict.fromkeys(_in_containers(whole)) if is_in_sight else {}
        listed = tuple(each for each in in_containers if self._is_listed(type_, each, targets))
        holds_python = any(found.end in PYTHON_ENDS for found in ends)
        return Inventory(self._compiler.layout(type_).size, tuple(filter(None, layers)), holds_python, listed)

    def _layer(self, derived: Type, base: Type) -> Held | None:
        own = None if base.template == "std::enable_shared_from_this" else self._in_fields(base, 0)
        is_reached = base == derived or (
            base in self._types.ancestors(derived, public=True)
            and self._classes.is_unambiguous_base(derived, base)
            and self._can_name(base)
        )
        return own if not own or (is_reached and not is_standard(base)) else Held(base, End.UNSEEN)

    def _is_listed(self, holder: Type, element: Type, targets: set[Type]) -> bool:
        compiler, pointers = self._compiler, self._pointers
        if not (self._types.is_class(element) and compiler.layout(element).complete and self._can_name(element)):
            return False

        def could_hold_it(other: Type) -> bool:
            if other.kind is not Kind.RECORD:
                return other.kind not in (*NUMBERS, Kind.ENUM, Kind.FUNCTION)
            if not compiler.layout(other).complete or (other != element and self._is_polymorphic(other)):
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

    def _bounded(self, type_: Type, depth: int) -> Held | None:
        held = self._find_held(type_, depth)
        return Held(type_, End.UNSEEN) if held and len(list(held.ends())) > _MOST_ENDS else held

    def _find_held(self, type_: Type, depth: int) -> Held | None:
        if type_.kind in (*NUMBERS, Kind.ENUM) or native_form(type_) is Form.STRING:
            return None
        if type_.kind is Kind.POINTER:
            return Held(type_, End.POINTER)
        if type_.template == FUNCTION:
            return Held(type_, End.FUNCTION)
        if type_.template == SHARED and self._is_polymorphic(type_.type_arguments[0]):
            return Held(type_, End.SHARE)
        if depth < _DEEPEST and (steps := _steps_into(type_)):
            parts = tuple((step, 0, held) for step, part in steps if (held := self._held(part.plain, depth + 1)))
            if not parts or self._can_name(type_):
                return Held(type_, parts=parts) if parts else None
        elif depth < _DEEPEST and self._types.is_class(type_) and not is_standard(type_):
            if self._compiler.layout(type_).complete:
                own = self._in_fields(type_, depth)
                is_inherited = any(self._in_fields(base, depth) for base in self._types.ancestors(type_)[1:])
                if not (is_inherited or self._is_polymorphic(type_)):
                    return own
                return Held(type_, parts=((Step.FIELD, 0, Held(type_, End.UNSEEN)), *(own.parts if own else ())))
        return Held(type_, End.UNSEEN)

    def _in_fields(self, record: Type, depth: int) -> Held | None:
        fields = self._compiler.layout(record).fields
        if any(field.type.bare.endswith(_FOR_THREADS) for field in fields):
            return Held(record, parts=((Step.FIELD, 0, Held(record, End.UNSEEN)),))  # a thread may be changing it
        parts = tuple((Step.FIELD, field.offset or 0, held) for field in fields if (held := self._in(field, depth)))
        return Held(record, parts=parts) if parts else None

    def _in(self, field: Field, depth: int) -> Held | None:
        held = self._held(field.type.plain, depth + 1)
        is_reached = field.offset is not None and not (field.in_union or field.packed)
        return held if is_reached or not held else Held(field.type, End.UNSEEN)

    def _is_polymorphic(self, type_: Type) -> bool:
        """Its traits would cost a parse."""
        family = self._types.ancestors(type_) if self._types.is_class(type_) else ()
        return any(self._compiler.layout(base).has_virtuals for base in family)

    def _can_name(self, type_: Type) -> bool:
        """Whether generated code may spell it."""
        for part in type_.parts():
            outer: Type | None = part if part.kind in (Kind.RECORD, Kind.ENUM) and not is_standard(part) else None
            while outer:
                name = self._compiler.name_of(outer.plain)
                if name.access is not Access.PUBLIC or not name.name.isidentifier():
                    return False
                outer = name.outer
        return not any(word in type_.bare for word in ("(anonymous", "(unnamed", "(lambda"))


def _steps_into(type_: Type) -> list[tuple[Step, Type]]:
    """Of an array or a standard container."""
    arguments = type_.type_arguments if type_.kind is Kind.RECORD else ()
    if type_.kind is Kind.ARRAY and type_.size > 0:
        return [(Step.EACH, type_.target)]
    if type_.template in _SEQUENCES:
        return [(Step.EACH, arguments[0])]
    if type_.template in _MAPS:
        return [(Step.KEYS, arguments[0]), (Step.VALUES, arguments[1])]
    if type_.template == "std::pair":
        return [(Step.FIRST, arguments[0]), (Step.SECOND, arguments[1])]
    is_unique = type_.template == UNIQUE and deletes_plainly(type_) and arguments[0].kind is Kind.RECORD
    return [(Step.TARGET, arguments[0])] if is_unique or type_.template == "std::optional" else []


def _in_containers(held: Held, *, is_inside: bool = False) -> Iterator[Type]:
    if held.end is End.POINTER and is_inside:
        yield held.type.target.plain
    for step, _, part in held.parts:
        yield from _in_containers(part, is_inside=is_inside or step in LOOPS)
