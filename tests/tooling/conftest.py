"""A user's project in a scratch folder, and the ways a user works on it."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

HEADER = """\
#pragma once
namespace geo {
/// A point in the plane.
struct Point {
    double x = 0, y = 0;
    double sum() const { return x + y; }
};
template <class T> struct Box {
    T value{};
    T twice() const { return value * 2; }
};
inline int answer() { return 42; }
inline int scale(int value) { return value * 2; }
inline Point* origin() { static Point point; return &point; }
int never_defined();
}
"""


@dataclass
class Sandbox:
    folder: Path
    command: object

    def __truediv__(self, name: str) -> Path:
        return self.folder / name

    def write(self, files: dict[str, str | bytes]) -> "Sandbox":
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new))

    def bindsmith(self, *arguments: str | Path, status: int | None = 0, **env: str) -> str:
        result = self.command(*arguments, status=status, cwd=self.folder, env=env)
        return result.stdout + result.stderr

    def run(self, *command: str | Path, status: int = 0, **env: str) -> str:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, **env}
        result = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    def evaluate(self, modules: str, expression: str, path: str = "build", python: str | Path = sys.executable) -> str:
        """In a new interpreter, which alone can see a module that was built again."""
        return self.run(python, "-c", f"import {modules}; print({expression})", PYTHONPATH=str(self / path)).strip()

    def bare_python(self) -> Path:
        """That of a new virtual environment, `venv`, with nothing installed."""
        self.run(sys.executable, "-m", "venv", "--without-pip", "venv")
        return self / "venv/bin/python"

    def pip(self, *arguments: str | Path, **env: str) -> str:
        """Works on the environment of `bare_python`."""
        return self.run(
            sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", "venv", *arguments, **env
        )

    def shared_library(self, path: str, source: str, *options: str) -> None:
        self.write({f"{path}.cpp": source}).run("g++", "-shared", "-fPIC", "-I.", f"{path}.cpp", "-o", path, *options)

    def contents(self, name: str) -> dict[str, bytes]:
        root = self / name
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def times(self, name: str) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in (self / name).rglob("*") if path.is_file()}


@pytest.fixture
def sandbox(tmp_path, bindsmith) -> Sandbox:
    return Sandbox(tmp_path, bindsmith)


@pytest.fixture(scope="module")
def module_sandbox(tmp_path_factory, bindsmith) -> Sandbox:
    """For the tests of one file to share."""
    return Sandbox(tmp_path_factory.mktemp("shared"), bindsmith)


@pytest.fixture
def geo(sandbox) -> Sandbox:
    return sandbox.write({"geo.hpp": HEADER, "geo.yaml": "module: geo\nheaders: [geo.hpp]\n"})


@pytest.fixture
def family(sandbox) -> Sandbox:
    """`heir` inherits `pack._core`, which has a source, and a shared library with state."""
    sandbox.write(
        {
            "include/base.hpp": "#pragma once\nstruct Base { int value = 7; };\nint from_library();\n"
            "int from_source();\nint count_call();\ninline thread_local int shared = 0;\n",
            "source.cpp": "int from_source() { return 2; }",
            "base.yaml": "module: pack._core\nheaders: base.hpp\ninclude_dirs: include\nlibraries: lib/libx.so\n"
            "sources: source.cpp",
            "heir.hpp": "#include <base.hpp>\n"
            "inline int read(Base base) { shared = 1; return base.value + from_source(); }\n"
            "inline int count_again() { return count_call(); }\ninline const char* text() { return TEXT; }",
            "heir.yaml": "module: heir\nversion: 1.10\ninherit: base\nheaders: heir.hpp\n"
            r"""defines: 'TEXT="a;b ${c} $<d> \\ \"e\" #f"'""",
        }
    )
    source = "int from_library() { return shared; }\nint count_call() { static int calls; return ++calls; }"
    sandbox.shared_library("lib/libx.so", f'#include "include/base.hpp"\n{source}')
    return sandbox


@pytest.fixture
def check_family(family):
    """Asserts that the modules of `family`, as found on `path` by `python`, work and share their library."""

    def check(path: str = "build", python: str | Path = sys.executable) -> None:
        calls = "heir.read(core.Base()), core.from_library(), core.count_call(), heir.count_again(), heir.text()"
        assert family.evaluate("heir, pack._core as core", calls, path, python) == r'9 1 1 2 a;b ${c} $<d> \ "e" #f'

    return check
