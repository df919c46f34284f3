"""Which edits of a header leave the code compiled from it as it was."""

import re

import pytest

from bindsmith.build.header_edits import only_gained_functions
from bindsmith.output import Symbol

MACROS = (
    '#define API __attribute__((visibility("default")))\n#define V virtual\n#define W V\n#define CHECK(x) f(__LINE__)\n'
)
CLASS = "struct A {\n    /**\n     * Old.\n     */\n    int old() {\n        return 1;\n    }\nHERE    int field;\n};\n"


@pytest.mark.parametrize(
    ("header", "added", "harmless"),
    [
        (CLASS, "    int fresh() const;\n", True),
        (
            CLASS,
            "    /**\n     * New; virtual {\n     */\n    int fresh(int a = g(1)) {\n        return 1;\n    }\n",
            True,
        ),
        ("HERE", 'API inline const char* fresh() { return "}"; }\n', True),
        (CLASS, "", True),
        (CLASS, "    virtual int fresh();\n", False),
        (CLASS, "    W int fresh();\n", False),
        (CLASS, "    int fresh(); int padding;\n", False),
        (CLASS, "    int padding, fresh();\n", False),
        (CLASS, "    int fresh(), padding;\n", False),
        (CLASS, "    int (*fresh)();\n", False),
        (CLASS, "private:\n    int fresh();\n", False),
        (CLASS, "    int fresh();\n#pragma pack(1)\n", False),
        (CLASS, "    int old(int overload);\n", False),
        (CLASS, "    int begin();\n", False),
        ("struct A { virtual\nHEREint old(); };\n", "int fresh();\n", False),
        ("HEREinline void old() { CHECK(1); }\n", "int fresh();\n", False),
        ("inline void old() {\nHERE}\n", "    cleanup();\n", False),
    ],
)
def test_only_a_function_of_a_new_name_is_harmless(header, added, harmless):
    new = header.replace("HERE", added)
    symbols = [
        Symbol(f"A::{name}", "", "method", "a.hpp", number)
        for number, line in enumerate(new.splitlines(), 1)
        for name in re.findall(r"\b(fresh|old|begin)\(", line)
    ]
    others = [MACROS, "template <class T> auto first(T t) { return t.begin(); }"]
    assert only_gained_functions(header.replace("HERE", ""), new, symbols, others) is harmless


def test_a_changed_line_is_not_harmless():
    symbols = [Symbol("fresh", "", "function", "a.hpp", 2)]
    assert not only_gained_functions("int x = 1;\n", "int x = 2;\nint fresh();\n", symbols, [])
    assert not only_gained_functions("int x = 1;\n", "int x = 2;\n", [], [])
