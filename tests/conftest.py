"""Fixtures that build real modules through the `bindsmith` command."""

import hashlib
import importlib
import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import pytest

ROOT = Path(__file__).parents[1]
WORK = ROOT / "build" / "tests"  # outlives the run, so that the next one compiles only what changed

os.environ.setdefault("BINDSMITH_CACHE_DIR", str(WORK / "cache"))
if shutil.which("ccache"):
    os.environ.setdefault("BINDSMITH_LAUNCHER", "ccache")

RUNNING = runpy.run_path(str(ROOT / "tests" / "runtime" / "running.py"))
PREBUILT = "BINDSMITH_TEST_PREBUILT"  # set in a second run, whose modules are on PYTHONPATH already

Bindsmith = Callable[..., subprocess.CompletedProcess[str]]


def run_bindsmith(
    *arguments: str | Path, status: int | None = 0, cwd: Path | None = None, env: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "bindsmith", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if "Traceback" in result.stderr or "a bug in bindsmith" in result.stderr or status not in (None, result.returncode):
        pytest.fail(f"{' '.join(command[2:])} exited {result.returncode}\n{result.stdout}{result.stderr}", False)
    return result


class Builder:
    """`build(preset)` is the imported module. A preset is a path, or the name of a shipped one."""

    def __init__(self) -> None:
        self._folders: dict[str, Path] = {}

    def __call__(self, preset: str | Path) -> ModuleType:
        if PREBUILT not in os.environ and (folder := str(self.folder(preset))) not in sys.path:
            sys.path.insert(0, folder)
        return importlib.import_module(self.module_name(preset))

    def rerun_sanitized(self, presets: list[Path], tests: list[Path]) -> None:
        """Runs those tests in a process of their own, with the modules and the runtime built under ASan and UBSan."""
        folders = [str(self.folder(preset, {"CXX": "g++", "CXXFLAGS": RUNNING["SANITIZERS"]})) for preset in presets]
        environment = os.environ | RUNNING["sanitizer_environment"]()
        environment |= {PREBUILT: "1", "PYTHONPATH": os.pathsep.join(folders)}
        environment["ASAN_OPTIONS"] += ":allocator_may_return_null=1"
        command = [sys.executable, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", *tests]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, result.stdout + result.stderr

    def folder(self, preset: str | Path, env: dict[str, str] | None = None) -> Path:
        """Where the module and its stubs are. `env` may choose another CXX or CXXFLAGS."""
        return self._run("build", preset, env)

    def sources(self, preset: str | Path) -> Path:
        """Where the generated sources and report.json are."""
        return self._run("generate", preset, None) / self.module_name(preset)

    def preset(self, module: str, text: str, files: dict[str, str] | None = None) -> Path:
        """Writes a preset (without its `module` line) and files beside it, in the same place on every run."""
        folder = WORK / "presets" / f"{module}-{_digest(text, files)}"
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in {**(files or {}), f"{module}.yaml": f"module: {module}\n{text}"}.items():
            if not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (partial := folder / f"{os.getpid()}.partial").write_text(content)
                partial.replace(folder / name)
        return folder / f"{module}.yaml"

    @staticmethod
    def module_name(preset: str | Path) -> str:
        from bindsmith.preset.document import read_document
        from bindsmith.preset.lookup import find_preset

        return read_document(find_preset(str(preset))).data["module"]

    def _run(self, command: str, preset: str | Path, env: dict[str, str] | None) -> Path:
        key = _digest(command, str(preset), env)
        if key not in self._folders:
            folder = WORK / command / f"{Path(preset).stem}-{key}"
            run_bindsmith(command, preset, "--out", folder, env=env)
            self._folders[key] = folder
        return self._folders[key]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:10]


@pytest.fixture(scope="session")
def build() -> Builder:
    return Builder()


@pytest.fixture(scope="session")
def bindsmith() -> Bindsmith:
    """Runs the command. A traceback, a skip for a bug, or another exit status than `status` fails the test."""
    return run_bindsmith


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nA skipped test counts as a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
