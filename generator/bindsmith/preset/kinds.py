"""Kinds of container: which templates they cover, and the C++ that reaches their elements."""

import re
from functools import cache
from typing import Literal

from pydantic import ValidationInfo, field_validator, model_validator

from bindsmith.preset.document import read_document
from bindsmith.preset.section import Section
from bindsmith.preset.validate import validate
from bindsmith.resources import shipped

Shape = Literal[
    "sequence", "view", "set", "map", "tuple", "optional", "variant", "pointer",
    "complex", "duration", "time_point", "path", "none",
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
    "resize": "n",
    "count": "key",
    "matches": "key",
    "make": "data n value values i real imaginary",
    "preconditions": "a b",
}
_COMMON = "shape templates first_argument preconditions own"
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
    element: str | None = None
    """The type of an element, or of a map's value: `$0`, or `$1` for a map, unless given. `const` is read-only."""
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
    """A pointer to the elements, if they are contiguous."""
    each: str | None = None
    """A range of the entries, for a sequence that is slow to index. It is `self` for sets and maps unless given."""
    entry_key: str = "entry.first"
    """The key of an `entry` of that range."""
    entry_value: str = "entry.second"
    """The value of an `entry` of that range."""
    make: str | None = None
    """A new one, from `$data` and `$n`, from `$value` (as alternative `$i`), `$values`, or `$real` and `$imaginary`."""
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
    """Changes the size to `$n`, keeping the elements. Numbers are then copied in bulk."""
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
    """One element is accepted for a view of one."""
    preconditions: dict[str, str] = {}
    """Member: what must hold before it is called, or else `IndexError`. `$a` and `$b` are its integer arguments."""
    own: tuple[str, ...] = ()
    """Members that keep their C++ meaning although Python's protocol has the same name."""

    @field_validator("*")
    @classmethod
    def _known_placeholders(cls, value: object, info: ValidationInfo) -> object:
        known = {*_TYPE_PLACEHOLDERS, *_OPERANDS.get(info.field_name or "", "").split()}
        for text in value.values() if isinstance(value, dict) else [value]:
            for name in PLACEHOLDER.findall(text) if isinstance(text, str) else ():
                if name not in known and not name.isdigit():
                    raise ValueError(f"replace `${name}` with one of {', '.join(f'${n}' for n in sorted(known))}")
        return value

    @model_validator(mode="after")
    def _keys_fit_the_shape(self) -> "ContainerKind":
        required, optional = (keys.split() for keys in _KEYS[self.shape])
        if self.multiple and self.shape == "map":
            required.append("matches")
        if missing := [key for key in required if key not in self.model_fields_set]:
            raise ValueError(f"add `{missing[0]}`, which every {self.shape} needs")
        if extra := sorted(self.model_fields_set - {*_COMMON.split(), *required, *optional}):
            raise ValueError(f"remove `{extra[0]}`, which no {self.shape} has")
        return self


class KindFile(Section):
    containers: dict[str, ContainerKind]


@cache
def shipped_kinds() -> dict[str, ContainerKind]:
    kinds: dict[str, ContainerKind] = {}
    for path in sorted((shipped("presets") / "containers").glob("*.yaml")):
        kinds |= validate(KindFile, read_document(path)).containers
    return kinds
