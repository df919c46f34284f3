"""Renders a plan's type stubs, laid out as a package."""

import builtins
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from textwrap import indent

from bindsmith.emit.environment import render
from bindsmith.plan.bindings import Class, Enumeration, Function, Plan, Property
from bindsmith.plan.scopes import joined
from bindsmith.plan.spelling import parameter_list

# Text in quotes, or a name that is neither an attribute, a keyword argument nor being declared.
_NAME = re.compile(
    r"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|(?<![\w.*])(?<!def )([A-Za-z_][\w.]*)(?![\w.(]|:(?! \.))"""
)
_TYPE_NAMES = frozenset(name for name, value in vars(builtins).items() if isinstance(value, type))
_COPYING = (
    "def __copy__(self) -> typing_extensions.Self: ...",
    "def __deepcopy__(self, memo: object, /) -> typing_extensions.Self: ...",
)
_PACKAGES = ("collections.abc",)  # modules whose own names have a dot


@dataclass
class _Node:
    """A module or a class."""

    bound: Class | None = None
    enum: Enumeration | None = None
    functions: list[Function] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    children: dict[str, "_Node"] = field(default_factory=dict)

    def at(self, path: str) -> "_Node":
        node = self
        for name in filter(None, path.split(".")):
            node = node.children.setdefault(name, _Node())
        return node

    @property
    def is_module(self) -> bool:
        return not (self.bound or self.enum)

    def names(self) -> set[str]:
        fields = self.bound.fields if self.bound else ()
        own = {member.name for members in (self.functions, self.properties, fields) for member in members}
        return own | self.aliases.keys() | self.children.keys()

    def enumerators(self) -> dict[str, str]:
        """Those of its unscoped enums, each with its enum."""
        enums = (child.enum for _, child in sorted(self.children.items()) if child.enum and not child.enum.scoped)
        taken = self.names()
        return {name: enum.reference.hint for enum in enums for name, _ in enum.enumerators if name not in taken}


def render_stubs(plan: Plan) -> dict[str, str]:
    root = _Node()
    for shard in plan.shards:
        for bound in shard.classes:
            node = root.at(bound.reference.path)
            node.bound, node.functions, node.properties = bound, list(bound.methods), list(bound.properties)
        for enum in shard.enums:
            root.at(enum.reference.path).enum = enum
        for scope in shard.scopes:
            root.at(scope.path).functions += scope.functions
            root.at(scope.path).properties += scope.properties
        for path, target in shard.aliases:
            scope_path, _, name = path.rpartition(".")
            root.at(scope_path).aliases[name] = target.hint
    return dict(_modules(plan.module, "", root)) | {"cxx.pyi": render("stubs/cxx.pyi.j2", module=plan.module)}


def _modules(module: str, path: str, node: _Node) -> Iterator[tuple[str, str]]:
    submodules = sorted(name for name, child in node.children.items() if child.is_module)
    writer = _StubWriter(module, path, node)
    body = writer.body(node, frozenset())
    text = render(
        "stubs/module.pyi.j2",
        imports=sorted(writer.imports),
        submodules=[*submodules, *["cxx"] * (not path)],
        body=body,
    )
    yield joined(path, "__init__").replace(".", "/") + ".pyi", text
    for name in submodules:
        yield from _modules(module, joined(path, name), node.children[name])


class _StubWriter:
    def __init__(self, module: str, path: str, node: _Node) -> None:
        self._module, self._prefix = module, f"{joined(module, path).rstrip('.')}."
        self._top_names = frozenset(node.names() | node.enumerators().keys())
        self.imports: set[str] = set()

    def body(self, node: _Node, hidden: frozenset[str]) -> list[str]:
        """`hidden` holds the names of the class that is being written, which hide the module's."""
        in_class = node.bound is not None
        parts = [self._enum(name, child.enum) for name, child in sorted(node.children.items()) if child.enum]
        parts += [
            f"{name}: {self._resolved(f'typing.Final[{hint}]', hidden)}\n" for name, hint in node.enumerators().items()
        ]
        parts += [self._class(name, child, hidden) for name, child in sorted(node.children.items()) if child.bound]
        parts += [
            f"{name}: {self._resolved(f'typing.TypeAlias = {hint}', hidden)}\n"
            for name, hint in sorted(node.aliases.items())
        ]
        parts += [
            self._property(found, hidden, in_class=in_class)
            for found in sorted(node.properties, key=lambda found: found.name)
        ]
        return parts + [
            self._function(found, hidden, in_class=in_class)
            for found in sorted(node.functions, key=lambda found: found.name)
        ]

    def _resolved(self, code: str, hidden: frozenset[str]) -> str:
        """Writes each name so that it means the same here, whatever the library has declared."""

        def resolve(found: re.Match[str]) -> str:
            name = found[2]
            if not name or ("." not in name and (name not in _TYPE_NAMES or name not in hidden | self._top_names)):
                return found[0]
            if (
                name.startswith(self._prefix)
                and name[len(self._prefix) :].partition(".")[0] in self._top_names - hidden
            ):
                return name[len(self._prefix) :]
            name = name if "." in name else f"builtins.{name}"
            package = next((package for package in _PACKAGES if name.startswith(f"{package}.")), name.partition(".")[0])
            if package.partition(".")[0] not in hidden | self._top_names:
                self.imports.add(f"import {package}")
                return name
            alias = f"_{package.replace('.', '_')}"
            self.imports.add(f"import {package} as {alias}")
            return alias + name[len(package) :]

        return _NAME.sub(resolve, code)

    def _enum(self, name: str, enum: Enumeration) -> str:
        return render("stubs/enum.pyi.j2", name=name, enum=enum, base=self._resolved("enum.IntEnum", frozenset()))

    def _class(self, name: str, node: _Node, outer_hidden: frozenset[str]) -> str:
        assert node.bound is not None
        bound = node.bound
        copies = bool(bound.protocols.stub_bases) or ("copyable" in bound.flags and not bound.throwable)
        lines = [*bound.protocols.stub_lines, *_COPYING * copies]
        served = re.findall(r"def (\w+)", "\n".join(lines))
        hidden = frozenset(node.names() | node.enumerators().keys() | set(served))
        if "__getitem__" in hidden and "__iter__" not in hidden and not (bound.bases or bound.protocols.stub_bases):
            lines.append("__iter__: typing.ClassVar[None]")
        bases = (
            [base.hint for base, _ in bound.bases]
            + [f"{self._module}.cxx._Exporter"] * ("__buffer__" in served)
            + list(bound.protocols.stub_bases)
            + [bound.builtin_exception] * bool(bound.builtin_exception)
        )
        parts = [
            render(
                "stubs/attribute.pyi.j2",
                name=f.name,
                hint=self._resolved(f.hint, hidden),
                setter=None,
                readonly=f.readonly,
                doc=f.doc,
                property=self._resolved("property", hidden),
            )
            for f in bound.fields
        ]
        if bound.constructors:
            parts.append(self._function(bound.constructors, hidden, in_class=True))
        parts += self.body(node, hidden)
        parts += [
            self._resolved(line, hidden) + "\n" for line in self._unless_declared(lines, node.names() | {"__buffer__"})
        ]
        decorators = [self._resolved("typing.final", outer_hidden)] * ("final" in bound.flags)
        decorators += [self._resolved("typing.type_check_only", outer_hidden)] * ("unnamed" in bound.flags)
        resolved = [self._resolved(base, outer_hidden) for base in bases]
        if not (bound.bases or bound.protocols.stub_bases or bound.throwable):  # stubtest wants pybind11's acknowledged
            resolved.append(f"metaclass={self._resolved('type', outer_hidden)}")
        return render(
            "stubs/class.pyi.j2",
            name=name,
            bases=resolved,
            decorators=decorators,
            doc=bound.doc,
            body=indent("".join(parts), "    "),
        )

    @staticmethod
    def _unless_declared(lines: Iterable[str], names: set[str]) -> Iterator[str]:
        """A protocol's member gives way to the class's own of that name, and takes its decorators along."""
        decorators: list[str] = []
        for line in lines:
            if line.startswith("@") and "def " not in line:
                decorators.append(line)
                continue
            if names.isdisjoint(re.findall(r"^def (\w+)", line, re.MULTILINE)):
                yield from (*decorators, line)
            decorators = []

    def _property(self, found: Property, hidden: frozenset[str], *, in_class: bool) -> str:
        hint, setter = found.get.result_hint, found.set.parameters[0].hint if found.set else None
        is_plain = not in_class or "is_static" in found.flags
        if is_plain:
            hint = f"typing.Final[{hint}]" if not found.set else f"typing.ClassVar[{hint}]" if in_class else hint
        return render(
            "stubs/attribute.pyi.j2",
            name=found.name,
            hint=self._resolved(hint, hidden),
            setter=self._resolved(setter, hidden) if setter and setter != hint and not is_plain else None,
            readonly=not found.set and not is_plain,
            doc=found.get.doc,
            property=self._resolved("property", hidden),
        )

    def _function(self, function: Function, hidden: frozenset[str], *, in_class: bool) -> str:
        is_special = function.name.startswith("__") and function.name not in ("__init__", "__call__")
        is_static = "is_static" in function.flags
        docs: dict[str, str] = {}
        for overload in function.overloads:
            parameters = (
                ["self"] * (in_class and not is_static)
                + parameter_list(overload)
                + ["/"] * (is_special and bool(overload.parameters))
            )
            signature = self._resolved(f"({', '.join(parameters)}) -> {overload.result_hint}", hidden)
            docs[signature] = docs.get(signature) or overload.doc
        decorators = ["typing.overload"] * (len(docs) > 1) + ["staticmethod"] * is_static
        return render(
            "stubs/function.pyi.j2",
            name=function.name,
            signatures=docs,
            decorators=[self._resolved(name, hidden) for name in decorators],
        )
