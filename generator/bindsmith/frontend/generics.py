"""Reads the parameters of function templates, and finds what calls of them instantiate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bindsmith.frontend.bodies.erasure import erases_types
from bindsmith.frontend.functions import DeclarationReader
from bindsmith.frontend.libclang import (
    CLASS_TEMPLATES,
    ClangType,
    Cursor,
    CursorKind,
    TypeKind,
    initializer,
    is_specialization,
    kind_of,
    pattern_of,
    printed,
)
from bindsmith.frontend.library import Library
from bindsmith.frontend.nesting import scope_of
from bindsmith.frontend.origins import Finder
from bindsmith.frontend.questions import ask, ask_for_calls, called_in
from bindsmith.frontend.types import TEMPLATE_PARAMETERS, TypeReader, split_arguments
from bindsmith.model.declarations import Function
from bindsmith.model.generics import (
    Applied,
    Generic,
    Instantiation,
    Pattern,
    Placeholder,
    Shape,
    TemplateCall,
    TemplateParameter,
)
from bindsmith.model.types import Kind

# How clang spells a template's parameter, by its depth among the enclosing templates and its index.
_PLACEHOLDER = re.compile(r"(const )?type-parameter-(\d+)-(\d+)")
_PACK = re.compile(rf"{_PLACEHOLDER.pattern} ?(&&|&|\*|)\.\.\.")
_OPTIONAL = re.compile(r" = |\.\.\.")
_DECLARATORS = {"*": Kind.POINTER, "&": Kind.LVALUE_REFERENCE, "&&": Kind.RVALUE_REFERENCE}
_INDIRECT = {TypeKind.POINTER.value: "*", TypeKind.LVALUEREFERENCE.value: "&", TypeKind.RVALUEREFERENCE.value: "&&"}


class GenericReader:
    def __init__(self, library: Library, types: TypeReader, reader: DeclarationReader) -> None:
        self._parser, self._linkage, self._types, self._reader = library.parser, library.linkage, types, reader
        self._specialized = cache(lambda: library.headers.specialized_names() | library.headers.extern_templates())

    def generics(self, template: Function) -> list[Generic]:
        """Each overload once, however often it is declared."""
        overloads = {self._reader.cursors[origin].canonical.hash: origin for origin in reversed(template.patterns)}
        return [self._generic(template, origin) for origin in sorted(overloads.values())]

    def _generic(self, template: Function, origin: int) -> Generic:
        cursor = self._reader.cursors[origin]
        children, depth = list(cursor.get_children()), _depth_of(cursor)
        parameters = (child for child in children if kind_of(child) in TEMPLATE_PARAMETERS)
        return Generic(
            origin,
            tuple(TemplateParameter(each.spelling, bool(_OPTIONAL.search(printed(each)))) for each in parameters),
            tuple(self._pattern(child, depth) for child in children if kind_of(child) is CursorKind.PARM_DECL),
            has_body=cursor.get_definition() is not None,
            is_specialized=template.name in self._specialized(),
        )

    def accepts(self, calls: Sequence[TemplateCall]) -> list[bool]:
        answers = ask(self._parser, [f"using $ = decltype({self._expression(call)});" for call in calls])
        called = (None if isinstance(answer, str) else called_in(answer) for answer in answers)
        return [
            cursor is not None and pattern_of(cursor).get_usr() == self._reader.cursors[call.generic.origin].get_usr()
            for call, cursor in zip(calls, called, strict=True)
        ]

    def instantiate(self, calls: Sequence[TemplateCall]) -> list[Instantiation | None]:
        lines = [f"void $() {{ (void){self._expression(call)}; }}" for call in calls]
        return list(map(self._instantiation, ask_for_calls(self._parser, self._reader.cursors, lines)))

    def _instantiation(self, finder: Finder) -> Instantiation | None:
        if isinstance(cursor := finder(), str):
            return None
        function = _with_numbered_pack(self._reader.function(cursor, finder=finder))
        function = replace(function, undefined=self._linkage.missing_once_called(cursor))
        return Instantiation(function, is_specialization(cursor), erases_types(cursor))

    def _expression(self, call: TemplateCall) -> str:
        template, owner, cursor = call.template, call.owner, self._reader.cursors[call.generic.origin]
        arguments = ", ".join("{}" if each is None else f"::bindsmith::declval<{each}>()" for each in call.arguments)
        if owner is None:
            return f"{self._types.prefix(cursor)}{template.name}({arguments})"
        if template.is_constructor_template:
            return f"{owner.bare}({arguments})"
        receiver = owner.with_const(cursor.is_const_method())
        return f"::bindsmith::declval<{receiver.spelling} &>().{template.name}({arguments})"

    def _pattern(self, parameter: Cursor, depth: int) -> Pattern:
        type_, has_default = parameter.type.get_canonical(), initializer(parameter) is not None
        if type_.spelling.endswith("..."):  # libclang cannot look inside a pack
            pack = _PACK.fullmatch(type_.spelling)
            if not pack or int(pack[2]) != depth:
                return Pattern(None, is_pack=True)
            return Pattern(Placeholder(int(pack[3])), _DECLARATORS.get(pack[4]), bool(pack[1]), is_pack=True)
        if not _is_dependent(type_):
            return Pattern(self._types.read(type_), has_default=has_default)
        behind = _DECLARATORS.get(_INDIRECT.get(type_._kind_id, ""))
        target = type_.get_pointee() if behind else type_
        shape = self._shape(target, depth)
        shape = Placeholder(shape.index) if isinstance(shape, Placeholder) else shape
        return Pattern(shape, behind, target.is_const_qualified(), has_default=has_default)

    def _shape(self, type_: ClangType, depth: int) -> Shape:
        if not _is_dependent(type_):
            return self._types.read(type_)
        if found := _PLACEHOLDER.fullmatch(type_.spelling):
            return Placeholder(int(found[3]), bool(found[1])) if int(found[2]) == depth else None
        template, texts = type_.get_declaration(), split_arguments(type_.spelling)
        if kind_of(template) is not CursorKind.CLASS_TEMPLATE or len(texts) != type_.get_num_template_arguments():
            return None
        given = map(type_.get_template_argument_type, range(len(texts)))
        arguments = (
            self._shape(argument.get_canonical(), depth) if argument._kind_id else text
            for argument, text in zip(given, texts, strict=True)
        )
        return Applied("::".join((*scope_of(template), template.spelling)), tuple(arguments))


def _with_numbered_pack(function: Function) -> Function:
    """The parameters that a pack expands to all have its name."""
    parameters = list(function.parameters)
    names = [parameter.name for parameter in parameters]
    for index, name in enumerate(names):
        if name and names.count(name) > 1:
            parameters[index] = replace(parameters[index], name=f"{name}{index - names.index(name) + 1}")
    return replace(function, parameters=tuple(parameters))


def _is_dependent(type_: ClangType) -> bool:
    """Libclang has no such question, but answers one about the size with an error of its own."""
    while type_._kind_id in _INDIRECT:
        type_ = type_.get_pointee()
    return bool(type_.get_size() == -3)  # CXTypeLayoutError_Dependent


def _depth_of(template: Cursor) -> int:
    depth = 0
    while kind_of(template := template.semantic_parent) is not CursorKind.TRANSLATION_UNIT:
        depth += kind_of(template) in CLASS_TEMPLATES
    return depth
