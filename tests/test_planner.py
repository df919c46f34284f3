"""Decisions of the planner, and what it does when it meets a difference or a bug."""

import json
import pkgutil

import pytest

from bindsmith.generation.fresh import regenerate
from bindsmith.toolchain.machine import find_machine

HEADER = """
namespace lib {
inline int pick(double) { return 0; }
inline int pick(int) { return 1; }
inline int good() { return 0; }
int gone();
template <class T> struct Box { int bad() { return T::absent; } int good() { return 0; } };
using IntBox = Box<int>;
class Safe {
    static constexpr int secret = 1;
public:
    int open(int code = secret, int tries = secret) { return code; }
};
}
"""


@pytest.fixture(scope="module")
def sources(build):
    return build.sources(build.preset("planned", "headers: lib.hpp\nnamespaces: lib\n", {"lib.hpp": HEADER}))


def test_overloads_are_ordered_by_preference(sources):
    stubs = (sources / "__init__.pyi").read_text()
    assert stubs.index("def pick(arg1: int)") < stubs.index("def pick(arg1: float)")


def test_what_the_compiler_or_the_linker_would_reject_is_skipped_alone(sources):
    skipped = json.loads((sources / "report.json").read_text())["skipped"]
    assert {each["symbol"]: each["code"] for each in skipped} == {
        "lib::Box<int>::bad": "ill-formed",
        "lib::gone": "undefined",
    }


def test_a_default_that_cannot_be_written_is_left_to_cpp(sources):
    assert "def open(self, code: int = ..., tries: int = ...)" in (sources / "__init__.pyi").read_text()
    assert "bs::Overload::no_gaps" in (sources / "shard_00.cpp").read_text()


def test_explain_gives_each_conclusion_with_its_evidence(build, bindsmith):
    header = """
    struct Item {};
    struct Shelf { Item *shown; Item *put(Item *item, const void *data, unsigned size) { return shown = item; } };
    """
    said = bindsmith("explain", build.preset("explained", "headers: lib.hpp\n", {"lib.hpp": header}), "put").stdout
    assert "`size` counts `data` (from its name)" in said
    assert "The receiver keeps `item` alive, until another takes its place (from the body)" in said


def test_what_a_lone_namespace_shares_with_the_globals_is_in_its_submodule(build):
    header = """
    inline int limit() { return 1; }
    inline int pick(int) { return 1; }
    struct Box { int side = 1; };
    namespace lib {
    inline int limit() { return 2; }
    inline int pick(const char *) { return 2; }
    struct Box { int side = 2; };
    inline Box alone() { return {}; }
    inline int lib() { return 3; }
    }
    """
    m = build(build.preset("namesakes", "headers: lib.hpp\n", {"lib.hpp": header}))
    assert [m.limit(), m.lib.limit()] == [1, 2]
    assert [m.Box().side, m.lib.Box().side] == [1, 2]
    assert [m.pick(0), m.pick("")] == [1, 2]
    assert type(m.alone()) is m.lib.Box
    assert m.lib.lib() == 3


def test_classes_that_hold_each_other_are_planned_without_walking_every_path(build):
    count = 30
    members = "std::shared_ptr<N{}> a, b; std::vector<N{}> c; std::unique_ptr<N{}> d; int *own;"
    header = "#include <memory>\n#include <vector>\n" + "".join(f"struct N{i};\n" for i in range(count))
    header += "".join(
        f"struct N{i} {{ {members.format(*((i + jump) % count for jump in (1, 3, 7)))} }};\n" for i in range(count)
    )
    header += "struct D0 { int *at; };\n" + "".join(f"struct D{i + 1} {{ D{i} left, right; }};\n" for i in range(14))
    sources = build.sources(build.preset("class_graph", "headers: lib.hpp\n", {"lib.hpp": header}))
    assert (sources / "__init__.pyi").read_text().count("\nclass N") >= count


def test_a_compiler_that_reads_a_field_or_an_enumerator_differently_stops_the_build(build, bindsmith, tmp_path):
    header = """
    #ifdef HIDDEN_FROM_THE_PARSER
    struct Sample { double value; int same; };
    enum Level { low, medium, high };
    #else
    struct Sample { float value; int same; };
    enum Level { low, high };
    #endif
    """
    launcher = tmp_path / "launcher"
    launcher.write_text(
        '#!/bin/sh\ncase "$*" in *prelude*|*shard*) exec "$@" -DHIDDEN_FROM_THE_PARSER;; esac\nexec "$@"\n'
    )
    launcher.chmod(0o755)
    preset = build.preset("misread", "headers: lib.hpp\n", {"lib.hpp": header})
    said = bindsmith("build", preset, "--out", tmp_path, "--launcher", launcher, status=2).stderr
    assert "reads this declaration differently" in said
    assert 'skip: ["Level", "Sample::value"]' in said


@pytest.mark.parametrize(
    ("step", "victim"),
    [
        ("bindsmith.plan.calls.readings", "lib::Safe::open(int, int)"),
        ("bindsmith.lower.lowering.call_thunk", "lib::Safe::open(int, int)"),
        ("bindsmith.plan.classes.plan_trampoline", "lib::Safe"),
        ("bindsmith.plan.classes.describe", "lib::Safe"),
    ],
)
def test_a_bug_costs_only_the_declaration_that_meets_it(build, monkeypatch, step, victim):
    original = pkgutil.resolve_name(step)

    def broken(*arguments, **keywords):
        if ("name='open'" if "open" in victim else "::lib::Safe") in repr(arguments):
            raise KeyError("oops")
        return original(*arguments, **keywords)

    monkeypatch.setattr(step, broken)
    preset = build.preset("planned", "headers: lib.hpp\nnamespaces: lib\n", {"lib.hpp": HEADER})
    output = regenerate(preset, preset.read_bytes(), find_machine(None), None).output
    assert output.warnings == (f"`{victim}` is left out because of a bug in bindsmith: KeyError('oops') in `broken`",)
    assert "def good(" in output.files["__init__.pyi"]
