"""Tells how much of a thunk can run without the GIL.

Marking the C++ call takes a lambda, which is slow to compile. A thunk does without only if its conversions are known
here to need nothing of Python before the call, and to take the GIL back themselves after it.
"""

from collections.abc import Sequence

from bindsmith.facts import shapes
from bindsmith.infer.contract import Array, Contract, Count, End, Gil, Simple, UserData
from bindsmith.infer.contract import Callback as CCallback
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind
from bindsmith.plan.bodies import Argument, Section, Site
from bindsmith.plan.values.conversions import (
    AsInstance,
    AsNumbers,
    Callback,
    Caster,
    CastInPlace,
    CopiedArray,
    CountedArray,
    Elements,
    Give,
    Incoming,
    Made,
    NewObject,
    Outgoing,
    PartByPart,
    Released,
    Take,
    Unwrapped,
    Wrapped,
    Wrapping,
)

_TAKEN_IN_PLACE = (
    *(Take.NUMBER, Take.TEXT, Take.POINTER, Take.FUNCTION, Take.IN_PLACE, Take.MOVED),
    *(Take.OBJECT, Take.EXPLICITLY_COPIED_OBJECT, Take.MUTABLY_COPIED_OBJECT),
)
_NEVER_COPIED = (Take.UNCOPYABLE_OBJECT, Take.IMMOVABLE_OBJECT)
_BY_GIL = {
    Gil.HELD: Section.MARKED,  # so that it takes its turn again after a callback
    Gil.LENT: Section.MARKED,
    Gil.LENT_TO_WAKERS: Section.MARKED,
    Gil.LOOPING: Section.MARKED,
    Gil.INTERRUPTING: Section.MARKED,
    Gil.RELEASED: Section.RELEASED,
}


def section_of(
    function: Function,
    site: Site,
    contract: Contract,
    arguments: Sequence[Argument],
    result: Outgoing | CopiedArray | None,
) -> Section:
    if contract.gil:
        return _BY_GIL[contract.gil.gil]
    prepares = site.guards or contract.vacates or function.deprecated is not None or site.moves_from_receiver(function)
    if prepares or function.variadic or not all(map(_is_plain, arguments)) or not _regains_gil(result):
        return Section.MARKED
    return Section.AFTER_CALLABLES if any(map(_is_callable, arguments)) else Section.WHOLE


def gives_plain_values(callback: Callback) -> bool:
    """Whether its arguments need nothing of the runtime, so that a Python without the GIL takes no lock for them."""
    passed = (parameter for parameter in callback.parameters if not isinstance(parameter.role, UserData))
    return all(parameter.role is Simple.VALUE and _is_number_or_text(parameter.given) for parameter in passed)


def with_defaults_of_cpp(section: Section, contract: Contract, function: Function) -> Section:
    """Where C++ fills in a default, its temporary ends with the lambda, and the result may point into that."""
    has_temporary = any(each.has_default and each.type.referent.kind is Kind.RECORD for each in function.parameters)
    may_point = function.result.is_reference or function.result.kind is Kind.POINTER or contract.result_borrows
    has_lambda = section in (Section.MARKED, Section.AFTER_CALLABLES)
    return Section.NONE if has_lambda and has_temporary and may_point else section


def _is_callable(argument: Argument) -> bool:
    return bool(argument.value and isinstance(argument.value.how, Callback))


def _is_number_or_text(value: Outgoing | CopiedArray | None) -> bool:
    return isinstance(value, Outgoing) and value.how in (Give.NUMBER, Give.TEXT)


def _is_plain(argument: Argument) -> bool:
    role, value = argument.use.role, argument.value
    if argument.is_retained or argument.must_be_bound or (argument.outlives_call and argument.may_be_defaulted):
        return False
    if argument.is_endangered or argument.is_installed or argument.use.parameter.proxy:
        return False
    if argument.use.freed or argument.use.may_be_negative or argument.is_seized:
        return False
    if _is_callable(argument) or isinstance(role, UserData | CCallback):
        return not argument.output
    if isinstance(role, Array) and (
        argument.use.needs_room or role.lengths or role.row_length or role.is_argv or role.is_list
    ):
        return False
    if not (isinstance(role, Simple | Array | Count | End) and _regains_gil(argument.output)):
        return False
    if argument.output and not (value and value.how is Take.NUMBER):
        return False
    return (
        not value or _needs_no_python(value) or (role in (Simple.READ, Simple.CHANGED) and value.how in _NEVER_COPIED)
    )


def _needs_no_python(value: Incoming) -> bool:
    match how := value.how:
        case Wrapped():
            return how.wrapping is not Wrapping.NEW and _needs_no_python(how.inner)
        case Elements():
            return how.each is None
        case Made(shapes.View()):
            return isinstance(how.filling, Elements) and how.filling.each is None
        case Made(shapes.Optional() | shapes.CountedPointer()):
            return all(map(_needs_no_python, how.parts))
    return how in _TAKEN_IN_PLACE


def _regains_gil(result: Outgoing | CopiedArray | CountedArray | None) -> bool:
    if not isinstance(result, Outgoing):
        return result is None
    if isinstance(result.how, Unwrapped):
        return _regains_gil(result.how.inner)
    if isinstance(result.how, PartByPart) and isinstance(result.how.container, shapes.Optional):
        return not result.how.is_watched and all(map(_is_number_or_text, result.how.parts))
    return isinstance(result.how, Give | Caster | CastInPlace | AsInstance | AsNumbers | NewObject | Released)
