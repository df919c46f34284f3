"""`generate`, `check` and `explain`."""

import codecs
import json
import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import pytest

from bindsmith.errors import UserError
from bindsmith.frontend.origins import Origins
from bindsmith.platform.workers import Workers

SLOW_IMPORTS = ("clang", "jinja2", "pydantic", "yaml", "rich")


def test_check_reports_the_api_difference_and_writes_nothing(geo):
    assert "added   answer" in geo.bindsmith("check", "geo.yaml", status=1)
    assert not (geo / "generated").exists()
    geo.bindsmith("generate", "geo.yaml")
    before = geo.times("generated")

    geo.edit("geo.hpp", "namespace geo {", "\n\n\nnamespace geo {\n")
    assert geo.bindsmith("check", "geo.yaml") == "geo is up to date\n"

    geo.edit("geo.hpp", "answer()", "question()")
    geo.edit("geo.hpp", "scale(int value)", "scale(int value, int unused = 0)")
    lines = geo.bindsmith("check", "geo.yaml", status=1).splitlines()
    assert {"  removed answer  (breaking)", "  added   question", "  changed scale"} <= set(lines)
    assert "| removed, **breaking** | `answer` | `() -> int` |" in geo.bindsmith(
        "check", "geo.yaml", "--format", "markdown", status=1
    )
    assert geo.times("generated") == before


def test_nothing_changed_means_nothing_is_touched_or_imported(geo):
    geo.bindsmith("build", "geo.yaml")
    geo.bindsmith("generate", "geo.yaml")
    before = geo.times(".")
    for command in ("generate", "build"):
        said = geo.bindsmith(command, "geo.yaml", PYTHONPROFILEIMPORTTIME="1")
        assert "up to date" in said
        assert [name for name in SLOW_IMPORTS if f" {name}\n" in said] == []
    assert geo.times(".") == before


def test_the_output_is_the_same_bytes_everywhere(geo):
    header = (geo / "geo.hpp").read_text()
    geo.write(
        {
            "é $x y/geo.hpp": codecs.BOM_UTF8 + f"// caf\xe9\n\n{header}".replace("\n", "\r\n").encode("latin-1"),
            "é $x y/other.yaml": "module: geo\r\nskip:\r\nheaders: geo.hpp\r\n".encode("utf-16"),
        }
    )
    geo.bindsmith("generate", "geo.yaml", "--out", "a", PYTHONHASHSEED="1", CXX="g++")
    elsewhere = {"PYTHONHASHSEED": "2", "CXX": "clang++", "LC_ALL": "C", "USER": "other", "TZ": "Asia/Tokyo"}
    geo.bindsmith("generate", "é $x y/other.yaml", "--out", "b/c", **elsewhere)
    assert geo.contents("a") == geo.contents("b/c")
    assert not any(os.fsencode(geo.folder) in data for data in geo.contents("a").values())


def test_a_change_anywhere_is_noticed(sandbox):
    sandbox.write(
        {
            "base.yaml": "module: base\nheaders: base.hpp\n",
            "base.hpp": "struct Base {};\n",
            "heir.yaml": "module: heir\ninherit: base\nheaders: heir.hpp\n"
            "include_dirs: [first, second]\nlibraries: x\n",
            "heir.hpp": "#include <inner.hpp>\nint linked();\n#ifdef MORE\ninline void more() {}\n#endif\n",
            "first/.keep": "",
            "second/inner.hpp": "inline void one() {}\n",
            "x.cpp": "int other() { return 1; }\n",
        }
    )

    def stubs_after(files):
        sandbox.write(files)
        if "x.cpp" in files:
            sandbox.run("g++", "-shared", "-fPIC", "x.cpp", "-o", "libx.so")
        sandbox.bindsmith("generate", "heir.yaml")
        return (sandbox / "generated/heir/__init__.pyi").read_text()

    assert "def linked" not in stubs_after({"x.cpp": "int other() { return 1; }\n"})
    assert "def linked" in stubs_after({"x.cpp": "int linked() { return 1; }\n"})
    assert "def two" in stubs_after({"second/inner.hpp": "inline void two() {}\n"})
    assert "def hiding" in stubs_after({"first/inner.hpp": "inline void hiding() {}\n"})
    assert "def more" in stubs_after({"base.yaml": "module: base\nheaders: base.hpp\ndefines: MORE\n"})


def test_a_failure_leaves_earlier_output_whole(geo):
    geo.bindsmith("generate", "geo.yaml")
    before = geo.contents("generated")
    assert "cannot find the C++ compiler `absent++`" in geo.bindsmith("generate", "geo.yaml", status=2, CXX="absent++")
    assert "there is no Python at" in geo.bindsmith("generate", "geo.yaml", "--python", "absent", status=2)
    geo.edit("geo.hpp", "return 42;", "return undeclared;")
    said = geo.bindsmith("generate", "geo.yaml", status=2)
    assert "geo.hpp:12" in said
    assert "undeclared" in said
    assert "fix:" in said
    geo.write({"geo.hpp": "// nothing\n"})
    assert "geo.yaml:" in geo.bindsmith("generate", "geo.yaml", status=2)
    assert geo.contents("generated") == before


def test_a_full_disk_is_an_error_that_the_next_run_recovers_from(geo):
    limited = geo.run("bash", "-c", "ulimit -f 300; bindsmith generate geo.yaml 2>&1", status=2)
    assert "BINDSMITH_CACHE_DIR" in limited
    assert not (geo / "generated").exists()
    assert "scale(value: int)" in geo.bindsmith("explain", "geo.yaml", "scale")


def test_an_overwritten_libclang_is_named_with_the_command_that_mends_it(geo):
    geo.write({"site/clang/__init__.py": "", "site/clang/cindex.py": "class Cursor: ...\nclass Type: ...\n"})
    said = geo.bindsmith("generate", "geo.yaml", status=2, PYTHONPATH=str(geo / "site"))
    assert "pip install --force-reinstall --no-deps libclang-ng==" in said


def test_a_template_that_returns_ever_deeper_instantiations_ends_with_a_skip(geo):
    deep = "template <class T> struct Deep { Deep<Deep<T>> down() { return {}; } Deep<T*> aside() { return {}; } };"
    geo.write({"geo.hpp": f"{deep}\ninline Deep<int> start() {{ return {{}}; }}\n"})
    symbols = json.loads(geo.bindsmith("explain", "geo.yaml", "*", "--json"))
    assert {symbol["bound"] for symbol in symbols if symbol["name"].endswith("::down")} == {True, False}


def test_an_interrupt_inside_libclang_leaves_no_partial_result(geo):
    interrupting = """
import signal, clang.cindex, bindsmith.cli, bindsmith.frontend.libclang
def interrupt(*arguments): signal.raise_signal(signal.SIGINT)
def get_children(cursor):
    visitor = clang.cindex.cursor_visit_callback(interrupt)
    clang.cindex.conf.lib.clang_visitChildren(cursor, visitor, [])
    return iter(())
clang.cindex.Cursor.get_children = get_children
signal.signal(signal.SIGINT, signal.default_int_handler)
bindsmith.cli.main()
"""
    geo.run(sys.executable, "-c", interrupting, "generate", "geo.yaml", status=-signal.SIGINT)
    assert "scale(value: int)" in geo.bindsmith("explain", "geo.yaml", "scale")


def test_explain(geo):
    said = geo.bindsmith("explain", "geo.yaml", "geo::scale")
    assert "geo.hpp:13" in said and "scale(value: int) -> int" in said
    assert "ownership" in geo.bindsmith("explain", "geo.yaml", "origin")
    assert "Point::sum" in geo.bindsmith("explain", "geo.yaml", "geo.Point.sum")
    (skipped,) = json.loads(geo.bindsmith("explain", "geo.yaml", "never_defined", "--json"))
    assert not skipped["bound"]
    assert skipped["line"] == 15
    assert "libraries" in skipped["remedy"]
    assert skipped["remedy"] in geo.bindsmith("explain", "geo.yaml", skipped["reason"])
    assert skipped["reason"] in geo.bindsmith("explain", "geo.yaml")
    coverage = json.loads(geo.bindsmith("explain", "geo.yaml", "--json"))
    assert coverage["skipped"] == sum(reason["count"] for reason in coverage["reasons"]) > 0
    assert "did you mean `geo::scale`?" in geo.bindsmith("explain", "geo.yaml", "geo::scael", status=2)


def test_help_and_version_import_no_work(sandbox):
    said = sandbox.bindsmith("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(f"  {name} " in said for name in ("add", "build", "check", "explain", "generate", "init", "wheel"))
    assert not any(f" {name}\n" in said for name in (*SLOW_IMPORTS, "bindsmith.generation"))
    assert sandbox.bindsmith("--version").startswith("bindsmith 0.")


@pytest.mark.parametrize(
    ("words", "expected"), [("gen", "generate"), ("build ge", "geo.yaml"), ("build ten", "tensorflow")]
)
def test_shell_completion(geo, words, expected):
    variables = {"COMP_WORDS": f"bindsmith {words}", "COMP_CWORD": str(len(words.split()))}
    said = geo.run(sys.executable, "-m", "bindsmith", _BINDSMITH_COMPLETE="bash_complete", **variables)
    assert said == f"plain,{expected}\n"


def count_parses(sandbox, header, preset="", method="probes.ProbeRunner._parse", batch=400):
    counting = f"""\
from bindsmith import cli
from bindsmith.frontend import parser, probes
probes._BATCH, parse = {batch}, {method}
{method} = lambda *arguments, **named: print("parsed") or parse(*arguments, **named)
cli.main()
"""
    sandbox.write({"run.py": counting, "m.hpp": header, "m.yaml": f"module: m\nheaders: m.hpp\n{preset}"})
    return sandbox.run("python", "run.py", "generate", "m.yaml").count("parsed")


def test_a_deeper_chain_of_containers_takes_no_more_parses(sandbox):
    """Each parse instantiates the whole chain, so more of them would make the time quadratic."""

    def parses(depth):
        chain = "".join(f"struct C{level + 1} {{ std::vector<C{level}> inner; }};\n" for level in range(depth))
        return count_parses(sandbox, f"#include <vector>\nstruct C0 {{ int n; }};\n{chain}", batch=20)

    shallow = parses(8)
    assert 0 < parses(24) < 2 * shallow


def test_more_errors_that_name_no_probe_take_no_more_parses(sandbox):
    """Clang does not say who called an implicit constructor."""

    def parses(count):
        holders = "".join(f"struct H{n} {{ Held<{n}> held; }};\n" for n in range(count))
        header = f"template <int n> class Held {{ public: Held() {{ static_assert(n % 2); }} }};\n{holders}"
        return count_parses(sandbox, header, method="parser.Parser._parse")

    assert parses(4) == parses(20)
    stubs = (sandbox / "generated/m/__init__.pyi").read_text().split("\nclass ")
    made = {stub.partition("(")[0] for stub in stubs if stub.startswith("H") and "def __init__(self) " in stub}
    assert made >= {"H1", "H19"}
    assert made.isdisjoint({"H0", "H18"})


def test_workers_give_the_output_that_one_core_gives(sandbox):
    """The header has probes that fail, and a class that must be instantiated before another."""
    forcing = """\
import os, sys
from bindsmith import cli
from bindsmith.frontend import probes
probes._BATCH, probes._BYTES_PER_WORKER, probes.available_cores = 10, 1, lambda: int(os.environ["CORES"])
check, main = probes.ProbeRunner._check, os.getpid()
probes.ProbeRunner._check = lambda *arguments: print(f"worker {os.getpid() != main}", flush=True) or check(*arguments)
cli.main()
"""
    header = (Path(__file__).parents[1] / "frontend" / "accounting.hpp").read_text()
    preset, outputs = "module: m\nheaders: m.hpp\nstandard: c++20", []
    for cores in ("1", "3"):  # a comment gives each its own verdicts
        sandbox.write({"run.py": forcing, "m.hpp": f"{header}// {cores}", "m.yaml": preset})
        said = sandbox.run("python", "run.py", "generate", "m.yaml", CORES=cores)
        assert ("worker True" in said) == (cores == "3")
        outputs.append({file.name: file.read_text() for file in (sandbox / "generated/m").glob("*.*")})
    assert "static_assert(sizeof(" in outputs[0]["prelude.hpp"]
    assert outputs[0] == outputs[1]


def test_a_worker_that_dies_is_reported():
    workers = Workers(os._exit, 2)
    with closing(workers), pytest.raises(UserError, match="has died"):
        workers.start(1)()


def test_more_entries_and_aliases_keep_no_more_translation_units(sandbox):
    def parses(count):
        aliases = "".join(f"struct S{n} {{}}; using V{n} = std::vector<S{n}>;\n" for n in range(count))
        header = f"#include <vector>\ntemplate <int n> int number() {{ return n; }}\n{aliases}"
        entries = "".join(f"  - number{n}: number<{n}>()\n" for n in range(count))
        return count_parses(sandbox, header, f"instantiate:\n{entries}", "parser.Parser.parse_to_keep")

    assert parses(2) == parses(8)
    parses(64)
    assert len(list((sandbox / "generated/m").glob("shard_*.cpp"))) == 4


def test_the_implicit_members_of_a_template_that_was_declared_earlier_do_not_count(sandbox):
    header = """\
template <class T> struct Box;
struct First { Box<int> *box; };
template <class T> struct Box { virtual ~Box() = default; T value{}; };
inline Box<int> copy(const Box<int> &box) { return box; }
using IntBox = Box<int>;
"""
    sandbox.write({"m.hpp": header, "m.yaml": "module: m\nheaders: m.hpp"})
    sandbox.run("bindsmith", "generate", "m.yaml")
    stubs = (sandbox / "generated/m/__init__.pyi").read_text()
    assert "class IntBox" in stubs
    assert "def put" not in stubs


def test_a_released_instantiation_is_asked_for_again_once():
    asked = []
    origins = Origins()
    finders = origins.finders(lambda: asked.append(1) or ["first", "second"])
    numbers = [origins.add(None, finder) for finder in finders]
    origins.forget()
    assert [origins[number] for number in numbers] == ["first", "second"]
    assert len(asked) == 2
