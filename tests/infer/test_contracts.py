"""Each row of contracts.txt, from a declaration to its contract. libclang reads them, and nothing is compiled."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from bindsmith.facts.passing import Passing
from bindsmith.generation.pipeline import gather_facts
from bindsmith.infer import contract as c
from bindsmith.infer.effects import contract_of
from bindsmith.infer.roles import readings
from bindsmith.infer.rules import Rules
from bindsmith.infer.sentences import Sentences
from bindsmith.model.bodies import BEYOND, GLOBAL, RESULT, THROWN
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind

COMMON = """
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <map>
#include <ostream>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>
struct Item { std::string name; };
struct Point { float x, y; };
struct Listener { virtual ~Listener() = default; };
struct View { const char *text; };
struct Node { Node *next; };
struct Impl;
void unseen(const void *);
"""
EFFECTS = {
    c.Does.LENDS: "lends",
    c.Does.STORES: "stored",
    c.Does.COPIES_POINTERS: "pointers copied",
    c.Does.NEEDS: "needed",
    c.Does.TAKES: "taken",
    c.Does.DESTROYS: "destroyed",
}


@dataclass(frozen=True)
class Row:
    namespace: str
    declaration: str
    rule: str
    expected: str


def read_rows():
    for number, line in enumerate(Path(__file__).with_name("contracts.txt").read_text().splitlines(), 1):
        if line and not line.startswith("#"):
            given, _, expected = line.partition("=>")
            declaration, _, rule = given.partition("@")
            yield Row(f"line{number}", declaration.strip(), rule.strip(), expected.strip())


ROWS = list(read_rows())


@pytest.fixture(scope="module")
def infer(read_header):
    header = COMMON + "".join(f"namespace {row.namespace} {{ {row.declaration} }}\n" for row in ROWS)
    rules = "".join(f"  {row.namespace}::*f: {row.rule}\n" for row in ROWS if row.rule)
    compiler, project = read_header("contracts", header, f"rules:\n{rules}")
    facts, rules = gather_facts(project, compiler, frozenset(), lambda groups: {}), Rules(project, compiler)
    last_in = {found.scope: found for found in compiler.declarations(lambda name: True)}

    def infer(row):
        found = last_in[row.namespace,]
        owner = None if isinstance(found, Function) else found.type
        function = compiler.members(owner).functions[-1] if owner else found
        call = c.Call(function, owner, rules.of(function))
        return contract_of(facts, rules, call, readings(facts, rules, call)[0])

    return infer


def said(text, evidence):
    return text if evidence.source is c.Source.TYPE else f"{text} [{evidence.source.name.lower()}]"


def role_of(role, names, length):
    match role:
        case c.Simple():
            return role.name.lower().replace("_", "-")
        case c.Array(is_argv=True):
            return "argv"
        case c.Array(or_one=True):
            return "array or one"
        case c.Array(lengths=(_, *_)):
            return f"array of {' and '.join(map(length, role.lengths))}"
        case c.Array(factors=(first, second)):
            return f"array of {names[first]} by {names[second]}"
        case c.Array(minimum):
            return f"array of {minimum}" if minimum else "array"
        case c.Count(arrays):
            return f"counts {' and '.join(names[array] for array in sorted(arrays))}"
        case c.End(begin) | c.OutEnd(begin):
            return f"ends {names[begin]}"
        case c.OutArray(measure):
            return f"out array of {names[measure]}"
        case c.Callback():
            return "callback"
        case c.UserData(callbacks):
            return f"carries {' and '.join(names[index] for index in callbacks)}"
        case c.Release(user_data):
            return f"releases {names[user_data]}"
        case c.Format():
            return "format"


def clauses(contract):
    uses, result = contract.roles.uses, contract.roles.result
    names = {c.RECEIVER: "self"} | {index: use.parameter.name for index, use in enumerate(uses)}
    length = Sentences(contract, {}).length
    keepers = names | {RESULT: "result", GLOBAL: "module", BEYOND: "neighbours", THROWN: "exception"}
    for use in uses:
        if use.role is not c.Simple.VALUE:
            yield said(f"{use.parameter.name} {role_of(use.role, names, length)}", use.evidence)
        if use.comes_out_new:
            yield f"{use.parameter.name} owned"
        if use.output_only:
            yield said(f"{use.parameter.name} only out", use.output_only)
        if use.nullable and not isinstance(use.role, c.Callback | c.Release):
            yield said(f"{use.parameter.name} nullable", use.nullable)
    if result.role is c.Returns.ARRAY:
        yield said(f"result array of {result.expression or names[result.length]}", result.evidence)
    if result.role is c.Returns.COPIED or (result.passing is Passing.COPY and result.type.kind is Kind.RECORD):
        yield said("result copied", result.evidence)
    if contract.owns_result:
        yield said("result owned", contract.owns_result)
    if result.owns_parts:
        yield said("result's objects owned", result.evidence)
    if contract.result_borrows:
        yield "result borrowed"
    if contract.keeper is c.Keeper.FIRST_ARGUMENT:
        yield "keeper first argument"
    for effect in contract.effects:
        verb = EFFECTS[effect.does] if effect.replaces is None else "replaces"
        verb = "latest" if effect.is_latest and effect.replaces is None else verb
        verb += "" if effect.keeper is None else f" in {keepers[effect.keeper]}"
        yield said(f"{names[effect.parameter]} {verb}", effect.evidence)
    yield from (f"{names[index]} retained" for index in sorted(contract.retained))
    for vacated in contract.vacates:
        what = vacated.field.name if vacated.field else "previous"
        yield said(f"{what} detached{'' if vacated.is_replaced else ' read-only'}", vacated.evidence)
    yield from (f"{names[index]} written later" for index in sorted(contract.written_later))
    yield from (f"{names[index]} copied if held" for index in sorted(contract.endangered))
    if contract.gil:
        yield said(f"GIL {contract.gil.gil.name.lower()}", contract.gil.evidence)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.declaration} {row.rule}".strip())
def test_contract(infer, row):
    assert "; ".join(clauses(infer(row))) == row.expected
