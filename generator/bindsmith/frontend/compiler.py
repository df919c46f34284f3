"""libclang's answers to the planner's questions."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path

from bindsmith.frontend import questions, throwing
from bindsmith.frontend.bodies.array_calls import ArrayCalls
from bindsmith.frontend.bodies.globals import global_targets
from bindsmith.frontend.bodies.pimpls import concealed_in
from bindsmith.frontend.bodies.reader import BodyReader
from bindsmith.frontend.bodies.va_args import read_va_args
from bindsmith.frontend.dependents import dependents
from bindsmith.frontend.docs import comment_before
from bindsmith.frontend.expressions import Expressions
from bindsmith.frontend.functions import DeclarationReader
from bindsmith.frontend.generics import GenericReader
from bindsmith.frontend.headers import read_code
from bindsmith.frontend.libclang import CursorKind, kind_of, printed_whole
from bindsmith.frontend.library import load_library
from bindsmith.frontend.macro_functions import MacroFunctions
from bindsmith.frontend.macros import MacroReader
from bindsmith.frontend.members import MemberReader
from bindsmith.frontend.namespaces import declared_names, hiding_names, read_namespaces
from bindsmith.frontend.nesting import scope_of
from bindsmith.frontend.options import constants_before_rest
from bindsmith.frontend.records import RecordReader
from bindsmith.frontend.runtime_names import clashing_defines
from bindsmith.frontend.scopes import ScopeReader
from bindsmith.frontend.sources import Sources
from bindsmith.frontend.types import TypeReader
from bindsmith.model.bodies import Body, Concealed, Destructor, Slot, Writes
from bindsmith.model.declarations import (
    Declaration,
    Enumeration,
    Function,
    Layout,
    Members,
    Namespaces,
    Traits,
    TypeName,
)
from bindsmith.model.generics import Generic, Instantiation, TemplateCall
from bindsmith.model.lengths import Extent
from bindsmith.model.types import Type
from bindsmith.model.variadics import Constant, Reads
from bindsmith.output import Host
from bindsmith.platform.memory import is_large, release_free_memory
from bindsmith.preset.kinds import all_kinds
from bindsmith.preset.project import Project

_READ_AS_CLANG = (
    "the headers give this compiler code that libclang cannot read, so they were read with `__clang__` defined;"
    " what they declare only for this compiler is not bound"
)


class ClangCompiler(Expressions):
    def __init__(
        self, project: Project, host: Host, render_prelude: Callable[[Sequence[str], frozenset[str]], str]
    ) -> None:
        """`render_prelude` is given the macros to hide from the runtime, and the headers that need `extern "C"`."""
        self._sources = Sources(project, host)
        clashing = clashing_defines(project)
        library = load_library(project, host, partial(render_prelude, clashing), self._sources.symbols)
        self.parser, self.linkage = library.parser, library.linkage
        self._headers, self._cursors = library.headers, library.cursors
        self._namespaces = read_namespaces(self._cursors)
        kinds = [kind for _, kind in all_kinds(project.preset.containers)]
        self._types = TypeReader(hiding_names(self.parser.root.cursor, self._cursors))
        self._macros = MacroReader(self.parser, self._types, self._headers)
        self.parser.lifted_macros = self._macros.lift([*declared_names(self._cursors), *clashing])
        self._prelude = library.prelude
        self._reader = DeclarationReader(self._types, self._headers, self.linkage, host.view.macros)
        self._macro_functions = MacroFunctions(library, self._types, self._reader)
        self._generics = GenericReader(library, self._types, self._reader)
        self._scopes = ScopeReader(self.parser, self._types, self._headers, self._reader)
        self._records = RecordReader(self.parser, self._types, self._reader, self.linkage)
        members = MemberReader(self.parser, self._types, self._reader, self._scopes)
        self._name_of, self._enumeration = cache(members.name_of), cache(self._records.enumeration)
        self._layout, self._members = cache(self._records.layout), cache(members.members)
        self._traits, self._mentions = cache(self._records.traits), cache(self._headers.mention)
        code = (*project.recipe.sources, *project.recipe.bodies)
        texts = chain(map(self._headers.text, self._headers.library), map(read_code, code))
        self._thrown_names = cache(lambda: throwing.thrown_names(texts))
        self._bases_of_thrown = cache(lambda: throwing.names_of_bases(self._cursors, self._thrown_names()))
        bodies = BodyReader(self.parser, self._types, self._cursors, self._sources, ArrayCalls(kinds))
        self._forget_bodies = bodies.forget
        self._functions, self._definition = cache(self._read_functions), bodies.definition
        self._body = cache(lambda origin: bodies.body(self._reader.cursors[origin]))
        self._passes_itself_on = cache(lambda origin: bodies.passes_itself_on(self._reader.cursors[origin]))
        self._global_targets = cache(lambda: global_targets(self._cursors, self._types))
        self._destructor = cache(lambda type_: bodies.slots.destructor(self._types.clang_type(type_)))
        self._behind_pimpls = cache(lambda type_: bodies.behind_pimpls(self._types.clang_type(type_)))
        self._slot = cache(lambda origin: bodies.slots.slot(self._reader.cursors[origin]))
        self._writes = cache(lambda origin: bodies.slots.writes(self._reader.cursors[origin]))
        self._extents = cache(lambda origin: bodies.extents(self._reader.cursors[origin]))
        self._frame = cache(lambda origin: bodies.frame(self._reader.cursors[origin]))
        self._shaped_first = cache(lambda origin: bodies.shaped_first(self._reader.cursors[origin]))

    @property
    def prelude(self) -> str:
        """Whole only once every question has been asked."""
        return self._prelude + self.parser.epilogue

    @property
    def inputs(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys([*map(Path, self._headers.read), *self._sources.read]))

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*(() if self.parser.passes_for_the_compiler else (_READ_AS_CLANG,)), *self._sources.warnings)

    def declarations(self, wanted: Callable[[tuple[str, ...]], bool]) -> Sequence[Declaration]:
        found = self._scopes.read_all(
            [cursor for cursor in self._cursors if wanted((*scope_of(cursor), cursor.spelling))]
        )
        return [*found, *self._macros.read(wanted, self._macro_functions)]

    def functions(self) -> Sequence[Function]:
        return self._functions()

    def _read_functions(self) -> list[Function]:
        found = self._scopes.read_all([each for each in self._cursors if kind_of(each) is CursorKind.FUNCTION_DECL])
        return [each for each in found if isinstance(each, Function)]

    def remarks(self, function: Function) -> str:
        return "" if function.origin is None else comment_before(self._reader.cursors[function.origin])

    def definition_text(self, function: Function) -> str:
        definition = None if function.origin is None else self._definition(self._reader.cursors[function.origin])
        return "" if definition is None else printed_whole(definition)

    def va_args(self, function: Function) -> Reads:
        is_fixed = function.origin is not None and (function.final or not function.virtual)
        definition = self._definition(self._reader.cursors[function.origin or 0]) if is_fixed else None
        return Reads() if definition is None else read_va_args(definition)

    def constants_before_rest(self, function: Function) -> Iterable[Constant]:
        return () if function.origin is None else constants_before_rest(self._reader.cursors[function.origin])

    def namespaces(self) -> Namespaces:
        return self._namespaces

    def mentions(self, names: tuple[str, ...]) -> bool:
        return self._mentions(names)

    def has_text(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(self._headers.text(path)) for path in self._headers.library)

    def thrown_names(self) -> frozenset[str]:
        return self._thrown_names()

    def bases_of_thrown(self) -> frozenset[str]:
        return self._bases_of_thrown()

    def exports_type_info(self, type_: Type) -> bool:
        return self.linkage.exports_type_info(self._types.declaration(type_))

    def dependents(self, variables: frozenset[str]) -> frozenset[str]:
        declared = self.parser.root.cursor.get_children()
        return dependents((cursor for cursor in declared if self._headers.header_of(cursor).in_library), variables)

    def prepare(self, types: Iterable[Type]) -> None:
        self._records.prepare(types)

    def release(self) -> None:
        if is_large():
            self._reader.cursors.forget()
            self._forget_bodies()
            release_free_memory()

    def name_of(self, type_: Type) -> TypeName:
        return self._name_of(type_.plain)

    def enumeration(self, type_: Type) -> Enumeration:
        return self._enumeration(type_.plain)

    def layout(self, type_: Type) -> Layout:
        return self._layout(type_.plain)

    def members(self, type_: Type) -> Members:
        return self._members(type_.plain) if self.layout(type_).complete else Members()

    def traits(self, type_: Type) -> Traits:
        return self._traits(type_.plain)

    def body(self, function: Function) -> Body | None:
        return None if function.origin is None else self._body(function.origin)

    def passes_itself_on(self, function: Function) -> bool:
        return function.origin is not None and self._passes_itself_on(function.origin)

    def global_targets(self) -> frozenset[tuple[tuple[str, ...], Type]]:
        return self._global_targets()

    def extents(self, function: Function) -> Mapping[int, Extent]:
        return {} if function.origin is None else self._extents(function.origin)

    def frame(self, function: Function) -> tuple[Type, ...] | None:
        return None if function.origin is None else self._frame(function.origin)

    def shaped_first(self, function: Function) -> frozenset[int]:
        return frozenset() if function.origin is None else self._shaped_first(function.origin)

    def destructor(self, type_: Type) -> Destructor:
        return self._destructor(type_.plain)

    def behind_pimpls(self, type_: Type) -> tuple[Concealed, ...]:
        return self._behind_pimpls(type_.plain)

    def concealed_in(self, type_: Type) -> tuple[Concealed, ...]:
        return concealed_in(self._types.clang_type(type_.plain))

    def slot(self, function: Function) -> Slot | None:
        return None if function.origin is None else self._slot(function.origin)

    def writes(self, function: Function) -> Writes:
        return Writes() if function.origin is None else self._writes(function.origin)

    def resolve_types(self, spellings: Sequence[str], *, suggest: bool = False) -> list[Type | str]:
        return questions.resolve_types(self.parser, self._types, spellings, suggest=suggest)

    def resolve_functions(self, expressions: Sequence[str]) -> list[Function | str]:
        return questions.resolve_functions(self.parser, self._reader, expressions)

    def generics(self, template: Function) -> list[Generic]:
        return self._generics.generics(template)

    def accepts(self, calls: Sequence[TemplateCall]) -> list[bool]:
        return self._generics.accepts(calls)

    def instantiate(self, calls: Sequence[TemplateCall]) -> list[Instantiation | None]:
        return self._generics.instantiate(calls)
