"""Writes report.json."""

import json
from collections.abc import Sequence

from bindsmith.output import Symbol

_FUNCTIONS = ("function", "method", "constructor")


def render_report(symbols: Sequence[Symbol]) -> str:
    functions = [symbol for symbol in symbols if symbol.kind in _FUNCTIONS]
    bound = sum(not symbol.reason for symbol in functions)
    skipped = [
        {
            "symbol": symbol.name,
            "declaration": symbol.declaration,
            "kind": symbol.kind,
            "header": symbol.header,
            "code": symbol.reason,
            "reason": symbol.detail,
            "remedy": symbol.remedy,
        }
        for symbol in symbols
        if symbol.reason
    ]
    return (
        json.dumps({"totals": {"bound": bound, "skipped": len(functions) - bound}, "skipped": skipped}, indent=2) + "\n"
    )
