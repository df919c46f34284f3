"""Modules inside packages, such as `geo._core`."""

import pytest

SPACES = "namespace a { struct P { int x = 1; }; enum class E { one }; inline int f() { return 1; } }\n"
SPACES += "namespace b { struct Q {}; }\n"


def test_an_heir_finds_a_parent_in_a_package(family, check_family):
    assert "build/pack/_core." in family.bindsmith("build", "heir.yaml")
    check_family()
    assert (family / "build/pack/_core/__init__.pyi").is_file()
    reloaded = "importlib.reload(heir).count_again(), [name for name in dir(heir) if 'bindsmith' in name]"
    assert family.evaluate("importlib, heir", reloaded) == "1 []"


def test_stubs_name_a_parent_in_a_package(family):
    family.bindsmith("build", "heir.yaml")
    family.write({"use.py": "import heir\nfrom pack._core import Base\n\nnumber: int = heir.read(Base())\n"})
    assert "Success" in family.run("mypy", "--strict", "use.py", MYPYPATH="build")
    assert "import pack._core\n" in (family / "build/heir/__init__.pyi").read_text()


def test_two_packages_may_each_have_a_core(sandbox):
    for number, name in enumerate(["one", "two"]):
        sandbox.write(
            {
                f"{name}/core.hpp": "int number();\n",
                f"{name}/core.cpp": f"int number() {{ return {number}; }}",
                f"{name}/core.yaml": f"module: {name}._core\nheaders: core.hpp\nsources: core.cpp",
                f"{name}/more.hpp": "inline int again() { return number(); }",
                f"{name}/more.yaml": f"module: {name}.deep.more\ninherit: core\nheaders: more.hpp",
            }
        )
        sandbox.bindsmith("build", f"{name}/more.yaml")
    assert sandbox.evaluate("one.deep.more as a, two.deep.more as b", "a.again(), b.again()") == "0 1"


def test_names_and_pickles_hold_the_package(sandbox):
    sandbox.write({"lib.hpp": SPACES, "p.yaml": "module: geo._core\nheaders: lib.hpp\nnamespaces: []"})
    sandbox.write({"build/geo/__init__.py": "from geo._core import a"})
    sandbox.bindsmith("build", "p.yaml")
    assert sandbox.evaluate("geo", "geo._core.__name__") == "geo._core"
    assert sandbox.evaluate("geo", "{each.__module__ for each in (geo.a.P, geo.a.E, geo.a.f)}") == "{'geo._core.a'}"
    saved = sandbox.evaluate("geo, pickle", "pickle.dumps(geo.a.P(x=4))")
    assert sandbox.evaluate("pickle", f"pickle.loads({saved})") == "P(x=4)"

    sandbox.bindsmith("generate", "p.yaml")
    sandbox.edit("lib.hpp", "int f()", "int g()")
    assert "geo._core is out of date" in sandbox.bindsmith("check", "p.yaml", status=1)
    assert "a::g()" in sandbox.bindsmith("explain", "p.yaml", "geo._core.a.g")


def test_a_module_cannot_be_inside_another(geo):
    geo.write({"more.yaml": "module: geo.more\ninherit: geo\ninstantiate: geo::Box<int>"})
    assert "`geo.more` cannot be inside `geo`" in geo.bindsmith("build", "more.yaml", status=2)


@pytest.mark.parametrize("name", ["geo.", ".geo", "geo..core", "geo.class", "geo/core"])
def test_each_part_of_the_name_is_a_python_name(geo, name):
    geo.edit("geo.yaml", "module: geo", f"module: {name}")
    assert f"`module` cannot be '{name}'" in geo.bindsmith("build", "geo.yaml", status=2)
