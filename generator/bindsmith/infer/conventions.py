"""What a signature's name and shape say of whether an unseen body holds on to an argument."""

import re

from bindsmith.facts.forms import FUNCTION
from bindsmith.infer.contract import Array, Callback, Evidence, Source
from bindsmith.infer.exposure import Exposed
from bindsmith.infer.setting import Setting
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Function
from bindsmith.model.types import SIZE, Kind

_REGISTERS = frozenset({"add", "attach", "install", "register"})
_INSTALLS = _REGISTERS | {"set"}
_MAY_QUEUE = _INSTALLS | {"append", "async", "enqueue", "insert", "push", "queue"}
_TRANSFER = re.compile(r"((?<!th)read|write|send|recv|receive|update)(all|bytes|data|some)?$")
BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_GLOBAL = Evidence(Source.TYPE, "the library's global state")
_BY_BYTE_COUNT = Evidence(Source.TYPE, "a result that may count the bytes transferred")


def _has_word(function: Function, words: frozenset[str]) -> bool:
    return not words.isdisjoint(words_of(function.name))


def registers(function: Function) -> bool:
    """It may hold on to every argument that it is ever given."""
    return _has_word(function, _REGISTERS)


def installs(function: Function) -> bool:
    """Or to the latest."""
    return _has_word(function, _INSTALLS)


def is_command(setting: Setting) -> bool:
    """It gives no answer but a status, so it is called for what it changes."""
    result = setting.function.result
    is_fluent = result.is_reference and result.target.plain == setting.call.owner
    return result.kind in (Kind.VOID, Kind.BOOL, Kind.ENUM) or is_fluent or installs(setting.function)


def why_it_streams(setting: Setting, argument: Exposed) -> Evidence | None:
    """Why the call is like `write`, which is given one buffer after another and is done with each."""
    role, result = argument.use.role, setting.function.result
    if setting.constructing or not (isinstance(role, Array) and (role.is_measured or role.lengths)):
        return None
    ends_later = any(isinstance(a.use.role, Callback) or a.value.template == FUNCTION for a in setting.arguments)
    if argument.borrows or ends_later or _has_word(setting.function, _MAY_QUEUE):
        return None
    if result.kind is Kind.INTEGER and result.size == SIZE.size:
        return _BY_BYTE_COUNT
    return BY_FUNCTION_NAME if _TRANSFER.search(letters_of(setting.function.name)) else None


def why_in_a_global(setting: Setting, argument: Exposed, *, is_object: bool) -> Evidence | None:
    """An object that the module keeps is not destroyed when Python drops it, so that takes some sign."""
    if installs(setting.function):
        return BY_FUNCTION_NAME
    if is_object:
        family = {(setting.function.scope, base) for base in setting.facts.types.ancestors(argument.value.plain)}
        has_global = len(setting.arguments) == 1 and family & setting.facts.compiler.global_targets()
        return _BY_GLOBAL if has_global else None
    if isinstance(argument.use.role, Array) and not argument.use.role.or_one:
        return None
    # As with `openlog`: it has nothing to change but the library's state.
    has_output = any(a.pointee and not a.pointee.const for a in setting.arguments)
    is_read = setting.function.result.kind is Kind.VOID and argument.type.kind is Kind.POINTER and not has_output
    return _BY_GLOBAL if is_read else None
