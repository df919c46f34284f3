"""Has libclang compile the very fragments that will be emitted."""

import hashlib
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from bindsmith.emit.environment import FragmentRenderer, render
from bindsmith.facts.abilities import Action
from bindsmith.frontend.compiler import ClangCompiler
from bindsmith.frontend.probes import Piece, Probe, ProbeRunner, Verdict
from bindsmith.lower.fragments import Fragment, Section, with_needs
from bindsmith.model.declarations import Function, Role
from bindsmith.plan.bodies import AccessorBody, CallBody
from bindsmith.plan.skips import Reason, Unbindable, as_skip
from bindsmith.resources import shipped

Part = TypeVar("Part", bound=Hashable)
_PLACE = re.compile(r" at [^()']*:\d+:\d+")  # of a lambda or an unnamed type, in a compiler's error
_AMBIGUOUS = re.compile(r"' is ambiguous$|' found in multiple base")


class Probing:
    def __init__(self, compiler: ClangCompiler, code_of: FragmentRenderer) -> None:
        headers = b"".join(path.read_bytes() for path in sorted((shipped("runtime") / "include").rglob("*.hpp")))
        version, self._code_of = hashlib.sha256(headers).hexdigest(), code_of
        self._runner = ProbeRunner(compiler.parser, render("cpp/namespace.cpp.j2"), version, compiler.linkage)

    def failures(
        self, lower: Callable[[Part], Fragment], groups: Iterable[Sequence[Part]]
    ) -> Mapping[Part, Unbindable]:
        probes: dict[Part, Probe] = {}
        failed: dict[Part, Unbindable] = {}

        def lowered(group: Sequence[Part]) -> list[Probe]:
            for part in group:
                try:
                    needs = with_needs([lower(part)])
                    probes[part] = tuple(Piece(self._code_of(need), need.section is Section.INCLUDES) for need in needs)
                except Exception as error:
                    failed[part] = as_skip(error)
            return [probes[part] for part in group if part in probes]

        errors = self._runner.failures(map(lowered, groups))
        return failed | {part: _rejection(part, errors[probe]) for part, probe in probes.items() if probe in errors}

    def save(self) -> None:
        self._runner.save()

    def close(self) -> None:
        self._runner.dismiss_workers()


def _rejection(part: Hashable, verdict: Verdict) -> Unbindable:
    error = _PLACE.sub("", verdict.error)
    if verdict.is_undefined:
        return Unbindable(Reason.UNDEFINED, error)
    if _is_at_fault(part, verdict):
        return Unbindable(Reason.ILL_FORMED, error)
    if _AMBIGUOUS.search(error) and not verdict.instantiating:
        return Unbindable(Reason.AMBIGUOUS, error)
    return Unbindable(Reason.BINDING_REJECTED, f"the code that would bind it does not compile: {error}")


def _is_at_fault(part: Hashable, verdict: Verdict) -> bool:
    """The headers have been parsed, so only a template can be: its own instantiation fails, or one in its class."""
    if verdict.is_in_a_class:  # which is known to compile, if what it needs is instantiated before it
        return False
    declared = part.declared if isinstance(part, CallBody) else part.datum if isinstance(part, AccessorBody) else None
    is_default = isinstance(declared, Function) and declared.role is Role.CONSTRUCTOR and not declared.parameters
    if is_default or (isinstance(part, tuple) and Action.CONSTRUCT in part):
        return bool(verdict.instantiating)  # nothing is converted, so it is a member's or a base's
    if not declared:
        return False
    own = rf"(?:^|::){re.escape(declared.name)}(?:<.*>)?$"
    template, is_instantiation, _ = "::".join(declared.scope).partition("<")
    return verdict.error.endswith(f"'{declared.name}': constraints not satisfied") or any(
        re.search(own, name) or (is_instantiation and name.startswith(f"{template}<")) for name in verdict.instantiating
    )
