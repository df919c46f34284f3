"""What a call may store, going by its types. This stands in for a body that is unseen or not understood."""

from collections.abc import Iterator

from bindsmith.facts.forms import Form, is_c_string, native_form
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
    Returns,
    Simple,
    Source,
)
from bindsmith.infer.exposure import Exposed
from bindsmith.infer.setting import Setting
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT
from bindsmith.model.types import Kind

_INSTALLS = frozenset({"add", "install", "register", "set"})
_BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_HIDDEN_STATE = Evidence(Source.TYPE, "the class's hidden state")
_BY_SMART_POINTER = Evidence(Source.TYPE, "a smart pointer that could take it over")
_BY_HIDDEN_RESULT = Evidence(Source.TYPE, "the result's hidden state")


class Presumed:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._facts, self._call = setting, setting.facts, setting.call
        self._function, self._arguments = setting.function, setting.arguments
        # The class of the object that the call could store something in.
        self._changed_holder = None if setting.keeper is Keeper.MODULE or setting.function.const else setting.holder

    def store(self, index: int) -> Effect | None:
        places = self._setting.places[index]
        field = places[0].field if len(places) == 1 else None
        if places:
            why = Evidence(Source.TYPE, f"the field `{field}`" if field and field.owner else "the types of the fields")
            return Effect(Does.STORES, index, why, self._setting.overwritten(index))
        hidden = self._why_hidden_away(index)
        return Effect(Does.STORES, index, hidden) if hidden else None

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
            is_kept = self._is_given_to_a_maker(argument) and argument.value.plain != self._call.owner
            is_kept = is_kept or self._is_lent_for_later(argument)
            return _BY_HIDDEN_STATE if is_kept and self._keeper_hides() else None
        if self._is_lent_for_later(argument) and self._keeper_hides():
            return _BY_HIDDEN_STATE
        # `set_logger(Logger *)` has only the library's own state to put it in.
        installs = self._setting.keeper is Keeper.MODULE and not _INSTALLS.isdisjoint(words_of(self._function.name)[:2])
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
        argument, holder, pointers = self._arguments[index], self._changed_holder, self._facts.pointers
        if holder is None:
            return None
        if not self._facts.types.is_class(argument.value) or (
            self._setting.keeper is Keeper.FIRST_ARGUMENT and index == 0
        ):
            return None
        if self._keeper_hides() and (argument.borrows or argument.value.plain == holder):
            return Effect(Does.COPIES_POINTERS, index, _BY_HIDDEN_STATE)
        targets = (place.target for place in pointers.places(argument.value) if not place.owned and argument.borrows)
        if any(pointers.places_for(holder, target, constructing=self._setting.constructing) for target in targets):
            return Effect(Does.COPIES_POINTERS, index, Evidence(Source.TYPE, "the types of the fields"))
        return None

    def elsewhere(self, index: int) -> Iterator[Effect]:
        """In a result with hidden state; and the receiver, in an argument that the call fills or swaps with."""
        argument, owner = None if index == RECEIVER else self._arguments[index], self._call.owner
        if self._setting.result_hides():
            value = argument.value.plain if argument else owner
            # As in `a = a + b`, which would otherwise keep every earlier value.
            is_peer = value == self._setting.new_object and self._setting.roles.result.role is Returns.NEW_OBJECT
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
