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
    """A default is often the null object. Only a rule tells an output from an object that is changed."""
    if not rules.names_requirements:
        return
    if call.rule.requires:
        yield Requirement(call.rule.requires)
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
