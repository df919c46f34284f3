"""Which classes and enums are bound, and under which Python names."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from bindsmith.errors import UserError
from bindsmith.model.declarations import Access, TypeName
from bindsmith.model.types import Kind, Type
from bindsmith.output import Export
from bindsmith.plan.bindings import Reference
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.hierarchy import is_standard
from bindsmith.plan.names import derived_name, digest, python_name
from bindsmith.plan.scopes import Scopes
from bindsmith.plan.skips import Reason, Unbindable

# Limits on the instantiations that no preset or alias names.
MAX_INSTANTIATIONS = 400
MAX_GENERATIONS = 3  # a member of an instantiation needs another, whose member needs another
MAX_SPELLING = 1000
_LONGEST_LABEL = 200


@dataclass(frozen=True, order=True)
class Distance:
    """How far a type is from what the preset asks for."""

    outside: int = 0  # steps through classes that the preset does not select
    generation: int = 0  # steps through instantiations that nothing names


def _label(type_: Type) -> str:
    return type_.display if len(type_.display) < _LONGEST_LABEL else f"{type_.template}<...>"


class Registry:
    def __init__(self, context: Context, scopes: Scopes, inherited: Mapping[str, Export]) -> None:
        self._context, self._compiler, self._scopes, self._inherited = context, context.compiler, scopes, inherited
        self._references: dict[Type, Reference] = {}
        self._distances: dict[Type, Distance] = {}
        self._named: set[Type] = set()
        self._automatic = 0
        self._asking = Distance()
        casters = context.project.preset.casters.types
        self._casters: dict[str, str] = {}
        for name, type_ in zip(casters, self._compiler.resolve_types(list(casters), suggest=True), strict=True):
            if isinstance(type_, str):
                raise UserError(
                    type_, where=context.project.where("casters", "types", name), fix="name a type of the headers"
                )
            self._casters[type_.bare] = casters[name]

    def has_caster(self, type_: Type) -> bool:
        return type_.bare in self._casters

    def caster_hint(self, type_: Type) -> str:
        return self._casters[type_.bare]

    def is_named(self, type_: Type) -> bool:
        export = self._inherited.get(type_.bare)
        return type_.plain in self._named or bool(export and export.named)

    def is_inherited(self, type_: Type) -> bool:
        return type_.bare in self._inherited

    def known(self, type_: Type) -> Reference | None:
        return self.want(type_) if self.is_inherited(type_) else self._references.get(type_.plain)

    def has_own_name(self, type_: Type) -> bool:
        """Whether it is bound already, and not merely as a container that some signature needs."""
        return self.is_named(type_) or (self.is_inherited(type_) and not self._context.containers.kind_of(type_))

    def distance(self, type_: Type) -> Distance:
        return self._distances[type_.plain]

    @contextmanager
    def asked_by(self, distance: Distance) -> Iterator[None]:
        previous, self._asking = self._asking, distance
        if distance != previous:
            self._context.convert.forget()
        try:
            yield
        finally:
            self._asking = previous
            if distance != previous:
                self._context.convert.forget()

    def select(self, type_: Type, path: str, *, named: bool = False) -> Reference:
        """Binds a type that the preset asks for, at a path that is claimed already."""
        if named:
            self._named.add(type_.plain)
        return self._add(type_.plain, path, Distance())

    def want(self, type_: Type, *, unnamed: bool = False) -> Reference:
        """Names a class or enum that a signature needs. It is bound only if a surviving fragment declares it."""
        type_ = type_.plain
        if type_ in self._references:
            return self._references[type_]
        if export := self._inherited.get(type_.bare):
            return self._add(type_, export.path, Distance(), module=export.module)
        if unnamed:
            path = self._free_path("", derived_name(type_), type_)
            return self._add(type_, path, self._asking, unnamed=True)
        name = self._compiler.name_of(type_)
        distance = self._admit(name)
        return self._add(type_, self._path_for(name), distance)

    def bring_along(self, type_: Type) -> None:
        """Admits a class that is held by value at its holder's distance."""
        while type_.kind is Kind.ARRAY:
            type_ = type_.target
        if self._context.convert.is_class(type_) and not type_.template:
            with suppress(Unbindable), self.asked_by(replace(self._asking, outside=max(self._asking.outside - 1, 0))):
                self.want(type_)

    def _add(self, type_: Type, path: str, distance: Distance, *, unnamed: bool = False, module: str = "") -> Reference:
        row_kind = "Enum" if type_.kind is Kind.ENUM else "Class"
        row = self._context.identifiers.of(row_kind.lower(), type_)
        declaration = Fragment(row, "cpp/extern.cpp.j2", {"row_kind": row_kind}, declares=type_)
        module = module or self._context.project.preset.module
        self._references[type_], self._distances[type_] = (
            Reference(type_, row, module, path, declaration, unnamed),
            distance,
        )
        return self._references[type_]

    def is_within_reach(self, type_: Type) -> bool:
        """False for a class that `want` would refuse for its distance. Nothing is instantiated to tell."""
        if type_.plain in self._references or self.is_inherited(type_) or not self._context.convert.is_class(type_):
            return True
        try:
            self._distance_to(self._compiler.name_of(type_))
        except Unbindable:
            return False
        return True

    def _admit(self, name: TypeName) -> Distance:
        type_ = name.type
        if self.is_skipped(name) or self._context.rules.of(name).flatten:
            raise Unbindable(Reason.NEEDS_SKIPPED_TYPE, f"it needs {_label(type_)}, which the preset skips")
        if name.access is not Access.PUBLIC:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it needs {_label(type_)}, which is not public")
        if type_.kind is Kind.ENUM:
            return self._asking
        distance = self._distance_to(name)
        self._automatic += bool(type_.template)
        return distance

    def _distance_to(self, name: TypeName) -> Distance:
        type_, asking = name.type, self._asking
        if is_standard(type_) or (name.name.startswith("_") and not name.in_library):
            detail = f"it needs {_label(type_)}, which is a part of the standard library"
            raise Unbindable(Reason.NEEDS_UNBOUND_TYPE, detail)
        if "<" not in type_.bare and not self._compiler.layout(type_).complete:
            return asking
        is_nested = name.outer in self._references
        is_near = is_nested or ("<" in type_.bare and name.in_library and self._scopes.contains(name.scope))
        distance = Distance(asking.outside + (not is_near), asking.generation + bool(type_.template))
        if distance.outside > 1:
            raise Unbindable(Reason.NEEDS_UNBOUND_TYPE, f"it needs {_label(type_)}, which the preset does not select")
        is_too_far = distance.generation > MAX_GENERATIONS or len(type_.bare) > MAX_SPELLING
        if type_.template and (is_too_far or self._automatic >= MAX_INSTANTIATIONS):
            detail = f"it needs {_label(type_)}, past the limit on automatic instantiation"
            raise Unbindable(Reason.INSTANTIATION_LIMIT, detail)
        return distance

    def is_skipped(self, name: TypeName) -> bool:
        rules = self._context.rules
        if rules.is_skipped(name) or (name.outer and self.is_skipped(self._compiler.name_of(name.outer))):
            return True
        return any(
            rules.skips_namespace(name.scope[:count]) for count in range(1, len(name.scope) + 1) if not name.outer
        )

    def _path_for(self, name: TypeName) -> str:
        type_ = name.type
        own = self._context.rules.of(name).name or (derived_name(type_) if type_.template else python_name(name.name))
        if name.outer is None:
            return self._free_path(self._scopes.path_of(name.scope) or "", own, type_)
        outer = self._references.get(name.outer)
        if outer and outer.module == self._context.project.preset.module and not outer.unnamed:
            return self._free_path(outer.path, own, type_)
        return self._free_path("", derived_name(name.outer) + own[:1].upper() + own[1:], type_)

    def _free_path(self, scope: str, name: str, type_: Type) -> str:
        path = f"{scope}.{name[:80]}".lstrip(".")
        if not self._scopes.is_free(path):
            path = f"{path}_{digest(type_.bare)}"
        self._scopes.claim(path, type_.display)
        return path
