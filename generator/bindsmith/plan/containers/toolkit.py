"""What the passes over containers share."""

from bindsmith.model.types import Kind, Type
from bindsmith.plan.containers import code
from bindsmith.plan.containers.catalog import COLLECTION_SHAPES, Catalog, Container
from bindsmith.plan.containers.layouts import Layouts
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.skips import Reason, Unbindable

_GIVERS = {
    Passing.TEMPORARY: "give_moved",
    Passing.COPY: "give_copy",
    Passing.LIVE: "give_borrowed",
    Passing.READONLY: "give_readonly",
}


class Toolkit:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.catalog = Catalog(context)
        self.layouts = Layouts(context, self.catalog)

    def name(self, prefix: str, type_: Type) -> str:
        return self.context.identifiers.of(prefix, type_.plain)

    def is_named(self, type_: Type) -> bool:
        return self.context.registry.is_named(type_.plain)

    def pointer_hint(self, element: str) -> str:
        return f"{self.context.project.preset.module}.cxx.Pointer[{element}]"

    def incoming(self, part: Type) -> Incoming:
        if not part.is_reference:
            return self.context.convert.incoming(part.plain)
        incoming = self.context.convert.incoming(part.target.plain)
        if not incoming.is_object:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"nothing would own the target of {part.display}")
        return Incoming(incoming.row, incoming.expression, incoming.hint, incoming.needs, borrows=True)

    def outgoing(self, part: Type, passing: Passing) -> Outgoing:
        """A part that is const or a reference cannot be given in every way that its holder can."""
        if part.kind is Kind.LVALUE_REFERENCE:
            passing = Passing.LIVE
        value = part.referent
        if value.const and passing is Passing.TEMPORARY:
            passing = Passing.COPY
        elif value.const and passing is Passing.LIVE:
            passing = Passing.COPY if self.is_trivial(value) else Passing.READONLY
        if passing is Passing.COPY and not self.is_copyable(value):
            passing = Passing.READONLY
        return self.context.convert.outgoing(value.plain, passing)

    def as_instance(self, container: Container, passing: Passing, hint: str) -> Outgoing:
        """`hint` stands in for the class of a container that has no name."""
        reference = self.context.registry.want(container.type, unnamed=True)
        return Outgoing(
            f"bs::{_GIVERS[passing]}(call, {reference.row}, bs::pointer_to<{container.type.bare}>($))",
            reference.hint if self.is_named(container.type) else hint,
            (code.COMPOSITES, reference.declaration),
            borrows=passing in (Passing.LIVE, Passing.READONLY) or self.points_elsewhere(container.type),
        )

    def taken_whole(self, container: Container, row: Fragment, make: Fragment, hint: str, rank: int) -> Incoming:
        """A bound instance is used in place, and anything else becomes a temporary."""
        arguments = f"<{container.type.bare}>($, call, {make.name})"
        return Incoming(
            f"&{row.name}",
            f"bs::in_place{arguments}",
            hint,
            (row, make),
            rank,
            is_object=True,
            borrows=self.points_elsewhere(container.type),
            by_value=f"bs::{'copied' if self.is_copyable(container.type) else 'drained'}{arguments}",
        )

    def is_bound_class(self, type_: Type) -> bool:
        """Whether Python sees it as an ordinary class of ours, and not through a conversion."""
        return self.context.convert.is_class(type_.plain)

    def is_copyable(self, type_: Type) -> bool:
        if type_.kind is Kind.ARRAY:
            return self.is_copyable(type_.target)
        if container := self.catalog.find(type_):
            return container.shape in ("view", "pointer") or all(map(self.is_copyable, container.parts))
        return type_.kind is not Kind.RECORD or self.context.abilities.of(type_.plain).copyable

    def is_trivial(self, type_: Type) -> bool:
        if type_.kind is Kind.ARRAY:
            return self.is_trivial(type_.target)
        container = self.catalog.find(type_)
        if container and container.shape in COLLECTION_SHAPES and container.shape != "view" and not container.length:
            return False
        return type_.kind is not Kind.RECORD or self.context.abilities.of(type_.plain).trivial

    def points_elsewhere(self, type_: Type) -> bool:
        """Whether a value that is made from Python objects may point into them."""
        if type_.kind is Kind.ARRAY:
            return self.points_elsewhere(type_.target)
        if container := self.catalog.find(type_):
            if container.shape in ("view", "pointer"):
                return container.shape == "view"
            return any(map(self.points_elsewhere, container.parts))
        if type_.kind is Kind.POINTER or type_.is_reference:
            return True
        return type_.kind is Kind.RECORD and self.context.storage.holds_pointers(type_.plain)


def operand(part: Type, passing: Passing, expression: str) -> str:
    """`expression`, which may be a proxy, as the operand that an outgoing conversion of the part expects."""
    if part.is_reference or part.kind is Kind.ARRAY or passing is Passing.LIVE:
        return expression
    if passing is Passing.TEMPORARY and not part.const:
        return f"bs::Taken<{part.bare}>::from({expression})"
    return f"static_cast<{part.with_const(True).reference().spelling}>({expression})"
