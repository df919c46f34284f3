"""Deals a module's bindings into source files, so that a change recompiles one of them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from bindsmith.lower.classes import ClassCode
from bindsmith.model.types import Type
from bindsmith.plan.bindings import Enumeration, Members, Plan, Scope, Template

# Each shard reads the headers again, and instantiates the templates that they use. So their number grows more slowly
# than the module: fourfold for eight times the thunks, or the containers, which are slow to compile.
_THUNKS_IN_ONE_SHARD = 700
_CONTAINERS_IN_ONE_SHARD = 16
_ENTRIES_A_SHARD = 32  # of `instantiate`; they are added one at a time, and each recompiles a shard


@dataclass(frozen=True)
class Shard:
    name: str
    classes: list[ClassCode] = field(default_factory=list)
    enums: list[Enumeration] = field(default_factory=list)
    imported: list[Type] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    aliases: list[tuple[str, Type]] = field(default_factory=list)
    templates: list[Template] = field(default_factory=list)


def deal(plan: Plan, classes: Sequence[ClassCode], entries: int) -> list[Shard]:
    """By a hash of each name, so that nothing moves until the number of shards doubles."""
    shards = [Shard(f"shard_{index:02}") for index in range(_count(plan, classes, entries))]

    together = plan.together.names | {plan.locations[type_].path for type_ in plan.together.classes}

    def home(name: str) -> Shard:
        return shards[0 if name in together else zlib.crc32(name.encode()) % len(shards)]

    own_classes, own_enums = {code.bound.type: code for code in classes}, {enum.type: enum for enum in plan.enums}
    for type_, location in sorted(plan.locations.items(), key=lambda entry: entry[1].path):
        if type_ in own_classes:
            home(location.path).classes.append(own_classes[type_])
        elif type_ in own_enums:
            home(location.path).enums.append(own_enums[type_])
        else:
            home(location.path).imported.append(type_)
    for path, type_ in sorted(plan.aliases.items()):
        home(path).aliases.append((path, type_))
    for template in plan.templates:
        home(template.path).templates.append(template)
    for scope in plan.scopes:
        for shard in shards:
            functions = tuple(found for found in scope.members.functions if home(found.name) is shard)
            properties = tuple(found for found in scope.members.properties if home(found.name) is shard)
            if functions or properties:
                shard.scopes.append(Scope(scope.path, Members(None, functions, properties)))
    return shards


def _count(plan: Plan, classes: Sequence[ClassCode], entries: int) -> int:
    thunks = sum(len(set(code.needs)) for code in classes) + sum(1 for s in plan.scopes for _ in s.members.overloads())
    containers = sum(bool(code.container) and not plan.locations[code.bound.type].unnamed for code in classes)
    doublings = max(thunks // _THUNKS_IN_ONE_SHARD, containers // _CONTAINERS_IN_ONE_SHARD).bit_length()
    return 1 << max((2 * doublings + 1) // 3, (entries // _ENTRIES_A_SHARD).bit_length())
