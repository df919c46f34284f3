"""The members and the name that a kind of the shape `class` gives a class in place of its own."""

import re
from dataclasses import replace
from functools import cache

from bindsmith.facts.catalog import Catalog
from bindsmith.facts.compiler import Compiler
from bindsmith.facts.shapes import Container
from bindsmith.model.declarations import Function, Parameter, Role
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.preset.signatures import split_list

AS_ARRAY = "as_array"  # the method by which the runtime reaches the array that an object stands for
_MEMBER = re.compile(
    r"(?:(?P<static>static)\s+|(?P<explicit>explicit)\s+)?"
    r"(?P<result>.*?)(?P<name>\$Self|operator\s*[^\w\s(]+|\w+)\s*\((?P<list>[^()]*)\)\s*(?P<const>const)?",
    re.DOTALL,
)
_PARAMETER = re.compile(r"(?P<declared>.*?(?P<name>\w+))(?:\s*=(?!=)\s*(?P<default>.*))?", re.DOTALL)


class DeclaredClasses:
    def __init__(self, compiler: Compiler, catalog: Catalog) -> None:
        self._compiler, self._catalog = compiler, catalog
        self._aliased = cache(self._resolve_aliases)

    def alias(self, type_: Type) -> str:
        """Its usual name; empty if it has none."""
        found = self._entry(type_)
        return self._aliased(found.kind.aliases).get(type_, "") if found else ""

    def has_members(self, type_: Type) -> bool:
        return self._entry(type_) is not None

    def members(self, type_: Type, scope: tuple[str, ...]) -> list[Function] | None:
        if not (found := self._entry(type_)):
            return None
        written = [self._split(found, member) for member in found.kind.members]
        lists = [", ".join(parameter["declared"] for parameter in parameters) for _, parameters in written]
        spellings = [f"{each['result'] or 'void'} ({listed})" for (each, _), listed in zip(written, lists, strict=True)]
        signatures = self._compiler.resolve_types([found.expand(spelling, {}) for spelling in spellings])
        functions = []
        for (member, parameters), signature in zip(written, signatures, strict=True):
            if isinstance(signature, str) or signature.kind is not Kind.FUNCTION:
                if self._catalog.is_shipped(found):
                    continue
                why = f"`{member[0]}` declares no member of {type_.display}: {signature}"
                raise self._catalog.mistake(found, why, fix="name each type in full, and each parameter")
            functions.append(self._function(found, scope, member, parameters, signature))
        return [*functions, *(replace(each, name=AS_ARRAY) for each in functions if each.name == found.kind.array)]

    def has_array(self, type_: Type) -> bool:
        return bool((found := self._entry(type_)) and found.kind.array)

    def is_plain(self, type_: Type) -> bool:
        """Whether its bytes are its whole value, although C++ does not call it trivial."""
        found = self._entry(type_)
        return bool(found and found.kind.plain) and all(each.kind in NUMBERS for each in type_.type_arguments)

    def _entry(self, type_: Type) -> Container | None:
        found = self._catalog.entry(type_)
        return found if found and found.kind.shape == "class" else None

    def _resolve_aliases(self, aliases: tuple[str, ...]) -> dict[Type, str]:
        """One that these headers lack is left out."""
        resolved = zip(self._compiler.resolve_types(aliases), aliases, strict=True)
        return {type_: alias.rpartition("::")[2] for type_, alias in resolved if isinstance(type_, Type)}

    def _split(self, owner: Container, text: str) -> tuple[re.Match[str], list[re.Match[str]]]:
        member = _MEMBER.fullmatch(text.strip())
        parameters = [_PARAMETER.fullmatch(each) for each in split_list(member["list"])] if member else []
        if not (member and all(parameters)):
            raise self._catalog.mistake(
                owner, f"`{text}` is no declaration", fix="write it as `double at(int i) const`"
            )
        return member, list(filter(None, parameters))

    def _function(
        self,
        owner: Container,
        scope: tuple[str, ...],
        member: re.Match[str],
        parameters: list[re.Match[str]],
        signature: Type,
    ) -> Function:
        class_name, name = self._compiler.name_of(owner.type), member["name"]
        role = Role.CONSTRUCTOR if name == "$Self" else Role.STATIC if member["static"] else Role.METHOD
        return Function(
            name=class_name.name if role is Role.CONSTRUCTOR else name,
            scope=scope,
            header=class_name.header,
            line=class_name.line,
            role=role,
            callee=f"{owner.type.bare}::{name}" if role is Role.STATIC else name,
            parameters=tuple(
                Parameter(each["name"], type_.plain, bool(each["default"]), owner.expand(each["default"] or "", {}))
                for each, type_ in zip(parameters, signature.type_arguments, strict=True)
            ),
            result=signature.target,
            const=bool(member["const"]),
            explicit=bool(member["explicit"]),
        )
