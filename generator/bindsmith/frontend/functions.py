"""Reads one function or variable into the model."""

import re
from collections.abc import Container
from typing import Any

from bindsmith.frontend.attributes import has_sentinel, printf_format, why_uncallable
from bindsmith.frontend.docs import documentation
from bindsmith.frontend.headers import Headers
from bindsmith.frontend.libclang import (
    RECORDS,
    Cursor,
    CursorKind,
    cindex,
    deprecation_of,
    enumerators_of,
    has_body,
    is_final,
    kind_of,
    lib,
    line_of,
    printed,
)
from bindsmith.frontend.linkage import Linkage
from bindsmith.frontend.literals import text_length
from bindsmith.frontend.nesting import bare_name, is_transparent, scope_of
from bindsmith.frontend.origins import Finder, Origins
from bindsmith.frontend.parameters import ParameterReader, alias_of
from bindsmith.frontend.signatures import with_parameter_names, with_void_alias
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import Access, Function, Role, Variable
from bindsmith.model.types import VOID, Kind

_ACCESS = {cindex.AccessSpecifier.PROTECTED: Access.PROTECTED, cindex.AccessSpecifier.PRIVATE: Access.PRIVATE}
_ROLES = {
    CursorKind.CXX_METHOD: Role.METHOD,
    CursorKind.CONSTRUCTOR: Role.CONSTRUCTOR,
    CursorKind.CONVERSION_FUNCTION: Role.CONVERSION,
}
_REF_QUALIFIERS = {cindex.RefQualifierKind.LVALUE: "&", cindex.RefQualifierKind.RVALUE: "&&"}
_PLACEHOLDER = re.compile(r"\bauto\b")
_MAY_THROW = {-1, 0, 2, 3}  # CXCursor_ExceptionSpecificationKind: invalid, none, dynamic, any


def access_of(cursor: Cursor) -> Access:
    return _ACCESS.get(cursor.access_specifier, Access.PUBLIC)


class DeclarationReader:
    def __init__(self, types: TypeReader, headers: Headers, linkage: Linkage, predefined: Container[str]) -> None:
        self._types, self._headers, self._linkage, self._predefined = types, headers, linkage, predefined
        self._parameters = ParameterReader(types, linkage)
        self.cursors = Origins()  # by a function's `origin` or `patterns`

    def common(self, cursor: Cursor, **overrides: object) -> dict[str, Any]:
        """The fields of every Declaration."""
        return {
            "name": cursor.spelling,
            "scope": self._scope(cursor),
            "header": self._headers.header_of(cursor).name,
            "line": line_of(cursor),
            "doc": documentation(cursor),
            "access": access_of(cursor),
            **overrides,
        }

    def variable(self, cursor: Cursor) -> Variable:
        type_ = self._types.read_outgoing(cursor.type)
        return Variable(
            **self.common(cursor),
            type=with_parameter_names(type_, cursor),
            expression=self._types.prefix(cursor) + cursor.spelling,
            per_unit=cursor.linkage is cindex.LinkageKind.INTERNAL,
            undefined=self._linkage.missing(cursor),
            text_length=text_length(cursor) if type_.const and type_.inner and type_.inner.kind is Kind.CHAR else None,
        )

    def enumerators(self, unnamed_enum: Cursor) -> list[Variable]:
        type_ = self._types.read(unnamed_enum.enum_type).with_const(True)
        prefix = self._types.prefix(unnamed_enum)
        place = {"scope": self._scope(unnamed_enum), "access": access_of(unnamed_enum)}
        return [
            Variable(**self.common(child, **place), type=type_, expression=prefix + child.spelling)
            for child in enumerators_of(unnamed_enum)
        ]

    def function(self, cursor: Cursor, *, hidden_friend: bool = False, finder: Finder | None = None) -> Function:
        common = self.common(cursor)
        deleted = cursor.availability is cindex.AvailabilityKind.NOT_AVAILABLE
        if kind_of(cursor) is CursorKind.FUNCTION_TEMPLATE:
            common["name"] = _without_arguments(common["name"])
            constructs = lib.clang_getTemplateCursorKind(cursor) == CursorKind.CONSTRUCTOR.value
            patterns = (self.cursors.add(cursor),) if common["access"] is Access.PUBLIC and not deleted else ()
            return Function(
                **common, is_template=True, patterns=patterns, is_constructor_template=constructs, deleted=deleted
            )
        role = _ROLES.get(kind_of(cursor), Role.FUNCTION)
        if role is Role.METHOD and cursor.is_static_method():
            role = Role.STATIC
        signature = cursor.type.get_canonical()
        result = VOID if role is Role.CONSTRUCTOR else self._types.read_outgoing(signature.get_result())
        callee = common["name"]
        if role is Role.CONVERSION:
            callee, common["name"] = f"operator {result.spelling}", f"operator {result.display}"
        elif role is Role.CONSTRUCTOR:
            common["name"] = _without_arguments(callee)
        elif role is not Role.METHOD and not hidden_friend:
            callee = self._types.prefix(cursor) + callee
        is_member = role not in (Role.FUNCTION, Role.STATIC)
        virtual = is_member and cursor.is_virtual_method()
        pure = virtual and cursor.is_pure_virtual_method()
        attributes = printed(cursor) if cursor.has_attrs() else ""
        return Function(
            **common,
            origin=self.cursors.add(cursor, finder),
            role=role,
            callee=callee,
            parameters=self._parameters.read(cursor, attributes, first_index=1 + is_member),
            result=with_parameter_names(with_void_alias(result, cursor.result_type), cursor),
            result_alias=alias_of(cursor.result_type) if result.kind in (Kind.INTEGER, Kind.ENUM) else "",
            const=is_member and cursor.is_const_method(),
            ref_qualifier=_REF_QUALIFIERS.get(signature.get_ref_qualifier(), ""),
            noexcept=lib.clang_getCursorExceptionSpecificationType(cursor) not in _MAY_THROW,
            virtual=virtual,
            pure=pure,
            final=virtual and (is_final(cursor) or is_final(cursor.semantic_parent)),
            explicit=is_member and cursor.is_explicit_method(),
            is_cast=role is Role.CONVERSION and bool(_PLACEHOLDER.search(cursor.spelling)),
            variadic=bool(lib.clang_isFunctionTypeVariadic(signature)),
            has_sentinel=has_sentinel(attributes),
            printf_format=printf_format(attributes, first_index=1 + is_member),
            deleted=deleted,
            inline=has_body(cursor),
            deprecated=deprecation_of(cursor) if cursor.availability is cindex.AvailabilityKind.DEPRECATED else None,
            undefined="" if pure or deleted else self._linkage.missing(cursor),
            uncallable=attributes and why_uncallable(attributes, self._predefined),
        )

    def scope_within(self, record: Cursor) -> tuple[str, ...]:
        """The scope of a class's members. Unlike in `scope_of`, an instantiation has its arguments."""
        outer = self._scope(record)
        if is_transparent(record):
            return outer
        owner = self._types.read(record.type)
        return *outer, owner.tag.unqualified if owner.tag and owner.template else bare_name(record)

    def _scope(self, cursor: Cursor) -> tuple[str, ...]:
        parent = cursor.semantic_parent
        return self.scope_within(parent) if kind_of(parent) in RECORDS else scope_of(cursor)


def _without_arguments(name: str) -> str:
    return name if name.startswith("operator") else name.partition("<")[0]
