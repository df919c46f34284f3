"""The methods that the runtime gives to containers: when each is there, and how stubs show it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from string import Template


@dataclass(frozen=True)
class Method:
    """It replaces the C++ members of its name."""

    name: str
    feature: str
    # $T is an element and $In what one is made from; $K and $KIn likewise for a key. Empty if a base class has it.
    signatures: tuple[str, ...] = ()
    documented_by: str = ""  # the C++ member whose comment it shows, if it has another name


def _sized(feature: str) -> list[Method]:
    return [
        Method("__len__", feature, ("(self) -> int",)),
        Method("size", feature, ("(self) -> int",)),
        Method("empty", feature, ("(self) -> bool",)),
    ]


_SLICE = "(self, index: slice, /) -> collections.abc.$Protocol[$T]"
_ITERABLE = "collections.abc.Iterable"

METHODS = (
    *_sized("sequence"),
    Method("__getitem__", "sequence", ("(self, index: int, /) -> $T", _SLICE)),
    Method("index", "sequence"),
    Method("count", "sequence"),
    Method("get", "sequence", ("(self, /) -> list[$T]", "(self, i: int, /) -> $T"), "operator[]"),
    Method("at", "sequence", ("(self, i: int, /) -> $T",)),
    *(Method(name, "sequence", ("(self) -> $T",)) for name in ("front", "back")),
    *(Method(name, "sequence", ("(self) -> $Position",)) for name in ("begin", "end", "cbegin", "cend")),
    Method("data", "contiguous", ("(self) -> $cxx.Pointer[$T]",)),
    Method("__buffer__", "buffer", ("(self, flags: int, /) -> memoryview",)),
    Method(
        "__setitem__",
        "settable",
        ("(self, index: int, value: $In, /) -> None", f"(self, index: slice, value: {_ITERABLE}[$In], /) -> None"),
    ),
    Method(
        "put",
        "settable",
        (
            "(self, i: int, value: $In, /) -> $Self",
            f"(self, other: {_ITERABLE}[$In], /) -> $Self",
            "(self, /, *values: $In) -> $Self",
        ),
        "operator=",
    ),
    Method("reverse", "settable", ("(self) -> None",)),
    Method(
        "sort",
        "settable",
        ("(self, *, key: collections.abc.Callable[[$T], typing.Any] | None = None, reverse: bool = False) -> None",),
    ),
    Method("append", "growable", ("(self, value: $In, /) -> None",)),
    Method("extend", "growable", (f"(self, values: {_ITERABLE}[$In], /) -> None",)),
    Method("push_back", "growable", ("(self, value: $In, /) -> $Self",)),
    Method("__delitem__", "resizable", ("(self, index: int | slice, /) -> None",)),
    Method(
        "insert",
        "resizable",
        ("(self, index: int, value: $In, /) -> None", "(self, position: $Position, value: $In, /) -> $Position"),
    ),
    Method("pop", "resizable"),
    Method("remove", "resizable"),
    Method("clear", "resizable", ("(self) -> None",)),
    Method("pop_back", "resizable", ("(self) -> $T",)),
    Method("resize", "resizable", ("(self, n: int, value: $In = ..., /) -> None",)),
    Method("erase", "resizable", ("(self, first: $Position, last: $Position = ..., /) -> $Position",)),
    # ---- Tuples and values ----
    Method("__len__", "tuple", ("(self) -> int",)),
    Method("__getitem__", "tuple", ("(self, index: int | slice, /) -> typing.Any",)),
    Method("__setitem__", "tuple", ("(self, index: int, value: typing.Any, /) -> None",)),
    *(Method(name, "tuple") for name in ("index", "count")),
    Method("put", "tuple", ("(self, other: $Whole, /) -> $Self",), "operator="),
    Method("get", "value", ("(self) -> $T",)),
    Method("value", "value", ("(self) -> $T",)),
    Method("put", "value", ("(self, value: $In, /) -> $Self",), "operator="),
    # ---- Sets and maps ----
    *_sized("keyed"),
    Method("__iter__", "keyed", ("(self) -> collections.abc.Iterator[$K]",)),
    Method("__contains__", "keyed", ("(self, key: object, /) -> bool",)),
    Method("count", "keyed", ("(self, key: $KIn, /) -> int",)),
    Method("contains", "keyed", ("(self, key: $KIn, /) -> bool",)),
    Method("erase", "keyed", ("(self, key: $KIn, /) -> int",)),
    Method("clear", "keyed", ("(self) -> None",)),
    *(Method(name, "set", ("(self, key: $KIn, /) -> None",)) for name in ("add", "discard", "remove")),
    Method("insert", "set", ("(self, key: $KIn, /) -> bool",)),
    Method("pop", "set", ("(self) -> $K",)),
    Method("update", "set", (f"(self, /, *others: {_ITERABLE}[$KIn]) -> None",)),
    *(Method(name, "set", (f"(self, other: {_ITERABLE}[object], /) -> bool",)) for name in ("issubset", "issuperset")),
    *(
        Method(name, "set", (f"(self, other: {_ITERABLE}[$K], /) -> set[$K]",))
        for name in ("union", "intersection", "difference", "symmetric_difference")
    ),
    Method("isdisjoint", "unique set", (f"(self, other: {_ITERABLE}[object]) -> bool",)),
    *(
        Method(name, "unique set", ("(self, other: collections.abc.Set[$K], /) -> set[$K]",))
        for name in ("__rand__", "__ror__", "__rsub__", "__rxor__")
    ),
    Method("__getitem__", "map", ("(self, key: $KIn, /) -> $Found",)),
    Method("__setitem__", "map", ("(self, key: $KIn, value: $Given, /) -> None",)),
    Method("__delitem__", "map", ("(self, key: $KIn, /) -> None",)),
    Method("at", "map", ("(self, key: $KIn, /) -> $Found",)),
    Method("put", "map", ("(self, key: $KIn, value: $Given, /) -> $Self",)),
    Method("insert", "map", ("(self, key: $KIn, value: $In, /) -> bool",)),
    Method(
        "get",
        "unique map",
        ("(self, key: $KIn, default: None = None, /) -> $T | None", "(self, key: $KIn, default: $T, /) -> $T"),
    ),
    *(Method(name, "unique map") for name in ("pop", "popitem", "setdefault", "update")),
    *(Method(name, "unique map") for name in ("keys", "values", "items")),
    Method("items", "multimap", ("(self) -> list[tuple[$K, $T]]",)),
)


def served(features: Collection[str], own: Collection[str]) -> list[Method]:
    return [method for method in METHODS if method.feature in features and method.name not in own]


def names(methods: Iterable[Method]) -> str:
    """The runtime adds the special methods by itself."""
    return " ".join(method.name for method in methods if not method.name.startswith("__"))


def stub_lines(methods: Iterable[Method], hints: dict[str, str]) -> list[str]:
    lines = []
    for method in methods:
        for signature in method.signatures:
            lines += ["@typing.overload"] * (len(method.signatures) > 1)
            lines.append(f"def {method.name}{Template(signature).substitute(hints)}: ...")
    return lines
