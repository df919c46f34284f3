"""Asks the compiler about types, calls and macros, a line of C++ for each."""

import re
from collections.abc import Callable, Iterator, Sequence

from bindsmith.frontend.functions import DeclarationReader
from bindsmith.frontend.headers import Headers
from bindsmith.frontend.libclang import FUNCTIONS, Cursor, CursorKind, descendants, errors_of, kind_of
from bindsmith.frontend.parser import QUESTION_FILE, Parser
from bindsmith.frontend.probes import blamed_line
from bindsmith.frontend.types import TypeReader
from bindsmith.model.declarations import Function, Variable
from bindsmith.model.types import NUMBERS, Kind, Type

_HEAD = "namespace bindsmith { template <class T> T &&declval(); }\n"
_ANSWER = re.compile(r"bindsmith_answer_(\d+)")
_USES = frozenset({CursorKind.CALL_EXPR, CursorKind.DECL_REF_EXPR})
_GUARD = re.compile(r"_(?:H|HH|HPP|HXX|INCLUDED)_*$|^_")


def ask(parser: Parser, lines: Sequence[str], *, suggest: bool = False) -> list[Cursor | str]:
    """Each line declares `$`. Gives that declaration, or the error that the line causes."""
    if not lines:
        return []
    numbered = (line.replace("$", f"bindsmith_answer_{index}") for index, line in enumerate(lines))
    unit = parser.parse(_HEAD + "\n".join(line.replace("\n", " ") for line in numbered), suggest=suggest)
    answers: list[Cursor | str] = ["it is not valid C++"] * len(lines)
    for cursor in unit.cursor.get_children():
        if found := _ANSWER.fullmatch(cursor.spelling):
            answers[int(found[1])] = cursor
    for error in reversed(errors_of(unit)):
        if 0 <= (index := blamed_line(error, QUESTION_FILE) - 2) < len(lines):
            answers[index] = error.text
    return answers


def is_balanced(code: str) -> bool:
    """Whether an error in it stays on its own line."""
    code = re.sub(r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])+\'', "", code)
    paired = all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
    return paired and not re.search(r"""[;#$"\\]|//|/\*""", code)


def resolve_types(
    parser: Parser, types: TypeReader, spellings: Sequence[str], *, suggest: bool = False
) -> list[Type | str]:
    lines = [f"using $ = {spelling if is_balanced(spelling) else ''};" for spelling in spellings]
    answers = ask(parser, lines, suggest=suggest)
    if suggest:
        answers = [_with_suggestion(parser, *asked) for asked in zip(spellings, answers, strict=True)]
    return [answer if isinstance(answer, str) else types.read(answer.type) for answer in answers]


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


def resolve_functions(parser: Parser, reader: DeclarationReader, expressions: Sequence[str]) -> list[Function | str]:
    def function_in(answer: Cursor) -> Function | str:
        for use in descendants(answer, _USES):
            used = use.referenced
            if used is not None and kind_of(used) in FUNCTIONS and used.spelling != "declval":
                if kind_of(used) is not CursorKind.DESTRUCTOR:
                    return reader.function(used, hidden_friend=used.spelling.startswith("operator"))
        return "it is not a function"

    lines = [f"using $ = decltype({expression if is_balanced(expression) else ''});" for expression in expressions]
    return [answer if isinstance(answer, str) else function_in(answer) for answer in ask(parser, lines)]


def value_macros(
    parser: Parser, types: TypeReader, headers: Headers, wanted: Callable[[tuple[str, ...]], bool]
) -> Iterator[Variable]:
    """The macros that stand for a constant number or string."""
    found = {
        name: (header, line)
        for name, takes_arguments, body, header, line in headers.macros()
        if wanted((name,))
        and body
        and not takes_arguments
        and is_balanced(body)
        and "{" not in body
        and not _GUARD.search(name)
    }
    # The macro is expanded inside a body, where whatever it turns out to be cannot spoil the next line.
    lines = [f"void $() {{ constexpr auto value = ({name}); }}" for name in found]
    for (name, (header, line)), answer in zip(found.items(), ask(parser, lines), strict=True):
        for value in [] if isinstance(answer, str) else descendants(answer, frozenset({CursorKind.VAR_DECL}))[:1]:
            type_ = types.read(value.type)
            if type_.kind in NUMBERS | {Kind.ENUM} or type_.points_to(Kind.CHAR):
                yield Variable(
                    name=name,
                    header=header,
                    line=line,
                    type=type_,
                    expression=f"({name})",
                    is_macro=True,
                )
