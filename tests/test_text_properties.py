"""Whatever a header or a preset holds stays text, and names stay distinct."""

import ast
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindsmith.frontend import comments
from bindsmith.lower.identifiers import Identifiers
from bindsmith.lower.literals import cpp_string, python_docstring
from bindsmith.plan.names import python_name

seeded = settings(derandomize=True, database=None, max_examples=300, deadline=None)
awkward = st.text(st.sampled_from("\"'\\?/*\n\t {}%é🙂x0") | st.characters(exclude_categories=["Cs", "Cc"]))


@seeded
@given(awkward)
def test_a_cpp_string_holds_the_same_bytes(text):
    literal = cpp_string(text)
    assert literal.isascii()
    assert "??" not in literal  # a trigraph
    as_python = re.sub(r"\\(.)", lambda found: "?" if found[1] == "?" else found[0], literal)
    assert ast.literal_eval(f"b{as_python}") == text.encode()


@seeded
@given(awkward)
def test_a_docstring_holds_the_same_text(text):
    assert ast.literal_eval(python_docstring(text)).removesuffix("\n" * ("\n" in text)) == text


@seeded
@given(st.lists(st.tuples(st.text("ab_:<>* ", min_size=1), st.text("xy", max_size=2)), unique=True))
def test_identifiers_are_distinct_and_repeatable(things):
    identifiers = Identifiers()
    names = [identifiers.unique(f"call {text}", key) for text, key in things]
    assert len(set(names)) == len(things)
    assert all(name.isidentifier() and "__" not in name for name in names)
    assert names == [identifiers.unique(f"call {text}", key) for text, key in things]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("QueryIntAttribute", "query_int_attribute"),
        ("parseXMLFile", "parse_xml_file"),
        ("In", "in_"),
        ("__class__", "__class___"),
    ],
)
def test_snake_case(name, expected):
    assert python_name(name, snake_case=True) == expected


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        (
            "/**\n * @brief Adds.\n * @param[in] x the \\c first\n * @return sum\n */",
            "Adds.\nx: the first\nReturns: sum",
        ),
        ("/// @}\n/// @name Group\n/// @{\n/// A %vector, 100% <b>full</b>.", "A vector, 100% full."),
        ("// The text.\n// NOLINTNEXTLINE(*-c-arrays)", "The text."),
        ("///< In C:\\users\\new, or me@example", "In C:\\users\\new, or me@example"),
    ],
)
def test_comments_lose_their_markup(comment, expected):
    assert comments.clean(comment) == expected
