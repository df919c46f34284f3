"""Reads the rule `fails`: which results are status codes, and where a failure's message comes from."""

import re
from functools import lru_cache

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_c_string
from bindsmith.infer.contract import BY_RULE, Call, Evidence, Failure, MessageCall, Source, Supplied
from bindsmith.infer.handles import handles_given, handles_of, own_words
from bindsmith.infer.rules import Rules, names_in_rules
from bindsmith.infer.vocabulary import is_out_pointer
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT
from bindsmith.model.declarations import Declaration, Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.preset.schema import Rule

_ONE_SUCCESS = re.compile(r"result(!=[-\w:]+)?")
_IS_NULL, _IS_ZERO = re.compile(r"result==(NULL|nullptr)"), re.compile(r"!result|result==(0|false)")
_COMPARES = frozenset(words_of("cmp compare ncmp strcmp stricmp strnicmp"))  # whose results are signed
ANSWERS = _COMPARES | frozenset(
    words_of("can contains count entrycount equal exists has is len length matches num size tell version")
)
_RETURNS = re.compile(r"[@\\]returns?\b(.*?)(?:\n\s*\n|\n\s*[@\\]|$)|\bReturns?\b([^.]*)", re.DOTALL)
_SAYS_MORE = re.compile(r"\b(?:number|count|index|length|size|true|positive)\b|(?<![-\w])1 (?:if|when|for)", re.I)
_SAYS_ZERO = re.compile(r"(?<![-\w])(?:0|zero)\b|success", re.IGNORECASE)
_COMMANDS = frozenset(
    words_of("add begin bind clear close commit create del delete destroy exec finalize flush free init open prepare")
    + words_of("put remove reset save set sync")
)
_NO_COMMANDS = ANSWERS | {"index", "name", "next", "step"}
_MESSAGE_FIELDS = ("message", "msg", "str", "text", "description")
_BY_CONDITION = Evidence(Source.RULE, "the rule's condition")


def failure_of(facts: Facts, rules: Rules, call: Call, freed: Type | None) -> Failure | None:
    """`freed` is the class of a handle that the call frees, and that no message can then come from."""
    function, rule = call.function, call.rule
    if function.role is Role.CONSTRUCTOR or not (rules.names_failures or rule.model_fields_set):
        return None
    by_type = _rule_of_result(facts, rules, function)
    is_own = rule.fails == "false" or rules.names_exactly(function, "fails")
    condition = rule.fails if is_own else by_type.fails or rule.fails
    is_meant = is_own or bool(by_type.fails)
    applies = bool(condition) and condition != "false" and _suits(facts, function.result, condition or "", is_meant)
    applies = applies and (is_meant or _COMPARES.isdisjoint(words_of(function.name)))
    rules.note(function, "fails", applies or condition == "false")
    for key in ("message", "status", "code"):
        rules.note(function, key, applies)
    if not (applies and condition):
        return None
    is_pointer = function.result.kind in (Kind.POINTER, Kind.VOID)
    messages = (_message(facts, rules, function, each, freed) for each in rule.message or by_type.message)
    status = by_type.status if rule.status is None else rule.status
    is_only_status, why = (status, BY_RULE) if status is not None else _is_only_status(function, condition)
    code = rule.code or by_type.code or ("0" if is_pointer else "result")
    return Failure(condition, code, tuple(filter(None, messages)), is_only_status, why)


def failure_to_close(rules: Rules, free: Function | str) -> str:
    """Other free functions repeat an earlier call's status, but `close` may be what writes the data."""
    if isinstance(free, str) or "close" not in words_of(free.name) or free.result.kind not in (Kind.INTEGER, Kind.ENUM):
        return ""
    words = set(re.findall(r"\w+", condition := rules.of(free).fails or ""))
    return condition if "result" in words and words.isdisjoint([*names_in_rules(free), "NULL", "nullptr"]) else ""


def _rule_of_result(facts: Facts, rules: Rules, function: Function) -> Rule:
    """That of its enum or typedef. A glob is meant for functions, although it may match their types too."""
    *scope, alias = function.result_alias.split("::")
    named: list[Declaration] = [Declaration(name=alias, scope=tuple(scope))] if alias else []
    named += [facts.compiler.name_of(function.result)] if function.result.kind is Kind.ENUM else []
    return next((rules.of(each) for each in named if rules.names_exactly(each, "fails")), Rule())


def _suits(facts: Facts, result: Type, condition: str, is_meant: bool) -> bool:
    """A glob passes over the functions whose results the condition is not written for."""
    squeezed, words = "".join(condition.split()), set(re.findall(r"\w+", condition))
    if "result" not in words:
        return result.kind is not Kind.RECORD and not result.is_reference
    if result.kind is Kind.POINTER:
        return bool(_IS_NULL.fullmatch(squeezed) or squeezed == "!result") or is_meant
    if _IS_NULL.fullmatch(squeezed) or result.kind not in (Kind.INTEGER, Kind.ENUM, Kind.BOOL):
        return False
    if result.kind is Kind.ENUM and not is_meant:
        return any(name in words for name, _ in facts.compiler.enumeration(result).enumerators)
    return is_meant or result.signed or bool(_IS_ZERO.fullmatch(squeezed))


def _is_only_status(function: Function, condition: str) -> tuple[bool, Evidence]:
    squeezed, result = "".join(condition.split()), function.result
    if result.kind is Kind.POINTER or "result" not in squeezed or "&&" in squeezed:
        return False, _BY_CONDITION
    if _ONE_SUCCESS.fullmatch(squeezed):
        return True, _BY_CONDITION
    if result.kind is Kind.INTEGER and result.size > 4:
        return False, Evidence(Source.TYPE, "its wide type")
    if not ANSWERS.isdisjoint(words_of(function.name)):
        return False, Evidence(Source.NAME, "the function's name")
    said = _RETURNS.search(function.doc)
    if (text := (said[1] or said[2] or "") if said else "") and (_SAYS_MORE.search(text) or _SAYS_ZERO.search(text)):
        return not _SAYS_MORE.search(text), Evidence(Source.NAME, "the function's comment")
    takes_path = any(is_c_string(each.type) for each in function.parameters)
    if (
        "open" in words_of(function.name)
        and takes_path
        and not any(is_out_pointer(p.type) for p in function.parameters)
    ):
        return False, Evidence(Source.NAME, "the function's name")  # it may give a descriptor
    return is_named_as_command(function), Evidence(Source.NAME, "the function's name")


def is_named_as_command(function: Function) -> bool:
    """Or it gives what it makes through an out-pointer."""
    first = function.parameters[0].type.inner if function.parameters else None
    words = own_words(function, first) if first else words_of(function.name)
    makes = any(is_out_pointer(each.type) for each in function.parameters)
    return _NO_COMMANDS.isdisjoint(words) and (makes or not _COMMANDS.isdisjoint(words))


def _message(
    facts: Facts, rules: Rules, function: Function, written: str, freed: Type | None
) -> MessageCall | str | None:
    """None if this call has nothing to give to the function that the rule names."""
    if written in names_in_rules(function):
        return f"*{written}"
    if not re.fullmatch(r"[\w:]+", written):
        return written
    if not (source := handles_of(facts, rules).named.get(written.removeprefix("::"))):
        return f"{written}(code)" if _takes_code(facts, written) else None
    made = {handle: place for place, handle in handles_given(facts, function) if place != RESULT}
    found = message_call(facts, source)
    if not found or freed in found.arguments:
        return None
    arguments = (made.get(each, each) if isinstance(each, Type) else each for each in found.arguments)
    return MessageCall(source, tuple(arguments), found.field)


@lru_cache(16)
def _takes_code(facts: Facts, name: str) -> bool:
    """Otherwise it is a parameter of some other function."""
    return name == "strerror" or isinstance(facts.compiler.resolve_types([f"decltype({name}(0))"])[0], Type)


def message_call(facts: Facts, source: Function) -> MessageCall | None:
    """None unless it takes only a handle, a code or a buffer, and gives text."""
    arguments: list[Supplied | int | Type] = []
    for parameter in source.parameters:
        type_ = parameter.type
        if type_.points_to(Kind.RECORD):
            arguments.append(type_.target.plain)
        elif type_.points_to(Kind.CHAR, Kind.INTEGER) and type_.target.size == 1 and not type_.target.const:
            arguments.append(Supplied.BUFFER)
        elif type_.kind in (Kind.INTEGER, Kind.ENUM):
            arguments.append(Supplied.BUFFER_SIZE if arguments[-1:] == [Supplied.BUFFER] else Supplied.CODE)
        else:
            return None
    result = source.result
    if result.points_to(Kind.RECORD):
        texts = [each.name for each in facts.compiler.layout(result.target).fields if each.type.points_to(Kind.CHAR)]
        field = next((name for name in texts if words_of(name)[-1:] and words_of(name)[-1] in _MESSAGE_FIELDS), "")
        return MessageCall(source, tuple(arguments), field) if field else None
    gives_text = Supplied.BUFFER in arguments or (result.points_to(Kind.CHAR, Kind.INTEGER) and result.target.size == 1)
    return MessageCall(source, tuple(arguments)) if gives_text else None
