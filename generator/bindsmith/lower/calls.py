"""The thunk that calls one C++ function."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bindsmith.infer.contract import Array
from bindsmith.lower import fragments as cpp
from bindsmith.lower.arguments import Arguments, local, measured, overrun_check
from bindsmith.lower.c_calls import RETURNED, AroundCall
from bindsmith.lower.callees import call_expression, works_on_a_copy
from bindsmith.lower.code import Code, Lower, allocation, spell
from bindsmith.lower.fragments import Fragment
from bindsmith.lower.lengths import Lengths
from bindsmith.lower.literals import cpp_string
from bindsmith.lower.variadics import gathering
from bindsmith.model.declarations import Role
from bindsmith.model.lengths import Bound, Certainty
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bodies import (
    Argument,
    CallBody,
    Callee,
    Check,
    Construct,
    Defaults,
    Precondition,
    Section,
    Subscript,
    Through,
    Trampoline,
)
from bindsmith.plan.glue import is_glue
from bindsmith.plan.names import is_operator
from bindsmith.plan.values.conversions import INSTANCES, AsInstance, CopiedArray, Numbers, Outgoing, Take

_ONE_CONSTRUCTION = re.compile(r"(?!.*[)}]\s*(?:\.|->))[\w:<>, ]*[({].*[)}]")  # no member is taken of it


def call_thunk(lower: Lower, body: CallBody, trampoline: Callable[[Trampoline], Fragment]) -> Fragment:
    target = body.site.target
    return _Thunk(
        lower, body, trampoline(target.trampoline) if isinstance(target, Construct) and target.trampoline else None
    ).fragment()


class _Thunk:
    def __init__(self, lower: Lower, body: CallBody, trampoline: Fragment | None) -> None:
        self._lower, self._body, self._function, self._trampoline = lower, body, body.function, trampoline
        owner = body.site.owner
        self._owner, self._bare = owner, owner.bare if owner else ""
        self._receiver_type = owner.with_const(body.function.const).spelling if owner else ""
        self._class = lower.declaration(owner) if owner else None
        self._opener = self._open_protected() if body.site.target is Callee.PROTECTED else None
        arguments = Arguments(lower, body.arguments)
        self._values, self._arguments = (
            arguments.values,
            [arguments.code(index) for index in range(len(body.arguments))],
        )
        receiver = f"*static_cast<{self._receiver_type} *>(a[0].pointer)" if owner else ""
        self._measure = Lengths(body.function, receiver, self._or_default)
        self._around = AroundCall(lower, body, self._values, self._arguments, self._measure)
        self._result: Code | None = None
        if isinstance(body.result, CopiedArray):
            is_empty = body.empty_if and self._measure.expression(body.empty_if, "bool", {})
            self._result = measured(lower, body.result, self._result_length(), is_empty)
        elif body.result:
            self._result = lower.outgoing(body.result)

    def fragment(self) -> Fragment:
        body, declared = self._body, self._body.declared
        statements = [*self._guards(), *self._refusals_of_copies()]
        statements += (line for argument in self._arguments for line in argument.setup)
        statements += self._requirements()
        statements += [*self._lengths(), *self._detachments(), *self._installations(), *self._around.before()]
        if body.rest:
            statements[:0] = gathering(body, body.rest, self._values)
        expressions = list(map(self._given, range(len(self._arguments))))
        if body.defaults is Defaults.BY_VALUE:
            expressions = [self._or_default(index) for index in range(len(expressions))]
        for count in body.counts[:-1]:
            statements.append(f"if (!{self._values[count]}.source) {{ {' '.join(self._finish(expressions[:count]))} }}")
        statements += self._finish(expressions[: body.counts[-1]])
        label = "::".join((*declared.scope, body.name)) if is_operator(declared.name) else declared.qualified
        rewritten = "" if body.function.parameters == declared.parameters else f"({body.function.parameter_list})"
        way = cpp.word(body.defaults).replace("_", " ")
        name = self._lower.unique(
            f"call {label}",
            f"{self._bare or None} {declared.declaration} {body.name}{rewritten} {body.form} {way}",
        )
        return cpp.thunk(name, declared.declaration, statements, self._needs(), is_glue=is_glue(body))

    def _needs(self) -> Iterator[Fragment]:
        site = self._body.site
        yield from filter(
            None, (self._opener, self._trampoline, None if self._function.role is Role.STATIC else self._class)
        )
        yield from (
            cpp.include("stdexcept") if guard is Check.NOT_SUBCLASSED else cpp.CONTAINERS for guard in site.guards
        )
        if isinstance(site.target, Through) or any(argument.is_installed for argument in self._body.arguments):
            yield cpp.FUNCTION_POINTERS
        yield from [cpp.CONTAINERS] if isinstance(site.target, Subscript) and site.target.lowest else ()
        yield from [cpp.include("sstream")] if site.target is Callee.PRINTED else ()
        yield from (self._lower.declaration(vacated.type) for vacated in self._body.vacates)
        yield from [cpp.ARGUMENTS] if any(argument.use.is_doubted for argument in self._body.arguments) else ()
        yield from self._around.needs()
        yield from [cpp.include("bindsmith/variadics.hpp")] if self._body.rest else ()
        yield from self._result.needs if self._result else ()
        yield from (need for argument in self._arguments for need in argument.needs)

    def _open_protected(self) -> Fragment:
        function = self._function
        types = ", ".join(parameter.type.spelling for parameter in function.parameters)
        name = self._lower.unique(f"Open {function.qualified}", function.declaration)
        return Fragment(name, "cpp/protected.cpp.j2", {"base": self._bare, "function": function, "parameters": types})

    def _guards(self) -> Iterator[str]:
        function = self._function
        if function.deprecated is not None:
            message = f"{function.qualified} is deprecated: {function.deprecated}".removesuffix(": ")
            yield f"bs::warn_deprecated({cpp_string(message)});"
        if works_on_a_copy(self._body):  # which the result may point into
            yield f"{self._bare} copy(*static_cast<{self._receiver_type} *>(a[0].pointer));"
        consumes = self._body.site.moves_from_receiver(function)
        if consumes and not (function.const or function.result.is_reference):  # `*this` is left whole
            yield "bs::moving(a[0], call);"
        for guard in self._body.site.guards:
            match guard:
                case Check.CHANGING:
                    yield f"bs::changing(a[0], sizeof({self._bare}));"
                case Check.NOT_SUBCLASSED if self._owner and self._class:
                    why = cpp_string(f"{self._owner.display} cannot be subclassed: its virtual base needs arguments")
                    yield f"if (bs::is_subclassed(a[0], {self._class.name})) throw ::std::logic_error({why});"
                case Precondition():
                    yield _required(guard)

    def _requirements(self) -> Iterator[str]:
        for each in self._body.requirements:
            said = cpp_string(each.condition)
            if each.parameter is None:
                yield f"if (!{self._measure.expression(each.condition, 'bool', {})}) bs::fail_requirement({said});"
                continue
            parameter, value = self._function.parameters[each.parameter], self._values[each.parameter]
            name, class_ = parameter.name or str(each.parameter + 1), parameter.type.inner or parameter.type
            holds = f"[](const {class_.bare} &self) {{ return {each.condition}; }}"
            given = f"auto *given = static_cast<const {class_.bare} *>({value}.pointer)"
            yield f"if ({given}; given && !{holds}(*given)) bs::fail_requirement({said}, {cpp_string(name)});"

    def _detachments(self) -> Iterator[str]:
        for vacated in (each for each in self._body.vacates if not each.is_hidden):
            if vacated.field and vacated.holder:
                holder = f"static_cast<{vacated.holder.bare} *>(static_cast<{self._bare} *>(a[0].pointer))"
                slot = f"reinterpret_cast<char *>({holder}) + {vacated.field.offset}"
            else:
                slot = "previous"
                yield f"static {vacated.type.bare} *previous;"
            row = self._lower.declaration(vacated.type).name
            yield f"bs::detach({row}, {slot}, {cpp.boolean(vacated.is_replaced)});"

    def _installations(self) -> Iterator[str]:
        for value, argument in zip(self._values, self._body.arguments, strict=True):
            if argument.is_installed:
                type_ = argument.use.parameter.type
                yield f"bs::keep_closures_in({value}, sizeof({(type_.inner or type_).bare}));"

    def _refusals_of_copies(self) -> Iterator[str]:
        for index, argument in enumerate(self._body.arguments):
            if argument.must_be_bound:
                parameter = argument.use.parameter
                names = cpp_string(parameter.name or str(index + 1)), cpp_string(parameter.type.target.plain.display)
                yield f"bs::require_bound({self._values[index]}, {', '.join(names)});"

    def _result_length(self) -> str:
        length = self._body.result_length
        return self._measure.value(length) if isinstance(length, str) else local(length or 0)

    def _lengths(self) -> Iterator[str]:
        """Checks each array against its lengths, or allocates one that only comes out."""
        for index, argument in enumerate(self._body.arguments):
            use, value = argument.use, self._values[index]
            name = cpp_string(use.parameter.name or str(index + 1))
            if isinstance(use.role, Array) and use.role.row_length:
                yield f"bs::check_rows({value}, {self._measure.value(use.role.row_length)}, {name});"
            for length in use.role.lengths if isinstance(use.role, Array) else ():
                if use.output_only:
                    element = use.parameter.type.target
                    unit = "unsigned char" if element.kind is Kind.VOID else element.bare
                    yield f"bs::Zeroed<{unit}> {local(index)}({self._measure.value(length)});"
                    continue
                operands = (value, self._measure.value(length), name, self._measure.is_before_start(length))
                check = f"bs::check_length({', '.join(filter(None, operands))});"
                conditions = [f"{value}.source", f"{value}.pointer"] if use.nullable else []
                conditions += self._measure.conditions(length)
                count = use.role.count if isinstance(use.role, Array) else None
                if count is not None and self._body.arguments[count].use.may_be_negative:
                    conditions.append(f"{local(count)}.integer >= 0")
                if isinstance(length, Bound) and length.certainty is Certainty.DOUBTED:
                    if room := self._room_in_doubt(index):
                        is_written = cpp.boolean(not use.parameter.type.target.const)
                        yield f"bs::Room {room}({self._extending(index)}, {is_written}, {self._measure.value(length)});"
                    conditions += self._lacks_room(index, length)
                yield f"if ({' && '.join(conditions)}) {check}" if conditions else check

    def _room_in_doubt(self, index: int) -> str:
        """Its name, unless C++ may use the array after the call or Python during it, which rules out a copy."""
        argument = self._body.arguments[index]
        is_shared = argument.outlives_call or self._body.section is Section.RELEASED
        return f"{local(index)}_spare" if argument.use.is_doubted and not is_shared else ""

    def _extending(self, index: int) -> str:
        return f"{self._values[index]}, call, sizeof({self._function.parameters[index].type.target.bare})"

    def _lacks_room(self, index: int, bound: Bound) -> Iterator[str]:
        if room := self._room_in_doubt(index):
            yield f"!{room}.is_given()"
            return
        yield f"!bs::pad_copy({self._extending(index)}, {self._measure.value(bound)})"
        if bound.usual:
            yield f"{self._values[index]}.size != {self._measure.value(Bound(bound.usual))}"

    def _checks_after(self) -> Iterator[Callable[[str], str]]:
        """Each is given the result to drop if it fails."""
        for index, argument in enumerate(self._arguments):
            yield from [argument.check] if argument.check else ()
            parameter = self._function.parameters[index]
            if (room := self._room_in_doubt(index)) and not parameter.type.target.const:
                yield partial(overrun_check, room, parameter.name or str(index + 1))

    def _given(self, index: int) -> str:
        """A number or a pointer is read straight from its bs::Value, which an rvalue reference cannot bind to."""
        type_, expression = self._function.parameters[index].type, self._arguments[index].expression
        if expression and (proxy := self._function.parameters[index].proxy):
            return f"bs::implicitly<{proxy.type.spelling}>({expression})"
        needs_cast = type_.kind is Kind.RVALUE_REFERENCE and type_.target.kind is not Kind.RECORD
        return f"static_cast<{type_.bare}>({expression})" if expression and needs_cast else expression

    def _or_default(self, index: int) -> str:
        argument, given = self._body.arguments[index], self._given(index)
        if not argument.may_be_defaulted:
            return given
        type_, text = argument.use.parameter.declared_type, argument.use.parameter.default
        if type_.is_reference or type_.kind is Kind.RECORD or text.startswith("{"):
            convert = f"bs::implicitly<{type_.spelling}>"
            if given and argument.outlives_call and type_.kind is Kind.LVALUE_REFERENCE and type_.target.const:
                text = _retained_default(argument, self._values[index], text)
            is_converted = not given or argument.use.parameter.proxy
            given, default = given if is_converted else f"{convert}({given})", f"{convert}({text})"
        else:
            default = f"static_cast<{type_.bare}>({text})"
        return f"{self._values[index]}.source ? {given} : {default}" if given else default

    def _finish(self, expressions: Sequence[str]) -> list[str]:
        """The statements that make the call, and return."""
        body, target = self._body, self._body.site.target
        if isinstance(target, Construct):
            return self._construct(target, expressions)
        call = self._in_section(expressions, partial(call_expression, body, self._opener, target))
        for row in (self._lower.declaration(each.type).name for each in body.vacates if each.is_hidden):
            call = f"[&]() -> decltype(auto) {{ bs::Overwriting step(a[0], {row}); return {call}; }}()"
        checks = list(self._checks_after())
        if body.site.returns_receiver:
            return [f"{call};", *(check("nullptr") for check in checks), "return bs::give_again(a[0].source);"]
        if body.in_place:
            return [f"::new (place) {self._function.result.bare}({call});", "return nullptr;"]
        if self._function.result.kind is Kind.RVALUE_REFERENCE and _is_view(body.result):  # an rvalue has no address
            referent = self._function.result.target
            call = f"const_cast<{referent.spelling} &>(static_cast<const {referent.bare} &>({call}))"
        if any(vacated.field is None and not vacated.is_hidden for vacated in body.vacates):
            is_pointer = self._function.result.kind is Kind.POINTER
            call = f"(previous = {call})" if is_pointer else f"*(previous = __builtin_addressof({call}))"
        outputs = [argument.output for argument in self._arguments if argument.output]
        if not self._around.keeps_result:
            return self._returning(call, outputs, checks)
        if self._function.result.kind is Kind.VOID:
            return [f"{call};", *self._around.after(""), *self._returning("", outputs, checks)]
        after = self._around.after(self._result.of(RETURNED) if self._result else "")
        return [
            f"auto {RETURNED} = {call};",
            *after,
            *self._returning(RETURNED if self._result else "", outputs, checks),
        ]

    def _returning(self, call: str, outputs: list[str], checks: Sequence[Callable[[str], str]]) -> list[str]:
        """`call` is empty if it has been made, and Python gets no result."""
        if not self._result:
            made = [f"{call};"] if call else []
            return [*made, *(check("nullptr") for check in checks), f"return {_all(outputs)};"]
        if not outputs and not checks:
            return [f"return {self._result.of(call)};"]
        checked = (check("result") for check in checks)
        return [f"bs::Object *result = {self._result.of(call)};", *checked, f"return {_all(['result', *outputs])};"]

    def _construct(self, target: Construct, expressions: Sequence[str]) -> list[str]:
        assert self._class is not None
        bare, row = self._bare, self._class.name
        if target.in_place:
            brackets = "{{{}}}" if target.in_braces else "({})"
            made = self._in_section(
                expressions, lambda given: f"::new (place) {bare}{brackets.format(', '.join(given))}"
            )
            return [f"{made};", "return nullptr;"]

        def new(name: str) -> str:
            return self._in_section(
                expressions, lambda given: allocation(target.counted, f"{name}({', '.join(given)})")
            )

        plain = f"return bs::construct(a, call, {row}, {new(bare)});"
        if not self._trampoline:
            return [plain]
        subclassed = [
            f"auto *made = {new(self._trampoline.name)};",
            f"return bs::construct(a, call, {row}, static_cast<{bare} *>(made), made);",
        ]
        return [f"if (!bs::is_subclassed(a[0], {row})) {plain}", *subclassed] if target.is_direct else subclassed

    def _in_section(self, expressions: Sequence[str], call: Callable[[Sequence[str]], str]) -> str:
        """The arguments are converted first, and the result afterwards, with the GIL."""
        if self._body.section in (Section.NONE, Section.WHOLE):
            return call(expressions)
        passed = zip(self._function.parameters[: len(expressions)], self._body.arguments, strict=False)
        types = [_as_reference(parameter.declared_type, argument) for parameter, argument in passed]
        declared = ", ".join(f"{type_.spelling}p{index}" for index, type_ in enumerate(types))
        made = call(
            [
                f"static_cast<decltype(p{index})>(p{index})" if type_.kind is Kind.RVALUE_REFERENCE else f"p{index}"
                for index, type_ in enumerate(types)
            ]
        )
        body = f"bs::NativeSection section(call); return {made};"
        return f"[&]({declared}) -> decltype(auto) {{ {body} }}({', '.join(expressions)})"


def _retained_default(argument: Argument, value: str, text: str) -> str:
    """A longer expression may refer to its own temporaries, which would not outlast a lambda."""
    bare = argument.use.parameter.declared_type.target.bare
    if not (argument.value and argument.value.how in INSTANCES and _ONE_CONSTRUCTION.fullmatch(text)):
        return f"bs::retained_default<{bare}>({value}, call, {text})"
    made = f"bs::Same<{bare}>{text}" if text.startswith("{") else text
    return f"bs::made_default<{bare}>({value}, call, [&]() -> decltype(auto) {{ return {made}; }})"


def _is_view(result: Outgoing | CopiedArray | None) -> bool:
    return isinstance(result, Outgoing) and isinstance(result.how, AsInstance) and result.how.passing.is_view


def _all(objects: list[str]) -> str:
    return f"bs::give_all({', '.join(objects)})" if len(objects) > 1 else next(iter(objects), "bs::give_none()")


def _required(guard: Precondition) -> str:
    container, function = guard.container, guard.function
    condition = container.kind.preconditions[function.name]
    first, second, *_ = (
        *(f"a[{n}].source ? a[{n}].integer : 0" for n in range(1, len(function.parameters) + 1)),
        "0",
        "0",
    )
    holds = (
        f"[&](auto &self) {{ return {spell(container, condition, a=f'bs::Size({first})', b=f'bs::Size({second})')}; }}"
    )
    first, second, *_ = *(parameter.name.strip("_") or "n" for parameter in function.parameters), "0", "0"
    said = f"{function.name}() needs {container.expand(condition, {'a': first, 'b': second}).replace('self.', '')}"
    return f"bs::require({holds}(*static_cast<{container.type.bare} *>(a[0].pointer)), {cpp_string(said)});"


def _as_reference(type_: Type, argument: Argument) -> Type:
    """What binds to the argument's expression. That of a number, or of an object to be copied, may be an lvalue."""
    if type_.is_reference:
        return type_
    value = argument.value
    is_view = value and isinstance(value.loader, Numbers) and value.loader.container.is_view
    is_copied = type_.kind is not Kind.RECORD or is_view or (value and value.how in (Take.OBJECT, Take.IN_PLACE))
    return type_.with_const(True).reference() if is_copied else type_.rvalue_reference()
