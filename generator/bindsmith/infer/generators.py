"""Finds the generators whose items may point at their own variables, which end at a later step with no sign of it."""

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import GENERATOR, is_range_view, is_string
from bindsmith.infer.contract import Call
from bindsmith.model.types import Kind, Type


def fleeting_target(facts: Facts, call: Call) -> Type | None:
    """The class of such a variable. The rule `returns` vouches for the items."""
    if call.rule.returns or not (item_types := _item_types(facts, call)):
        return None
    places = (place for item in item_types for place in facts.pointers.places(item.referent) if not place.owned)
    # An item is a copy, so a node's pointers to its neighbours are no reason to doubt it.
    targets = {place.target.plain for place in places} - {item.referent.plain for item in item_types}
    objects = [each for each in targets if each.kind is Kind.RECORD and not is_string(each)]
    frame = facts.compiler.frame(call.function) if objects else ()
    at_risk = (each for each in objects if frame is None or any(facts.pointers.contains(own, each) for own in frame))
    return min(at_risk, key=lambda type_: type_.bare, default=None)


def _item_types(facts: Facts, call: Call) -> tuple[Type, ...]:
    result = call.function.result
    if is_range_view(result):
        is_generated = any(part.template == GENERATOR for part in result.parts())
        item = facts.compiler.item_of_result(call.function, call.owner) if is_generated else None
        return (item,) if item else ()
    if not (result.template and facts.types.is_class(result)):
        return ()
    if all(part.template != "std::coroutine_handle" for part in facts.types.subobjects(result)):
        return ()
    is_iterable = any(each.name == "begin" for each in facts.compiler.members(result).functions)
    return tuple(result.type_arguments) if is_iterable else ()
