"""The path from a project to its generated files: front end, facts, plan, lowering, templates."""

import gc
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from bindsmith.emit.environment import FragmentRenderer
from bindsmith.emit.environment import render as render_template
from bindsmith.emit.report import render_report, symbols_of
from bindsmith.emit.sources import render_prelude, render_sources
from bindsmith.emit.stubs import render_stubs
from bindsmith.facts.abilities import Abilities, Trial
from bindsmith.facts.compiler import Compiler, Prober, Tried
from bindsmith.facts.facts import Facts
from bindsmith.facts.types import Types
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.frontend.probes import Piece, ProbeRunner
from bindsmith.infer.holding import guess_holding
from bindsmith.infer.rules import Rules
from bindsmith.lower.fragments import Fragment, Section, with_needs
from bindsmith.lower.lowering import Lowering
from bindsmith.output import Export, Host, Output
from bindsmith.plan.names import default_name
from bindsmith.plan.planner import Planner
from bindsmith.preset.project import Project
from bindsmith.resources import shipped

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # nearly all that is made here lives to the end
_PLACE = re.compile(r" at [^()']*:\d+:\d+")  # of a lambda or an unnamed type, in a compiler's error


def render(project: Project, host: Host, parents: Sequence[Output]) -> Output:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if parents:
        gc.collect()  # their translation units are large, and held by cycles
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    lower, code_of = Lowering(), FragmentRenderer()
    headers = b"".join(path.read_bytes() for path in sorted((shipped("runtime") / "include").rglob("*.hpp")))
    runner = ProbeRunner(
        compiler.parser,
        lambda code: render_template("cpp/namespace.cpp.j2", code=code),
        hashlib.sha256(headers).hexdigest(),
        compiler.linkage,
    )
    rules = Rules(project, compiler)
    entries = compiler.resolve_entries([(entry.cpp, entry.where) for entry in project.instantiations])
    exports = {cpp: export for parent in parents for cpp, export in parent.exports.items()}
    named = {entry.type.bare for entry in entries if entry.type and not entry.function}
    named |= {cpp for cpp, export in exports.items() if export.named}
    facts = gather_facts(project, compiler, frozenset(named), partial(_probe, runner, code_of, lower.trial))
    plan = Planner(project, facts, rules, partial(_probe, runner, code_of, lower.fragment), entries, parents).plan()
    runner.save()
    symbols = symbols_of(plan)
    files = {"prelude.hpp": compiler.prelude, "report.json": render_report(symbols)}
    files |= render_sources(plan, project, lower, code_of) | render_stubs(plan)
    for type_, location in plan.locations.items():
        if location.module == plan.module and not location.unnamed:
            exports[type_.bare] = Export(plan.module, location.path, type_.bare in named)
    return Output(plan.module, files, symbols, exports, compiler.inputs, tuple(rules.unmatched()))


def gather_facts(project: Project, compiler: Compiler, named: frozenset[str], probe: Prober[Trial]) -> Facts:
    types = Types(project, compiler, named)
    return Facts(compiler, types, Abilities(project, compiler, types, probe), partial(guess_holding, compiler))


def name_entries(project: Project, host: Host, cpps: Sequence[str]) -> list[tuple[str, str]]:
    """Each as an entry of `instantiate`: what all its spellings have in common, and its default Python name."""
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    return [(entry.canonical, default_name(entry)) for entry in compiler.resolve_entries([(cpp, "") for cpp in cpps])]


def _probe(
    runner: ProbeRunner,
    code_of: FragmentRenderer,
    lower: Callable[[Tried], Fragment],
    groups: Sequence[Sequence[Tried]],
) -> Mapping[Tried, str]:
    probes = {
        part: tuple(Piece(code_of(need), need.section is Section.INCLUDES) for need in with_needs([lower(part)]))
        for group in groups
        for part in group
    }
    failed = runner.failures([[probes[part] for part in group] for group in groups])
    return {part: _PLACE.sub("", failed[pieces]) for part, pieces in probes.items() if pieces in failed}
