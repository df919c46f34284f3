"""How a symbol is bound or why it is not, and a module's coverage."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

from bindsmith.errors import UserError
from bindsmith.inspection.api import Api, Fact, signature_for_callers
from bindsmith.output import Output, Symbol
from bindsmith.plan import skips


@dataclass(frozen=True)
class Reason:
    reason: str
    count: int
    example: str
    remedy: str


@dataclass(frozen=True)
class Coverage:
    module: str
    bound: int
    skipped: int
    reasons: Sequence[Reason]


def coverage(output: Output) -> Coverage:
    skipped = [symbol for symbol in output.symbols if symbol.reason]
    first = {symbol.reason: symbol for symbol in reversed(skipped)}
    counts = Counter(symbol.reason for symbol in skipped).most_common()
    reasons = [Reason(reason, count, first[reason].name, first[reason].remedy) for reason, count in counts]
    return Coverage(output.module, len(output.symbols) - len(skipped), len(skipped), reasons)


def describe_coverage(found: Coverage) -> str:
    total = found.bound + found.skipped
    rows = [("outcome", "count", "share", "for example"), ("bound", str(found.bound), f"{found.bound / total:.1%}", "")]
    rows += [(each.reason, str(each.count), f"{each.count / total:.1%}", each.example) for each in found.reasons]
    width = max(len(row[0]) for row in rows)
    lines = [
        f"{outcome:{width}}  {count:>6}  {share:>6}  {example}".rstrip() for outcome, count, share, example in rows
    ]
    if found.reasons:
        lines += ["", "Give a symbol, a reason or a glob to see the details and the remedy."]
    return "\n".join([f"{found.module}: {total} declarations", "", *lines])


def describe_guesses(symbols: Sequence[Symbol]) -> str:
    entries = ["\n".join([each.declaration, *(f"  {guess}" for guess in each.guesses)]) for each in symbols]
    return "\n\n".join(entries) or "Nothing rests on a name alone."


def _find(outputs: Sequence[Output], query: str) -> list[Symbol]:
    """By C++ or Python name, whole or from any scope on; failing that by reason, or as a glob."""
    wanted = _tight(query).removeprefix("::")
    tests: list[Callable[[Symbol], bool]] = [
        lambda symbol: wanted in _names(symbol),
        lambda symbol: any(name.endswith((f"::{wanted}", f".{wanted}")) for name in _names(symbol)),
        lambda symbol: any(wanted == f"{output.module}.{symbol.python_name}" for output in outputs),
        lambda symbol: symbol.reason == query,
        lambda symbol: any(fnmatchcase(name, wanted) for name in _names(symbol)),
    ]
    symbols = [symbol for output in outputs for symbol in output.symbols]
    for test in tests:
        if found := list(filter(test, symbols)):
            return found
    if query in {reason.code for reason in skips.Reason}:
        return []
    known = {name for symbol in symbols for name in (symbol.name, symbol.name.rpartition("::")[2], symbol.python_name)}
    close = get_close_matches(query, sorted(known), n=1)
    fix = f"did you mean `{close[0]}`?" if close else "check that `headers`, `namespaces` and `only` take it in"
    raise UserError(f"`{query}` is not among the declarations of {outputs[0].module}", fix=fix)


def explain_symbols(outputs: Sequence[Output], query: str, api: Callable[[], Api]) -> list[Symbol]:
    """The methods that a container gets from its kind have their signatures in the stubs alone, and may have no C++."""
    try:
        found = _find(outputs, query)
    except UserError:
        name = query.removeprefix(f"{outputs[0].module}.")
        owners = [each for each in outputs[0].symbols if each.kind == "class" and not each.reason]
        owner = next((each for each in owners if each.python_name == name.rpartition(".")[0]), None)
        if not owner or name not in api():
            raise
        found = [owner._replace(kind="method", python_name=name, signatures=(), ownership=())]
    return [
        each._replace(signatures=_signatures(api().get(each.python_name, [])))
        if each.kind == "method" and not each.reason and not each.signatures
        else each
        for each in found
    ]


def _signatures(facts: Sequence[Fact]) -> tuple[str, ...]:
    return tuple(signature_for_callers(fact.function) for fact in facts if fact.function)


def members_left_out(output: Output, owner: Symbol) -> list[Symbol]:
    return [symbol for symbol in output.symbols if symbol.reason and symbol.name.startswith(f"{owner.name}::")]


def describe_symbol(symbol: Symbol, left_out: Sequence[Symbol]) -> str:
    rows = [("declared", f"{symbol.header}:{symbol.line} ({symbol.kind})")]
    if symbol.reason:
        rows += [("skipped", why(symbol)), ("remedy", symbol.remedy)]
    else:
        rows += [("Python", symbol.python_name + signature) for signature in symbol.signatures or [""]]
        rows += [("role", sentence) for sentence in symbol.roles]
        rows += [("ownership", sentence) for sentence in symbol.ownership]
        rows += [("left out", f"{member.declaration}: {why(member)}") for member in left_out]
    return "\n".join([symbol.declaration, *(f"  {label:11}{text}" for label, text in rows)])


def why(symbol: Symbol) -> str:
    return f"{symbol.detail} [{symbol.reason}]" if symbol.detail else symbol.reason


def _names(symbol: Symbol) -> list[str]:
    return [_tight(name) for name in (symbol.name, symbol.declaration, symbol.python_name) if name]


def _tight(text: str) -> str:
    return text.replace(" ", "")
