"""What a call may store, going by its types. This stands in for a body that is unseen or not understood."""

from collections.abc import Iterator

from bindsmith.facts.forms import FUNCTION, Form, is_c_file, is_c_string, native_form
from bindsmith.facts.shapes import View
from bindsmith.infer.contract import (
    BY_HIDDEN_STATE,
    BY_LIKE_POINTERS,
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
from bindsmith.infer.conventions import (
    BY_FUNCTION_NAME,
    installs,
    is_command,
    registers,
    why_in_a_global,
)
from bindsmith.infer.exposure import Exposed
from bindsmith.infer.setting import Setting
from bindsmith.model.bodies import BEYOND, RESULT
from bindsmith.model.types import Kind, Type

_OBJECTS = (Keeper.RECEIVER, Keeper.FIRST_ARGUMENT)
_BY_SMART_POINTER = Evidence(Source.TYPE, "a smart pointer that could take it over")
_BY_FIELDS = Evidence(Source.TYPE, "the types of the fields")
_BY_HIDDEN_RESULT = Evidence(Source.TYPE, "the result's hidden state")


class Presumed:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._facts, self._call = setting, setting.facts, setting.call
        self._function, self._arguments = setting.function, setting.arguments
        # The class of the object that the call could store something in.
        self._changed_holder = None if setting.keeper is Keeper.MODULE or setting.function.const else setting.holder

    def store(self, index: int) -> Effect | None:
        setting, argument = self._setting, self._arguments[index]
        if places := setting.places[index]:
            field = places[0].field if len(places) == 1 else None
            why = Evidence(Source.TYPE, f"the field `{field}`") if field and field.owner else _BY_FIELDS
            replaces = setting.overwritten(index)
            # The runtime can then look whether the field points into it.
            is_in_sight = replaces and setting.keeper in _OBJECTS and not self._keeper_hides()
            is_checked = is_in_sight and (argument.is_buffer or is_c_string(argument.type))
            is_latest = bool(is_checked or self._would_cast_const_away(index))
            return Effect(Does.STORES, index, why, replaces, is_latest=is_latest)
        if hidden := self._why_hidden_away(index):
            return Effect(Does.STORES, index, hidden)
        return self._against_convention(index) or self._by_a_part(index)

    def _by_a_part(self, index: int) -> Effect | None:
        """As with `text = item.name.c_str()`. A method more likely only reads it."""
        setting, whole, holder = self._setting, self._arguments[index].pointee, self._changed_holder
        if not (holder and whole and whole.kind is Kind.RECORD) or whole.plain == holder.plain:
            return None
        if not ((setting.constructing or is_command(setting)) and self._facts.pointers.could_point_into(holder, whole)):
            return None
        return Effect(Does.STORES, index, _BY_FIELDS, is_latest=not (setting.constructing or registers(self._function)))

    def _would_cast_const_away(self, index: int) -> bool:
        """As `insert(const Node &)` would, to put it in a `Node *`. It more likely makes a copy."""
        setting, argument = self._setting, self._arguments[index]
        if setting.constructing or not setting.is_object(index) or argument.is_shared or registers(self._function):
            return False
        is_const = argument.type.is_reference and argument.value.const
        return is_const and not any(place.target.const for place in setting.places[index])

    def _against_convention(self, index: int) -> Effect | None:
        """What C++ is expected to copy or only use: text, a const reference, one number, a free function's argument.

        To keep each would leak in any loop, so only the latest is kept, unless the name says that it registers them.
        """
        facts, setting, argument = self._facts, self._setting, self._arguments[index]
        if setting.constructing or (setting.keeper is Keeper.FIRST_ARGUMENT and index == 0):
            return None
        is_object = setting.is_object(index) and not argument.is_shared
        is_raw_text = argument.is_raw_text
        if setting.keeper is Keeper.MODULE and facts.types.form(argument.value.plain) is Form.STREAM:
            # A FILE is flushed after each call, so it does no harm to keep one.
            may_keep = installs(self._function) or is_c_file(argument.value)
            return Effect(Does.STORES, index, BY_TYPE, is_latest=not registers(self._function)) if may_keep else None
        if not (argument.is_buffer or is_object or self._is_given_to_a_maker(argument)):
            return None
        if setting.keeper is not Keeper.MODULE:
            has_status = self._function.result.kind is Kind.INTEGER
            # One of its own class would keep the one before, and so on.
            may_hold = self._keeper_hides() and argument.value.plain != setting.holder
            if setting.keeper is Keeper.FIRST_ARGUMENT and self._changed_holder:
                may_hold = may_hold or self._may_cast_text(argument, self._changed_holder)
            why = BY_HIDDEN_STATE if may_hold and (is_command(self._setting) or (is_raw_text and has_status)) else None
        else:
            why = why_in_a_global(self._setting, argument, is_object=is_object) if is_command(self._setting) else None
        if why is None:
            return None
        traits = facts.compiler.traits(argument.value) if is_object else None
        is_uncopyable = traits and (traits.polymorphic or not traits.copy_constructible)
        is_by_address = is_raw_text or is_uncopyable or argument.type.kind is Kind.POINTER
        if is_by_address and registers(self._function):
            return Effect(Does.STORES, index, BY_FUNCTION_NAME)
        return Effect(Does.STORES, index, why, is_latest=True)

    def _may_cast_text(self, argument: Exposed, holder: Type) -> bool:
        """C has one `char *` field for the texts that it has copied and those that it only refers to."""
        is_text = is_c_string(argument.type) and self._facts.compiler.traits(holder.plain).trivially_copyable
        return is_text and bool(self._facts.pointers.places_for(holder.plain, argument.value.plain))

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
            return BY_HIDDEN_STATE if is_kept and self._keeper_hides() else None
        if self._is_lent_for_later(argument) and self._keeper_hides():
            return BY_HIDDEN_STATE
        # `set_logger(Logger *)` has only the library's own state to put it in.
        is_global = self._setting.keeper is Keeper.MODULE and installs(self._function)
        is_pointer = argument.type.kind is Kind.POINTER and facts.types.is_class(argument.value)
        return (
            BY_FUNCTION_NAME if is_global and is_pointer and facts.compiler.traits(argument.value).polymorphic else None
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
            return not (container.is_view and container.element.const)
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
        if array := types.numeric(value):
            return not array.kind.shared  # whose copy is so cheap that nothing would store its address
        is_view = argument.borrows and isinstance(types.container(value), View)
        return is_text or is_view or self._facts.passings.has_class(value)

    def copy_of_pointers(self, index: int) -> Effect | None:
        argument, holder = self._arguments[index], self._changed_holder
        if holder is None:
            return None
        if not self._facts.types.is_class(argument.value) or (
            self._setting.keeper is Keeper.FIRST_ARGUMENT and index == 0
        ):
            return None
        if self._keeper_hides() and (argument.borrows or argument.value.plain == holder):
            return Effect(Does.COPIES_POINTERS, index, BY_HIDDEN_STATE)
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
                elif owner and self._function.const and self._has_places_in_common(owner, filled.value):
                    # A query, which leaves pointers to what it finds in its collector.
                    yield from self._setting.kept_by(other, Effect(Does.STORES, RECEIVER, BY_LIKE_POINTERS))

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
        return any(self._fits(neighbour, argument.value) for neighbour in neighbours)

    def _fits(self, holder: Type, target: Type) -> bool:
        """Without a cast."""
        return any(place.target.const or not target.const for place in self._facts.pointers.places_for(holder, target))

    def _in_object(self, index: int, holder: Type) -> Effect | None:
        setting, owner = self._setting, self._call.owner
        if index == RECEIVER:
            fits = owner and self._fits(holder, owner.with_const(self._function.const))
            return Effect(Does.STORES, index, _BY_FIELDS) if fits else None
        argument = self._arguments[index]
        if not argument.is_output and any(self._fits(holder, target) for target in setting.targets(argument)):
            return Effect(Does.STORES, index, _BY_FIELDS)
        if argument.value.const and self._facts.pointers.places_for(holder, argument.value):
            return Effect(Does.STORES, index, _BY_FIELDS, is_latest=True)
        if not setting.hides(holder):
            is_alike = (
                setting.is_object(index) and argument.borrows and self._has_places_in_common(argument.value, holder)
            )
            return Effect(Does.COPIES_POINTERS, index, BY_LIKE_POINTERS) if is_alike else None
        if not self._is_lent_for_later(argument):
            may_hold = self._is_given_to_a_maker(argument) and argument.value.plain != holder
            may_hold = may_hold and is_command(self._setting) and not self._function.const
            return Effect(Does.STORES, index, BY_HIDDEN_STATE, is_latest=True) if may_hold else None
        if argument.type.is_reference and argument.value.plain == holder:  # as in `swap`
            return Effect(Does.COPIES_POINTERS, index, BY_HIDDEN_STATE)
        # What is decoded or drawn into an object is a new input each time.
        is_input = argument.is_buffer or argument.value.const
        return Effect(Does.STORES, index, BY_HIDDEN_STATE, is_latest=is_input and not registers(self._function))

    def lends(self, argument: Exposed) -> bool:
        """Objects always do. Text, buffers and temporaries do only to a result that can point to them."""
        lasts = argument.pointee is not None and not argument.is_temporary
        if self._facts.types.numeric(argument.value) and self._setting.new_object is None:
            return argument.use.output_only is None
        is_object = argument.value.kind is Kind.RECORD and native_form(argument.value) is not Form.STRING_VIEW
        if (is_object and (argument.borrows or lasts)) or (argument.is_shared and self._setting.new_object is None):
            return True
        if self._setting.new_object is None and lasts and not is_c_string(argument.type) and not argument.is_output:
            return True
        result = self._setting.new_object or self._function.result
        if any(part.template == FUNCTION for part in result.parts()) and self._is_given_to_a_maker(argument):
            return True  # it may have captured it
        if result.kind is Kind.POINTER and not self._setting.has_receiver and self._facts.types.is_class(result.target):
            # C's kind of factory.
            return self._is_given_to_a_maker(argument) and (
                self._setting.hides(result.target) or self._may_cast_text(argument, result.target)
            )
        places_for = self._facts.pointers.places_for
        targets = self._setting.targets(argument) if result.kind is Kind.RECORD else []
        return any(places_for(result, target, constructing=True) for target in targets)
