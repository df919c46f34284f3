"""Why a declaration is left out, and what would bind it."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from bindsmith.errors import UserError


class Reason(Enum):
    """Each value is the remedy."""

    SKIPPED_BY_PRESET = "remove it from `skip`"
    NEEDS_SKIPPED_TYPE = "remove the type from `skip`"
    NEEDS_UNBOUND_TYPE = "name the type under `instantiate`, `only` or `casters`"
    INCOMPLETE_TYPE = "add the header that defines the type to `headers`"
    UNSUPPORTED_TYPE = "wrap it in an inline function with other types, or bind it under `additions`"
    UNKNOWN_LENGTH = "wrap it in an inline function that takes a pointer with its count, or a container"
    TEMPLATE = "name its arguments under `instantiate`"
    INSTANTIATION_LIMIT = "name the instantiation under `instantiate`"
    UNDEFINED = "add what defines it to `libraries` or `sources`"
    VARIADIC = "wrap it in an inline function with fixed parameters"
    ILL_FORMED = "C++ cannot call it either with these types; wrap what you need in an inline function"
    AMBIGUOUS = "wrap it in an inline function with a name of its own"
    BINDING_REJECTED = "wrap it in an inline function with simpler types, or bind it under `additions`"
    NO_PYTHON_OPERATOR = "give it a `name` under `rules`"
    NO_COUNTERPART = "wrap the use that you need in an inline function, a constant or an alias"
    PROTECTED = "derive a C++ class that makes it public with a using-declaration"
    REPLACED_BY_PROTOCOL = "use the container's Python methods, or wrap it in an inline function"
    NOT_CONSTRUCTIBLE = "get the object from a function that returns one"
    NOT_COPYABLE = "if a copy of the class does no harm, list it under `copyable`"
    FLEETING_ITEMS = "if what its items point at outlives each step, give it the rule `returns: borrowed`"
    NAME_TAKEN = "give it another `name` under `rules`"
    BUG = "please report it, with the declaration"

    @property
    def code(self) -> str:
        return self.name.lower().replace("_", "-")


class Unbindable(Exception):
    """Raised anywhere below a declaration's planning; it becomes that declaration's skip."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason, self.detail = reason, detail


def as_skip(error: Exception) -> Unbindable:
    """Whatever goes wrong with one declaration costs only that one. A fault of the preset or the machine is raised."""
    if isinstance(error, UserError | OSError | MemoryError):
        raise error
    if isinstance(error, Unbindable):
        return error.with_traceback(None)
    place = traceback.extract_tb(error.__traceback__)[-1].name
    return Unbindable(Reason.BUG, f"a bug in bindsmith: {error!r} in `{place}`")


@contextmanager
def only_for_speed() -> Iterator[None]:
    """Around work that each declaration would otherwise do for itself, and be charged for if it failed."""
    try:
        yield
    except Exception as error:
        as_skip(error)
