"""Turns a C++ parameter list into Python ones: several parameters may become one argument, or none."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.types import NUMBERS, Kind
from bindsmith.plan import callables
from bindsmith.plan.arguments import Argument, has_null_default, plan_argument, run_argument, slot_for
from bindsmith.plan.bindings import Slot
from bindsmith.plan.context import Context
from bindsmith.plan.counts import Runs, find_runs
from bindsmith.plan.names import python_name
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.schema import Rule

MAX_ARITY = 64
RECEIVER = -1


def value_of(parameter_index: int) -> str:
    """Stands for another parameter's bs::Value until the slots are numbered."""
    return f"\0{parameter_index}\0"


def indices(context: Context, function: Function, written: Iterable[str]) -> frozenset[int]:
    """The parameters that a rule names."""
    known = {"self": RECEIVER}
    for index, parameter in enumerate(function.parameters):
        known |= {str(index + 1): index, parameter.name: index}
    for name in written:
        context.rules.note_parameter(function, name, found=name in known)
    return frozenset(known[name] for name in written if name in known)


def plan_signatures(context: Context, function: Function, rule: Rule) -> list[list[Argument]]:
    """One argument for each parameter: with counts spelled out, then, if that differs, with counts implied."""
    parameters = function.parameters
    if len(parameters) > MAX_ARITY:
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"it has more than {MAX_ARITY} parameters")
    carriers = _carriers(parameters)
    freed = indices(context, function, (*rule.destroys, *rule.takes))
    runs = find_runs(context, parameters, frozenset(carriers.values()) | freed)
    nullable = indices(context, function, rule.nullable)
    has_lone_run = any(
        p.type.points_to(*NUMBERS - {Kind.CHAR, Kind.WIDE_CHAR}) and p.type.target.const for p in parameters
    )
    forms: list[list[Argument]] = []
    for spelled_out in (True, False) if runs.count_of or runs.end_of or has_lone_run else (True,):
        arguments = [
            _argument(context, parameters, index, runs, carriers, spelled_out=spelled_out)
            for index in range(len(parameters))
        ]
        arguments = _with_slots(context, arguments, nullable)
        if arguments not in forms:
            forms.append(arguments)
    return forms


def _carriers(parameters: Sequence[Parameter]) -> dict[int, int]:
    """For each C function pointer, the `void *` that the library hands back to it."""
    functions = [index for index, parameter in enumerate(parameters) if callables.takes_user_data(parameter.type)]
    pointers = [index for index, parameter in enumerate(parameters) if parameter.type.bare == "void *"]
    found: dict[int, int] = {}
    for function in functions:
        if free := [pointer for pointer in pointers if pointer not in found.values()]:
            found[function] = min(free, key=lambda pointer: (pointer < function, abs(pointer - function)))
    return found


def _argument(
    context: Context,
    parameters: Sequence[Parameter],
    index: int,
    runs: Runs,
    carriers: dict[int, int],
    *,
    spelled_out: bool,
) -> Argument:
    parameter = parameters[index]
    if index in carriers:
        value = callables.c_callback(context, parameter.type)
        return Argument(
            parameter, slot_for(context, parameter, value), value.of("$"), needs=value.needs, is_c_callback=True
        )
    for function, carrier in carriers.items():
        if carrier == index:
            return Argument(
                replace(parameter, has_default=False), None, f"static_cast<void *>({value_of(function)}.source)"
            )
    if index in runs.count_of or index in runs.end_of:
        run = run_argument(context, parameter, parameter.array_length or 0)
        return (
            run
            if has_null_default(context, parameter)
            else replace(run, parameter=replace(parameter, has_default=False))
        )
    if index - 1 in runs.end_of:
        return _end(context, parameter, value_of(index - 1), spelled_out=spelled_out)
    if pointers := runs.pointers_of(index):
        return _count(context, parameters, index, pointers, spelled_out=spelled_out)
    try:
        return plan_argument(context, parameter, as_run=spelled_out)
    except Unbindable:
        if not parameter.has_default:
            raise
        # It is always left at its default, and None holds its place among the others.
        slot = Slot("", "&bs::none", "None", default="None") if parameter.default else None
        return Argument(parameter, slot, "")


def _end(context: Context, parameter: Parameter, begin: str, *, spelled_out: bool) -> Argument:
    run = run_argument(context, replace(parameter, has_default=False))
    size = f"bs::range_size({begin}, $)" if spelled_out else f"{begin}.size"
    unit = "char" if parameter.type.target.kind is Kind.VOID else parameter.type.target.bare
    expression = f"static_cast<{parameter.type.bare}>(static_cast<{unit} *>({begin}.pointer) + {size})"
    return replace(run, expression=expression, slot=run.slot if spelled_out else None, pointee=None)


def _count(
    context: Context, parameters: Sequence[Parameter], index: int, pointers: list[int], *, spelled_out: bool
) -> Argument:
    parameter = replace(parameters[index], has_default=False)
    by_value = parameter.type.referent.kind is Kind.INTEGER and (
        not parameter.type.is_reference or parameter.type.target.const
    )
    integer = (parameter.type.referent if by_value else parameter.type.target).plain
    # Where there is a run to read, it gives the count, and the ones to fill must be at least as long.
    source = next((pointer for pointer in pointers if parameters[pointer].type.target.const), pointers[0])
    implied = f"bs::count_of({value_of(source)}, {(1 << 8 * integer.size - integer.signed) - 1}ULL)"
    argument = plan_argument(context, parameter, as_run=False)
    if not by_value:  # it says how much room there is, and then how much was used
        checked = f"@ = static_cast<{integer.bare}>($.source ? bs::checked_count({value_of(source)}, $) : {implied});"
        return replace(argument, setup=(*argument.setup, checked))
    setup = [
        "bs::Value @ = $;" if spelled_out else f"bs::Value @{{{{static_cast<long long>({implied})}}, 0, nullptr}};"
    ]
    for pointer in pointers if spelled_out else (pointer for pointer in pointers if pointer != source):
        optional = has_null_default(context, parameters[pointer])
        setup.append(f"if ({value_of(pointer)}.pointer) " * optional + f"bs::checked_count({value_of(pointer)}, @);")
        if not spelled_out and parameters[pointer].type.target.const:  # or the end of it would go unread
            setup.append(
                f"bs::checked_count({value_of(source)}, bs::Value{{{{(long long){value_of(pointer)}.size}}}});"
            )
    slot = argument.slot if spelled_out else None
    return replace(
        argument, slot=slot, setup=tuple(setup), expression=f"static_cast<{integer.bare}>(@.integer)", pointee=None
    )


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
