"""Bodies are read in every source and instantiation, though not all of them stay parsed."""

from functools import partial

import pytest

from bindsmith.emit.sources import render_prelude
from bindsmith.frontend import sources
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.generation.fresh import describe_host
from bindsmith.model.bodies import GLOBAL, THIS, UNSEEN, Depth, Flow
from bindsmith.preset.load import load_layer
from bindsmith.preset.locate import locate
from bindsmith.toolchain.machine import find_machine

COUNT = 30
HEADER = """#pragma once
struct Item { int value; };
struct Sink { virtual void take(const Item &) {} };
template <int> struct Cell { const void *at; void set(const Item &item) { at = &item; } };
""" + "".join(f"void keep{index}(const Item &);\n" for index in range(COUNT))
SOURCES = {
    f"part{index}.cpp": f"""#include "lib.hpp"
static const Item *kept;
void keep{index}(const Item &item) {{ kept = &item; }}
"""
    for index in range(COUNT)
}
SOURCES["part0.cpp"] += "struct Hoard : Sink { const Item *at; void take(const Item &item) { at = &item; } };\n"


@pytest.fixture
def compiler(build, monkeypatch):
    monkeypatch.setattr(sources, "_MOST_FILES_KEPT", 0)
    text = f"headers: lib.hpp\nsources: [{', '.join(SOURCES)}]\n"
    preset, machine = build.preset("many", text, {"lib.hpp": HEADER, **SOURCES}), find_machine(None)
    located = locate(load_layer(preset, preset.read_bytes()), machine)
    return ClangCompiler(located.project, describe_host(located, machine)[0], partial(render_prelude, located.project))


def method(compiler, spelling):
    (type_,) = compiler.resolve_types([spelling])
    return compiler.members(type_).functions[-1]


def test_every_source(compiler):
    functions = compiler.declarations(lambda name: name[-1].startswith("keep"))
    assert len(functions) == COUNT
    for function in functions:
        assert compiler.body(function).flows == {Flow(0, Depth.ADDRESS, GLOBAL)}, function.name


def test_an_overrider_in_a_source_that_was_dropped(compiler):
    assert compiler.body(method(compiler, "Sink")).flows == {Flow(0, Depth.ADDRESS, THIS)}


def test_an_overrider_that_may_not_be_parsed_again_could_do_anything(monkeypatch, request):
    monkeypatch.setattr(sources, "_MOST_PARSES", 1)
    compiler = request.getfixturevalue("compiler")
    assert Flow(0, Depth.ADDRESS, UNSEEN) in compiler.body(method(compiler, "Sink")).flows


def test_every_instantiation(compiler):
    for index in range(COUNT):
        assert compiler.body(method(compiler, f"Cell<{index}>")).flows == {Flow(0, Depth.ADDRESS, THIS)}, index
