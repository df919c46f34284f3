"""Kinds of container: which templates they cover, and the C++ that reaches their elements."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Literal

from pydantic import ValidationInfo, field_validator, model_validator

from bindsmith.preset.document import read_document
from bindsmith.preset.section import Section
from bindsmith.preset.validate import validate
from bindsmith.resources import shipped

Shape = Literal[
    "sequence", "view", "set", "map", "tuple", "optional", "variant", "pointer",
    "complex", "duration", "time_point", "path", "none", "array", "sparse", "expression", "class",
]  # fmt: skip
NumberName = Literal[
    "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
    "float16", "float32", "float64", "complex64", "complex128",
]  # fmt: skip

PLACEHOLDER = re.compile(r"\$(\w+)")
_TYPE_PLACEHOLDERS = {"Self", "T", "K"}
_OPERANDS = {
    "at": "i key",
    "set": "i value",
    "append": "value",
    "insert": "i key value",
    "erase": "i n key",
    "reserve": "n",
    "resize": "n rank shape code",
    "count": "key",
    "matches": "key",
    "make": "data n value values i real imaginary rank shape code indices starts",
    "extents": "i",
    "strides": "i",
    "fixed": "i",
    "accepts": "rank shape",
    "wrap": "data rank shape strides code owner",
    "wraps_if": "rank shape strides",
    "preconditions": "a b",
}
_COMMON = "shape templates first_argument when preconditions own"
_KEYED = "size each count insert erase clear reserve limit multiple matches"
# Each shape's required keys, and its others.
_KEYS: dict[str, tuple[str, str]] = {
    "sequence": ("", "element size at data each length limit make append pop insert erase set reserve resize"),
    "view": ("", "element size at data each length make lone"),
    "set": ("count insert", f"element {_KEYED}"),
    "map": ("count insert", f"key element at entry_key entry_value {_KEYED}"),
    "tuple": ("at make", "names"),
    "optional": ("index at make", "element"),
    "variant": ("index at make", ""),
    "pointer": ("at make", "element"),
    "complex": ("at make", "element"),
    "duration": ("at make", ""),
    "time_point": ("at make", ""),
    "path": ("at make", ""),
    "none": ("make", ""),
    "array": (
        "data extents",
        "element codes code rank strides column_major fixed accepts make resize wrap wraps_if unwrap alignment owns"
        " shared vectors overlays lone helpers includes namespace",
    ),
    "sparse": ("data indices starts extents make", "element index_type column_major compress helpers includes"),
    "expression": ("element", "at"),
    "class": ("members", "aliases array plain"),
}


class ContainerKind(Section):
    """In the C++ expressions, `self` is the container, `$Self` its type, `$T` its element's or value's type, `$K`
    its key's, and `$0`, `$1`, ... are its template arguments."""

    shape: Shape
    """Which Python protocol or value it has."""
    templates: tuple[str, ...]
    """Qualified names of class templates or classes, without inline namespaces."""
    first_argument: str = "*"
    """A glob that the first template argument must match."""
    when: str | None = None
    """A constant expression that must hold of the type. If it does not, the next kind of that template is tried."""
    element: str | None = None
    """The type of an element, or of a map's value: `$0`, or `$1` for a map, unless given. `const` is read-only.
    For an expression, it is the type that it evaluates to."""
    key: str = "$0"
    """The type of a map's key."""
    size: str = "self.size()"
    """The number of elements."""
    length: str | None = None
    """The size, if it is a constant of the type."""
    limit: str | None = None
    """The most elements that it can hold. Going past it raises `OverflowError`."""
    at: str | None = None
    """The element at `$i` (`self[$i]` unless given), the value of `$key` (`self.at($key)`), or what it holds."""
    data: str | None = None
    """A pointer to the elements, if they are contiguous; to an array's first; to a sparse matrix's values."""
    each: str | None = None
    """A range of the entries, for a sequence that is slow to index. It is `self` for sets and maps unless given."""
    entry_key: str = "entry.first"
    """The key of an `entry` of that range."""
    entry_value: str = "entry.second"
    """The value of an `entry` of that range."""
    make: str | None = None
    """A new one, from `$data` and `$n`, from `$value` (as alternative `$i`), `$values`, or `$real` and `$imaginary`.
    An array is made from `$rank`, `$shape` and `$code`; a sparse matrix from `$shape`, `$n`, `$data`, `$indices` and
    `$starts`."""
    append: str | None = None
    """Adds `$value` at the end."""
    pop: str | None = None
    """Removes the last element. With `append`, this is enough to insert and erase anywhere."""
    insert: str | None = None
    """Adds `$value` before index `$i`, `$key` to a set, or `$key` with `$value` to a map."""
    erase: str | None = None
    """Removes `$n` elements from index `$i`, or every entry of `$key`."""
    set: str | None = None
    """Assigns `$value` at `$i`, where `at` gives a proxy or a copy."""
    reserve: str | None = None
    """Prepares for `$n` elements."""
    resize: str | None = None
    """Changes the size to `$n`, keeping the elements. Numbers are then copied in bulk. In place of `make`, it
    gives an empty array its `$shape`."""
    clear: str = "self.clear()"
    """Empties a set or a map."""
    count: str | None = None
    """How many entries have `$key`."""
    multiple: bool = False
    """Keys may repeat."""
    matches: str | None = None
    """A pair of iterators around the entries of `$key`, where keys repeat."""
    index: str | None = None
    """Which alternative a variant holds; for an optional, whether it holds a value."""
    names: tuple[str, ...] = ()
    """Attributes for a tuple's parts."""
    lone: bool = False
    """One element is accepted for a view of one; a number or a flat tuple for an array of `float64`."""
    preconditions: dict[str, str] = {}
    """Member: what must hold before it is called, or else `IndexError`. `$a` and `$b` are its integer arguments."""
    own: tuple[str, ...] = ()
    """Members that keep their C++ meaning although Python's protocol has the same name."""
    extents: tuple[str, ...] = ()
    """An array's length along each axis. With `rank`, it is one expression for the axis `$i`."""
    rank: str | None = None
    """The number of axes. Unless it mentions `self`, it is a constant of the type."""
    strides: tuple[str, ...] = ()
    """Like `extents`, the distance in elements between neighbours. Without it, the elements are dense."""
    column_major: str = "false"
    """Whether dense elements lie in Fortran's order, or a sparse matrix is compressed by columns."""
    fixed: tuple[str, ...] = ()
    """Like `extents`, those that the type demands, and -1 for any."""
    accepts: str | None = None
    """What else `$rank` and `$shape` must satisfy."""
    codes: dict[NumberName, str] = {}
    """Where the element type is chosen at run time, NumPy's name for each: the library's `$code` for it."""
    code: str | None = None
    """Which of the `codes` this array has."""
    wrap: str | None = None
    """An array over foreign memory, from `$data`, `$rank`, `$shape`, `$strides`, `$code` and `$owner`. It is used only
    if it then shows those very elements. With neither `make` nor `resize`, the type is a view."""
    wraps_if: str | None = None
    """What `$rank`, `$shape` and `$strides` must satisfy for `wrap` to be safe to try."""
    unwrap: str | None = None
    """Runs on what `wrap` gave, just before its destructor."""
    alignment: str = "1"
    """In bytes, that foreign memory needs."""
    owns: str | None = None
    """Whether it owns its elements, if that varies; `false` for a view that has no `wrap`."""
    shared: bool = False
    """Its copies share their elements, by a count. `wrap` must give it `bs::hold_owner($owner)`, which it passes to
    `bs::drop_owner` when the count ends."""
    vectors: bool = False
    """A matrix with one fixed column or row has one axis in Python, and any matrix takes such an array as a column."""
    overlays: bool = False
    """The object is its elements, or else a pointer to them and then the extents that are not fixed. So a reference to
    it can be laid over foreign memory."""
    helpers: str = ""
    """C++ definitions for the other expressions to use. No `$` is replaced in them."""
    includes: tuple[str, ...] = ()
    """The headers that they need besides the library's."""
    namespace: str | None = None
    """Its library's outermost, if the functions in there store an address only in their receivers and results. Their
    bodies are then not read."""
    indices: str | None = None
    """A pointer to the row or column of each value of a sparse matrix."""
    starts: str | None = None
    """A pointer to where each column or row starts among those, and then to their end."""
    index_type: str = "int"
    """The type of both."""
    compress: str | None = None
    """Puts a sparse matrix into that form."""
    members: tuple[str, ...] = ()
    """C++ declarations that a class is bound with in place of its own, which may be templates."""
    aliases: tuple[str, ...] = ()
    """The library's aliases, whose names the classes get."""
    array: str | None = None
    """The one of its `members` that gives the array that such a class stands for, to NumPy and as an argument."""
    plain: bool = False
    """Such a class of numbers is nothing but its bytes, so it pickles."""

    @field_validator("*")
    @classmethod
    def _known_placeholders(cls, value: object, info: ValidationInfo) -> object:
        known = {*_TYPE_PLACEHOLDERS, *_OPERANDS.get(info.field_name or "", "").split()}
        texts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else [value]
        for text in () if info.field_name == "helpers" else texts:
            for name in PLACEHOLDER.findall(text) if isinstance(text, str) else ():
                if name not in known and not name.isdigit():
                    raise ValueError(f"replace `${name}` with one of {', '.join(f'${n}' for n in sorted(known))}")
        return value

    @model_validator(mode="after")
    def _keys_fit_the_shape(self) -> "ContainerKind":
        required, optional = (keys.split() for keys in _KEYS[self.shape])
        if self.multiple and self.shape == "map":
            required.append("matches")
        if self.codes or self.code:
            required += ["codes", "code"]
        if missing := [key for key in required if key not in self.model_fields_set]:
            raise ValueError(f"add `{missing[0]}`, which every {self.shape} needs")
        if extra := sorted(self.model_fields_set - {*_COMMON.split(), *required, *optional}):
            raise ValueError(f"remove `{extra[0]}`, which no {self.shape} has")
        axes = 1 if self.rank else 2 if self.shape == "sparse" else len(self.extents)
        for key in ("extents", "strides", "fixed"):
            if len(getattr(self, key)) not in (0, axes):
                raise ValueError(f"give `{key}` {'one expression for `$i`' if self.rank else f'{axes} expressions'}")
        if self.vectors and axes != 2:
            raise ValueError("remove `vectors`, or give two `extents`")
        return self


class Proxy(Section):
    """A parameter's type that only refers to something else, and is made from that implicitly."""

    type: str
    """What it is made from."""
    role: Literal["in", "out", "in_out"] = "in"
    """It is only read, or it is like one of the rule `outputs`, or it is changed and then returned."""


class KindFile(Section):
    containers: dict[str, ContainerKind]
    proxies: dict[str, Proxy] = {}


@cache
def shipped_files() -> list[KindFile]:
    return [
        validate(KindFile, read_document(path)) for path in sorted((shipped("presets") / "containers").glob("*.yaml"))
    ]


def shipped_kinds() -> dict[str, ContainerKind]:
    return {name: kind for file in shipped_files() for name, kind in file.containers.items()}


def all_kinds(own: Mapping[str, ContainerKind]) -> list[tuple[str, ContainerKind]]:
    """A preset's own go first, and then those with a condition."""
    shipped = [entry for entry in shipped_kinds().items() if entry[0] not in own]
    return [*own.items(), *sorted(shipped, key=lambda entry: entry[1].first_argument == "*" and not entry[1].when)]
