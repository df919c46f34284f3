"""Finds the kind of a type, and spells that kind's expressions for it."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bindsmith.errors import UserError
from bindsmith.model.types import BOOL, Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.kinds import PLACEHOLDER, ContainerKind, shipped_kinds

COLLECTION_SHAPES = ("sequence", "view", "set", "map")
_NO_PARTS = ("duration", "time_point", "path", "none")
_ARGUMENT = re.compile(r"(const )?\$(\d+)")


@dataclass(frozen=True)
class Container:
    """A type of a listed kind."""

    type: Type
    name: str
    kind: ContainerKind
    parts: tuple[Type, ...]  # an element; a key and a value; a tuple's parts; a variant's alternatives

    @property
    def shape(self) -> str:
        return self.kind.shape

    @property
    def element(self) -> Type:
        """A map's is its value."""
        return self.parts[-1]

    @property
    def length(self) -> str:
        """The constant size, or nothing. A span writes the largest size for one that varies."""
        length = self.spell(self.kind.length or "")
        number = length.rstrip("uUlL")
        if number.isdigit():
            return number if int(number) < 1 << 63 else ""
        return "" if number == "-1" else length

    @property
    def size(self) -> str:
        return self.length or self.spell(self.kind.size)

    def at(self, **operands: str) -> str:
        return self.spell(self.kind.at or ("self.at($key)" if self.shape == "map" else "self[$i]"), **operands)

    def spell(self, expression: str, **operands: str) -> str:
        names = {"Self": self.type.bare, **operands}
        for index, argument in enumerate(self.type.arguments):
            names[str(index)] = argument if isinstance(argument, str) else argument.spelling
        if self.parts:
            names |= {"T": as_name(self.element), "K": as_name(self.parts[0])}

        def replace(match: re.Match[str]) -> str:
            if match[1] not in names:
                raise Unbindable(Reason.UNSUPPORTED_TYPE, f"the kind `{self.name}` has no {match[0]} here")
            return names[match[1]]

        return PLACEHOLDER.sub(replace, expression)


def as_name(type_: Type) -> str:
    """A spelling that `name(value)` can use."""
    bare = type_.bare
    return bare if bare.isidentifier() or type_.kind in (Kind.RECORD, Kind.ENUM) else f"bs::Same<{bare}>"


class Catalog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._found: dict[Type, Container | None] = {}
        self._kinds: dict[str, list[tuple[str, ContainerKind]]] = {}
        # A preset's own kinds go first, and then those with a condition.
        own = context.project.preset.containers
        shipped = [entry for entry in shipped_kinds().items() if entry[0] not in own]
        for name, kind in [*own.items(), *sorted(shipped, key=lambda entry: entry[1].first_argument == "*")]:
            for template in kind.templates:
                self._kinds.setdefault(template.removeprefix("::"), []).append((name, kind))

    def find(self, type_: Type) -> Container | None:
        if type_.kind is not Kind.RECORD:
            return None
        if (plain := type_.plain) not in self._found:
            self._found[plain] = self._match(plain)
        return self._found[plain]

    def _match(self, type_: Type) -> Container | None:
        first = type_.arguments[0] if type_.arguments else ""
        for name, kind in self._kinds.get(type_.template or self._context.compiler.name_of(type_).qualified, ()):
            if fnmatchcase(first if isinstance(first, str) else first.display, kind.first_argument):
                return Container(type_, name, kind, self._parts(Container(type_, name, kind, ())))
        return None

    def _parts(self, container: Container) -> tuple[Type, ...]:
        kind = container.kind
        if kind.shape in _NO_PARTS:
            return ()
        if kind.shape in ("tuple", "variant"):
            return container.type.type_arguments
        written = (kind.key, kind.element or "$1") if kind.shape == "map" else (kind.element or "$0",)
        return tuple(self._resolve(container, spelling) for spelling in written)

    def _resolve(self, container: Container, spelling: str) -> Type:
        arguments = container.type.arguments
        if (match := _ARGUMENT.fullmatch(spelling)) and int(match[2]) < len(arguments):
            if isinstance(argument := arguments[int(match[2])], Type):
                return argument.with_const(argument.const or bool(match[1]))
        if spelling == "bool":
            return BOOL
        try:
            resolved = self._context.compiler.resolve_types([container.spell(spelling)])[0]
        except Unbindable as error:
            resolved = error.detail
        if isinstance(resolved, str):
            raise UserError(
                f"`{spelling}` is no type for {container.type.display}: {resolved}",
                where=self._context.project.where("containers", container.name),
                fix="name the element's type, such as `$0` for the first template argument",
            )
        return resolved
