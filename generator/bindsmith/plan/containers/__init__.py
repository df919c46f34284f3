"""Everything that holds other things. What each template is comes from presets/containers/ and the preset."""

from collections.abc import Sequence

from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Protocols
from bindsmith.plan.containers import code
from bindsmith.plan.containers.arguments import Arguments, changing
from bindsmith.plan.containers.catalog import COLLECTION_SHAPES
from bindsmith.plan.containers.composites import COMPOSITE_SHAPES, Composites
from bindsmith.plan.containers.elements import Elements, Works
from bindsmith.plan.containers.members import Adjuster, MemberAdjustment, resize_guard
from bindsmith.plan.containers.operations import report_mistakes
from bindsmith.plan.containers.ranges import Range, find_ranges, range_protocols
from bindsmith.plan.containers.results import Results
from bindsmith.plan.containers.scalars import Scalars
from bindsmith.plan.containers.tables import Table
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.skips import Unbindable

__all__ = ["Containers", "MemberAdjustment"]


class Containers:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._tools = tools = Toolkit(context)
        self._find = tools.catalog.find
        self._arguments, self._results = Arguments(tools), Results(tools)
        self._composites, self._scalars = Composites(tools), Scalars(tools)
        self._elements = Elements(tools, self._arguments)
        self._ranges: dict[Type, Range] = {}
        self._failed: set[Fragment] = set()
        self._adjusters: dict[Type, Adjuster] = {}

    def kind_of(self, type_: Type) -> str | None:
        return container.name if (container := self._find(type_)) else None

    def held_types(self, type_: Type) -> tuple[Type, ...] | None:
        return container.parts if (container := self._find(type_)) else None

    def is_view(self, type_: Type) -> bool:
        return bool((container := self._find(type_)) and container.shape == "view")

    def incoming(self, type_: Type) -> Incoming | None:
        if not (container := self._find(type_)):
            return None
        if container.shape in COLLECTION_SHAPES:
            return self._arguments.incoming(container)
        return (self._composites if container.shape in COMPOSITE_SHAPES else self._scalars).incoming(container)

    def changed(self, type_: Type) -> Incoming | None:
        """What a mutable reference binds to; None for the kinds that are plain values."""
        container = self._find(type_)
        if container and container.shape in ("sequence", "set", "map"):
            return changing(self._arguments.incoming(container, "changes"))
        if container and container.shape == "tuple":
            return changing(self._composites.incoming(container, changes=True))
        return None

    def outgoing(self, type_: Type, passing: Passing) -> Outgoing | None:
        if type_.kind is Kind.ARRAY:
            return self._elements.array(type_, passing)
        if type_.kind is Kind.POINTER:
            return None if type_.points_to(Kind.RECORD, Kind.VOID, Kind.FUNCTION) else self._elements.pointer(type_)
        if not (container := self._find(type_)):
            return None
        if container.shape in COLLECTION_SHAPES:
            return self._results.outgoing(container, passing)
        if container.shape in COMPOSITE_SHAPES:
            return self._composites.outgoing(container, passing)
        return self._scalars.outgoing(container)

    def assign_array(self, type_: Type) -> Incoming:
        return self._arguments.assign_array(type_)

    def run(self, element: Type, writable: bool, minimum: int = 0) -> Incoming:
        return self._arguments.run(element.plain, writable, minimum)

    def before_assignment(self, type_: Type) -> MemberAdjustment:
        """For a field of any type, which `@` stands for."""
        if not self._owns_storage(type_):
            return MemberAdjustment()
        return MemberAdjustment(
            prologue=("bs::will_resize(__builtin_addressof(@), sizeof(@));",), needs=(code.CONTAINERS,)
        )

    def prepare(self, types: Sequence[Type]) -> None:
        """Plans once to learn which fragments matter, and has the compiler try them all together."""
        self._ranges |= {
            found.type: found for found in find_ranges(self._tools, [t for t in types if not self._find(t)])
        }
        groups = [group for group in map(self._questions, types) if group]
        errors = self._context.probe(groups) if groups else {}
        self._failed |= errors.keys()
        for container in filter(None, map(self._find, types)) if errors else ():
            report_mistakes(self._tools, container, errors)

    def protocols(self, type_: Type) -> Protocols:
        return self._protocols(type_, self._works, finish=True)

    def adjust(self, type_: Type, function: Function) -> MemberAdjustment | None:
        """For a member of any class."""
        if not (container := self._find(type_)):
            return resize_guard(type_, function) if self._owns_storage(type_) else None
        if type_ not in self._adjusters:
            try:
                served = Table(self._tools, self._arguments, container, self._works).served
            except Unbindable:
                served = []
            self._adjusters[type_] = Adjuster(self._tools, container, served)
        return self._adjusters[type_].adjust(function)

    def _questions(self, type_: Type) -> list[Fragment]:
        asked: list[Fragment] = []

        def assume(fragment: Fragment) -> bool:
            asked.append(fragment)
            return True

        self._protocols(type_, assume, finish=False)
        return asked

    def _works(self, fragment: Fragment) -> bool:
        return fragment not in self._failed

    def _protocols(self, type_: Type, works: Works, finish: bool) -> Protocols:
        if found := self._ranges.get(type_):
            return range_protocols(self._tools, self._elements, found, works)
        if not (container := self._find(type_)):
            return Protocols()
        try:
            table = Table(self._tools, self._arguments, container, works)
            return table.protocols() if finish else Protocols()
        except Unbindable:
            return Protocols()  # its elements have no Python form

    def _owns_storage(self, type_: Type) -> bool:
        """Whether a buffer of it, or of a container among its fields, could outlive a change to it."""
        if type_.kind is not Kind.RECORD:
            return False
        if container := self._find(type_):
            return container.shape in ("sequence", "set", "map") or any(map(self._owns_storage, container.parts))
        if (found := self._ranges.get(type_)) and found.data:
            return True
        layout = self._context.compiler.layout(type_.plain)
        parts = [base.type for base in layout.bases] + [field.type for field in layout.fields]
        return any(map(self._owns_storage, parts))
