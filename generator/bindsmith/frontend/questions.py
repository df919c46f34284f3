"""Asks the compiler about types, calls and macros, a line of C++ for each."""

import re
from collections.abc import Sequence

from bindsmith.frontend.functions import DeclarationReader
from bindsmith.frontend.libclang import FUNCTIONS, Cursor, CursorKind, descendants, errors_of, kind_of
from bindsmith.frontend.literals import without_literals
from bindsmith.frontend.origins import Finder, Origins
from bindsmith.frontend.parser import QUESTION_FILE, Parser
from bindsmith.frontend.probes import blamed_line
from bindsmith.frontend.signatures import with_parameter_names
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import Function
from bindsmith.model.types import Type

_HEAD = "namespace bindsmith { template <class T> T &&declval(); struct Unrelated {}; }"
_LAST = "int $;"  # shows that the parser got to the end
_ANSWER = re.compile(r"bindsmith_answer_(\d+)")
_USES = frozenset({CursorKind.CALL_EXPR, CursorKind.DECL_REF_EXPR})


def ask(parser: Parser, lines: Sequence[str], *, suggest: bool = False, head: str = _HEAD) -> list[Cursor | str]:
    """Each line declares `$`. Gives that declaration, or the error that the line causes. `head` is the line before."""
    if not lines:
        return []
    numbered = (line.replace("$", f"bindsmith_answer_{index}") for index, line in enumerate([*lines, _LAST]))
    unit = parser.parse_to_keep("\n".join([head, *(line.replace("\n", " ") for line in numbered)]), suggest=suggest)
    errors, order = errors_of(unit), parser.order.code
    parser.order.learn_from(errors)
    if parser.order.code != order:
        return ask(parser, lines, suggest=suggest, head=head)
    declared = {
        int(found[1]): each for each in unit.cursor.get_children() if (found := _ANSWER.fullmatch(each.spelling))
    }
    answers: list[Cursor | str] = [declared.get(index, "it is not valid C++") for index in range(len(lines))]
    for error in reversed(errors):
        if 0 <= (index := blamed_line(error, QUESTION_FILE) - 2) < len(lines):
            answers[index] = error.text
    reached = max(declared, default=0) + 1  # after a syntax error, clang may skip a brace and so lose all that follows
    return answers[:reached] + ask(parser, lines[reached:], suggest=suggest, head=head)


def defined_macros(parser: Parser, names: Sequence[str]) -> list[str]:
    """Those of the names that are macros after the headers."""
    tests = (f"#ifdef {name}\nint bindsmith_answer_{index};\n#endif\n" for index, name in enumerate(names))
    answers = parser.parse("".join(tests)).cursor.get_children() if names else ()
    return [names[int(found[1])] for answer in answers if (found := _ANSWER.fullmatch(answer.spelling))]


def is_balanced(code: str) -> bool:
    """Whether an error in it stays on its own line."""
    code = without_literals(code)
    paired = all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
    return paired and not re.search(r"""[;#$"\\]|//|/\*""", code)


def resolve_types(
    parser: Parser, types: TypeReader, spellings: Sequence[str], *, suggest: bool = False
) -> list[Type | str]:
    lines = [f"using $ = {spelling if is_balanced(spelling) else ''};" for spelling in spellings]
    answers = ask(parser, lines, suggest=suggest)
    if suggest:
        answers = [_with_suggestion(parser, *asked) for asked in zip(spellings, answers, strict=True)]
    return [
        answer if isinstance(answer, str) else with_parameter_names(types.read(answer.type), answer)
        for answer in answers
    ]


def _with_suggestion(parser: Parser, spelling: str, answer: Cursor | str) -> Cursor | str:
    """Clang reads an unknown template argument as a value, and suggests only where it expects a type."""
    if not isinstance(answer, str) or "did you mean" in answer or not (unknown := re.search(r"'(\w+)'", answer)):
        return answer
    for name in re.findall(rf"[<,]\s*(?:const\s+)?((?:\w*::)*{unknown[1]})\b", spelling)[:1]:
        if isinstance(alone := ask(parser, [f"using $ = {name};"], suggest=True)[0], str) and "did you mean" in alone:
            return alone
    word = unknown[1]  # and to clang, two swapped letters are too far from a short name
    swaps = [word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1) if is_balanced(spelling)]
    tried = ask(parser, ["using $ = " + re.sub(rf"\b{word}\b", swap, spelling) + ";" for swap in swaps])
    meant = next((swap for swap, found in zip(swaps, tried, strict=True) if not isinstance(found, str)), None)
    return f"{answer}; did you mean '{meant}'?" if meant else answer


def called_in(answer: Cursor) -> Cursor | None:
    """The function that its outermost expression calls or names."""
    for use in descendants(answer, _USES):
        used = use.referenced
        if used is not None and kind_of(used) in FUNCTIONS and used.spelling != "declval":
            if kind_of(used) is not CursorKind.DESTRUCTOR:
                return used
    return None


def ask_for_calls(parser: Parser, origins: Origins, lines: Sequence[str]) -> list[Finder]:
    """Each finds the function that its line calls or names, or else says why there is none."""

    def called(answer: Cursor | str) -> Cursor | str:
        found = answer if isinstance(answer, str) else called_in(answer)
        return "it is not a function" if found is None else found

    return origins.finders(lambda: list(map(called, ask(parser, lines))))


def resolve_functions(parser: Parser, reader: DeclarationReader, expressions: Sequence[str]) -> list[Function | str]:
    def function(finder: Finder) -> Function | str:
        if isinstance(used := finder(), str):
            return used
        return reader.function(used, hidden_friend=used.spelling.startswith("operator"), finder=finder)

    lines = [f"using $ = decltype({expression if is_balanced(expression) else ''});" for expression in expressions]
    return list(map(function, ask_for_calls(parser, reader.cursors, lines)))
