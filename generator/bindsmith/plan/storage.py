"""What an object of a class can point to, read from its fields."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.hierarchy import derives, is_standard
from bindsmith.plan.strings import is_text_view, owns_text

_OWNERS = ("std::unique_ptr", "std::shared_ptr")


@dataclass(frozen=True)
class Pointee:
    type: Type
    field: str  # the path to it, from the outermost class that declares a field of it
    many: bool = False  # it is in an array or a container
    fixed: bool = False  # only a constructor can set it
    mutable: bool = False  # a const method can set it
    owned: bool = False  # its holder's destructor probably frees it


class Storage:
    def __init__(self, context: Context) -> None:
        self._context, self._compiler = context, context.compiler
        self.pointees = cache(self._pointees)

    def holds_pointers(self, type_: Type) -> bool:
        """Whether a value of it is a view, a handle or an iterator."""
        return any(not pointee.owned for pointee in self.pointees(type_.plain))

    def places_for(self, holder: Type, target: Type, *, constructing: bool) -> list[Pointee]:
        """The fields of `holder` that can point to a `target`."""
        found = self.pointees(holder.plain)
        return [place for place in found if (constructing or not place.fixed) and self._can_point(place.type, target)]

    def is_hidden(self, holder: Type) -> bool:
        """An interface or a pimpl: its fields do not show what it stores."""
        traits = self._compiler.traits(holder)
        if traits.abstract or (
            traits.polymorphic and not self._compiler.layout(holder).fields and not self._compiler.layout(holder).bases
        ):
            return True
        return any(
            pointee.type.kind is Kind.RECORD and not self._compiler.layout(pointee.type).complete
            for pointee in self.pointees(holder.plain)
        )

    def is_list_node(self, type_: Type) -> bool:
        return type_.kind is Kind.RECORD and bool(self.places_for(type_, type_, constructing=False))

    def _can_point(self, pointee: Type, target: Type) -> bool:
        if pointee.kind is not Kind.RECORD or target.kind is not Kind.RECORD:
            return pointee.plain == target.plain and (pointee.const or not target.const)
        return derives(self._compiler, target, pointee) or derives(self._compiler, pointee, target)

    def _pointees(self, type_: Type) -> tuple[Pointee, ...]:
        return tuple(dict.fromkeys(self._walk(type_, "", frozenset())))

    def _walk(self, type_: Type, field: str, seen: frozenset[Type]) -> Iterator[Pointee]:
        if type_.kind is Kind.POINTER or type_.is_reference:
            if type_.target.kind is Kind.POINTER:  # an array of pointers
                yield Pointee(type_.target.target, field, many=True)
            if type_.target.kind is not Kind.FUNCTION:
                yield Pointee(type_.target, field, fixed=type_.is_reference or type_.const)
        elif type_.kind is Kind.ARRAY:
            yield from (replace(found, many=True) for found in self._walk(type_.target, field, seen))
        elif type_.kind is Kind.RECORD and type_.plain not in seen and not owns_text(type_):
            yield from self._walk_class(type_.plain, field, seen | {type_.plain})

    def _walk_class(self, type_: Type, field: str, seen: frozenset[Type]) -> Iterator[Pointee]:
        containers = self._context.containers
        held = containers.held_types(type_)
        if self._context.registry.has_caster(type_):
            return
        if is_text_view(type_):
            yield Pointee(type_.type_arguments[0].with_const(True), field)
        elif type_.template == "std::reference_wrapper":
            yield Pointee(type_.type_arguments[0], field)
        elif type_.template == "std::atomic":
            yield from self._walk(type_.type_arguments[0], field, seen)
        elif type_.template in _OWNERS:
            target = type_.type_arguments[0]
            if target.kind is Kind.RECORD and not self._compiler.layout(target).complete:
                yield Pointee(target, field, fixed=True, owned=True)
            yield from (replace(found, many=True) for found in self._walk(target, field, seen))
        elif held is not None:
            for element in held:
                if containers.is_view(type_):
                    yield Pointee(element.with_const(True), field)
                yield from (replace(found, many=True, fixed=False) for found in self._walk(element, field, seen))
        elif not is_standard(type_) or "iterator" in type_.template:
            yield from self._walk_fields(type_, field, seen)

    def _walk_fields(self, type_: Type, field: str, seen: frozenset[Type]) -> Iterator[Pointee]:
        layout = self._compiler.layout(type_)
        for base in layout.bases:
            yield from self._walk(base.type, field, seen)
        frees = layout.user_destructor and not any("own" in member.name.lower() for member in layout.fields)
        for member in layout.fields:
            path = f"{field or type_.display}.{member.name}"
            target = member.type.target if member.type.kind is Kind.POINTER else None
            if frees and target and not target.const and target in type_.type_arguments and self._is_sized(type_):
                # A container of the library's own counts by its element type, as the standard ones do.
                yield from (replace(found, many=True) for found in self._walk(target, path, seen))
            elif frees and target and not target.const and (target.kind in NUMBERS or target.kind is Kind.VOID):
                yield Pointee(target, path, owned=True)
            else:
                found = self._walk(member.type, path, seen)
                yield from (replace(place, mutable=True) for place in found) if member.mutable else found

    def _is_sized(self, type_: Type) -> bool:
        return any(
            function.name.lower() in ("size", "length", "count") for function in self._compiler.members(type_).functions
        )
