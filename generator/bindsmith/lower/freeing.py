"""The C++ that calls a library's function to free something."""

from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind, Type


def freeing(function: Function | str, pointer: str) -> str:
    """`pointer` is a variable, whose address goes to a function that takes a `T **` and clears it."""
    if isinstance(function, str) and "(" in function:
        return f"[](auto *self) {{ {function}; }}({pointer})"
    if isinstance(function, str) or not function.parameters:
        return f"(void){function if isinstance(function, str) else function.callee}((void *){pointer})"
    taken = function.parameters[0].type
    is_indirect = taken.points_to(Kind.POINTER) and not taken.target.points_to(Kind.CHAR)
    return f"(void){function.callee}(({taken.bare}){'&' if is_indirect else ''}{pointer})"


def free_function(function: Function | str, pointer: Type) -> str:
    """A bs::Free."""
    return f"[](void *object) {{ auto *handle = static_cast<{pointer.bare}>(object); {freeing(function, 'handle')}; }}"
