"""What a container's kind, or the names of an ordinary class's members, add to its class, as data."""

from dataclasses import dataclass
from enum import Enum, auto

from bindsmith.facts.shapes import Container, Feature, Operation
from bindsmith.infer.ranges import FieldStore, OwnStore
from bindsmith.model.types import Type
from bindsmith.plan.containers.methods import Method
from bindsmith.plan.flags import ContainerFlag
from bindsmith.plan.hints import Hint
from bindsmith.plan.values.conversions import Element, ElementFunction, Outgoing, binds_of


@dataclass(frozen=True)
class Table:
    """Of a class of a listed kind."""

    container: Container
    elements: tuple[Element, ...]
    operations: tuple[Operation, ...]
    features: Feature
    flags: ContainerFlag
    methods: tuple[Method, ...]
    comments: tuple[tuple[str, str], ...]  # from the header, by method
    is_unnamed: bool
    base: Hint | None
    given: tuple[Hint, ...]  # for each element
    taken: tuple[Hint, ...]

    @property
    def binds(self) -> tuple[Type, ...]:
        return binds_of(self.elements)


class Measure(Enum):
    SIZE = auto()
    DATA_AND_SIZE = auto()
    DISTANCE = auto()  # between its iterators


@dataclass(frozen=True)
class Span:
    type: Type
    measure: Measure
    size: str = "size"  # the method


@dataclass(frozen=True)
class ByIndex:
    """Reaches an item from `begin()`."""

    type: Type
    item: Type


@dataclass(frozen=True)
class Walker:
    """Reaches the items with an iterator."""

    type: Type
    given: Outgoing
    # For items that are references: one inside the iterator itself, and one of a read-only range.
    others: tuple[Outgoing, Outgoing] | None


@dataclass(frozen=True)
class RangeTable:
    """Of an ordinary class."""

    type: Type
    span: Span | None
    items: ByIndex | Walker | None
    item_hint: Hint | None
    element: Element | None
    is_constant: bool
    stores: tuple[FieldStore | OwnStore, ...]

    @property
    def has_length(self) -> bool:
        return self.span is not None and self.span.measure is not Measure.DISTANCE

    @property
    def exports(self) -> bool:
        return bool(self.element and self.span and self.span.measure is Measure.DATA_AND_SIZE)

    @property
    def binds(self) -> tuple[Type, ...]:
        walked = [*(self.items.others or ()), self.items.given] if isinstance(self.items, Walker) else []
        return binds_of([self.element, *walked])


@dataclass(frozen=True)
class KindOperation:
    container: Container
    operation: Operation


@dataclass(frozen=True)
class ElementPart:
    element: Element
    function: ElementFunction


# Each is tried alone, and left out if it does not compile.
ProtocolPart = Element | ElementPart | KindOperation | Span | ByIndex | Walker | FieldStore | OwnStore
