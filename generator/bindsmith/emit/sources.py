"""Renders a plan's C++."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bindsmith.emit.environment import FragmentRenderer, render
from bindsmith.plan.bindings import Class, Function, Overload, Plan, Property, Reference, Scope, Shard, Slot
from bindsmith.plan.fragments import with_needs
from bindsmith.plan.names import Identifiers, digest
from bindsmith.plan.shards import fragments_of
from bindsmith.plan.spelling import parameter_list, python_signature
from bindsmith.preset.project import Project

_LIFECYCLE = ("destruct", "copy", "move", "assign", "destroy", "retain", "release")


def render_prelude(project: Project, c_headers: frozenset[str]) -> str:
    return render(
        "cpp/prelude.hpp.j2", project=project, headers=[(include, include in c_headers) for include in project.includes]
    )


def render_sources(plan: Plan, project: Project, code_of: FragmentRenderer) -> dict[str, str]:
    files = {f"{shard.name}.cpp": _ShardWriter(plan.module, code_of).render(shard) for shard in plan.shards}
    additions = list(project.preset.additions)
    files["module.cpp"] = render("cpp/module.cpp.j2", plan=plan, has_additions=bool(additions))
    if plan.converted:
        files["pybind11_converters.cpp"] = render(
            "cpp/converters.cpp.j2", types=plan.converted, headers=project.preset.casters.headers
        )
    if additions:
        files["pybind11_additions.cpp"] = render("cpp/additions.cpp.j2", functions=additions)
    return files


def _flags(owner: str, flags: Iterable[str]) -> str:
    return " | ".join(f"bs::{owner}::{flag}" for flag in sorted(flags)) or "0"


def function_doc(function: Function, module: str, *, name: str, first: str) -> str:
    """In the form that bs::Function::doc describes. `first` is what Python's signature starts with."""
    plain = {", ".join(parameter_list(overload, typed=False)) for overload in function.overloads}
    parameters = plain.pop() if len(plain) == 1 and "static_or_method" not in function.flags else "*args, **kwargs"
    signatures = dict.fromkeys(name + python_signature(overload, module) for overload in function.overloads)
    comments = dict.fromkeys(overload.doc for overload in function.overloads if overload.doc)
    head = f"{name}({', '.join(filter(None, (first, parameters)))})\n--"
    return "\n\n".join([head, "\n".join(signatures), *comments])


@dataclass(frozen=True)
class _FunctionRow:
    name: str
    identifier: str
    doc: str
    overloads: list[str]
    flags: str


@dataclass(frozen=True)
class _PropertyRow:
    name: str
    identifier: str
    overloads: list[str]
    accessors: str
    flags: str
    offset: str
    doc: str


class _ShardWriter:
    def __init__(self, module: str, code_of: FragmentRenderer) -> None:
        self._module, self._code_of = module, code_of
        self._identifiers = Identifiers()
        self._parameter_lists: dict[str, str] = {}  # by their rows; overloads with the same ones share them

    def render(self, shard: Shard) -> str:
        references = (
            *shard.imported,
            *(target for _, target in shard.aliases),
            *(enum.reference for enum in shard.enums),
        )
        owners: list[Class | Scope] = [*shard.classes, *shard.scopes]
        fragments = with_needs(
            [*(found.declaration for found in references), *(f for owner in owners for f in fragments_of(owner))]
        )
        declarations = sorted(
            (fragment for fragment in fragments if fragment.template == "cpp/extern.cpp.j2"), key=lambda f: f.name
        )
        classes = [self._class(found) for found in shard.classes]
        scopes = [
            (scope, *self._members(f"scope {scope.path}", scope.functions, scope.properties, in_class=False))
            for scope in shard.scopes
        ]
        return render(
            "cpp/shard.cpp.j2",
            shard=shard,
            includes=sorted(self._code_of(fragment) for fragment in fragments if fragment.is_include),
            declarations=map(self._code_of, declarations),
            fragments=[self._code_of(f) for f in fragments if not f.is_include and f.template != "cpp/extern.cpp.j2"],
            parameter_lists=sorted((name, rows) for rows, name in self._parameter_lists.items()),
            classes=classes,
            scopes=scopes,
            class_rows=[*(found.reference.row for found in shard.classes), *self._imported(shard, "class_")],
            enum_rows=[*(found.reference.row for found in shard.enums), *self._imported(shard, "enum_")],
        )

    @staticmethod
    def _imported(shard: Shard, prefix: str) -> Iterator[str]:
        return (found.row for found in shard.imported if found.row.startswith(prefix))

    def _class(self, bound: Class) -> str:
        reference: Reference = bound.reference
        identifier, functions, properties = self._members(reference.row, bound.methods, bound.properties, in_class=True)
        lifecycle = dict(bound.lifecycle)
        last = max(map(_LIFECYCLE.index, lifecycle), default=-1)
        short_name = reference.path.rpartition(".")[2]
        return render(
            "cpp/class.cpp.j2",
            bound=bound,
            row=reference.row,
            type=reference.type.bare,
            identifier=identifier,
            functions=functions,
            properties=properties,
            constructors=bound.constructors
            and self._function(reference.row, bound.constructors, name=short_name, first=""),
            flags=_flags("Class", bound.flags),
            lifecycle=", ".join(lifecycle.get(member, "nullptr") for member in _LIFECYCLE[: last + 1]),
        )

    def _members(
        self, owner: str, functions: Iterable[Function], properties: Iterable[Property], *, in_class: bool
    ) -> tuple[str, list[_FunctionRow], list[_PropertyRow]]:
        identifier = self._identifiers.unique(owner, owner)
        rows = []
        for function in functions:
            first = (
                "$module, /"
                if not in_class
                else ""
                if function.flags & {"is_static", "static_or_method"}
                else "$self, /"
            )
            rows.append(self._function(identifier, function, name=function.name, first=first))
        return identifier, rows, [self._property(identifier, found) for found in properties]

    def _function(self, owner: str, function: Function, *, name: str, first: str) -> _FunctionRow:
        identifier = self._identifiers.unique(f"{owner} {function.name}", function.name)
        doc = function_doc(function, self._module, name=name, first=first)
        return _FunctionRow(
            function.name,
            identifier,
            doc,
            list(map(self._overload, function.overloads)),
            _flags("Function", function.flags),
        )

    def _property(self, owner: str, found: Property) -> _PropertyRow:
        identifier = self._identifiers.unique(f"{owner} {found.name}", found.name)
        accessors = (found.get, found.get_const, found.set)
        present = [overload for overload in accessors if overload]
        pointers = ", ".join(
            f"&overloads_{identifier}[{present.index(overload)}]" if overload else "nullptr" for overload in accessors
        )
        return _PropertyRow(
            found.name,
            identifier,
            list(map(self._overload, present)),
            pointers,
            _flags("Property", found.flags),
            found.offset,
            found.get.doc,
        )

    def _overload(self, overload: Overload) -> str:
        slots = overload.parameters
        rows = ", ".join(map(self._parameter, (overload.receiver, *slots)))
        parameters = self._parameter_lists.setdefault(rows, f"parameters_{digest(rows, size=5)}")
        required = sum(not slot.optional for slot in slots) - ("variadic" in overload.flags)
        cells = [overload.thunk.name, parameters, str(len(slots)), str(required), _flags("Overload", overload.flags)]
        cells += [f'"{" ".join(slot.name for slot in slots)}"', *[f"&{overload.makes}"] * bool(overload.makes)]
        return f"{{{', '.join(cells)}}}"

    @staticmethod
    def _parameter(slot: Slot | None) -> str:
        if slot is None:
            return "{}"
        cells = [slot.row, *[_flags("Parameter", slot.flags)] * bool(slot.flags), *[f"{slot.link}u"] * bool(slot.link)]
        return f"{{{', '.join(cells)}}}"
