"""What one call has to work with: its arguments, its result, and what could keep them."""

from collections.abc import Iterator
from dataclasses import replace

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import Form, is_c_string, native_form
from bindsmith.facts.passing import Passing
from bindsmith.facts.pointers import Place
from bindsmith.facts.shapes import Numeric, Sequence
from bindsmith.infer.contract import (
    BY_BODY,
    BY_RULE,
    RECEIVER,
    Call,
    Does,
    Effect,
    Keeper,
    Returns,
    Roles,
    Simple,
)
from bindsmith.infer.exposure import Exposed, exposed
from bindsmith.infer.handles import handles_of, makes_handle, untyped_handles
from bindsmith.infer.rules import Rules
from bindsmith.model.bodies import BEYOND, GLOBAL, RESULT, SOMEWHERE, THROWN
from bindsmith.model.declarations import Role
from bindsmith.model.types import NUMBERS, VOID, Kind, Type

_KEEPERS = {Role.CONSTRUCTOR: Keeper.NEW_OBJECT, Role.METHOD: Keeper.RECEIVER}


class Setting:
    def __init__(self, facts: Facts, rules: Rules, call: Call, roles: Roles, given_up: frozenset[int]) -> None:
        """`given_up` holds the parameters that a rule says C++ takes or destroys."""
        self.facts, self.call, self.function, self.roles, self.given_up = facts, call, call.function, roles, given_up
        self._handles = handles_of(facts, rules) if rules.names_frees else None
        self.untyped_handles = untyped_handles(facts, rules, call.function)
        self.has_untyped_receiver = call.function.role is Role.FUNCTION and 0 in self.untyped_handles
        self.constructing = call.function.role is Role.CONSTRUCTOR
        self.has_receiver = call.function.role in (Role.METHOD, Role.CONVERSION)
        self.arguments = [exposed(facts, use) for use in roles.uses]
        self.result_borrows, self.new_object = self._read_result()
        self.product = self.new_object or self._listed_class()  # what can hold the result's links
        self.anything_borrows = self.result_borrows or any(
            use.role is Simple.IN_OUT and facts.passings.borrows(use.parameter.type.target, Passing.TEMPORARY)
            for use in roles.uses
        )
        self.makes_handle = makes_handle(facts, roles)
        self.anything_borrows |= self.makes_handle
        self.keeper, self.holder = _KEEPERS.get(call.function.role, Keeper.MODULE), call.owner  # and its class
        self.places = [self._places_in_owner(argument) for argument in self.arguments]  # where the keeper can hold each
        if call.rule.keeps is None and not any(self.places) and self._has_handle():
            self.keeper = Keeper.FIRST_ARGUMENT
            self.holder = VOID if self.has_untyped_receiver else self.arguments[0].value
            self.places = [[], *map(self._places_in_handle, self.arguments[1:])]

    def _read_result(self) -> tuple[bool, Type | None]:
        """Whether it borrows, and its class if it is a new object or a smart pointer to one that may."""
        result, facts = self.roles.result, self.facts
        if result.role is Returns.NEW_OBJECT:
            return facts.pointers.holds_pointers(result.type), result.type
        if result.role in (Returns.LIST, Returns.ITERATOR):
            borrows = result.role is Returns.ITERATOR or facts.passings.part_borrows(result.type, result.passing)
            return borrows and self.call.rule.returns != "static", None
        if result.role is Returns.CONVERTED:
            borrows = facts.passings.lends_whole(result.type, result.passing)
        else:
            borrows = result.role in (Returns.OWNED, Returns.COPIED) and facts.pointers.holds_pointers(result.type)
        type_ = self.function.result
        is_smart = native_form(type_) is Form.SMART_POINTER and facts.types.is_class(type_.type_arguments[0])
        new_object = (
            type_.type_arguments[0].plain if is_smart else result.type if result.role is Returns.OWNED else None
        )
        return borrows and self.call.rule.returns != "static", new_object

    def _listed_class(self) -> Type | None:
        """Of the new objects in a sequence that is returned by value."""
        types = self.facts.types
        sequence = types.container(self.function.result) if self.roles.result.role is Returns.CONVERTED else None
        if not isinstance(sequence, Sequence):
            return None
        is_smart = native_form(sequence.element) is Form.SMART_POINTER
        element = sequence.element.type_arguments[0] if is_smart else sequence.element
        return element.plain if types.is_class(element) else None

    def result_hides(self) -> bool:
        """Whether it is an object that may point where its fields do not show. Behind a pointer, it may be derived."""
        made, facts = self.product, self.facts
        if made is None:
            return False
        return self.hides(made) or (not self.gives_values() and facts.compiler.traits(made).polymorphic)

    def gives_values(self) -> bool:
        """Whether the product is returned by value, alone or in a sequence."""
        sequence = self.facts.types.container(self.function.result)
        is_listed = isinstance(sequence, Sequence) and sequence.element.plain == self.product
        return is_listed or self.roles.result.role is Returns.NEW_OBJECT

    def hides(self, type_: Type) -> bool:
        """What a library allocates itself may be larger than the struct that it shows."""
        if type_.kind is Kind.VOID or (self._handles and self._handles.is_freed(type_.plain)):
            return True
        return not self.facts.compiler.layout(type_).complete or self.facts.pointers.has_hidden_state(type_)

    def targets(self, argument: Exposed) -> list[Type]:
        """What a field would point to, to store this argument."""
        type_, pointee, types = argument.type.referent, argument.pointee, self.facts.types
        targets = [pointee] if pointee else []
        if native_form(type_) is Form.STRING_VIEW or (pointee and native_form(pointee) is Form.STRING):
            targets.append(argument.value.type_arguments[0].with_const(True))
        if (view := types.container(type_)) and (view.is_view or isinstance(view, Numeric)):
            targets.append(view.element.with_const(True))
        elif view and view.owns_storage and pointee and pointee.const and self.constructing:  # as an iterator does
            targets += [part.with_const(True) for part in view.parts]
        if argument.borrows and type_.kind is Kind.RECORD and not types.is_class(type_):  # a container of pointers
            targets += [place.target for place in self.facts.pointers.places(type_)]
        owner = self.call.owner
        if argument.is_shared and owner and not self.facts.pointers.could_own(owner, type_.type_arguments[0]):
            targets.append(type_.type_arguments[0])
        return list(dict.fromkeys(targets))

    def _places_in_owner(self, argument: Exposed) -> list[Place]:
        owner, function = self.call.owner, self.function
        if owner is None or not (targets := self.targets(argument)):
            return []
        if self.constructing and argument.type.is_reference:  # a copy constructor does not point to its source
            targets = [target for target in targets if not (target.const and target.plain == owner)]
        holders = [owner]
        if function.role is Role.STATIC:
            holders = [variable.type for variable in self.facts.compiler.members(owner).variables]
        return [
            place
            for holder in holders
            for target in targets
            for place in self.facts.pointers.places_for(holder, target, constructing=self.constructing)
            if place.mutable or not function.const
        ]

    def _has_handle(self) -> bool:
        """In C's style, `attach(Holder *, Item *)`, the first argument is the receiver."""
        if self.function.role not in (Role.FUNCTION, Role.STATIC) or len(self.arguments) < 2 or 0 in self.given_up:
            return False
        first = self.arguments[0]
        may_be_absent = first.use.nullable or first.use.parameter.has_default
        is_object = first.use.role is Simple.CHANGED and self.facts.types.is_class(first.value)
        return (is_object or self.has_untyped_receiver) and not may_be_absent

    def _places_in_handle(self, argument: Exposed) -> list[Place]:
        target, handle = argument.pointee, self.arguments[0].value
        is_raw = is_c_string(argument.type) or argument.is_buffer or argument.type.points_to(Kind.FUNCTION)
        if target and (self.facts.types.is_class(target) or is_raw) and not self.has_untyped_receiver:
            return self.facts.pointers.places_for(handle, target)
        if target and argument.is_output and target.kind in NUMBERS and not self.has_untyped_receiver:
            return [each for each in self.facts.pointers.places_for(handle, target) if each.target == target]
        return []

    def overwritten(self, index: int) -> str | None:
        """The field, if it alone can hold the argument, no other argument fits it, and it is no link of a list."""
        places = self.places[index]
        if len(places) != 1 or not places[0].field or sum(found.count(places[0]) for found in self.places) > 1:
            return None
        # A string view or a list of pointers is mostly just read, so it must not release what an earlier call stored.
        argument = self.arguments[index]
        is_list = argument.borrows and self.facts.types.changes_in_place(argument.value)
        if is_list or native_form(argument.value) is Form.STRING_VIEW:
            return None
        return None if self.facts.pointers.is_list_node(places[0].target) else str(places[0].field)

    def is_object(self, index: int) -> bool:
        argument = self.arguments[index]
        is_bound = argument.pointee is not None and self.facts.types.is_class(argument.pointee)
        return argument.is_shared or (is_bound and not argument.is_buffer)

    def is_container(self, index: int) -> bool:
        pointee = self.arguments[index].pointee
        return pointee is not None and self.facts.types.changes_in_place(pointee.plain)

    def kept_by(self, place: int, effect: Effect) -> Iterator[Effect]:
        """Where the place cannot hold a link, the call's own keeper does."""
        index, is_output = effect.parameter, place >= 0 and self.arguments[place].is_output
        # What an allocator gives to a function that makes a handle is part of that handle.
        if place == RESULT or is_output or (place == SOMEWHERE and self.makes_handle):
            if self.constructing and place == RESULT:
                yield from self.kept_by(RECEIVER, effect)
            elif self.anything_borrows:
                yield replace(effect, does=Does.LENDS)
            elif self.product and self.call.rule.returns != "static":
                yield replace(effect, keeper=RESULT)
            return
        if place == THROWN:  # an exception keeps what Python passed in any case
            is_converted = index != RECEIVER and self.arguments[index].is_temporary and effect.does is Does.STORES
            yield from [replace(effect, keeper=THROWN)] if is_converted else []
            return
        if place == BEYOND:  # which comes with a flow into the receiver
            yield from (
                [replace(effect, keeper=BEYOND)]
                if effect.does is Does.STORES and self.keeper is not Keeper.MODULE
                else []
            )
            return
        own = {Keeper.FIRST_ARGUMENT: 0, Keeper.MODULE: None if self.new_object else GLOBAL}.get(self.keeper, RECEIVER)
        is_other = place >= 0 and self.is_object(place) and place not in self.given_up
        if place != own and is_other:
            yield replace(effect, keeper=place)
        elif index == own or index == RECEIVER:
            if place == GLOBAL and effect.evidence is BY_RULE:
                yield replace(effect, keeper=GLOBAL)
        elif own is None or (place == GLOBAL != own):
            yield replace(effect, keeper=GLOBAL)
        else:
            is_stored = effect.does is Does.STORES and place not in (SOMEWHERE, *range(1, len(self.arguments)))
            is_in_sight = effect.evidence is not BY_BODY or not (self.holder and self.hides(self.holder))
            is_in_sight = is_in_sight or self.arguments[index].type.points_to(Kind.FUNCTION)  # which no `void *` holds
            yield replace(effect, replaces=self.overwritten(index) if is_stored and is_in_sight else None)
