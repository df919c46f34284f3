"""Answers the questions that take a C++ expression to ask: which operator a call finds, and what a preset names."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from bindsmith.errors import UserError
from bindsmith.model.declarations import Function, Layout, Role, TypeName
from bindsmith.model.questions import Instantiated, Lookup, OperatorCall
from bindsmith.model.types import Kind, Type
from bindsmith.preset.signatures import split_list, split_signature


def _value(spelling: str) -> str:
    return f"::bindsmith::declval<{spelling}>()"


def _lvalue(type_: Type) -> str:
    return _value(type_.reference().spelling)


def call_of(function: Function, owner: Type | None) -> str:
    """With arguments of exactly its parameters' types."""
    is_method = owner and function.role in (Role.METHOD, Role.CONVERSION)
    receiver = f"{_lvalue(owner.with_const(function.const))}." if owner and is_method else ""
    return f"{receiver}{function.callee}({', '.join(_value(each.type.spelling) for each in function.parameters)})"


class _NamedFunction(NamedTuple):
    """As a preset writes it."""

    name: str
    scope: str
    last: str  # the name without its scope
    parameters: Sequence[str] | None

    @classmethod
    def of(cls, cpp: str) -> "_NamedFunction":
        name, parameters, _ = split_signature(cpp)
        return cls(name, *_split_at_last_scope(name), parameters)

    def arguments_of(self, found: Function | str) -> Sequence[str] | None:
        """The template arguments that follow its name, if it has brackets for them."""
        if isinstance(found, str) or not self.last.startswith(found.name):
            return None
        written = self.last.removeprefix(found.name).strip()
        return split_list(written[1:-1]) if written else None


class Expressions(ABC):
    @abstractmethod
    def prepare(self, types: Iterable[Type]) -> None: ...

    @abstractmethod
    def name_of(self, type_: Type) -> TypeName: ...

    @abstractmethod
    def layout(self, type_: Type) -> Layout: ...

    @abstractmethod
    def resolve_types(self, spellings: Sequence[str], *, suggest: bool = False) -> list[Type | str]: ...

    @abstractmethod
    def resolve_functions(self, expressions: Sequence[str]) -> list[Function | str]:
        """The function that each call or `&name` picks, or the compiler's error."""

    def resolve_operators(self, calls: Sequence[OperatorCall]) -> list[Function | None]:
        def written(call: OperatorCall) -> str:
            first, *others = operands = list(map(_lvalue, call.operands))
            if call.lookup is Lookup.MEMBER:
                return f"{first}.operator{call.symbol}({', '.join(others)})"
            return f"operator{call.symbol}({', '.join(operands)})"

        found = self.resolve_functions(list(map(written, calls)))
        return [function if isinstance(function, Function) else None for function in found]

    def iterators(self, types: Sequence[Type]) -> list[tuple[Type | None, Type | None]]:
        found = self._types_of([f"{star}{_lvalue(type_)}.begin()" for type_ in types for star in ("", "*")])
        return list(zip(found[::2], found[1::2], strict=True))

    def item_of_result(self, function: Function, owner: Type | None) -> Type | None:
        result = f"decltype({call_of(function, owner)})"
        return self._types_of([f"*{_value(f'{result} &')}.begin()"])[0]

    def hashable(self, types: Sequence[Type]) -> list[Type]:
        found = self._types_of([f"::std::hash<{type_.bare}>()({_lvalue(type_.with_const(True))})" for type_ in types])
        return [type_ for type_, result in zip(types, found, strict=True) if result]

    def resolve_entries(self, entries: Sequence[tuple[str, str]], trusted: Container[str] = ()) -> list[Instantiated]:
        """Each kind of question is put once for all of them, since the answers keep its translation unit alive.

        A class among `trusted` is only named, which is far quicker than to instantiate it.
        """
        cpps = [cpp for cpp, _ in entries]
        types = dict(zip(cpps, self.resolve_types(cpps), strict=True))
        self.prepare(type_ for cpp, type_ in types.items() if isinstance(type_, Type) and cpp not in trusted)
        named = {cpp: _NamedFunction.of(cpp) for cpp, type_ in types.items() if isinstance(type_, str)}
        scopes = [each.scope for each in named.values() if each.scope]
        classes = {scope: type_ for scope, type_ in self._types_among(scopes).items() if type_.kind is Kind.RECORD}
        expressions = [self._expression(each, classes.get(each.scope)) for each in named.values()]
        functions = dict(zip(named, self.resolve_functions(expressions), strict=True))
        arguments = self._types_among([text for cpp in named for text in named[cpp].arguments_of(functions[cpp]) or ()])
        return [
            self._class(cpp, where, type_, is_trusted=cpp in trusted)
            if isinstance(type_ := types[cpp], Type)
            else self._function(cpp, where, classes.get(named[cpp].scope), functions[cpp], arguments)
            for cpp, where in entries
        ]

    def _types_among(self, spellings: Sequence[str]) -> dict[str, Type]:
        found = zip(spellings, self.resolve_types(spellings), strict=True)
        return {spelling: type_ for spelling, type_ in found if isinstance(type_, Type)}

    def _types_of(self, expressions: Sequence[str]) -> list[Type | None]:
        found = self.resolve_types([f"decltype({expression})" for expression in expressions])
        return [type_ if isinstance(type_, Type) else None for type_ in found]

    def _class(self, cpp: str, where: str, type_: Type, *, is_trusted: bool) -> Instantiated:
        if type_.kind not in (Kind.RECORD, Kind.ENUM):
            raise UserError(f"`{cpp}` is not a class, an enum or a function", where=where, fix="remove it")
        if type_.template and not is_trusted and not self.layout(type_).complete:
            why = self.resolve_types([f"char[sizeof({type_.bare})]"])[0]
            fix = "correct its arguments, or add the header that defines it to `headers`"
            raise UserError(f"`{cpp}` cannot be instantiated: {why}", where=where, fix=fix)
        return Instantiated(type_.plain.display, type_.plain)

    def _expression(self, named: _NamedFunction, owner: Type | None) -> str:
        if named.parameters is None:
            return f"&::{named.name}"
        arguments = ", ".join(map(_value, named.parameters))
        if owner is None:
            return f"::{named.name}({arguments})"
        if named.last == self.name_of(owner).name:
            return f"{owner.bare}({arguments})"
        return f"{_lvalue(owner.plain)}.{named.last}({arguments})"

    def _function(
        self, cpp: str, where: str, owner: Type | None, function: Function | str, types: Mapping[str, Type]
    ) -> Instantiated:
        name, _, last, parameters = named = _NamedFunction.of(cpp)
        if isinstance(function, str) and "overloaded" in function:
            raise UserError(
                f"`{cpp}`: {function}", where=where, fix="add its parameter types, as in `name<int>(int, int)`"
            )
        if isinstance(function, str):
            problem = self.resolve_types([cpp], suggest=True)[0] if parameters is None else function
            raise UserError(f"`{cpp}`: {problem}", where=where, fix="correct the name, or add its header to `headers`")
        texts = named.arguments_of(function)
        arguments = "" if texts is None else f"<{', '.join(types[t].display if t in types else t for t in texts)}>"
        canonical = f"{function.qualified}{arguments}({function.parameter_list})"
        callee = last if function.role in (Role.METHOD, Role.CONSTRUCTOR) else f"::{name}"
        return Instantiated(canonical, owner, replace(function, callee=callee))


def _split_at_last_scope(name: str) -> tuple[str, str]:
    """At the last `::` outside template arguments."""
    depth = 0
    for index in reversed(range(len(name.partition("::operator")[0]) + 2 if "::operator" in name else len(name))):
        depth += (name[index] == ">") - (name[index] == "<")
        if not depth and name[index - 1 : index + 1] == "::":
            return name[: index - 1], name[index + 1 :]
    return "", name
