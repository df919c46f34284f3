"""Decisions of the planner that show in the stubs and the report, with nothing compiled."""

import json

import pytest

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
