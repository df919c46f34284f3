"""Reads as functions the macros that take arguments or initialize a struct, where the compiler can type them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product

from bindsmith.frontend import macro_hazards as hazards
from bindsmith.frontend.docs import documentation
from bindsmith.frontend.functions import DeclarationReader
from bindsmith.frontend.libclang import RECORDS, Cursor, CursorKind, descendants, kind_of, referenced
from bindsmith.frontend.library import Library
from bindsmith.frontend.macro_definitions import Definition
from bindsmith.frontend.macro_parameters import ANY, DECLARATION_OF_ANY, Uses, uses_of_parameters
from bindsmith.frontend.questions import ask
from bindsmith.frontend.signatures import with_parameter_names
from bindsmith.frontend.syntax import RECORD, type_of
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.types import NUMBERS, Kind, Type

_TYPES = frozenset({*RECORDS, CursorKind.TYPEDEF_DECL, CursorKind.TYPE_ALIAS_DECL})
_INTEGER, _REAL = "long long", "double"
_MISSING_FIELD = re.compile(rf"no member named '(\w+)' in '[^']*{ANY}")
_MOST_CLASSES_TRIED = 8  # that have such a field


@dataclass(frozen=True)
class Expansion:
    name: str
    definition: Definition
    initialized: str = ""  # the class that its braces are for
    parameters: tuple[Parameter | None, ...] = ()  # None while its type is open, and then for a mere number

    def code(self, open_type: str, divisors: frozenset[int] = frozenset()) -> str:
        """The parameter list and the body of a function. Its parameters are const, so that no write is lost."""
        types = [each.type.spelling if each else open_type for each in self.parameters]
        declared = ", ".join(f"::bindsmith::Same<{type_}> const p{index}" for index, type_ in enumerate(types))
        every = "".join(f", p{index}" for index in range(len(types)))
        given = (f"::bindsmith::divisor(p{i}{every})" if i in divisors else f"p{i}" for i in range(len(types)))
        use = self.name if self.definition.parameters is None else f"{self.name}({', '.join(given)})"
        if self.definition.is_statement:
            return f"({declared}) {{ {use}; }}"
        return f"({declared}) {{ return {f'{self.initialized} {use}' if self.initialized else f'({use})'}; }}"

    def with_type(self, index: int, type_: Type) -> "Expansion":
        parameters = list(self.parameters)
        parameters[index] = Parameter(self.names[index], type_)
        return replace(self, parameters=tuple(parameters))

    @property
    def names(self) -> list[str]:
        return [each.strip("_") for each in self.definition.parameters or ()]


class MacroFunctions:
    def __init__(self, library: Library, types: TypeReader, reader: DeclarationReader) -> None:
        self._parser, self._types, self._reader = library.parser, types, reader
        self._cursors, self._linkage = library.cursors, library.linkage

    def expansion(self, name: str, definition: Definition, *, is_braced: bool) -> Expansion | None:
        """Braces are for the class whose name the macro's starts with."""
        starts = reversed(list(accumulate(name.lower().split("_"))))
        initialized = next(filter(None, map(self._classes.get, starts)), None) if is_braced else None
        if (is_braced and not initialized) or any(each.endswith("...") for each in definition.parameters or ()):
            return None
        return Expansion(
            name, definition, initialized.bare if initialized else "", (None,) * len(definition.parameters or ())
        )

    def read(self, expansions: Sequence[Expansion]) -> dict[str, list[Function]]:
        """Of several with one name, the first that compiles. One that computes may have a form for floats too."""
        typed = list(self._typed(expansions))
        forms = [(each, _INTEGER) for each in typed] + [(each, _REAL) for each in typed if None in each.parameters]
        answers = self._ask([each.code(number) for each, number in forms])
        found: dict[str, list[Function]] = {}
        chosen: dict[str, Expansion] = {}
        for (each, number), answer in zip(forms, answers, strict=True):
            is_wanted = each.name not in chosen if number == _INTEGER else chosen.get(each.name) is each
            if is_wanted and not isinstance(answer, str) and (function := self._function(each, number, answer)):
                chosen[each.name] = each
                found.setdefault(each.name, []).append(function)
        return found

    def aliased(self, names: Sequence[str]) -> Iterator[tuple[str, Function]]:
        """The macros that are only another name for one of the library's functions."""
        for name, answer in zip(
            names, ask(self._parser, [f"using $ = decltype(&{name});" for name in names]), strict=True
        ):
            used = [] if isinstance(answer, str) else descendants(answer, frozenset({CursorKind.DECL_REF_EXPR}))
            if len(used) == 1 and kind_of(target := referenced(used[0])) is CursorKind.FUNCTION_DECL:
                if target.spelling in self._function_names:
                    yield name, self._reader.function(target)

    def _ask(self, functions: Sequence[str]) -> list[Cursor | str]:
        return ask(self._parser, [f"inline auto ${each}" for each in functions], head=DECLARATION_OF_ANY)

    @cached_property
    def _function_names(self) -> frozenset[str]:
        return frozenset(each.spelling for each in self._cursors if kind_of(each) is CursorKind.FUNCTION_DECL)

    @cached_property
    def _records(self) -> list[Cursor]:
        return [each for each in self._cursors if kind_of(each) in _TYPES and type_of(each)._kind_id == RECORD]

    @cached_property
    def _classes(self) -> dict[str, Type]:
        """The library's, by the letters of their names."""
        named = ((re.sub(r"_[st]$|_", "", each.spelling).lower(), each) for each in self._records)
        return {letters: self._types.read(each.type).plain for letters, each in named if letters}

    @cached_property
    def _classes_by_field(self) -> dict[str, dict[Type, None]]:
        found: dict[str, dict[Type, None]] = {}
        for record in (each for each in self._records if kind_of(each) in RECORDS):
            for field in type_of(record).get_fields():
                found.setdefault(field.spelling, {})[self._types.read(record.type).plain] = None
        return found

    def _typed(self, expansions: Sequence[Expansion]) -> Iterator[Expansion]:
        yield from (each for each in expansions if not each.parameters)
        tried = self._tried(each for each in expansions if each.parameters)
        guesses = (guess for each, answer in tried if isinstance(answer, str) for guess in self._by_field(each, answer))
        fitting = [(each, answer) for each, answer in self._tried(guesses) if not isinstance(answer, str)]
        classes = Counter(name for name, _ in {(each.name, _guessed_class(each)) for each, _ in fitting})
        for expansion, answer in (*tried, *(each for each in fitting if classes[each[0].name] == 1)):
            if not isinstance(answer, str) and not hazards.measures_parameter(answer):
                named = list(zip(expansion.parameters, expansion.names, uses_of_parameters(answer), strict=True))
                if all(known or self._is_settled(uses) for known, _, uses in named):
                    parameters = (known or self._parameter(name, uses) for known, name, uses in named)
                    yield replace(expansion, parameters=tuple(parameters))

    def _tried(self, expansions: Iterable[Expansion]) -> list[tuple[Expansion, Cursor | str]]:
        listed = list(expansions)
        return list(zip(listed, self._ask([each.code(f"const {ANY} &") for each in listed]), strict=True))

    def _by_field(self, expansion: Expansion, error: str) -> Iterator[Expansion]:
        """One of its arguments has a field, so each class with such a field is tried in each place."""
        classes = self._classes_by_field.get(found[1], {}) if (found := _MISSING_FIELD.search(error)) else {}
        for type_, index in product(
            classes if len(classes) <= _MOST_CLASSES_TRIED else (), range(len(expansion.names))
        ):
            for form in (type_.with_const(True), type_):
                yield from (expansion.with_type(index, form.pointer()), expansion.with_type(index, form.reference()))

    def _is_settled(self, uses: Uses) -> bool:
        """A pointer may also be tested, which converts it to bool."""
        types = {self._types.read(each).plain for each in uses.converted_to}
        if all(each.kind in NUMBERS for each in types):
            return bool(types) or uses.is_operand
        return sum(each.kind is not Kind.BOOL for each in types) == 1 and not uses.is_operand

    def _parameter(self, name: str, uses: Uses) -> Parameter | None:
        types = [self._types.read(each).plain for each in uses.converted_to]
        types = [each for each in types if each.kind is not Kind.BOOL] or (types if uses.passed_as else [])
        if not types or (types[0].kind in NUMBERS and not uses.passed_as):
            return None
        if types[0].kind is Kind.RECORD:  # which the result may point into
            types[0] = types[0].with_const(True).reference()
        if declared := uses.passed_as:  # whose name says more of lengths than a macro's letter does
            name = declared.spelling if len(name) < 3 and declared.spelling else name
            return Parameter(name, with_parameter_names(types[0], declared))
        return Parameter(name, types[0])

    def _function(self, expansion: Expansion, number: str, probe: Cursor) -> Function | None:
        function, divisors = self._reader.function(probe), hazards.divisors_of(probe)
        if divisors is None or hazards.reaches_unchecked_memory(probe) or not hazards.is_portable(probe):
            return None
        if function.result.kind in (Kind.POINTER, Kind.RECORD) and hazards.has_other_temporary(probe):
            return None
        called = (each.referenced for each in descendants(probe, frozenset({CursorKind.CALL_EXPR})))
        named = zip(expansion.parameters, expansion.names, function.parameters, strict=True)
        return replace(
            function,
            name=expansion.name,
            header=expansion.definition.header,
            line=expansion.definition.line,
            doc=next((documentation(each) for each in called if each is not None), ""),
            callee=f"[]{expansion.code(number, divisors)}",
            parameters=tuple(own or replace(read, name=name) for own, name, read in named),
            undefined=self._linkage.missing_in(probe),
            is_macro=True,
            inline=False,
            origin=None,
        )


def _guessed_class(expansion: Expansion) -> Type:
    return next(each.type.target.plain for each in expansion.parameters if each)
