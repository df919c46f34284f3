"""The C++ for the arguments of one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bindsmith.infer.contract import Array, Callback, Count, End, OutArray, OutEnd, Release, Simple, Source, UserData
from bindsmith.infer.roles import has_null_default
from bindsmith.lower import fragments as cpp
from bindsmith.lower.callbacks import copied_array
from bindsmith.lower.code import Code, Lower
from bindsmith.lower.field_arrays import assigned_array
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.incoming import address_of
from bindsmith.lower.literals import cpp_string
from bindsmith.model.types import Kind
from bindsmith.plan.bodies import Argument, python_order
from bindsmith.plan.flags import ParameterFlag
from bindsmith.plan.values.conversions import (
    INSTANCES,
    WITH_DELETERS,
    CopiedArray,
    CountedArray,
    Incoming,
    Numbers,
    Outgoing,
    OwnedHandle,
    Take,
)

_ARGV = Fragment("Argv", "cpp/argv.cpp.j2", needs=(cpp.include("string"), cpp.include("vector")))


@dataclass(frozen=True)
class ArgumentCode:
    expression: str  # empty if it keeps its default
    needs: tuple[Fragment, ...] = ()
    setup: tuple[str, ...] = ()
    output: str = ""
    check: Callable[[str], str] | None = None  # after the call, given the result to drop if it fails


def local(index: int) -> str:
    return f"v{index + 1}"


def overrun_check(room: str, parameter: str, result: str) -> str:
    return f"{room}.check({cpp_string(parameter)}, {result});"


def measured(lower: Lower, array: CopiedArray | CountedArray, length: str, is_empty: str = "") -> Code:
    """`length` is read only after the pointer has been evaluated. A null one is None, unless it `is_empty`."""
    if isinstance(array, CountedArray):
        row, is_const = lower.element(array.element), cpp.boolean(array.readonly)
        give = f"bs::give_counted(call, {row.name}, data, data ? {length} : 0, {is_const})"
        return Code(lambda v: f"[&](auto *data) {{ return {give}; }}({v})", (row, cpp.C_LIBRARY), uses_call=True)
    copy = copied_array(lower, array, f"({length} > 0 ? bs::Size({length}) : 0)")
    data = "(const char *)data" if array.element.bare == "char" else "data"
    given, absent = copy.of(data), "bs::give_none()"
    if is_empty:
        absent = f"{is_empty} ? {copied_array(lower, array, '0').of(data)} : {absent}"
    return Code(lambda v: f"[&](auto *data) {{ return data ? {given} : {absent}; }}({v})", copy.needs)


class Arguments:
    def __init__(self, lower: Lower, arguments: Sequence[Argument]) -> None:
        self._lower, self._arguments = lower, arguments
        self.values: list[str] = []  # the bs::Value of each, or of the one before it that Python passes
        order = python_order(arguments)
        for index in range(len(arguments)):
            self.values.append(f"a[{order.index(index) + 1}]" if index in order else ["a[0]", *self.values][-1])

    def code(self, index: int) -> ArgumentCode:
        argument = self._arguments[index]
        role = argument.use.role
        if isinstance(role, UserData):
            return self._user_data(index, role)
        if isinstance(role, Release):
            return ArgumentCode("bs::release_closures")
        if isinstance(role, Array) and isinstance(argument.output, CopiedArray):  # the thunk allocates it
            copy = copied_array(self._lower, argument.output, f"{local(index)}.size")
            return ArgumentCode(
                f"{local(index)}.data", (*copy.needs, cpp.ARGUMENTS), output=copy.of(f"{local(index)}.data")
            )
        if argument.value is None:
            return ArgumentCode("")
        code = self._lower.incoming(argument.value)
        if isinstance(argument.value.loader, Numbers) and (argument.output or argument.use.parameter.proxy):
            return self._array_or_empty(index, argument.value, code)
        match role:
            case Callback():
                forget = f"bs::forget_if_called({self.values[index]});"
                check = (lambda _: forget) if argument.is_visited else None
                return ArgumentCode(code.of(self.values[index]), code.needs, check=check)
            case Array(is_list=True):
                return self._list(index, role, code)
            case Array():
                return self._with_room(index, self._array(index, role, code))
            case End():
                return ArgumentCode(self._end(index, role), code.needs)
            case Count() if argument.output:
                return self._room(index, role, self._in_out(index, argument.value, code))
            case Count():
                return self._count(index, role)
            case Simple.IN_OUT | OutArray() | OutEnd():
                return self._in_out(index, argument.value, code)
            case Simple.READ if argument.use.needs_room:
                return self._padded(index, code)
        type_, value = argument.use.parameter.type, self.values[index]
        if type_.kind is Kind.RVALUE_REFERENCE and argument.value.how is Take.UNIQUE:  # which the call may decline
            unique, row = type_.target.bare, self._lower.declaration(type_.target.type_arguments[0].plain).name
            offered = f"static_cast<{unique} &&>(bs::Offered<{unique}>({value}, {row}, call).pointer)"
            return ArgumentCode(offered, (*code.needs, cpp.ARGUMENTS))
        code = _passed(argument, argument.value, code)
        if argument.use.nullable and argument.value.how in INSTANCES and type_.kind is not Kind.POINTER:
            empty = f"static {type_.referent.plain.bare} {local(index)}{{}};"
            return ArgumentCode(
                code.of(value), code.needs, (empty, f"if (!{value}.pointer) {value}.pointer = &{local(index)};")
            )
        if argument.is_seized:
            return ArgumentCode(code.of(value), (*code.needs, cpp.C_LIBRARY), (f"bs::require_no_buffer({value});",))
        if argument.is_endangered:
            row = self._lower.declaration(type_.target.plain).name
            return ArgumentCode(code.of(value), code.needs, (f"bs::copy_if_held({value}, {row}, call);",))
        expression = code.of(value)
        return ArgumentCode(self._retained(index, expression) if argument.is_retained else expression, code.needs)

    def _user_data(self, index: int, role: UserData) -> ArgumentCode:
        closures = [self.values[callback] for callback in role.callbacks]
        if role.release is None:
            return ArgumentCode(f"bs::user_data({', '.join(closures)})")
        held = f"const bs::Value *{local(index)}[] = {{{', '.join(f'&{each}' for each in closures)}}};"
        given = f"bs::hold_closures({local(index)}, {len(closures)}, {self.values[role.release]})"
        return ArgumentCode(given, setup=(held,))

    def _array_or_empty(self, index: int, incoming: Incoming, code: Code) -> ArgumentCode:
        argument, bare, variable, output = self._arguments[index], incoming.type.bare, local(index), self._output(index)
        value = self.values[index] if argument.python else "bs::Value{}"
        assert isinstance(incoming.loader, Numbers)
        made = f"bs::array_or_empty<{bare}, {cpp.boolean(incoming.loader.container.kind.shared)}>({value}, call)"
        if not argument.output:  # and then a default may take its place
            is_absent = f"{value}.source && !{value}.pointer"
            return ArgumentCode(
                f"static_cast<const {bare} &>({code.of(value)})",
                code.needs,
                (f"if ({is_absent}) {value}.pointer = &{made};",),
            )
        given = output.of(variable)
        if argument.python:
            given = f"(bs::has_callers_array({value}) ? bs::give_callers_array({value}) : {given})"
        passed = f"&{variable}" if argument.use.parameter.type.kind is Kind.POINTER else variable
        needs = (*(code.needs if argument.python else ()), *output.needs)
        return ArgumentCode(passed, needs, (f"{bare} &{variable} = {made};",), given)

    def _padded(self, index: int, code: Code) -> ArgumentCode:
        argument, value = self._arguments[index], self.values[index]
        number = argument.use.parameter.type.target.bare
        padded = f"bs::Padded<{number}>{{{{static_cast<{number}>({code.value_of(value)})}}}}"
        padded = f"bs::retained({value}, call, {padded})" if argument.is_retained else padded
        return ArgumentCode(f"(bs::is_none({value}) ? nullptr : {padded}.data())", (*code.needs, cpp.ARGUMENTS))

    def _retained(self, index: int, expression: str) -> str:
        type_, value = self._arguments[index].use.parameter.type, self.values[index]
        retain = f"bs::retained<{type_.target.bare}>({value}, call, "
        if type_.kind is Kind.POINTER:
            return f"static_cast<{type_.bare}>(bs::is_none({value}) ? nullptr : &{retain}*{expression}))"
        return f"static_cast<{type_.bare}>({retain}{expression}))"

    def _array(self, index: int, role: Array, code: Code) -> ArgumentCode:
        argument, value, product = self._arguments[index], self.values[index], local(index)
        assert argument.value is not None
        type_, pointer = argument.use.parameter.type, f"static_cast<{argument.value.type.bare}>({code.of(value)})"
        if type_.is_reference:
            return ArgumentCode(f"*reinterpret_cast<{type_.target.spelling} *>({pointer})", code.needs)
        if role.is_argv:  # C lets the callee change both the array and its strings, and expects a null after the last
            copy = f"bs::retained<{_ARGV.name}>({value}, call, {{{pointer}, {value}.size}}).pointers.data()"
            return ArgumentCode(f"const_cast<{type_.bare}>({copy})", (*code.needs, _ARGV))
        if not role.factors:
            return ArgumentCode(pointer, code.needs)
        factors = ", ".join(f"{self.values[factor]}.integer" for factor in role.factors)
        overflows = f"__builtin_mul_overflow({factors}, &{product}.integer)"
        multiply = f"bs::Value {product}{{}}; if ({overflows}) {product}.integer = ~0ULL >> 1;"
        given = [
            f"{self.values[factor]}.source"
            for factor in role.factors
            if self._arguments[factor].use.parameter.has_default
        ]
        return ArgumentCode(pointer, code.needs, (multiply, self._check(index, product, *given)))

    def _list(self, index: int, role: Array, code: Code) -> ArgumentCode:
        use, value, copy = self._arguments[index].use, self.values[index], f"{local(index)}_list"
        type_, name = use.parameter.type, use.parameter.name or str(index + 1)
        has_text = type_.target.points_to(Kind.CHAR) and not type_.target.target.const
        flags = {"takes_none": use.nullable or not role.is_measured, "has_mutable_text": has_text}
        chosen = " | ".join(f"bs::ListCopy::{flag}" for flag, holds in flags.items() if holds) or "0"
        setup = (f"(void){code.of(value)};", f"bs::ListCopy {copy}({value}, call, {cpp_string(name)}, {chosen});")
        pointer = f"static_cast<{type_.bare}>({value}.pointer)"
        return ArgumentCode(pointer, (*code.needs, cpp.C_LIBRARY), setup, check=partial(overrun_check, copy, name))

    def _with_room(self, index: int, code: ArgumentCode) -> ArgumentCode:
        argument, value, room = self._arguments[index], self.values[index], f"{local(index)}_room"
        if argument.is_seized:
            given = assigned_array(argument.use.parameter.type, value)
            return replace(code, expression=f"((void){code.expression}, {given})", needs=(*code.needs, cpp.C_LIBRARY))
        if not argument.use.needs_room:
            return code
        element, needs = argument.use.parameter.type.target, (*code.needs, cpp.ARGUMENTS)
        size = self._unit(index)
        if argument.outlives_call:
            return replace(code, needs=needs, setup=(*code.setup, f"bs::pad_copy({value}, call, {size});"))
        setup = (*code.setup, f"bs::Room {room}({value}, call, {size}, {'false' if element.const else 'true'});")
        check = None if element.const else partial(overrun_check, room, argument.use.parameter.name or str(index + 1))
        return replace(code, needs=needs, setup=setup, check=check)

    def _check(self, array: int, count: str, *conditions: str) -> str:
        if has_null_default(self._arguments[array].use.parameter):
            conditions = (*conditions, f"{self.values[array]}.pointer")
        is_guess = self._arguments[array].use.evidence.source is Source.NAME
        check = f"bs::{'checked_guess' if is_guess else 'checked_count'}({self.values[array]}, {count});"
        return f"if ({' && '.join(conditions)}) {check}" if conditions else check

    def _end(self, index: int, role: End) -> str:
        type_, start = self._arguments[index].use.parameter.type, self.values[role.begin]
        size = f"bs::range_size({start}, {self.values[index]})" if self._arguments[index].python else f"{start}.size"
        unit = "char" if type_.target.kind is Kind.VOID else type_.target.bare
        return f"static_cast<{type_.bare}>(static_cast<{unit} *>({start}.pointer) + {size})"

    def _unit(self, array: int) -> str:
        element = self._arguments[array].use.parameter.type.target
        return "1" if element.kind is Kind.VOID else f"sizeof({element.bare})"

    def _is_read(self, array: int) -> bool:
        return self._arguments[array].use.parameter.type.target.const

    def _implied(self, index: int, role: Count) -> tuple[int, str, str]:
        """The array that gives the count, the count's type, and its value. One to read goes before one to fill."""
        source, count = next(filter(self._is_read, role.arrays), role.arrays[0]), self._arguments[index].value
        assert count is not None
        largest = (1 << 8 * count.type.size - count.type.signed) - 1
        return source, count.type.bare, f"bs::count_of({self.values[source]}, {largest}ULL)"

    def _count(self, index: int, role: Count) -> ArgumentCode:
        (source, integer, implied), count = self._implied(index, role), local(index)
        if self._arguments[index].python:
            setup = [
                f"bs::Value {count} = {self.values[index]};",
                *(self._check(array, count) for array in role.arrays if not self._arguments[array].use.is_doubted),
            ]
            if self._arguments[index].use.may_be_negative:
                ends = " ".join(
                    f"bs::terminate({self.values[array]}, call, {self._unit(array)});" for array in role.arrays
                )
                setup[1:] = [f"if ({count}.integer < 0) {{ {ends} }} else {{ {' '.join(setup[1:])} }}"]
                return ArgumentCode(f"static_cast<{integer}>({count}.integer)", (cpp.C_LIBRARY,), tuple(setup))
        else:
            setup = [f"bs::Value {count}{{{{static_cast<long long>({implied})}}, 0, nullptr}};"]
            for array in (array for array in role.arrays if array != source):
                setup.append(self._check(array, count))
                if self._is_read(array):  # or the end of it would go unread
                    length = f"bs::Value{{{{(long long){self.values[array]}.size}}}}"
                    setup.append(f"bs::checked_count({self.values[source]}, {length});")
        return ArgumentCode(f"static_cast<{integer}>({count}.integer)", setup=tuple(setup))

    def _room(self, index: int, role: Count, in_out: ArgumentCode) -> ArgumentCode:
        """A count that says how much room there is, and then how much was used."""
        (source, integer, implied), value, count = self._implied(index, role), self.values[index], local(index)
        if not self._arguments[index].python:
            return replace(in_out, setup=(f"auto {count} = static_cast<{integer}>({implied});",))
        checked = f"{value}.source ? bs::checked_count({self.values[source]}, {value}) : {implied}"
        return replace(in_out, setup=(*in_out.setup, f"{count} = static_cast<{integer}>({checked});"))

    def _in_out(self, index: int, incoming: Incoming, code: Code) -> ArgumentCode:
        argument, value, variable = self._arguments[index], self.values[index], local(index)
        target, is_pointer = incoming.type, argument.use.parameter.type.kind is Kind.POINTER
        output = self._output(index)
        needs = (*code.needs, *output.needs, *([cpp.ARGUMENTS] if is_pointer else []))
        if incoming.is_object and argument.python:  # a container, which is changed in place if it is bound
            moved = output.of(f"static_cast<{target.bare} &&>(*{variable})")
            if argument.use.comes_out_new:  # unless Python has put objects in it, which the others cannot be told from
                moved = f"({value}.source && {value}.size ? {moved} : bs::adopt_all(call, {moved}))"
            given = f"(bs::is_bound({value}) ? bs::give_again({value}.source) : {moved})"
            if not is_pointer:
                return ArgumentCode(f"*{variable}", needs, (f"{target.bare} *{variable} = &{code.of(value)};",), given)
            setup = f"{target.bare} *{variable} = (bs::is_none({value}) ? nullptr : &{code.of(value)});"
            return ArgumentCode(variable, needs, (setup,), f"({variable} ? {given} : bs::give_none())")
        given = output.of(f"static_cast<{target.bare} &&>({variable})" if target.kind is Kind.RECORD else variable)
        if argument.use.comes_out_new and target.kind is not Kind.POINTER:
            is_empty = f"!{value}.source" if argument.python else "true"
            given = f"({is_empty} ? bs::adopt_all(call, {given}) : {given})"
        elif (
            argument.use.cleanup
            and isinstance(argument.output, Outgoing)
            and isinstance(argument.output.how, OwnedHandle)
            and argument.python
        ):
            is_same = (
                f"{value}.source && {variable} == {value}.pointer"  # the call has left the handle that it was given
            )
            given = f"({is_same} ? bs::give_again({value}.source) : {given})"
        elif argument.use.comes_out_new:
            before = f"{value}.source ? {value}.pointer : nullptr" if argument.python else "nullptr"
            row = self._lower.declaration(target.target.plain).name
            given = f"({variable} == ({before}) ? {given} : bs::give_created(call, {row}, {variable}))"
        passed, is_given = f"&{variable}" if is_pointer else variable, f"{value}.source"
        if is_pointer and target.kind is not Kind.POINTER and argument.python:  # then None is for the pointer itself
            given, is_given = (
                f"(bs::is_none({value}) ? bs::give_none() : {given})",
                f"{is_given} && !bs::is_none({value})",
            )
            passed = passed if argument.is_never_null else f"(bs::is_none({value}) ? nullptr : {passed})"
        start = f"{is_given} ? {code.value_of(value)} : bs::Same<{target.bare}>()"
        start = start if argument.python else f"bs::Same<{target.bare}>()"
        setup = f"{target.bare} {variable} = {start};"
        if argument.use.needs_room:
            roomy, first = f"bs::Roomy<{target.bare}>", f"static_cast<{target.bare}>({start})"
            room = f"{roomy} {variable}_room{{{first}}};"
            if argument.is_retained:
                room = f"auto &{variable}_room = bs::retained({value}, call, {roomy}{{{first}}});"
            setup = f"{room} {target.bare} &{variable} = {variable}_room.value;"
            check = partial(overrun_check, f"{variable}_room", argument.use.parameter.name or str(index + 1))
            return ArgumentCode(passed, needs, (setup,), given, check)
        if argument.is_retained:
            setup = f"{target.bare} &{variable} = bs::retained<{target.bare}>({value}, call, {start});"
        return ArgumentCode(passed, needs, (setup,), given)

    def _output(self, index: int) -> Code:
        output, role = self._arguments[index].output, self._arguments[index].use.role
        if isinstance(output, CopiedArray | CountedArray) and isinstance(role, OutArray):
            is_end = isinstance(self._arguments[role.measure].use.role, OutEnd)
            return measured(
                self._lower, output, f"{local(role.measure)} - {local(index)}" if is_end else local(role.measure)
            )
        return self._lower.outgoing(output) if isinstance(output, Outgoing) else Code(lambda v: "")


def _passed(argument: Argument, value: Incoming, code: Code) -> Code:
    """A parameter that stands alone, and has no output."""
    type_, role = argument.use.parameter.type, argument.use.role
    if type_.kind is Kind.RVALUE_REFERENCE and (value.how is Take.IMMOVABLE_OBJECT or role is not Simple.VALUE):
        return Code(lambda v: f"static_cast<{type_.bare}>({code.of(v)})", code.needs)
    if role is Simple.VALUE:
        is_consumed = argument.python and ParameterFlag.CONSUMED in argument.python.flags and value.is_object
        return Code(lambda v: f"{value.type.bare}({code.value_of(v)})" if is_consumed else code.value_of(v), code.needs)
    if type_.plain == value.type or (role is Simple.CHANGED and type_.is_reference):
        return code
    if role is Simple.CHANGED:
        return Code(lambda v: f"(bs::is_none({v}) ? nullptr : &{code.of(v)})", (*code.needs, cpp.ARGUMENTS))
    if type_.kind is Kind.POINTER:
        return address_of(type_, code)
    target = type_.target
    if value.how in INSTANCES:
        return Code(lambda v: f"*static_cast<{target.spelling} *>({v}.pointer)", code.needs)
    if value.how is Take.UNIQUE:  # Python stays the owner
        pointer, bare = f"static_cast<{target.type_arguments[0].bare} *>", target.bare
        return Code(
            lambda v: f"static_cast<{target.spelling} &>(bs::Lent<{bare}>{{{bare}({pointer}({v}.pointer))}}.pointer)",
            (*code.needs, cpp.ARGUMENTS),
        )
    if value.how in WITH_DELETERS:
        lent = f"static_cast<{target.spelling} &>(bs::Lent<{target.bare}>"
        return Code(lambda v: f"{lent}{{bs::with_copied_deleter<{target.bare}>({v})}}.pointer)", code.needs)
    # Without the cast, a temporary would pick an overload for rvalues.
    return (
        Code(lambda v: f"static_cast<{target.spelling} &>({code.of(v)})", code.needs)
        if target.kind is Kind.RECORD
        else code
    )
