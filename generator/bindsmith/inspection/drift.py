"""What `generate` would change, worded for a terminal or a pull request."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bindsmith.inspection.api import Change, compare, read_api
from bindsmith.write import Folder, read

MAX_FILES = 10
MAX_ROWS = 200  # a comment on a pull request has a limited length
FIX = "Run `bindsmith generate` with the same arguments, and commit the result."


@dataclass(frozen=True)
class Drift:
    module: str
    files: Sequence[str]
    changes: Sequence[Change]

    def headline(self) -> str:
        if not self.files:
            return "is up to date"
        if not self.changes:
            return "is out of date; its Python API is the same"
        breaking = sum(change.breaking for change in self.changes)
        return f"is out of date; API changes: {len(self.changes)}, of which breaking: {breaking}"

    def named_files(self, quote: bool) -> str:
        names = [_code(name) if quote else name for name in self.files[:MAX_FILES]]
        return ", ".join(names) + (f" and {more} more" if (more := len(self.files) - len(names)) else "")


def find_drift(folder: Folder) -> Drift:
    files = sorted([*folder.outdated(), *folder.stale()], key=lambda name: (name.startswith("runtime/"), name))
    if not any(name.endswith(".pyi") for name in files):
        return Drift(folder.path.name, files, [])
    old = {name: read(folder.path / name) or b"" for name in {*folder.listed(), *folder.files}}
    return Drift(folder.path.name, files, compare(read_api(old), read_api(folder.files)))


def as_text(drifts: Sequence[Drift]) -> str:
    lines = []
    for drift in drifts:
        lines.append(f"{drift.module} {drift.headline()}")
        for change in drift.changes:
            mark = "  (breaking)" if change.breaking else ""
            lines.append(f"  {change.kind:8}{change.name}{mark}")
            lines += [f"          - {fact}" for fact in change.before]
            lines += [f"          + {fact}" for fact in change.after]
        if drift.files:
            lines.append(f"  files: {drift.named_files(quote=False)}")
    return "\n".join(lines + _advice(drifts))


def as_markdown(drifts: Sequence[Drift]) -> str:
    blocks = []
    for drift in drifts:
        blocks.append(f"### {_code(drift.module)} {drift.headline()}")
        if changes := sorted(drift.changes, key=lambda change: not change.breaking):
            rows = ["| Change | Name | Before | After |", "|---|---|---|---|", *map(_row, changes[:MAX_ROWS])]
            blocks.append("\n".join(rows))
        if len(changes) > MAX_ROWS:
            blocks.append(f"And {len(changes) - MAX_ROWS} more, which `bindsmith check` lists.")
        if drift.files:
            blocks.append(f"Files: {drift.named_files(quote=True)}")
    return "\n\n".join(blocks + _advice(drifts))


def _advice(drifts: Sequence[Drift]) -> list[str]:
    return [FIX] if any(drift.files for drift in drifts) else []


def _row(change: Change) -> str:
    kind = f"{change.kind}, **breaking**" if change.breaking else change.kind
    return f"| {kind} | {_cell([change.name])} | {_cell(change.before)} | {_cell(change.after)} |"


def _cell(texts: Iterable[str]) -> str:
    return "<br>".join(map(_code, texts)).replace("|", r"\|")


def _code(text: str) -> str:
    """A code span that no text can end."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"
