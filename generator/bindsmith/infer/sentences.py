"""Says a contract in words, each conclusion with its evidence."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from bindsmith.facts.passing import Passing
from bindsmith.infer.contract import (
    RECEIVER,
    Array,
    Callback,
    Contract,
    Count,
    Does,
    End,
    Evidence,
    Keeper,
    OutArray,
    OutEnd,
    Returns,
    Role,
    Simple,
    Source,
    UserData,
)

_SIMPLE = {
    Simple.VALUE: "is passed by value",
    Simple.ADDRESS: "is passed as an address",
    Simple.READ: "is only read",
    Simple.CHANGED: "is changed in place",
    Simple.IN_OUT: "goes in, and its new value is returned",
    Simple.DEFAULT: "keeps its default, as Python has nothing to pass",
}
_KEEPERS = {Keeper.NEW_OBJECT: "The new object", Keeper.RECEIVER: "The receiver", Keeper.MODULE: "The module"}


def _because(claim: str, evidence: Evidence) -> str:
    return f"{claim} (from {evidence.what})"


class Sentences:
    def __init__(self, contract: Contract, python_names: Mapping[int, str]) -> None:
        """`python_names` are those of the parameters that Python passes."""
        self._contract = contract
        self._names = {RECEIVER: "`self`"} | {
            index: f"`{python_names.get(index) or use.parameter.name or f'arg{index + 1}'}`"
            for index, use in enumerate(contract.roles.uses)
        }

    def roles(self) -> Iterator[str]:
        for index, use in enumerate(self._contract.roles.uses):
            yield _because(f"{self._names[index]} {self._role(use.role)}", use.evidence)
            if use.nullable and use.role is not Simple.DEFAULT:
                yield _because(f"{self._names[index]} may be None", use.nullable)
        result = self._contract.roles.result
        if result.length is not None:
            yield _because(f"{self._names[result.length]} counts the result", result.evidence)

    def effects(self) -> Iterator[str]:
        contract, names = self._contract, self._names
        loans = [effect for effect in contract.effects if effect.does is Does.LENDS]
        for evidence, alike in groupby(loans, key=lambda loan: loan.evidence):
            lenders = " and ".join(names[loan.parameter] for loan in alike)
            yield _because(f"The result keeps the owner of {lenders} alive", evidence)
        result = contract.roles.result
        if contract.result_borrows and not loans:
            yield _because("The result is borrowed, and keeps nothing alive", result.evidence)
        if contract.owns_result:
            yield _because("Python owns the result", contract.owns_result)
        if result.role is Returns.COPIED or (result.passing is Passing.COPY and result.evidence.source is Source.NAME):
            yield _because("The result is copied", result.evidence)
        keeper = _KEEPERS.get(contract.keeper) or names[0]
        for effect in contract.effects:
            name, until = names[effect.parameter], "" if effect.replaces is None else ", until another takes its place"
            claims = {
                Does.STORES: f"{keeper} keeps {name} alive{until}",
                Does.COPIES_POINTERS: f"{keeper} keeps alive what {name} keeps",
                Does.DESTROYS: f"The call destroys {name}",
                Does.TAKES: f"C++ owns {name} after the call",
            }
            if effect.does in claims:
                yield _because(claims[effect.does], effect.evidence)
        if contract.may_wait:
            yield _because("Other Python threads run during the call", contract.may_wait)

    def _role(self, role: Role) -> str:
        names = self._names
        match role:
            case Simple():
                return _SIMPLE[role]
            case Array(is_argv=True):
                return "is a program's arguments"
            case Array(or_one=True):
                return "is an array or one number"
            case Array(factors=(first, second)):
                return f"is an array of {names[first]} times {names[second]} elements"
            case Array():
                return f"is an array of at least {role.minimum} elements" if role.minimum > 1 else "is an array"
            case Count():
                return f"counts {' and '.join(names[array] for array in sorted(role.arrays))}"
            case End() | OutEnd():
                return f"is the end of {names[role.begin]}"
            case OutArray():
                return f"returns an array, which {names[role.measure]} measures"
            case Callback():
                return "takes a Python callable"
            case UserData():
                return f"carries the callable to {names[role.callback]}"
