"""Finds what is declared but defined nowhere. One use of such a symbol would stop the module from importing."""

from collections.abc import Iterator
from pathlib import Path

from bindsmith.frontend.flags import CommandLines
from bindsmith.frontend.headers import Headers
from bindsmith.frontend.libclang import (
    FUNCTIONS,
    METHODS,
    RECORDS,
    ClangType,
    Cursor,
    CursorKind,
    TypeKind,
    cindex,
    descendants,
    initializer,
    kind_of,
    memo_of,
    pattern_of,
    printed,
)
from bindsmith.frontend.parser import inclusions_of, parse_file
from bindsmith.frontend.types import scope_of
from bindsmith.output import Host
from bindsmith.preset.project import Project

_USES = frozenset({CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.CALL_EXPR})
_SCOPES = RECORDS | {CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL}
_BUILTINS = ("__builtin", "__atomic", "__sync", "__c11")  # clang declares these where they are first used
_MAX_DEPTH = 60  # of inline calls followed


def defined_by_sources(project: Project, host: Host) -> tuple[frozenset[str], list[Path]]:
    """The symbols that the preset's `sources` define, and every file that they read."""
    symbols: set[str] = set()
    read = list(project.sources)

    def collect(scope: Cursor) -> None:
        for child in scope.get_children():
            if child.location.is_in_system_header:
                continue
            if kind_of(child) in _SCOPES:
                collect(child)
            elif kind_of(child) in FUNCTIONS | {CursorKind.VAR_DECL} and child.linkage is cindex.LinkageKind.EXTERNAL:
                if child.is_definition() or child.get_definition() is not None or _is_tentative(child):
                    symbols.add(child.mangled_name)

    for parent in project.parents:  # whose modules this one links to
        inherited, also_read = defined_by_sources(parent, host)
        symbols |= inherited
        read += also_read
    for source in project.sources:
        command_lines = CommandLines(project, host, is_c=source.suffix == ".c")
        unit, _ = parse_file(source, command_lines)
        collect(unit.cursor)
        read += [Path(included) for _, included in inclusions_of(unit, command_lines.wrappers)]
    return frozenset(symbols), read


def _is_tentative(cursor: Cursor) -> bool:
    """C's `int count;`, which clang does not call a definition."""
    at_file_scope = kind_of(cursor.semantic_parent) is CursorKind.TRANSLATION_UNIT
    return kind_of(cursor) is CursorKind.VAR_DECL and at_file_scope and cursor.storage_class is cindex.StorageClass.NONE


def has_body(function: Cursor) -> bool:
    if function.get_definition() is not None or (kind_of(function) in METHODS and function.is_default_method()):
        return True
    if function.spelling.startswith("operator") and printed(function).endswith("= default"):  # a friend comparison
        return True
    pattern = pattern_of(function)
    return pattern != function and pattern.get_definition() is not None


class Linkage:
    def __init__(self, headers: Headers, library_symbols: frozenset[str], source_symbols: frozenset[str]) -> None:
        self._headers, self._in_sources = headers, source_symbols
        self._symbols = library_symbols | source_symbols
        self._type_infos = [symbol for symbol in library_symbols if symbol.startswith("_ZTI")]
        self._extern_templates = headers.extern_templates()
        self._missing: dict[str, str] = {}

    def lacks_c_linkage(self, function: Cursor) -> bool:
        """Whether only its plain C name is defined."""
        return not has_body(function) and not self._is_exported(function) and function.spelling in self._symbols

    def missing(self, declaration: Cursor, depth: int = 0) -> str:
        """The first undefined function or variable that using this one needs, if any."""
        if kind_of(declaration) is CursorKind.VAR_DECL:
            defined = declaration.get_definition() is not None or self._is_exported(declaration)
            defined = defined or initializer(declaration) is not None or pattern_of(declaration) != declaration
            return "" if defined else self._name(declaration)
        if declaration.spelling.startswith(_BUILTINS):
            return ""
        if not has_body(declaration) or (depth and self._is_left_to_a_library(declaration)):
            return "" if self._is_exported(declaration) else self._name(declaration)
        if not self._headers.locate(declaration)[2]:
            return ""
        key = declaration.get_usr()
        if key not in self._missing and depth < _MAX_DEPTH:
            self._missing[key] = ""  # for recursive functions
            self._missing[key] = next(
                filter(None, (self.missing(used, depth + 1) for used in self._uses(declaration))), ""
            )
        return self._missing.get(key, "")

    def unlinkable_members(self, record: ClangType) -> frozenset[str]:
        """The traits of a class that would need an undefined special member, its own or a part's."""
        known: dict[int, frozenset[str]] = memo_of(record, "unlinkable")
        if (key := record.data[0]) not in known:
            of_parts = frozenset().union(*map(self.unlinkable_members, self._parts(record)))
            own = [(trait, method) for method in record.get_methods() if (trait := _special_trait(method))]
            written = {trait for trait, method in own if not method.is_default_method()} - {"destructible"}
            undefined = {trait for trait, method in own if not method.is_deleted_method() and self.missing(method)}
            known[key] = of_parts - written | undefined
        return known[key]

    def has_tables(self, record: ClangType, mangled: str) -> tuple[bool, bool]:
        """Whether a polymorphic class's type_info and virtual table can be linked."""
        virtuals = [method for method in record.get_methods() if method.is_virtual_method()]
        bodiless = [method for method in virtuals if not method.is_pure_virtual_method() and not has_body(method)]
        if not bodiless:  # then each module emits its own
            bases = [base.type.get_canonical() for base in record.get_bases()]
            return all(self._base_has_type_info(base) for base in bases), True
        if bodiless[0].mangled_name in self._in_sources:
            return True, True
        return f"_ZTI{mangled}" in self._symbols, f"_ZTV{mangled}" in self._symbols

    def _base_has_type_info(self, base: ClangType) -> bool:
        """A base's mangled name is not at hand, so its key function's stands in for it."""
        for method in base.get_methods():
            if method.is_virtual_method() and not method.is_pure_virtual_method() and not has_body(method):
                if method.mangled_name in self._in_sources or not self._headers.locate(method)[2]:
                    return True
                name = base.get_declaration().spelling
                return any(symbol.removesuffix("E").endswith(f"{len(name)}{name}") for symbol in self._type_infos)
        return all(self._base_has_type_info(further.type.get_canonical()) for further in base.get_bases())

    def _is_left_to_a_library(self, used: Cursor) -> bool:
        """After `extern template`, a call does not instantiate the template's body."""
        if used.get_definition() is not None or used.is_function_inlined():
            return False
        return not self._extern_templates.isdisjoint((used.spelling, *scope_of(used)[-1:]))

    def _is_exported(self, declaration: Cursor) -> bool:
        return declaration.mangled_name.lstrip("\x01") in self._symbols

    def _uses(self, function: Cursor) -> Iterator[Cursor]:
        body = (
            part
            for part in (function.get_definition() or function).get_children()
            if kind_of(part) is not CursorKind.PARM_DECL
        )
        for use in (use for part in body for use in descendants(part, _USES)):
            used = use.referenced
            kind = kind_of(used) if used is not None else None
            if (kind in FUNCTIONS or kind is CursorKind.VAR_DECL) and self._headers.locate(used)[2]:
                if not (kind in METHODS and used.is_virtual_method()):
                    yield used

    def _parts(self, record: ClangType) -> Iterator[ClangType]:
        for part in (*record.get_bases(), *record.get_fields()):
            type_ = part.type.get_canonical()
            while type_.kind is TypeKind.CONSTANTARRAY:
                type_ = type_.element_type
            if type_.kind is TypeKind.RECORD and self._headers.locate(type_.get_declaration())[2]:
                yield type_

    @staticmethod
    def _name(declaration: Cursor) -> str:
        return "::".join((*scope_of(declaration), declaration.spelling))


def _special_trait(method: Cursor) -> str:
    kind = kind_of(method)
    if kind is CursorKind.DESTRUCTOR:
        return "destructible"
    if kind is not CursorKind.CONSTRUCTOR:
        return "copy_assignable" if method.is_copy_assignment_operator_method() else ""
    if method.is_copy_constructor():
        return "copy_constructible"
    if method.is_move_constructor():
        return "move_constructible"
    return "default_constructible" if method.is_default_constructor() else ""
