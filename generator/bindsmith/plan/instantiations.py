"""Resolves the entries of `instantiate`, each a class or a function."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bindsmith.errors import UserError
from bindsmith.model.declarations import Function, Role
from bindsmith.model.types import Kind, Type
from bindsmith.plan.compiler import Compiler
from bindsmith.plan.names import derived_name, python_name
from bindsmith.plan.rules import split_signature


@dataclass(frozen=True)
class Resolved:
    canonical: str  # the same for all spellings
    name: str  # derived
    type: Type | None = None  # the class; for a member function, its class
    function: Function | None = None


def resolve(compiler: Compiler, entries: Sequence[tuple[str, str]]) -> list[Resolved]:
    """Each entry is the C++ and where it is written."""
    types = compiler.resolve_types([cpp for cpp, _ in entries], suggest=True)
    compiler.prepare(type_ for type_ in types if isinstance(type_, Type))
    resolved = []
    for (cpp, where), type_ in zip(entries, types, strict=True):
        if isinstance(type_, str):
            resolved.append(_function(compiler, cpp, where, type_))
        elif type_.kind not in (Kind.RECORD, Kind.ENUM):
            raise UserError(f"`{cpp}` is not a class, an enum or a function", where=where, fix="remove it")
        elif type_.kind is Kind.RECORD and type_.template and not compiler.layout(type_).complete:
            why = compiler.resolve_types([f"char[sizeof({type_.bare})]"])[0]
            raise UserError(
                f"`{cpp}` cannot be instantiated: {why}",
                where=where,
                fix="correct its arguments, or add the header that defines it to `headers`",
            )
        else:
            resolved.append(Resolved(type_.plain.display, derived_name(type_), type_.plain))
    return resolved


def _last_scope(name: str) -> tuple[str, str]:
    """Splits at the last `::` outside template arguments."""
    depth = 0
    for index in reversed(range(len(name.partition("::operator")[0]) + 2 if "::operator" in name else len(name))):
        depth += (name[index] == ">") - (name[index] == "<")
        if not depth and name[index - 1 : index + 1] == "::":
            return name[: index - 1], name[index + 1 :]
    return "", name


def _function(compiler: Compiler, cpp: str, where: str, as_type: str) -> Resolved:
    name, parameters, _ = split_signature(cpp)
    scope, last = _last_scope(name)
    owner = compiler.resolve_types([scope])[0] if scope else ""
    owner_type = owner if isinstance(owner, Type) and owner.kind is Kind.RECORD else None
    expression = f"&::{name}"
    if parameters is not None:
        arguments = ", ".join(f"::bindsmith::declval<{parameter}>()" for parameter in parameters)
        expression = f"::{name}({arguments})"
        if owner_type and last == compiler.name_of(owner_type).name:
            expression = f"{owner_type.bare}({arguments})"
        elif owner_type:
            expression = f"::bindsmith::declval<{owner_type.bare} &>().{last}({arguments})"
    function = compiler.resolve_functions([expression])[0]
    if isinstance(function, str):
        is_overloaded = "overloaded" in function
        fix = (
            "add its parameter types, as in `name<int>(int, int)`"
            if is_overloaded
            else "correct the name, or add its header to `headers`"
        )
        raise UserError(
            f"`{cpp}`: {function if is_overloaded or parameters is not None else as_type}", where=where, fix=fix
        )
    written = last[len(function.name) :] if last.startswith(function.name) else ""
    callee = last if function.role in (Role.METHOD, Role.CONSTRUCTOR) else f"::{name}"
    arguments_text = ", ".join(t.display if isinstance(t, Type) else t for t in _arguments(compiler, written))
    canonical = f"{function.qualified}{f'<{arguments_text}>' * bool(written)}({function.parameter_list})"
    return Resolved(canonical, python_name(function.name), owner_type, replace(function, callee=callee))


def _arguments(compiler: Compiler, written: str) -> list[Type | str]:
    texts = split_signature(f"f({written.strip()[1:-1]})")[1] or []
    return [
        found if isinstance(found, Type) else text
        for text, found in zip(texts, compiler.resolve_types(texts), strict=True)
    ]
