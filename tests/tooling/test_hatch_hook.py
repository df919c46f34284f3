"""A project that hatchling builds, with `[tool.hatch.build.hooks.bindsmith]`."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYPROJECT = """\
[build-system]
requires = ["hatchling", "bindsmith"]
build-backend = "hatchling.build"
[project]
name = "{name}"
version = "3.0"
[tool.hatch.build.hooks.bindsmith]
{hook}
"""
PERIMETER = "geo.perimeter([geo.Point(0, 0), geo.Point(3, 4)])"
BUILD = (sys.executable, "-m", "build", "--no-isolation")


@pytest.fixture
def example(sandbox):
    shutil.copytree(ROOT / "examples/hatchling", sandbox / "project")
    return sandbox


def install(sandbox, *arguments: str) -> Path:
    """Builds with this environment's tools, and installs in a bare one."""
    python = sandbox.bare_python()
    options = ("--no-build-isolation", "--no-index", "--no-deps", "--prefix", "venv")
    sandbox.run(sys.executable, "-m", "pip", "install", *options, *arguments)
    return python


def test_the_example_installs(example):
    python = install(example, "./project")
    shutil.rmtree(example / "project")
    assert example.evaluate("geo", PERIMETER, python=python) == "10.0"
    assert example.evaluate("importlib.metadata as data", "data.version('geo')", python=python) == "1.0.0"


def test_an_editable_install_follows_the_python_files_and_leaves_the_tree_alone(example):
    example.edit("project/geo.yaml", "geo._core", "geo.compiled._core")  # a package that the tree has no folder for
    example.edit("project/src/geo/__init__.py", "geo._core", "geo.compiled._core")
    before = example.contents("project")
    python = install(example, "--editable", "./project")
    assert example.contents("project") == before
    example.edit("project/src/geo/__init__.py", "return sum(", "return 1 + sum(")
    assert example.evaluate("geo", PERIMETER, python=python) == "11.0"


def test_a_wheel_from_the_sdist_holds_its_library_and_can_be_repaired(family, check_family):
    hook = 'presets = ["base.yaml", "heir.yaml"]\n[tool.hatch.build.targets.wheel]\npackages = ["pack"]'
    family.write({"pyproject.toml": PYPROJECT.format(name="my-pack", hook=hook), "pack/__init__.py": "own = 1"})
    family.run(*BUILD)
    (wheel,) = (family / "dist").glob("*.whl")
    assert wheel.name.endswith(f"-{sysconfig.get_platform().replace('-', '_')}.whl")
    shutil.rmtree(family / "lib")
    shutil.rmtree(family / "pack")
    family.run(sys.executable, "-m", "auditwheel", "repair", wheel)
    (repaired,) = (family / "wheelhouse").glob("my_pack-3.0-*manylinux*.whl")
    python = family.bare_python()
    family.pip("install", "--no-index", repaired)
    check_family(python=python)
    assert family.evaluate("pack", "pack.own", python=python) == "1"


def test_a_parent_that_is_not_listed_is_required(family, check_family):
    family.write({"pyproject.toml": PYPROJECT.format(name="heir", hook='presets = ["heir.yaml"]')})
    family.bindsmith("wheel", "base.yaml")
    family.run(*BUILD, "--wheel")
    (wheel,) = (family / "dist").glob("heir-3.0-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if "pack" in name or "libx" in name] == []
    python = family.bare_python()
    family.pip("install", "--no-index", "--find-links", "dist", "heir")
    shutil.rmtree(family / "lib")
    check_family(python=python)


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        ('preset = "geo.yaml"', "unknown key `preset`"),
        ('presets = "geo.yaml"', "needs a list of presets"),
        ('presets = ["absent.yaml"]', "there is no preset `absent.yaml`"),
        ('presets = ["geo.yaml"]', "geo/__init__.py would hide the module `geo`"),
    ],
)
def test_a_mistake_gets_one_message(geo, hook, message):
    geo.write({"pyproject.toml": PYPROJECT.format(name="geo", hook=hook), "geo/__init__.py": ""})
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    result = subprocess.run(command, cwd=geo.folder, capture_output=True, text=True)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
