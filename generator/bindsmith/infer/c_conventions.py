"""Adds to a function's roles what C's conventions say: out-pointers, lists, negative counts, and who frees what."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import CHAR, is_byte, is_c_string
from bindsmith.infer import vocabulary
from bindsmith.infer.contract import (
    BY_BODY,
    BY_NAME,
    BY_OUT_POINTER,
    BY_RULE,
    Array,
    Call,
    Callback,
    Cleanup,
    Copied,
    Count,
    Evidence,
    OutArray,
    OutEnd,
    Release,
    Result,
    Returns,
    Roles,
    Simple,
    Source,
    Use,
    UserData,
)
from bindsmith.infer.function_pointers import callback_uses
from bindsmith.infer.handles import cleanup_of, freed_class, handle_in, handles_of
from bindsmith.infer.lengths import measures_output
from bindsmith.infer.rules import Rules, names_in_rules
from bindsmith.infer.statuses import failure_of, failure_to_close
from bindsmith.infer.words import words_of
from bindsmith.model.bodies import RESULT
from bindsmith.model.declarations import Function, Parameter, Role
from bindsmith.model.lengths import Extent
from bindsmith.model.types import NUMBERS, Kind, Type
from bindsmith.preset.schema import Rule

_LISTS = frozenset(words_of("argv av az env envp list strv vector"))
_ROWS = frozenset(words_of("channels image planes row rows scanlines"))
_OUTPUTS = frozenset({"out", "p", "pp", "ptr", "result"})
_NEGATIVE = r"(?:\bnegative\b|(?<![\w-])-1\b|less than (?:zero|0)|< ?0\b)"
_TERMINATED = r"(?:terminat|strlen|\bNUL\b|first zero)"
_SAYS_NEGATIVE = re.compile(rf"{_NEGATIVE}[^.]{{0,200}}{_TERMINATED}|{_TERMINATED}[^.]{{0,200}}{_NEGATIVE}", re.I)
_BY_COMMENT = Evidence(Source.NAME, "the function's comment")
_BY_NEIGHBOURS = Evidence(Source.NAME, "the parameters' names")


def with_ruled_defaults(rules: Rules, function: Function, rule: Rule) -> Function:
    if not (defaults := rules.by_place(function, rule.defaults)):
        return function
    parameters = tuple(
        replace(each, has_default=True, default=text, default_is_empty=text in ("nullptr", "NULL", "0"))
        if (text := defaults.get(index))
        else each
        for index, each in enumerate(function.parameters)
    )
    supplied = {index for index, use in callback_uses(parameters).items() if isinstance(use.role, UserData | Release)}
    later = (each for index, each in enumerate(parameters) if index > min(defaults) and index not in supplied)
    rules.note(function, "defaults", all(each.has_default or _may_be_output(each) for each in later))
    return replace(function, parameters=parameters)


def _may_be_output(parameter: Parameter) -> bool:
    return vocabulary.is_out_pointer(parameter.type) or vocabulary.is_out_integer(parameter.type)


def out_pointers(facts: Facts, rules: Rules, call: Call, extents: Mapping[int, Extent]) -> frozenset[int]:
    """Those that no count beside them makes an array, as in `buffer_new(Buffer **out, size_t size)`."""
    function = call.function
    ruled = rules.by_place(function, call.rule.lengths)
    return frozenset(
        index
        for index, each in enumerate(function.parameters)
        if vocabulary.is_out_pointer(each.type) and each.array_length is None
        if (index in ruled and measures_output(function, index, ruled[index]))
        or (index not in ruled and _gives_one(facts, function, each) and not extents.get(index, Extent()).bounds)
    )


def receivers(facts: Facts, call: Call) -> frozenset[int]:
    """In `string_truncate(string *string, size_t length)`, the first parameter is one object."""
    first = call.function.parameters[0] if call.function.parameters else None
    handle = handle_in(facts, first.type) if first and first.type.points_to(Kind.RECORD) else None
    if not (first and handle and handle.tag) or call.rule.lengths:
        return frozenset()
    own = words_of(handle.tag.name)
    is_named_so = words_of(first.name) == own[-1:] and words_of(call.function.name)[: len(own)] == own
    return frozenset({0} if is_named_so and facts.pointers.holds_pointers(handle) else ())


def _gives_one(facts: Facts, function: Function, pointer: Parameter) -> bool:
    handle = handle_in(facts, pointer.type.target)
    stems = filter(None, map(vocabulary.count_stem, function.parameters))
    if vocabulary.is_plural(pointer) or any(
        vocabulary.is_related(stem, vocabulary.letters_in(pointer)) for stem in stems
    ):
        return False
    is_made = not {"new", "create", "open", "alloc", "init"}.isdisjoint(words_of(function.name))
    return bool(handle) and is_made


def with_c_conventions(facts: Facts, rules: Rules, call: Call, readings: Sequence[Roles]) -> list[Roles]:
    """The further readings come last, so that they never change what a call has meant without them."""
    found = [_Reading(facts, rules, call, roles).roles() for roles in readings]
    lists = [listed for roles in found if (listed := _with_lists(facts, roles)) != roles]
    found = [roles for roles in found if not any(map(_takes_rows_for_one, roles.uses))] + lists
    if call.function.role is not Role.CONSTRUCTOR and not call.function.name.startswith("operator"):
        found += [shorter for roles in found if (shorter := _without_out_pointers(roles)) != roles]
    return found


def _with_lists(facts: Facts, roles: Roles) -> Roles:
    uses = list(roles.uses)
    for index, use in enumerate(uses):
        parameter, role = use.parameter, use.role
        if not parameter.type.points_to(Kind.POINTER):
            continue
        element = parameter.type.target.target
        if parameter.type.target.const and element != CHAR:  # which takes a list anyway
            continue
        is_listed = element.bare == "char" or element.kind in (Kind.INTEGER, Kind.REAL) or facts.types.is_class(element)
        if use.freed or use.output_only or not is_listed:
            continue
        if isinstance(role, Array) and not role.is_argv:
            uses[index] = replace(use, role=replace(role, is_list=True), cleanup=None)
        elif role is Simple.IN_OUT and _is_named_as_list(parameter):
            uses[index] = Use(parameter, Array(is_list=True), BY_NAME, use.nullable)
    return replace(roles, uses=tuple(uses))


def _takes_rows_for_one(use: Use) -> bool:
    """C would read the second row's address from beyond the first."""
    type_ = use.parameter.type
    has_numbers = type_.points_to(Kind.POINTER) and type_.target.points_to(Kind.INTEGER, Kind.REAL)
    return has_numbers and use.role is Simple.IN_OUT and not use.output_only and _is_named_as_list(use.parameter)


def _is_named_as_list(pointer: Parameter) -> bool:
    words, element = words_of(pointer.name), pointer.type.target.target
    if element.kind in (Kind.INTEGER, Kind.REAL):
        return not _ROWS.isdisjoint(words) and _OUTPUTS.isdisjoint(words)
    if element.kind is Kind.CHAR:
        return not words or not _LISTS.isdisjoint(words) or vocabulary.is_plural(pointer)
    return element.const and vocabulary.is_plural(pointer) and len(pointer.name) > 2


def _without_out_pointers(roles: Roles) -> Roles:
    """Those at the end may be left out anyway. Each other one goes, with what measures it."""
    outputs = [use.role is Simple.IN_OUT or isinstance(use.role, OutArray | OutEnd) for use in roles.uses]
    required = [i for i, use in enumerate(roles.uses) if not (outputs[i] or use.parameter.has_default)]
    left_out: set[int] = set()
    for index, use in enumerate(roles.uses[: max(required, default=0)]):
        if outputs[index] and vocabulary.is_out_pointer(use.parameter.type) and not (use.output_only or use.freed):
            left_out |= {index, use.role.measure} if isinstance(use.role, OutArray) else {index}
    uses = (
        replace(use, parameter=replace(use.parameter, has_default=False), nullable=None, output_only=BY_OUT_POINTER)
        if index in left_out and outputs[index]
        else use
        for index, use in enumerate(roles.uses)
    )
    return replace(roles, uses=tuple(uses))


class _Reading:
    def __init__(self, facts: Facts, rules: Rules, call: Call, roles: Roles) -> None:
        self._facts, self._rules, self._call, self._function = facts, rules, call, call.function
        self._uses, self._result = list(roles.uses), roles.result
        self._frees = rules.by_place(call.function, call.rule.freed_by)
        self._copied = dict.fromkeys(rules.places(call.function, call.rule.text), Copied.TEXT)
        self._copied |= dict.fromkeys(rules.places(call.function, call.rule.bytes), Copied.BYTES)

    def roles(self) -> Roles:
        facts, rules, uses, freed = self._facts, self._rules, self._uses, None
        if rules.names_frees and (freeing := handles_of(facts, rules).freed_by(self._function)):
            freed, uses[0] = freed_class(facts, self._function), replace(uses[0], freed=freeing)
            if isinstance(uses[0].role, Array):
                uses[0] = replace(uses[0], role=Simple.CHANGED)
        self._measure_outputs()
        for index, use in enumerate(uses):
            is_output = use.role is Simple.IN_OUT or isinstance(use.role, OutArray)
            if is_output and vocabulary.is_out_pointer(use.parameter.type) and not use.freed:
                pointer, is_array = use.parameter.type.target, isinstance(use.role, OutArray)
                copied, cleanup = self._outcome(index, pointer, is_array)
                uses[index] = replace(
                    use, copied=copied, cleanup=cleanup, comes_out_new=use.comes_out_new and not cleanup
                )
        for index, expression in rules.by_place(self._function, self._call.rule.on_error).items():
            role = uses[index].role if index >= 0 else None
            rules.note(self._function, "on_error", isinstance(role, Callback))
            if isinstance(role, Callback):
                uses[index] = replace(uses[index], role=replace(role, on_error=expression))
        for index, why in self._signed_counts():
            uses[index] = replace(uses[index], may_be_negative=why)
        result = replace(self._measured_result(), empty_if=self._call.rule.empty or "")
        if (pointer := self._function.result).kind is Kind.POINTER:
            copied, cleanup = self._outcome(RESULT, pointer, result.role is Returns.ARRAY)
            if cleanup and result.role in (Returns.OWNED, Returns.OWNED_TEXT, Returns.COPIED):
                result = Result(Returns.CONVERTED, pointer)
            result = replace(result, copied=copied, cleanup=cleanup)
        for key, is_given in self._effects(result):
            rules.note(self._function, key, is_given)
        return Roles(tuple(uses), replace(result, failure=failure_of(facts, rules, self._call, freed)))

    def _effects(self, result: Result) -> Iterator[tuple[str, bool]]:
        given: list[Use | Result] = [*self._uses, result]
        if self._call.rule.model_fields_set:
            yield "freed_by", any(each.cleanup and each.cleanup.evidence is BY_RULE for each in given)
            yield "text", any(each.copied is Copied.TEXT for each in given)
            yield "empty", result.role is Returns.ARRAY
            yield "bytes", any(each.copied is Copied.BYTES for each in given)
        if self._call.rule.returns == "owned" and any(each.cleanup for each in given):
            yield "returns", True

    def _outcome(self, place: int, pointer: Type, is_array: bool) -> tuple[Copied | None, Cleanup | None]:
        """What a pointer that comes out is copied into, and what frees it."""
        facts, element, copied = self._facts, pointer.target, self._copied.get(place)
        if not (element.kind is Kind.VOID or is_byte(element)) or (copied is Copied.BYTES and not is_array):
            copied = None
        handle = None if is_array else handle_in(facts, pointer)
        if name := self._frees.get(place):
            is_copied = is_array or copied or element.kind is Kind.CHAR
            free = handles_of(facts, self._rules).named.get(name.removeprefix("::"), name)
            return copied, Cleanup(free, BY_RULE) if handle or is_copied else None
        if handle and self._rules.names_frees:
            cleanup = cleanup_of(facts, handles_of(facts, self._rules), self._call, place, handle)
            return None, cleanup and replace(cleanup, fails=failure_to_close(self._rules, cleanup.function))
        return copied, None

    def _measure_outputs(self) -> None:
        """As in `encode(char **bytes, size_t *size)`, where the callee allocates."""
        uses, function = self._uses, self._function
        for index, length in self._rules.by_place(function, self._call.rule.lengths).items():
            if index >= 0 and measures_output(function, index, length):
                measure = names_in_rules(function)[length.strip()]
                uses[index] = replace(uses[index], role=OutArray(measure), evidence=BY_RULE)
        no_counts = self._rules.parameters(function, self._call.rule.not_counts)
        for index, (use, following) in enumerate(pairwise(tuple(uses))):
            pointer = use.parameter
            if use.role is following.role is Simple.IN_OUT and vocabulary.is_out_pointer(pointer.type):
                constant = pointer.type.target.target.with_const(True).pointer()
                is_counted = self._is_length(constant, pointer.name, following.parameter)
                if index + 1 not in no_counts and (is_counted or self._is_list(pointer, following.parameter)):
                    uses[index] = replace(use, role=OutArray(index + 1), evidence=_BY_NEIGHBOURS)

    def _is_list(self, pointer: Parameter, count: Parameter) -> bool:
        """Of structs or texts, as in `get_points(point **points, size_t *count)`."""
        element, stem = pointer.type.target.target, vocabulary.count_stem(count)
        is_count = stem is not None and vocabulary.is_out_integer(count.type) and not vocabulary.is_named_as_size(count)
        if not (is_count and vocabulary.is_plural(replace(pointer, type=pointer.type.target))):
            return False
        is_struct = element.kind is Kind.RECORD and self._facts.types.is_class(element)
        is_struct = (
            is_struct and self._facts.compiler.layout(element).complete and self._facts.abilities.is_trivial(element)
        )
        is_own = not stem or vocabulary.is_related(stem, vocabulary.letters_in(pointer))
        return is_own and (is_struct or element.points_to(Kind.CHAR))

    @staticmethod
    def _is_length(pointer: Type, name: str, length: Parameter) -> bool:
        """A size may be in bytes, or be the room that is left, so it measures only bytes and text."""
        is_of_bytes = pointer.target.kind is Kind.VOID or is_byte(pointer.target)
        is_plain = is_of_bytes or not vocabulary.letters_in(length).endswith(("size", "bytes"))
        is_left = not {"avail", "left", "remaining"}.isdisjoint(words_of(length.name))
        return is_plain and not is_left and vocabulary.is_returned_length(pointer, name, length)

    def _measured_result(self) -> Result:
        """A rule may name an out-parameter, or a function that takes the same arguments."""
        result, function, names = self._result, self._function, names_in_rules(self._function)
        length = result.expression.strip()
        if length in names and vocabulary.is_out_integer(function.parameters[names[length]].type):
            return replace(result, expression="", length=names[length])
        if length.isidentifier() and length not in names:
            if measure := handles_of(self._facts, self._rules).named.get(length):
                arguments = (f"arg{index + 1}" for index in range(len(measure.parameters)))
                return replace(result, expression=f"{measure.callee}({', '.join(arguments)})")
        return result

    def _signed_counts(self) -> Iterator[tuple[int, Evidence]]:
        function, written = self._function, self._call.rule.signed_counts
        ruled = self._rules.parameters(function, written or ())
        for index, use in enumerate(self._uses):
            type_ = use.parameter.type
            if not (isinstance(use.role, Count) and type_.kind is Kind.INTEGER and type_.signed):
                continue
            arrays = [function.parameters[array].type for array in use.role.arrays]
            if index in ruled and all(each.points_to(Kind.VOID, *NUMBERS) and each.target.const for each in arrays):
                self._rules.note(function, "signed_counts", True)
                yield index, BY_RULE
            elif written is None and len(arrays) == 1 and _is_text(arrays[0]):
                yield from ((index, why) for why in [self._why_signed(use.parameter)] if why)
        if written:
            self._rules.note(function, "signed_counts", False)

    def _why_signed(self, count: Parameter) -> Evidence | None:
        compiler, name = self._facts.compiler, re.escape(count.name)
        if body := compiler.definition_text(self._function):
            is_tested = re.search(rf"\b{name} (?:< 0|>= 0|[=!]= -1)\b", body)
            return BY_BODY if is_tested and re.search(r"strlen|length\(|'\\x00'|'\\0'", body) else None
        text = " ".join((self._function.doc or compiler.remarks(self._function)).split())
        return _BY_COMMENT if _SAYS_NEGATIVE.search(text) else None


def _is_text(pointer: Type) -> bool:
    return is_c_string(pointer) or (pointer.kind is Kind.POINTER and pointer.target.const and is_byte(pointer.target))
