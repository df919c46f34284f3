"""Which of the included headers count as the library's."""

import pytest

FILES = {
    "api/shop.hpp": """
        #include <cstdlib>
        #include <cart.hpp>
        #include <maths/vector.hpp>
        #include "details/till.hpp"
        #include "third_party/hash.hpp"
        namespace shop { inline maths::Vector<int> position() { return {{4}}; } }
    """,
    "api/details/till.hpp": "namespace shop { inline int till() { return 1; } }",
    "api/third_party/hash.hpp": "inline int vendored() { return 2; }",
    "more/cart.hpp": "namespace shop { inline int cart() { return 3; } }",
    "dependency/maths/vector.hpp": """
        namespace maths {
        template <class T> struct Vector { struct Part { T value; } first; };
        inline int unrelated() { return 5; }
        }
    """,
}


@pytest.fixture(scope="module")
def m(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    for name, text in FILES.items():
        (folder / "include" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "include" / name).write_text("\n".join(line.strip() for line in text.splitlines()) + "\n")
    folders = ", ".join(f"include/{name}" for name in ("api", "more", "dependency"))
    (folder / "shop.yaml").write_text(f"module: own_headers\nheaders: shop.hpp\ninclude_dirs: [{folders}]\n")
    return build(folder / "shop.yaml")


def test_its_own_headers_are_bound(m):
    assert m.till() == 1
    assert m.cart() == 3


def test_a_dependency_is_bound_only_where_it_is_needed(m):
    assert m.position().first.value == 4
    assert not any([hasattr(m, "vendored"), hasattr(m, "abs"), hasattr(m.maths, "unrelated")])


def test_a_header_that_only_gathers_others(build):
    files = {"all.hpp": "#pragma once\n#include <cstdio>\n#include <stdlib.h>\n#include <tinyxml2.h>\n"}
    stub = build.sources(build.preset("gathered", "headers: all.hpp\nlibraries: tinyxml2\n", files)) / "__init__.pyi"
    assert "class XMLDocument" in stub.read_text()
    assert "def malloc" not in stub.read_text()
