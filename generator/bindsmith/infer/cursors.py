"""Guesses which references name a value that a later call overwrites."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import Call, Evidence, Source
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Access, Function, Role
from bindsmith.model.types import Type

_MOVES_ON = frozenset(words_of("advance fetch forward increment next prev previous read scan seek step"))
_MOMENTARY = frozenset(words_of("current last latest peek"))


def why_it_is_overwritten(facts: Facts, call: Call, target: Type) -> Evidence | None:
    """Of a `const T &` result. If each step of a loop gave a view of one object, all would show the last value."""
    function = call.function
    if not (call.owner and function.role is Role.METHOD and target.const) or target.plain == call.owner:
        return None
    if not facts.abilities.is_copyable(target) or facts.compiler.traits(target).polymorphic:  # a copy would be sliced
        return None
    if _moves_on(function) or not _MOMENTARY.isdisjoint(words_of(function.name)):
        return Evidence(Source.NAME, "the function's name")
    if function.parameters:  # it looks something up
        return None
    step = next(filter(_moves_on, facts.classes.functions_with_bases(call.owner)), None)
    return Evidence(Source.NAME, f"the method `{step.name}`, which makes the class a cursor") if step else None


def _moves_on(method: Function) -> bool:
    if method.role is not Role.METHOD or method.const or method.access is not Access.PUBLIC:
        return False
    return method.name in ("operator++", "operator--") or not _MOVES_ON.isdisjoint(words_of(method.name)[:2])
