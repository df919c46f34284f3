"""Pairs the pointer fields of a class with the fields that count their elements."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bindsmith.errors import UserError
from bindsmith.facts.facts import Facts
from bindsmith.facts.forms import is_byte
from bindsmith.infer.contract import Copied
from bindsmith.infer.counts import can_be_array
from bindsmith.infer.rules import Rules
from bindsmith.infer.vocabulary import SIZES
from bindsmith.infer.words import letters_of, words_of
from bindsmith.model.declarations import Access, Field, Function
from bindsmith.model.types import Kind, Type

_NUMBERS = frozenset({"n", "nb", "num", "count", "cnt"})
_LENGTHS = frozenset({"len", "length"})
_CONTENTS = frozenset(
    words_of("arr array base buf buffer bytes chars content contents data list mem p ptr s start str string text")
) | {"dst", "payload", "src", "val", "value", "vec"}
_INPUTS = frozenset({"in", "input", "source", "src"})
_NOT_ARRAYS = frozenset(words_of("context ctx next opaque parent prev priv private user userdata"))
_LEFT = frozenset(words_of("avail available left remain remaining"))
_POSITIONS = frozenset(words_of("buf buffer cur cursor next p pos ptr"))
_ALLOCATES = frozenset(words_of("alloc allocate create init initialize make new open reserve resize setup"))
_CAPACITIES = frozenset(words_of("alloc allocated alloced cap capacity max nalloc reserved"))
TERMINATED = ""  # the length of a text that ends at its NUL


@dataclass(frozen=True)
class FieldLength:
    """Of a pointer, or of each pointer in an array."""

    length: Field | str  # a rule's expression is over the fields, `self` and, for an array of pointers, `index`
    copied: Copied | None = None
    is_cursor: bool = False  # the library moves the pointer on, and counts down
    may_be_null: bool = False  # whatever the count
    capacity: Field | None = None  # how far the library would fill the array before it makes a larger one
    is_flexible: bool = False  # the elements follow the struct, in its own block


def field_lengths(facts: Facts, rules: Rules, owner: Type) -> dict[str, FieldLength]:
    """By the pointers' names."""
    own = [each for each in facts.compiler.layout(owner).fields if each.access is Access.PUBLIC and not each.in_union]
    fields = list(map(as_pointer, own))
    flexible = {each.name for each in own if each not in fields}
    pointers = [each for each in fields if _may_be_measured(facts, each.type) and not each.points_to_volatile]
    declared = facts.compiler.name_of(owner)
    rule, integers = rules.of(declared), {f.name: f for f in fields if f.type.kind is Kind.INTEGER and not f.bits}
    counts = [each for name, each in integers.items() if name not in rule.not_counts]
    found: dict[str, Field | str] = dict(
        _by_names([p for p in pointers if p.type.kind is Kind.POINTER], counts, fields)
    )
    free = [count for count in counts if count not in found.values()]
    cursors = {p.name: c for p in pointers for c in free if p.name not in found and _counts_down(c, p, fields)}
    found |= cursors
    ruled = {p.name: text for p in pointers if (text := rules.of(p).lengths.get("return") or rule.lengths.get(p.name))}
    found |= {name: integers.get(text.strip(), text) for name, text in ruled.items()}
    if rules.names_exactly(declared, "lengths") and (unknown := rule.lengths.keys() - ruled.keys()):
        raise UserError(
            f"{owner.display} has no pointer field `{min(unknown)}` that could be an array",
            where=rules.where(declared),
            fix="write `lengths: {field: expression}`",
        )
    copied = dict.fromkeys(rule.text, Copied.TEXT) | dict.fromkeys(rule.bytes, Copied.BYTES)
    copied = {p.name: copied[p.name] for p in pointers if p.name in copied and _has_bytes(p.type)}
    found = {name: TERMINATED for name, how in copied.items() if how is Copied.TEXT} | found
    copied = {name: how for name, how in copied.items() if name in found}
    rules.note(declared, "lengths", bool(ruled))
    rules.note(declared, "not_counts", not integers.keys().isdisjoint(rule.not_counts))
    rules.note(declared, "text", Copied.TEXT in copied.values())
    rules.note(declared, "bytes", Copied.BYTES in copied.values())
    for field in fields:
        rules.note(field, "lengths", field.name in ruled)
    spare = [each for each in counts if each not in found.values() and not each.type.const]
    return {
        name: FieldLength(
            length,
            copied.get(name),
            cursors.get(name) == length,
            name in rule.nullable,
            next((each for each in spare if _is_capacity(each, name, is_alone=len(set(found.values())) == 1)), None),
            name in flexible,
        )
        for name, length in found.items()
    }


def as_pointer(field: Field) -> Field:
    """A flexible array is measured as a pointer that cannot be assigned is."""
    is_flexible = field.type.kind is Kind.ARRAY and field.type.size <= 0
    return replace(field, type=field.type.target.pointer()) if is_flexible else field


def _is_capacity(number: Field, pointer: str, *, is_alone: bool) -> bool:
    """As `capacity` is, or `items_allocated`. A bare `max` may be one of the values."""
    words = [word for word in words_of(number.name) if word not in SIZES | _NUMBERS]
    others = "".join(word for word in words if word not in _CAPACITIES)
    is_named = not _CAPACITIES.isdisjoint(words) and words_of(number.name) not in (("max",), ("reserved",))
    return is_named and (others in _spellings(letters_of(pointer)) if others else is_alone)


def may_allocate(function: Function) -> bool:
    """Whether it is named as if it took a count beside a null pointer for a request."""
    return any(word.rstrip("0123456789") in _ALLOCATES for word in words_of(function.name))


def is_input(field: Field) -> bool:
    """A mutable pointer to bytes that is named as if C only read through it, or to texts, as `argv` is."""
    if field.type.points_to(Kind.POINTER) and field.type.target.bare == "char *" and not field.in_union:
        return _is_named_as_array(field) or letters_of(field.name).endswith(("argv", "env", "envp"))
    is_bytes = field.type.kind is Kind.POINTER and is_byte(field.type.target) and not field.type.target.const
    return is_bytes and not (field.in_union or field.points_to_volatile or _INPUTS.isdisjoint(words_of(field.name)))


def _may_be_measured(facts: Facts, type_: Type) -> bool:
    pointer = type_.target if type_.kind is Kind.ARRAY and type_.size > 0 else type_
    if pointer.points_to(Kind.RECORD):  # asking more of a template would instantiate it
        element = pointer.target
        if element.template or not facts.types.is_class(element) or facts.types.has_virtuals(element):
            return False
        return facts.compiler.layout(element).complete
    return can_be_array(facts, pointer) and not pointer.points_to(Kind.WIDE_CHAR, Kind.ARRAY)


def _has_bytes(pointer: Type) -> bool:
    return pointer.kind is Kind.POINTER and (pointer.target.kind is Kind.VOID or is_byte(pointer.target))


def _by_names(pointers: Sequence[Field], counts: Sequence[Field], fields: Sequence[Field]) -> Mapping[str, Field]:
    """A count that names its pointer goes first. A bare one must be beside it, unless there is no other pointer."""
    found = {p.name: count for p in pointers for count in reversed(counts) if _names(count, p)}
    for distances in ((1,), (-1,), range(-len(fields), len(fields)) if len(pointers) == 1 else ()):
        for pointer in (each for each in pointers if each.name not in found):
            free = (count for count in counts if count not in found.values())
            near = [c for c in free if fields.index(c) - fields.index(pointer) in distances and _is_bare(c, pointer)]
            # A column has a `name` and a `length` too.
            is_label = pointer.type.points_to(Kind.CHAR) and near and (len(fields) > 2 or near[0].type.size < 8)
            if near and ((len(distances) == 1 and not is_label) or _is_named_as_array(pointer)):
                found[pointer.name] = _of_elements(near[0], pointer, counts)
    return found


def _counts_down(count: Field, pointer: Field, fields: Sequence[Field]) -> bool:
    """As `avail_in` does for `next_in`, `out_left` for `out_ptr`, and `free_in_buffer` after `next_output_byte`."""
    if not pointer.type.points_to(Kind.CHAR, Kind.INTEGER, Kind.REAL):
        return False
    words, own = frozenset(words_of(count.name)), frozenset(words_of(pointer.name))
    follows = fields.index(count) == fields.index(pointer) + 1
    if words & _LEFT and words - _LEFT - _POSITIONS - {"bytes"} == own - _POSITIONS - _CONTENTS:
        return follows or bool(own - _POSITIONS - _CONTENTS)
    return follows and "next" in own and bool(words & (_LEFT | {"bytes", "free"}))


def _of_elements(count: Field, pointer: Field, counts: Sequence[Field]) -> Field:
    """In `{items, size, count}`, the size is the room, or that of one element."""
    numbers = (each for each in counts if _is_bare(each, pointer) and words_of(each.name)[-1] in _NUMBERS | _LENGTHS)
    return next(numbers, count) if words_of(count.name)[-1] in ("size", "sz") else count


def _spellings(word: str) -> Iterator[str]:
    """With its singulars."""
    yield from (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ren"))
    yield from (word[: -len(end)] + one for end, one in (("ies", "y"), ("ices", "ex")) if word.endswith(end))


def _names(count: Field, pointer: Field) -> bool:
    """As `num_items`, `itemCount`, `nitems` and `keylen` do."""
    own, letters = words_of(pointer.name), "".join(words_of(count.name))
    stems = set(_spellings("".join(own))) - {""}
    if len(own) > 1 and own[-1] in _CONTENTS:  # `key_data` and `key_size`
        stems.add("".join(own[:-1]))
    sizes = SIZES if _has_bytes(pointer.type) else _LENGTHS
    numbers = frozenset[str]() if pointer.type.points_to(Kind.VOID) else _NUMBERS
    endings = sizes | (numbers - {"num"} if pointer.type.points_to(Kind.CHAR) else numbers)  # as in `version_num`
    return any(
        letters == word + stem or (letters == stem + word and word in endings)
        for stem in stems
        for word in sizes | numbers
    )


def _is_named_as_array(pointer: Field) -> bool:
    last, element = "".join(words_of(pointer.name)[-1:]), pointer.type.target
    is_plural = last.endswith("s") and not last.endswith(("ss", "us", "pos"))
    is_plural = is_plural and not (element.tag and element.tag.name.removesuffix("_t").endswith("s"))
    return last in _CONTENTS or last == "children" or (is_plural and element.kind is not Kind.CHAR)


def _is_bare(count: Field, pointer: Field) -> bool:
    """As `size` is, or `mv_size` beside `mv_data`. A font's `name` and `size` are no pair."""
    words, own, element = words_of(count.name), words_of(pointer.name), pointer.type.target
    if not words or words[:-1] not in ((), own[:-1]) or not _NOT_ARRAYS.isdisjoint(own):
        return False
    if element.kind is Kind.VOID:
        return words[-1] in SIZES and _is_named_as_array(pointer)
    if element.kind is Kind.CHAR and words[-1] in _LENGTHS:
        return True
    is_plain = element.kind in (Kind.INTEGER, Kind.REAL)
    return words[-1] in SIZES | _NUMBERS and (is_plain or _is_named_as_array(pointer))
