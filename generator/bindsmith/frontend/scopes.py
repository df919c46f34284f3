"""Walks namespaces and classes, and lists what they declare."""

from collections.abc import Iterator
from dataclasses import replace

from bindsmith.frontend.functions import DeclarationReader, access_of
from bindsmith.frontend.headers import Headers
from bindsmith.frontend.libclang import (
    ALIASES,
    METHODS,
    RECORDS,
    Cursor,
    CursorKind,
    Visit,
    cindex,
    kind_of,
    printed,
    traverse,
    used_declarations,
)
from bindsmith.frontend.types import TypeReader, declarator_of, is_transparent, scope_of
from bindsmith.model.declarations import Alias, ClassTemplate, Declaration, Function, Namespaces, TypeName, Unsupported
from bindsmith.model.types import Kind

_TAGS = RECORDS | {CursorKind.ENUM_DECL}
_VALUES = {CursorKind.FUNCTION_DECL, CursorKind.VAR_DECL}
_REDIRECTIONS = {CursorKind.USING_DIRECTIVE, CursorKind.NAMESPACE_ALIAS}
_CALLABLES = (METHODS - {CursorKind.DESTRUCTOR}) | {CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE}
_HIDING = _VALUES | {CursorKind.FUNCTION_TEMPLATE, CursorKind.ENUM_CONSTANT_DECL}
_TEMPLATES = {CursorKind.CLASS_TEMPLATE, CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION}
_NAMED_SCOPES = RECORDS | _TEMPLATES | {CursorKind.NAMESPACE}
_HAVING_MEMBERS = _TAGS | _TEMPLATES | {CursorKind.FRIEND_DECL}
_WRITTEN = _TAGS | _HIDING | _NAMED_SCOPES | {CursorKind.CXX_METHOD, CursorKind.FIELD_DECL}
_UNSUPPORTED = {
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL: ("alias template", "it names a type only when given arguments"),
    CursorKind.CONCEPT_DECL: ("concept", "it means something only to the compiler"),
    CursorKind.NAMESPACE_ALIAS: ("namespace alias", "a namespace is bound under its own name"),
}


def library_cursors(scope: Cursor, headers: Headers) -> Iterator[Cursor]:
    """What the library's headers declare at namespace scope, the namespaces too."""
    for child in scope.get_children():
        kind = kind_of(child)
        if kind is CursorKind.LINKAGE_SPEC:
            yield from library_cursors(child, headers)
        elif headers.locate(child)[2]:
            if kind is CursorKind.NAMESPACE:
                if child.spelling != "std":
                    yield child
                    yield from library_cursors(child, headers)
            elif kind not in METHODS and (parent := child.semantic_parent) is not None:
                if (
                    kind_of(parent) is CursorKind.TRANSLATION_UNIT
                    or kind_of(parent) is CursorKind.NAMESPACE
                    or is_transparent(parent)
                ):
                    yield child


def read_namespaces(cursors: list[Cursor]) -> Namespaces:
    found: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for cursor in cursors:
        kind = kind_of(cursor)
        if kind is CursorKind.NAMESPACE and not is_transparent(cursor):
            own = found.setdefault(path := (*scope_of(cursor), cursor.spelling), [])
            if path not in own and any(kind_of(child) not in _REDIRECTIONS for child in cursor.get_children()):
                own.insert(0, path)
        elif kind in _REDIRECTIONS:
            target = list(cursor.get_children())[-1].referenced
            while kind_of(target) is CursorKind.NAMESPACE_ALIAS:
                target = list(target.get_children())[-1].referenced
            path = (*scope_of(cursor), cursor.spelling) if kind is CursorKind.NAMESPACE_ALIAS else scope_of(cursor)
            if not is_transparent(target) and target.spelling != "std":
                found.setdefault(path, []).append((*scope_of(target), target.spelling))
    return {path: tuple(targets) for path, targets in found.items() if path}


def hidden_tags(root: Cursor, cursors: list[Cursor], types: TypeReader) -> set[str]:
    """The names that mean a function or variable even where a class has them too, as `stat` does."""
    tags = {cursor.spelling for cursor in cursors if kind_of(cursor) in _TAGS}
    hiding = (cursor for cursor in cursors if kind_of(cursor) in _HIDING and cursor.spelling in tags)
    return {*(types.prefix(cursor) + cursor.spelling for cursor in hiding), *_global_values(root)}


def _global_values(scope: Cursor) -> Iterator[str]:
    """Those of every header, since the library's signatures use the system's classes."""
    for child in scope.get_children():
        kind = kind_of(child)
        if kind is CursorKind.LINKAGE_SPEC or (kind is CursorKind.ENUM_DECL and not child.is_scoped_enum()):
            yield from _global_values(child)
        elif kind in _HIDING and kind_of(child.semantic_parent) not in _NAMED_SCOPES:
            yield f"::{child.spelling}"


def declared_names(cursors: list[Cursor]) -> set[str]:
    """Every name that generated code may write for these declarations and their members."""
    names = set()

    def visit(cursor: Cursor, _parent: Cursor) -> Visit:
        kind = kind_of(cursor)
        if kind in _WRITTEN:
            names.add(cursor.spelling)
        return Visit.CHILDREN if kind in _HAVING_MEMBERS else Visit.SIBLINGS

    for cursor in cursors:
        traverse(cursor, visit)
    return set(filter(str.isidentifier, names))


class ScopeReader:
    def __init__(self, types: TypeReader, headers: Headers, reader: DeclarationReader) -> None:
        self._types, self._headers, self._reader = types, headers, reader

    def read_all(self, cursors: list[Cursor]) -> list[Declaration]:
        """Each entity once, however often it is declared."""
        found: dict[tuple[type, str], Declaration] = {}
        for cursor in cursors:
            for declaration in self._read(cursor):
                key = type(declaration), declaration.declaration
                found[key] = _merged(found[key], declaration) if key in found else declaration
        return list(found.values())

    def type_name(self, tag: Cursor) -> TypeName:
        tag = tag.get_definition() or tag
        common = self._reader.common(tag)
        if tag.is_anonymous() and (found := declarator_of(tag)):
            common["name"] = f"{found[0].spelling}_type"
        parent = tag.semantic_parent
        while kind_of(parent) in RECORDS and is_transparent(parent):
            parent = parent.semantic_parent
        type_ = self._types.read(tag.type)
        written = type_.bare.rpartition("::")[2]
        if not type_.template and written.isidentifier() and written != common["name"]:  # reached by a public alias
            common |= {"name": written, "access": access_of(parent.semantic_parent)}
        outer = self._types.read(parent.type) if kind_of(parent) in RECORDS else None
        return TypeName(**common, type=type_, in_library=self._headers.locate(tag)[2], outer=outer)

    def _read(self, cursor: Cursor) -> Iterator[Declaration]:
        kind = kind_of(cursor)
        if kind in _CALLABLES:
            # A specialization is reached through its template, and a deduction guide is no function.
            if not cursor.spelling.startswith("<") and (
                kind is not CursorKind.FUNCTION_DECL or cursor.specialized_template is None
            ):
                yield self._reader.function(cursor)
        elif kind is CursorKind.VAR_DECL:
            yield self._reader.variable(cursor)
        elif kind in ALIASES:
            yield Alias(**self._reader.common(cursor), type=self._types.read(cursor.type))
        elif kind is CursorKind.CLASS_TEMPLATE:
            yield ClassTemplate(**self._reader.common(cursor))
        elif kind in _TAGS:
            if (type_ := self._types.read(cursor.type)).kind is not Kind.OTHER:
                yield self.type_name(cursor)
            elif kind is CursorKind.ENUM_DECL:
                yield from self._reader.enumerators(cursor)
            elif not cursor.is_anonymous():
                yield self._unsupported(cursor, "class", f"it is {type_.display}")
        elif kind is CursorKind.FRIEND_DECL:
            for friend in cursor.get_children():
                if kind_of(friend) is CursorKind.FUNCTION_DECL and friend.specialized_template is None:
                    yield replace(
                        self._reader.function(friend, hidden_friend=True), access=access_of(friend.semantic_parent)
                    )
        elif kind is CursorKind.USING_DECLARATION and kind_of(cursor.semantic_parent) not in RECORDS:
            yield from self._read_using(cursor)
        elif kind in _UNSUPPORTED:
            yield self._unsupported(cursor, *_UNSUPPORTED[kind])
        elif kind is CursorKind.UNEXPOSED_DECL:
            yield from self._read_unexposed(cursor)

    def _read_unexposed(self, cursor: Cursor) -> Iterator[Unsupported]:
        """Libclang has no kind for these."""
        if cursor.spelling.startswith("["):
            yield self._unsupported(cursor, "structured binding", "its names are not variables")
        elif cursor.spelling.isidentifier() and printed(cursor).startswith("template <"):
            yield self._unsupported(cursor, "variable template", "it has a value only when given arguments")

    def _unsupported(self, cursor: Cursor, kind: str, why: str) -> Unsupported:
        return Unsupported(**self._reader.common(cursor), kind=kind, why=why)

    def _read_using(self, using: Cursor) -> Iterator[Declaration]:
        for used in used_declarations(using):
            if self._headers.locate(used)[2] and used.availability is not cindex.AvailabilityKind.NOT_AVAILABLE:
                if kind_of(used) in _TAGS | ALIASES:
                    yield Alias(**self._reader.common(using), type=self._types.read(used.type))
                elif kind_of(used) in _VALUES:
                    yield from (replace(found, scope=scope_of(using)) for found in self._read(used))
                elif kind_of(used) in (CursorKind.CLASS_TEMPLATE, CursorKind.FUNCTION_TEMPLATE):
                    yield self._unsupported(using, "alias", "it names a template")


def _merged(first: Declaration, later: Declaration) -> Declaration:
    """A later declaration may add defaults, parameter names or the comment."""
    if isinstance(first, Function) and isinstance(later, Function):
        parameters = tuple(
            replace(new if new.has_default and not old.has_default else old, name=old.name or new.name)
            for old, new in zip(first.parameters, later.parameters, strict=True)
        )
        first = replace(first, parameters=parameters)
    return replace(first, doc=first.doc or later.doc)
