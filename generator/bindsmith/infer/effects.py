"""Infers what a call stores, lends, takes and destroys."""

from dataclasses import dataclass

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import UNIQUE, Form, is_c_string, is_char_array, native_form
from bindsmith.facts.members import Datum
from bindsmith.facts.passing import Passing
from bindsmith.facts.pointers import Place
from bindsmith.facts.shapes import View
from bindsmith.infer.contract import (
    BY_RULE,
    BY_TYPE,
    RECEIVER,
    Array,
    Call,
    Callback,
    Contract,
    Count,
    Does,
    Effect,
    End,
    Evidence,
    Keeper,
    OutArray,
    OutEnd,
    Returns,
    Roles,
    Simple,
    Source,
    Use,
    UserData,
)
from bindsmith.infer.counts import is_out_integer
from bindsmith.infer.rules import Rules
from bindsmith.infer.threads import why_it_may_wait
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Role
from bindsmith.model.types import Kind, Type

_CALLS_AT_ONCE = frozenset(words_of("apply each enumerate exec foreach iterate query search sort traverse visit walk"))
_CALLS_LATER = frozenset(words_of("add async begin create init later new on register set start"))
_INSTALLS = frozenset({"install", "register", "set"})
_BY_LIFETIMEBOUND = Evidence(Source.ATTRIBUTE, "`lifetimebound`")
_BY_FUNCTION_NAME = Evidence(Source.NAME, "the function's name")
_BY_HIDDEN_STATE = Evidence(Source.TYPE, "the class's hidden state")
_BY_RESULT = Evidence(Source.TYPE, "the result's type")
_KEEPERS = {Role.CONSTRUCTOR: Keeper.NEW_OBJECT, Role.METHOD: Keeper.RECEIVER}


@dataclass(frozen=True)
class _Exposed:
    """What C++ could go on pointing to after it has been given an argument."""

    use: Use
    pointee: Type | None = None  # what it gets the address of
    is_temporary: bool = False  # that is gone after the call, unless it is retained
    borrows: bool = False  # the value itself points to other things
    is_output: bool = False

    @property
    def type(self) -> Type:
        return self.use.parameter.type

    @property
    def value(self) -> Type:
        return self.pointee or self.type.referent


def contract_of(facts: Facts, rules: Rules, call: Call, roles: Roles) -> Contract:
    return _Inference(facts, rules, call, roles).contract()


def effect_of_assignment(facts: Facts, datum: Datum) -> Effect | None:
    """What assigning to a field or a variable does to the new value."""
    type_ = datum.type.referent
    if is_char_array(type_) or not facts.pointers.borrows(type_):
        return None
    if facts.types.is_class(type_):
        return Effect(Does.COPIES_POINTERS, 0, BY_TYPE)
    return Effect(Does.STORES, 0, BY_TYPE, f"{'::'.join(datum.scope)}.{datum.name}")


def _exposed(facts: Facts, use: Use) -> _Exposed:
    type_, types, pointers = use.parameter.type, facts.types, facts.pointers
    match use.role:
        case Simple.VALUE:
            return _Exposed(use, borrows=pointers.borrows(type_.referent))
        case Simple.ADDRESS:
            return _Exposed(use, type_.target)
        case Simple.READ | Simple.CHANGED:
            target, form = type_.target, types.form(type_.target)
            borrows = (type_.is_reference or form is Form.OBJECT) and pointers.borrows(target)
            if type_.is_reference and target.template == UNIQUE and facts.passings.has_class(target.type_arguments[0]):
                return _Exposed(use)
            is_temporary = form is Form.CASTER or not (form is Form.STREAM or facts.passings.has_class(target))
            return _Exposed(use, target, is_temporary, borrows)
        case Simple.IN_OUT | OutArray() | OutEnd():
            return _Exposed(use, type_.target, not types.changes_in_place(type_.target), is_output=True)
        case Count() if is_out_integer(type_):
            return _Exposed(use, type_.target, is_temporary=True, is_output=True)
        case Array() | End():
            element = type_.referent.target
            borrows = element.kind in (Kind.RECORD, Kind.POINTER) and pointers.holds_pointers(element)
            if isinstance(use.role, End):
                return _Exposed(use, borrows=borrows)
            return _Exposed(use, element.plain if use.role.is_argv else element, borrows=borrows)
    return _Exposed(use)


class _Inference:
    def __init__(self, facts: Facts, rules: Rules, call: Call, roles: Roles) -> None:
        self._facts, self._call, self._function, self._roles = facts, call, call.function, roles
        self._constructing = call.function.role is Role.CONSTRUCTOR
        self._arguments = [_exposed(facts, use) for use in roles.uses]
        rule = call.rule
        self._given_up = dict.fromkeys(rules.parameters(call.function, rule.takes), Does.TAKES)
        self._given_up |= dict.fromkeys(rules.parameters(call.function, rule.destroys), Does.DESTROYS)
        self._keeps = None if rule.keeps is None else rules.parameters(call.function, rule.keeps)
        self._keeper = _KEEPERS.get(call.function.role, Keeper.MODULE)
        self._places = [self._places_in_owner(argument) for argument in self._arguments]
        if self._keeps is None and not any(self._places) and any(in_first := self._places_in_first()):
            self._keeper, self._places = Keeper.FIRST_ARGUMENT, in_first
        self._result_borrows, self._new_object = self._read_result()
        self._anything_borrows = self._result_borrows or any(
            use.role is Simple.IN_OUT and facts.passings.borrows(use.parameter.type.target, Passing.TEMPORARY)
            for use in roles.uses
        )

    def contract(self) -> Contract:
        effects = []
        if self._function.role in (Role.METHOD, Role.CONVERSION):
            if RECEIVER in self._given_up:
                effects.append(Effect(self._given_up[RECEIVER], RECEIVER, BY_RULE))
            elif self._anything_borrows:
                effects.append(Effect(Does.LENDS, RECEIVER, _BY_RESULT))
        for index, argument in enumerate(self._arguments):
            if index in self._given_up:
                effects.append(Effect(self._given_up[index], index, BY_RULE))
            elif argument.use.role is not Simple.DEFAULT and not isinstance(argument.use.role, UserData):
                effects += filter(None, (self._store(index), self._copy_of_pointers(index), self._loan(index)))
        outliving = (effect.parameter for effect in effects if effect.does in (Does.STORES, Does.LENDS))
        retained = frozenset(index for index in outliving if index != RECEIVER and self._arguments[index].is_temporary)
        owns_result = BY_TYPE if self._new_object and not self._result_borrows else None
        return Contract(
            self._roles,
            tuple(effects),
            self._keeper,
            self._result_borrows,
            BY_RULE if self._call.rule.returns == "owned" else owns_result,
            retained,
            why_it_may_wait(self._facts, self._call),
        )

    def _read_result(self) -> tuple[bool, Type | None]:
        """Whether it borrows, and its class if it is a new object or a smart pointer to one that may."""
        result, facts = self._roles.result, self._facts
        if result.role is Returns.NEW_OBJECT:
            return facts.pointers.holds_pointers(result.type), result.type
        if result.role is Returns.CONVERTED:
            borrows = facts.passings.borrows(result.type, result.passing)
        else:
            borrows = result.role in (Returns.OWNED, Returns.COPIED) and facts.pointers.holds_pointers(result.type)
        is_smart = borrows and native_form(self._function.result) is Form.SMART_POINTER
        new_object = self._function.result.type_arguments[0].plain if is_smart else None
        return borrows and self._call.rule.returns != "static", new_object

    def _targets(self, argument: _Exposed) -> list[Type]:
        """What a field would point to, to store this argument."""
        type_, pointee, types = argument.type.referent, argument.pointee, self._facts.types
        targets = [pointee] if pointee else []
        if native_form(type_) is Form.STRING_VIEW or (pointee and native_form(pointee) is Form.STRING):
            targets.append(argument.value.type_arguments[0].with_const(True))
        if isinstance(view := types.container(type_), View):
            targets.append(view.element.with_const(True))
        elif argument.borrows and type_.kind is Kind.RECORD and not types.is_class(type_):  # a container of pointers
            targets += [place.target for place in self._facts.pointers.places(type_)]
        return list(dict.fromkeys(targets))

    def _places_in_owner(self, argument: _Exposed) -> list[Place]:
        owner, function = self._call.owner, self._function
        if owner is None or not (targets := self._targets(argument)):
            return []
        if self._constructing and argument.type.is_reference:  # a copy constructor does not point to its source
            targets = [target for target in targets if not (target.const and target.plain == owner)]
        holders = [owner]
        if function.role is Role.STATIC:
            holders = [variable.type for variable in self._facts.compiler.members(owner).variables]
        return [
            place
            for holder in holders
            for target in targets
            for place in self._facts.pointers.places_for(holder, target, constructing=self._constructing)
            if place.mutable or not function.const
        ]

    def _places_in_first(self) -> list[list[Place]]:
        """In C's style, `attach(Holder *, Item *)`, the first argument is the receiver."""
        if self._function.role not in (Role.FUNCTION, Role.STATIC) or not self._arguments:
            return []
        (first, *others), is_class = self._arguments, self._facts.types.is_class
        may_be_absent = first.use.nullable or first.use.parameter.has_default
        if first.use.role is not Simple.CHANGED or not is_class(first.value) or may_be_absent:
            return []
        storable = (o.pointee if o.pointee and (is_class(o.pointee) or is_c_string(o.type)) else None for o in others)
        return [[], *(self._facts.pointers.places_for(first.value, target) if target else [] for target in storable)]

    def _store(self, index: int) -> Effect | None:
        argument, places = self._arguments[index], self._places[index]
        field = places[0].field if len(places) == 1 else None
        if self._keeps is not None:
            why = BY_RULE if index in self._keeps else None
        elif self._constructing and argument.use.parameter.lifetimebound:
            why = _BY_LIFETIMEBOUND
        elif places:
            why = Evidence(Source.TYPE, f"the field `{field}`" if field and field.owner else "the types of the fields")
        else:
            why = self._why_hidden_away(argument)
        return Effect(Does.STORES, index, why, self._overwritten(argument, places)) if why else None

    def _overwritten(self, argument: _Exposed, places: list[Place]) -> str | None:
        """The field, if it alone can hold the argument, no other argument fits it, and it is no link of a list."""
        if len(places) != 1 or not places[0].field or sum(found.count(places[0]) for found in self._places) > 1:
            return None
        # A string view or a list of pointers is mostly just read, so it must not release what an earlier call stored.
        is_list = argument.borrows and self._facts.types.changes_in_place(argument.value)
        if is_list or native_form(argument.value) is Form.STRING_VIEW:
            return None
        return None if self._facts.pointers.is_list_node(places[0].target) else str(places[0].field)

    def _why_hidden_away(self, argument: _Exposed) -> Evidence | None:
        """Why it may be stored where no field shows it."""
        facts, function, owner, type_ = self._facts, self._function, self._call.owner, argument.type
        if isinstance(argument.use.role, Callback):
            # Nothing says when the library is done with it, unless the name says that it is by the end of the call.
            words = set(words_of(function.name))
            if not words & _CALLS_AT_ONCE:
                return BY_TYPE
            return _BY_FUNCTION_NAME if words & _CALLS_LATER else None
        if not (type_.kind is Kind.POINTER and facts.types.is_class(type_.target)):
            return None
        if owner is None or function.role is Role.STATIC:
            # `set_logger(Logger *)` has only the library's own state to put it in.
            installs = len(function.parameters) == 1 and not _INSTALLS.isdisjoint(words_of(function.name)[:2])
            why = _BY_FUNCTION_NAME if installs else None
        else:
            why = _BY_HIDDEN_STATE if not function.const and facts.pointers.has_hidden_state(owner) else None
        return why if why and facts.compiler.traits(type_.target).polymorphic else None

    def _copy_of_pointers(self, index: int) -> Effect | None:
        argument, owner, pointers = self._arguments[index], self._call.owner, self._facts.pointers
        if not (owner and argument.borrows and self._facts.types.is_class(argument.value)):
            return None
        if self._function.const or self._function.role is Role.STATIC:
            return None
        targets = (place.target for place in pointers.places(argument.value) if not place.owned)
        if any(pointers.places_for(owner, target, constructing=self._constructing) for target in targets):
            return Effect(Does.COPIES_POINTERS, index, Evidence(Source.TYPE, "the types of the fields"))
        return None

    def _loan(self, index: int) -> Effect | None:
        if not self._anything_borrows:
            return None
        if self._arguments[index].use.parameter.lifetimebound:
            return Effect(Does.LENDS, index, _BY_LIFETIMEBOUND)
        return Effect(Does.LENDS, index, _BY_RESULT) if self._lends(self._arguments[index]) else None

    def _lends(self, argument: _Exposed) -> bool:
        """Objects always do. Text, buffers and temporaries do only to a result that can point to them."""
        lasts = argument.pointee is not None and not argument.is_temporary
        is_object = argument.value.kind is Kind.RECORD and native_form(argument.value) is not Form.STRING_VIEW
        if is_object and (argument.borrows or lasts):
            return True
        if self._new_object is None:
            return lasts and not is_c_string(argument.type) and not argument.is_output
        places_for = self._facts.pointers.places_for
        return any(places_for(self._new_object, target, constructing=True) for target in self._targets(argument))
