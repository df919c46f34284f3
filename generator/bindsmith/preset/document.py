"""Reads YAML into plain data in which every scalar is the text that was typed, and notes where each part stands."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from bindsmith.errors import UserError
from bindsmith.preset.lookup import MAX_BYTES, read_preset

MAX_DEPTH = 32
MAX_VALUES = 100_000  # with aliases expanded

Key = tuple[str, ...]


@dataclass
class Document:
    path: Path
    data: Any = None
    # A list entry is there under its index and, if it is text, under that text.
    locations: dict[Key, str] = field(default_factory=dict)
    values: int = 0
    characters: int = 0

    def where(self, *key: str) -> str:
        """The place of the key, or of the nearest one that holds it."""
        while key and key not in self.locations:
            key = key[:-1]
        return self.locations.get(key, f"{self.path}:1")


def read_document(path: Path, source: bytes | None = None) -> Document:
    """`source` is the file's content, if that is at hand."""
    document = Document(path)
    if root := _compose(path, read_preset(path) if source is None else source):
        document.data = _convert(document, root, ())
    return document


def _compose(path: Path, source: bytes) -> yaml.Node | None:
    if len(source) > MAX_BYTES:
        problem = f"a preset may hold {MAX_BYTES >> 20} MiB at most"
        raise UserError(problem, where=f"{path}:1", fix="split it, and use `inherit`")
    try:
        depth = 0
        for event in yaml.parse(source, yaml.CBaseLoader):  # composing recurses, so look before it does
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH and event.start_mark:
                raise _too_deep(f"{path}:{event.start_mark.line + 1}")
        root: yaml.Node | None = yaml.compose(source, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise UserError(
            f"this is not valid YAML: {error.problem} {error.context or ''}".strip(),
            where=f"{path}:{mark.line + 1 if mark else 1}",
            fix="indent with spaces, close each bracket, and quote text that starts with * & ! or holds ': '",
        ) from None
    except yaml.reader.ReaderError as error:
        line = source.count(b"\n", 0, error.position) + 1
        raise UserError(f"this is not text: {error.reason}", where=f"{path}:{line}", fix="save it as UTF-8") from None
    return root


def _too_deep(where: str) -> UserError:
    return UserError(f"values nest more than {MAX_DEPTH} deep", where=where, fix="remove the nesting or the alias loop")


def _place(document: Document, node: yaml.Node) -> str:
    return f"{document.path}:{node.start_mark.line + 1}"


def _convert(document: Document, node: yaml.Node, key: Key) -> Any:
    document.values += 1
    document.characters += len(node.value)
    if document.values > MAX_VALUES or document.characters > 4 * MAX_BYTES:
        raise UserError(
            f"with its aliases expanded, a preset may hold {MAX_VALUES:,} values and {4 * MAX_BYTES >> 20} MiB at most",
            where=_place(document, node),
            fix="use fewer aliases",
        )
    if len(key) > MAX_DEPTH:
        raise _too_deep(_place(document, node))
    if isinstance(node, yaml.MappingNode):
        return _convert_mapping(document, node, key)
    if isinstance(node, yaml.SequenceNode):
        return _convert_sequence(document, node, key)
    return None if _is_plain(node) and node.value in ("", "~", "null") else node.value


def _convert_sequence(document: Document, node: yaml.SequenceNode, key: Key) -> list[Any]:
    items: list[Any] = []
    for child in node.value:
        value = _convert(document, child, (*key, str(len(items))))
        if node.flow_style and items and _is_plain(child) and _is_cut_short(items[-1]):
            items[-1] += f", {value}"
        elif value is not None:
            items.append(value)
        else:
            continue
        document.locations[(*key, str(len(items) - 1))] = _place(document, child)
        if isinstance(items[-1], str):
            document.locations.setdefault((*key, items[-1]), _place(document, child))
    return items


def _convert_mapping(document: Document, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    entries: dict[str, Any] = {}
    last = ""
    for name_node, child in node.value:
        name, place = name_node.value, _place(document, name_node)
        if not isinstance(name, str):
            raise UserError("a key must be text", where=place, fix="put it in quotes")
        if node.flow_style and child.value == "" and _is_cut_short(entries.get(last)):
            entries[last] += f", {name}"
        elif name == "<<" and isinstance(child, yaml.MappingNode):
            merged |= _convert(document, child, (*key, name))
        elif name in entries:
            first = document.locations[(*key, name)].rpartition(":")[2]
            raise UserError(f"duplicate key `{name}`, first on line {first}", where=place, fix="keep one of the two")
        else:
            document.locations[(*key, name)] = place
            entries[name] = _convert(document, child, (*key, name))
            last = name
    return merged | entries


def _is_plain(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _is_cut_short(value: object) -> bool:
    """Between [] or {}, YAML ends a value at the comma of `map<int, int>` or `f(int, int)`."""
    if not isinstance(value, str):
        return False
    return value.count("(") > value.count(")") or ("operator" not in value and value.count("<") > value.count(">"))
