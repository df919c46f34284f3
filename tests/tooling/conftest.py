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

    def contents(self, name: str) -> dict[str, bytes]:
        root = self / name
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def times(self, name: str) -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in (self / name).rglob("*") if path.is_file()}


@pytest.fixture
def sandbox(tmp_path, bindsmith) -> Sandbox:
    return Sandbox(tmp_path, bindsmith)


@pytest.fixture
def geo(sandbox) -> Sandbox:
    return sandbox.write({"geo.hpp": HEADER, "geo.yaml": "module: geo\nheaders: [geo.hpp]\n"})
