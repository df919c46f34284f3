"""Wheels, CMake projects, and bindsmith itself installed outside its checkout."""

import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
FAMILY = {
    "include/base.hpp": "#pragma once\nstruct Base { int value = 7; };\nint from_library();\nint from_source();\n"
    "inline thread_local int shared = 0;\n",
    "library.cpp": '#include "include/base.hpp"\nint from_library() { return shared; }',
    "source.cpp": "int from_source() { return 2; }",
    "base.yaml": "module: base\nheaders: base.hpp\ninclude_dirs: include\nlibraries: lib/libx.so\nsources: source.cpp",
    "lib/.keep": "",
    "heir.hpp": "#include <base.hpp>\ninline int read(Base base) { shared = 1; return base.value + from_source(); }\n"
    "inline const char* text() { return TEXT; }",
    "heir.yaml": "module: heir\nversion: 1.10\ninherit: base\nheaders: heir.hpp\n"
    r"""defines: 'TEXT="a;b ${c} $<d> \\ \"e\" #f"'""",
}
CALLS, RESULTS = "heir.read(base.Base()), base.from_library(), heir.text()", r'9 1 a;b ${c} $<d> \ "e" #f'


def bare_environment(sandbox) -> Path:
    sandbox.run(sys.executable, "-m", "venv", "--without-pip", "venv")
    return sandbox / "venv/bin/python"


def family(sandbox):
    sandbox.write(FAMILY)
    sandbox.run("g++", "-shared", "-fPIC", "library.cpp", "-o", "lib/libx.so")


def test_a_wheel_works_without_bindsmith_or_the_project(sandbox):
    family(sandbox)
    python = bare_environment(sandbox)
    sandbox.bindsmith("wheel", "heir.yaml", "--python", "venv")
    (wheel,) = (sandbox / "dist").iterdir()
    abi = f"cp{sys.version_info.major}{sys.version_info.minor}"
    assert wheel.name == f"heir-1.10-{abi}-{abi}-{sysconfig.get_platform().replace('-', '_')}.whl"
    assert {"heir/__init__.pyi", "heir/py.typed", "base/__init__.pyi"} <= set(zipfile.ZipFile(wheel).namelist())
    sandbox.run(*PIP, "--python", python, "install", "--no-index", wheel)
    shutil.rmtree(sandbox / "lib")
    assert sandbox.evaluate("heir, base", CALLS, python=python) == RESULTS


def test_a_wheel_finds_torch_where_the_user_has_it(sandbox):
    python = bare_environment(sandbox)
    sandbox.bindsmith("wheel", "torch")
    (wheel,) = (sandbox / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert b"Requires-Dist: torch==2.13.0\n" in archive.read("torch_cpp-0.1.0.dist-info/METADATA")
        assert not any("libc10" in name for name in archive.namelist())
    sandbox.run(*PIP, "--python", python, "install", "--no-index", "--no-deps", wheel)
    call = "torch_cpp.TagArrayRef([torch.Tag.core])[0] == torch.Tag.core"
    assert sandbox.evaluate("torch_cpp, torch", call, sysconfig.get_path("platlib"), python) == "True"


def test_generated_sources_build_through_cmake_alone(sandbox):
    family(sandbox)
    sandbox.bindsmith("generate", "heir.yaml")
    python = bare_environment(sandbox)
    pybind11 = sandbox.run(sys.executable, "-m", "pybind11", "--cmakedir").strip()
    options = (f"-DPython_EXECUTABLE={python}", f"-Dpybind11_DIR={pybind11}", "-DCMAKE_CXX_FLAGS=-O0", "-GNinja")
    sandbox.run("cmake", "-S", "generated/heir", "-B", "build", *options)
    sandbox.run("cmake", "--build", "build")
    assert sandbox.evaluate("heir, base", CALLS, python=python) == RESULTS
    sandbox.run("cmake", "--install", "build", "--prefix", "installed")
    assert sandbox.evaluate("heir, base", CALLS, "installed", python) == RESULTS
    assert (sandbox / "installed/heir/__init__.pyi").is_file()


def test_a_cmake_project_regenerates_through_the_depfile(sandbox):
    shutil.copytree(ROOT / "examples/scikit_build", sandbox / "my project")
    config = sandbox.bindsmith("cmake-dir").strip()
    sandbox.run(
        "cmake", "-S", "my project", "-B", "b", f"-Dbindsmith_DIR={config}", f"-DPython_EXECUTABLE={sys.executable}"
    )
    assert "Building Python module" in sandbox.run("cmake", "--build", "b")
    assert "Building Python module" not in sandbox.run("cmake", "--build", "b")
    sandbox.edit("my project/greeter.yaml", "headers:", "rules: {greeter::greet: {name: hail}}\nheaders:")
    sandbox.run("cmake", "--build", "b")
    assert sandbox.evaluate("greeter", "greeter.hail('you'), greeter.max_repeats", "b/python") == "Hello, you 3"


def test_the_example_installs_through_scikit_build_core(sandbox):
    shutil.copytree(ROOT / "examples/scikit_build", sandbox / "project")
    sandbox.run(*PIP, "install", "--no-build-isolation", "--no-index", "--target", "site", "./project")
    python = bare_environment(sandbox)
    assert sandbox.evaluate("greeter", "greeter.greet('you', 2)", "site", python) == "Hello, Hello, you"
    assert (sandbox / "site/greeter/__init__.pyi").is_file()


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
    geo.run(*git, "init"), geo.run(*git, "add", "."), geo.run(*git, "commit", "-m", "All")
    geo.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", "source")
    python = bare_environment(geo)

    (wheel,) = (geo / "dist").glob("*.whl")
    again = ("--force-reinstall", "--no-deps", f"git+{(geo / 'source').as_uri()}")
    for answer, arguments in ((43, [wheel]), (44, again)):
        geo.run(*PIP, "--python", python, "install", "--no-compile", *arguments)
        geo.edit("geo.hpp", str(answer - 1), str(answer))
        geo.run(geo / "venv/bin/bindsmith", "build", "geo.yaml", CXXFLAGS="-O0")
        assert geo.evaluate("geo", "geo.answer()", python=python) == str(answer)
