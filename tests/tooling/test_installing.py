"""bindsmith itself, installed outside its checkout."""

import os
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_bindsmith_installs_from_a_wheel_and_from_a_git_url(geo):
    for name in ("generator", "templates", "runtime", "presets"):
        shutil.copytree(ROOT / name, geo / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
    geo.write(
        {
            f"source/{name}": (ROOT / name).read_bytes()
            for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore")
        }
    )
    git = ("git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"]):
        geo.run(*git, *arguments)
    geo.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source")
    python = geo.bare_python()

    (wheel,) = (geo / "dist").glob("*.whl")
    again = ("--force-reinstall", "--no-deps", f"git+{(geo / 'source').as_uri()}")
    for answer, arguments in ((43, [wheel]), (44, again)):
        geo.pip("install", "--no-compile", *arguments)
        geo.edit("geo.hpp", str(answer - 1), str(answer))
        geo.run(geo / "venv/bin/bindsmith", "build", "geo.yaml", CXXFLAGS="-O0")
        assert geo.evaluate("geo", "geo.answer()", python=python) == str(answer)
    assert "manylinux" in geo.run(geo / "venv/bin/bindsmith", "wheel", "geo.yaml", CXXFLAGS="-O0", PATH=os.defpath)
