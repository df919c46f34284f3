"""What an object can point at, read from its fields."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from bindsmith.facts.compiler import Compiler
from bindsmith.facts.forms import ATOMIC, FUTURES, THREADS, WEAK, Form, is_standard
from bindsmith.facts.types import Types
from bindsmith.model.bodies import Destructor
from bindsmith.model.declarations import Field
from bindsmith.model.graph import FixedPoint
from bindsmith.model.types import NUMBERS, VOID, Kind, Type

_ERASERS = (
    "std::function",
    "std::move_only_function",
    "std::coroutine_handle",
    "std::packaged_task",
    *FUTURES,
)
_STREAM_BUFFER = "std::basic_streambuf"
_BARE_STREAMS = ("std::basic_istream", "std::basic_ostream", "std::basic_iostream")  # with no buffer of their own


class Holding(Enum):
    """What a class does with a field, beyond what the field's type says."""

    AS_DECLARED = auto()
    OWNS_BYTES = auto()  # the pointer is to memory that it frees
    OWNS_ELEMENTS = auto()  # the pointer is to its elements, as a vector's is


@dataclass(frozen=True)
class FieldPath:
    """From the outermost class that declares a field on the way."""

    owner: Type | None = None
    names: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join((self.owner.display, *self.names)) if self.owner else ""


@dataclass(frozen=True)
class Place:
    """Somewhere in an object that can hold the address of a `target`."""

    target: Type
    fixed: bool = False  # only a constructor can set it
    mutable: bool = False  # a const method can set it
    owned: bool = False  # its holder's destructor probably frees the target
    field: FieldPath | None = FieldPath()  # None where there are several, as in an array


Places = frozenset[Place]
PlacesOf = Callable[[Type], Places]


class Pointers:
    def __init__(self, compiler: Compiler, types: Types, holding: Callable[[Type, Field], Holding]) -> None:
        self._compiler, self._types, self._holding = compiler, types, holding
        self.places = FixedPoint(self._step_places, Places())
        # Whether a value that is made from Python objects may point into them.
        self.points_elsewhere = FixedPoint(self._step_points_elsewhere, False)
        self._owned_classes = FixedPoint(self._step_owned_classes, frozenset[Type]())
        self._pieces = FixedPoint(self._step_pieces, frozenset[Type]())
        self._may_delete = FixedPoint(self._step_may_delete, False)

    def could_own(self, holder: Type, target: Type) -> bool:
        """Whether it has a smart pointer, at any depth, that could take over such an object."""
        return any(self._types.derives(target, owned) for owned in self._owned_classes(holder))

    def may_delete_children(self, holder: Type) -> bool:
        """Whether destroying it may delete objects that point back at it."""
        if not self._types.is_class(holder):
            return False
        return self._may_delete(holder) or any(self.places_for(each, holder) for each in self._owned_classes(holder))

    def _step_may_delete(self, type_: Type, may_delete: Callable[[Type], bool]) -> bool:
        if not self._types.is_class(type_) or is_standard(type_) or not self.places(type_):
            return False
        is_written = self._compiler.layout(type_).user_destructor
        if is_written and self._compiler.destructor(type_) in (Destructor.DELETES, Destructor.UNSEEN):
            return True
        return any(map(may_delete, self._types.subobjects(type_)))

    def holds_pointers(self, type_: Type) -> bool:
        """Whether a value of it is a view, a handle or an iterator."""
        return any(not place.owned for place in self.places(type_))

    def borrows(self, type_: Type) -> bool:
        """Whether an argument of this type points into Python objects that nothing else need keep."""
        return self._types.form(type_) not in (Form.SMART_POINTER, Form.CASTER) and self.points_elsewhere(type_)

    def places_for(self, holder: Type, target: Type, *, constructing: bool = False) -> list[Place]:
        found = (place for place in self.places(holder) if constructing or not place.fixed)
        return [place for place in found if self._can_point(place.target, target)]

    def could_point_into(self, holder: Type, whole: Type) -> bool:
        """Whether it has a const pointer to what is a member of such an object, an element, or a string's text."""
        targets = {place.target.plain for place in self.places(holder) if place.target.const and not place.owned}
        return bool(targets) and not targets.isdisjoint(self._pieces(whole) - {whole.plain})

    def contains(self, whole: Type, target: Type) -> bool:
        """Whether such an object may be it, a member of it or an element, at any depth."""
        pieces = (piece.plain for piece in self._pieces(whole) if piece.kind is Kind.RECORD)
        return any(self._types.derives(piece, target) for piece in pieces)

    def _step_pieces(self, type_: Type, pieces_of: Callable[[Type], frozenset[Type]]) -> frozenset[Type]:
        parts = [type_.type_arguments[0]] if self._types.form(type_) is Form.STRING else self._parts(type_)
        return frozenset({type_}).union(*map(pieces_of, parts))

    def _parts(self, type_: Type) -> list[Type]:
        """Its elements, or its bases and fields."""
        if container := self._types.container(type_):
            return list(container.parts) if container.holds_parts else []
        if self._has_fields(type_):
            return self._types.subobjects(type_)
        return [type_.target] if type_.kind is Kind.ARRAY else []

    def is_list_node(self, type_: Type) -> bool:
        return type_.kind is Kind.RECORD and bool(self.places_for(type_, type_))

    def has_hidden_state(self, holder: Type) -> bool:
        """Its fields do not show what it stores: it is an interface, or has a pimpl, `void *` or `std::function`."""
        traits = self._compiler.traits(holder)
        if traits.abstract or (traits.polymorphic and not self._types.subobjects(holder)):
            return True
        return any(place.target.kind is Kind.VOID or self._is_incomplete(place.target) for place in self.places(holder))

    def _is_incomplete(self, type_: Type) -> bool:
        return type_.kind is Kind.RECORD and not self._compiler.layout(type_).complete

    def _can_point(self, pointee: Type, target: Type) -> bool:
        if target.kind is Kind.VOID and pointee.kind in NUMBERS:
            return pointee.const or not target.const
        if pointee.template == _STREAM_BUFFER and self._types.form(target) is Form.STREAM:
            return True
        if pointee.kind is not Kind.RECORD or target.kind is not Kind.RECORD:
            return pointee.plain == target.plain and (pointee.const or not target.const)
        return self._types.derives(target, pointee) or self._types.derives(pointee, target)

    def _step_points_elsewhere(self, type_: Type, points_elsewhere: Callable[[Type], bool]) -> bool:
        if type_.kind is Kind.ARRAY:
            return points_elsewhere(type_.target)
        if container := self._types.container(type_):
            return any(map(points_elsewhere, container.parts)) if container.holds_parts else container.is_view
        return type_.kind is Kind.POINTER or type_.is_reference or self.holds_pointers(type_)

    def _step_owned_classes(self, type_: Type, owned_by: Callable[[Type], frozenset[Type]]) -> frozenset[Type]:
        if self._types.form(type_) is Form.SMART_POINTER and type_.template != WEAK:
            target = type_.type_arguments[0].plain
            return owned_by(target) | {target} if target.kind is Kind.RECORD else frozenset()
        return frozenset[Type]().union(*map(owned_by, self._parts(type_)))

    def _step_places(self, type_: Type, places_of: PlacesOf) -> Places:
        def in_others(part: Type) -> Places:
            """A node of a list or a tree is not charged with what the other nodes point at."""
            return Places() if part.plain == type_ else places_of(part)

        found = self._in_fields(type_, in_others) if self._has_fields(type_) else self._in_value(type_, in_others)
        return _merged(found)

    def _has_fields(self, type_: Type) -> bool:
        """The standard library's pointers are to its own memory, except those of its iterators."""
        return self._types.is_class(type_) and (not is_standard(type_) or "iterator" in type_.template)

    def _in_fields(self, record: Type, places_of: PlacesOf) -> Iterator[Place]:
        layout = self._compiler.layout(record)
        for base in layout.bases:
            yield from self._in_value(base.type, places_of)
        for field in layout.fields:
            holding = self._holding(record, field)
            if holding is Holding.OWNS_ELEMENTS:
                yield from _several(self._in_value(field.type.target, places_of))
            elif holding is Holding.OWNS_BYTES:
                yield Place(field.type.target, owned=True, field=FieldPath(record, (field.name,)))
            else:
                for place in self._in_value(field.type, places_of):
                    path = place.field and FieldPath(record, (field.name, *place.field.names))
                    yield replace(place, mutable=place.mutable or field.mutable, field=path)

    def _in_value(self, type_: Type, places_of: PlacesOf) -> Iterator[Place]:
        """Looks through the types that only wrap others, down to the next classes."""
        form = self._types.form(type_)
        if type_.kind is Kind.POINTER or type_.is_reference:
            if type_.target.kind is Kind.POINTER:
                yield Place(type_.target.target, field=None)
            yield Place(type_.target, fixed=type_.is_reference or type_.const)
        elif form is Form.ARRAY:
            yield from _several(self._in_value(type_.target, places_of))
        elif form is Form.STRING_VIEW:
            yield Place(type_.type_arguments[0].with_const(True))
        elif form is Form.REFERENCE_WRAPPER:
            yield Place(type_.type_arguments[0])
        elif form is Form.SMART_POINTER and type_.template != WEAK:
            if self._is_incomplete(target := type_.type_arguments[0]):
                yield Place(target, fixed=True, owned=True)
            yield from _several(self._in_value(target, places_of))
        elif form is Form.CONTAINER and (container := self._types.container(type_)):
            for part in container.parts:
                if container.is_view:
                    yield Place(part.with_const(True))
                # A kind may have itself for its element, as a JSON value does.
                inner = self._in_value(part, places_of) if part in type_.parts() and part != type_ else places_of(part)
                yield from _several(replace(place, fixed=False) for place in inner)
        elif type_.template in _ERASERS or type_.bare in ("::std::any", *THREADS):
            yield Place(VOID, owned=True, field=None)
        elif type_.template in _BARE_STREAMS:
            yield Place(type_.plain, field=None)
        elif type_.template == ATOMIC:
            yield from self._in_value(type_.type_arguments[0], places_of)
        elif self._has_fields(type_):
            yield from places_of(type_)


def _several(places: Iterable[Place]) -> Iterator[Place]:
    return (replace(place, field=None) for place in places)


def _merged(places: Iterable[Place]) -> Places:
    """Places that differ only in their fields become one, so that their number does not grow with the paths."""
    merged: dict[tuple[object, ...], Place] = {}
    for place in places:
        key = place.target, place.fixed, place.mutable, place.owned
        merged[key] = place if merged.get(key, place) == place else replace(place, field=None)
    return Places(merged.values())
