"""What can be done with an object: traits first, then a probe of every yes that they may get wrong."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from bindsmith.facts.compiler import Compiler
from bindsmith.facts.forms import Form, innermost, is_standard, native_form
from bindsmith.facts.keys import resolve_keys
from bindsmith.facts.shapes import Expression, Numeric
from bindsmith.facts.types import Types
from bindsmith.model.bodies import Destructor
from bindsmith.model.declarations import Access
from bindsmith.model.graph import FixedPoint
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.preset.project import Project
from bindsmith.preset.schema import Count

# An implicit assignment assigns a virtual base once for each path to it, and each diamond doubles the paths.
MAX_PATHS_TO_BASES = 256


class Action(Enum):
    DESTRUCT = auto()
    DELETE = auto()
    CONSTRUCT = auto()
    COPY = auto()
    MOVE = auto()
    ASSIGN = auto()


Trial = tuple[Action, Type]
Prober = Callable[[Sequence[Sequence[Trial]]], Mapping[Trial, Exception]]  # says why, of those that do not compile


@dataclass(frozen=True)
class Able:
    destructible: bool = False
    default_constructible: bool = False
    copyable: bool = False
    movable: bool = False
    assignable: bool = False
    trivial: bool = False  # its bytes may be copied
    plain_data: bool = False  # numbers and text in public fields, all the way down
    counted: Count | None = None
    own_allocation: bool = False
    forbids_new: bool = False  # its operator new is deleted, is not public or needs a place
    deletable: bool = False

    @property
    def made_in_place(self) -> bool:
        """Whether the runtime may supply its memory."""
        return self.destructible and not self.counted and (self.forbids_new or not self.own_allocation)


_SCALAR = Able(destructible=True, default_constructible=True, copyable=True, movable=True, trivial=True)


class Abilities:
    def __init__(self, project: Project, compiler: Compiler, types: Types, probe: Prober) -> None:
        self._compiler, self._types, self._probe = compiler, types, probe
        counted = resolve_keys(project, compiler, project.preset.counted, "counted")
        self._counts = {type_: project.preset.counted[name] for name, type_ in counted.items()}
        self._copyable = set(resolve_keys(project, compiler, project.preset.copyable, "copyable").values())
        self._found: dict[Type, Able] = {}
        self.failed: dict[Trial, Exception] = {}  # for the classes that `of` has been asked about
        self._frees_twice = FixedPoint(partial(self._step_frees_twice, Action.COPY), False)
        self._assignment_frees_twice = FixedPoint(partial(self._step_frees_twice, Action.ASSIGN), False)
        self.is_open_ended = FixedPoint(self._step_is_open_ended, False)
        self._is_plain = FixedPoint(self._step_is_plain, True)
        self._paths_to_bases = FixedPoint(self._step_paths_to_bases, 0)
        self.is_copyable = FixedPoint(self._step_is_copyable, True)

    def of(self, type_: Type) -> Able:
        """Of a class. For a type that may be an array or a container, `is_copyable` and `is_trivial` ask less."""
        if type_.kind is not Kind.RECORD:
            return replace(_SCALAR, assignable=not type_.const, plain_data=self._is_plain(type_))
        if type_.plain not in self._found:
            self.prepare([type_])
        return self._found[type_.plain]

    def count_of(self, type_: Type) -> Count | None:
        """As `of(type_).counted`, with no probe."""
        is_class = type_.kind is Kind.RECORD and self._compiler.layout(type_).complete
        family = self._types.ancestors(type_.plain) if is_class else ()
        return next((self._counts[base] for base in family if base in self._counts), None)

    def is_trivial(self, type_: Type) -> bool:
        element = innermost(type_)
        container = self._types.container(element)
        if isinstance(container, Numeric | Expression) or (
            container and container.owns_storage and not container.length
        ):
            return False
        return element.kind is not Kind.RECORD or self.of(element).trivial

    def breaks_when_copied(self, type_: Type) -> bool:
        return self._frees_twice(type_) or self.is_open_ended(type_)

    def has_stacked_diamonds(self, type_: Type) -> bool:
        return self._paths_to_bases(type_) > MAX_PATHS_TO_BASES

    def prepare(self, types: Iterable[Type]) -> None:
        """Answers for all of them with one parse."""
        records = dict.fromkeys(type_.plain for type_ in types if type_.kind is Kind.RECORD)
        new = [type_ for type_ in records if type_ not in self._found]
        self._compiler.prepare(new)
        claims = {type_: self._claimed(type_) for type_ in new}
        failed = self._probe(
            [[(action, type_) for action in claims[type_] if self._is_in_doubt(action, type_)] for type_ in new]
        )
        self.failed |= failed
        for type_ in new:
            able = {action for action in claims[type_] if (action, type_) not in failed}
            self._found[type_] = self._conclude(type_, able) if self._compiler.layout(type_).complete else Able()

    def _claimed(self, type_: Type) -> list[Action]:
        traits = self._compiler.traits(type_)
        # A container's traits say yes whatever its elements, and a probe that fails is slow.
        may_copy = not self._types.container(type_) or self.is_copyable(type_)
        claims = {
            Action.DESTRUCT: traits.destructible,
            Action.DELETE: traits.destructible,
            Action.CONSTRUCT: traits.default_constructible,
            Action.COPY: traits.copy_constructible and may_copy,
            Action.MOVE: traits.move_constructible,
            Action.ASSIGN: traits.copy_assignable and may_copy and not self.has_stacked_diamonds(type_),
        }
        return [action for action, is_claimed in claims.items() if is_claimed]

    def _is_in_doubt(self, action: Action, type_: Type) -> bool:
        if native_form(type_) is Form.STRING:
            return False
        return action in (Action.CONSTRUCT, Action.DELETE) or not self._compiler.traits(type_).trivially_copyable

    def _conclude(self, type_: Type, able: set[Action]) -> Able:
        traits, family = self._compiler.traits(type_), self._types.ancestors(type_)
        if self.breaks_when_copied(type_):
            able -= {Action.COPY, Action.MOVE, Action.ASSIGN}
        if Action.ASSIGN in able and self._assignment_frees_twice(type_):
            able.remove(Action.ASSIGN)
        if not traits.has_virtual_table:
            able -= {Action.CONSTRUCT, Action.COPY, Action.MOVE}
        allocates = any(self._compiler.layout(base).allocates for base in family)
        allowing = (self._compiler.layout(base).allows_new for base in family)
        copyable = Action.COPY in able
        can_be_restored = traits.trivially_copyable or Action.CONSTRUCT in able or self._types.declared.is_plain(type_)
        return Able(
            destructible=Action.DESTRUCT in able,
            default_constructible=Action.CONSTRUCT in able,
            copyable=copyable,
            movable=Action.MOVE in able,
            assignable=Action.ASSIGN in able,
            trivial=traits.trivially_copyable and copyable and not allocates,
            plain_data=copyable and can_be_restored and self._is_plain(type_),
            counted=self.count_of(type_),
            own_allocation=allocates,
            forbids_new=not next((allows for allows in allowing if allows is not None), True),
            deletable=Action.DELETE in able,
        )

    def _step_is_copyable(self, type_: Type, is_copyable: Callable[[Type], bool]) -> bool:
        element = innermost(type_)
        if container := self._types.container(element):
            return not container.holds_parts or all(map(is_copyable, container.parts))
        return element.kind is not Kind.RECORD or self.of(element).copyable

    def _step_paths_to_bases(self, type_: Type, paths_in: Callable[[Type], int]) -> int:
        """Its own, or those of the field or element that has the most."""
        record = innermost(type_)
        if container := self._types.container(record):
            return max(map(paths_in, container.parts), default=0)
        if record.kind is not Kind.RECORD or is_standard(record):
            return 0
        layout = self._compiler.layout(record)
        own = min(sum(1 + paths_in(base.type) for base in layout.bases), MAX_PATHS_TO_BASES + 1)
        return max([own, *(paths_in(field.type) for field in layout.fields)])

    def _step_frees_twice(self, action: Action, type_: Type, frees_twice: Callable[[Type], bool]) -> bool:
        """An implicit copy or assignment of a class that frees its raw pointers compiles, and crashes later."""
        record, compiler = innermost(type_), self._compiler
        if container := self._types.container(record):
            return not container.is_view and any(map(frees_twice, container.parts))
        if record.kind is not Kind.RECORD or is_standard(record):
            return False
        if record.plain in self._copyable:
            return False
        if action is Action.COPY and (layout := compiler.layout(record)).user_copy:
            is_shallow = layout.defaulted_copy and self._may_free_pointers(record)
            return is_shallow and compiler.destructor(record) is Destructor.DELETES
        if not (self._may_free_pointers(record) or any(map(frees_twice, self._types.subobjects(record)))):
            return False
        return action is Action.COPY or all(each.name != "operator=" for each in compiler.members(record).functions)

    def _may_free_pointers(self, record: Type) -> bool:
        """Those in a container or a base count only if the destructor may delete. Its own may go to any function."""
        layout = self._compiler.layout
        if not layout(record).user_destructor:
            return False
        if any(innermost(field.type).kind is Kind.POINTER for field in layout(record).fields):
            return self._compiler.destructor(record) is not Destructor.IDLE
        bases = (
            base for base in self._types.ancestors(record)[1:] if not (is_standard(base) or layout(base).user_copy)
        )
        held = [innermost(field.type) for each in (record, *bases) for field in layout(each).fields]
        containers = filter(None, map(self._types.container, held))
        parts = [*held, *(part for container in containers if container.holds_parts for part in container.parts)]
        has_pointers = any(part.kind is Kind.POINTER and not part.target.const for part in parts)
        return has_pointers and self._compiler.destructor(record) in (Destructor.DELETES, Destructor.UNSEEN)

    def _step_is_open_ended(self, type_: Type, is_open_ended: Callable[[Type], bool]) -> bool:
        """A copy of a class that ends in a flexible array would leave the elements behind."""
        if type_.kind is Kind.ARRAY:
            return type_.size <= 0
        if not self._types.is_class(type_) or is_standard(type_):
            return False
        parts = self._types.subobjects(type_)
        return any(map(is_open_ended, parts if self._compiler.layout(type_).is_union else parts[-1:]))

    def _step_is_plain(self, type_: Type, is_plain: Callable[[Type], bool]) -> bool:
        element = innermost(type_)
        if element.kind is not Kind.RECORD or native_form(element) is Form.STRING:
            return element.kind in (*NUMBERS, Kind.ENUM, Kind.RECORD)
        if container := self._types.container(element):
            return not container.is_view and all(map(is_plain, container.parts))
        if self._types.declared.is_plain(element):
            return True
        if is_standard(element) or not (layout := self._compiler.layout(element)).complete:
            return False
        accesses = [base.access for base in layout.bases] + [field.access for field in layout.fields]
        return set(accesses) <= {Access.PUBLIC} and all(map(is_plain, self._types.subobjects(element)))
