"""Turns a header's comment into a docstring."""

import inspect
import re
from functools import lru_cache

# A command starts a word; a backslash inside one is text. Looking behind last makes the search far quicker.
_START = r"[\\@](?<![^\s(].)"
# A line comment or a block comment, and the text inside. A marker in that text, as in `src/*.cpp`, is text.
_COMMENT = re.compile(r"[ \t]*//[/!]*<?(.*)|/\*[*!]*<?((?s:.*?))\*+/")
_STARS = re.compile(r"^[ \t]*\*+(?=\s|$)", re.MULTILINE)
_PAIRED_TAG = re.compile(
    r"<(a|b|i|em|strong|tt|code|pre|summary|remarks)(?:\s[^<>]*)?>((?:(?!<\1\b).)*?)</\1\s*>", re.DOTALL
)
_MARKUP = (
    (rf"{_START}(?:name|addtogroup|defgroup|ingroup|file|class|struct|fn|def|enum|typedef|anchor)\b.*$", ""),
    (rf"{_START}[{{}}]", ""),
    (r"^[ \t]*(?:NOLINT\w*(?:\(.*\))?|clang-format o(?:n|ff))[ \t]*$\n?", ""),
    (rf"{_START}(?:brief|short|details|c|p|a|b|e|em|ref|link)[ \t]+", ""),
    (rf"{_START}(?:(?:end)?(?:code|verbatim|internal)|endlink)\b(?:\{{[.\w]*\}})?", ""),
    (rf"{_START}t?param(?:\s*\[[a-z, ]+\])?\s+(\w+)[ \t]*", r"\1: "),
    (rf"{_START}(?:returns?|retval|result)\b:?", "Returns:"),
    (rf"{_START}(?:throws?|exception)\b:?", "Throws:"),
    (rf"{_START}(?:sa|see)\b:?", "See:"),
    (rf"{_START}li\b", "-"),
    (r"%(?<![^\s(]%)(?=[A-Za-z]{3})", ""),  # Doxygen's mark for a word that is not a link
    (r"</?(?:p|br|ul|ol|li)\s*/?>", ""),
    (r"^[ \t]*[-=*/_#~]{4,}[ \t]*$", ""),
    (r"\A\s*[-=*#~]{3,} .* [-=*#~]{3,}[ \t]*$", ""),  # the title of a part of the file
    (r"[ \t]+$|[\x00-\x08\x0b-\x1f]", ""),
    (r"\n{3,}", "\n\n"),
)
_HEADING = re.compile(rf"{_START}(note|warning|attention|remarks?|since|deprecated|pre|post|todo)\b:?")
_STEPS = [(re.compile(pattern, re.MULTILINE), replacement) for pattern, replacement in _MARKUP]


@lru_cache(maxsize=4096)  # every instantiation of a template has the same comments
def clean(comment: str) -> str:
    if not comment:
        return ""
    text = _COMMENT.sub(lambda found: found[1] or _STARS.sub("", found[2] or ""), comment.replace("\r", ""))
    text = _HEADING.sub(lambda found: f"{found[1].capitalize()}:", text)
    while _PAIRED_TAG.search(text):  # one alone, as in `a<b>c`, is text
        text = _PAIRED_TAG.sub(r"\2", text)
    for pattern, replacement in _STEPS:
        text = pattern.sub(replacement, text)
    return inspect.cleandoc(text).strip()
