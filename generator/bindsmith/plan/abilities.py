"""What can be done with an object of a class: traits first, then a probe of every yes that they may get wrong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bindsmith.errors import UserError
from bindsmith.model.declarations import Access, Traits
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment, thunk
from bindsmith.plan.hierarchy import ancestors, is_standard
from bindsmith.plan.strings import owns_text
from bindsmith.preset.schema import Count

_OPERATIONS = {
    "destructible": "bs::destruct<{0}>(place);",
    "deletable": "bs::destroy<{0}>(place);",
    "default_constructible": "::new (place) {0}();",
    "copy_constructible": "bs::copy<{0}>(place, place);",
    "move_constructible": "bs::move<{0}>(place, place);",
    "copy_assignable": "bs::assign<{0}>(place, place);",
}


@dataclass(frozen=True)
class Abilities:
    destructible: bool = False
    default_constructible: bool = False
    copyable: bool = False
    movable: bool = False
    assignable: bool = False
    trivial: bool = False  # its bytes may be copied
    plain_data: bool = False
    counted: Count | None = None
    own_allocation: bool = False
    deletable: bool = False

    @property
    def made_in_place(self) -> bool:
        """Whether the runtime may supply its memory."""
        return self.destructible and not self.counted and not self.own_allocation


class AbilityFinder:
    def __init__(self, context: Context) -> None:
        self._context, self._compiler = context, context.compiler
        self._found: dict[Type, Abilities] = {}
        counted = context.project.preset.counted
        self._counted: dict[Type, Count] = {}
        for name, type_ in zip(counted, self._compiler.resolve_types(list(counted), suggest=True), strict=True):
            if isinstance(type_, str):
                raise UserError(type_, where=context.project.where("counted", name), fix="name a class of the headers")
            self._counted[type_] = counted[name]

    def of(self, type_: Type) -> Abilities:
        if type_.kind is not Kind.RECORD:
            return Abilities(True, True, True, True, not type_.const, True, self._is_plain(type_))
        if type_.plain not in self._found:
            self.prepare([type_])
        return self._found[type_.plain]

    def prepare(self, types: Iterable[Type]) -> None:
        new = [
            type_
            for type_ in dict.fromkeys(t.plain for t in types if t.kind is Kind.RECORD)
            if type_ not in self._found
        ]
        self._compiler.prepare(new)
        probes = {type_: dict(self._probes(type_)) for type_ in new}
        failed = self._context.probe([list(fragments.values()) for fragments in probes.values()])
        for type_ in new:
            traits = self._compiler.traits(type_)
            able = {name for name in _OPERATIONS if _claims(traits, name) and probes[type_].get(name) not in failed}
            self._found[type_] = self._conclude(type_, able) if self._compiler.layout(type_).complete else Abilities()

    def _probes(self, type_: Type) -> Iterator[tuple[str, Fragment]]:
        traits = self._compiler.traits(type_)
        for name, statement in _OPERATIONS.items():
            if (
                _claims(traits, name)
                and not owns_text(type_)
                and (not traits.trivially_copyable or name in ("default_constructible", "deletable"))
            ):
                identifier = self._context.identifiers.of(name, type_)
                yield name, thunk(identifier, type_.display, [statement.format(type_.bare), "return nullptr;"], ())

    def _conclude(self, type_: Type, able: set[str]) -> Abilities:
        traits, family = self._compiler.traits(type_), list(ancestors(self._compiler, type_))
        if self._frees_twice(type_):
            able -= {"copy_constructible", "move_constructible", "copy_assignable"}
        if not traits.has_virtual_table:
            able &= {"destructible", "deletable", "copy_assignable"}
        allocates = any(self._compiler.layout(base).allocates for base in family)
        copyable = "copy_constructible" in able
        return Abilities(
            destructible="destructible" in able,
            default_constructible="default_constructible" in able,
            copyable=copyable,
            movable="move_constructible" in able,
            assignable="copy_assignable" in able,
            trivial=traits.trivially_copyable and copyable and not allocates,
            plain_data=copyable
            and (traits.trivially_copyable or "default_constructible" in able)
            and self._is_plain(type_),
            counted=next((self._counted[base] for base in family if base in self._counted), None),
            own_allocation=allocates,
            deletable="deletable" in able,
        )

    def _frees_twice(self, type_: Type, seen: frozenset[Type] = frozenset()) -> bool:
        """An implicit copy of a class that frees its raw pointers compiles, and crashes later."""
        while type_.kind is Kind.ARRAY:
            type_ = type_.target
        if type_.kind is not Kind.RECORD or type_ in seen:
            return False
        held = self._context.containers.held_types(type_.plain)
        if held is not None or is_standard(type_):
            by_value = () if self._context.containers.is_view(type_.plain) else held or ()
            return any(self._frees_twice(part, seen | {type_}) for part in by_value)
        layout = self._compiler.layout(type_)
        if layout.user_copy:
            return False
        if layout.user_destructor and any(_is_raw_pointer(field.type) for field in layout.fields):
            return True
        parts = (*(base.type for base in layout.bases), *(field.type for field in layout.fields))
        return any(self._frees_twice(part, seen | {type_}) for part in parts)

    def _is_plain(self, type_: Type, seen: frozenset[Type] = frozenset()) -> bool:
        if type_.kind is Kind.ARRAY:
            return self._is_plain(type_.target, seen)
        if type_.kind is not Kind.RECORD:
            return type_.kind in NUMBERS or type_.kind is Kind.ENUM
        if owns_text(type_) or type_ in seen:
            return True
        seen |= {type_}
        if (held := self._context.containers.held_types(type_.plain)) is not None:
            return not self._context.containers.is_view(type_.plain) and all(
                self._is_plain(part, seen) for part in held
            )
        layout = self._compiler.layout(type_)
        parts = [(part.access, part.type) for part in layout.bases] + [
            (part.access, part.type) for part in layout.fields
        ]
        return (
            layout.complete
            and not is_standard(type_)
            and all(access is Access.PUBLIC and self._is_plain(part, seen) for access, part in parts)
        )


def _claims(traits: Traits, operation: str) -> bool:
    return traits.destructible if operation == "deletable" else bool(getattr(traits, operation))


def _is_raw_pointer(type_: Type) -> bool:
    return _is_raw_pointer(type_.target) if type_.kind is Kind.ARRAY else type_.kind is Kind.POINTER
