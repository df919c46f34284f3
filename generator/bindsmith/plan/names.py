"""The Python names of declarations and instantiations."""

import hashlib
import keyword
import re
import unicodedata

from bindsmith.infer.rules import Rules
from bindsmith.infer.words import WORD_BREAK
from bindsmith.model.declarations import Declaration, Field, Function, Variable
from bindsmith.model.questions import Instantiated
from bindsmith.model.types import Kind, Type
from bindsmith.preset.project import Project

_RESERVED = frozenset(f"__{name}__" for name in ("class", "dict", "doc", "init", "module", "name", "new", "slots"))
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
        name = WORD_BREAK.sub("_", name).lower()
    name = unicodedata.normalize("NFKC", name).replace("$", "_")  # as Python does to the names in its source
    return f"{name}_" if keyword.iskeyword(name) or name in _RESERVED else name


def is_operator(name: str) -> bool:
    return name.startswith("operator") and not name.isidentifier()


def _capitalized(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", text))


def derived_name(type_: Type) -> str:
    """A name in JavaCPP's style, arguments first: `LongVector`, `FloatComplexArrayRef`, `T_TensorTensor_T`."""
    if type_.kind in (Kind.POINTER, Kind.LVALUE_REFERENCE, Kind.RVALUE_REFERENCE):
        return derived_name(type_.target) + ("" if type_.target.kind is Kind.RECORD else "Pointer")
    if type_.kind is Kind.ARRAY:
        return f"{derived_name(type_.target)}Array{max(type_.size, 0)}"
    if type_.kind is Kind.FUNCTION:
        return "".join(map(derived_name, (type_.target, *type_.type_arguments)))
    if not type_.tag:
        return _NUMBER_NAMES.get(type_.bare) or _capitalized(type_.bare)
    arguments = type_.arguments[: len(type_.tag.arguments or ())]
    types = "".join(derived_name(argument) for argument in arguments if isinstance(argument, Type))
    values = "x".join(
        _capitalized(item.rpartition("::")[2].replace("-", "Minus")).rstrip("UL")
        for item in arguments
        if isinstance(item, str)
    )
    if type_.template == "std::tuple":
        return f"T_{types}_T"
    return types + _capitalized(type_.tag.name) + values


def default_name(entry: Instantiated) -> str:
    """Of an entry of `instantiate` that gives none."""
    if entry.function:
        return python_name(entry.function.name)
    assert entry.type is not None
    return derived_name(entry.type)


def digest(text: str, size: int = 3) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


class Namer:
    """Names declarations as the preset asks."""

    def __init__(self, project: Project, rules: Rules) -> None:
        self._project, self._rules, self._snake_case = project, rules, project.preset.snake_case

    def name(self, declaration: Declaration) -> str:
        is_variable = isinstance(declaration, Variable) and not declaration.type.const
        snake_case = self._snake_case and (is_variable or isinstance(declaration, Function | Field))
        return self._rules.of(declaration).name or python_name(declaration.name, snake_case=snake_case)

    def parameter_name(self, name: str, position: int) -> str:
        name = python_name(name.lstrip("_") if name.startswith("__") else name, snake_case=self._snake_case)
        return name if name.isidentifier() and name.isascii() else f"arg{position}"

    def chosen_at(self, declaration: Declaration) -> str:
        """Where the preset decides its name, if it does."""
        if self._rules.of(declaration).name:
            return self._rules.where(declaration)
        return "" if self.name(declaration) == python_name(declaration.name) else self._project.where("snake_case")
