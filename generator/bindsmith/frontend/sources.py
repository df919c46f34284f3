"""Finds the symbols that a preset's `sources` define, without compiling them."""

from collections.abc import Iterator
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
        symbols.update(_definitions(unit.cursor, explicitly_instantiated(read_code(source))))
        read += [Path(included) for _, included in inclusions_of(unit, command_lines.wrappers)]
    return frozenset(symbols), read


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
