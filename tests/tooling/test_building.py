"""`build`: what is compiled again, and what happens when it is disturbed."""

import os
import pty
import shutil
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


def test_a_new_function_changes_one_shard_and_reaches_the_code_of_all(sandbox, logged):
    methods = " ".join(f"int m{n}() {{ return has_z(P()) + {n}; }}" for n in range(20))
    classes = "".join(f"struct C{n} {{\n{methods}\n}};\n" for n in range(60))
    detects = "#define HAS(name) requires(T t) { t.get_##name(); }\ntemplate <class T> int has_z(T) { return HAS(z); }"
    sandbox.write({"big.hpp": f"struct P {{\n}};\n{detects}\n{classes}", "big.yaml": "module: big\nheaders: big.hpp"})
    units = logged("big.yaml", "--jobs", "1")
    assert len([unit for unit in units if unit.startswith("shard")]) > 1
    assert "overlap" not in units
    sandbox.bindsmith("generate", "big.yaml")
    before = sandbox.contents("generated")

    sandbox.edit("big.hpp", "struct P {", "struct P { int get_z() const { return 7; }")
    os.utime(sandbox / "big.hpp", (0, 0))  # as unpacking an archive does
    logged("big.yaml")
    assert sandbox.evaluate("big", "{getattr(big, f'C{n}')().m0() for n in range(60)}") == "{1}"
    sandbox.bindsmith("generate", "big.yaml")
    changed = [name for name, data in sandbox.contents("generated").items() if data != before[name]]
    assert len([name for name in changed if name.endswith(".cpp")]) == 1


@pytest.mark.parametrize(("flags", "is_dropped"), [("-O1", True), ("[-O1, -O3]", False)])
def test_o1_drops_more_of_gcc_s_passes(geo, logged, flags, is_dropped):
    geo.write({"geo.yaml": f"module: geo\nheaders: geo.hpp\ncompile_flags: {flags}"})
    log = logged("geo.yaml", HOOK='echo "$*" >> "$LOG"')
    assert ("-fno-tree-pta" in log) == (is_dropped and "-fno-gnu-unique" in log)


def test_a_source_s_own_header_recompiles_that_source_alone(geo, logged):
    geo.write({"geo.yaml": "module: geo\nheaders: geo.hpp\nsources: more.cpp", "private.hpp": "#define N 1"})
    geo.write({"more.cpp": '#include "private.hpp"\nnamespace geo { int never_defined() { return N; } }'})
    logged("geo.yaml")
    geo.write({"unrelated.hpp": "", "notes/today.txt": ""})
    assert logged("geo.yaml") == []
    geo.edit("private.hpp", "1", "2")
    assert [Path(unit).name for unit in logged("geo.yaml")] == ["more.cpp"]
    assert geo.evaluate("geo", "geo.never_defined()") == "2"


def zeroed_in_the_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2] + bytes(512) + data[len(data) // 2 + 512 :])


def replaced_by_a_folder(path):
    path.unlink()
    (path / "inside").mkdir(parents=True)


def with_a_file_for_its_folder(path):
    if path.parent.is_dir():
        shutil.rmtree(path.parent)
        path.parent.write_text("damage")


@pytest.mark.parametrize("damage", [zeroed_in_the_middle, replaced_by_a_folder, with_a_file_for_its_folder])
def test_generating_from_a_damaged_cache(geo, damage):
    geo.bindsmith("generate", "geo.yaml", BINDSMITH_CACHE_DIR=str(geo / "cache"))
    for path in [path for path in (geo / "cache").glob("*/*/*") if path.is_file()]:
        damage(path)
    geo.bindsmith("check", "geo.yaml", BINDSMITH_CACHE_DIR=str(geo / "cache"))


def test_builds_at_once_from_damaged_objects(geo):
    geo.bindsmith("build", "geo.yaml")
    shared = Path(os.environ["BINDSMITH_CACHE_DIR"])
    ours = [path.parent for path in shared.glob("module/*/build.ninja") if str(geo.folder) in path.read_text()]
    assert ours
    for path in (path for folder in ours for path in folder.rglob("*") if path.is_file()):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2] + b"damage")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: geo.bindsmith("build", "geo.yaml"), range(3)))
    assert geo.evaluate("geo", "geo.answer()") == "42"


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
    assert process.returncode == status
    assert geo.contents("build") == before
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
    assert process.returncode == 0
    assert "geo: planning classes, 0 of 1" in shown.decode()
    assert "━" in shown.decode()
    assert "cache_hit" in (stats := (geo / "stats").read_text())
    assert "\ncache_miss" not in stats


def test_a_container_s_memory_limit_counts(sandbox):
    sandbox.write({"proc/meminfo": "MemFree: 1 kB\nMemAvailable:  4096 kB\n", "sys/fs/cgroup/memory.max": "max\n"})
    assert available_memory(sandbox.folder) == 4 << 20
    sandbox.write({"sys/fs/cgroup/memory.max": "1000\n"})
    assert available_memory(sandbox.folder) == 1000
