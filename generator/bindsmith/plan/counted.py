"""The arguments that stand for a pointer and its length together."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.types import Kind, Type
from bindsmith.plan.arguments import Argument, has_null_default, plan_argument, run_argument
from bindsmith.plan.callbacks import copied_run
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Outgoing, Passing
from bindsmith.plan.counts import Runs, is_out_integer, is_out_range, returned_length
from bindsmith.plan.fragments import Fragment, include
from bindsmith.plan.results import Result

_ARGV = Fragment("Argv", "cpp/argv.cpp.j2", needs=(include("string"), include("vector")))


def value_of(parameter_index: int) -> str:
    """Stands for another parameter's bs::Value until the slots are numbered."""
    return f"\0{parameter_index}\0"


def local_of(parameter_index: int) -> str:
    """A parameter's own variable, which its Argument writes as `@`."""
    return f"v{parameter_index + 1}"


def pointer_argument(context: Context, parameters: Sequence[Parameter], index: int, runs: Runs) -> Argument:
    parameter = parameters[index]
    is_optional = has_null_default(context, parameter)
    parameter = replace(parameter, has_default=is_optional)
    if index in runs.count_of and _is_argv(parameter, parameters[runs.count_of[index]]):
        return _argv(context, parameter)
    run = run_argument(context, parameter, parameter.array_length or 0)
    if index not in runs.factors_of:
        return run
    first, second = (f"{value_of(factor)}.integer" for factor in runs.factors_of[index])
    product = f"bs::Value @{{}}; if (__builtin_mul_overflow({first}, {second}, &@.integer)) @.integer = ~0ULL >> 1;"
    is_given = [f"{value_of(factor)}.source" for factor in runs.factors_of[index] if parameters[factor].has_default]
    condition = " && ".join([*is_given, *["$.pointer"] * is_optional])
    return replace(run, setup=(product, f"if ({condition}) " * bool(condition) + "bs::checked_count($, @);"))


def _is_argv(pointer: Parameter, count: Parameter) -> bool:
    target = pointer.type.target
    is_named = pointer.name in ("argv", "args") or count.name == "argc"
    return is_named and target.points_to(Kind.CHAR) and target.target.bare == "char"


def _argv(context: Context, parameter: Parameter) -> Argument:
    """C lets the callee change both the array and its strings, and expects a null after the last."""
    texts = parameter.type.target.target.with_const(True).pointer().with_const(True).pointer()
    run = run_argument(context, replace(parameter, type=texts))
    copy = f"bs::retained<{_ARGV.name}>($, call, {{{run.expression}, $.size}}).pointers.data()"
    return replace(
        run,
        parameter=parameter,
        expression=f"const_cast<{parameter.type.bare}>({copy})",
        needs=(*run.needs, _ARGV),
        pointee=parameter.type.target.plain,
    )


def end_argument(context: Context, parameter: Parameter, begin: int, *, spelled_out: bool) -> Argument:
    run, start = run_argument(context, replace(parameter, has_default=False)), value_of(begin)
    size = f"bs::range_size({start}, $)" if spelled_out else f"{start}.size"
    unit = "char" if parameter.type.target.kind is Kind.VOID else parameter.type.target.bare
    expression = f"static_cast<{parameter.type.bare}>(static_cast<{unit} *>({start}.pointer) + {size})"
    return replace(run, expression=expression, slot=run.slot if spelled_out else None, pointee=None)


def count_argument(
    context: Context, parameters: Sequence[Parameter], index: int, pointers: list[int], *, spelled_out: bool
) -> Argument:
    parameter = replace(parameters[index], has_default=False)
    is_out = is_out_integer(parameter.type)
    integer = (parameter.type.target if is_out else parameter.type.referent).plain
    # Where there is a run to read, it gives the count, and the ones to fill must be at least as long.
    source = next((pointer for pointer in pointers if parameters[pointer].type.target.const), pointers[0])
    implied = f"bs::count_of({value_of(source)}, {(1 << 8 * integer.size - integer.signed) - 1}ULL)"
    argument = replace(plan_argument(context, parameter, as_run=False), is_count=True)
    if is_out:  # it says how much room there is, and then how much was used
        if spelled_out or index == len(parameters) - 1:
            checked = f"$.source ? bs::checked_count({value_of(source)}, $) : {implied}"
            return replace(argument, setup=(*argument.setup, f"@ = static_cast<{integer.bare}>({checked});"))
        used = context.convert.outgoing(integer, Passing.COPY)
        start = f"auto @ = static_cast<{integer.bare}>({implied});"
        return replace(_never_null(argument), slot=None, setup=(start,), output=replace(used, expression=used.of("@")))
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


def _sized(context: Context, pointer: Type, length: str) -> Outgoing:
    """`length` is read only after the pointer, `$`, has been evaluated."""
    run = copied_run(context, pointer.target, f"({length} > 0 ? bs::Size({length}) : 0)")
    expression = f"[&](auto *data) {{ return data ? {run.of('data')} : bs::give_none(); }}($)"
    return Outgoing(expression, f"{run.hint} | None", run.needs)


def _never_null(argument: Argument) -> Argument:
    return replace(argument, expression="&@" if argument.parameter.type.kind is Kind.POINTER else "@")


def with_returned_lengths(
    context: Context, function: Function, arguments: list[Argument], result: Result
) -> tuple[list[Argument], Result]:
    """A constant run that comes back with its length, as the result or in an out-parameter, is copied whole."""
    arguments = list(arguments)
    lengths = {index for index, argument in enumerate(arguments) if argument.output and not argument.is_count}
    for index, (argument, following) in enumerate(pairwise(arguments)):
        parameter, length = argument.parameter, local_of(index + 1)
        if not (argument.output and following.output):
            continue
        if is_out_range(parameter, following.parameter):
            arguments[index + 1], length = replace(following, output=None), f"{length} - @"
        elif returned_length(parameter.type.target, parameter.name, following.parameter):
            arguments[index + 1] = _never_null(following)
        else:
            continue
        lengths.discard(index + 1)
        run = _sized(context, parameter.type.target, length)
        output = replace(run, expression=run.of("@"))
        arguments[index] = replace(argument, output=output, needs=(*argument.needs, *run.needs))
    found = [i for i in lengths if returned_length(function.result, function.name, arguments[i].parameter)]
    if len(found) == 1 and result.expression:
        arguments[found[0]] = _never_null(arguments[found[0]])
        run = _sized(context, function.result, local_of(found[0]))
        result = Result(run.hint, run.expression, needs=run.needs)
    return arguments, result
