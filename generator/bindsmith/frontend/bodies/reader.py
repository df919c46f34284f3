"""Finds a function's definitions, in the headers or the sources, and reads each at most once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from itertools import chain
from operator import or_

from bindsmith.frontend.bodies.array_calls import ArrayCalls
from bindsmith.frontend.bodies.calls import Summary, memory_of, unseen
from bindsmith.frontend.bodies.extents import read_extents
from bindsmith.frontend.bodies.flows import FlowReader
from bindsmith.frontend.bodies.frames import frame_of
from bindsmith.frontend.bodies.pimpls import behind_pimpls
from bindsmith.frontend.bodies.regions import LOCAL, Region, is_standard
from bindsmith.frontend.bodies.releases import releases_field
from bindsmith.frontend.bodies.shaping import shaped_first
from bindsmith.frontend.bodies.slots import SlotReader
from bindsmith.frontend.libclang import (
    METHODS,
    RECORDS,
    ClangType,
    Cursor,
    CursorKind,
    has_body,
    is_final,
    is_generic,
    is_instantiated,
    kind_of,
    lib,
    pattern_of,
    printed_whole,
)
from bindsmith.frontend.parser import Parser
from bindsmith.frontend.sources import Sources, methods_in
from bindsmith.frontend.syntax import children, is_statement, type_of
from bindsmith.frontend.types import TypeReader
from bindsmith.model.bodies import BEYOND, GLOBAL, RESULT, THIS, UNSEEN, Body, Concealed, Depth, Flow
from bindsmith.model.lengths import Extent
from bindsmith.model.types import Type

_DEEPEST_CALL = 8  # a function that is further from a bound one counts as unseen
_MOST_READINGS = 4  # of a recursive function; after that, its own call counts as unseen
# Each instantiation costs a parse, whose time and memory grow with the number of files that the headers include.
_FEWEST_INSTANTIATIONS, _MOST_FILES_REPARSED = 24, 60_000
_NOT_UNDERSTOOD = (RecursionError, IndexError, ValueError)  # code that is too deep, or has an unforeseen shape
_THIS_AS_VALUE = re.compile(r"(?<!return \*)(?<![=!]= )\bthis\b(?!->| [=!]=)")


class BodyReader:
    def __init__(
        self, parser: Parser, types: TypeReader, library: Sequence[Cursor], sources: Sources, arrays: ArrayCalls
    ) -> None:
        self._parser, self._types, self._library, self._sources = parser, types, library, sources
        self._arrays = arrays
        self._summaries: dict[tuple[str, bool], Summary] = {}
        self._instantiated_names: set[str] = set()
        self._methods_of = lru_cache(2)(self._instantiate)  # each holds a translation unit
        self._passing_classes: dict[str, bool] = {}
        self._extents: dict[str, dict[int, Extent]] = {}
        self._depth = 0
        self.slots = SlotReader(self.definition)

    def forget(self) -> None:
        """Lets go of the units that it has parsed for the bodies of templates."""
        self._methods_of.cache_clear()

    def body(self, function: Cursor) -> Body | None:
        function = self._instantiated(function)
        if self.definition(function) is None and not function.is_virtual_method():
            return None
        memory = memory_of(summary := self._summary(function, True))
        holders = [holder for holder in memory.contents if holder.owner > LOCAL]
        allocated = memory.contents.keys() - holders
        has_receiver = kind_of(function) in METHODS and not function.is_static_method()
        beyond = Region(THIS if has_receiver else 0, Depth.NEIGHBOUR)  # in C's style, the first argument stands in
        flows = frozenset(
            Flow(target.owner, target.depth, BEYOND if holder == beyond else holder.owner)
            for holder in holders
            for target in memory.held_by([holder])
            if THIS <= target.owner != holder.owner and target.depth is not Depth.NEIGHBOUR
        )
        written = frozenset(holder.owner for holder in holders if holder.owner >= THIS)
        returned = {target.owner for target in memory.contents.get(Region(RESULT), ())}
        handed_out = frozenset(returned - {target.owner for target in memory.held_by(allocated)})
        enrols = Flow(THIS, Depth.ADDRESS, GLOBAL) in flows
        enrols = enrols and not self._may_withdraw(type_of(function.semantic_parent), summary.globals)
        withdraws = kind_of(function) is CursorKind.CONSTRUCTOR and self._withdraws(function.semantic_parent)
        effects = summary.fresh, summary.deletes, summary.may_delete, summary.addressed, summary.located
        return Body(flows, written, handed_out, *effects, withdraws, enrols)

    def _may_withdraw(self, record: ClangType, globals_: frozenset[str]) -> bool:
        """Whether its destructor, or a base's, may take the object out of one of these globals."""
        for method in record.get_methods():
            if kind_of(method) is CursorKind.DESTRUCTOR and not method.is_default_method():
                summary = self._summary(self._instantiated(method), False)
                if summary.globals & globals_ or (Region(UNSEEN), Region(THIS)) in summary.stores:
                    return True
        return any(self._may_withdraw(type_of(base), globals_) for base in record.get_bases())

    def _withdraws(self, record: Cursor) -> bool:
        destructors = (each for each in type_of(record).get_methods() if kind_of(each) is CursorKind.DESTRUCTOR)
        definitions = (found for found in map(self.definition, destructors) if found is not None)
        return any(_THIS_AS_VALUE.search(printed_whole(definition)) for definition in definitions)

    def passes_itself_on(self, function: Cursor) -> bool:
        """Whether its class uses `this` as a value. That is far quicker to see than where the value goes."""
        return self._passes_itself_on(function.semantic_parent)

    def _passes_itself_on(self, record: Cursor) -> bool:
        if (key := record.get_usr()) not in self._passing_classes:
            methods = () if is_standard(record) else type_of(record).get_methods()
            definitions = (self.definition(method) or pattern_of(method).get_definition() for method in methods)
            bases = (type_of(base).get_declaration() for base in type_of(record).get_bases())
            is_own = any(_THIS_AS_VALUE.search(printed_whole(found)) for found in definitions if found is not None)
            self._passing_classes[key] = is_own or any(map(self._passes_itself_on, bases))
        return self._passing_classes[key]

    def extents(self, function: Cursor) -> dict[int, Extent]:
        if (key := function.get_usr()) not in self._extents:
            self._extents[key] = {}  # for a recursive call
            with suppress(*_NOT_UNDERSTOOD):
                definition = self.definition(self._instantiated(function))
                self._extents[key] = {} if definition is None else read_extents(definition, self._types, self)
        if _is_overridable(function):  # an overrider may go further
            return {index: Extent(extent.bounds, extent.is_indexed) for index, extent in self._extents[key].items()}
        return self._extents[key]

    def frame(self, function: Cursor) -> tuple[Type, ...] | None:
        found = frame_of(self._instantiated(function), self.definition)
        return None if found is None else tuple(map(self._types.read, found))

    def shaped_first(self, function: Cursor) -> frozenset[int]:
        definition = None if _is_overridable(function) else self.definition(self._instantiated(function))
        return frozenset() if definition is None else shaped_first(definition)

    def behind_pimpls(self, record: ClangType) -> tuple[Concealed, ...]:
        """A prebuilt library's may have been laid out under other options."""
        destructors = (each.get_usr() for each in record.get_methods() if kind_of(each) is CursorKind.DESTRUCTOR)
        definitions = map(self._sources.definition, filter(self._sources.compiles, destructors))
        return tuple(found for each in definitions if each is not None for found in behind_pimpls(each))

    def definition(self, function: Cursor) -> Cursor | None:
        found = function.get_definition() or self._sources.definition(function.get_usr())
        if found is None or lib.clang_isInvalidDeclaration(found) or found.is_default_method():
            return None
        return found if any(map(is_statement, children(found)[-1:])) else None

    def _instantiated(self, function: Cursor) -> Cursor:
        """A template's method has no body until something uses it."""
        owner = function.semantic_parent
        if function.get_definition() is not None or kind_of(owner) not in RECORDS:
            return function
        if not (is_instantiated(function) and has_body(function)) or function.is_default_method() or is_standard(owner):
            return function
        return self._methods_of(self._types.read(owner.type).bare).get(function.get_usr(), function)

    def _instantiate(self, name: str) -> dict[str, Cursor]:
        """The methods of a class, by USR. One that does not compile is marked invalid."""
        most = max(_FEWEST_INSTANTIATIONS, _MOST_FILES_REPARSED // (len(self._parser.inclusions) + 1))
        if name not in self._instantiated_names and len(self._instantiated_names) >= most:
            return {}
        self._instantiated_names.add(name)
        unit = self._parser.parse_to_keep(f"template struct {name};\nusing bindsmith_class = {name};")
        aliases = [cursor for cursor in unit.cursor.get_children() if cursor.spelling == "bindsmith_class"]
        return {method.get_usr(): method for alias in aliases for method in type_of(alias).get_methods()}

    def _summary(self, function: Cursor, is_virtual: bool) -> Summary:
        is_virtual = is_virtual and _is_overridable(function)
        key, nothing_known = (function.get_usr(), is_virtual), unseen(lib.clang_Cursor_getNumArguments(function))
        if key in self._summaries:
            return self._summaries[key]
        if is_virtual:
            found = [
                nothing_known if each is None else self._summary(each, False) for each in self._overriders(function)
            ]
            found += [] if found and self._sources.are_all_the_code else [nothing_known]
            return reduce(or_, found)
        if modelled := self._arrays.summary(function, key[0]):
            return self._summaries.setdefault(key, modelled)
        if function.is_default_constructor() and function.is_default_method():
            return self._with_bases(function, Summary())
        definition = self.definition(function)
        if definition is None or self._depth >= _DEEPEST_CALL or is_standard(function) or is_generic(definition):
            return nothing_known
        if function.semantic_parent.spelling.startswith("(lambda"):  # read with the function around it
            return nothing_known
        self._summaries[key] = nothing_known  # for a recursive call
        self._depth += 1
        try:
            summary = self._read(definition)
            if releases_field(definition, self.definition):
                summary = replace(summary, fresh=frozenset({RESULT}))
            self._summaries[key] = self._with_bases(function, summary)
        except _NOT_UNDERSTOOD:
            pass
        finally:
            self._depth -= 1
        return self._summaries[key]

    def _read(self, definition: Cursor) -> Summary:
        """A function that calls itself is read until it does no more than that call was taken to do."""
        usr, assumed, is_recursive = definition.get_usr(), Summary(fresh=frozenset({RESULT})), False

        def summary_of(callee: Cursor, is_virtual: bool) -> Summary:
            nonlocal is_recursive
            if callee.get_usr() != usr or (is_virtual and _is_overridable(callee)):
                return self._summary(callee, is_virtual)
            is_recursive = True
            return assumed

        for _ in range(_MOST_READINGS):
            found = FlowReader(definition, summary_of).summary()
            if not is_recursive or found == assumed:
                return found
            assumed = found
        return FlowReader(definition, self._summary).summary()

    def _with_bases(self, function: Cursor, summary: Summary) -> Summary:
        """Libclang does not show a constructor's implicit calls, and a base may register the object somewhere."""
        if kind_of(function) is not CursorKind.CONSTRUCTOR:
            return summary
        methods = (
            method for base in type_of(function.semantic_parent).get_bases() for method in type_of(base).get_methods()
        )
        called = (method for method in methods if method.is_default_constructor() and not is_standard(method))
        return reduce(or_, (self._summary(method, False) for method in called), summary)

    def _overriders(self, function: Cursor) -> Iterator[Cursor | None]:
        """With the function itself, and None for one out of sight. Where a library may hold more, none is sought."""
        if not function.is_pure_virtual_method():
            yield function
        if not self._sources.are_all_the_code:
            return
        base, arity = function.semantic_parent.get_usr(), lib.clang_Cursor_getNumArguments(function)
        in_headers = self._methods.get(function.spelling, {})
        for method in chain(in_headers.values(), self._sources.methods(function.spelling, in_headers)):
            if method is None:
                yield None
            elif lib.clang_Cursor_getNumArguments(method) == arity and not method.is_pure_virtual_method():
                if is_generic(method) or (method.is_virtual_method() and _derives(method.semantic_parent, base)):
                    yield method

    @cached_property
    def _methods(self) -> dict[str, dict[str, Cursor]]:
        return methods_in(self._library)


def _is_overridable(function: Cursor) -> bool:
    return bool(function.is_virtual_method()) and not (is_final(function) or is_final(function.semantic_parent))


def _derives(record: Cursor, base: str) -> bool:
    bases = (type_of(each).get_declaration() for each in type_of(record).get_bases())
    return any(each.get_usr() == base or _derives(each, base) for each in bases)
