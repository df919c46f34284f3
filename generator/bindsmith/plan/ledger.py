"""Records what became of each declaration, so that nothing is dropped silently."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bindsmith.model.declarations import Alias, ClassTemplate, Declaration, Field, Function, Role, TypeName, Variable
from bindsmith.model.types import Kind
from bindsmith.output import Symbol
from bindsmith.plan.rules import name_of
from bindsmith.plan.skips import Unbindable

_FUNCTION_KINDS = {Role.FUNCTION: "function", Role.CONSTRUCTOR: "constructor"}


def _kind(declaration: Declaration) -> str:
    if isinstance(declaration, Function):
        return _FUNCTION_KINDS.get(declaration.role, "method")
    if isinstance(declaration, Variable):
        return "macro" if declaration.is_macro else "variable"
    if isinstance(declaration, TypeName):
        return "enum" if declaration.type.kind is Kind.ENUM else "class"
    return {Field: "field", Alias: "alias", ClassTemplate: "class"}.get(type(declaration), "namespace")


def _symbol(declaration: Declaration) -> Symbol:
    name = name_of(declaration)
    text = declaration.declaration if isinstance(declaration, Function) else name
    return Symbol(name, text, _kind(declaration), declaration.header, declaration.line)


class Ledger:
    """A declaration that is bound in any way counts as bound."""

    def __init__(self) -> None:
        self._symbols: dict[tuple[str, str], Symbol] = {}

    def bound(
        self, declaration: Declaration, python_name: str, signatures: Sequence[str] = (), ownership: Sequence[str] = ()
    ) -> None:
        symbol = replace(_symbol(declaration), python_name=python_name)
        known = self._symbols.get((symbol.kind, symbol.declaration))
        if known and known.python_name not in ("", python_name):
            return
        self._symbols[symbol.kind, symbol.declaration] = replace(
            symbol, signatures=tuple(signatures), ownership=tuple(dict.fromkeys(ownership))
        )

    def skipped(self, declaration: Declaration, why: Unbindable) -> None:
        symbol = replace(_symbol(declaration), reason=why.reason.code, detail=why.detail, remedy=why.reason.value)
        self._symbols.setdefault((symbol.kind, symbol.declaration), symbol)

    @contextmanager
    def attempt(self, declaration: Declaration) -> Iterator[None]:
        """Turns an Unbindable into the declaration's skip."""
        try:
            yield
        except Unbindable as why:
            self.skipped(declaration, why)

    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(sorted(self._symbols.values(), key=lambda symbol: (symbol.declaration, symbol.kind)))
