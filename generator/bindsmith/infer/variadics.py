"""Infers what a function does with the arguments of its `...`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bindsmith.errors import UserError
from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import CHAR, STRING
from bindsmith.infer.contract import BY_RULE, RECEIVER, Call, Evidence, FormatCheck, Rest, Source
from bindsmith.infer.function_pointers import sets_up
from bindsmith.infer.handles import handle_in, untyped_handles
from bindsmith.infer.options import reads_of
from bindsmith.infer.rules import Rules
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.bodies import GLOBAL
from bindsmith.model.declarations import Function, Parameter, Role
from bindsmith.model.types import VA_LIST, Kind, Type
from bindsmith.preset.schema import Rule
from bindsmith.preset.signatures import split_list

_FORMATS = frozenset({"fmt", "format", "message", "msg"})
_CONFIGURES = re.compile("config|ctl|opt")
_BY_ATTRIBUTE = Evidence(Source.TYPE, "the `format` attribute")
_BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_PLACE = Evidence(Source.NAME, "its name and place")


def is_like_scanf(function: Function, rule: Rule) -> bool:
    return rule.format is None and "scanf" in letters_of(function.name)


def with_rest_for_va_list(function: Function) -> Function:
    """Python has no `va_list`, so it passes the values instead."""
    if function.variadic or not function.parameters or function.parameters[-1].type != VA_LIST:
        return function
    return replace(function, parameters=function.parameters[:-1], variadic=True, has_va_list=True)


def rest_of(facts: Facts, rules: Rules, call: Call) -> Rest | None:
    function, rule = call.function, call.rule
    texts = [index for index, each in enumerate(function.parameters) if function.variadic and _is_text(each.type)]
    ruled = sorted(rules.parameters(function, rule.format or ()).intersection(texts))
    if rule.format is not None:
        rules.note(function, "format", bool(ruled) or (function.variadic and not rule.format))
    if not function.variadic:
        return None
    rest = _keeping(facts, rules, call)
    if rule.format is not None:
        return replace(rest, format=ruled[-1], check=FormatCheck.EXTENDED, evidence=BY_RULE) if ruled else rest
    if function.printf_format in texts:
        return replace(rest, format=function.printf_format, check=FormatCheck.STANDARD, evidence=_BY_ATTRIBUTE)
    ends_with_text = len(function.parameters) - 1 in texts
    if ends_with_text and "printf" in letters_of(function.name):
        return replace(rest, format=texts[-1], check=FormatCheck.EXTENDED, evidence=_BY_FUNCTION_NAME)
    reads, why = reads_of(facts, function)
    rest = replace(rest, reads=reads, why_read=why)
    if not ends_with_text or function.has_sentinel:
        return rest
    words = words_of(function.parameters[-1].name)
    is_format = not words or not _FORMATS.isdisjoint(words)
    return replace(rest, format=texts[-1], check=FormatCheck.POSSIBLE, evidence=_BY_PLACE) if is_format else rest


def forms_of(facts: Facts, rules: Rules, function: Function) -> Iterator[tuple[Function, Rule]]:
    """Itself, and with the parameters that a rule lists in place of `...`. If each has a condition, only those."""
    rule = rules.of(function)
    if rule.variadic:
        rules.note(function, "variadic", function.variadic)
    conditions = rule.variadic if function.variadic and isinstance(rule.variadic, dict) else {}
    if not conditions:
        yield function, rule
    for written in rule.variadic if function.variadic else ():
        added = []
        for type_ in facts.compiler.resolve_types(split_list(written) if written != "void" else []):
            if isinstance(type_, str):
                raise UserError(f"`{written}`: {type_}", where=rules.where(function), fix="list types under `variadic`")
            added.append(Parameter("", type_))
        needs = [each for each in (rule.requires, conditions.get(written)) if each]
        requires = " && ".join(f"({each})" for each in needs) if len(needs) > 1 else next(iter(needs), None)
        typed = replace(function, parameters=(*function.parameters, *added), variadic=False)
        yield typed, rule.model_copy(update={"requires": requires})


def _is_text(type_: Type) -> bool:
    return type_.referent.plain in (CHAR.with_const(True).pointer(), STRING)


def _keeping(facts: Facts, rules: Rules, call: Call) -> Rest:
    function = call.function
    if call.rule.keeps is not None or function.const:
        return Rest(None)
    first = function.parameters[0].type if function.parameters else None
    is_class = first and first.points_to(Kind.RECORD) and handle_in(facts, first)
    if function.role is Role.METHOD or is_class or 0 in untyped_handles(facts, rules, function):
        return Rest(RECEIVER if function.role is Role.METHOD else 0, keeps_objects=True)
    has_handle = bool(first and first.bare == "void *")
    return Rest(GLOBAL, has_handle or sets_up(function) or bool(_CONFIGURES.search(letters_of(function.name))))
