"""Says a contract in words, each conclusion with its evidence."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from bindsmith.facts.passing import Passing
from bindsmith.infer.contract import (
    BY_BODY,
    BY_RULE,
    BY_TYPE,
    RECEIVER,
    Array,
    Callback,
    Cleanup,
    Contract,
    Count,
    Does,
    End,
    Evidence,
    Format,
    Gil,
    Keeper,
    Length,
    OutArray,
    OutEnd,
    Release,
    Returns,
    Role,
    Simple,
    Source,
    UserData,
)
from bindsmith.model.bodies import BEYOND, GLOBAL, RESULT, THROWN
from bindsmith.model.lengths import Argument, Certainty, Member, Quantity, Quotient
from bindsmith.model.variadics import Reads

_SIMPLE = {
    Simple.VALUE: "is passed by value",
    Simple.ADDRESS: "is passed as an address",
    Simple.READ: "is only read",
    Simple.CHANGED: "is changed in place",
    Simple.IN_OUT: "goes in, and its new value is returned",
    Simple.DEFAULT: "keeps its default, as Python has nothing to pass",
}
_GIL = {
    Gil.RELEASED: "Other Python threads run during the call, and may use its objects",
    Gil.LENT: "Other Python threads run during the call, and wait their turn for its objects",
    Gil.LENT_TO_WAKERS: "Other Python threads run during the call, and may use its objects while it is blocked",
    Gil.LOOPING: "Other Python threads run during the call, and may use its objects while it waits for events",
    Gil.INTERRUPTING: "The call waits at most a second for another thread's call on its object",
    Gil.HELD: "The call always holds the GIL",
}
_KEEPERS = {Keeper.NEW_OBJECT: "The new object", Keeper.RECEIVER: "The receiver", Keeper.MODULE: "The module"}


class Sentence(NamedTuple):
    text: str
    source: Source


def _because(claim: str, evidence: Evidence) -> Sentence:
    return Sentence(f"{claim} (from {evidence.what})", evidence.source)


def _cleaned_up(what: str, cleanup: Cleanup) -> Sentence:
    name = cleanup.function if isinstance(cleanup.function, str) else cleanup.function.qualified
    return _because(f"{what} is Python's to free, with `{name}`", cleanup.evidence)


class Sentences:
    def __init__(self, contract: Contract, python_names: Mapping[int, str]) -> None:
        """`python_names` are those of the parameters that Python passes."""
        self._contract = contract
        self._names = {RECEIVER: "`self`"} | {
            index: f"`{python_names.get(index) or use.parameter.name or f'arg{index + 1}'}`"
            for index, use in enumerate(contract.roles.uses)
        }

    def roles(self) -> Iterator[Sentence]:
        for index, use in enumerate(self._contract.roles.uses):
            yield _because(f"{self._names[index]} {self._role(use.role)}", use.evidence)
            if isinstance(use.role, Array):
                yield from (self._need(index, length, use.evidence) for length in use.role.lengths)
            if isinstance(use.role, Array) and use.role.row_length:
                yield Sentence(f"Each row of {self._names[index]} needs `{use.role.row_length}` elements", Source.NAME)
            if use.comes_out_new:
                yield _because(f"Python owns what comes out in {self._names[index]}", BY_BODY)
            if use.output_only:
                yield _because(f"{self._names[index]} only comes out", use.output_only)
            if use.optional_output:
                yield _because(f"{self._names[index]} may be left out", use.optional_output)
            if use.nullable and use.role is not Simple.DEFAULT:
                yield _because(f"{self._names[index]} may be None", use.nullable)
            if use.may_be_negative:
                yield _because(
                    f"{self._names[index]} may be negative, for text that ends at its NUL", use.may_be_negative
                )
            if use.cleanup:
                yield _cleaned_up(f"What comes out in {self._names[index]}", use.cleanup)
            if use.freed:
                yield _because(f"The call frees {self._names[index]}, after what was made from it", use.freed.evidence)
        if (rest := self._contract.rest) and rest.format is not None:
            yield _because(f"{self._names[rest.format]} is a format, which `args` are checked against", rest.evidence)
        elif rest and rest.reads == Reads():
            yield Sentence("`args` are passed by their Python types, and nothing checks them", Source.NAME)
        if rest and rest.reads != Reads():
            yield _because("`args` are checked against the types that it reads", rest.why_read)
        result = self._contract.roles.result
        if result.cleanup:
            yield _cleaned_up("The result", result.cleanup)
        if failure := result.failure:
            yield _because(f"The call raises `Error` if `{failure.condition}`", BY_RULE)
            fate = "only a status, and is not returned" if failure.is_only_status else "more than a status"
            yield _because(f"The result is {fate}", failure.evidence)
        if result.length is not None:
            yield _because(f"{self._names[result.length]} counts the result", result.evidence)
        if result.expression:
            yield _because(f"The result has `{result.expression}` elements", result.evidence)

    def _need(self, index: int, length: Length, evidence: Evidence) -> Sentence:
        text = f"{self._names[index]} needs `{self.length(length)}` elements"
        if isinstance(length, str) or length.certainty is Certainty.NAMED:
            return _because(text, evidence)
        if length.certainty is Certainty.DOUBTED:
            return _because(f"{text}, or is given room for them", evidence)
        return _because(text, BY_BODY)

    def length(self, length: Length) -> str:
        if isinstance(length, str):
            return length
        return length.length.written(self._quantity)

    def _quantity(self, quantity: Quantity) -> str:
        operands = [operand.written(self._quantity) for operand in quantity.operands]
        match quantity:
            case Argument(index):
                return self._names[index].strip("`")
            case Member(holder, name=name, type=type_):
                parts = (self._names[holder].strip("`"), name, "size()" if type_.template else "")
                return ".".join(filter(None, parts))
            case Quotient(divisor=divisor):
                dividend = f"({operands[0]})" if len(quantity.operands[0].terms) > 1 else operands[0]
                return f"floor({dividend} / {divisor})"
        return f"min({', '.join(operands)})"

    def effects(self) -> Iterator[Sentence]:
        contract, names = self._contract, self._names
        loans = [effect for effect in contract.effects if effect.does is Does.LENDS]
        for evidence, alike in groupby(loans, key=lambda loan: loan.evidence):
            lenders = " and ".join(names[loan.parameter] for loan in alike)
            yield _because(f"The result keeps the owner of {lenders} alive", evidence)
        result = contract.roles.result
        if contract.result_borrows and not loans and not result.cleanup:
            yield _because("The result is borrowed, and keeps nothing alive", result.evidence)
        if contract.owns_result:
            yield _because("Python owns the result", contract.owns_result)
        if result.owns_parts:
            yield _because("Python owns the objects in the result", result.evidence)
        if result.role is Returns.COPIED or (result.passing is Passing.COPY and result.evidence is not BY_TYPE):
            yield _because("The result is copied", result.evidence)
        keepers = {None: _KEEPERS.get(contract.keeper) or names[0], RESULT: "The result", GLOBAL: "The module"}
        keepers |= {BEYOND: "What the receiver points at", THROWN: "An exception"}
        for effect in contract.effects:
            keeper = keepers.get(effect.keeper) or names[effect.keeper or 0]
            name, until = names[effect.parameter], "" if effect.replaces is None else ", until another takes its place"
            if effect.parameter in contract.visited:
                until = ", unless the call has called it"
            if effect.is_latest and effect.replaces is None:
                until = ", until this function's next call"
            claims = {
                Does.STORES: f"{keeper} keeps {name} alive{until}",
                Does.COPIES_POINTERS: f"{keeper} keeps alive what {name} keeps",
                Does.NEEDS: f"{keeper} is closed when C++ destroys {name}",
                Does.DESTROYS: f"The call destroys {name}",
                Does.TAKES: f"C++ owns {name} after the call",
            }
            if effect.does in claims:
                yield _because(claims[effect.does], effect.evidence)
        for index in sorted(contract.installed):
            yield _because(f"The module keeps the callables in {names[index]} alive", BY_TYPE)
        for index in sorted(contract.endangered):
            yield _because(f"{names[index]} is copied first if the call could destroy it", BY_BODY)
        for vacated in contract.vacates:
            earlier = f"A reference to `{vacated.field.name}`" if vacated.field else "The previous result"
            yield _because(
                f"{earlier} becomes a copy {'if' if vacated.is_hidden else 'before'} the call overwrites it",
                vacated.evidence,
            )
        if contract.gil:
            yield _because(_GIL[contract.gil.gil], contract.gil.evidence)

    def _role(self, role: Role) -> str:
        names = self._names
        match role:
            case Simple():
                return _SIMPLE[role]
            case Array(is_argv=True):
                return "is a program's arguments"
            case Array(is_list=True):
                return "takes a list"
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
                return f"is the user data of {' and '.join(names[index] for index in role.callbacks)}"
            case Release():
                return f"ends the callables that share {names[role.user_data]}"
            case Format():
                return "is a format, which the other arguments are checked against"
