"""Rewrites the tables and the chart of the pages on performance from the saved results."""

import json
import re
from collections.abc import Sequence

from harness import OURS, ROOT, Row

RESULTS = ROOT / "benchmarks" / "results.json"
PAGE = ROOT / "docs" / "performance.md"
DETAILS = ROOT / "docs" / "performance-calls.md"
BLOCK = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(rows: Sequence[Row]) -> str:
    peers = list(dict.fromkeys(tool for row in rows for tool in row.values if tool != OURS))
    lines = [["Measure", OURS, *peers, "Goal", "Met"], ["---", *["--:"] * (1 + len(peers)), "---", "---"]]
    for row in rows:
        name = f"{row.name} ({row.unit})" if row.unit else row.name
        lines.append([name, *(_cell(row, tool) for tool in (OURS, *peers)), _goal(row), _verdict(row)])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def main() -> None:
    from chart import draw  # only now, since a child process counts its parent's memory in its own peak

    results = json.loads(RESULTS.read_text())
    rows = {suite: [Row(**row) for row in result["rows"]] for suite, result in results.items()}
    settings: dict[str, list[str]] = {}
    for suite, result in results.items():
        settings.setdefault(result["setting"], []).append(f"`{suite}`")
    blocks = {suite: table([row for row in found if not row.is_detail]) for suite, found in rows.items()}
    blocks |= {f"all_{suite}": table([row for row in found if row.is_detail]) for suite, found in rows.items()}
    blocks["setting"] = "".join(f"- {', '.join(suites)}: {text}.\n" for text, suites in settings.items())
    for page in PAGE, DETAILS:
        text = BLOCK.sub(lambda old: old[1] + blocks.get(old[2], "Not measured.\n") + old[3], page.read_text())
        page.write_text(text)
    draw(rows, PAGE.with_suffix(".svg"))


def _cell(row: Row, tool: str) -> str:
    if tool not in row.values:
        return ""
    compared = tool != OURS and row.unit and OURS in row.values
    return figure(row.values[tool]) + (f" ({figure(row.ratio(tool))}x)" if compared else "")


def _goal(row: Row) -> str:
    goals = [f"{peer} {figure(ratio, 2)}x" for peer, ratio in row.goals.items()]
    return ", ".join(goals if row.limit is None else [*goals, f"at most {row.limit:,g}"])


def _verdict(row: Row) -> str:
    if not (missed := row.misses()):
        return "yes" if _goal(row) else ""
    named = len(row.goals) + (row.limit is not None) > 1 or OURS not in row.values
    return f"**no**: {', '.join(missed)}" if named else "**no**"


def figure(value: float, digits: int = 3) -> str:
    """Never with an exponent."""
    return f"{value:,.0f}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g}"


if __name__ == "__main__":
    main()
