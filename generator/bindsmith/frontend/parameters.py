"""Reads a function's parameters, with their defaults and attributes."""

import re

from bindsmith.frontend.flags import PATH_MARK
from bindsmith.frontend.libclang import (
    ClangType,
    Cursor,
    CursorKind,
    TypeKind,
    descendants,
    initializer,
    kind_of,
    lib,
    pattern_of,
    printed,
)
from bindsmith.frontend.linkage import Linkage
from bindsmith.frontend.literals import LITERAL, STRING
from bindsmith.frontend.nesting import scope_of
from bindsmith.frontend.signatures import with_parameter_names, with_void_alias
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import Parameter
from bindsmith.model.types import Kind

_NAME_OR_LITERAL = re.compile(rf"{LITERAL}|(?<![\w.>:])(?:::)?(?:\w+::)*(\w+)")
_SAME_FOR_ALL_ARGUMENTS = re.compile(rf"-?\d[\w.]*|true|false|nullptr|__null|\{{\}}|{STRING}")
# What __FILE__, __DATE__ and __TIME__ expand to, which only the compiler may write into a module.
_OF_THIS_RUN = re.compile(rf"{PATH_MARK}|[A-Z][a-z][a-z] [ \d]\d \d{{4}}|\d\d:\d\d:\d\d")
_NONNULL_ATTRIBUTE = re.compile(r"(?<!returns_)nonnull(?:\(([\d, ]*)\))?\s*[)\]]")
_NONNULL, _NULLABLE = 0, 1  # CXTypeNullabilityKind
_NAMES = frozenset({CursorKind.DECL_REF_EXPR, CursorKind.TYPE_REF})
_VALUES = frozenset(
    {CursorKind.DECL_REF_EXPR, CursorKind.STRING_LITERAL, CursorKind.LAMBDA_EXPR, CursorKind.CXX_NEW_EXPR}
)
_ALIASES = (CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL)
_ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)


def alias_of(declared: ClangType) -> str:
    named = declared.get_declaration()
    return "::".join((*scope_of(named), named.spelling)) if kind_of(named) in _ALIASES else ""


class ParameterReader:
    def __init__(self, types: TypeReader, linkage: Linkage) -> None:
        self._types, self._linkage = types, linkage

    def read(self, function: Cursor, attributes: str, first_index: int) -> tuple[Parameter, ...]:
        """`attributes` is the printed declaration; its `nonnull` counts parameters from `first_index`."""
        cursors = list(function.get_arguments())
        if not cursors:
            return ()
        own = [printed(cursor) if cursor.has_attrs() else "" for cursor in cursors]
        # Those that stand in the parameter list are the parameters' own.
        nonnull = _NONNULL_ATTRIBUTE.findall(attributes)[sum("nonnull" in text for text in own) :]
        # An instantiation has no defaults until a call uses them, so its template gives them.
        pattern = pattern_of(function)
        written = (
            cursors
            if pattern == function
            else [c for c in pattern.get_children() if kind_of(c) is CursorKind.PARM_DECL]
        )
        parameters = []
        for index, type_ in enumerate(map(self._types.read, function.type.get_canonical().argument_types())):
            declared = cursors[index].type
            canonical, nullability = declared.get_canonical(), lib.clang_Type_getNullability(declared)
            default = initializer(written[index]) if len(written) == len(cursors) else None
            text = "" if default is None else printed(written[index]).partition(" = ")[2]
            usable = self._usable(text, default if written is cursors else None)
            is_listed = any(not listed or str(index + first_index) in re.findall(r"\d+", listed) for listed in nonnull)
            parameter = Parameter(
                name=cursors[index].spelling,
                type=type_.target.pointer()
                if type_.kind is Kind.ARRAY
                else with_parameter_names(with_void_alias(type_.plain, declared), cursors[index]),
                has_default=default is not None and usable is not None,
                default=usable or "",
                default_is_empty=default is not None
                and not re.search(r"\b[1-9]|0x", text)
                and not descendants(default, _VALUES),
                array_length=canonical.get_array_size() if canonical.kind in _ARRAYS else None,
                lifetimebound="lifetimebound" in own[index],
                noescape="noescape" in own[index],
                nonnull=is_listed or "nonnull" in own[index] or nullability == _NONNULL,
                nullable=nullability == _NULLABLE,
                alias=alias_of(declared) if type_.referent.kind is Kind.RECORD else "",
            )
            parameters.append(parameter)
        return tuple(parameters)

    def _usable(self, text: str, default: Cursor | None) -> str | None:
        """The default for generated code: empty if only the compiler can supply it, and None if it cannot be linked."""
        if _OF_THIS_RUN.search(text):
            return ""
        if not text or _SAME_FOR_ALL_ARGUMENTS.fullmatch(text):
            return text
        if default is None:
            return ""
        return None if self._linkage.missing_in(default) else self._qualified(text, default)

    def _qualified(self, text: str, default: Cursor) -> str:
        """Clang prints a name as it was written, so each is replaced with its full one."""
        names = {}
        for use in descendants(default, _NAMES):
            used = use.referenced
            if used is None or not used.spelling.isidentifier() or used.spelling.startswith("__builtin"):
                continue
            names[used.spelling] = self._types.prefix(used) + used.spelling
        return _NAME_OR_LITERAL.sub(lambda found: names.get(found[1], found[0]), text)
