"""Finds the listed kind of container that a type is of."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from bindsmith.errors import UserError
from bindsmith.facts.compiler import Compiler
from bindsmith.facts.shapes import SHAPES, Container, Variant
from bindsmith.model.types import BOOL, Type
from bindsmith.preset.kinds import ContainerKind, shipped_kinds
from bindsmith.preset.project import Project

_ARGUMENT = re.compile(r"(const )?\$(\d+)")


class Catalog:
    def __init__(self, project: Project, compiler: Compiler) -> None:
        self._project, self._compiler = project, compiler
        self._kinds: dict[str, list[tuple[str, ContainerKind]]] = {}
        # A preset's own kinds go first, and then those with a condition.
        own = project.preset.containers
        shipped = [entry for entry in shipped_kinds().items() if entry[0] not in own]
        for name, kind in [*own.items(), *sorted(shipped, key=lambda entry: entry[1].first_argument == "*")]:
            for template in kind.templates:
                self._kinds.setdefault(template.removeprefix("::"), []).append((name, kind))

    def find(self, record: Type) -> Container | None:
        first = record.arguments[0] if record.arguments else ""
        for name, kind in self._kinds.get(record.template or self._compiler.name_of(record).qualified, ()):
            if fnmatchcase(first if isinstance(first, str) else first.display, kind.first_argument):
                found = SHAPES[kind.shape](record, name, kind)
                if isinstance(found, Variant) and not found.written_parts():
                    raise UserError(
                        f"the kind `{name}` does not fit {record.display}: it has no template arguments to choose from",
                        where=self._project.where("containers", name),
                        fix="remove it from `templates`",
                    )
                return replace(found, parts=tuple(self._resolved(found, part) for part in found.written_parts()))
        return None

    def _resolved(self, container: Container, part: Type | str) -> Type:
        """The usual spellings are answered without a parse."""
        if isinstance(part, Type):
            return part
        arguments = container.type.arguments
        if (match := _ARGUMENT.fullmatch(part)) and int(match[2]) < len(arguments):
            if isinstance(argument := arguments[int(match[2])], Type):
                return argument.with_const(argument.const or bool(match[1]))
        resolved = BOOL if part == "bool" else self._compiler.resolve_types([container.expand(part, {})])[0]
        if isinstance(resolved, str):
            raise UserError(
                f"`{part}` is no type for {container.type.display}: {resolved}",
                where=self._project.where("containers", container.name),
                fix="name the element's type, such as `$0` for the first template argument",
            )
        return resolved
