"""Infers the types of the arguments in a `...` that has no format."""

import re
from itertools import zip_longest

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import BY_BODY, Evidence, Source
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind
from bindsmith.model.variadics import UNKNOWN, Constant, Order, Reads, Takes

_SCANS = frozenset({"scan", "unpack"})
_KEYS = re.compile("attr|column|field|key|opt|prop|tag")  # which values of any type follow
# By a part of the name of a constant that an option is made of. The first that fits counts.
_NAMED_TYPES = {
    "func|callback": Takes.FUNCTION,
    "list|blob|struct": Takes.ADDRESS,
    "string|point|ptr": Takes.POINTER,
    r"long|values|bool|off_t|socket|(?:^|_)u?int": Takes.INTEGER,
    "double": Takes.REAL,
}
_QUALIFIERS = re.compile(r"\b(?:const|struct|(?:unsigned|signed|long)(?= (?:char|int|long)\b))\b")
_INTEGER = re.compile(r"(?:\w+_)?u?int\d*(?:_t)?|long|unsigned|bool|boolean|s?size_t")
_BY_SENTINEL = Evidence(Source.NAME, "the `sentinel` attribute")
_BY_OPTIONS = Evidence(Source.NAME, "the option's definition")
_BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")


def reads_of(facts: Facts, function: Function) -> tuple[Reads, Evidence]:
    if (seen := facts.compiler.va_args(function)) != Reads():
        return seen, BY_BODY
    if options := _options(facts, function):
        return Reads(UNKNOWN, len(function.parameters) - 1, options), _BY_OPTIONS
    if function.has_sentinel and not any(_KEYS.search(each.name.lower()) for each in function.parameters):
        return Reads((Takes.POINTER,)), _BY_SENTINEL
    return Reads(UNKNOWN if _SCANS.isdisjoint(words_of(function.name)) else (Takes.POINTER,)), _BY_FUNCTION_NAME


def _options(facts: Facts, function: Function) -> dict[int, Order]:
    """A macro is one of the function's if its name starts with the function's."""
    kind = function.parameters[-1].type.kind if function.parameters else None
    if kind not in (Kind.ENUM, Kind.INTEGER):
        return {}
    found: dict[int, Order] = {}
    own, gives_out = letters_of(function.name), any(w.startswith(("get", "query")) for w in words_of(function.name))
    for constant in facts.compiler.constants_before_rest(function):
        if kind is Kind.ENUM or letters_of(constant.name).startswith(own):
            order = _listed_types(constant.comment) or _named_type(constant, gives_out=gives_out)
            if order:
                both = zip_longest(order, found.get(constant.value, order), fillvalue=Takes.ANY)
                found[constant.value] = tuple(one | other for one, other in both)
    return {value: (*order, Takes.ANY) for value, order in found.items()}


def _named_type(constant: Constant, *, gives_out: bool) -> Order:
    """As in `URL = TYPE_STRING + 2`. A function that gives the value out takes a pointer to it."""
    names = " ".join(constant.made_of).lower()
    found = next((takes for pattern, takes in _NAMED_TYPES.items() if re.search(pattern, names)), None)
    return () if found is None else (Takes.ADDRESS if gives_out else found,)


def _listed_types(comment: str) -> Order:
    """As in `/* int int* */` or `/* void *buffer, int size */`. Empty if it is anything else."""
    found: list[Takes] = []
    for part in comment.split(",") if re.fullmatch(r"[\w\s,*]+", comment) else ():
        takes = [_written_type(*each) for each in re.findall(r"(\w+)\s*(\**)", _QUALIFIERS.sub("", part))]
        if len(takes) == 2 and takes[0] is not Takes.ANY and takes[1] is Takes.ANY:  # the second is its name
            takes.pop()
        if not takes or (len(takes) > 1 and Takes.ANY in takes):
            return ()
        found += takes
    return tuple(found) if any(each is not Takes.ANY for each in found) else ()


def _written_type(name: str, stars: str) -> Takes:
    if stars:
        return Takes.POINTER if name in ("char", "void") and stars == "*" else Takes.ADDRESS
    return Takes.INTEGER if _INTEGER.fullmatch(name) else Takes.ANY
