"""Reads the names that a canonical type has lost: a function pointer's parameters, and a typedef of `void`."""

from dataclasses import replace

from bindsmith.frontend.libclang import ALIASES, ClangType, Cursor, CursorKind, TypeKind, kind_of
from bindsmith.model.types import Kind, Type


def with_void_alias(type_: Type, written: ClangType) -> Type:
    """For a pointer at any depth to `typedef void CURL`, or a `typedef void *HANDLE`."""
    if not type_.points_to(Kind.VOID, Kind.POINTER):
        return type_
    named = written.get_declaration()
    if type_.target.kind is Kind.POINTER:
        is_spelled_out = written.kind is TypeKind.POINTER
        return replace(type_, inner=with_void_alias(type_.target, written.get_pointee())) if is_spelled_out else type_
    if written.kind is TypeKind.POINTER:
        named = written.get_pointee().get_declaration()
    return replace(type_, inner=replace(type_.target, alias=named.spelling)) if kind_of(named) in ALIASES else type_


def with_parameter_names(type_: Type, declaration: Cursor) -> Type:
    """`type_` is that of the declaration, or of its result. Any type but a pointer to a function stays as it is."""
    if type_.points_to(Kind.POINTER):
        return replace(type_, inner=with_parameter_names(type_.target, declaration))
    if not type_.points_to(Kind.FUNCTION):
        return type_
    alias, own = "", list(declaration.get_arguments())
    while True:
        children = list(declaration.get_children())
        parameters = [each for each in children if kind_of(each) is CursorKind.PARM_DECL and each not in own]
        named = (each.referenced for each in children if kind_of(each) is CursorKind.TYPE_REF)
        typedef = next((each for each in named if kind_of(each) in ALIASES), None)
        if parameters or typedef is None or typedef == declaration:
            break
        declaration, alias = typedef, alias or typedef.spelling
    names = tuple(each.spelling for each in parameters) if len(parameters) == len(type_.target.arguments) else ()
    return replace(type_, inner=replace(type_.target, parameter_names=names, alias=alias))
