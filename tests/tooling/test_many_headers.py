"""What a large library needs: globs in `headers`, and shards beside a `static` variable."""

import re

import pytest

FILES = {
    f"lib/{name}.h": f"inline int {name.replace('/', '_')}() {{ return 1; }}\n" for name in ("a", "b", "win", "io/c")
}


def included(sandbox, headers):
    sandbox.write({"m.yaml": f"module: m\nheaders: {headers}\n"}).bindsmith("generate", "m.yaml")
    return re.findall(r"#include <lib/(.*)\.h>", (sandbox / "generated/m/prelude.hpp").read_text())


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("lib/*.h", ["a", "b", "win"]),
        ('["lib/**/*.h", "!lib/win.h"]', ["a", "b", "io/c"]),
        ('[lib/b.h, "lib/{win, ?}.h"]', ["b", "win", "a"]),
    ],
)
def test_a_glob_names_its_matches_in_order(sandbox, headers, expected):
    assert included(sandbox.write(FILES), headers) == expected


def test_a_glob_on_the_include_path_sees_a_new_header(sandbox):
    sandbox.write({f"include/{name}": text for name, text in FILES.items()})
    headers = "lib/**/?.h\ninclude_dirs: include"
    assert included(sandbox, headers) == ["a", "b", "io/c"]
    sandbox.write({"include/lib/io/d.h": "inline int d() { return 1; }\n"}).bindsmith("generate", "m.yaml")
    assert "def d(" in (sandbox / "generated/m/__init__.pyi").read_text()


def test_a_header_that_a_link_leads_back_to_is_included_once(sandbox):
    (sandbox.write(FILES) / "lib/here").symlink_to(".")
    assert included(sandbox, '["lib/**/*.h", "!lib/win.h"]') == ["a", "b", "io/c"]


def test_a_glob_without_a_match_is_an_error(sandbox):
    said = sandbox.write({"m.yaml": "module: m\nheaders: lob/*.h\n"}).bindsmith("generate", "m.yaml", status=2)
    assert "m.yaml:2: no header matches `lob/*.h`" in said


def test_all_that_reaches_a_static_variable_shares_one_copy(sandbox):
    others = "".join(f"inline int g{n}() {{ return {n}; }}\n" for n in range(750))
    ways = "".join(
        f"inline int direct{n}() {{ return ++counter; }}\n"
        f"inline int indirect{n}() {{ return through(Step()); }}\n"
        f"struct Made{n} {{ int at = ++counter; }};\n"
        f"struct Derived{n} : Base<int> {{}};\n"
        f"inline int making{n}() {{ return Made{n}().at; }}\n"
        for n in range(4)
    )
    header = """
        static int counter = 0;
        struct Step { int take() const; };
        inline int Step::take() const { return ++counter; }
        template <class T> int through(T step) { return step.take(); }
        template <class T> struct Base { int next() { return ++counter; } };
    """
    sandbox.write({"big.hpp": header + ways + others, "big.yaml": "module: big\nheaders: big.hpp"})
    sandbox.bindsmith("generate", "big.yaml")
    assert (sandbox / "generated/big/shard_01.cpp").exists()
    sandbox.bindsmith("build", "big.yaml")
    calls = ("direct{}()", "indirect{}()", "Made{}().at", "Derived{}().next()", "making{}()")
    listed = ", ".join(f"big.{call.format(n)}" for call in calls for n in range(4))
    assert sandbox.evaluate("big", f"setattr(big, 'counter', 100) or [{listed}]") == str(list(range(101, 121)))
