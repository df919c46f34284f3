"""Reports what became of each declaration."""

import json
from collections.abc import Sequence

from bindsmith.infer.contract import Source
from bindsmith.infer.rules import name_of
from bindsmith.infer.sentences import Sentences
from bindsmith.lower.hints import HintWriter
from bindsmith.output import Symbol
from bindsmith.plan.bindings import Outcome, Plan
from bindsmith.plan.bodies import CallBody
from bindsmith.plan.ledger import identity

_FUNCTIONS = ("function", "method", "constructor")


def symbols_of(plan: Plan) -> tuple[Symbol, ...]:
    write = HintWriter.omitting(plan, plan.module)
    return tuple(_symbol(outcome, write) for outcome in plan.outcomes)


def _symbol(outcome: Outcome, write: HintWriter) -> Symbol:
    declaration, skip = outcome.declaration, outcome.skip
    text, kind = identity(declaration)
    signatures = [write.signature(overload) for overload in outcome.overloads]
    if outcome.hint:
        signatures.append(f": {write(outcome.hint)}")
    elif outcome.alias_of:
        signatures.append(f" = {outcome.alias_of}")
    symbol = Symbol(
        name_of(declaration), text, kind, declaration.header, declaration.line, outcome.python_name, tuple(signatures)
    )
    if skip:
        return symbol._replace(reason=skip.reason.code, detail=skip.detail, remedy=skip.reason.value)
    first = next(iter(outcome.overloads), None)  # in which Python passes the most
    if not (first and first.contract and isinstance(first.body, CallBody)):
        return symbol
    names = {index: argument.python.name for index, argument in enumerate(first.body.arguments) if argument.python}
    said = Sentences(first.contract, names)
    roles, effects = list(said.roles()), list(said.effects())
    return symbol._replace(
        roles=tuple(sentence.text for sentence in roles),
        ownership=tuple(sentence.text for sentence in effects),
        guesses=tuple(sentence.text for sentence in (*roles, *effects) if sentence.source is Source.NAME),
    )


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
    totals = {"bound": bound, "skipped": len(functions) - bound}
    return json.dumps({"totals": totals, "skipped": skipped}, indent=2) + "\n"
