"""Python names, and the identifiers of generated C++."""

import hashlib
import keyword
import re

from bindsmith.model.types import Kind, Type

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_RESERVED = frozenset(f"__{name}__" for name in ("class", "dict", "doc", "init", "module", "name", "new", "slots"))
_LONGEST = 60
_TUPLES = ("std::tuple",)
_NUMBER_NAMES = {
    "signed char": "Byte",
    "unsigned char": "UByte",
    "unsigned short": "UShort",
    "unsigned int": "UInt",
    "unsigned long": "ULong",
    "unsigned long long": "ULongLong",
}


def python_name(name: str, *, snake_case: bool = False) -> str:
    if snake_case:
        name = _WORD_BREAK.sub("_", name).lower()
    name = name.replace("$", "_")
    return f"{name}_" if keyword.iskeyword(name) or name in _RESERVED else name


def is_operator(name: str) -> bool:
    return name.startswith("operator") and not name.isidentifier()


def words_of(name: str) -> list[str]:
    """In lower case, whether the name is in camel case or has underscores."""
    return re.findall(r"[a-z]+", _WORD_BREAK.sub("_", name).lower())


def _capitalized(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", text))


def derived_name(type_: Type) -> str:
    """A name in JavaCPP's style, arguments first: `LongVector`, `FloatComplexArrayRef`, `T_TensorTensor_T`."""
    if type_.kind in (Kind.POINTER, Kind.LVALUE_REFERENCE, Kind.RVALUE_REFERENCE):
        return derived_name(type_.target) + "Pointer" * (type_.target.kind is not Kind.RECORD)
    if type_.kind is Kind.ARRAY:
        return f"{derived_name(type_.target)}Array{max(type_.size, 0)}"
    if type_.kind is Kind.FUNCTION:
        return "".join(map(derived_name, (type_.target, *type_.type_arguments)))
    if not type_.bare.endswith(">") or not type_.template:
        return _NUMBER_NAMES.get(type_.bare) or _capitalized(type_.plain.display.rpartition("::")[2])
    arguments = written_arguments(type_)
    types = "".join(derived_name(argument) for argument in arguments if isinstance(argument, Type))
    values = "x".join(
        _capitalized(item.rpartition("::")[2].replace("-", "Minus")).rstrip("UL")
        for item in arguments
        if isinstance(item, str)
    )
    if type_.template in _TUPLES:
        return f"T_{types}_T"
    return types + _capitalized(type_.template.rpartition("::")[2]) + values


def written_arguments(type_: Type) -> tuple[Type | str, ...]:
    """A template's arguments, without those that are left at their defaults."""
    for count in range(len(type_.arguments), -1, -1):
        written = ", ".join(item.spelling if isinstance(item, Type) else item for item in type_.arguments[:count])
        if type_.bare.endswith(f"<{written}>"):
            return type_.arguments[:count]
    return ()


def digest(text: str, size: int = 3) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


class Identifiers:
    """Readable, unique, and the same when other declarations come and go."""

    def __init__(self) -> None:
        self._by_key: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()

    def of(self, prefix: str, type_: Type) -> str:
        return self.unique(f"{prefix}_{type_.display.replace('*', ' ptr ')}", type_.spelling)

    def unique(self, text: str, key: str) -> str:
        """`key` tells apart the things that are described by one `text`."""
        if (text, key) not in self._by_key:
            name = "_".join(re.findall(r"[A-Za-z0-9]+", text))
            if len(name) > _LONGEST or name in self._taken:
                name = f"{name[:_LONGEST].rstrip('_')}_{digest(text + key)}"
            while name in self._taken:
                name += "x"
            self._taken.add(name)
            self._by_key[text, key] = name
        return self._by_key[text, key]
