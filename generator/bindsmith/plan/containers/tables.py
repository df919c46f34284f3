"""The protocol of a bound class of a listed kind: its table, its constructors and its stubs."""

import hashlib

from bindsmith.plan.bindings import Protocols
from bindsmith.plan.containers import code, methods
from bindsmith.plan.containers.arguments import Arguments
from bindsmith.plan.containers.catalog import COLLECTION_SHAPES, Container
from bindsmith.plan.containers.composites import Composites
from bindsmith.plan.containers.constructors import Constructors
from bindsmith.plan.containers.elements import Elements, Works
from bindsmith.plan.containers.members import public_functions
from bindsmith.plan.containers.operations import operations
from bindsmith.plan.containers.results import Results
from bindsmith.plan.containers.toolkit import Toolkit
from bindsmith.plan.conversion import Passing
from bindsmith.plan.fragments import Fragment
from bindsmith.plan.literals import cpp_string
from bindsmith.plan.skips import Unbindable

_HOOKS = {"sequence": "sequence", "view": "sequence", "tuple": "sequence", "set": "set", "map": "map"}
_ABSTRACT = ("insert", "add", "discard")


class Table:
    """One class's table, made of the parts that compile."""

    def __init__(self, tools: Toolkit, arguments: Arguments, container: Container, works: Works) -> None:
        self._tools, self._arguments, self._container = tools, arguments, container
        self._held = container.parts if container.shape in _HOOKS else (container.type,)
        self._elements = [Elements(tools, arguments).element(part, works) for part in self._held]
        self._operations = {member: made for member, made in operations(tools, container).items() if works(made)}
        self.features = self._features() if all(map(works, self._elements)) else set()
        self.served = methods.served(self.features, container.kind.own)

    def protocols(self) -> Protocols:
        tools, container = self._tools, self._container
        if not self.features:
            return Protocols()
        if tools.context.registry.want(container.type, unnamed=True).unnamed:
            # Its stub is seen only as the base of a library's own class.
            abstract = [method for method in self.served if method.name.startswith("__") or method.name in _ABSTRACT]
            return Protocols(self._table(None), (), self._stub_bases(), self._stub_lines(abstract))
        constructors = Constructors(tools, self._arguments, Composites(tools), container).candidates(self.features)
        return Protocols(
            self._table(self._comments()), tuple(constructors), self._stub_bases(), self._stub_lines(self.served)
        )

    def _features(self) -> set[str]:
        container, has = self._container, self._operations.keys()
        if container.shape not in _HOOKS:
            return {"value"}
        if container.shape in ("set", "map"):
            role = {"multimap" if container.kind.multiple else "unique map"} if container.shape == "map" else set()
            role |= {"unique set"} if container.shape == "set" and not container.kind.multiple else set()
            return {"keyed", container.shape, *role} if has >= {"span", "each", "count"} else set()
        if "span" not in has or not (container.kind.data or "at" in has):
            return set()
        if container.shape == "tuple":
            return {"tuple"}
        settable = not container.element.const
        possible = {
            "sequence": True,
            "contiguous": bool(container.kind.data),
            "buffer": bool(container.kind.data and self._tools.layouts.of(container.element)),
            "settable": settable,
            "growable": "append" in has or "insert" in has,
            "resizable": settable and ("append" in has or "insert" in has) and ("pop" in has or "erase" in has),
        }
        return {feature for feature, is_there in possible.items() if is_there}

    def _table(self, comments: Fragment | None) -> Fragment:
        tools, container = self._tools, self._container
        listed = [*(f"&{element.name}" for element in self._elements), "nullptr"]
        elements = code.rows(tools.name("elements", container.type), "const bs::Element *const", listed, self._elements)
        members = {
            "hooks": f"bs::{_HOOKS.get(container.shape, 'value')}_hooks",
            "elements": elements.name,
            "flags": code.flags(
                "Container",
                view=container.shape == "view",
                tuple=container.shape == "tuple",
                multiple=container.kind.multiple,
                contiguous="contiguous" in self.features,
                constant=container.shape in ("sequence", "view") and container.element.const,
                fixed=bool(container.length) or container.shape in ("tuple", "view"),
            ),
            "methods": cpp_string(methods.names(self.served)),
            "comments": comments.name if comments else "",
            "names": cpp_string(" ".join(container.kind.names)) if container.kind.names else "",
            **{member: made.name for member, made in self._operations.items()},
        }
        needs = [elements, *self._operations.values(), *([comments] if comments else [])]
        return code.table(tools.name("container", container.type), "bs::Container", members, needs)

    def _comments(self) -> Fragment | None:
        functions = public_functions(self._tools.context.compiler, self._container.type)
        rows = []
        for method in self.served:
            wanted = method.documented_by or method.name
            if doc := next((function.doc for function in functions if function.name == wanted and function.doc), ""):
                rows.append(f"{{{cpp_string(method.name)}, {cpp_string(doc)}}}")
        # The instantiations of one template share their comments.
        name = f"comments_{hashlib.sha256(repr(rows).encode()).hexdigest()[:8]}"
        return code.rows(name, "const bs::Comment", [*rows, "{}"], [code.CONTAINERS]) if rows else None

    def _stub_bases(self) -> tuple[str, ...]:
        if "tuple" in self.features:
            return ("collections.abc.Sequence[typing.Any]",)
        if self._container.shape not in COLLECTION_SHAPES:
            return ()
        mutable = not self.features.isdisjoint(("resizable", "keyed"))
        return (Results(self._tools).live_hint(self._container, mutable),)

    def _stub_lines(self, served: list[methods.Method]) -> tuple[str, ...]:
        tools, container = self._tools, self._container
        given = [tools.outgoing(part, Passing.LIVE).hint for part in self._held] or ["typing.Any"]
        if "keyed" in self.features:
            given = Results(tools).part_hints(container)
        taken = self._taken_hints() or ["typing.Any"]
        cxx = f"{tools.context.project.preset.module}.cxx"
        has_iterator = "contiguous" not in self.features or container.shape != "view"
        multiple = container.kind.multiple
        hints = {
            "T": given[-1],
            "K": given[0],
            "In": taken[-1],
            "KIn": taken[0],
            "Found": f"tuple[{given[-1]}, ...]" if multiple else given[-1],
            "Given": f"collections.abc.Iterable[{taken[-1]}]" if multiple else taken[-1],
            "Whole": f"tuple[{', '.join(taken)}] | typing_extensions.Self",
            "Self": "typing_extensions.Self",
            "Protocol": "MutableSequence" if "resizable" in self.features else "Sequence",
            "Position": f"{cxx}.{'Iterator' if has_iterator else 'Pointer'}[{given[-1]}]",
            "cxx": cxx,
        }
        lines = methods.stub_lines(served, hints)
        if "map" in self.features:
            lines.append("__reversed__: typing.ClassVar[None]")
        if "sequence" in self.features and has_iterator:
            lines.append(f"Iterator: typing.TypeAlias = {hints['Position']}")
        if "tuple" in self.features:
            lines += [f"def get{index}(self) -> {hint}: ..." for index, hint in enumerate(given[: len(self._held)])]
        return tuple(lines)

    def _taken_hints(self) -> list[str]:
        try:
            return [self._tools.incoming(part).hint for part in self._held]
        except Unbindable:
            return ["typing.NoReturn"] * len(self._held)
