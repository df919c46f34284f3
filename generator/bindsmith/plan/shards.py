"""Deals a module's bindings into source files, so that a change recompiles one of them."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bindsmith.plan.bindings import Class, Enumeration, Function, Overload, Property, Reference, Scope, Shard
from bindsmith.plan.fragments import Fragment

# Each shard reads the headers again, so their number grows more slowly than the module: fourfold for eight times the
# thunks. Containers are slow to compile and are added one at a time, so a shard holds few of them.
_THUNKS_IN_ONE_SHARD = 700
_CONTAINERS_A_SHARD = 16


def overloads_of(functions: Iterable[Function | None], properties: Iterable[Property]) -> Iterator[Overload]:
    for function in functions:
        yield from function.overloads if function else ()
    for found in properties:
        yield from (overload for overload in (found.get, found.get_const, found.set) if overload)


def fragments_of(owner: Class | Scope) -> Iterator[Fragment]:
    """What its rows refer to."""
    if isinstance(owner, Scope):
        yield from (overload.thunk for overload in overloads_of(owner.functions, owner.properties))
        return
    yield owner.reference.declaration
    yield from (base.declaration for base, _ in owner.bases)
    yield from owner.needs
    yield from (need for field in owner.fields for need in field.needs)
    yield from (overload.thunk for overload in overloads_of((owner.constructors, *owner.methods), owner.properties))
    if owner.protocols.container:
        yield owner.protocols.container


def deal(
    classes: Sequence[Class],
    enums: Sequence[Enumeration],
    imported: Sequence[Reference],
    scopes: Sequence[Scope],
    aliases: Mapping[str, Reference],
    *,
    single: bool,
) -> tuple[Shard, ...]:
    """By a hash of each name, so that nothing moves until the number of shards doubles."""
    owners: list[Class | Scope] = [*classes, *scopes]
    doublings = (sum(len(set(fragments_of(owner))) for owner in owners) // _THUNKS_IN_ONE_SHARD).bit_length()
    containers = sum(found.protocols.container is not None and not found.reference.unnamed for found in classes)
    count = 1 if single else 1 << max((2 * doublings + 1) // 3, (containers // _CONTAINERS_A_SHARD).bit_length())

    def place(path: str) -> int:
        return zlib.crc32(path.encode()) % count

    def part(scope: Scope, index: int) -> Scope:
        functions = tuple(function for function in scope.functions if place(function.name) == index)
        return Scope(scope.path, functions, tuple(found for found in scope.properties if place(found.name) == index))

    return tuple(
        Shard(
            name=f"shard_{index:02}",
            classes=tuple(
                sorted((c for c in classes if place(c.reference.path) == index), key=lambda c: c.reference.path)
            ),
            enums=tuple(sorted((e for e in enums if place(e.reference.path) == index), key=lambda e: e.reference.path)),
            imported=tuple(
                sorted((found for found in imported if place(found.path) == index), key=lambda found: found.path)
            ),
            scopes=tuple(found for scope in scopes if (found := part(scope, index)).functions or found.properties),
            aliases=tuple((path, target) for path, target in sorted(aliases.items()) if place(path) == index),
        )
        for index in range(count)
    )
