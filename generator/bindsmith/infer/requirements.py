"""Finds the conditions that one call must meet, most of which the rule `requires` sets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import Call, Simple, Use
from bindsmith.infer.rules import Rules
from bindsmith.model.declarations import Role
from bindsmith.model.types import Kind


@dataclass(frozen=True)
class Requirement:
    condition: str
    parameter: int | None = None  # whose object is `self`, if it is that of its class


def requirements_of(facts: Facts, rules: Rules, call: Call, uses: Sequence[Use]) -> Iterator[Requirement]:
    """A default is often the null object. Only a rule tells an output from an object that is changed."""
    if of_the_call := call.rule.requires or _for_dereferencing(facts, call):
        yield Requirement(of_the_call)
    if not rules.names_requirements:
        return
    exempt = rules.parameters(call.function, call.rule.nullable)
    own = facts.types.ancestors(call.owner) if call.owner else ()
    for index, use in enumerate(uses):
        class_ = (use.parameter.type.inner or use.parameter.type).plain
        is_object = use.role in (Simple.VALUE, Simple.READ, Simple.CHANGED) and facts.types.is_class(class_)
        if is_object and not use.parameter.has_default:
            for base in (each for each in facts.types.ancestors(class_, public=True) if each not in own):
                condition = rules.of(facts.compiler.name_of(base)).requires
                if condition and index in exempt:
                    rules.note(call.function, "nullable", True)
                elif condition:
                    yield Requirement(condition, index)


def _for_dereferencing(facts: Facts, call: Call) -> str:
    """What is like an optional gives the place of its value even when it has none."""
    function = call.function
    if not call.owner or function.parameters or function.name not in ("operator->", "operator*"):
        return ""
    tests = [
        each
        for each in facts.classes.public_functions(call.owner)
        if each.const and each.result.kind is Kind.BOOL and not (each.parameters or each.undefined or each.deleted)
    ]
    if any(each.name == "has_value" for each in tests):
        return "self.has_value()"
    return "bool(self)" if any(each.role is Role.CONVERSION for each in tests) else ""
