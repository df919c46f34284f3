from functools import partial

import pytest

from bindsmith.emit.sources import render_prelude
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.generation.fresh import describe_host
from bindsmith.preset.load import load_layer
from bindsmith.preset.locate import locate
from bindsmith.toolchain.machine import find_machine


@pytest.fixture(scope="module")
def read_header(build):
    """Gives the front end and the project. Nothing is compiled."""

    def read(name, header, settings=""):
        preset, machine = build.preset(name, f"headers: lib.hpp\n{settings}", {"lib.hpp": header}), find_machine(None)
        located = locate(load_layer(preset, preset.read_bytes()), machine)
        project = located.project
        return ClangCompiler(project, describe_host(located, machine)[0], partial(render_prelude, project)), project

    return read
