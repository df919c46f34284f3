"""What a signature's name and shape say of whether an unseen body holds on to an argument."""

from bindsmith.infer.contract import Array, Evidence, Keeper, Source
from bindsmith.infer.exposure import Exposed
from bindsmith.infer.setting import Setting
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind

_REGISTERS = frozenset({"add", "attach", "install", "register"})
_INSTALLS = _REGISTERS | {"set"}
_READS_TEXT = frozenset(words_of("contains erase eval exec execute find has print puts remove send write"))
_COPIES_IN = frozenset({"append", "assign", "fill", "push", "refill", "reset", "resize"})
BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_GLOBAL = Evidence(Source.TYPE, "the library's global state")


def _has_word(function: Function, words: frozenset[str]) -> bool:
    found = words.intersection(words_of(function.name))
    return bool(found) and not (found == {"add"} and _is_arithmetic(function))


def _is_arithmetic(function: Function) -> bool:
    """It makes a new value of the class that it reads."""
    read = (each.type.target.plain for each in function.parameters if each.type.is_reference and each.type.target.const)
    return function.result.kind is Kind.RECORD and function.result.plain in read


def registers(function: Function) -> bool:
    """It may hold on to every argument that it is ever given."""
    return _has_word(function, _REGISTERS)


def installs(function: Function) -> bool:
    """Or to the latest."""
    return _has_word(function, _INSTALLS)


def may_collect_texts(setting: Setting) -> bool:
    """Not so `set_name(name)`, whose call replaces what the last one stored, or what only reads its text."""
    words = words_of(setting.function.name)
    is_alone = len(setting.arguments) == 1 + (setting.keeper is Keeper.FIRST_ARGUMENT)
    return not (is_alone and "set" in words) and _READS_TEXT.isdisjoint(words)


def stores_a_value(function: Function) -> bool:
    return not _COPIES_IN.isdisjoint(words_of(function.name))


def is_command(setting: Setting) -> bool:
    """It gives no answer but a status, so it is called for what it changes."""
    result = setting.function.result
    is_fluent = result.is_reference and result.target.plain == setting.call.owner
    return result.kind in (Kind.VOID, Kind.BOOL, Kind.ENUM) or is_fluent or installs(setting.function)


def why_in_a_global(setting: Setting, argument: Exposed, *, is_object: bool) -> Evidence | None:
    """An object that the module keeps is not destroyed when Python drops it, so that takes some sign."""
    if is_object and _is_named_as_method(setting.function, argument):
        return None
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


def _is_named_as_method(function: Function, argument: Exposed) -> bool:
    """`stream_set_binary(stream *)` changes its argument, where `set_stream` would store it."""
    own = words_of(argument.value.tag.name) if argument.value.tag and argument.is_changed else ()
    own = tuple(word for word in own if word not in ("s", "t"))
    return bool(own) and words_of(function.name)[: len(own)] == own and _INSTALLS.isdisjoint(own)
