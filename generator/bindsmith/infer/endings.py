"""Infers who may delete an object unannounced, and which calls may be rid of a pointer that dangles."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import RECEIVER
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT, UNSEEN, Depth, Flow
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind
from bindsmith.preset.schema import Rule

_DELETES = frozenset({"close", "delete", "destroy", "dispose", "drop", "free", "kill", "release", "unref"})
_FORGETS = _DELETES | {"clear", "deselect", "detach", "disconnect", "erase", "forget", "pop", "remove", "reset"}
_FORGETS |= {"unbind", "unlink", "unregister", "unselect", "unset", "unsubscribe"}


def lets_go(function: Function) -> bool:
    return not function.const and not _FORGETS.isdisjoint(words_of(function.name))


def may_delete(facts: Facts, function: Function) -> frozenset[int]:
    """An object by mutable pointer; and, if the name says so, the receiver or one by const pointer.

    The runtime only watches these, so a wrong guess costs a few nanoseconds.
    """
    is_named = not _DELETES.isdisjoint(words_of(function.name))
    pointers = (
        (index, each.type.target) for index, each in enumerate(function.parameters) if each.type.kind is Kind.POINTER
    )
    found = {index for index, target in pointers if facts.types.is_class(target) and (is_named or not target.const)}
    if is_named and not function.parameters:
        found.add(RECEIVER)
    if found and (body := facts.compiler.body(function)):
        found &= body.may_delete | {flow.source for flow in body.flows if flow.into == UNSEEN}
    return frozenset(found)


def lends_result(facts: Facts, virtual: Function, rule: Rule) -> bool:
    """Whether no caller deletes the object that it points to: one of its bodies returns a member."""
    if not virtual.result.points_to(Kind.RECORD):
        return False
    if rule.returns:
        return rule.returns in ("borrowed", "part", "static")
    body = facts.compiler.body(virtual)
    return bool(body and RECEIVER in body.handed_out and Flow(RECEIVER, Depth.ADDRESS, RESULT) in body.flows)
