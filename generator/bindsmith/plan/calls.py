"""Plans the overloads of one C++ function."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.arguments import Argument
from bindsmith.plan.bindings import Candidate, Overload, Purpose, Slot
from bindsmith.plan.context import Context
from bindsmith.plan.counted import local_of, with_returned_lengths
from bindsmith.plan.fragments import Fragment, thunk
from bindsmith.plan.lifetimes import plan_lifetimes
from bindsmith.plan.literals import cpp_string
from bindsmith.plan.results import Result, plan_result
from bindsmith.plan.signatures import plan_signatures
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.plan.threads import releases_gil
from bindsmith.preset.schema import Rule

# From the receiver, an lvalue, and the arguments to the C++ expression that makes the call.
Spell = Callable[[str, Sequence[str]], str]
# From the arguments to the statements that end a constructor's thunk.
Construct = Callable[[str], list[str]]


@dataclass(frozen=True)
class Site:
    """Where and how a function is called."""

    owner: Type | None = None
    spell: Spell | None = None
    prologue: tuple[str, ...] = ()
    needs: tuple[Fragment, ...] = ()
    returns_receiver: bool = False
    construct: Construct | None = None
    makes: str = ""  # for a constructor
    origin: Function | None = None  # the declaration, where the function is a rewritten one
    rule: Rule | None = None  # where a rule names it as a member of a base


def plan_call(context: Context, function: Function, name: str, site: Site) -> Candidate:
    origin = site.origin or function
    _refuse_hopeless(function)
    rule = site.rule or context.rules.of(origin)
    plain_result = Result() if site.returns_receiver else plan_result(context, function.result, rule)
    receiver = None
    if function.role in (Role.METHOD, Role.CONVERSION):
        assert site.owner is not None
        bound = context.registry.want(site.owner)
        receiver = Slot("self", f"&{bound.row}", bound.hint, frozenset(() if function.const else ("changes",)))
        site = replace(site, needs=(*site.needs, bound.declaration))
        if site.returns_receiver:
            plain_result = Result(bound.hint)
    flags = {"is_virtual": function.virtual, "returns_part": rule.returns == "part"}
    unlocked = releases_gil(context, function, site.owner, rule)
    rewritten = f"({function.parameter_list})" * (function.parameters != origin.parameters)
    styles: dict[str, list[Overload]] = {}
    for form, signature in enumerate(plan_signatures(context, function, site.owner, rule)):
        arguments, result = with_returned_lengths(context, function, signature, plain_result)
        lifetimes = plan_lifetimes(context, function, site.owner, arguments, result, rule)
        body = _Body(function, site, result, _numbered(lifetimes.arguments), unlocked)
        for style, statements, slots in body.styles():
            identifier = context.identifiers.unique(
                f"call {origin.qualified.partition('operator')[0]}{name * ('operator' in origin.name)}",
                f"{site.owner and site.owner.bare} {origin.declaration} {name}{rewritten} {form} {style}",
            )
            needs = (*site.needs, *result.needs, *(need for argument in arguments for need in argument.needs))
            own_flags = flags | {"no_gaps": style == "by count", "implicit": _converts(function, site.owner, slots)}
            overload = Overload(
                thunk=thunk(identifier, origin.declaration, statements, needs),
                receiver=receiver and replace(receiver, flags=receiver.flags | lifetimes.receiver_flags),
                parameters=slots,
                result_hint=body.hint,
                flags=frozenset(flag for flag, on in own_flags.items() if on),
                makes=site.makes or (result.makes if body.in_place else ""),
                doc=function.doc,
                ownership=lifetimes.sentences,
                precedence=function.ref_qualifier == "&&",
            )
            styles.setdefault(style, []).append(overload)
    most = max(map(len, styles.values()), default=0)
    if not most:
        raise Unbindable(Reason.UNSUPPORTED_TYPE, "a parameter that Python cannot pass stands before one that it must")
    variants = tuple(tuple(overloads) for overloads in styles.values() if len(overloads) == most)
    return Candidate(name, variants, origin, Purpose.CONSTRUCT if function.role is Role.CONSTRUCTOR else Purpose.CALL)


def _converts(function: Function, owner: Type | None, slots: Sequence[Slot]) -> bool:
    if function.role is not Role.CONSTRUCTOR or function.explicit or not slots:
        return False
    return all(slot.optional for slot in slots[1:]) and function.parameters[0].type.referent.plain != owner


def _refuse_hopeless(function: Function) -> None:
    if function.is_template:
        raise Unbindable(Reason.TEMPLATE, "it is a template")
    if function.undefined and not function.virtual:
        is_own = function.undefined.rpartition("::")[2] == function.name
        raise Unbindable(
            Reason.UNDEFINED,
            "no library defines it" if is_own else f"it uses {function.undefined}, which no library defines",
        )
    if function.variadic:
        raise Unbindable(Reason.VARIADIC, "it takes any number of arguments of any type")


def _numbered(arguments: Sequence[Argument]) -> list[Argument]:
    """Puts each slot's bs::Value and each local variable in its place."""
    values, position = [], 0
    for argument in arguments:
        position += argument.slot is not None
        values.append(f"a[{position}]")

    def numbered(index: int, argument: Argument) -> Argument:
        def fill(code: str) -> str:
            code = code.replace("$", values[index]).replace("@", local_of(index))
            return re.sub("\0(\\d+)\0", lambda found: values[int(found[1])], code) if "\0" in code else code

        output = argument.output and replace(argument.output, expression=fill(argument.output.expression))
        return replace(
            argument,
            expression=fill(argument.expression),
            setup=tuple(map(fill, argument.setup)),
            output=output,
            value=values[index],
        )

    return [numbered(index, argument) for index, argument in enumerate(arguments)]


@dataclass(frozen=True)
class _Body:
    """The statements of a thunk."""

    function: Function
    site: Site
    result: Result
    arguments: list[Argument]
    unlocked: bool

    @property
    def _outputs(self) -> list[Argument]:
        return (
            []
            if self.site.construct or self.site.returns_receiver
            else [argument for argument in self.arguments if argument.output]
        )

    @property
    def in_place(self) -> bool:
        return bool(self.result.in_place) and not self._outputs

    @property
    def hint(self) -> str:
        hints = [self.result.hint] * bool(self.result.expression) + [a.output.hint for a in self._outputs if a.output]
        return f"tuple[{', '.join(hints)}]" if len(hints) > 1 else "".join(hints) or self.result.hint

    def styles(self) -> Iterator[tuple[str, list[str], tuple[Slot, ...]]]:
        """The ways to leave arguments to their defaults, the most capable first."""
        arguments = self.arguments
        start = [*self._warning(), *self.site.prologue, *(line for argument in arguments for line in argument.setup)]
        slots = tuple(argument.slot for argument in arguments if argument.slot)
        defaulted = [index for index, argument in enumerate(arguments) if _is_defaulted(argument)]
        if all(arguments[index].parameter.default for index in defaulted):
            yield "by value", [*start, *self._call([_or_default(argument) for argument in arguments])], slots
        if not defaulted:
            return
        # C++ fills in the defaults itself, so each number of arguments has its own call.
        count = next((index for index in defaulted if not arguments[index].expression), len(arguments))
        if any(not _is_defaulted(argument) for argument in arguments[count:]):
            return
        expressions = [argument.expression for argument in arguments[:count]]
        first = next((index + 1 for index in reversed(range(count)) if index not in defaulted), 0)
        shorter = [
            f"if (!{arguments[n].value}.source) {{ {' '.join(self._call(expressions[:n]))} }}"
            for n in range(first, count)
        ]
        yield "by count", [*start, *shorter, *self._call(expressions)], _required_before(arguments[:count], first)
        yield "in full", [*start, *self._call(expressions)], _required_before(arguments[:count], count)

    def _warning(self) -> list[str]:
        if self.function.deprecated is None:
            return []
        message = f"{self.function.qualified} is deprecated: {self.function.deprecated}".removesuffix(": ")
        return [f"bs::warn_deprecated({cpp_string(message)});"]

    def _call(self, expressions: list[str]) -> list[str]:
        if self.site.construct:
            return self.site.construct(", ".join(expressions))
        call = self._unlocked(expressions) if self.unlocked else self._spelled(expressions)
        if self.site.returns_receiver:
            return [f"{call};", "return bs::give_again(a[0].source);"]
        if self.in_place:
            return [self.result.in_place.replace("$", call), "return nullptr;"]
        given = self.result.expression.replace("$", call)
        outputs = [argument.output.expression for argument in self._outputs if argument.output]
        if not given:
            return [f"{call};", f"return {_all(outputs)};"]
        return (
            [f"bs::Object *result = {given};", f"return {_all(['result', *outputs])};"]
            if outputs
            else [f"return {given};"]
        )

    def _spelled(self, expressions: Sequence[str]) -> str:
        function, owner = self.function, self.site.owner
        pointer = f"static_cast<{owner.with_const(function.const).spelling} *>(a[0].pointer)" if owner else ""
        if self.site.spell:
            return self.site.spell(f"(*{pointer})", expressions)
        call = f"{function.callee}({', '.join(expressions)})"
        if function.role not in (Role.METHOD, Role.CONVERSION):
            return call
        if function.ref_qualifier == "&&" and owner:
            return f"static_cast<{owner.with_const(function.const).spelling} &&>(*{pointer}).{call}"
        return f"{pointer}->{call}"

    def _unlocked(self, expressions: Sequence[str]) -> str:
        """The arguments are converted first, and the result afterwards, with the GIL."""
        types = [
            p.type if p.type.is_reference else p.type.rvalue_reference()
            for p in self.function.parameters[: len(expressions)]
        ]
        declared = ", ".join(f"{type_.spelling}p{index}" for index, type_ in enumerate(types))
        call = self._spelled([f"static_cast<{type_.spelling}>(p{index})" for index, type_ in enumerate(types)])
        return (
            f"[&]({declared}) -> decltype(auto) {{ bs::Unlocked unlocked; return {call}; }}({', '.join(expressions)})"
        )


def _all(objects: list[str]) -> str:
    return f"bs::give_all({', '.join(objects)})" if len(objects) > 1 else "".join(objects) or "bs::give_none()"


def _is_defaulted(argument: Argument) -> bool:
    return not argument.expression or bool(argument.slot and "has_default" in argument.slot.flags)


def _or_default(argument: Argument) -> str:
    if not _is_defaulted(argument):
        return argument.expression
    type_, text = argument.parameter.type, argument.parameter.default
    is_simple = not type_.is_reference and type_.kind is not Kind.RECORD and not text.startswith("{")
    default = f"static_cast<{type_.bare}>({text})" if is_simple else f"bs::implicitly<{type_.spelling}>({text})"
    if not argument.expression:
        return default
    given = argument.expression if is_simple else f"bs::implicitly<{type_.spelling}>({argument.expression})"
    return f"{argument.value}.source ? {given} : {default}"


def _required_before(arguments: Sequence[Argument], first_optional: int) -> tuple[Slot, ...]:
    """Nothing optional may stand before a slot that is required."""
    last = max(
        (i for i, a in enumerate(arguments[:first_optional]) if a.slot and "has_default" in a.slot.flags), default=-1
    )
    return tuple(
        replace(argument.slot, flags=argument.slot.flags - {"has_default", "output"})
        if index <= last
        else argument.slot
        for index, argument in enumerate(arguments)
        if argument.slot
    )
