"""Infers which functions make and free the handles of a C library."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import (
    BY_OUT_POINTER,
    BY_RULE,
    Call,
    Cleanup,
    Evidence,
    Freed,
    Returns,
    Roles,
    Simple,
    Source,
)
from bindsmith.infer.rules import Rules
from bindsmith.infer.vocabulary import is_out_pointer
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Tag, Type

_COPIES = frozenset({"clone", "copy", "dup", "duplicate"})
_MAKES = _COPIES | frozenset(
    words_of("alloc allocate begin compile connect create init load make new open parse prepare")
)
_MAKES_TOO = re.compile(r".open|load(?:[bfs]|fd)|v?pack|(?:de|un)serialize")  # as `fopen` and `loads` do
_LOOKS_UP = frozenset(words_of("current find first get last next old owner parent peek prev previous value"))
_SURE_FREES = ("free", "destroy", "finalize")
_UNCOUNTS = ("decref", "unref")  # beside one of these, only a `free` is for callers too
_FREES = (
    *_UNCOUNTS,
    *_SURE_FREES,
    "close",
    "delete",
    "release",
    "cleanup",
    "done",
    "finish",
    "abort",
)  # the likeliest first
_ENDS_IN_PLACE = ("close", "cleanup", "done", "finish")
_COUNTS = frozenset({"incref", "ref", "reference", "retain"})
_NOT_TO_FREE = re.compile(r"\b(?:not|never|n't)\b[^.]{0,30}\bfree|\bowned by\b(?! the (?:caller|user))", re.IGNORECASE)
_BY_NAME = Evidence(Source.NAME, "the function's name")
_BY_COMMENT = Evidence(Source.NAME, "the function's comment")


def handle_in(facts: Facts, pointer: Type) -> Type | None:
    """The class, if it is a mutable pointer to one; or a type that stands for a typedef of `void`."""
    if pointer.points_to(Kind.VOID) and (alias := pointer.target.alias) and not pointer.target.const:
        return Type(Kind.VOID, alias, tag=Tag("", alias))
    is_handle = pointer.points_to(Kind.RECORD) and not pointer.target.const and facts.types.is_class(pointer.target)
    return pointer.target if is_handle else None


def freed_class(facts: Facts, function: Function) -> Type | None:
    """What it would free: the class of its first parameter, which is a `T *` or a `T **`."""
    if function.role is not Role.FUNCTION or not function.parameters or function.undefined:
        return None
    type_ = function.parameters[0].type
    pointer = type_.target if type_.points_to(Kind.POINTER) else type_
    return handle_in(facts, pointer.target.plain.pointer()) if pointer.kind is Kind.POINTER else None


def handles_given(facts: Facts, function: Function) -> Iterator[tuple[int, Type]]:
    """Each class that comes out, with RESULT or the index of its out-pointer."""
    if handle := handle_in(facts, function.result):
        yield RESULT, handle
    for index, parameter in enumerate(function.parameters):
        if is_out_pointer(parameter.type) and (handle := handle_in(facts, parameter.type.target)):
            yield index, handle


def makes_handle(facts: Facts, roles: Roles) -> bool:
    """Whether one comes out that Python will free."""
    given = [use.parameter.type.target for use in roles.uses if use.cleanup and use.role is Simple.IN_OUT]
    given += [roles.result.type] if roles.result.cleanup and roles.result.role is Returns.CONVERTED else []
    return any(handle_in(facts, pointer) for pointer in given)


class Handles:
    """Of the whole library. Reading all its functions takes a while, so a question makes this only when it must."""

    def __init__(self, facts: Facts, rules: Rules) -> None:
        self._facts, self._rules, functions = facts, rules, facts.compiler.functions()
        self.named = {function.qualified: function for function in functions}
        self._takers: dict[Type, list[Function]] = {}
        self._given = {handle for each in functions for _, handle in handles_given(facts, each)}
        for function in functions:
            handle, rank = freed_class(facts, function), rules.rank_as_free(function)
            if handle and handle in self._given:
                self._takers.setdefault(handle, []).append(function)
            if rank is not None:
                rules.note_free(function, handle in self._given)
        self._frees = {handle: found for handle in self._takers if (found := self._listed_frees(handle))}

    def _listed_frees(self, handle: Type) -> list[Function]:
        """The usual one first. Those that only `freed_by` names come last."""
        ranks = {function: self._rules.rank_as_free(function) for function in self._takers[handle]}
        listed = [function for function, rank in ranks.items() if rank is not None]
        listed.sort(key=lambda each: (len(each.parameters), ranks[each], len(each.name)))
        by_rule = self._rules.frees_by_rule
        return listed + [each for each in ranks if each.qualified in by_rule and each not in listed]

    def is_freed(self, handle: Type) -> bool:
        return handle in self._frees

    def usual_free(self, handle: Type) -> Function | None:
        first = next(iter(self._frees.get(handle, ())), None)
        return first if first and len(first.parameters) == 1 and self._rules.rank_as_free(first) is not None else None

    def freed_by(self, function: Function) -> Freed | None:
        handle = freed_class(self._facts, function)
        if not handle or all(each.declaration != function.declaration for each in self._frees.get(handle, ())):
            return None
        usual = self.usual_free(handle)
        return Freed(BY_RULE, is_usual=bool(usual and usual.declaration == function.declaration))

    def likely_frees(self) -> dict[Type, list[Function]]:
        """Going by their names, the likeliest first."""
        return {handle: found for handle in self._takers if (found := self.likely_frees_of(handle))}

    def likely_frees_of(self, handle: Type) -> list[Function]:
        ranked = [(rank, each) for each in self._takers.get(handle, ()) if (rank := _rank(each, handle)) is not None]
        best = min((rank for rank, _ in ranked), default=0)
        found = sorted((each for rank, each in ranked if rank == best), key=lambda each: len(each.name))
        commits = (each for each in self._takers.get(handle, ()) if words_of(each.name)[-1:] == ("commit",))
        frees = (each for rank, each in ranked if _FREES[rank] == "free" and _FREES[best] in _UNCOUNTS)
        is_in_place = self._facts.types.is_class(handle) and self._facts.compiler.layout(handle).complete
        if is_in_place and _FREES[best] in _ENDS_IN_PLACE and any(map(_initializes, self._takers.get(handle, ()))):
            return []
        return [*found, *frees, *(commits if _FREES[best] == "abort" else ())]

    def is_counted(self, handle: Type) -> bool:
        takers = (each for each in self._takers.get(handle, ()) if len(each.parameters) == 1)
        return any(not _COUNTS.isdisjoint(own_words(each, handle)[-1:]) for each in takers)


@lru_cache(1)
def handles_of(facts: Facts, rules: Rules) -> Handles:
    return Handles(facts, rules)


def untyped_handles(facts: Facts, rules: Rules, function: Function) -> frozenset[int]:
    """The `void *` parameters whose typedef the preset has a free function for."""
    named = enumerate(function.parameters if rules.names_frees else ())
    handles = ((i, handle_in(facts, each.type)) for i, each in named if each.type.points_to(Kind.VOID))
    return frozenset(index for index, handle in handles if handle and handles_of(facts, rules).is_freed(handle))


def own_words(function: Function, handle: Type) -> list[str]:
    """Those of its name that are not the class's."""
    words = list(words_of(function.name))
    for word in words_of(handle.tag.name if handle.tag else ""):
        if word in words:
            words.remove(word)
    return words


def _initializes(function: Function) -> bool:
    """As `loop_init(loop *)` does, for a struct of the caller's, which `loop_close` then does not free."""
    return words_of(function.name)[-1:] == ("init",) and function.parameters[0].type.points_to(Kind.RECORD)


def _rank(function: Function, handle: Type) -> int | None:
    """`doc_free` and `lib_free_doc` have one; `doc_free_cache`, which frees only a part, has none."""
    words = own_words(function, handle)
    is_plain = len(function.parameters) == 1 and function.result.kind in (Kind.VOID, Kind.INTEGER, Kind.ENUM)
    if not (is_plain and words and function.deprecated is None):
        return None
    verb = next((word for word in words[-2:] if word in _FREES), None)
    if verb is None or (verb != words[-1] and words[-1] != "v"):  # as in `close_v2`
        return None
    return _FREES.index(verb)


def why_it_is_freed(facts: Facts, rules: Rules, call: Call) -> Evidence | None:
    """With no rule. A pool or a cache hides such a free from the runtime, and a second call would corrupt it."""
    function = call.function
    if len(function.parameters) != 1 or set(_SURE_FREES).isdisjoint(words_of(function.name)):
        return None
    handle = freed_class(facts, function)
    if not handle or function.parameters[0].type.points_to(Kind.POINTER, Kind.VOID):
        return None
    if facts.compiler.layout(handle).complete:
        return None
    if call.rule.model_fields_set & {"destroys", "takes"}:
        return None
    handles = handles_of(facts, rules)
    is_likely = any(each.declaration == function.declaration for each in handles.likely_frees_of(handle))
    is_sure = _FREES[_rank(function, handle) or 0] in _SURE_FREES
    return _BY_NAME if is_likely and is_sure and not handles.is_counted(handle) else None


def cleanup_of(facts: Facts, handles: Handles, call: Call, place: int, handle: Type) -> Cleanup | None:
    """None if the handle that comes out there is only borrowed."""
    function, free = call.function, handles.usual_free(handle)
    if not free or call.rule.returns:
        return Cleanup(free, BY_RULE) if free and call.rule.returns == "owned" else None
    if free.name in function.doc and not _NOT_TO_FREE.search(function.doc):
        return Cleanup(free, _BY_COMMENT, is_sure=False)
    words = own_words(function, handle)
    if _NOT_TO_FREE.search(function.doc):
        return None
    # As with `new_child(Node *parent)`, whose parent will free it.
    has_parent = _COPIES.isdisjoint(words) and any(
        handle_in(facts, each.type) == handle for each in function.parameters
    )
    is_made = any(word in _MAKES or _MAKES_TOO.fullmatch(word) for word in words)
    if (is_made and not (place == RESULT and has_parent)) or (has_parent and not _COUNTS.isdisjoint(words[-1:])):
        return Cleanup(free, _BY_NAME)
    if place == RESULT or not _LOOKS_UP.isdisjoint(words):
        return None
    return Cleanup(free, BY_OUT_POINTER, is_sure=False)
