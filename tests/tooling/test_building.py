"""`build`: what is compiled again, what is linked, and what happens when things go wrong."""

import os
import pty
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from bindsmith.platform.capacity import available_memory

# Logs each unit, notes two that run at once, and runs $HOOK first.
LAUNCHER = """\
#!/bin/sh
for word; do case $word in *.cpp) echo "$word" >> "$LOG";; esac; done
mkdir "$LOG.running" 2>/dev/null || echo overlap >> "$LOG"
eval "$HOOK"
"$@"; status=$?
rmdir "$LOG.running" 2>/dev/null
exit $status
"""


@pytest.fixture
def logged(sandbox, build):
    """Builds through the launcher above, and returns the log."""
    build.folder(Path(__file__).parents[2] / "examples/demo/stats.yaml")  # the runtime must not be among the units
    sandbox.write({"launcher": LAUNCHER})
    (sandbox / "launcher").chmod(0o755)

    def run(*arguments, **env):
        sandbox.write({"log": ""})
        run.said = sandbox.bindsmith("build", *arguments, **run.variables, **env)
        return (sandbox / "log").read_text().split()

    run.variables = {"BINDSMITH_LAUNCHER": str(sandbox / "launcher"), "LOG": str(sandbox / "log")}
    return run


def test_a_new_function_recompiles_one_shard_and_a_changed_one_all(sandbox, logged):
    methods = " ".join(f"int m{n}() {{ return base() + {n}; }}" for n in range(20))
    classes = "".join(f"struct C{n} {{\n{methods}\n}};\n" for n in range(60))
    sandbox.write(
        {"big.hpp": f"inline int base() {{ return 1; }}\n{classes}", "big.yaml": "module: big\nheaders: big.hpp"}
    )
    units = logged("big.yaml", "--jobs", "1")
    shards = {unit for unit in units if unit.startswith("shard")}
    assert len(shards) > 1 and "overlap" not in units
    sandbox.bindsmith("generate", "big.yaml")
    before = sandbox.contents("generated")

    sandbox.edit("big.hpp", "struct C7 {\n", "struct C7 {\nint newcomer() { return 7; }\n")
    assert len(logged("big.yaml")) == 1
    assert sandbox.evaluate("big", "big.C7().newcomer(), big.C59().m1()") == "7 2"
    sandbox.bindsmith("generate", "big.yaml")
    after = sandbox.contents("generated")
    differing = [set(after[name].splitlines()) ^ set(before[name].splitlines()) for name in after]
    assert sum(map(bool, differing)) <= 3 and sum(map(len, differing)) <= 16

    sandbox.edit("big.hpp", "return 1;", "return 5;")
    os.utime(sandbox / "big.hpp", (0, 0))  # as unpacking an archive does
    assert shards <= set(logged("big.yaml"))
    assert sandbox.evaluate("big", "big.C0().m1(), big.C59().m1()") == "6 6"


def test_libraries_of_every_form_in_an_awkward_folder(sandbox):
    home = "é $HOME 'a' #b"
    sandbox.write(
        {
            f"{home}/m.hpp": 'int shared(); int archived(); int scripted(); extern "C" int step();\n'
            "inline int flagged() { return FLAG; }\n",
            f"{home}/m.yaml": "module: m\nheaders: m.hpp\nlibraries: [shared, lib/liba.a, script]\nsources: step.c",
            f"{home}/step.c": "int step(void) { int class = 4; return class; }  /* libc has a step too */",
            f"{home}/libscript.so": "/* a linker script */ INPUT(libinner.so)",
            **{
                f"{name}.cpp": f"int {name}() {{ return {n}; }}"
                for n, name in enumerate(["shared", "archived", "scripted"], 1)
            },
            f"{home}/lib/.keep": "",
        }
    )
    sandbox.run("g++", "-shared", "-fPIC", "shared.cpp", "-o", f"{home}/libshared.so")
    sandbox.run("g++", "-shared", "-fPIC", "scripted.cpp", "-Wl,-soname,libinner.so", "-o", f"{home}/libinner.so")

    def results():
        sandbox.run("g++", "-c", "-fPIC", "archived.cpp")
        sandbox.run("ar", "rcs", f"{home}/lib/liba.a", "archived.o")
        sandbox.bindsmith("build", f"{home}/m.yaml", "--out", f"{home}/out", CXXFLAGS="-DFLAG=5")
        return sandbox.evaluate("m", "m.shared(), m.archived(), m.scripted(), m.step(), m.flagged()", f"{home}/out")

    assert results() == "1 2 3 4 5"
    assert "up to date" in sandbox.bindsmith("build", f"{home}/m.yaml", CXXFLAGS="-DFLAG=5")
    sandbox.edit("archived.cpp", "2", "20")
    assert results() == "1 20 3 4 5"


def test_a_header_s_static_is_one_object_for_those_that_share_the_header(sandbox):
    sandbox.write(
        {
            "base.hpp": "#pragma once\ninline int count() { static int n; return ++n; }\n"
            "int library(); int source();\n",
            "library.cpp": '#include "base.hpp"\nint library() { try { throw 1; } catch (int) { return count(); } }',
            "source.cpp": "int source() { static int n; return ++n; }",
            "base.yaml": "module: base\nheaders: base.hpp\nlibraries: x\nsources: source.cpp",
            "heir.hpp": '#include "base.hpp"\ninline int both() { return 10 * count() + source(); }',
            "heir.yaml": "module: heir\ninherit: base\nheaders: heir.hpp",
            "stranger.yaml": "module: stranger\nheaders: base.hpp",
        }
    )
    sandbox.run("g++", "-shared", "-fPIC", "-O2", "library.cpp", "-o", "libx.so")
    sandbox.bindsmith("build", "heir.yaml")
    sandbox.bindsmith("build", "stranger.yaml")
    calls = "base.count(), base.library(), base.source(), heir.both(), stranger.count()"
    assert sandbox.evaluate("heir, base, stranger", calls) == "1 2 1 32 1"
    assert sandbox.evaluate("ctypes; ctypes.CDLL('./libx.so'); import stranger, base, heir", calls) == "1 2 1 32 1"


def test_a_module_that_would_not_import_is_an_error(geo):
    geo.write({"geo.yaml": "module: geo\nheaders: geo.hpp\nsources: more.cpp", "more.cpp": ""})
    geo.bindsmith("build", "geo.yaml")
    before = geo.contents("build")
    geo.write({"more.cpp": "int absent(int);\nint value = absent(1);"})
    for _ in range(2):
        assert "nothing defines:\n  absent(int)" in geo.bindsmith("build", "geo.yaml", status=2)
    assert geo.contents("build") == before


def test_a_rejected_thunk_names_its_declaration_and_the_skip_line(geo):
    refuse = '#ifndef __clang__\n__attribute__((error("not with this compiler"), noinline))\n#endif\n'
    geo.edit("geo.hpp", "inline int scale", f"{refuse}inline int scale")
    said = geo.bindsmith("build", "geo.yaml", status=2, CXX="g++")
    assert "rejects the binding of `geo::scale(int)`" in said
    geo.write({"geo.yaml": "module: geo\nheaders: geo.hpp\n" + said.partition("add `")[2].partition("`")[0]})
    geo.bindsmith("build", "geo.yaml", CXX="g++")
    assert geo.evaluate("geo", "geo.answer(), hasattr(geo, 'scale')") == "42 False"


def test_a_corrupt_cache_and_builds_at_once(geo):
    cache = {"BINDSMITH_CACHE_DIR": str(geo / "cache")}
    geo.bindsmith("generate", "geo.yaml", **cache)
    geo.bindsmith("build", "geo.yaml")
    shared = Path(os.environ["BINDSMITH_CACHE_DIR"])
    ours = [path.parent for path in shared.glob("module/*/build.ninja") if str(geo.folder) in path.read_text()]
    assert ours
    for path in (path for folder in (geo / "cache", *ours) for path in folder.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2] + b"damage")
    geo.edit("geo.hpp", "42", "43")
    geo.bindsmith("check", "geo.yaml", **cache)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: geo.bindsmith("build", "geo.yaml"), range(3)))
    assert geo.evaluate("geo", "geo.answer()") == "43"


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_build_leaves_the_old_module_and_a_sound_cache(geo, logged, stop, status):
    logged("geo.yaml")
    before = geo.contents("build")
    geo.edit("geo.hpp", "42", "43")
    half_write = 'for word; do case $word in *.o) echo half > $word;; esac; done; touch "$LOG.begun"; sleep 2; exit 0'
    environment = {**os.environ, **logged.variables, "HOOK": half_write}
    with subprocess.Popen(
        [sys.executable, "-m", "bindsmith", "build", "geo.yaml"], cwd=geo.folder, env=environment
    ) as process:
        while process.poll() is None and not (geo / "log.begun").exists():
            time.sleep(0.02)
        process.send_signal(stop)
    assert process.returncode == status and geo.contents("build") == before
    logged("geo.yaml")
    assert geo.evaluate("geo", "geo.answer()") == "43"


def test_a_header_saved_during_a_build_is_compiled_again(geo, logged):
    logged("geo.yaml", HOOK=f'"$@"; sed -i s/42/43/ "{geo / "geo.hpp"}"; exit 0')
    logged("geo.yaml")
    assert geo.evaluate("geo", "geo.answer()") == "43"


def test_ccache_and_the_progress_bar(geo):
    variables = {"CCACHE_DIR": str(geo / "ccache"), "CCACHE_STATSLOG": str(geo / "stats"), "TERM": "xterm"}
    geo.bindsmith("build", "geo.yaml", "--launcher", "ccache", **variables)
    geo.write({"copy.yaml": (geo / "geo.yaml").read_text(), "stats": ""})
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "bindsmith", "build", "copy.yaml", "--launcher", "ccache"]
    with subprocess.Popen(command, cwd=geo.folder, env={**os.environ, **variables}, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with open(reader, "rb", buffering=0) as screen, suppress(OSError):  # how a terminal ends
            while more := screen.read(4096):
                shown += more
    assert process.returncode == 0 and "geo" in shown.decode() and "━" in shown.decode()
    assert "cache_hit" in (stats := (geo / "stats").read_text()) and "\ncache_miss" not in stats


def test_a_container_s_memory_limit_counts(sandbox):
    sandbox.write({"proc/meminfo": "MemFree: 1 kB\nMemAvailable:  4096 kB\n", "sys/fs/cgroup/memory.max": "max\n"})
    assert available_memory(sandbox.folder) == 4 << 20
    sandbox.write({"sys/fs/cgroup/memory.max": "1000\n"})
    assert available_memory(sandbox.folder) == 1000
