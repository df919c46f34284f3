"""Which of a library's classes are exceptions, and what Python makes of them."""

from bindsmith.errors import UserError
from bindsmith.model.declarations import Access
from bindsmith.model.types import Kind, Type
from bindsmith.plan.context import Context
from bindsmith.plan.fragments import Fragment, include
from bindsmith.plan.hierarchy import ancestors
from bindsmith.plan.names import words_of

_BUILTIN_EXCEPTIONS = {
    "::std::out_of_range": "IndexError",
    "::std::invalid_argument": "ValueError",
    "::std::domain_error": "ValueError",
    "::std::length_error": "ValueError",
    "::std::range_error": "ValueError",
    "::std::overflow_error": "OverflowError",
    "::std::bad_alloc": "MemoryError",
    "::std::exception": "RuntimeError",
}
# A class with one of these names would otherwise escape an `except` clause that reads as if it caught it.
_NAMESAKES = frozenset({"IndexError", "KeyError", "NotImplementedError", "OverflowError", "TypeError", "ValueError"})
_MESSAGES = ("what", "message", "msg", "reason", "description")


def builtin_exception(context: Context, type_: Type) -> str:
    """The Python exception that it derives from; empty if it is not an exception."""
    family = list(ancestors(context.compiler, type_, public=True))
    names = [context.compiler.name_of(base).name for base in family]
    builtin = next((_BUILTIN_EXCEPTIONS[base.bare] for base in family if base.bare in _BUILTIN_EXCEPTIONS), "")
    is_thrown = any(name.lower().endswith("exception") or name in context.compiler.thrown_names() for name in names)
    if not (builtin or (is_thrown and context.compiler.layout(type_).complete)):
        return ""
    return next((name for name in names if name in _NAMESAKES), builtin or "RuntimeError")


def throwable(context: Context, type_: Type, builtin: str) -> Fragment:
    """Its bs::Throwable."""
    compiler, family = context.compiler, list(ancestors(context.compiler, type_, public=True))
    texts = {
        function.name: function.result
        for base in reversed(family)
        for function in compiler.members(base).functions
        if function.const and function.access is Access.PUBLIC and not function.parameters
        if function.virtual or not function.undefined
        if function.result.bare == "const char *" or function.result.referent.bare == "::std::string"
    }
    by_words = {"".join(words_of(name)).removeprefix("get"): name for name in texts}
    message = next((by_words[name] for name in _MESSAGES if name in by_words), "")
    for name in map(compiler.name_of, reversed(family)):
        if chosen := context.rules.of(name).message:
            if chosen not in texts:
                problem = f"{name.qualified} has no method `{chosen}() const` that returns text"
                raise UserError(problem, where=context.rules.where(name), fix="correct `message`")
            message = chosen
    values = {
        "type": type_.bare,
        "builtin": builtin,
        "message": message,
        "is_string": bool(message) and texts[message].kind is not Kind.POINTER,
        "copyable": context.abilities.of(type_).copyable,
    }
    needs = (include("bindsmith/exceptions.hpp"),)
    return Fragment(context.identifiers.of("throwable", type_), "cpp/throwable.cpp.j2", values, needs)
