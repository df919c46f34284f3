"""Infers from its members' names whether an ordinary class can be iterated, measured, or exported as a buffer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import Form, is_standard
from bindsmith.facts.members import needs_no_arguments
from bindsmith.facts.shapes import Container, Optional, Variant
from bindsmith.facts.shapes import Sequence as SequenceShape
from bindsmith.infer.rules import Rules
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Function, Role
from bindsmith.model.graph import FixedPoint
from bindsmith.model.types import Kind, Type

# Iterators that are an address and nothing more, so that an index can stand for one and never dangle.
_INDEXABLE = ("__gnu_cxx::__normal_iterator", "std::__wrap_iter", "std::_Deque_iterator", "std::__deque_iterator")
_OF_AXES = frozenset(
    words_of("col cols column columns dims extent extents height ncols ndim nrows pitch row rows shape stride strides")
)
_MOST_IN_A_FIELD = 8
_Placed = tuple[tuple[int, Container], ...]  # each with its offset


@dataclass(frozen=True)
class FieldStore:
    """A growing array, an optional or a variant among a class's fields, which its methods' results may point into."""

    holder: Type
    owner: Type  # the base that declares the field, or the holder
    owner_size: int  # as the parser laid it out
    offset: int  # in the owner, at any depth
    container: Container
    index: int  # of a variant's alternative


@dataclass(frozen=True)
class OwnStore:
    """The array that a class shows through `data()`, or else through `begin()` and `end()`."""

    holder: Type
    has_data: bool


@dataclass(frozen=True)
class Range:
    type: Type
    item: Type | None  # what `*begin()` is
    is_indexable: bool
    size: str  # the method that counts its items; empty if it has none
    reuses_item: bool  # each step overwrites the one before
    exported: Type | None  # what `data()` points to, if a buffer can describe it
    stores: tuple[FieldStore | OwnStore, ...]


def is_served_by_iteration(function: Function) -> bool:
    """In a class that can be iterated. The standard library's iterators get no classes."""
    return function.name in ("begin", "end", "cbegin", "cend") and is_standard(function.result.referent)


def tests_membership(function: Function) -> bool:
    is_question = function.role is Role.METHOD and function.const and function.result.kind is Kind.BOOL
    return is_question and function.name.lower() == "contains" and len(function.parameters) == 1


class Ranges:
    def __init__(self, facts: Facts, rules: Rules) -> None:
        self._facts, self._rules = facts, rules
        self._pieces = FixedPoint(self._step_pieces, frozenset[Type]())
        self._containers = FixedPoint[Type, _Placed](self._step_containers, ())

    def among(self, types: Sequence[Type]) -> list[Range]:
        compiler = self._facts.compiler
        methods = {t: self._methods(t) for t in types if compiler.layout(t).complete and not self._is_container(t)}
        iterable = [type_ for type_, own in methods.items() if own.keys() >= {"begin", "end"}]
        walks = dict(zip(iterable, compiler.iterators(iterable), strict=True))
        constant = [t for t, own in methods.items() if own.keys() >= {"cbegin", "cend"} and "begin" not in own]
        items = compiler.resolve_types(
            [f"decltype(*static_cast<{type_.bare} *>(nullptr)->cbegin())" for type_ in constant]
        )
        walks |= {t: (None, item) for t, item in zip(constant, items, strict=True) if isinstance(item, Type)}
        found = (self._range(type_, own, *walks.get(type_, (None, None))) for type_, own in methods.items())
        return [each for each in found if each.item or each.size or each.stores]

    def _range(
        self, type_: Type, methods: dict[str, list[Function]], iterator: Type | None, item: Type | None
    ) -> Range:
        counts = {name for name, own in methods.items() if any(each.result.kind is Kind.INTEGER for each in own)}
        has_size = "size" in counts
        pointees = [f.result.target for f in methods.get("data", ()) if has_size and f.result.kind is Kind.POINTER]
        data = min(pointees, key=lambda target: target.const, default=None)
        is_pointer = bool(iterator and iterator.kind is Kind.POINTER)
        stores: list[FieldStore | OwnStore] = [*self._field_stores(type_)]
        if data or (item and is_pointer):
            stores.append(OwnStore(type_, bool(data)))
        is_measured = item or data or "operator[]" in methods
        return Range(
            type_,
            item,
            is_indexable=is_pointer or bool(iterator and iterator.template in _INDEXABLE),
            size="size" if has_size and is_measured else "Size" if item and "Size" in counts else "",
            reuses_item=bool(iterator and self._owns_its_item(iterator)),
            exported=data if data and self._facts.buffers.layout(data) and not self._may_have_axes(type_) else None,
            stores=tuple(stores),
        )

    def _owns_its_item(self, iterator: Type) -> bool:
        """As a single-pass iterator does that shares its state among its copies."""
        types = self._facts.types
        if not types.is_class(iterator) or Form.SMART_POINTER not in map(types.form, types.subobjects(iterator)):
            return False
        (category,) = self._facts.compiler.resolve_types([f"{iterator.bare}::iterator_category"])
        return isinstance(category, Type) and category.bare == "::std::input_iterator_tag"

    def _may_have_axes(self, type_: Type) -> bool:
        """Then a flat buffer could be read in the wrong order, or with the gaps between its rows."""
        functions, types = self._facts.classes.public_functions(type_), self._facts.types
        fields = (field for base in types.ancestors(type_) for field in self._facts.compiler.layout(base).fields)
        names = [*(field.name for field in fields), *(function.name for function in functions)]
        subscripts = (
            function.parameters for function in functions if function.name in ("operator()", "operator[]", "at")
        )
        has_indices = any(sum(each.type.referent.kind is Kind.INTEGER for each in given) > 1 for given in subscripts)
        return has_indices or any(not _OF_AXES.isdisjoint(words_of(name)) for name in names)

    def _is_container(self, type_: Type) -> bool:
        """Then it has its kind's protocol, or inherits it."""
        own, *bases = map(self._facts.types.container, self._facts.types.ancestors(type_, public=True))
        return bool(own) or any(base and base.owns_storage for base in bases)

    def _methods(self, type_: Type) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in self._facts.classes.public_functions(type_):
            usable = function.role is Role.METHOD and not (function.undefined or self._rules.is_skipped(function))
            if usable and (needs_no_arguments(function) or function.name == "operator[]"):
                found.setdefault(function.name, []).append(function)
        return found

    def _field_stores(self, holder: Type) -> Iterator[FieldStore]:
        facts = self._facts
        results = (
            function.result for function in facts.classes.public_functions(holder) if function.role is Role.METHOD
        )
        # A reference to a number is read at once.
        targets = {
            r.target.plain
            for r in results
            if r.kind is Kind.POINTER or (r.is_reference and r.target.kind is Kind.RECORD)
        }
        for owner in facts.types.ancestors(holder) if targets else ():
            for offset, container in self._in_fields(owner, self._containers):
                for index, part in enumerate(container.parts):
                    if not targets.isdisjoint(self._pieces(part)):
                        yield FieldStore(holder, owner, facts.compiler.layout(owner).size, offset, container, index)

    def _step_containers(self, type_: Type, containers_in: Callable[[Type], _Placed]) -> _Placed:
        """Those in an object that can destroy an element and keep its memory."""
        if not (found := self._facts.types.container(type_)):
            is_open = self._facts.types.is_class(type_) and not is_standard(type_)
            return self._in_fields(type_, containers_in)[:_MOST_IN_A_FIELD] if is_open else ()
        grows = isinstance(found, SequenceShape) and found.kind.data and not found.length
        return ((0, found),) if grows or (isinstance(found, Optional | Variant) and is_standard(type_)) else ()

    def _in_fields(self, record: Type, containers_in: Callable[[Type], _Placed]) -> _Placed:
        fields = (field for field in self._facts.compiler.layout(record).fields if field.is_reachable)
        return tuple(((field.offset or 0) + at, found) for field in fields for at, found in containers_in(field.type))

    def _step_pieces(self, type_: Type, pieces_of: Callable[[Type], frozenset[Type]]) -> frozenset[Type]:
        """A type, and those of the objects that lie inside one."""
        if type_.kind is Kind.ARRAY:
            return pieces_of(type_.target) | {type_}
        inside = self._facts.types.subobjects(type_) if self._facts.types.is_class(type_) else []
        return frozenset({type_}).union(*map(pieces_of, inside))
