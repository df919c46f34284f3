"""Conversions of unique_ptr, shared_ptr and weak_ptr."""

from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Reference
from bindsmith.plan.context import Context
from bindsmith.plan.conversion import Incoming, Outgoing, Passing
from bindsmith.plan.fragments import ARGUMENTS, Fragment, include
from bindsmith.plan.skips import Reason, Unbindable

UNIQUE, SHARED, WEAK = "std::unique_ptr", "std::shared_ptr", "std::weak_ptr"
SHARED_HEADER = include("bindsmith/shared.hpp")
_RANK = 42


def is_smart(type_: Type) -> bool:
    return type_.template in (UNIQUE, SHARED, WEAK)


def pointee_class(context: Context, type_: Type) -> Reference | None:
    target = type_.type_arguments[0].plain
    if context.convert.is_class(target):
        return context.registry.want(target)
    return context.registry.want(target, unnamed=True) if context.containers.changed(target) else None


def _deletes_plainly(unique: Type) -> bool:
    return unique.type_arguments[1].template == "std::default_delete"


def incoming(context: Context, type_: Type) -> Incoming:
    target = type_.type_arguments[0]
    if target.kind in (Kind.ARRAY, Kind.VOID) or (type_.template == UNIQUE and not _deletes_plainly(type_)):
        raise Unbindable(Reason.UNSUPPORTED_TYPE, f"Python cannot make a {type_.display}")
    if not (bound := pointee_class(context, type_)):
        if type_.template == WEAK:
            raise Unbindable(Reason.UNSUPPORTED_TYPE, f"nothing would own a {type_.display}")
        value = context.convert.incoming(target.plain)
        made = f"(bs::is_none($) ? {type_.bare}() : {type_.bare}(new {target.bare}({value.value_of('$')})))"
        return Incoming(value.row, made, value.hint, (*value.needs, ARGUMENTS), value.rank)
    needs: tuple[Fragment, ...]
    if type_.template == UNIQUE:
        expression, needs = f"{type_.bare}(static_cast<{target.bare} *>(bs::disown($, {bound.row})))", ()
    else:
        expression, needs = f"{type_.bare}(bs::shared<{target.bare}>($))", (SHARED_HEADER,)
    return Incoming(
        f"&{bound.row}", expression, bound.hint, (bound.declaration, *needs), _RANK + (type_.template != SHARED)
    )


def outgoing(context: Context, type_: Type, passing: Passing) -> Outgoing:
    target = type_.type_arguments[0]
    if target.kind in (Kind.ARRAY, Kind.VOID):
        raise Unbindable(Reason.UNKNOWN_LENGTH, f"a {type_.display} does not say what it holds")
    operand = "($).lock()" if type_.template == WEAK else "$"
    if not (bound := pointee_class(context, type_)):
        value = context.convert.outgoing(target, Passing.COPY)
        expression = f"bs::give_or_none({operand}, [&](auto &target) {{ return {value.of('target')}; }})"
        return Outgoing(expression, f"{value.hint} | None", (*value.needs, ARGUMENTS), value.borrows)
    hint, borrows = f"{bound.hint} | None", context.storage.holds_pointers(target)
    if type_.template == UNIQUE:
        if passing is not Passing.TEMPORARY:
            view = context.convert.outgoing(target.pointer(), passing)
            return Outgoing(view.of("($).get()"), hint, view.needs, borrows=True)
        if _deletes_plainly(type_):
            released = f"const_cast<{target.bare} *>(($).release())"
            return Outgoing(f"bs::give_owned(call, {bound.row}, {released})", hint, (bound.declaration,), borrows)
        operand = f"::std::shared_ptr<{target.spelling}>($)"  # which takes the deleter along
    return Outgoing(f"bs::give_shared(call, {bound.row}, {operand})", hint, (bound.declaration, SHARED_HEADER), borrows)
