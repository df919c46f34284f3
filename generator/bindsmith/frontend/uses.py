"""Lists what a piece of code uses, whether it says so or the compiler adds it."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from bindsmith.frontend.libclang import (
    ALIASES,
    FUNCTIONS,
    RECORDS,
    ClangType,
    Cursor,
    CursorKind,
    TypeKind,
    Visit,
    cindex,
    has_body,
    initializer,
    is_final,
    kind_of,
    lib,
    traverse,
)


class Need(Enum):
    SYMBOL = auto()  # of a function or variable; the others are of a class
    VIRTUAL_TABLE = auto()
    TYPE_INFO = auto()
    CONSTRUCT = auto()  # with no arguments
    COPY = auto()
    MOVE = auto()
    ASSIGN = auto()
    MOVE_ASSIGN = auto()
    DESTROY = auto()


class Use(NamedTuple):
    need: Need
    declaration: Cursor


_C = CursorKind
_UNEVALUATED = {
    *(_C.CXX_UNARY_EXPR, _C.REQUIRES_EXPR, _C.CONCEPT_SPECIALIZATION_EXPR, _C.STATIC_ASSERT),
    *(_C.PARM_DECL, _C.ENUM_DECL, *ALIASES, *RECORDS),
}
_CASTS = {
    *(_C.CSTYLE_CAST_EXPR, _C.CXX_FUNCTIONAL_CAST_EXPR, _C.CXX_STATIC_CAST_EXPR, _C.CXX_CONST_CAST_EXPR),
    *(_C.CXX_REINTERPRET_CAST_EXPR, _C.CXX_DYNAMIC_CAST_EXPR),
}
_NAMING_A_TYPE = {_C.CXX_DYNAMIC_CAST_EXPR, _C.CXX_TYPEID_EXPR, _C.CXX_THROW_EXPR, _C.CXX_CATCH_STMT}
_INDIRECT = {TypeKind.POINTER, TypeKind.LVALUEREFERENCE, TypeKind.RVALUEREFERENCE}
_OF_A_LOOP = {"begin", "end", "operator++", "operator!=", "operator=="}


def of_class(need: Need, type_: ClangType) -> list[Use]:
    """Nothing, unless the type is a class or an array of one."""
    type_ = type_.get_canonical()
    while type_._kind_id == TypeKind.CONSTANTARRAY.value:
        type_ = type_.element_type
    definition = type_.get_declaration().get_definition() if type_._kind_id == TypeKind.RECORD.value else None
    return [] if definition is None else [Use(need, definition)]


def uses_in(code: Iterable[Cursor]) -> list[Use]:
    """What running these statements or expressions uses. An operand of `sizeof` or `decltype` does not run."""
    walk = _Walk(code)
    while walk.waiting:
        traverse(walk.waiting.pop(), walk.visit)
    return walk.found


class _Walk:
    """Clang lists a `decltype` among an expression's children, so where there may be one, the operands are picked."""

    def __init__(self, code: Iterable[Cursor]) -> None:
        self.waiting = list(code)
        self.found: list[Use] = []

    def visit(self, cursor: Cursor, parent: Cursor) -> Visit:
        kind = kind_of(cursor)
        if kind is _C.UNEXPOSED_EXPR:  # by far the most frequent
            return Visit.CHILDREN
        if kind is _C.DECL_REF_EXPR or kind is _C.MEMBER_REF_EXPR:
            self._refer(cursor)
            return Visit.SIBLINGS if kind is _C.DECL_REF_EXPR else Visit.CHILDREN
        if kind is _C.CALL_EXPR:
            return self._call(cursor, parent)
        if kind is _C.VAR_DECL:
            self.found += of_class(Need.DESTROY, cursor.type)
            self.waiting += [] if (value := initializer(cursor)) is None else [value]
            return Visit.SIBLINGS
        if kind in _NAMING_A_TYPE:
            for typed in (cursor, *cursor.get_children()):
                self.found += of_class(Need.TYPE_INFO, _pointee(typed.type))
        if kind in _CASTS:
            self.waiting += list(cursor.get_children())[-1:]
            return Visit.SIBLINGS
        if kind is _C.CXX_DELETE_EXPR:
            self.found += (use for operand in cursor.get_children() for use in _deleting(_pointee(operand.type)))
        elif kind is _C.CXX_FOR_RANGE_STMT:
            self.found += (use for range_ in list(cursor.get_children())[-2:-1] for use in _looping_over(range_.type))
        return Visit.SIBLINGS if kind in _UNEVALUATED else Visit.CHILDREN

    def _refer(self, reference: Cursor) -> None:
        used = reference.referenced
        kind = None if used is None else kind_of(used)
        if kind is _C.VAR_DECL and used.linkage is not cindex.LinkageKind.NO_LINKAGE:
            self.found.append(Use(Need.SYMBOL, used))
        elif kind in FUNCTIONS and not _goes_through_the_table(reference, used):
            self.found.append(Use(Need.SYMBOL, used))

    def _call(self, call: Cursor, parent: Cursor) -> Visit:
        callee = call.referenced
        kind = None if callee is None else kind_of(callee)
        if kind_of(parent) is not _C.CXX_NEW_EXPR:
            result = callee.type.get_result() if kind in FUNCTIONS and kind is not _C.CONSTRUCTOR else call.type
            self.found += of_class(Need.DESTROY, result)
        if kind not in FUNCTIONS:
            return Visit.CHILDREN
        arguments = list(call.get_arguments())
        if arguments and _is_omitted(arguments[-1]):
            pairs = zip(reversed(arguments), reversed(list(callee.get_arguments())), strict=False)
            defaults = (initializer(parameter) for argument, parameter in pairs if _is_omitted(argument))
            self.waiting += (default for default in defaults if default is not None)
        if kind is not _C.CONSTRUCTOR:
            return Visit.CHILDREN
        self.found.append(Use(Need.SYMBOL, callee))
        self.waiting += arguments
        return Visit.SIBLINGS


def _is_omitted(argument: Cursor) -> bool:
    return bool(lib.clang_Range_isNull(argument.extent))


def _goes_through_the_table(reference: Cursor, function: Cursor) -> bool:
    """The compiler may call a virtual method directly if it is final, or guess at one whose body it has."""
    if not function.is_virtual_method() or has_body(function):
        return False
    is_qualified = kind_of(reference) is _C.MEMBER_REF_EXPR and not lib.clang_Cursor_isDynamicCall(reference)
    return not (is_qualified or is_final(function) or is_final(function.semantic_parent))


def _pointee(type_: ClangType) -> ClangType:
    type_ = type_.get_canonical()
    return type_.get_pointee() if any(type_._kind_id == kind.value for kind in _INDIRECT) else type_


def _deleting(type_: ClangType) -> list[Use]:
    uses = of_class(Need.DESTROY, type_)
    destructors = (method for _ in uses for method in type_.get_methods() if kind_of(method) is _C.DESTRUCTOR)
    return [] if any(destructor.is_virtual_method() for destructor in destructors) else uses


def _looping_over(range_: ClangType) -> Iterator[Use]:
    """Clang does not show the calls that a range-based `for` makes."""
    methods = _methods_of_a_loop(range_)
    iterators = (method.type.get_result() for method in methods if method.spelling == "begin")
    for method in (*methods, *(method for iterator in iterators for method in _methods_of_a_loop(iterator))):
        yield Use(Need.SYMBOL, method)


def _methods_of_a_loop(type_: ClangType) -> list[Cursor]:
    methods = (method for use in of_class(Need.SYMBOL, type_) for method in use.declaration.type.get_methods())
    return [method for method in methods if method.spelling in _OF_A_LOOP and not method.is_virtual_method()]
