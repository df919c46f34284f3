"""The path from a project to its generated files: front end, facts, plan, lowering, templates."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

from bindsmith.emit.environment import FragmentRenderer
from bindsmith.emit.report import render_report, symbols_of
from bindsmith.emit.sources import render_prelude, render_sources
from bindsmith.emit.stubs import render_stubs
from bindsmith.facts.abilities import Abilities, Prober
from bindsmith.facts.compiler import Compiler
from bindsmith.facts.facts import Facts
from bindsmith.facts.types import Types
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.frontend.parser import Parser
from bindsmith.frontend.runtime_names import clashing_defines
from bindsmith.generation.probing import Probing
from bindsmith.infer.holding import guess_holding
from bindsmith.infer.proposals import Proposals, propose
from bindsmith.infer.rules import Rules, name_of
from bindsmith.infer.threads import headers_may_lock, is_for_threads
from bindsmith.lower.lowering import Lowering
from bindsmith.output import Export, Host, Output
from bindsmith.plan.bindings import Plan
from bindsmith.plan.flags import ClassFlag
from bindsmith.plan.names import default_name
from bindsmith.plan.planner import Planner
from bindsmith.plan.skips import Reason
from bindsmith.preset.project import Project


def render(project: Project, host: Host, parents: Sequence[Output]) -> Output:
    if parents:
        gc.collect()  # their translation units are large, and held by cycles
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    lower, code_of = Lowering(), FragmentRenderer()
    probing = Probing(compiler, code_of)
    rules = Rules(project, compiler)
    entries = compiler.resolve_entries([(entry.cpp, entry.where) for entry in project.instantiations])
    exports = {cpp: export for parent in parents for cpp, export in parent.exports.items()}
    named = {entry.type.bare for entry in entries if entry.type and not entry.function}
    named |= {cpp for cpp, export in exports.items() if export.named}
    with closing(probing):
        facts = gather_facts(project, compiler, frozenset(named), partial(probing.failures, lower.trial))
        plan = Planner(project, facts, rules, partial(probing.failures, lower.fragment), entries, parents).plan()
    probing.save()
    symbols = symbols_of(plan)
    files = {"prelude.hpp": compiler.prelude, "report.json": render_report(symbols)}
    sources, passages, requirements = render_sources(
        plan, project, lower, code_of, headers_lock=headers_may_lock(facts)
    )
    files |= sources | render_stubs(plan)
    for type_, location in plan.locations.items():
        if location.module == plan.module and not location.unnamed:
            exports[type_.bare] = Export(plan.module, location.path, type_.bare in named)
    bugs = [f"`{s.declaration}` is left out because of {s.detail}" for s in symbols if s.reason == Reason.BUG.code]
    warnings = (*compiler.warnings, *_lost_to_rules(plan, rules), *rules.unmatched(), *bugs)
    # g++ looks for the targets of a virtual call along every path to the base.
    polymorphic = (found.type for found in plan.classes if ClassFlag.POLYMORPHIC in found.flags)
    flags = ("-fno-devirtualize",) if any(map(facts.abilities.has_stacked_diamonds, polymorphic)) else ()
    return Output(plan.module, files, passages, symbols, exports, compiler.inputs, warnings, flags, requirements)


def _lost_to_rules(plan: Plan, rules: Rules) -> Iterator[str]:
    for outcome in plan.outcomes:
        is_rejected = outcome.skip and outcome.skip.reason is Reason.BINDING_REJECTED
        if outcome.skip and is_rejected and (keys := rules.keys_with_cpp(outcome.declaration)):
            left_out = f"`{name_of(outcome.declaration)}` is left out, perhaps for its `{'` or `'.join(keys)}`"
            yield f"{rules.where(outcome.declaration)}: {left_out}: {outcome.skip.detail}"


def gather_facts(project: Project, compiler: Compiler, named: frozenset[str], probe: Prober) -> Facts:
    types = Types(project, compiler, named)
    return Facts(
        compiler, types, Abilities(project, compiler, types, probe), partial(guess_holding, compiler), is_for_threads
    )


def precompile(project: Project, host: Host) -> None:
    """Leaves the headers in the cache, parsed as `render` first asks for them."""
    Parser(project, host, render_prelude(project, clashing_defines(project), frozenset()))


def propose_lines(project: Project, host: Host) -> Proposals:
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    facts = gather_facts(project, compiler, frozenset(), lambda trials: {})
    return propose(facts, Rules(project, compiler))


def name_entries(project: Project, host: Host, new: str, present: Sequence[str]) -> list[tuple[str, str]]:
    """Each as an entry of `instantiate`: what all its spellings have in common, and its default Python name."""
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    entries = compiler.resolve_entries([(cpp, "") for cpp in (new, *present)], trusted=present)
    return [(entry.canonical, default_name(entry)) for entry in entries]
