"""`add` writes its entry in the layout that the preset has."""

from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bindsmith.authoring.edit import scalar, with_instantiation
from bindsmith.preset.load import load_layer

LAYOUTS = [
    ("module: m  # why\n# end\n", "module: m  # why\ninstantiate:\n  N: P<a, b>\n# end\n"),
    ("module: m", "module: m\ninstantiate:\n  N: P<a, b>"),
    ("instantiate:  # é\nmodule: m\n", "instantiate:  # é\n  N: P<a, b>\nmodule: m\n"),
    (
        "instantiate:\n    A: X<a>  # one\n\n# two\nmodule: m\n",
        "instantiate:\n    A: X<a>  # one\n    N: P<a, b>\n\n# two\nmodule: m\n",
    ),
    ("module: m\ninstantiate:\n- X<a>\n...\n", "module: m\ninstantiate:\n- X<a>\n- P<a, b>\n...\n"),
    ("module: m\ninstantiate:\n  X<$>:\n  - a\n", "module: m\ninstantiate:\n  X<$>:\n  - a\n  N: P<a, b>\n"),
    ("module: m\ninstantiate: [X<a>]  # c\n", 'module: m\ninstantiate: [X<a>, "P<a, b>"]  # c\n'),
    ("module: m\ninstantiate: [X<a, a>]\n", 'module: m\ninstantiate: [X<a, a>, "P<a, b>"]\n'),
    ("module: m\ninstantiate: {}\n", 'module: m\ninstantiate: {N: "P<a, b>"}\n'),
    ("module: m\ninstantiate: X<a>\n", 'module: m\ninstantiate: [X<a>, "P<a, b>"]\n'),
    ('{"module": "m"}\n', '{"module": "m", instantiate: {N: "P<a, b>"}}\n'),
]


@pytest.mark.parametrize(("before", "after"), LAYOUTS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_only_the_entry_is_new(before, after, encoding, newline):
    edited = with_instantiation(before.replace("\n", newline).encode(encoding), "N", "P<a, b>", derived=True)
    assert edited == after.replace("\n", newline if "\n" in before else "\n").encode(encoding)
    assert load_layer(Path("m.yaml"), edited).instantiations()[-1].cpp == "P<a, b>"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("ab1 :#,[]{}<>*&!|'\"%@`?-\\é\n$~", min_size=1, max_size=8))
def test_any_text_survives_as_a_scalar(text):
    document = f"a: {scalar(text)}\nb: [{scalar(text, flow=True)}]"
    assert yaml.load(document, yaml.CBaseLoader) == {"a": text, "b": [text]}
