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
    """The arguments that lead to an object which the body deletes, or which unseen code may.

    The runtime only watches these, so a wrong guess costs a few nanoseconds.
    """
    if owner and facts.types.container(owner):  # its links watch what it holds
        return frozenset()
    passed = _passed(function, owner)
    depths = {index: depth for index, type_ in passed.items() if (depth := _depth_of_objects(facts, type_))}
    is_named = not _DELETES.isdisjoint(words_of(function.name))
    suspects = {index for index in depths if is_named or not _is_lent(facts, passed[index])}
    is_worth_reading = (
        suspects or depths.keys() - {RECEIVER} or (owner and depths and _may_end_itself(facts, function, owner))
    )
    if not (is_worth_reading and (body := facts.compiler.body(function))):
        return frozenset(suspects)
    escaping = {flow.source for flow in body.flows if flow.into == UNSEEN}
    return frozenset(suspects & escaping | {index for index, _ in body.may_delete & depths.items()})


def _passed(function: Function, owner: Type | None) -> dict[int, Type]:
    """The receiver counts as one more reference."""
    receiver = {RECEIVER: owner.reference()} if owner and function.role is Role.METHOD else {}
    return receiver | {index: parameter.type for index, parameter in enumerate(function.parameters)}


def _depth_of_objects(facts: Facts, type_: Type) -> Depth | None:
    if type_.points_to(Kind.VOID) or (type_.kind in _INDIRECT and facts.types.is_class(type_.target)):
        return Depth.ADDRESS
    parts = [type_.target if type_.kind in _INDIRECT else type_, *type_.referent.type_arguments]
    return Depth.POINTEE if any(_points_to_object(facts, part) for part in parts) else None


def _points_to_object(facts: Facts, type_: Type) -> bool:
    return type_.kind is Kind.POINTER and facts.types.is_class(type_.target)


def _is_lent(facts: Facts, type_: Type) -> bool:
    """An object by reference, or a plain one by const pointer. To watch each would slow the commonest calls down."""
    is_lent = type_.is_reference or (type_.kind is Kind.POINTER and type_.target.const)
    if not (is_lent and facts.types.is_class(type_.target)):
        return False
    return type_.is_reference or not _has_nonvirtual_destructor(facts, type_.target.plain)


def _has_nonvirtual_destructor(facts: Facts, class_: Type) -> bool:
    """The runtime watches those with a virtual one anyway, and those with none are mostly values, and many."""
    traits = facts.compiler.traits(class_) if facts.compiler.layout(class_).complete else None
    return bool(traits and traits.destructible and not (traits.trivially_destructible or traits.virtual_destructor))


def may_delete_itself(facts: Facts, class_: Type) -> bool:
    """In a method that is out of sight, under any name. The runtime then watches each that Python makes."""
    if not facts.types.is_class(class_) or class_.is_templated or not facts.compiler.layout(class_).complete:
        return False
    traits = facts.compiler.traits(class_)
    if not traits.destructible or traits.virtual_destructor:
        return False
    functions = [each for each in facts.classes.functions_with_bases(class_) if not (each.is_template or each.deleted)]
    if traits.trivially_destructible and any(_uses_as_value(each, class_) for each in functions):
        return False
    # A library that constructs an object out of sight may well delete it in a free function.
    return any(each.role in (Role.METHOD, Role.CONSTRUCTOR) and not each.inline for each in functions)


def _uses_as_value(function: Function, class_: Type) -> bool:
    """As the methods of a point do, of which a program has many and deletes none."""
    if function.role is Role.CONSTRUCTOR or function.name == "operator=":
        return False
    taken = (each.type for each in function.parameters)
    return function.result.plain == class_ or any(
        each in (class_, class_.with_const(True).reference()) for each in taken
    )


def _may_end_itself(facts: Facts, method: Function, owner: Type) -> bool:
    """A quick look, which spares reading most bodies. Those of an instantiation would cost a parse."""
    compiler = facts.compiler
    return compiler.mentions(("delete this",)) if owner.template else compiler.passes_itself_on(method)


def lends_result(facts: Facts, virtual: Function, rule: Rule) -> bool:
    """Whether no caller deletes the object that it points to: one of its bodies returns a member."""
    if not virtual.result.points_to(Kind.RECORD):
        return False
    if rule.returns:
        return rule.returns in ("borrowed", "part", "static")
    body = facts.compiler.body(virtual)
    return bool(body and RECEIVER in body.handed_out and Flow(RECEIVER, Depth.ADDRESS, RESULT) in body.flows)
