"""A module's Python API, as its stubs state it, and the difference between two."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal


@dataclass(frozen=True)
class Fact:
    """What callers may rely on: an overload's signature, a type, a value, a base, "assignable"."""

    text: str
    function: ast.FunctionDef | None = field(default=None, compare=False)
    base: str = ""


Kind = Literal["added", "removed", "changed"]
Api = dict[str, list[Fact]]  # by dotted name


@dataclass(frozen=True)
class Change:
    kind: Kind
    name: str
    before: Sequence[str]
    after: Sequence[str]
    breaking: bool


def read_api(files: Mapping[str, bytes]) -> Api:
    api: Api = defaultdict(list)
    for name, text in files.items():
        path = PurePosixPath(name)
        if path.suffix != ".pyi":
            continue
        try:
            body = ast.parse(text).body
        except (SyntaxError, ValueError):
            continue  # edited by hand: all that it should hold shows as added
        for member, fact in _facts(
            body, "".join(f"{part}." for part in (*path.parent.parts, path.stem) if part != "__init__")
        ):
            api[member].append(fact)
    return dict(api)


def compare(old: Api, new: Api) -> list[Change]:
    """The members of a class that came or went as a whole are not listed."""
    changes = []
    whole = old.keys() ^ new.keys()
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name, []), new.get(name, [])
        if name.rpartition(".")[0] in whole or set(before) == set(after):
            continue
        lost, gained = [fact for fact in before if fact not in after], [fact for fact in after if fact not in before]
        breaking = not all(any(_extends(fact, other) for other in after) for fact in lost)
        kind: Kind = "added" if not before else "changed" if after else "removed"
        changes.append(Change(kind, name, [fact.text for fact in lost], [fact.text for fact in gained], breaking))
    return changes


def _facts(body: Sequence[ast.stmt], prefix: str) -> Iterator[tuple[str, Fact]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            if any(ast.unparse(decorator).endswith("type_check_only") for decorator in node.decorator_list):
                continue
            yield prefix + node.name, Fact("class")
            yield from ((prefix + node.name, Fact(f"derives from {b}", base=b)) for b in map(ast.unparse, node.bases))
            yield from _facts(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, _function_fact(node)
        elif isinstance(node, ast.AnnAssign):
            name, annotation = prefix + ast.unparse(node.target), ast.unparse(node.annotation)
            yield name, Fact(f"{annotation} = {ast.unparse(node.value)}" if node.value else annotation)
            if "Final" not in annotation and not node.value:
                yield name, Fact("assignable")
        elif isinstance(node, ast.Assign) and not (name := ast.unparse(node.targets[0])).startswith("_"):
            yield prefix + name, Fact(f"= {ast.unparse(node.value)}")


def signature_for_callers(method: ast.FunctionDef) -> str:
    """Without `self`."""
    arguments = copy(method.args)
    arguments.posonlyargs = [argument for argument in arguments.posonlyargs if argument.arg != "self"]
    arguments.args = [argument for argument in arguments.args if argument.arg != "self"]
    return f"({ast.unparse(arguments)}) -> {_result(method)}"


def _result(function: ast.FunctionDef) -> str:
    return ast.unparse(function.returns) if function.returns else "None"


def _function_fact(node: ast.FunctionDef) -> Fact:
    decorators = {ast.unparse(decorator).rpartition(".")[2] for decorator in node.decorator_list}
    if "setter" in decorators:
        return Fact("assignable")
    if "property" in decorators:
        return Fact(_result(node))
    return Fact(f"({ast.unparse(node.args)}) -> {_result(node)}", node)


def _extends(old: Fact, new: Fact) -> bool:
    """Whether every call that fits the old signature fits the new one, and gets the same type back."""
    if not (old.function and new.function):
        return False
    before, after = _parameters(old.function.args), _parameters(new.function.args)
    return (
        _result(old.function) == _result(new.function)
        and len(before) <= len(after)
        and all(mine.accepts_all_of(theirs) for mine, theirs in zip(after, before, strict=False))
        and all(parameter.optional for parameter in after[len(before) :])
    )


@dataclass(frozen=True)
class _Parameter:
    keyword: str  # empty if it goes by position only
    types: frozenset[str]
    optional: bool

    def accepts_all_of(self, old: "_Parameter") -> bool:
        return old.keyword in ("", self.keyword) and old.types <= self.types and old.optional <= self.optional


def _parameters(arguments: ast.arguments) -> list[_Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = len(positional) - len(arguments.defaults)
    parameters = [
        _Parameter(argument.arg if argument in arguments.args else "", _union(argument.annotation), index >= required)
        for index, argument in enumerate(positional)
    ]
    if arguments.vararg:
        parameters.append(_Parameter("*", _union(arguments.vararg.annotation), True))
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        parameters.append(_Parameter(f"*{argument.arg}", _union(argument.annotation), default is not None))
    return parameters


def _union(annotation: ast.expr | None) -> frozenset[str]:
    if isinstance(annotation, ast.BinOp):
        return _union(annotation.left) | _union(annotation.right)
    return frozenset([ast.unparse(annotation)] if annotation else [])
