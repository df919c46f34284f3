"""What would need an undefined symbol is left out, with the reason, and the rest of the module links."""

import copy
import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindsmith.platform.mangling import Table, table_symbols

HEADER = (Path(__file__).parent / "linking.hpp").read_text()


@pytest.fixture(scope="module")
def preset(build):
    return build.preset("linking", "headers: linking.hpp\nnamespaces: lib\n", {"linking.hpp": HEADER})


@pytest.fixture(scope="module")
def m(build, preset):
    return build(preset)


@pytest.fixture(scope="module")
def reasons(build, preset):
    report = json.loads((build.sources(preset) / "report.json").read_text())
    return {skip["symbol"].removeprefix("lib::"): skip["reason"] for skip in report["skipped"]}


@pytest.mark.parametrize(
    ("name", "lacking"),
    [
        ("builds_a_plugin", "lib::Plugin"),
        ("asks_for_type_info", "lib::Plugin's type_info"),
        ("casts", "lib::Plugin's type_info"),
        ("calls_directly", "lib::Plugin::describe"),
        ("Sealed::describe", "no library defines it"),
        ("Closed::describe", "no library defines it"),
        ("LeavesOut::LeavesOut", "librar"),
        ("has_a_local", "lib::Undying::~Undying"),
        ("has_a_temporary", "lib::Undying::~Undying"),
        ("deletes", "lib::Undying::~Undying"),
        ("copies_implicitly", "lib::Unique::Unique"),
        ("inherits_an_absent_constructor", "lib::Asks::Asks"),
        ("Leaf::Leaf", "lib::Unborn::Unborn"),
        ("Fault::Fault", "lib::Fault's virtual table"),
        ("Entry::operator==", "librar"),
        ("allocates", "lib::Pooled::operator new"),
        ("lists_too_few", "lib::Unborn::Unborn"),
        ("passes_as_an_argument", "lib::absent"),
        ("omits", "lib::absent"),
        ("Grid<int>::seek", "lib::Cursor::Cursor"),
        ("Grid<int>::count", "no library defines it"),
        ("Elsewhere<long>::twice", "no library defines it"),
        ("through_the_standard_library", "lib::Unborn::Unborn"),
        ("loops", "lib::Range::begin"),
        ("reads_a_table", "lib::absent"),
        ("keeps", "lib::absent"),
        ("cleans_up", "lib::tidy"),
        ("hook", "no library defines it"),
        ("trusts_the_hook", "lib::hook"),
        ("trusts_the_setting", "lib::setting"),
        ("ping", "lib::absent"),
        ("pong", "lib::absent"),
    ],
)
def test_the_report_names_what_is_lacking(reasons, name, lacking):
    assert lacking in reasons[name]


@pytest.mark.parametrize(
    "call",
    [
        "calls_through_the_table()",
        "Flat().score()",
        "Fills().one",
        "Overrides().number",
        "Many().one",
        "only_allocates()",
        "inherits_a_defined_constructor()",
        "defaulted(1)",
        "built_by_default(Unborn(1))",
        "gives()",
        "Numbers().size()",
        "Longs().once(0)",
        "Shorts().twice(1) - 1",
        "measures()",
        "discards()",
        "discards_the_other()",
        "switched_off()",
        "resets()",
        "tests_the_hook()",
        "tests_the_setting()",
        "lacks_both()",
    ],
)
def test_what_needs_nothing_absent_works(m, call):
    assert eval(call, dict(vars(m))) == 1


@pytest.mark.parametrize("name", ["Plugin", "Echo", "Deep", "Careless", "Freed"])
def test_a_class_that_cannot_be_made(m, name):
    with pytest.raises(TypeError, match="no usable constructor"):
        getattr(m, name)()


@pytest.mark.parametrize("name", ["Flat", "Many"])
def test_a_class_whose_part_cannot_be_copied(m, name):
    with pytest.raises(TypeError, match=name):
        copy.copy(getattr(m, name)())


def test_a_field_whose_initializer_is_absent_must_be_given(m):
    assert m.Initialized(2).number == 2
    with pytest.raises(TypeError, match="number"):
        m.Initialized()


def test_a_default_that_is_absent_must_be_given(m):
    with pytest.raises(TypeError, match="number"):
        m.defaulted()


def test_an_abstract_class_that_clang_built(build):
    files = {
        "shape.hpp": """
            struct Shape { explicit Shape(int sides); virtual ~Shape(); virtual double area() const = 0; int sides; };
            struct Square : Shape { Square() : Shape(4) {} double area() const override { return 1; } };
        """,
        "shape.cpp": '#include "shape.hpp"\nShape::Shape(int sides) : sides(sides) {}\nShape::~Shape() {}\n',
    }
    preset = build.preset("built_by_clang", "headers: shape.hpp\nlibraries: shape\n", files)
    subprocess.run(["clang++", "-shared", "-fPIC", "shape.cpp", "-o", "libshape.so"], cwd=preset.parent, check=True)
    m = build(preset)

    class Triangle(m.Shape):
        def area(self):
            return 2

    assert m.Square().sides == 4
    assert Triangle(3).sides == 3


def test_templates_that_a_source_instantiates(build):
    files = {
        "lib.hpp": """
            template <class T> struct Tally { static int count; T half(T); T twice(T); };
            template <class T> T Tally<T>::twice(T number) { return 2 * number; }
            template <class T> T thrice(T number) { return 3 * number; }
            template <class T> T special(T);
            template <> int special<int>(int);
            extern template struct Tally<int>;
            extern template int thrice<int>(int);
            using Ints = Tally<int>;
            using Longs = Tally<long>;
            inline int nine() { return thrice(3) * special(1); }
        """,
        "lib.cpp": """
            #include "lib.hpp"
            template <class T> int Tally<T>::count = 5;
            template <class T> T Tally<T>::half(T number) { return number / 2; }
            template <> int special<int>(int number) { return number; }
            template struct Tally<int>;
            template int thrice<int>(int);
        """,
    }
    m = build(build.preset("instantiated_by_source", "headers: lib.hpp\nsources: lib.cpp\n", files))
    assert m.Ints().twice(2) == 4
    assert m.Ints().half(2) == 1
    assert m.Ints.count == 5
    assert m.nine() == 9
    assert not hasattr(m.Longs, "half")
    assert not hasattr(m.Longs, "count")


NAMES = st.from_regex(r"[a-zA-Z_]\w{0,11}", fullmatch=True, alphabet="abDE_12")


@settings(derandomize=True, deadline=None)
@given(st.lists(NAMES, min_size=1, max_size=3), NAMES, st.sampled_from(["", "K"]))
def test_a_methods_symbol_leads_to_its_classs_table(scopes, method, qualifier):
    owner = "".join(f"{len(name)}{name}" for name in scopes)
    table = f"_ZTV{owner}" if len(scopes) == 1 else f"_ZTVN{owner}E"
    assert table in table_symbols(Table.VIRTUAL, f"_ZN{qualifier}{owner}{len(method)}{method}Ev", method)
