"""Finds the conditions that the rule `requires` sets for one call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import Call, Simple, Use
from bindsmith.infer.rules import Rules


@dataclass(frozen=True)
class Requirement:
    condition: str
    parameter: int | None = None  # whose object is `self`, if it is that of its class


def requirements_of(facts: Facts, rules: Rules, call: Call, uses: Sequence[Use]) -> Iterator[Requirement]:
    """An object that the call may change is often one for it to fill, and a default is often the null one."""
    if not rules.names_requirements:
        return
    if call.rule.requires:
        yield Requirement(call.rule.requires)
    exempt = rules.parameters(call.function, call.rule.nullable)
    own = facts.types.ancestors(call.owner) if call.owner else ()
    for index, use in enumerate(uses):
        class_ = (use.parameter.type.inner or use.parameter.type).plain
        is_read = use.role in (Simple.VALUE, Simple.READ) and facts.types.is_class(class_)
        if is_read and not use.parameter.has_default:
            for base in (each for each in facts.types.ancestors(class_, public=True) if each not in own):
                condition = rules.of(facts.compiler.name_of(base)).requires
                if condition and index in exempt:
                    rules.note(call.function, "nullable", True)
                elif condition:
                    yield Requirement(condition, index)
