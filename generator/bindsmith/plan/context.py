"""What every pass of the planner works with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from bindsmith.model.types import Type
from bindsmith.plan.conversion import Incoming, Outgoing, Passing

if TYPE_CHECKING:
    from bindsmith.plan.abilities import AbilityFinder
    from bindsmith.plan.compiler import Compiler, Prober
    from bindsmith.plan.containers import Containers
    from bindsmith.plan.names import Identifiers
    from bindsmith.plan.registry import Registry
    from bindsmith.plan.rules import Rules
    from bindsmith.plan.storage import Storage
    from bindsmith.preset.project import Project


class Converter(Protocol):
    """Takes any type that is not a reference, and raises Unbindable."""

    def is_class(self, type_: Type) -> bool:
        """Whether it is bound as an ordinary class, and not converted to a Python value or a container."""

    def is_nullable(self, type_: Type) -> bool:
        """Whether it has a null value, which None may stand for."""

    def required(self, type_: Type) -> Incoming:
        """As a parameter takes it. Its row refuses None, but its expression copes with it."""

    def incoming(self, type_: Type) -> Incoming:
        """As an element or a field takes it: a pointer accepts None."""

    def outgoing(self, type_: Type, passing: Passing) -> Outgoing: ...

    def forget(self) -> None: ...


@dataclass(init=False)
class Context:
    """The services refer to each other, so `planner.make_context` fills this in."""

    project: "Project"
    compiler: "Compiler"
    probe: "Prober"
    rules: "Rules"
    identifiers: "Identifiers"
    registry: "Registry"
    abilities: "AbilityFinder"
    storage: "Storage"
    containers: "Containers"
    convert: Converter
