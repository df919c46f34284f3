"""Splits a function as a preset writes it, such as `geo::scale(int, double) const`."""

import re

_SIGNATURE = re.compile(r"(.*?(?:operator\s*\(\))?)\s*(?:\((.*)\)([\sa-z&]*))?", re.DOTALL)


def split_list(text: str) -> list[str]:
    """Splits at the commas that no bracket encloses."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "<([{") - (character in ">)]}")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def split_signature(text: str) -> tuple[str, list[str] | None, str]:
    """A name, its parameter types if it has a list of them, and what follows the list."""
    found = _SIGNATURE.fullmatch(text.strip())
    assert found
    name, parameters, qualifiers = found.groups()
    if name.endswith("operator") and parameters == "":
        return f"{name}()", None, ""
    return name.removeprefix("::"), None if parameters is None else split_list(parameters), qualifiers or ""
