"""Writes an overload's Python signature, for docstrings, stubs and reports."""

import re

from bindsmith.plan.bindings import Overload


def parameter_list(overload: Overload, *, typed: bool = True) -> list[str]:
    written = []
    for slot in overload.parameters:
        is_variadic = "variadic" in overload.flags and slot is overload.parameters[-1]
        text = "*" * is_variadic + slot.name + f": {slot.hint}" * typed
        written.append(f"{text}{' = ' if typed else '='}{slot.default}" if slot.optional and not is_variadic else text)
    return written


def short_names(text: str, module: str) -> str:
    """Without the qualifiers that a reader can do without."""
    return re.sub(
        rf"""('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|(?<![\w.])(?:{re.escape(module)}|collections\.abc|typing)\.""",
        lambda found: found[1] or "",
        text,
    )


def python_signature(overload: Overload, module: str) -> str:
    return short_names(f"({', '.join(parameter_list(overload))}) -> {overload.result_hint}", module)
