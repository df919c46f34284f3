"""Finds what a preset's `sources` define, without compiling them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from bindsmith.frontend.flags import CommandLines
from bindsmith.frontend.headers import explicitly_instantiated, read_code
from bindsmith.frontend.libclang import (
    FUNCTIONS,
    RECORDS,
    Cursor,
    CursorKind,
    cindex,
    is_instantiated,
    kind_of,
    pattern_of,
)
from bindsmith.frontend.nesting import scope_of
from bindsmith.frontend.parser import inclusions_of, parse_file
from bindsmith.output import Host
from bindsmith.preset.project import Project

_SCOPES = RECORDS | {CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL}
_VALUES = FUNCTIONS | {CursorKind.VAR_DECL}
_MOST_UNITS_KEPT = 24  # each takes tens of megabytes


class Sources:
    def __init__(self, project: Project, host: Host) -> None:
        self.symbols: frozenset[str] = frozenset()
        self.read = list(project.sources)  # and every file that they include
        self.own: list[Cursor] = []  # what they declare outside the system's headers
        # No prebuilt code can then override a virtual function.
        is_alone = not (
            project.preset.libraries or project.preset.pkg_config or project.preset.link_flags or project.parents
        )
        self.are_all_the_code = is_alone and len(project.sources) <= _MOST_UNITS_KEPT
        for parent in project.parents:  # whose modules this one links to
            inherited = Sources(parent, host)
            self.symbols |= inherited.symbols
            self.read += inherited.read
        for index, source in enumerate(project.sources):
            command_lines = CommandLines(project, host, is_c=source.suffix == ".c")
            unit, _ = parse_file(source, command_lines)
            self.symbols |= set(_definitions(unit.cursor, explicitly_instantiated(read_code(source))))
            self.read += [Path(included) for _, included in inclusions_of(unit, command_lines.wrappers)]
            if index < _MOST_UNITS_KEPT:
                self.own += (top for top in unit.cursor.get_children() if not top.location.is_in_system_header)

    @cached_property
    def definitions(self) -> dict[str, Cursor]:
        """Of functions, by USR."""
        return {function.get_usr(): function for function in _functions(self.own)}


def _functions(cursors: Iterable[Cursor]) -> Iterator[Cursor]:
    for cursor in cursors:
        if kind_of(cursor) in _SCOPES:
            yield from _functions(cursor.get_children())
        elif kind_of(cursor) in FUNCTIONS and cursor.is_definition():
            yield cursor


def _definitions(scope: Cursor, instantiated: frozenset[str]) -> Iterator[str]:
    """A template's code counts only if the source asks for it by name: otherwise it may all be inlined."""
    for child in scope.get_children():
        if is_instantiated(child) and kind_of(child) in FUNCTIONS and not _is_specialization(child):
            if not instantiated.isdisjoint((child.spelling, *scope_of(child))):
                yield child.mangled_name
        elif child.location.is_in_system_header:
            continue
        elif _bears_on_static_members(child):
            yield child.get_usr()
            yield from _definitions(child, instantiated) if kind_of(child) in RECORDS else ()
        elif kind_of(child) in _SCOPES:
            yield from _definitions(child, instantiated)
        elif kind_of(child) in _VALUES and child.linkage is cindex.LinkageKind.EXTERNAL:
            if child.get_definition() is not None or _is_tentative(child):
                yield child.mangled_name


def _bears_on_static_members(cursor: Cursor) -> bool:
    """Libclang does not list their instantiations. The USRs of a definition and of a class stand in for the symbol."""
    if kind_of(cursor) is CursorKind.VAR_DECL:
        return kind_of(cursor.semantic_parent) is CursorKind.CLASS_TEMPLATE
    return kind_of(cursor) in RECORDS and is_instantiated(cursor)


def _is_specialization(function: Cursor) -> bool:
    """An instantiation stands where its template does."""
    pattern = pattern_of(function)
    return function.location not in (pattern.location, (pattern.get_definition() or pattern).location)


def _is_tentative(cursor: Cursor) -> bool:
    """C's `int count;`, which clang does not call a definition."""
    at_file_scope = kind_of(cursor.semantic_parent) is CursorKind.TRANSLATION_UNIT
    return kind_of(cursor) is CursorKind.VAR_DECL and at_file_scope and cursor.storage_class is cindex.StorageClass.NONE
