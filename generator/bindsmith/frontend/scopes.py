"""Reads what a namespace or a class declares into the model."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bindsmith.frontend.functions import DeclarationReader, access_of
from bindsmith.frontend.headers import Headers
from bindsmith.frontend.libclang import (
    ALIASES,
    METHODS,
    RECORDS,
    TAGS,
    Cursor,
    CursorKind,
    cindex,
    is_instantiated,
    kind_of,
    printed,
    used_declarations,
)
from bindsmith.frontend.nesting import is_transparent, scope_of
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import (
    Access,
    Alias,
    ClassTemplate,
    Declaration,
    Function,
    TypeName,
    Unsupported,
)
from bindsmith.model.types import Kind

_VALUES = {CursorKind.FUNCTION_DECL, CursorKind.VAR_DECL}
_CALLABLES = (METHODS - {CursorKind.DESTRUCTOR}) | {CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE}
_CONSTEVAL = re.compile(r"[^(]*\bconsteval ")
_UNSUPPORTED = {
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL: ("alias template", "it names a type only when given arguments"),
    CursorKind.CONCEPT_DECL: ("concept", "it means something only to the compiler"),
    CursorKind.NAMESPACE_ALIAS: ("namespace alias", "a namespace is bound under its own name"),
}


class ScopeReader:
    def __init__(self, types: TypeReader, headers: Headers, reader: DeclarationReader) -> None:
        self._types, self._headers, self._reader = types, headers, reader
        self._may_be_consteval = headers.mention(("consteval",))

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
        parent = tag.semantic_parent
        while kind_of(parent) in RECORDS and is_transparent(parent):
            parent = parent.semantic_parent
        type_ = self._types.read(tag.type)
        if type_.tag and not type_.template and type_.tag.name != common["name"]:
            common["name"] = type_.tag.name
            if not tag.is_anonymous():  # it is reached by a public alias
                common["access"] = access_of(parent.semantic_parent)
        outer = self._types.read(parent.type) if kind_of(parent) in RECORDS else None
        return TypeName(**common, type=type_, in_library=self._headers.locate(tag)[2], outer=outer)

    def _read(self, cursor: Cursor) -> Iterator[Declaration]:
        kind = kind_of(cursor)
        if kind in _CALLABLES:
            yield from self._read_function(cursor)
        elif kind is CursorKind.VAR_DECL:
            yield self._reader.variable(cursor)
        elif kind in ALIASES:
            yield Alias(**self._reader.common(cursor), type=self._types.read(cursor.type))
        elif kind is CursorKind.CLASS_TEMPLATE:
            yield ClassTemplate(**self._reader.common(cursor))
        elif kind in TAGS:
            if (type_ := self._types.read(cursor.type)).kind is not Kind.OTHER:
                yield self.type_name(cursor)
            elif not cursor.is_anonymous():
                word = "enum" if kind is CursorKind.ENUM_DECL else "class"
                yield self._unsupported(cursor, word, f"it is {type_.display}")
            elif kind is CursorKind.ENUM_DECL:
                yield from self._reader.enumerators(cursor)
        elif kind is CursorKind.FRIEND_DECL:
            yield from self.read_friends(cursor)
        elif kind is CursorKind.USING_DECLARATION and kind_of(cursor.semantic_parent) not in RECORDS:
            yield from self._read_using(cursor)
        elif kind in _UNSUPPORTED:
            yield self._unsupported(cursor, *_UNSUPPORTED[kind])
        elif kind is CursorKind.UNEXPOSED_DECL:
            yield from self._read_unexposed(cursor)

    def _read_function(self, cursor: Cursor) -> Iterator[Declaration]:
        kind = kind_of(cursor)
        is_specialization = kind is CursorKind.FUNCTION_DECL and is_instantiated(cursor)  # reached through its template
        if is_specialization or cursor.spelling.startswith("<"):  # the latter is a deduction guide
            return
        is_plain = kind in (CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD)
        if is_plain and self._may_be_consteval and _CONSTEVAL.match(printed(cursor)):
            yield self._unsupported(cursor, "function", "it is consteval, so only the compiler can call it")
        else:
            yield self._reader.function(cursor)

    def read_friends(self, declaration: Cursor, *, of_a_template: bool = False) -> Iterator[Declaration]:
        """An operator that cannot be read here is still found by trying it."""
        for friend in declaration.get_children():
            kind = kind_of(friend)
            if kind is CursorKind.FUNCTION_DECL and not of_a_template and not is_instantiated(friend):
                yield replace(self._reader.function(friend, hidden_friend=True), access=Access.PUBLIC)
            elif kind in _CALLABLES and _has_own_body(friend) and not friend.spelling.startswith("operator"):
                why = "it is a friend of a template" if of_a_template else "it is a template"
                yield replace(self._unsupported(friend, "function", why), access=Access.PUBLIC)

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
                if kind_of(used) in TAGS | ALIASES:
                    yield Alias(**self._reader.common(using), type=self._types.read(used.type))
                elif kind_of(used) in _VALUES:
                    yield from (replace(found, scope=scope_of(using)) for found in self._read(used))
                elif kind_of(used) in (CursorKind.CLASS_TEMPLATE, CursorKind.FUNCTION_TEMPLATE):
                    yield self._unsupported(using, "alias", "it names a template")


def _has_own_body(friend: Cursor) -> bool:
    """If not, its namespace declares it too."""
    return any(kind_of(child) is CursorKind.COMPOUND_STMT for child in friend.get_children())


def _merged(first: Declaration, later: Declaration) -> Declaration:
    """A later declaration may add defaults, parameter names or the comment."""
    if isinstance(first, Function) and isinstance(later, Function):
        parameters = tuple(
            replace(new if new.has_default and not old.has_default else old, name=old.name or new.name)
            for old, new in zip(first.parameters, later.parameters, strict=True)
        )
        first = replace(first, parameters=parameters)
    return replace(first, doc=first.doc or later.doc)
