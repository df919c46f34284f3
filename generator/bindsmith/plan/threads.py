"""Decides which calls release the GIL, so that a thread of the library can call Python meanwhile."""

from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.hierarchy import ancestors
from bindsmith.preset.schema import Rule

_THREADS = ("::std::thread", "::std::jthread", "::std::future<", "::std::shared_future<")


def owns_thread(context: Context, type_: Type) -> bool:
    if not context.compiler.uses_threads():
        return False
    fields = (field for base in ancestors(context.compiler, type_) for field in context.compiler.layout(base).fields)
    return any(part.bare.startswith(_THREADS) for field in fields for part in field.type.parts())


def _can_call_python(context: Context, type_: Type) -> bool:
    parts = list(type_.parts())
    return any(
        p.kind is Kind.FUNCTION or (context.convert.is_class(p) and context.compiler.traits(p).polymorphic)
        for p in parts
    )


def releases_gil(context: Context, function: Function, owner: Type | None, rule: Rule) -> bool:
    """Without a rule, only in a library that starts threads: a call that waits for one would never return."""
    if rule.release_gil is not None:
        return rule.release_gil
    if not context.compiler.uses_threads():
        return False
    return bool(owner and owns_thread(context, owner)) or any(
        _can_call_python(context, p.type) for p in function.parameters
    )
