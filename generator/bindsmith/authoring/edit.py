"""Puts an entry into a preset's `instantiate`, leaving every other character of the file as it is."""

import codecs
import json
import re

import yaml

ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def scalar(text: str, *, flow: bool = False) -> str:
    """Quoted only if YAML would read it otherwise."""
    plain = re.fullmatch(r"[\w./$][^#\[\]{}\n\t]*", text) and not re.search(r":( |$)| $|^null$", text)
    return (
        text
        if plain and text.isprintable() and not (flow and re.search("[,?]", text))
        else json.dumps(text, ensure_ascii=False)
    )


def with_instantiation(source: bytes, name: str, cpp: str, *, derived: bool) -> bytes:
    """`derived` says that a list, which derives names, need not give this one."""
    encoding = ENCODINGS.get(source[:2], "utf-8")  # these codecs keep a byte order mark
    return _Editor(source.decode(encoding), name, cpp, derived).edited().encode(encoding)


class _Editor:
    def __init__(self, text: str, name: str, cpp: str, derived: bool) -> None:
        self.text, self.name, self.cpp, self.derived = text, name, cpp, derived
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def edited(self) -> str:
        root = yaml.compose(self.text, yaml.BaseLoader)
        assert isinstance(root, yaml.MappingNode)
        node = next((value for key, value in root.value if key.value == "instantiate"), None)
        margin = " " * root.value[0][0].start_mark.column
        if node is None and root.flow_style:
            return self._extend_flow(root, f"instantiate: {{{self._pair(flow=True)}}}")
        if node is None:
            return self._add_lines(_end(root), f"{margin}instantiate:", f"{margin}  {self._pair(flow=False)}")
        start, end = node.start_mark.index, node.end_mark.index
        if isinstance(node, yaml.ScalarNode):
            if node.value not in ("", "~", "null"):
                return self._replace(start, end, f"[{scalar(node.value, flow=True)}, {self._item(flow=True)}]")
            self.text = self._replace(start, end, "")
            return self._add_lines(start, f"{margin}  {self._pair(flow=False)}")
        is_list = isinstance(node, yaml.SequenceNode)
        entry = (self._item if is_list else self._pair)(flow=bool(node.flow_style))
        if node.flow_style:
            return self._extend_flow(node, entry)
        first = (node.value[0] if is_list else node.value[0][0]).start_mark
        return self._add_lines(_end(node), self.text[first.index - first.column : first.index] + entry)

    def _pair(self, *, flow: bool) -> str:
        return f"{scalar(self.name, flow=flow)}: {scalar(self.cpp, flow=flow)}"

    def _item(self, *, flow: bool) -> str:
        return scalar(self.cpp, flow=flow) if self.derived else self._pair(flow=flow)

    def _extend_flow(self, node: yaml.Node, entry: str) -> str:
        position = _end(_last(node)) if node.value else node.end_mark.index - 1
        return self._replace(position, position, f", {entry}" if node.value else entry)

    def _add_lines(self, after: int, *lines: str) -> str:
        """Below the line that holds the position, and so below that line's comment."""
        position = after - 1 + len(re.split(r"[\r\n]", self.text[after - 1 :], maxsplit=1)[0])
        return self._replace(position, position, "".join(self.newline + line for line in lines))

    def _replace(self, start: int, end: int, text: str) -> str:
        return self.text[:start] + text + self.text[end:]


def _last(node: yaml.Node) -> yaml.Node:
    last: yaml.Node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return last


def _end(node: yaml.Node) -> int:
    """A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return max(_end(part) for entry in node.value for part in (entry if isinstance(entry, tuple) else [entry]))
    return node.end_mark.index
