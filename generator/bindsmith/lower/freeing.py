"""The C++ that calls a library's function to free something."""

from bindsmith.lower.literals import cpp_string
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind, Type


def freeing(function: Function | str, pointer: str) -> str:
    """`pointer` is a variable, whose address goes to a function that takes a `T **` and clears it."""
    if isinstance(function, str) and "(" in function:
        return f"[](auto *self) {{ {function}; }}({pointer})"
    if function == "free":  # whose header the library's may not include
        return f"__builtin_free((void *){pointer})"
    if isinstance(function, str) or not function.parameters:
        return f"(void){function if isinstance(function, str) else function.callee}((void *){pointer})"
    taken = function.parameters[0].type
    is_indirect = taken.points_to(Kind.POINTER) and not taken.target.points_to(Kind.CHAR)
    return f"(void){function.callee}(({taken.bare}){'&' if is_indirect else ''}{pointer})"


def free_function(function: Function | str, pointer: Type, fails: str = "") -> str:
    """A bs::Free. `fails` is a condition over its `result`."""
    statement = freeing(function, "handle")
    if fails and isinstance(function, Function):
        failure = f"bs::fail_to_free({cpp_string(function.name)}, result)"
        statement = f"if (auto result = {statement.removeprefix('(void)')}; {fails}) {failure}"
    return f"[](void *object) {{ auto *handle = static_cast<{pointer.bare}>(object); {statement}; }}"
