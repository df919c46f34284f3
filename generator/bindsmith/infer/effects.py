"""Infers what a call stores, lends, takes and destroys."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import UNIQUE, is_char_array
from bindsmith.facts.members import Datum
from bindsmith.infer.contract import (
    BY_BODY,
    BY_RULE,
    BY_TYPE,
    RECEIVER,
    Call,
    Callback,
    Contract,
    Does,
    Effect,
    Evidence,
    Keeper,
    Returns,
    Roles,
    Simple,
    Source,
)
from bindsmith.infer.conventions import is_command, may_collect_texts, stores_a_value
from bindsmith.infer.deleters import is_adopted_by_a_handle, may_point_back
from bindsmith.infer.function_pointers import may_hide_address, only_visits, sets_up
from bindsmith.infer.handles import why_it_is_freed
from bindsmith.infer.observed import Observed
from bindsmith.infer.ownership import presumed_parents
from bindsmith.infer.presumed import Presumed
from bindsmith.infer.rules import Rules
from bindsmith.infer.seizing import seized_addresses, seized_arrays
from bindsmith.infer.setting import Setting
from bindsmith.infer.threads import gil_of_call
from bindsmith.infer.vacating import vacated_by
from bindsmith.infer.variadics import rest_of
from bindsmith.model.bodies import GLOBAL, RESULT, SOMEWHERE, UNSEEN
from bindsmith.model.declarations import Function
from bindsmith.model.types import Kind, Type

_BY_LIFETIMEBOUND = Evidence(Source.ATTRIBUTE, "`lifetimebound`")
_BY_HANDLE = Evidence(Source.TYPE, "its class, which is a smart pointer")
_BY_RESULT = Evidence(Source.TYPE, "the result's type")
_NONE = frozenset[Any]()
T = TypeVar("T")


def _frozen(items: Iterable[T]) -> frozenset[T]:
    """Most of a contract's sets are empty, and each of its own would take 200 bytes."""
    return frozenset(items) or _NONE


def contract_of(facts: Facts, rules: Rules, call: Call, roles: Roles) -> Contract:
    return _Inference(facts, rules, call, roles).contract()


def writes_through(facts: Facts, owner: Type, constructor: Function) -> bool:
    """Whether it takes a `const T &` where another takes a `T &`, in a proxy that may cast the `const` away."""
    taken = constructor.parameters[0].type if constructor.parameters else None
    if not (taken and taken.is_reference and taken.target.const) or facts.types.is_class(taken.target):
        return False
    others = (other for other in facts.classes.constructors(owner) if other.parameters)
    return any(other.parameters[0].type == taken.target.plain.reference() for other in others)


def effect_of_assignment(facts: Facts, datum: Datum) -> Effect | None:
    """What assigning to a field or a variable does to the new value."""
    type_ = datum.type.referent
    if is_char_array(type_) or facts.types.numeric(type_) or not facts.pointers.borrows(type_):
        return None
    if facts.types.is_class(type_):
        return Effect(Does.COPIES_POINTERS, 0, BY_TYPE)
    return Effect(Does.STORES, 0, BY_TYPE, f"{'::'.join(datum.scope)}.{datum.name}")


class _Inference:
    def __init__(self, facts: Facts, rules: Rules, call: Call, roles: Roles) -> None:
        function, rule = call.function, call.rule
        self._rules, self._facts, self._call, self._function = rules, facts, call, function
        given_up = dict.fromkeys(rules.parameters(function, rule.takes), Does.TAKES)
        given_up |= dict.fromkeys(rules.parameters(function, rule.destroys), Does.DESTROYS)
        self._seized = seized_arrays(facts, function, roles, frozenset(given_up))
        self._taken_arrays = self._seized & given_up.keys()
        given_up = {index: does for index, does in given_up.items() if index not in self._seized}
        self._setting = setting = Setting(facts, rules, call, roles, frozenset(given_up))
        self._arguments, self._observed, self._presumed = setting.arguments, Observed(setting), Presumed(setting)
        self._ended = {index: Effect(Does.DESTROYS, index, BY_BODY) for index in self._observed.deleted()}
        self._ended |= {index: Effect(Does.TAKES, index, BY_BODY) for index in self._observed.adopted()}
        if "takes" not in rule.model_fields_set and is_adopted_by_a_handle(facts, call):
            self._ended.setdefault(0, Effect(Does.TAKES, 0, _BY_HANDLE))
        self._ended |= {index: Effect(does, index, BY_RULE) for index, does in given_up.items()}
        if any(use.freed for use in roles.uses):  # the runtime sees to that, and nothing is left to keep anything
            self._ended = {index: effect for index, effect in self._ended.items() if index != 0}
        elif why := why_it_is_freed(facts, rules, call):
            self._ended.setdefault(0, Effect(Does.DESTROYS, 0, why))
        self._keeps = None if rule.keeps is None else rules.parameters(function, rule.keeps)
        self._needs = rules.parameters(function, rule.needs)
        self._stores = {
            index: keeper
            for name, written in rule.stores.items()
            for index in rules.parameters(function, [name])
            for keeper in rules.places(function, [written])
        }

    def contract(self) -> Contract:
        effects: list[Effect] = []
        for index in range(RECEIVER if self._setting.has_receiver else 0, len(self._arguments)):
            if index in self._ended:
                effects.append(self._ended[index])
            elif index == RECEIVER or (self._arguments[index].has_address and not self._arguments[index].use.freed):
                # The first of each kind has the best evidence.
                found = {(effect.does, effect.keeper): effect for effect in reversed(list(self._effects_on(index)))}
                effects += reversed(found.values())
        effects += self._enlistments() if self._keeps is None and RECEIVER not in self._stores else ()
        # A child keeps its parent, and so needs no links to its siblings.
        parents = {effect.keeper for effect in effects if effect.parameter == RECEIVER and self._setting.constructing}
        parents &= {effect.parameter for effect in effects if effect.does is Does.STORES}
        effects = [each for each in effects if not (each.does is Does.COPIES_POINTERS and each.parameter in parents)]
        self._note_rules(effects)
        outliving = (effect.parameter for effect in effects if effect.does in (Does.STORES, Does.LENDS))
        retained = frozenset(index for index in outliving if index != RECEIVER and self._arguments[index].is_temporary)
        result = self._setting.roles.result
        owns_result = BY_TYPE if self._setting.new_object and not self._setting.result_borrows else None
        keeps = any(effect.keeper is None and effect.does is not Does.LENDS for effect in effects if effect.parameter)
        objects = filter(self._setting.is_object, range(len(self._arguments)))
        read = [i for i in objects if self._arguments[i].use.role is Simple.READ and not self._arguments[i].is_shared]
        return Contract(
            self._setting.roles,
            tuple(effects),
            Keeper.MODULE if self._setting.keeper is Keeper.FIRST_ARGUMENT and not keeps else self._setting.keeper,
            self._setting.result_borrows,
            bool(self._setting.new_object) and result.role is Returns.CONVERTED and result.type.template != UNIQUE,
            result.evidence if result.role in (Returns.OWNED, Returns.OWNED_TEXT) else owns_result,
            _frozen(retained),
            _frozen(self._written_later(effects)),
            gil_of_call(self._facts, self._call),
            tuple(vacated_by(self._facts, self._rules, self._call)),
            _frozen(self._addressed(read, effects)),
            _frozen(filter(self._observed.locates, read)),
            _frozen(self._presumed_bytes(effects) | self._presumed_callbacks(effects)),
            _frozen(self._visited(effects)),
            _frozen(index for index in range(len(self._arguments)) if self._is_installed(index, effects)),
            _frozen(filter(self._is_endangered, read)),
            _frozen(self._seized | seized_addresses(self._call, self._setting.roles, frozenset(self._ended))),
            rest_of(self._facts, self._rules, self._call),
        )

    def _presumed_bytes(self, effects: list[Effect]) -> frozenset[int]:
        stores = [each for each in effects if each.does is Does.STORES and each.parameter >= 0 and not each.is_latest]
        known = {each.parameter for each in stores if each.evidence.source not in (Source.TYPE, Source.NAME)}
        guessed = {each.parameter for each in stores if each.keeper != RESULT} - known
        found = {i for i in guessed if self._arguments[i].is_buffer or self._arguments[i].is_raw_text}
        # What is kept as the latest goes on as such a guess once it has been replaced.
        latest = {each.parameter for each in effects if each.is_latest and not each.replaces} - known
        is_earlier_kept = latest and may_collect_texts(self._setting)
        return frozenset(found | {i for i in latest if is_earlier_kept and self._arguments[i].is_raw_text})

    def _presumed_callbacks(self, effects: list[Effect]) -> frozenset[int]:
        """Even a body does not show whether a later call replaces one."""
        stored = {each.parameter for each in effects if each.does is Does.STORES and each.keeper != RESULT}
        stored -= {each.parameter for each in effects if each.evidence is BY_RULE}
        callbacks = (index for index in stored if index >= 0 and isinstance(self._arguments[index].use.role, Callback))
        return frozenset(() if may_hide_address(self._function) else callbacks)

    def _visited(self, effects: list[Effect]) -> frozenset[int]:
        known = {each.parameter for each in effects if each.evidence.source is not Source.TYPE}
        is_visitor = only_visits(self._function) and not self._setting.constructing
        return self._presumed_callbacks(effects) - known if is_visitor else frozenset()

    def _is_installed(self, index: int, effects: list[Effect]) -> bool:
        setting, value, flows = self._setting, self._arguments[index].value, self._observed.flows_of(index)
        if not (self._arguments[index].borrows and self._facts.types.is_class(value)) or setting.constructing:
            return False
        if not any(place.target.kind is Kind.FUNCTION for place in self._facts.pointers.places(value)):
            return False
        if any(each.parameter == index and each.keeper == GLOBAL for each in effects):
            return True
        is_unseen = self._keeps is None and (flows is None or any(into == UNSEEN for into, _ in flows))
        has_other_keeper = setting.has_receiver or (setting.keeper is Keeper.FIRST_ARGUMENT and index > 0)
        is_read = not self._arguments[index].is_changed or len(self._arguments) == 1
        return is_unseen and is_read and not has_other_keeper and (is_command(setting) or sets_up(self._function))

    def _addressed(self, read: list[int], effects: list[Effect]) -> Iterator[tuple[int, Type]]:
        found = {index: self._arguments[index].value.plain for index in read if self._needs_address(index, effects)}
        yield from found.items()
        owner, compiler = self._call.owner, self._facts.compiler
        if owner and self._setting.has_receiver and self._function.const and self._facts.abilities.of(owner).copyable:
            may_use_it = not owner.template and compiler.passes_itself_on(self._function)
            body = compiler.body(self._function) if may_use_it or owner in found.values() else None
            if body and RECEIVER in body.addressed:
                yield RECEIVER, owner

    def _needs_address(self, index: int, effects: list[Effect]) -> bool:
        argument, own = self._arguments[index], [effect for effect in effects if effect.parameter == index]
        if self._observed.takes_address(index) or argument.type.kind is Kind.POINTER:
            return True
        stores = (effect for effect in own if effect.does is Does.STORES and not effect.is_latest)
        if any(self._setting.places[index] or effect.evidence in (BY_BODY, BY_RULE) for effect in stores):
            return True
        # Unseen code may know a node by its address. But a result that points into it would change with the original.
        is_lent = any(effect.does is Does.LENDS for effect in own)
        if is_lent or self._observed.only_reads(index):
            return False
        value = argument.value.plain
        if not self._facts.abilities.is_trivial(value):
            return True
        # To give each small result an origin would slow it down, so that takes an object whose element it could be.
        others = [each.value for i, each in enumerate(self._arguments) if self._setting.is_object(i)]
        others += [self._call.owner] if self._call.owner else []
        return any(self._has_elements(other.plain, value) for other in others if other.plain != value)

    def _has_elements(self, holder: Type, element: Type) -> bool:
        """In a container or an array; or wherever a method finds the one that it is asked for."""
        facts = self._facts
        fields = (field for base in facts.types.ancestors(holder) for field in facts.compiler.layout(base).fields)
        if any(field.type.plain != element and element in field.type.parts() for field in fields):
            return True
        methods = facts.classes.functions_with_bases(holder)
        return any(each.parameters and each.result.inner and each.result.inner.plain == element for each in methods)

    def _is_endangered(self, index: int) -> bool:
        """As the element is in `table.refill(table.at(0))`."""
        facts, argument, owner = self._facts, self._arguments[index], self._call.owner
        if not argument.type.is_reference or not (self._observed.only_reads(index) or self._is_copied_in(index)):
            return False
        value, changed = argument.value.plain, [each.value for each in self._arguments if each.is_changed]
        changed += [owner] if owner and self._setting.has_receiver and not self._function.const else []
        holders = (each for each in changed if each.kind is Kind.RECORD and each != value)
        if not any(facts.holdings.may_hold(holder, value) for holder in holders):
            return False
        traits = facts.compiler.traits(value)
        return facts.abilities.of(value).copyable and not (traits.trivially_destructible or traits.polymorphic)

    def _is_copied_in(self, index: int) -> bool:
        """By unseen code. Beside a second one of its class, it might be a position, which goes by its address."""
        value = self._arguments[index].value.plain
        if not stores_a_value(self._function) or self._observed.flows_of(index) is not None:
            return False
        is_alone = sum(each.value.plain == value for each in self._arguments) == 1
        return is_alone and not (self._setting.places[index] or self._setting.hides(value))

    def _enlistments(self) -> list[Effect]:
        found, flows = self._observed.enlistments(), self._observed.flows_of(RECEIVER)
        is_unseen = flows is None or any(into == UNSEEN for into, _ in flows)
        return found or (presumed_parents(self._setting) if self._setting.constructing and is_unseen else [])

    def _written_later(self, effects: list[Effect]) -> Iterator[int]:
        owner, setting = self._call.owner, self._setting
        is_proxy = bool(setting.constructing and owner and writes_through(self._facts, owner, self._function))
        for effect in effects:
            index = effect.parameter
            if effect.does is Does.STORES and index >= 0 and (stored := self._arguments[index].pointee):
                is_known = effect.evidence in (BY_BODY, BY_RULE) or any(
                    p.target == stored for p in setting.places[index]
                )
                is_written = (is_proxy and index == 0) or (is_known and not stored.const)
                if is_written and setting.is_container(index):
                    yield index
            elif effect.does in (Does.DESTROYS, Does.TAKES) and index >= 0 and setting.is_container(index):
                yield index

    def _note_rules(self, effects: list[Effect]) -> None:
        ruled = {effect.does for effect in effects if effect.evidence is BY_RULE}
        if self._keeps:
            self._rules.note(self._function, "keeps", Does.STORES in ruled)
        if self._stores:
            self._rules.note(self._function, "stores", bool(ruled & {Does.STORES, Does.LENDS}))
        for key in ("takes", "destroys") if self._taken_arrays else ():
            self._rules.note(self._function, key, True)
        if self._needs:
            self._rules.note(self._function, "needs", Does.NEEDS in ruled)
        for key, does in (("takes", Does.TAKES), ("destroys", Does.DESTROYS)):
            if given := [effect.parameter for effect in effects if effect.does is does and effect.evidence is BY_RULE]:
                self._rules.note(self._function, key, any(i < 0 or self._arguments[i].pointee for i in given))
        if self._call.rule.returns in ("borrowed", "part", "static"):
            roles = self._setting.roles
            has_outputs = any(use.role is Simple.IN_OUT for use in roles.uses)
            self._rules.note(self._function, "returns", roles.result.role is not Returns.NOTHING or has_outputs)

    def _effects_on(self, index: int) -> Iterator[Effect]:
        """A rule settles it. Otherwise the body does, as far as it is understood, and the types for the rest."""
        setting, is_ruled = self._setting, self._keeps is not None or index in self._stores
        parameter = None if index == RECEIVER else self._arguments[index].use.parameter
        if index in self._stores:
            yield from setting.kept_by(self._stores[index], Effect(Does.STORES, index, BY_RULE))
        elif index in self._taken_arrays and self._call.rule.takes:
            yield from setting.kept_by(
                RESULT if setting.makes_handle else SOMEWHERE, Effect(Does.STORES, index, BY_RULE)
            )
        elif parameter and self._keeps and index in self._keeps:
            yield Effect(Does.STORES, index, BY_RULE, setting.overwritten(index))
        if parameter and index in self._needs and setting.is_object(index) and setting.keeper is not Keeper.MODULE:
            yield from (Effect(does, index, BY_RULE) for does in (Does.STORES, Does.NEEDS))
        if parameter and parameter.noescape:
            return
        if parameter and parameter.lifetimebound and not (is_ruled and setting.constructing):
            yield from setting.kept_by(RESULT, Effect(Does.STORES, index, _BY_LIFETIMEBOUND))
        if setting.anything_borrows and self._may_lend(index):
            yield Effect(Does.LENDS, index, _BY_RESULT)
        if may_point_back(self._facts, self._function.result) and not is_ruled and self._call.rule.returns != "static":
            if index == RECEIVER or (setting.is_object(index) and not self._arguments[index].is_shared):
                yield Effect(Does.STORES, index, _BY_RESULT, keeper=RESULT)
        flows = self._observed.flows_of(index)
        for into, depth in flows or ():
            if into == RESULT or (into != UNSEEN and not is_ruled):
                for does in self._observed.needed(index, depth, into):
                    yield from setting.kept_by(into, Effect(does, index, BY_BODY))
        if flows is not None and all(into != UNSEEN for into, _ in flows):
            return
        if index == 0 and setting.has_untyped_receiver:  # no buffer, which a global might keep
            return
        if not is_ruled:
            yield from filter(None, [parameter and self._presumed.store(index)])
            yield from self._presumed.elsewhere(index)
            yield from self._presumed.in_other_objects(index)
        yield from filter(None, [parameter and self._presumed.copy_of_pointers(index)])

    def _may_lend(self, index: int) -> bool:
        if index == RECEIVER or self._setting.roles.result.role in (Returns.LIST, Returns.ITERATOR):
            return True
        argument = self._arguments[index]
        is_ruled_out = self._keeps is not None and index not in self._keeps
        if self._setting.makes_handle and is_ruled_out and self._is_duplicated(argument.type):
            return False
        if self._setting.makes_handle and index in self._setting.untyped_handles:
            return True
        if self._setting.makes_handle and argument.is_raw_text and not argument.is_output:
            return True  # the new handle may go on reading it
        return not self._observed.leaves_alone(index) and self._presumed.lends(argument)

    def _is_duplicated(self, handle: Type) -> bool:
        """As in `T *duplicate(const T *)`."""
        result = self._function.result
        both_point = handle.points_to(Kind.RECORD) and result.points_to(Kind.RECORD)
        return both_point and handle.target.const and handle.target.plain == result.target.plain
