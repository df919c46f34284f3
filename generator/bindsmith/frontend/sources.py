"""Finds the symbols that a preset's `sources` define, without compiling them."""

from collections.abc import Iterator
from pathlib import Path

from bindsmith.frontend.flags import CommandLines
from bindsmith.frontend.libclang import FUNCTIONS, RECORDS, Cursor, CursorKind, cindex, kind_of
from bindsmith.frontend.parser import inclusions_of, parse_file
from bindsmith.output import Host
from bindsmith.preset.project import Project

_SCOPES = RECORDS | {CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL}
_VALUES = FUNCTIONS | {CursorKind.VAR_DECL}


def defined_by_sources(project: Project, host: Host) -> tuple[frozenset[str], list[Path]]:
    """The symbols, and every file that the sources read."""
    symbols: set[str] = set()
    read = list(project.sources)
    for parent in project.parents:  # whose modules this one links to
        inherited, also_read = defined_by_sources(parent, host)
        symbols |= inherited
        read += also_read
    for source in project.sources:
        command_lines = CommandLines(project, host, is_c=source.suffix == ".c")
        unit, _ = parse_file(source, command_lines)
        symbols.update(_definitions(unit.cursor))
        read += [Path(included) for _, included in inclusions_of(unit, command_lines.wrappers)]
    return frozenset(symbols), read


def _definitions(scope: Cursor) -> Iterator[str]:
    for child in scope.get_children():
        if child.location.is_in_system_header:
            continue
        if kind_of(child) in _SCOPES:
            yield from _definitions(child)
        elif kind_of(child) in _VALUES and child.linkage is cindex.LinkageKind.EXTERNAL:
            if child.get_definition() is not None or _is_tentative(child):
                yield child.mangled_name


def _is_tentative(cursor: Cursor) -> bool:
    """C's `int count;`, which clang does not call a definition."""
    at_file_scope = kind_of(cursor.semantic_parent) is CursorKind.TRANSLATION_UNIT
    return kind_of(cursor) is CursorKind.VAR_DECL and at_file_scope and cursor.storage_class is cindex.StorageClass.NONE
