"""Adds what libclang's Python binding lacks. The rest of the front end takes `cindex` from here."""

import ctypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from bindsmith.frontend.binding import REQUIREMENT, cindex, lib

__all__ = ["REQUIREMENT", "CursorKind", "TypeKind", "cindex", "lib"]

# cindex has no type annotations that a checker can use.
Cursor = Any
ClangType = Any
Unit = Any
CursorKind = cindex.CursorKind
TypeKind = cindex.TypeKind

RECORDS = frozenset({CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL, CursorKind.UNION_DECL})
TAGS = RECORDS | {CursorKind.ENUM_DECL}
CLASS_TEMPLATES = frozenset({CursorKind.CLASS_TEMPLATE, CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION})
ALIASES = frozenset({CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL})
METHODS = frozenset(
    {CursorKind.CXX_METHOD, CursorKind.CONSTRUCTOR, CursorKind.DESTRUCTOR, CursorKind.CONVERSION_FUNCTION}
)
FUNCTIONS = METHODS | {CursorKind.FUNCTION_DECL}


class Visit(IntEnum):
    """Where a traversal goes next."""

    SIBLINGS = 1
    CHILDREN = 2


class _StringSet(ctypes.Structure):
    _fields_ = (("strings", ctypes.POINTER(ctypes.c_char_p * 2)), ("count", ctypes.c_uint))  # a CXString is two words


for _name, _arguments, _result in (
    ("clang_getCString", [cindex._CXString], ctypes.c_char_p),
    ("clang_Cursor_isInlineNamespace", [cindex.Cursor], ctypes.c_uint),
    ("clang_Cursor_getVarDeclInitializer", [cindex.Cursor], cindex.Cursor),
    ("clang_Cursor_isDynamicCall", [cindex.Cursor], ctypes.c_int),
    ("clang_Cursor_getCXXManglings", [cindex.Cursor], ctypes.POINTER(_StringSet)),
    ("clang_disposeStringSet", [ctypes.POINTER(_StringSet)], None),
    ("clang_getCursorUnaryOperatorKind", [cindex.Cursor], ctypes.c_int),
    ("clang_Cursor_hasVarDeclGlobalStorage", [cindex.Cursor], ctypes.c_int),
    ("clang_isInvalidDeclaration", [cindex.Cursor], ctypes.c_uint),
    ("clang_Cursor_Evaluate", [cindex.Cursor], ctypes.c_void_p),
    ("clang_EvalResult_getKind", [ctypes.c_void_p], ctypes.c_int),
    ("clang_EvalResult_getAsLongLong", [ctypes.c_void_p], ctypes.c_longlong),
    ("clang_EvalResult_dispose", [ctypes.c_void_p], None),
    ("clang_Location_isFromMainFile", [cindex.SourceLocation], ctypes.c_int),
    ("clang_Range_isNull", [cindex.SourceRange], ctypes.c_int),
    (
        "clang_getCursorPlatformAvailability",
        [cindex.Cursor, ctypes.c_void_p, ctypes.POINTER(cindex._CXString), *[ctypes.c_void_p] * 3, ctypes.c_int],
        ctypes.c_int,
    ),
    ("clang_Type_getNullability", [cindex.Type], ctypes.c_int),
    ("clang_getExpansionLocation", [cindex.SourceLocation, *[ctypes.c_void_p] * 4], None),
):
    getattr(lib, _name).argtypes, getattr(lib, _name).restype = _arguments, _result

# cindex's own decoder raises on a comment that is not UTF-8.
cindex._CXString.from_result = staticmethod(lambda text: (lib.clang_getCString(text) or b"").decode(errors="replace"))

_KINDS = {kind.value: kind for kind in CursorKind}
_CONTEXT = re.compile(r"in (?!file included)|while ")


@dataclass(frozen=True)
class Error:
    text: str
    file: str
    line: int
    notes: tuple[tuple[str, str, int], ...]  # on what the compiler was doing, each with its file and line
    is_warning: bool  # one that counts as an error, except in a system header
    offset: int


def errors_of(unit: Unit) -> list[Error]:
    """Copies them out, since a Diagnostic does not keep its unit alive."""

    def located(diagnostic: cindex.Diagnostic) -> tuple[str, str, int]:
        location = diagnostic.location
        return diagnostic.spelling, location.file.name if location.file else "", location.line

    def context(error: cindex.Diagnostic) -> tuple[tuple[str, str, int], ...]:
        return tuple(located(note) for note in error.children if _CONTEXT.match(note.spelling))

    found = (diagnostic for diagnostic in unit.diagnostics if diagnostic.severity >= cindex.Diagnostic.Error)
    return [Error(*located(error), context(error), bool(error.option), error.location.offset) for error in found]


def kind_of(cursor: Cursor) -> Any:
    """Unlike `cursor.kind`, it is quick and accepts the kinds that cindex does not list."""
    return _KINDS.get(cursor._kind_id)


def enumerators_of(enum: Cursor) -> list[Cursor]:
    return [child for child in enum.get_children() if kind_of(child) is CursorKind.ENUM_CONSTANT_DECL]


def memo_of(cursor_or_type: Any, name: str) -> dict[Any, Any]:
    """A cache that goes with a translation unit, whose addresses mean nothing after it, and does not keep it alive."""
    memo: dict[Any, Any] = vars(cursor_or_type._tu).setdefault(name, {})
    return memo


def file_of(cursor: Cursor) -> int:
    """A handle that is unique within its translation unit, or 0. Unlike `cursor.location`, this reads no file."""
    file = ctypes.c_void_p()
    lib.clang_getExpansionLocation(lib.clang_getCursorLocation(cursor), ctypes.byref(file), None, None, None)
    return file.value or 0


def path_of(file: int) -> str:
    return str(cindex.File(ctypes.cast(file, cindex.c_object_p)).name) if file else ""


def line_of(cursor: Cursor) -> int:
    line = ctypes.c_uint()
    lib.clang_getExpansionLocation(lib.clang_getCursorLocation(cursor), None, ctypes.byref(line), None, None)
    return line.value


def referenced(cursor: Cursor) -> Cursor:
    """Quicker than `cursor.referenced`. If there is none, its kind is INVALID_FILE."""
    found = lib.clang_getCursorReferenced(cursor)
    found._tu = cursor._tu
    return found


def initializer(cursor: Cursor) -> Cursor | None:
    """A variable's initializer, or a parameter's default."""
    return cindex.Cursor.from_cursor_result(lib.clang_Cursor_getVarDeclInitializer(cursor), cursor)


def used_declarations(using: Cursor) -> Iterator[Cursor]:
    """What a using-declaration brings in."""
    overloads = using.referenced
    for index in range(lib.clang_getNumOverloadedDecls(overloads)):
        yield cindex.Cursor.from_result(lib.clang_getOverloadedDecl(overloads, index), using)


def descendants(cursor: Cursor, kinds: frozenset[Any]) -> list[Cursor]:
    """Every cursor of these kinds at or below `cursor`, in one native traversal."""
    wanted = {kind.value for kind in kinds}
    found = [cursor] if cursor._kind_id in wanted else []

    def visit(child: Cursor, _parent: Cursor, _data: object) -> int:
        if child._kind_id in wanted:
            child._tu = cursor._tu
            found.append(child)
        return 2  # CXChildVisit_Recurse

    lib.clang_visitChildren(cursor, cindex.cursor_visit_callback(visit), found)
    return found


def traverse(cursor: Cursor, visit: Callable[[Cursor, Cursor], Visit]) -> None:
    """Calls `visit` with the cursor, and with those below it that it asks for, each with its parent."""
    raised: list[BaseException] = []  # ctypes would swallow them

    def step(child: Cursor, parent: Cursor, _data: object) -> int:
        child._tu = cursor._tu
        try:
            return visit(child, parent)
        except BaseException as error:
            raised.append(error)
            return 0  # CXChildVisit_Break

    if visit(cursor, cursor) is Visit.CHILDREN:
        lib.clang_visitChildren(cursor, cindex.cursor_visit_callback(step), raised)
    if raised:
        raise raised[0]


def symbols_of(method: Cursor) -> list[str]:
    """A constructor or destructor has several, the one for a base first."""
    found = lib.clang_Cursor_getCXXManglings(method)
    symbols = [found.contents.strings[index][0].decode() for index in range(found.contents.count)]
    lib.clang_disposeStringSet(found)
    return symbols


def deprecation_of(cursor: Cursor) -> str:
    """The message, which a printed declaration would give without its escapes."""
    message = cindex._CXString()
    lib.clang_getCursorPlatformAvailability(cursor, None, ctypes.byref(message), None, None, None, 0)
    return str(cindex._CXString.from_result(message))


def printed(cursor: Cursor) -> str:
    """The declaration without its body, and with qualified names."""
    policy = cindex.PrintingPolicy.create(cursor)
    policy.set_property(cindex.PrintingPolicyProperty.TerseOutput, 1)
    policy.set_property(cindex.PrintingPolicyProperty.FullyQualifiedName, 1)
    return str(cursor.pretty_printed(policy))


def printed_type(tag: ClangType) -> str:
    """With qualified names, even inside the values among its template arguments."""
    policy = cindex.PrintingPolicy.create(tag.get_declaration())
    policy.set_property(cindex.PrintingPolicyProperty.FullyQualifiedName, 1)
    return str(tag.pretty_printed(policy))


def printed_whole(cursor: Cursor) -> str:
    """With its body, and with macros expanded."""
    return str(cursor.pretty_printed(cindex.PrintingPolicy.create(cursor)))


def pattern_of(cursor: Cursor) -> Cursor:
    """The declaration in the header that an instantiated one comes from; any other is itself."""
    while (pattern := cursor.specialized_template) is not None and pattern != cursor:
        cursor = pattern
    return cursor


def is_instantiated(cursor: Cursor) -> bool:
    return kind_of(lib.clang_getSpecializedCursorTemplate(cursor)) is not CursorKind.INVALID_FILE


def is_specialization(function: Cursor) -> bool:
    """An instantiation stands where its template does."""
    pattern = pattern_of(function)
    return function.location not in (pattern.location, (pattern.get_definition() or pattern).location)


def is_generic(function: Cursor) -> bool:
    """Whether it is within a template, and so not yet code."""
    scope = function.semantic_parent
    if kind_of(scope) in RECORDS or kind_of(scope) in FUNCTIONS:
        return is_generic(scope)
    return kind_of(scope) in (*CLASS_TEMPLATES, CursorKind.FUNCTION_TEMPLATE)


def is_defaulted(function: Cursor) -> bool:
    if kind_of(function) in METHODS:
        return bool(function.is_default_method())
    return function.spelling.startswith("operator") and printed(function).endswith("= default")  # a friend comparison


def has_body(function: Cursor) -> bool:
    """Whether the headers define it, or the template that it comes from."""
    if function.get_definition() is not None or is_defaulted(function):
        return True
    pattern = pattern_of(function)
    return pattern != function and pattern.get_definition() is not None


def is_implicit(method: Cursor) -> bool:
    """The compiler declares these only once something uses them, so they must never count."""
    owner, is_constructor = method.semantic_parent, kind_of(method) is CursorKind.CONSTRUCTOR
    if is_constructor and method.spelling.partition("<")[0] != owner.spelling:
        return True  # inherited
    if method.location == owner.location or method.extent.start == method.extent.end:
        return True
    # Those of an instantiation may stand at an earlier declaration of its template.
    return is_instantiated(owner) and not is_instantiated(method) and not is_specialization(owner)


def is_public(declaration: Cursor) -> bool:
    """So is whatever is no member."""
    return declaration.access_specifier not in (cindex.AccessSpecifier.PRIVATE, cindex.AccessSpecifier.PROTECTED)


def is_final(cursor: Cursor) -> bool:
    children = cursor.get_children() if cursor.has_attrs() else ()
    return any(kind_of(child) is CursorKind.CXX_FINAL_ATTR for child in children)
