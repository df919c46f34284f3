"""What a call may store, going by its types. This stands in for a body that is unseen or not understood."""

import re
from collections.abc import Iterator

from bindsmith.facts.forms import FUNCTION, Form, is_c_string, native_form
from bindsmith.facts.shapes import View
from bindsmith.infer.contract import (
    BY_TYPE,
    RECEIVER,
    Array,
    Callback,
    Does,
    Effect,
    Evidence,
    Keeper,
    Simple,
    Source,
)
from bindsmith.infer.exposure import Exposed
from bindsmith.infer.setting import Setting
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.bodies import BEYOND, RESULT
from bindsmith.model.types import SIZE, Kind, Type

_REGISTERS = frozenset({"add", "attach", "install", "register"})
_INSTALLS = _REGISTERS | {"set"}
_MAY_QUEUE = _INSTALLS | {"append", "async", "enqueue", "insert", "push", "queue"}
_TRANSFER = re.compile(r"((?<!th)read|write|send|recv|receive|update)(all|bytes|data|some)?$")
_OBJECTS = (Keeper.RECEIVER, Keeper.FIRST_ARGUMENT)
_BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_HIDDEN_STATE = Evidence(Source.TYPE, "the class's hidden state")
_BY_SMART_POINTER = Evidence(Source.TYPE, "a smart pointer that could take it over")
_BY_FIELDS = Evidence(Source.TYPE, "the types of the fields")
_BY_GLOBAL = Evidence(Source.TYPE, "the library's global state")
_BY_BYTE_COUNT = Evidence(Source.TYPE, "a result that may count the bytes transferred")
_BY_HIDDEN_RESULT = Evidence(Source.TYPE, "the result's hidden state")


class Presumed:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._facts, self._call = setting, setting.facts, setting.call
        self._function, self._arguments = setting.function, setting.arguments
        # The class of the object that the call could store something in.
        self._changed_holder = None if setting.keeper is Keeper.MODULE or setting.function.const else setting.holder

    def store(self, index: int) -> Effect | None:
        setting, argument = self._setting, self._arguments[index]
        streams = self._why_it_streams(argument)
        if places := setting.places[index]:
            field = places[0].field if len(places) == 1 else None
            why = Evidence(Source.TYPE, f"the field `{field}`") if field and field.owner else _BY_FIELDS
            replaces = setting.overwritten(index)
            # The runtime can then look whether the field points into it.
            is_in_sight = replaces and setting.keeper in _OBJECTS and not self._keeper_hides()
            is_copied = self._would_cast_const_away(index)
            is_memory = argument.is_buffer or is_c_string(argument.type)
            return Effect(
                Does.STORES, index, why, replaces, is_latest=bool(streams or is_copied or (is_in_sight and is_memory))
            )
        if hidden := self._why_hidden_away(index):
            return Effect(Does.STORES, index, streams or hidden, is_latest=streams is not None)
        return self._against_convention(index)

    def _would_cast_const_away(self, index: int) -> bool:
        """As `insert(const Node &)` would, to put it in a `Node *`. It more likely makes a copy."""
        setting, argument = self._setting, self._arguments[index]
        if setting.constructing or not setting.is_object(index) or argument.is_shared or self._is_named(_REGISTERS):
            return False
        is_const = argument.type.is_reference and argument.value.const
        return is_const and not any(place.target.const for place in setting.places[index])

    def _is_named(self, verbs: frozenset[str]) -> bool:
        return not verbs.isdisjoint(words_of(self._function.name))

    def _why_it_streams(self, argument: Exposed) -> Evidence | None:
        """Why the call is like `write`, which is given one buffer after another and is done with each."""
        role, result = argument.use.role, self._function.result
        if self._setting.constructing or not (isinstance(role, Array) and (role.is_measured or role.lengths)):
            return None
        ends_later = any(isinstance(a.use.role, Callback) or a.value.template == FUNCTION for a in self._arguments)
        if argument.borrows or ends_later or self._is_named(_MAY_QUEUE):
            return None
        if result.kind is Kind.INTEGER and result.size == SIZE.size:
            return _BY_BYTE_COUNT
        return _BY_FUNCTION_NAME if _TRANSFER.search(letters_of(self._function.name)) else None

    def _is_command(self) -> bool:
        """It gives no answer but a status, so it is called for what it changes."""
        result = self._function.result
        is_fluent = result.is_reference and result.target.plain == self._call.owner
        return result.kind in (Kind.VOID, Kind.BOOL, Kind.ENUM) or is_fluent or self._is_named(_INSTALLS)

    def _against_convention(self, index: int) -> Effect | None:
        """What C++ is expected to copy or only use: text, a const reference, one number, a free function's argument.

        To keep each would leak in any loop, so only the latest is kept, unless the name says that it registers them.
        """
        facts, setting, argument = self._facts, self._setting, self._arguments[index]
        if setting.constructing or (setting.keeper is Keeper.FIRST_ARGUMENT and index == 0):
            return None
        is_object = setting.is_object(index) and not argument.is_shared
        is_raw_text = is_c_string(argument.type) or native_form(argument.value) is Form.STRING_VIEW
        if not (argument.is_buffer or is_object or self._is_given_to_a_maker(argument)):
            return None
        if setting.keeper is not Keeper.MODULE:
            # One of its own class would keep the one before, and so on.
            may_hold = self._keeper_hides() and argument.value.plain != setting.holder
            why = _BY_HIDDEN_STATE if may_hold and (is_raw_text or self._is_command()) else None
        else:
            why = self._why_in_a_global(argument, is_object=is_object) if self._is_command() else None
        if why is None:
            return None
        traits = facts.compiler.traits(argument.value) if is_object else None
        is_uncopyable = traits and (traits.polymorphic or not traits.copy_constructible)
        is_by_address = is_raw_text or is_uncopyable or argument.type.kind is Kind.POINTER
        if is_by_address and self._is_named(_REGISTERS):
            return Effect(Does.STORES, index, _BY_FUNCTION_NAME)
        return Effect(Does.STORES, index, why, is_latest=True)

    def _why_in_a_global(self, argument: Exposed, *, is_object: bool) -> Evidence | None:
        """An object that the module keeps is not destroyed when Python drops it, so that takes some sign."""
        if self._is_named(_INSTALLS):
            return _BY_FUNCTION_NAME
        if is_object:
            family = {(self._function.scope, base) for base in self._facts.types.ancestors(argument.value.plain)}
            has_global = len(self._arguments) == 1 and family & self._facts.compiler.global_targets()
            return _BY_GLOBAL if has_global else None
        if isinstance(argument.use.role, Array) and not argument.use.role.or_one:
            return None
        # As with `openlog`: it has nothing to change but the library's state.
        has_output = any(a.pointee and not a.pointee.const for a in self._arguments)
        is_read = self._function.result.kind is Kind.VOID and argument.type.kind is Kind.POINTER and not has_output
        return _BY_GLOBAL if is_read else None

    def _keeper_hides(self) -> bool:
        """An overrider's fields are hidden too."""
        function, holder = self._function, self._changed_holder
        return holder is not None and ((function.virtual and not function.final) or self._setting.hides(holder))

    def _why_hidden_away(self, index: int) -> Evidence | None:
        """Why it may be stored where no field shows it."""
        facts, argument = self._facts, self._arguments[index]
        if isinstance(argument.use.role, Callback):
            return BY_TYPE
        if self._setting.keeper is Keeper.FIRST_ARGUMENT and index == 0:
            return None
        if self._may_be_taken_over(argument):
            return _BY_SMART_POINTER
        if self._setting.constructing:
            if argument.is_buffer and self._changed_holder and facts.pointers.holds_pointers(self._changed_holder):
                return _BY_FIELDS  # under another type, or in what one of them points to
            is_kept = self._is_given_to_a_maker(argument) and argument.value.plain != self._call.owner
            is_kept = is_kept or self._is_lent_for_later(argument)
            return _BY_HIDDEN_STATE if is_kept and self._keeper_hides() else None
        if self._is_lent_for_later(argument) and self._keeper_hides():
            return _BY_HIDDEN_STATE
        # `set_logger(Logger *)` has only the library's own state to put it in.
        installs = self._setting.keeper is Keeper.MODULE and self._is_named(_INSTALLS)
        is_pointer = argument.type.kind is Kind.POINTER and facts.types.is_class(argument.value)
        return (
            _BY_FUNCTION_NAME if installs and is_pointer and facts.compiler.traits(argument.value).polymorphic else None
        )

    def _may_be_taken_over(self, argument: Exposed) -> bool:
        """As by `add(Node *)`, beside a `unique_ptr<Node>`. A link makes Python notice when C++ deletes it."""
        holder, type_ = self._changed_holder, argument.type
        if holder is None:
            return False
        is_object = type_.points_to(Kind.RECORD) and not type_.target.const and self._facts.types.is_class(type_.target)
        return is_object and self._facts.pointers.could_own(holder, type_.target)

    def _is_lent_for_later(self, argument: Exposed) -> bool:
        """An object or a buffer by pointer, an object by mutable reference, a stream, or a list of pointers."""
        type_, types = argument.type, self._facts.types
        if argument.is_buffer:
            return not (
                isinstance(argument.use.role, Array) and argument.use.role.or_one and not self._setting.constructing
            )
        if (container := types.container(type_.referent)) and argument.borrows and not argument.is_output:
            return not (isinstance(container, View) and container.element.const)
        if argument.pointee is None or argument.is_temporary:
            return False
        return argument.pointee.kind is Kind.RECORD and (type_.kind is Kind.POINTER or not argument.pointee.const)

    def _is_given_to_a_maker(self, argument: Exposed) -> bool:
        """What a constructor or a factory may keep besides: text, a view, and an object by const reference."""
        value, types = argument.value, self._facts.types
        if argument.is_output or types.has_caster(value):
            return False
        if argument.pointee is None:
            return argument.borrows and not types.is_class(value)
        is_text = is_c_string(argument.type) or native_form(value) in (Form.STRING, Form.STRING_VIEW)
        return (
            is_text
            or self._facts.passings.has_class(value)
            or (argument.borrows and isinstance(types.container(value), View))
        )

    def copy_of_pointers(self, index: int) -> Effect | None:
        argument, holder = self._arguments[index], self._changed_holder
        if holder is None:
            return None
        if not self._facts.types.is_class(argument.value) or (
            self._setting.keeper is Keeper.FIRST_ARGUMENT and index == 0
        ):
            return None
        if self._keeper_hides() and (argument.borrows or argument.value.plain == holder):
            return Effect(Does.COPIES_POINTERS, index, _BY_HIDDEN_STATE)
        if argument.borrows and self._has_places_in_common(argument.value, holder):
            return Effect(Does.COPIES_POINTERS, index, _BY_FIELDS)
        return None

    def elsewhere(self, index: int) -> Iterator[Effect]:
        """In a result with hidden state; and the receiver, in an argument that the call fills or swaps with."""
        argument, owner = None if index == RECEIVER else self._arguments[index], self._call.owner
        if self._setting.result_hides():
            value = argument.value.plain if argument else owner
            # As in `a = a + b`, which would otherwise keep every earlier value.
            is_peer = value == self._setting.product and self._setting.gives_values()
            if argument is None or self._is_given_to_a_maker(argument) or self._is_lent_for_later(argument):
                effect = Effect(Does.COPIES_POINTERS if is_peer else Does.STORES, index, _BY_HIDDEN_RESULT)
                yield from self._setting.kept_by(RESULT, effect)
            if argument and argument.borrows and self._facts.types.is_class(argument.value):
                yield from self._setting.kept_by(RESULT, Effect(Does.COPIES_POINTERS, index, _BY_HIDDEN_RESULT))
        for other, filled in enumerate(self._arguments if argument is None else ()):
            if (
                filled.use.role is Simple.CHANGED
                and filled.borrows
                and self._setting.is_object(other)
                and not self.store(other)
            ):
                if filled.value == owner:
                    yield from self._setting.kept_by(other, Effect(Does.COPIES_POINTERS, RECEIVER, BY_TYPE))
                elif self._facts.compiler.traits(filled.value).trivially_copyable:
                    yield from self._setting.kept_by(other, Effect(Does.STORES, RECEIVER, BY_TYPE))
                    if owner and self._has_places_in_common(owner, filled.value):
                        yield from self._setting.kept_by(other, Effect(Does.COPIES_POINTERS, RECEIVER, BY_TYPE))

    def _has_places_in_common(self, source: Type, holder: Type) -> bool:
        pointers = self._facts.pointers
        targets = (place.target for place in pointers.places(source) if not place.owned)
        return any(pointers.places_for(holder, target, constructing=self._setting.constructing) for target in targets)

    def in_other_objects(self, index: int) -> Iterator[Effect]:
        """In another argument that the call may change, or in what the receiver points at."""
        setting, argument = self._setting, None if index == RECEIVER else self._arguments[index]
        for other, changed in enumerate(self._arguments):
            is_own = setting.keeper is Keeper.FIRST_ARGUMENT and other == 0
            if other != index and not is_own and changed.use.role is Simple.CHANGED and setting.is_object(other):
                if effect := self._in_object(index, changed.value.plain):
                    yield from setting.kept_by(other, effect)
        if argument and self._fits_a_neighbour(index):
            yield Effect(Does.STORES, index, _BY_FIELDS)
            yield Effect(Does.STORES, index, _BY_FIELDS, keeper=BEYOND)

    def _fits_a_neighbour(self, index: int) -> bool:
        """Whether the keeper has no field for it, but points at an object that has."""
        setting, argument, pointers = self._setting, self._arguments[index], self._facts.pointers
        is_keeper = setting.keeper is Keeper.FIRST_ARGUMENT and index == 0
        if not self._changed_holder or setting.constructing or is_keeper or setting.places[index]:
            return False
        if not (setting.is_object(index) and self._is_lent_for_later(argument)):
            return False
        targets = (place.target for place in pointers.places(self._changed_holder) if not place.owned)
        neighbours = (target for target in targets if not target.const and self._facts.types.is_class(target))
        return any(pointers.places_for(neighbour, argument.value) for neighbour in neighbours)

    def _in_object(self, index: int, holder: Type) -> Effect | None:
        argument, owner = None if index == RECEIVER else self._arguments[index], self._call.owner
        targets = self._setting.targets(argument) if argument else [owner] if owner else []
        if not (argument and argument.is_output) and any(self._facts.pointers.places_for(holder, t) for t in targets):
            return Effect(Does.STORES, index, _BY_FIELDS, is_latest=bool(argument and self._why_it_streams(argument)))
        if not (argument and self._setting.hides(holder)):
            return None
        if not self._is_lent_for_later(argument):
            may_hold = self._is_given_to_a_maker(argument) and argument.value.plain != holder and self._is_command()
            return Effect(Does.STORES, index, _BY_HIDDEN_STATE, is_latest=True) if may_hold else None
        if argument.type.is_reference and argument.value.plain == holder:  # as in `swap`
            return Effect(Does.COPIES_POINTERS, index, _BY_HIDDEN_STATE)
        # What is decoded or drawn into an object is a new input each time.
        is_input = argument.is_buffer or argument.value.const
        return Effect(Does.STORES, index, _BY_HIDDEN_STATE, is_latest=is_input and not self._is_named(_REGISTERS))

    def lends(self, argument: Exposed) -> bool:
        """Objects always do. Text, buffers and temporaries do only to a result that can point to them."""
        lasts = argument.pointee is not None and not argument.is_temporary
        is_object = argument.value.kind is Kind.RECORD and native_form(argument.value) is not Form.STRING_VIEW
        if (is_object and (argument.borrows or lasts)) or (argument.is_shared and self._setting.new_object is None):
            return True
        if self._setting.new_object is None and lasts and not is_c_string(argument.type) and not argument.is_output:
            return True
        result = self._setting.new_object or self._function.result
        if result.kind is Kind.POINTER and not self._setting.has_receiver and self._facts.types.is_class(result.target):
            return self._is_given_to_a_maker(argument) and self._setting.hides(result.target)  # C's kind of factory
        places_for = self._facts.pointers.places_for
        targets = self._setting.targets(argument) if result.kind is Kind.RECORD else []
        return any(places_for(result, target, constructing=True) for target in targets)
