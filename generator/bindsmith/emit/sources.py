"""Renders a plan's C++."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bindsmith.emit.environment import FragmentRenderer, render
from bindsmith.lower import fragments as cpp
from bindsmith.lower.classes import ClassCode, class_code
from bindsmith.lower.fragments import Fragment, Section, with_needs
from bindsmith.lower.function_pointers import taken_signatures
from bindsmith.lower.hints import HintWriter
from bindsmith.lower.lowering import Lowering
from bindsmith.lower.rows import RowWriter
from bindsmith.lower.shards import Shard, deal
from bindsmith.model.types import Kind
from bindsmith.output import Passage
from bindsmith.plan.bindings import Enumeration, Plan
from bindsmith.preset.project import Project
from bindsmith.progress import counted

_REQUIREMENTS = {cpp.ARRAYS: "numpy>=1.26,<3", cpp.SPARSE: "scipy>=1.11"}


class _Code(NamedTuple):
    """A passage whose place is not known yet."""

    text: str
    names: tuple[str, ...]
    declaration: str
    needs: Sequence[Fragment]


def render_prelude(project: Project, hidden: Sequence[str], c_headers: frozenset[str]) -> str:
    """`hidden` are the macros that the runtime's headers must not see."""
    headers = [(include, include in c_headers) for include in project.includes]
    return render("cpp/prelude.hpp.j2", project=project, hidden=hidden, headers=headers)


def render_sources(
    plan: Plan, project: Project, lower: Lowering, code_of: FragmentRenderer, *, headers_lock: bool
) -> tuple[dict[str, str], dict[str, tuple[Passage, ...]], tuple[str, ...]]:
    """The files, each shard's passages, and the Python packages that they need."""
    shards = deal(plan, [class_code(lower, bound) for bound in plan.classes], len(project.instantiations))
    files, passages, used = {}, {}, set()
    taken = taken_signatures(plan)
    for shard in counted("writing", shards, len(shards)):
        rows = RowWriter(lower, HintWriter.omitting(plan, plan.module), taken)
        name = f"{shard.name}.cpp"
        needs = with_needs([*([cpp.FUNCTION_POINTERS] if taken else []), *_needs(plan, shard, lower)])
        files[name], passages[name] = _render_shard(plan, shard, needs, lower, rows, code_of)
        used.update(needs)
    additions = list(project.preset.additions)
    files["module.cpp"] = render(
        "cpp/module.cpp.j2",
        plan=plan,
        shards=shards,
        has_additions=bool(additions),
        watches_frees=project.preset.watch_frees,
        may_lock=headers_lock
        or bool(project.recipe.sources)
        or ".a" in {each.suffix for each in project.recipe.libraries},
    )
    if plan.casters:
        headers = project.preset.casters.headers
        files["pybind11_converters.cpp"] = render("cpp/converters.cpp.j2", types=plan.casters, headers=headers)
    if additions:
        files["pybind11_additions.cpp"] = render("cpp/additions.cpp.j2", functions=additions)
    return files, passages, tuple(package for header, package in _REQUIREMENTS.items() if header in used)


def _render_shard(
    plan: Plan, shard: Shard, needs: Sequence[Fragment], lower: Lowering, rows: RowWriter, code_of: FragmentRenderer
) -> tuple[str, tuple[Passage, ...]]:
    label = HintWriter.omitting(plan)
    sections: dict[Section, dict[Fragment, str]] = {section: {} for section in Section}
    for fragment in needs:
        sections[fragment.section][fragment] = code_of(fragment, label(fragment.label) if fragment.label else "")
    fragments = [_Code(text, (f.name,), f.declaration, f.needs) for f, text in sections[Section.CODE].items()]
    types = [_render_enum(plan, lower, rows, enum) for enum in shard.enums]
    types += [_render_class(plan, lower, rows, code) for code in shard.classes]
    text = render(
        "cpp/shard.cpp.j2",
        shard=shard,
        locations=plan.locations,
        row_of=lambda type_: lower.declaration(type_).name,
        includes=sorted(sections[Section.INCLUDES].values()),
        declarations=[line for _, line in sorted(sections[Section.DECLARATIONS].items(), key=lambda e: e[0].name)],
        fragments=[code.text for code in fragments],
        types=[code.text for code in types],
        scopes=[(scope.path, rows.members(f"scope {scope.path}", scope.members)) for scope in shard.scopes],
        parameter_lists=sorted((name, listed) for listed, name in rows.parameter_lists.items()),
        class_types=[
            *(code.bound.type for code in shard.classes),
            *(t for t in shard.imported if t.kind is not Kind.ENUM),
        ],
        enum_types=[*(enum.type for enum in shard.enums), *(t for t in shard.imported if t.kind is Kind.ENUM)],
    )
    return text, tuple(_passages(text, [*fragments, *types]))


def _needs(plan: Plan, shard: Shard, lower: Lowering) -> Iterator[Fragment]:
    named = [*shard.imported, *(type_ for _, type_ in shard.aliases), *(enum.type for enum in shard.enums)]
    named += (type_ for template in shard.templates for _, type_ in template.classes)
    yield from (lower.declaration(type_) if type_ in plan.locations else cpp.STRINGS for type_ in named)
    yield from (lower.fragment(found) for code in shard.classes for found in code.bound.asserted)
    yield from (lower.fragment(enum.asserted) for enum in shard.enums if enum.asserted)
    yield from (need for code in shard.classes for need in code.needs)
    members = [*(scope.members for scope in shard.scopes), *(enum.operators for enum in shard.enums)]
    yield from (lower.fragment(overload.body) for each in members for overload in each.overloads())


def _passages(shard: str, in_order: Iterable[_Code]) -> Iterator[Passage]:
    start, line = 0, 1
    for code in in_order:
        previous, start = start, shard.index(code.text, start)
        line += shard.count("\n", previous, start)
        lines = range(line, line + code.text.count("\n"))
        yield Passage(lines, code.names, code.declaration, tuple(need.name for need in code.needs))


def _render_enum(plan: Plan, lower: Lowering, rows: RowWriter, enum: Enumeration) -> _Code:
    type_, row = enum.type, lower.declaration(enum.type).name
    operators = rows.members(f"operators {type_.bare}", enum.operators, type_.display)
    text = render("cpp/enum.cpp.j2", enum=enum, row=row, path=plan.locations[type_].path, operators=operators)
    return _Code(text, (row,), type_.display, ())


def _render_class(plan: Plan, lower: Lowering, rows: RowWriter, code: ClassCode) -> _Code:
    bound, path = code.bound, plan.locations[code.bound.type].path
    members = rows.members(code.row, bound.members, path.rpartition(".")[2])
    bases_row = f"bases_{members.identifier}"
    text = render(
        "cpp/class.cpp.j2",
        code=code,
        bound=bound,
        path=path,
        rows=members,
        fields=[(field, lower.incoming(field.value).row) for field in bound.fields],
        bases=[(base.bare, lower.declaration(base).name, has_way_down) for base, has_way_down in bound.bases],
        bases_row=bases_row,
        flags=cpp.flags(bound.flags),
    )
    return _Code(text, (code.row, bases_row), bound.type.display, code.needs)
