"""Turns a C++ parameter list into Python ones: several parameters may become one argument, or none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from bindsmith.model.declarations import Function, Parameter, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan import callables
from bindsmith.plan.arguments import Argument, has_null_default, plan_argument, slot_for
from bindsmith.plan.bindings import Slot
from bindsmith.plan.context import Context
from bindsmith.plan.counted import count_argument, end_argument, pointer_argument, value_of
from bindsmith.plan.counts import Runs, find_runs
from bindsmith.plan.names import python_name
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.schema import Rule

MAX_ARITY = 64
RECEIVER = -1


@dataclass(frozen=True)
class _Form:
    runs: Runs
    carriers: dict[int, int]
    spelled_out: bool  # the caller gives the counts
    as_runs: frozenset[int]  # lone pointers to numbers that take a sequence or a buffer


def indices(context: Context, function: Function, written: Iterable[str]) -> frozenset[int]:
    """The parameters that a rule names."""
    known = {"self": RECEIVER}
    for index, parameter in enumerate(function.parameters):
        known |= {str(index + 1): index, parameter.name: index}
    for name in written:
        context.rules.note_parameter(function, name, found=name in known)
    return frozenset(known[name] for name in written if name in known)


def plan_signatures(context: Context, function: Function, owner: Type | None, rule: Rule) -> list[list[Argument]]:
    """One argument for each parameter, in each form: counts spelled out or implied, lone pointers as runs or not."""
    parameters = function.parameters
    if len(parameters) > MAX_ARITY:
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it has more than {MAX_ARITY} parameters")
    carriers = _carriers(parameters)
    freed = indices(context, function, (*rule.destroys, *rule.takes))
    runs = find_runs(context, parameters, frozenset(carriers.values()) | freed)
    nullable = indices(context, function, rule.nullable)
    lone = frozenset(
        index
        for index, parameter in enumerate(parameters)
        if index not in runs and (index in runs.doubtful or _may_be_run(context, function, owner, parameter))
    )
    spellings = (True, False) if runs.count_of or runs.end_of else (True,)
    forms: list[list[Argument]] = []
    for spelled_out, as_runs in product(spellings, dict.fromkeys((lone, frozenset[int]()))):
        form = _Form(runs, carriers, spelled_out, as_runs)
        arguments = [_argument(context, parameters, index, form) for index in range(len(parameters))]
        arguments = _with_slots(context, arguments, nullable)
        if arguments not in forms:
            forms.append(arguments)
    return forms


def _may_be_run(context: Context, function: Function, owner: Type | None, parameter: Parameter) -> bool:
    """A pointer to numbers that is only read may be, and so may one that is stored: a buffer shows later writes."""
    type_ = parameter.type
    if not type_.points_to(Kind.BOOL, Kind.INTEGER, Kind.REAL):
        return False
    if type_.target.const or function.role is Role.CONSTRUCTOR:  # which cannot return an out-parameter
        return True
    return bool(owner and not function.const and context.storage.places_for(owner, type_.target, constructing=False))


def _carriers(parameters: Sequence[Parameter]) -> dict[int, int]:
    """For each C function pointer, the `void *` that the library hands back to it."""
    functions = [index for index, parameter in enumerate(parameters) if callables.takes_user_data(parameter.type)]
    pointers = [index for index, parameter in enumerate(parameters) if parameter.type.bare == "void *"]
    found: dict[int, int] = {}
    for function in functions:
        if free := [pointer for pointer in pointers if pointer not in found.values()]:
            found[function] = min(free, key=lambda pointer: (pointer < function, abs(pointer - function)))
    return found


def _argument(context: Context, parameters: Sequence[Parameter], index: int, form: _Form) -> Argument:
    parameter, runs = parameters[index], form.runs
    if index in form.carriers:
        value = callables.c_callback(context, parameter.type)
        return Argument(
            parameter, slot_for(context, parameter, value), value.of("$"), needs=value.needs, is_c_callback=True
        )
    for function, carrier in form.carriers.items():
        if carrier == index:
            return Argument(
                replace(parameter, has_default=False), None, f"static_cast<void *>({value_of(function)}.source)"
            )
    if index in runs:
        return pointer_argument(context, parameters, index, runs)
    if index - 1 in runs.end_of:
        return end_argument(context, parameter, index - 1, spelled_out=form.spelled_out)
    if pointers := runs.pointers_of(index):
        return count_argument(context, parameters, index, pointers, spelled_out=form.spelled_out)
    try:
        return plan_argument(context, parameter, as_run=index in form.as_runs)
    except Unbindable:
        if not parameter.has_default:
            raise
        # It is always left at its default, and None holds its place among the others.
        slot = Slot("", "&bs::none", "None", default="None") if parameter.default else None
        return Argument(parameter, slot, "")


def _with_slots(context: Context, arguments: list[Argument], nullable: frozenset[int]) -> list[Argument]:
    """Names the slots, and settles which may be None or left out."""
    snake_case, taken, trailing = context.project.preset.snake_case, {"self"}, True
    for index, argument in reversed(list(enumerate(arguments))):
        parameter, slot = argument.parameter, argument.slot
        if slot is None:
            continue
        flags, hint = set(slot.flags), slot.hint
        is_null = index in nullable or parameter.nullable or has_null_default(context, parameter)
        if (
            is_null
            and argument.expression
            and not parameter.nonnull
            and context.convert.is_nullable(parameter.type.referent)
        ):
            flags.add("nullable")
            hint = hint.removesuffix(" | None") + " | None"
        forbidden = parameter.nonnull and has_null_default(context, parameter)
        if parameter.has_default and not argument.output and not forbidden:
            flags.add("has_default")
        trailing = trailing and not flags.isdisjoint(("has_default", "output"))
        if not trailing:
            flags -= {"has_default", "output"}
        name = python_name(
            parameter.name.lstrip("_") if parameter.name.startswith("__") else parameter.name, snake_case=snake_case
        )
        name = name if name.isidentifier() and name.isascii() else f"arg{index + 1}"
        while name in taken:
            name += "_"
        taken.add(name)
        arguments[index] = replace(argument, slot=replace(slot, name=name, hint=hint, flags=frozenset(flags)))
    return arguments
