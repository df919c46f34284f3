"""Writes text into generated code so that it stays text."""

import re

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "?": "\\?"}
_UNSAFE = re.compile(r'[^ -~]|["\\]|(?<=\?)\?')


def cpp_string(text: str) -> str:
    """In ASCII, so that no compiler's character set can change it."""

    def escaped(found: re.Match[str]) -> str:
        return _ESCAPES.get(found[0]) or "".join(f"\\{byte:03o}" for byte in found[0].encode(errors="replace"))

    return f'"{_UNSAFE.sub(escaped, text)}"'


def python_docstring(text: str) -> str:
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    text = re.sub(r'(?<!\\)((?:\\\\)*)"\Z', r'\1\\"', re.sub(r"[\x00-\x08\x0b-\x1f]", " ", text))
    return f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'
