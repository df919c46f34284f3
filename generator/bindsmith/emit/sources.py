"""Renders a plan's C++."""

from functools import partial

from bindsmith.emit.environment import FragmentRenderer, render
from bindsmith.lower import fragments as cpp
from bindsmith.lower.classes import ClassCode, class_code
from bindsmith.lower.fragments import Section, with_needs
from bindsmith.lower.hints import HintWriter
from bindsmith.lower.lowering import Lowering
from bindsmith.lower.rows import RowWriter
from bindsmith.lower.shards import Shard, deal
from bindsmith.model.types import Kind
from bindsmith.plan.bindings import Plan
from bindsmith.preset.project import Project


def render_prelude(project: Project, c_headers: frozenset[str]) -> str:
    return render(
        "cpp/prelude.hpp.j2", project=project, headers=[(include, include in c_headers) for include in project.includes]
    )


def render_sources(plan: Plan, project: Project, lower: Lowering, code_of: FragmentRenderer) -> dict[str, str]:
    shards = deal(plan, [class_code(lower, bound) for bound in plan.classes])
    files = {f"{shard.name}.cpp": _render_shard(plan, shard, lower, code_of) for shard in shards}
    additions = list(project.preset.additions)
    files["module.cpp"] = render(
        "cpp/module.cpp.j2",
        plan=plan,
        shards=shards,
        has_additions=bool(additions),
        watches_frees=project.preset.watch_frees,
    )
    if plan.casters:
        headers = project.preset.casters.headers
        files["pybind11_converters.cpp"] = render("cpp/converters.cpp.j2", types=plan.casters, headers=headers)
    if additions:
        files["pybind11_additions.cpp"] = render("cpp/additions.cpp.j2", functions=additions)
    return files


def _render_shard(plan: Plan, shard: Shard, lower: Lowering, code_of: FragmentRenderer) -> str:
    rows, label = RowWriter(lower, HintWriter.omitting(plan, plan.module)), HintWriter.omitting(plan)
    named = [*shard.imported, *(type_ for _, type_ in shard.aliases), *(enum.type for enum in shard.enums)]
    needs = [lower.declaration(type_) if type_ in plan.locations else cpp.STRINGS for type_ in named]
    needs += [lower.fragment(found) for code in shard.classes for found in code.bound.asserted]
    needs += [lower.fragment(enum.asserted) for enum in shard.enums if enum.asserted]
    needs += [need for code in shard.classes for need in code.needs]
    needs += [lower.fragment(overload.body) for scope in shard.scopes for overload in scope.members.overloads()]
    needs += [lower.fragment(overload.body) for enum in shard.enums for overload in enum.operators.overloads()]
    sections: dict[Section, dict[str, str]] = {section: {} for section in Section}
    for fragment in with_needs(needs):
        sections[fragment.section][fragment.name] = code_of(fragment, label(fragment.label) if fragment.label else "")
    return render(
        "cpp/shard.cpp.j2",
        shard=shard,
        locations=plan.locations,
        row_of=lambda type_: lower.declaration(type_).name,
        includes=sorted(sections[Section.INCLUDES].values()),
        declarations=[line for _, line in sorted(sections[Section.DECLARATIONS].items())],
        fragments=sections[Section.CODE].values(),
        enums=[
            (enum, rows.members(f"operators {enum.type.bare}", enum.operators, enum.type.display))
            for enum in shard.enums
        ],
        classes=list(map(partial(_render_class, plan, lower, rows), shard.classes)),
        scopes=[(scope.path, rows.members(f"scope {scope.path}", scope.members)) for scope in shard.scopes],
        parameter_lists=sorted((name, listed) for listed, name in rows.parameter_lists.items()),
        class_types=[
            *(code.bound.type for code in shard.classes),
            *(t for t in shard.imported if t.kind is not Kind.ENUM),
        ],
        enum_types=[*(enum.type for enum in shard.enums), *(t for t in shard.imported if t.kind is Kind.ENUM)],
    )


def _render_class(plan: Plan, lower: Lowering, rows: RowWriter, code: ClassCode) -> str:
    bound, path = code.bound, plan.locations[code.bound.type].path
    return render(
        "cpp/class.cpp.j2",
        code=code,
        bound=bound,
        path=path,
        rows=rows.members(code.row, bound.members, path.rpartition(".")[2]),
        fields=[(field, lower.incoming(field.value).row) for field in bound.fields],
        bases=[(base.bare, lower.declaration(base).name, has_way_down) for base, has_way_down in bound.bases],
        flags=cpp.flags(bound.flags),
    )
