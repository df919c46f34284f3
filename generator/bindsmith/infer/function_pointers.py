"""Gives their roles to a function's function pointers, and to the user data and release functions that go with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindsmith.infer.callbacks import is_named_as_user_data, is_sized, parameters_of
from bindsmith.infer.contract import BY_NAME, BY_TYPE, Callback, Release, Simple, Use, UserData
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Function, Parameter
from bindsmith.model.types import Kind, Type

_FREES = ("free", "destroy", "destructor", "dtor", "delete", "dispose")
_MAY_FREE = (*_FREES, "release", "cleanup", "notify")  # as may a handler of an event
_VISITS = frozenset(
    words_of("bsearch each enumerate exec foreach ftw iterate nftw qsort search sort traverse visit walk")
)
_LASTS = frozenset(
    words_of("add async attach begin configure create hook init initialize install new on open register set setup")
    + words_of("start use watch")
)
_HIDES = frozenset({"atexit", "exit", "sigaction", "signal"})


def callback_uses(parameters: Sequence[Parameter], handles: frozenset[int] = frozenset()) -> dict[int, Use]:
    """`handles` are the `void *` that cannot be user data."""
    pointers = [index for index, parameter in enumerate(parameters) if parameter.type.points_to(Kind.FUNCTION)]
    if not pointers:
        return {}
    contexts = [i for i, each in enumerate(parameters) if each.type.bare == "void *" and not is_sized(parameters, i)]
    contexts = [index for index in contexts if index not in handles]
    uses = {index: _pointer(parameters[index], Callback()) for index in pointers}
    uses |= {i: Use(parameters[i], Simple.ADDRESS, nullable=BY_NAME) for i in contexts if _is_optional(parameters[i])}
    for context, sharers in _sharers(parameters, pointers, contexts).items():
        release = next((index for index in sharers if _releases(parameters[index], index == context + 1)), None)
        callbacks = [index for index in sharers if index != release]
        if release is not None and not callbacks:
            if len(pointers) > 1 or not (release < context or is_named_as_user_data(parameters[context])):
                continue  # it frees something that the caller supplies
            callbacks, release = [release], None
        signatures = [parameters[index].type.target for index in callbacks]
        for index, place in zip(callbacks, _places(signatures, parameters[context]), strict=True):
            uses[index] = _pointer(parameters[index], Callback(context, place, release))
        uses[context] = Use(replace(parameters[context], has_default=False), UserData(tuple(callbacks), release))
        if release is not None:
            uses[release] = Use(replace(parameters[release], has_default=False), Release(context), BY_NAME, BY_TYPE)
    return uses


def with_optional_user_data(parameters: Sequence[Parameter]) -> Iterator[Parameter]:
    """For a call through a function pointer."""
    for index, each in enumerate(parameters):
        is_context = each.type.bare == "void *" and not is_sized(parameters, index)
        yield replace(each, nullable=is_context and _is_optional(each))


def only_visits(function: Function) -> bool:
    """Whether it is named like one that is done with its callback when it returns."""
    return not (_VISITS.isdisjoint(words_of(function.name)) or sets_up(function))


def sets_up(function: Function) -> bool:
    return not _LASTS.isdisjoint(words_of(function.name))


def may_hide_address(function: Function) -> bool:
    """The kernel holds a signal's handler, and libc encrypts those for the exit, so no search would find them."""
    return not _HIDES.isdisjoint(words_of(function.name))


def _is_optional(context: Parameter) -> bool:
    """A closure needs no user data."""
    return not context.nonnull and (is_named_as_user_data(context) or not context.name)


def _pointer(parameter: Parameter, role: Callback) -> Use:
    return Use(parameter, role, nullable=None if parameter.nonnull else BY_TYPE)


def _sharers(parameters: Sequence[Parameter], pointers: list[int], contexts: list[int]) -> dict[int, list[int]]:
    """For each `void *`, the callbacks that the library hands it back to. Each has its own while there are enough."""
    found: dict[int, list[int]] = {}
    for index in pointers:
        fitting = [
            each for each in contexts if any(True for _ in _candidates(parameters[index].type.target, parameters[each]))
        ]
        if fitting:
            nearest = min(fitting, key=lambda each: (each in found, each < index, abs(each - index)))
            found.setdefault(nearest, []).append(index)
    return found


def _releases(pointer: Parameter, follows_user_data: bool) -> bool:
    signature = pointer.type.target
    if signature.target.kind is not Kind.VOID or [each.bare for each in signature.type_arguments] != ["void *"]:
        return False
    names = (letters_of(pointer.name), letters_of(signature.alias))
    return any(word in name for name in names for word in (_MAY_FREE if follows_user_data else _FREES))


def _candidates(signature: Type, context: Parameter) -> Iterator[int]:
    """The callback's parameters that could be its user data."""
    parameters = parameters_of(signature)
    for index, each in enumerate(parameters):
        if each.type.bare == "void *" and (each.name in ("", context.name) or not is_sized(parameters, index)):
            yield index


def _places(signatures: Sequence[Type], context: Parameter) -> Iterator[int]:
    """Where each gets its user data: by name; else where its fellows do; else last or, failing that, first."""
    candidates = [list(_candidates(signature, context)) for signature in signatures]
    is_first = any(found == [0] and len(s.arguments) > 1 for s, found in zip(signatures, candidates, strict=True))
    for signature, found in zip(signatures, candidates, strict=True):
        parameters = parameters_of(signature)
        named = [index for index in found if context.name and parameters[index].name == context.name]
        found = named or [index for index in found if is_named_as_user_data(parameters[index])] or found
        yield found[-1] if found[-1] == len(parameters) - 1 and not is_first else found[0]
