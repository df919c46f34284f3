"""Infers who may delete an object unannounced, and which calls may be rid of a pointer that dangles."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import RECEIVER
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT, UNSEEN, Depth, Flow
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.preset.schema import Rule

_DELETES = frozenset({"close", "delete", "destroy", "dispose", "drop", "free", "kill", "release", "unref"})
_DELETES |= {"dec", "decref", "deref"}
_FORGETS = _DELETES | {"clear", "deselect", "detach", "disconnect", "erase", "forget", "pop", "remove", "reset"}
_FORGETS |= {"unbind", "unlink", "unregister", "unselect", "unset", "unsubscribe"}
_INDIRECT = (Kind.POINTER, Kind.LVALUE_REFERENCE)


def lets_go(function: Function) -> bool:
    return not function.const and not _FORGETS.isdisjoint(words_of(function.name))


def may_delete(facts: Facts, function: Function, owner: Type | None) -> frozenset[int]:
    """What its body may delete; and of what unseen code gets, an object by mutable pointer. If the name says so, that
    goes for the receiver and for an object by any pointer or reference too.

    The runtime only watches these, so a wrong guess costs a few nanoseconds.
    """
    is_named, compiler = not _DELETES.isdisjoint(words_of(function.name)), facts.compiler
    indirect = ((i, p.type) for i, p in enumerate(function.parameters) if p.type.kind in _INDIRECT)
    objects = {index: type_ for index, type_ in indirect if facts.types.is_class(type_.target)}
    found = {i for i, type_ in objects.items() if is_named or (type_.kind is Kind.POINTER and not type_.target.const)}
    if is_named and not function.parameters:
        found.add(RECEIVER)
    is_instantiation = owner and owner.template  # whose bodies cost a parse
    may_end_itself = function.role is Role.METHOD and (
        compiler.mentions(("delete this",)) if is_instantiation else compiler.passes_itself_on(function)
    )
    is_container = owner and facts.types.container(owner)
    if (found or may_end_itself or (objects and not is_container)) and (body := compiler.body(function)):
        found = found & {flow.source for flow in body.flows if flow.into == UNSEEN}
        found |= body.may_delete & {RECEIVER, *objects}
    return frozenset(found if is_container else found | _deleted_indirectly(facts, function, is_named=is_named))


def _deleted_indirectly(facts: Facts, function: Function, *, is_named: bool) -> set[int]:
    """The parameters that lead to objects, as `T *&`, `T **`, `void *` and a list of pointers do."""

    def is_object_pointer(type_: Type) -> bool:
        return type_.kind is Kind.POINTER and facts.types.is_class(type_.target)

    types = dict(enumerate(parameter.type for parameter in function.parameters))
    slots = {i for i, type_ in types.items() if type_.kind in _INDIRECT and is_object_pointer(type_.target)}
    others = {i for i, type_ in types.items() if type_.points_to(Kind.VOID)}
    others |= {i for i, type_ in types.items() if any(map(is_object_pointer, type_.referent.type_arguments))}
    if not (slots or others):
        return set()
    writes = facts.compiler.writes(function)
    if writes.deletes or (is_named and not writes.are_all_seen):
        return slots | others
    return set() if writes.are_all_seen else slots


def lends_result(facts: Facts, virtual: Function, rule: Rule) -> bool:
    """Whether no caller deletes the object that it points to: one of its bodies returns a member."""
    if not virtual.result.points_to(Kind.RECORD):
        return False
    if rule.returns:
        return rule.returns in ("borrowed", "part", "static")
    body = facts.compiler.body(virtual)
    return bool(body and RECEIVER in body.handed_out and Flow(RECEIVER, Depth.ADDRESS, RESULT) in body.flows)
