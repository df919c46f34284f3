"""Guesses the lines that a C library's preset needs, for `init` to write as comments."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_byte, is_c_string
from bindsmith.infer.contract import Supplied
from bindsmith.infer.handles import Handles, freed_class
from bindsmith.infer.rules import Rules
from bindsmith.infer.statuses import is_named_as_command, message_call
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Function, Variable
from bindsmith.model.types import Kind, Type

_SUCCESS = re.compile(r"(?:^|_)(?:OK|SUCCESS|NO_?ERROR)$", re.IGNORECASE)
_MESSAGE = re.compile(
    r"(?<!gai)strerror|errmsg|errstr|err(?:or)?(?:last|message|msg|string|text)|lasterror|status(?:to)?str"
)
_LENGTHS = ("bytes", "size", "len", "length")
_ALLOCATES = re.compile("dump|dup|escape|print", re.IGNORECASE)
_MAY_BE_NULL = re.compile(r"\b(?:(?:may|can) be|or|pass|if) `?NULL\b(?!-)|\boptional\b", re.IGNORECASE)
_PARAMETER = re.compile(r"[@\\]param(?:\[[\w, ]*\])?\s+(\w+)(.*?)(?=\n\s*[@\\]|\Z)", re.DOTALL)
_FEWEST_FOR_A_GLOB, _LETTERS_PER_ENTRY = 4, 160
_STATUSES = frozenset({"err", "errno", "error", "status"})
_NEGATIVE_ERROR = re.compile(r"(?:ERR|FAIL|FATAL|_E[A-Z]{3})\w*[\s=(]+-\s*[1-9]")
_SAYS_NEGATIVE = re.compile(r"negative|(?<![\w-])-1\b|< ?0\b")

_Rule = dict[str, str | list[str]]


@dataclass(frozen=True)
class Proposals:
    frees: list[str]
    rules: dict[str, _Rule]


def propose(facts: Facts, rules: Rules) -> Proposals:
    """Only functions outside any namespace count, as all of C's are."""
    functions = [each for each in facts.compiler.functions() if not (each.scope or each.undefined or each.deleted)]
    functions = [each for each in functions if each.name.isidentifier()]
    if not functions:
        return Proposals([], {})
    found: defaultdict[str, _Rule] = defaultdict(dict)
    for name, rule in (*_statuses(facts, functions), *_results(functions), *_nullable(functions)):
        found[name] |= rule
    return Proposals(_frees(facts, Handles(facts, rules), functions), dict(found))


def _entries(functions: Iterable[Function], rule: _Rule) -> Iterator[tuple[str, _Rule]]:
    """Each names as many as fit on a line."""
    names = list(dict.fromkeys(function.name for function in functions))
    for line in textwrap.wrap(" ".join(names), _LETTERS_PER_ENTRY, break_long_words=False):
        first, *others = line.split()
        starts = (first[: found.end()] for found in re.finditer("_", first))
        start = max((each for each in starts if all(name.startswith(each) for name in others)), default="")
        yield (f"{start}{{{','.join(name[len(start) :] for name in (first, *others))}}}" if others else first), rule


def _frees(facts: Facts, handles: Handles, functions: Sequence[Function]) -> list[str]:
    likely = [each.name for found in handles.likely_frees().values() for each in found if not each.scope]
    globs = Counter(re.sub(r"_.*_", "_*_", name) for name in likely)
    others = (each for each in functions if each.name not in likely and each.deprecated is None)
    made = handles.likely_frees().keys()
    unwanted = [each.name for each in others if freed_class(facts, each) in made]
    safe = [
        glob
        for glob, count in globs.items()
        if count >= _FEWEST_FOR_A_GLOB and not any(fnmatchcase(name, glob) for name in unwanted)
    ]
    return safe + [name for name in likely if not any(fnmatchcase(name, glob) for glob in safe)]


def _messages(facts: Facts, functions: Sequence[Function], status: Type | None) -> list[str]:
    """Those that know the handle or the last error say more than those that know only the code."""
    named = (each for each in functions if _MESSAGE.search(letters_of(each.name)) and each.deprecated is None)
    calls = [call for each in named if (call := message_call(facts, each))]
    enums = {call: {each.type for each in call.function.parameters if each.type.kind is Kind.ENUM} for call in calls}
    calls = [call for call in calls if enums[call] <= {status}]
    return [call.function.name for call in sorted(calls, key=lambda call: Supplied.CODE in call.arguments)][:4]


def _statuses(facts: Facts, functions: Sequence[Function]) -> Iterator[tuple[str, _Rule]]:
    compiler = facts.compiler

    def rule(condition: str, status: Type | None = None) -> _Rule:
        messages = _messages(facts, functions, status)
        return {"fails": condition, "message": messages} if messages else {"fails": condition}

    for enum, count in Counter(each.result for each in functions if each.result.kind is Kind.ENUM).items():
        values = dict(compiler.enumeration(enum).enumerators)
        if count > 1 and (success := next(filter(_SUCCESS.search, values), None)):
            has_negatives = min(values.values()) < 0 and not values[success]
            yield (
                compiler.name_of(enum).qualified,
                rule("result < 0" if has_negatives else f"result != {success}", enum),
            )
    aliases = Counter(each.result_alias for each in functions if each.result.kind is Kind.INTEGER)
    statuses = [name for name, count in aliases.items() if count > 1 and not _STATUSES.isdisjoint(words_of(name))]
    yield from ((name, rule("result != 0")) for name in statuses)
    plain = [each for each in functions if each.result.bare == "int" and each.result_alias not in statuses]
    if not plain:
        return
    constants = compiler.declarations(lambda name: len(name) == 1 and bool(_SUCCESS.search(name[0])))
    success = min((each.name for each in constants if isinstance(each, Variable)), key=len, default=None)
    commands = [each for each in plain if is_named_as_command(each)]
    if success and commands:
        yield from _entries(commands, rule(f"result != {success}"))
    elif not statuses and _has_negative_errors(facts, plain):
        prefix = Counter("".join(each.name.partition("_")[:2]) for each in plain).most_common(1)[0][0]
        yield (f"{prefix}*" if prefix.endswith("_") else "*"), rule("result < 0")
        yield from _entries((each for each in plain if each not in commands and _only_asks(each)), {"fails": "false"})


def _has_negative_errors(facts: Facts, functions: Sequence[Function]) -> bool:
    """By the comments, or by a constant. Other libraries fail with zero, or with a positive code."""
    is_said = sum(bool(_SAYS_NEGATIVE.search(each.doc)) for each in functions) * 10 > len(functions)
    return is_said or facts.compiler.has_text(_NEGATIVE_ERROR)


def _only_asks(function: Function) -> bool:
    """Its result is then a value, which may well be negative."""
    pointers = [each.type for each in function.parameters if each.type.kind is Kind.POINTER]
    return all(each.target.const for each in pointers) and not re.search("error|fail", function.doc, re.IGNORECASE)


def _results(functions: Sequence[Function]) -> Iterator[tuple[str, _Rule]]:
    """Text and bytes, their lengths, and what frees them."""
    takes_memory = (each for each in functions if [p.type.bare for p in each.parameters] == ["void *"])
    free = min((each.name for each in takes_memory if words_of(each.name)[-1:] == ("free",)), key=len, default=None)
    sizes = {each.name: each for each in functions if each.result.kind is Kind.INTEGER}
    allocating = []
    for function in functions:
        result, words = function.result, words_of(function.name)
        if result.kind is not Kind.POINTER or not (result.target.kind is Kind.VOID or is_byte(result.target)):
            continue
        fills = any(each.type.bare == "char *" for each in function.parameters)
        if (
            free
            and result.bare == "char *"
            and not fills
            and (free in function.doc or _ALLOCATES.search(function.name))
        ):
            allocating.append(function)
        if not result.target.const or is_c_string(result) or function.name[-1].isdigit():
            continue
        stem = re.sub(r"(?:blob|content|data|text)$", "", function.name, flags=re.IGNORECASE)
        siblings = (sizes.get(stem + ending) for word in _LENGTHS for ending in (word, word.title(), f"_{word}"))
        taken = [each.type for each in function.parameters]
        rule: _Rule = {"text": "return"} if not {"text", "string", "name"}.isdisjoint(words[-1:]) else {}
        if size := next((s for s in siblings if s and [each.type for each in s.parameters] == taken), None):
            rule["lengths"] = size.name
        if rule:
            yield function.name, rule
    if free and allocating:
        yield from _entries(allocating, {"freed_by": free})


def _nullable(functions: Sequence[Function]) -> Iterator[tuple[str, _Rule]]:
    """By what the comments say of each parameter."""
    alike: defaultdict[tuple[str, ...], list[Function]] = defaultdict(list)
    for function in functions:
        pointers = {
            each.name for each in function.parameters if each.type.points_to(Kind.RECORD) or is_c_string(each.type)
        }
        said = _PARAMETER.findall(function.doc)
        if names := tuple(name for name, text in said if name in pointers and _MAY_BE_NULL.search(text)):
            alike[names].append(function)
    return (entry for names, own in alike.items() for entry in _entries(own, {"nullable": list(names)}))
