"""The path from a project to its generated files: front end, plan, templates."""

import gc
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import partial

from bindsmith.emit.environment import FragmentRenderer
from bindsmith.emit.environment import render as render_template
from bindsmith.emit.report import render_report
from bindsmith.emit.sources import render_prelude, render_sources
from bindsmith.emit.stubs import render_stubs
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.frontend.probes import Piece, ProbeRunner
from bindsmith.output import Host, Output
from bindsmith.plan import instantiations
from bindsmith.plan.fragments import Fragment, with_needs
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
    code_of = FragmentRenderer()
    headers = b"".join(path.read_bytes() for path in sorted((shipped("runtime") / "include").rglob("*.hpp")))
    runner = ProbeRunner(
        compiler.parser,
        lambda code: render_template("cpp/namespace.cpp.j2", code=code),
        hashlib.sha256(headers).hexdigest(),
        compiler.linkage,
    )

    def probe(groups: Sequence[Sequence[Fragment]]) -> Mapping[Fragment, str]:
        probes = {
            f: tuple(Piece(code_of(need), need.is_include) for need in with_needs([f]))
            for group in groups
            for f in group
        }
        failed = runner.failures([[probes[fragment] for fragment in group] for group in groups])
        return {fragment: _PLACE.sub("", failed[pieces]) for fragment, pieces in probes.items() if pieces in failed}

    planned = Planner(project, compiler, probe, parents).plan()
    runner.save()
    files = {"prelude.hpp": compiler.prelude, "report.json": render_report(planned.symbols)}
    files |= render_sources(planned.plan, project, code_of) | render_stubs(planned.plan)
    return Output(project.preset.module, files, planned.symbols, planned.exports, compiler.inputs, planned.warnings)


def resolve_types(project: Project, host: Host, cpps: Sequence[str]) -> list[instantiations.Resolved]:
    """What each spelling of a class or function means, as an entry of `instantiate`."""
    compiler = ClangCompiler(project, host, partial(render_prelude, project))
    return instantiations.resolve(compiler, [(cpp, "") for cpp in cpps])
