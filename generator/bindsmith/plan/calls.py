"""Plans the overloads of one C++ function from its contract."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bindsmith.infer.c_conventions import with_ruled_defaults
from bindsmith.infer.contract import BY_OUT_POINTER, RECEIVER, Call, Contract, Gil, Roles, Simple, Vacated
from bindsmith.infer.effects import contract_of, writes_through
from bindsmith.infer.endings import lets_go, may_delete
from bindsmith.infer.fields import may_allocate
from bindsmith.infer.generators import fleeting_target
from bindsmith.infer.requirements import requirements_of
from bindsmith.infer.roles import readings
from bindsmith.infer.rules import Rules
from bindsmith.infer.variadics import is_like_scanf, with_rest_for_va_list
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import VOID, Type
from bindsmith.plan import hints
from bindsmith.plan.arguments import plan_argument, with_contract, with_effect, with_implied_lengths, with_names
from bindsmith.plan.bindings import Candidate, Overload
from bindsmith.plan.bodies import (
    Argument,
    CallBody,
    Construct,
    Defaults,
    FreeOperator,
    Purpose,
    PythonParameter,
    Section,
    Site,
    python_order,
)
from bindsmith.plan.flags import OPTIONAL, OverloadFlag, ParameterFlag, chosen
from bindsmith.plan.names import Namer, is_operator
from bindsmith.plan.pointer_calls import outgoing_function_pointer
from bindsmith.plan.results import plan_result
from bindsmith.plan.sections import section_of, with_defaults_of_cpp
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.values.conversions import (
    Builtin,
    CopiedArray,
    CountedArray,
    Instance,
    NewObject,
    Outgoing,
    OwnedHandle,
    binds_of,
)
from bindsmith.plan.values.converter import Converter
from bindsmith.preset.schema import Rule

MAX_ARITY = 64

# One way to call a function from Python.
_Form = tuple[Contract, Outgoing | CopiedArray | None, Sequence[Argument]]


def receiver_of(owner: Type, flags: ParameterFlag) -> PythonParameter:
    return PythonParameter("self", Instance(owner), hints.Bound(owner), flags)


class CallPlanner:
    def __init__(self, rules: Rules, namer: Namer, convert: Converter) -> None:
        self.facts, self.rules, self.namer, self.convert = convert.facts, rules, namer, convert
        convert.outgoing_function_pointer = partial(outgoing_function_pointer, partial(self.plan, rule=Rule()))

    def plan(
        self, function: Function, name: str, site: Site, declared: Function | None = None, rule: Rule | None = None
    ) -> Candidate:
        """`declared` is the declaration, where `function` is a rewritten one. `rule` stands in for its own."""
        declared = declared or function
        rule = rule or self.rules.of(declared)
        function = with_rest_for_va_list(function)
        _refuse_hopeless(function, rule)
        function = self.facts.types.proxies.replaced_in(function)
        called = replace(function, result=VOID) if site.returns_receiver else function
        if function.parameters != declared.parameters or isinstance(site.target, FreeOperator):
            called = replace(called, origin=None)  # its body speaks of other parameters
        call = Call(with_ruled_defaults(self.rules, called, rule), site.owner, rule)
        if self.facts.types.is_class(called.result.referent):  # inferring its role would instantiate it
            self.convert.require(called.result.referent.plain)
        if fleeting := fleeting_target(self.facts, call):
            raise Unbindable(Reason.FLEETING_ITEMS, f"an item may point at a {fleeting.display} of the generator's own")
        forms = [self._form(call, roles) for roles in readings(self.facts, self.rules, call)]
        forms += [(c, r, implied) for c, r, given in forms if (implied := with_implied_lengths(given)) != given]
        variants: dict[Defaults, list[Overload]] = {}
        doomed = may_delete(self.facts, called, site.owner) - self.rules.parameters(called, rule.destroys)
        for index, (contract, result, unnamed) in enumerate(forms):
            arguments = with_names(
                self.namer, [_watched(each) if i in doomed else each for i, each in enumerate(unnamed)]
            )
            has_work_after = any(a.output or a.use.needs_room or a.use.is_doubted or a.is_visited for a in arguments)
            in_place = _is_made_in_place(result) and not has_work_after
            length = contract.roles.result.expression or contract.roles.result.length
            section = section_of(function, site, contract, arguments, result)
            for defaults, counts in _ways_to_default(arguments):
                if function.variadic and defaults is not Defaults.BY_VALUE:  # `...` would take their places
                    continue
                body = CallBody(
                    declared,
                    function,
                    name,
                    index,
                    site,
                    arguments,
                    result,
                    length,
                    in_place,
                    section if defaults is Defaults.BY_VALUE else with_defaults_of_cpp(section, contract, function),
                    defaults,
                    counts,
                    tuple(filter(self._is_bound, contract.vacates)),
                    contract.roles.result.cleanup,
                    contract.roles.result.failure,
                    contract.rest,
                    contract.roles.result.empty_if,
                    tuple(requirements_of(self.facts, self.rules, call, contract.roles.uses)),
                )
                variants.setdefault(defaults, []).append(_overload(body, contract, call.rule, doomed))
        if not (most := max(map(len, variants.values()), default=0)):
            raise Unbindable(
                Reason.UNSUPPORTED_TYPE, "a parameter that Python cannot pass stands before one that it must"
            )
        whole = tuple(tuple(overloads) for overloads in variants.values() if len(overloads) == most)
        if function.role is Role.CONSTRUCTOR and site.owner and writes_through(self.facts, site.owner, function):
            whole = tuple(tuple(replace(o, flags=o.flags & ~OverloadFlag.IMPLICIT) for o in each) for each in whole)
        return Candidate(
            name, whole, declared, Purpose.CONSTRUCT if function.role is Role.CONSTRUCTOR else Purpose.CALL
        )

    def _is_bound(self, vacated: Vacated) -> bool:
        try:
            self.convert.require(vacated.type)
        except Unbindable:
            return False
        return True

    def _form(self, call: Call, roles: Roles) -> _Form:
        result = plan_result(self.convert, roles.result, call.function.result)
        uses = zip(roles.uses, call.function.parameters, strict=True)
        arguments = [plan_argument(self.convert, use, parameter) for use, parameter in uses]
        passed = Roles(tuple(argument.use for argument in arguments), roles.result)
        contract = contract_of(self.facts, self.rules, call, passed)
        return contract, result, with_contract(arguments, contract)


def _refuse_hopeless(function: Function, rule: Rule) -> None:
    if function.is_template:
        raise Unbindable(Reason.TEMPLATE, "it is a template")
    if function.undefined and (function.final or not function.virtual):  # else the virtual table finds it
        is_own = function.undefined.rpartition("::")[2] == function.name
        detail = "no library defines it" if is_own else f"it uses {function.undefined}, which no library defines"
        raise Unbindable(Reason.UNDEFINED, detail)
    if function.uncallable:
        raise Unbindable(Reason.NO_COUNTERPART, function.uncallable)
    if function.variadic and (function.role is Role.CONSTRUCTOR or is_operator(function.name)):
        raise Unbindable(Reason.VARIADIC, "only a named function can take any number of arguments")
    if function.variadic and is_like_scanf(function, rule):
        raise Unbindable(Reason.VARIADIC, "it writes through its arguments, and nothing says how far")
    if len(function.parameters) + function.variadic > MAX_ARITY:
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it has more than {MAX_ARITY} parameters")


def _is_made_in_place(result: Outgoing | CopiedArray | None) -> bool:
    return isinstance(result, Outgoing) and isinstance(result.how, NewObject) and result.how.in_place


def _ways_to_default(arguments: Sequence[Argument]) -> Iterator[tuple[Defaults, range]]:
    """Each with the numbers of arguments that its calls pass."""
    total = len(arguments)
    defaulted = [index for index, argument in enumerate(arguments) if argument.may_be_defaulted]
    if all(arguments[index].use.parameter.default for index in defaulted):
        yield Defaults.BY_VALUE, range(total, total + 1)
    most = next((index for index in defaulted if arguments[index].use.role is Simple.DEFAULT), total)
    if defaulted and all(argument.may_be_defaulted for argument in arguments[most:]):
        fewest = next((index + 1 for index in reversed(range(most)) if index not in defaulted), 0)
        yield Defaults.BY_COUNT, range(fewest, most + 1)
        yield Defaults.IN_FULL, range(most, most + 1)


def _python_parameters(body: CallBody) -> tuple[PythonParameter, ...]:
    """Where C++ fills in the defaults, nothing optional may stand before what must be passed."""
    passed = [
        (index, python)
        for index in python_order(body.arguments)
        if index < body.counts[-1] and (python := body.arguments[index].python)
    ]
    required, moved = 0, [argument.use.optional_output for argument in body.arguments]
    if body.defaults is not Defaults.BY_VALUE:
        required = max(
            (i + 1 for i, p in passed if i < body.counts[0] and ParameterFlag.HAS_DEFAULT in p.flags), default=0
        )
    return tuple(
        replace(found, flags=found.flags & ~OPTIONAL) if index < required and not moved[index] else found
        for index, found in passed
    )


def _rest_after(parameters: Sequence[PythonParameter]) -> PythonParameter:
    name = "args"
    while any(each.name == name for each in parameters):
        name += "_"
    return PythonParameter(name, Builtin.PYTHON_OBJECT, hints.OBJECT)


def _watched(argument: Argument) -> Argument:
    if not (python := argument.python):
        return argument
    return replace(argument, python=replace(python, flags=python.flags | ParameterFlag.MAY_BE_DELETED))


def _hint_of(given: Outgoing | CopiedArray | CountedArray, body: CallBody) -> hints.Hint:
    if isinstance(given, Outgoing) and isinstance(given.how, OwnedHandle) and body.failure:  # the call raises instead
        return hints.Bound(given.type.target) if given.binds else given.hint
    return hints.or_none(given.hint) if isinstance(given, CopiedArray) else given.hint


def _overload(body: CallBody, contract: Contract, rule: Rule, doomed: frozenset[int]) -> Overload:
    function, site, result, parameters = body.function, body.site, body.result, _python_parameters(body)
    if body.rest:
        parameters = (*parameters, _rest_after(parameters))
    receiver = None
    if site.owner and function.role in (Role.METHOD, Role.CONVERSION):
        own = {ParameterFlag.CHANGES: not function.const, ParameterFlag.MAY_BE_DELETED: RECEIVER in doomed}
        own[ParameterFlag.ADDRESSED_RECEIVER] = any(index == RECEIVER for index, _ in contract.addressed)
        receiver = receiver_of(site.owner, chosen(own))
        for effect in contract.effects:
            receiver = with_effect(receiver, effect, contract) if effect.parameter == RECEIVER else receiver
    given = [_hint_of(found, body) for found in (result, *body.outputs) if found]
    is_last_resort = any(argument.use.output_only is BY_OUT_POINTER for argument in body.arguments)
    converts = function.role is Role.CONSTRUCTOR and not function.explicit and parameters
    gil = contract.gil and contract.gil.gil
    flags = {
        OverloadFlag.IS_VIRTUAL: function.virtual,
        OverloadFlag.IS_DIRECT: body.section is Section.WHOLE,
        OverloadFlag.IS_NEARLY_DIRECT: body.section is Section.AFTER_CALLABLES,
        OverloadFlag.HOLDS_GIL: gil is Gil.HELD,
        OverloadFlag.RELEASES_GIL: body.section is Section.RELEASED,
        OverloadFlag.MAY_WAIT: gil in (Gil.LENT, Gil.LENT_TO_WAKERS, Gil.LOOPING),
        OverloadFlag.IS_LOOP: gil is Gil.LOOPING,
        OverloadFlag.AWAITS_CALLERS: gil is Gil.LENT_TO_WAKERS,
        OverloadFlag.INTERRUPTS: gil is Gil.INTERRUPTING,
        OverloadFlag.VARIADIC: body.rest,
        OverloadFlag.IS_DEDUCED: function.is_instantiation,
        OverloadFlag.LETS_GO: lets_go(function),
        OverloadFlag.MAY_ALLOCATE: may_allocate(function),
        OverloadFlag.RETURNS_PART: rule.returns == "part",
        OverloadFlag.NO_GAPS: body.defaults is Defaults.BY_COUNT,
        OverloadFlag.IMPLICIT: converts
        and all(parameter.optional for parameter in parameters[1:])
        and function.parameters[0].type.referent.plain != site.owner,
    }
    conversions = [result, *(part for argument in body.arguments for part in (argument.value, argument.output))]
    constructs_in_place = isinstance(site.target, Construct) and site.target.in_place
    return Overload(
        body,
        receiver,
        parameters,
        receiver.hint if receiver and site.returns_receiver else hints.one_or_tuple(given, hints.NONE),
        (
            *binds_of(conversions),
            *(body.failure.handles if body.failure else ()),
            *(vacated.type for vacated in body.vacates),
        ),
        chosen(flags),
        makes=site.owner if constructs_in_place else function.result.plain if body.in_place else None,
        doc=function.doc,
        precedence=(function.ref_qualifier == "&&") + is_last_resort,
        contract=contract,
    )
