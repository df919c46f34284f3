"""Infers which values a call overwrites that Python may have got by mutable reference or pointer.

A copy would lose the writes made through such a result. So it is a view until that call, and only then becomes a copy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindsmith.facts.copies import Weight
from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_standard
from bindsmith.infer.contract import BY_BODY, BY_NAME, Call, Evidence, Source, Vacated
from bindsmith.infer.cursors import is_cursors_value, is_mere_value, is_momentary, moves_on
from bindsmith.infer.rules import Rules
from bindsmith.model.bodies import Change, Slot
from bindsmith.model.declarations import Access, Field, Function, Role
from bindsmith.model.types import Kind, Type

_DEREFERENCES, _STEPS = ("operator*", "operator->"), ("operator++", "operator--", "operator+=", "operator-=")
_BY_ITERATOR = Evidence(Source.TYPE, "an iterator's own copy of its element")


def vacated_by(facts: Facts, rules: Rules, call: Call) -> Iterator[Vacated]:
    function, owner = call.function, call.owner
    if (own := _changeable_result(facts, function)) and not call.rule.returns:
        if (slot := facts.compiler.slot(function)) and slot.is_private and slot.is_refilled and slot.is_exact:
            yield from filter(None, [_by_body(facts, function, function, slot, None)])
    if owner is None or function.role is not Role.METHOD or not (own or _is_step(function)):
        return
    methods = facts.classes.public_functions(owner) if _is_step(function) else [function]
    in_fields = list(_in_fields(facts, rules, function, owner, methods))
    yield from in_fields
    if _is_step(function) or _may_refill(facts, function, own):
        getters = (each for each in methods if each == function or is_cursors_value(each) or each.name in _DEREFERENCES)
        hidden = (_out_of_sight(facts, owner, getter) for getter in getters if not rules.of(getter).returns)
        seen = {each.type for each in in_fields}
        yield from {each.type: each for each in hidden if each and each.type not in seen}.values()


def _may_refill(facts: Facts, getter: Function, result: Type | None) -> bool:
    """As `Row &fetch(int id)` may. To see whether it does takes a copy, so that must be cheap."""
    is_light = result and facts.copies.weight(result) is not Weight.ANY
    is_call = getter.result.is_reference and getter.parameters and not getter.const
    return bool(is_light and is_call and not facts.compiler.slot(getter))


def _out_of_sight(facts: Facts, owner: Type, getter: Function) -> Vacated | None:
    """Behind a pimpl, or in what an iterator points at. A node, which is known by its address, stays where it is."""
    type_ = _changeable_result(facts, getter)
    if getter.result.kind is Kind.LVALUE_REFERENCE and facts.types.changes_in_place(getter.result.target):
        type_ = None if getter.result.target.const else getter.result.target
    if not type_ or type_ in facts.types.ancestors(owner) or getter.role is not Role.METHOD:
        return None
    if not facts.pointers.has_hidden_state(owner):
        return None
    if not facts.compiler.layout(type_).complete or facts.compiler.traits(type_).polymorphic:
        return None
    is_value = getter.result.is_reference or is_mere_value(facts, getter, type_)
    return _if_copyable(facts, Vacated(type_, None, BY_NAME, is_replaced=False, is_hidden=True)) if is_value else None


def _in_fields(
    facts: Facts, rules: Rules, function: Function, owner: Type, methods: Sequence[Function]
) -> Iterator[Vacated]:
    for holder in facts.types.ancestors(owner, public=True):
        for field in () if is_standard(holder) else facts.compiler.layout(holder).fields:
            if field.access is Access.PUBLIC or field.offset is None or field.in_union:
                continue
            getters = (m for m in methods if _changeable_result(facts, m) == field.type and not rules.of(m).returns)
            found = (_in_field(facts, holder, function, getter, field) for getter in getters)
            if (vacated := next(filter(None, found), None)) and facts.classes.is_unambiguous_base(owner, holder):
                is_replaced = vacated.is_replaced and not _has_plain_getter(facts, owner, field)
                yield replace(vacated, holder=holder, is_replaced=is_replaced)


def _has_plain_getter(facts: Facts, owner: Type, field: Field) -> bool:
    """Python may hold on to what such a method gave, and expect later writes to reach C++."""
    getters = (m for m in facts.classes.public_functions(owner) if _changeable_result(facts, m) == field.type)
    slots = (facts.compiler.slot(getter) for getter in getters if getter.name not in _DEREFERENCES)
    return any(slot is None or (slot.field == field.name and not slot.is_refilled) for slot in slots)


def _is_step(method: Function) -> bool:
    return method.name in _STEPS or moves_on(method)


def _changeable_result(facts: Facts, function: Function) -> Type | None:
    result = function.result
    if result.kind not in (Kind.POINTER, Kind.LVALUE_REFERENCE) or result.target.const:
        return None
    return result.target if facts.types.is_class(result.target) else None


def _in_field(facts: Facts, owner: Type, method: Function, getter: Function, field: Field) -> Vacated | None:
    if getter.name in _DEREFERENCES and method.name in _STEPS:
        return _if_copyable(facts, Vacated(field.type, field, _BY_ITERATOR, is_replaced=True))
    if slot := facts.compiler.slot(getter):
        return _by_body(facts, method, getter, slot, field) if slot.field == field.name else None
    is_alone = facts.types.subobjects(owner).count(field.type) == 1
    if is_alone and moves_on(method) and is_cursors_value(getter):
        return _if_copyable(facts, Vacated(field.type, field, BY_NAME, is_replaced=False))
    return None


def _by_body(facts: Facts, method: Function, getter: Function, slot: Slot, field: Field | None) -> Vacated | None:
    """To change a part is not enough: a reader may count its reads in the statistics that it hands out."""
    type_, writes = getter.result.target, facts.compiler.writes(method)
    if not (changes := writes.to(slot.paths)) or not (slot.is_refilled or _is_step(method)):
        return None
    is_replaced = any(how is Change.ASSIGNS and path in slot.paths for path, how in writes.changes)
    looks_up = method == getter and method.parameters and changes != {Change.ADVANCES}
    is_stepped_over = is_momentary(getter) or (_is_step(method) and is_cursors_value(getter))
    if is_replaced or is_stepped_over or (looks_up and facts.copies.weight(type_) is not Weight.ANY):
        return _if_copyable(facts, Vacated(type_, field, BY_BODY, is_replaced))
    return None


def _if_copyable(facts: Facts, vacated: Vacated) -> Vacated | None:
    able = facts.abilities.of(vacated.type)
    return vacated if able.copyable and able.made_in_place and not facts.passings.may_run_on(vacated.type) else None
