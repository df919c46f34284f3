"""What Python gets from a function's result."""

from dataclasses import dataclass, replace

from bindsmith.model.types import Kind, Type
from bindsmith.plan import smart_pointers
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Outgoing, Passing
from bindsmith.plan.fragments import ARGUMENTS, Fragment
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.schema import Rule


@dataclass(frozen=True)
class Result:
    hint: str = "None"
    expression: str = ""  # from the call, `$`, to a new reference; empty if there is nothing to return
    in_place: str = ""  # a statement that builds the result in the runtime's memory instead
    makes: str = ""  # then its class's row
    needs: tuple[Fragment, ...] = ()
    borrows: bool = False
    by_value: Type | None = None  # its class, if it is a new object or a smart pointer to one


def reference_result(context: Context, target: Type) -> Outgoing:
    """A `const T &` is copied where that is cheap and cannot surprise; any other reference is a view."""
    if not target.const:
        return context.convert.outgoing(target, Passing.LIVE)
    if context.convert.is_class(target):
        is_copied = context.abilities.of(context.registry.want(target).type).trivial
    else:
        is_copied = not (target.kind is Kind.RECORD and context.registry.is_named(target))
    return context.convert.outgoing(target, Passing.COPY if is_copied else Passing.READONLY)


def plan_result(context: Context, type_: Type, rule: Rule) -> Result:
    if type_.kind is Kind.VOID:
        return Result()
    if type_.kind is Kind.UNDEDUCED:
        raise Unbindable(Reason.ILL_FORMED, "its result type cannot be deduced")
    if context.convert.is_class(type_):
        return _new_object(context, type_.plain)
    found = _by_rule(context, type_, rule) if rule.returns in ("owned", "copy") else _by_default(context, type_)
    owned = type_.type_arguments[0].plain if smart_pointers.is_smart(type_) and found.borrows else None
    borrows = found.borrows and rule.returns != "static"
    return Result(found.hint, found.expression, needs=found.needs, borrows=borrows, by_value=owned)


def _by_default(context: Context, type_: Type) -> Outgoing:
    if type_.kind is Kind.LVALUE_REFERENCE:
        return reference_result(context, type_.target)
    if type_.is_reference and context.convert.is_class(type_.target) and not context.abilities.of(type_.target).movable:
        return reference_result(context, type_.target)
    found = context.convert.outgoing(type_.referent, Passing.TEMPORARY)
    if type_.const and type_.kind is Kind.RECORD:  # a const temporary cannot be moved from
        return replace(found, expression=found.of(f"{type_.bare}($)"))
    return found


def _by_rule(context: Context, type_: Type, rule: Rule) -> Outgoing:
    if not (type_.is_reference or type_.kind is Kind.POINTER):
        return _by_default(context, type_)
    if rule.returns == "owned" and type_.points_to(Kind.CHAR):
        return Outgoing("bs::give_allocated_string($)", "str | None", (ARGUMENTS,))
    if not context.convert.is_class(type_.target):
        return (
            context.convert.outgoing(type_.target, Passing.COPY) if type_.is_reference else _by_default(context, type_)
        )
    target = type_.target.plain
    bound, abilities = context.registry.want(target), context.abilities.of(target)
    if not (abilities.copyable if rule.returns == "copy" else abilities.destructible or abilities.counted):
        raise Unbindable(Reason.ILL_FORMED, f"`returns: {rule.returns}` does not fit {target.display}")
    address = f"const_cast<{target.bare} *>({'__builtin_addressof($)' if type_.is_reference else '$'})"
    give = "give_owned" if rule.returns == "owned" else "give_copy"
    hint = bound.hint if type_.is_reference else f"{bound.hint} | None"
    return Outgoing(
        f"bs::{give}(call, {bound.row}, {address})", hint, (bound.declaration,), context.storage.holds_pointers(target)
    )


def allocation(context: Context, type_: Type, construction: str) -> str:
    """An expression for a new object on the heap that carries one count, if its class has them."""
    counted = context.abilities.of(type_).counted
    if counted and counted.starts_at == 0:
        return f"[](auto *self) {{ {counted.retain}; return self; }}(new {construction})"
    return f"new {construction}"


def _new_object(context: Context, type_: Type) -> Result:
    bound, abilities = context.registry.want(type_), context.abilities.of(type_)
    if not context.compiler.layout(type_).complete:
        raise Unbindable(Reason.INCOMPLETE_TYPE, f"the headers do not define {type_.display}")
    if not abilities.destructible:
        raise Unbindable(Reason.ILL_FORMED, f"a {type_.display} cannot be destroyed")
    on_heap = f"bs::give_owned(call, {bound.row}, {allocation(context, type_, f'{type_.bare}($)')})"
    result = Result(
        bound.hint, on_heap, needs=(bound.declaration,), borrows=context.storage.holds_pointers(type_), by_value=type_
    )
    return (
        replace(result, in_place=f"::new (place) {type_.bare}($);", makes=bound.row)
        if abilities.made_in_place
        else result
    )
