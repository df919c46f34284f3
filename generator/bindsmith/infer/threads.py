"""Infers which calls may wait for a thread of the library that calls Python. They release the GIL."""

from bindsmith.facts.facts import Facts
from bindsmith.infer.contract import BY_RULE, Call, Evidence, Source
from bindsmith.model.declarations import Field
from bindsmith.model.types import Kind, Type

_STARTING_THREADS = ("std::thread", "std::jthread", "std::async", "std::future", "pthread_create", "pthread_t")
_THREADS = ("thread", "jthread", "future", "shared_future")
_FOR_THREADS = ("mutex", "Mutex", "thread", "condition_variable")


def is_for_threads(field: Field) -> bool:
    """Whether it shows that another thread may change the object that has it."""
    return bool(field.type.tag and field.type.tag.name.endswith(_FOR_THREADS))


def owns_thread(facts: Facts, type_: Type) -> bool:
    if not facts.compiler.mentions(_STARTING_THREADS):
        return False
    fields = (field for base in facts.types.ancestors(type_) for field in facts.compiler.layout(base).fields)
    tags = (part.tag for field in fields for part in field.type.parts())
    return any(tag and tag.is_standard and tag.name in _THREADS for tag in tags)


def why_it_may_wait(facts: Facts, call: Call) -> Evidence | None:
    """Without a rule, only in a library that starts threads."""
    if call.rule.release_gil is not None:
        return BY_RULE if call.rule.release_gil else None
    if not facts.compiler.mentions(_STARTING_THREADS):
        return None
    if call.owner and owns_thread(facts, call.owner):
        return Evidence(Source.TYPE, "a thread among the class's fields")
    for part in (part for parameter in call.function.parameters for part in parameter.type.parts()):
        if part.kind is Kind.FUNCTION or (facts.types.is_class(part) and facts.compiler.traits(part).polymorphic):
            return Evidence(Source.TYPE, "a parameter that can call Python, in a library with threads")
    return None
