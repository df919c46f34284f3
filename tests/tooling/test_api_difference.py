"""Which changes to the stubs break callers, and how they are shown."""

import pytest

from bindsmith.inspection.api import Change, compare, read_api
from bindsmith.inspection.drift import Drift, as_markdown


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "def f() -> int: ...", ("added", "f", False)),
        ("class A:\n  x: int", "", ("removed", "A", True)),
        ("def f(a: int) -> int: ...", "def f(a: int, b: int = ...) -> int: ...", ("changed", "f", False)),
        ("def f(a: int) -> int: ...", "def f(a: int | None = ...) -> int: ...", ("changed", "f", False)),
        ("def f(a: int, /) -> int: ...", "def f(b: int) -> int: ...", ("changed", "f", False)),
        ("def f() -> int: ...", "def f() -> int: ...\ndef f(a: str) -> int: ...", ("changed", "f", False)),
        ("def f(a: int) -> int: ...", "def f(a: int, b: int) -> int: ...", ("changed", "f", True)),
        ("def f(a: int) -> int: ...", "def f(b: int) -> int: ...", ("changed", "f", True)),
        ("def f(a: int = ...) -> int: ...", "def f(a: int) -> int: ...", ("changed", "f", True)),
        ("def f() -> int: ...", "def f() -> str: ...", ("changed", "f", True)),
        ("class A:\n  x: int", "class A:\n  @property\n  def x(self) -> int: ...", ("changed", "A.x", True)),
        ("class A: ...", "class A(B): ...", ("changed", "A", False)),
        ("class A(B): ...", "class A: ...", ("changed", "A", True)),
        ("class E:\n  a = 1", "class E:\n  a = 2", ("changed", "E.a", True)),
    ],
)
def test_breaking_changes_are_told_from_the_others(old, new, expected):
    (change,) = compare(*(read_api({"__init__.pyi": text.encode()}) for text in (old, new)))
    assert (change.kind, change.name, change.breaking) == expected


def test_order_and_docstrings_are_not_api():
    old = read_api({"sub/__init__.pyi": b"def f() -> int: ...\nclass A: ..."})
    new = read_api({"sub.pyi": b"@typing.type_check_only\nclass B: ...\nclass A:\n  'doc'\ndef f() -> int:\n  'doc'"})
    assert list(old) == ["sub.f", "sub.A"] and compare(old, new) == []


def test_names_stay_text_in_markdown():
    change = Change("changed", "__init__", ["(a: int | None) -> None"], ["= '`<b>\n# x'"], True)
    row = as_markdown([Drift("m", ["a.pyi"], [change])]).splitlines()[4]
    assert row == r"| changed, **breaking** | `__init__` | `(a: int \| None) -> None` | `` = '`<b> # x' `` |"
