"""Recognises the one edit of a header that cannot change the code compiled from the rest: gaining a function.

Such an edit recompiles only the shard that gains the thunk. Whatever is in doubt recompiles them all.
"""

import re
from collections.abc import Iterable, Sequence

from bindsmith.output import Symbol

COMMENT_OR_LITERAL = re.compile(
    r"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.DOTALL
)
DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\r?\n|.)*)", re.MULTILINE)
FUNCTION = re.compile(r"[^;=,@`]*?\b(\w+)\s*@[^;=,@`]*(?:;|`\s*;?)\s*")  # once `@` is a (list) and "`" a {body}
WORD = re.compile(r"\w+")
MAX_PLACES = 16


def only_gained_functions(old: str, new: str, symbols: Sequence[Symbol], other_texts: Sequence[str]) -> bool:
    """`symbols` are the new text's declarations, and `other_texts` all else that is compiled with it."""
    before, after = re.findall(".*\n|.+", old), re.findall(".*\n|.+", new)
    count = len(after) - len(before)
    if count <= 0:
        return old == new
    latest = _common_length(before, after)
    earliest = max(len(before) - _common_length(before[::-1], after[::-1]), latest - MAX_PLACES)
    for start in range(latest, earliest - 1, -1):  # where lines repeat, the new ones could start at several places
        declared = {
            symbol.name.rpartition("::")[2]
            for symbol in symbols
            if symbol.kind in ("function", "method") and start < symbol.line <= start + count
        }
        above, added, below = (
            "".join(lines) for lines in (after[:start], after[start : start + count], before[start:])
        )
        outline = _outline(added)
        names = _function_names(outline)
        if names and names <= declared and _ends_between_declarations(above):
            return _goes_unnoticed(names, outline, below, [old, *other_texts])
    return False


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    return next((index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first))


def _code(text: str) -> str:
    return COMMENT_OR_LITERAL.sub(lambda match: " " if match[0].startswith("/") else "0", text)


def _outline(text: str) -> str:
    """The text with each (list), {body} and <arguments> made one character; nothing if it is not plain code."""
    code = _code(text)
    if re.search(r"""[#@`\\"']|/\*|\*/""", code):
        return ""
    for brackets, mark in ((r"\{[^{}]*\}", "`"), (r"\([^()]*\)", "@"), (r"<[^<>;`]*>", " ")):
        found = 1
        while found:
            code, found = re.subn(brackets, mark, code)
    return "" if re.search(r"[{}()]|\b(public|protected|private)\b", code) else code.strip()


def _function_names(outline: str) -> set[str]:
    """Nothing unless functions are all that it holds."""
    matches = list(FUNCTION.finditer(outline))
    return {match[1] for match in matches} if "".join(match[0] for match in matches) == outline else set()


def _ends_between_declarations(text: str) -> bool:
    code = re.sub(r"^[ \t]*#(?:\\\r?\n|.)*", "", _code(text), flags=re.MULTILINE).rstrip()
    return not text.rstrip("\r\n").endswith("\\") and re.search(r"(^|[;{}]|[^:]:)$", code[-2:]) is not None


def _goes_unnoticed(names: set[str], outline: str, below: str, texts: Sequence[str]) -> bool:
    """No overload set, template, vtable or line number that the old code depends on is any different."""
    mention = re.compile(rf"\b({'|'.join(names)}|source_location|__builtin_LINE)\b")
    if any(mention.search(text) for text in texts):
        return False
    macros = [match.groups() for text in texts for match in DEFINITION.finditer(text)]
    structural = _standing_for({"virtual", *(name for name, body in macros if re.search("[;{}]", body))}, macros)
    positional = _standing_for({"__LINE__", "__COUNTER__"}, macros)
    return structural.isdisjoint(WORD.findall(outline)) and positional.isdisjoint(WORD.findall(_code(below)))


def _standing_for(words: set[str], macros: Iterable[Sequence[str]]) -> set[str]:
    """The words, and every macro that can expand to one of them."""
    bodies = [(name, set(WORD.findall(body))) for name, body in macros]
    while more := {name for name, used in bodies if name not in words and not words.isdisjoint(used)}:
        words = words | more
    return words
