"""Finds, by their names, the parameters that give an array its shape: an image's sides, a stride, an offset."""

from collections.abc import Sequence
from dataclasses import replace

from bindsmith.facts.forms import is_byte, is_c_string
from bindsmith.infer.vocabulary import (
    COUNTS,
    MESHES,
    SIZES,
    count_stem,
    is_buffer,
    is_plural,
    last_word,
    letters_in,
    names_with_own_length,
)
from bindsmith.infer.words import words_of
from bindsmith.model.declarations import Parameter
from bindsmith.model.lengths import Argument, Bound, Certainty, Condition, Polynomial, Relation
from bindsmith.model.types import NUMBERS, Kind

_SIDES = (("width", "height"), ("w", "h"), ("cols", "rows"), ("columns", "rows"), ("ncols", "nrows"))
_ROW_STRIDES = frozenset({"stride", "pitch", "linesize"})
_STRIDES, _OFFSETS = frozenset({"stride", "inc", "incx", "incy"}), frozenset({"offset", "off", "start", "first"})
_SUBSAMPLED = frozenset(words_of("cb cbcr chroma cr u uv v vu"))  # planes of an image


def find_factors(parameters: Sequence[Parameter], free: list[int]) -> dict[int, tuple[int, ...]]:
    """`width` and `height`, or fwrite's `size` and `count`."""
    integers = {letters_in(p): index for index, p in enumerate(parameters) if p.type.kind is Kind.INTEGER}
    sides = next((names for names in _SIDES if set(names) <= integers.keys()), ())
    found: dict[int, tuple[int, ...]] = {}
    for index in free:
        pointer = parameters[index]
        target, after = pointer.type.target, [p for p in parameters[index + 1 : index + 3] if letters_in(p) in integers]
        # Beside text, a `size` and a `count` may as well be the room and the length.
        has_items = target.kind is Kind.CHAR and any(letters_in(p) in ("nitems", "nmemb") for p in after)
        if (target.kind is Kind.VOID or has_items) and len(after) == 2 and _is_size_and_count(*after):
            found[index] = (index + 1, index + 2)
        elif sides and _is_grid(pointer) and not any(letters_in(p) in COUNTS for p in after[:1]):
            found[index] = tuple(sorted(integers[name] for name in sides))
    return found


def _is_grid(pointer: Parameter) -> bool:
    """`area(int width, int height, int *out)` has none."""
    type_ = pointer.type
    if not type_.points_to(*NUMBERS) or is_c_string(type_):
        return False
    return is_buffer(pointer) or (is_plural(pointer) and (type_.target.const or type_.points_to(Kind.REAL)))


def _is_size_and_count(*pair: Parameter) -> bool:
    return {last_word(p) in SIZES for p in pair if count_stem(p) is not None} == {True, False} and any(
        letters_in(p) in ("size", "elemsize", "elementsize", "itemsize") for p in pair
    )


def reach_of_elements(parameters: Sequence[Parameter], pointer: int, count: int) -> tuple[Bound, ...]:
    """How far the elements reach if a stride lies between them, or an offset before the first."""
    element, number = parameters[pointer].type.target, Polynomial.of(Argument(count))
    if element.kind not in NUMBERS or is_byte(element) or parameters[count].type.kind is not Kind.INTEGER:
        return ()
    beside = (index for index in range(pointer + 1, len(parameters)) if index != count)
    other = next(beside, None)
    if other is None or parameters[other].type.kind is not Kind.INTEGER:
        return ()
    words, value = words_of(parameters[other].name), Polynomial.of(Argument(other))
    named = Bound(value + number, (Condition(number, Relation.NONZERO),), (number, value), Certainty.NAMED)
    if _OFFSETS.intersection(words[-1:]) and other < count:
        return (named,)
    if not _STRIDES.intersection(words):
        return ()
    in_elements = replace(named, length=(number - 1) * value + 1)
    in_bytes = replace(named, length=(number - 1) * value // element.size + 1)
    if "bytes" in words or "byte" in words or "sizeof" in parameters[other].default:
        return (in_bytes,)
    if "stride" not in words:
        return (in_elements,)
    cannot_be_bytes = Condition(value - value // element.size * element.size, Relation.NONZERO)
    is_mesh = not MESHES.isdisjoint((*words, *words_of(parameters[pointer].name)))  # whose strides are mostly bytes
    return (
        replace(in_elements, conditions=(*named.conditions, cannot_be_bytes)),
        in_bytes,
        replace(in_elements, certainty=Certainty.DOUBTED, usual=number * value // element.size if is_mesh else None),
    )


def is_smaller_than_image(pointer: Parameter) -> bool:
    names = names_with_own_length(pointer.type.target) | {"matrix"}
    return last_word(pointer) in _SUBSAMPLED or not names.isdisjoint(words_of(pointer.name))


def is_one_of_the_sides(parameters: Sequence[Parameter], count: int) -> bool:
    """As `n` is beside `m`, for matrices."""
    return parameters[count].name.lower() == "n" and any(each.name.lower() == "m" for each in parameters)


def reach_of_rows(parameters: Sequence[Parameter], pointer: int, sides: Sequence[int]) -> Bound | None:
    """How far an image of bytes goes if the stride of its rows comes next. A rotation's output has other sides."""
    stride = next(iter(parameters[pointer + 1 :]), None)
    if not (stride and stride.type.kind is Kind.INTEGER and is_byte(parameters[pointer].type.target)):
        return None
    if stride.has_default or _ROW_STRIDES.isdisjoint(words_of(stride.name)):
        return None
    in_order = sorted(sides, key=lambda side: any(letters_in(parameters[side]) == height for _, height in _SIDES))
    width, height, step = (Polynomial.of(Argument(index)) for index in (*in_order, pointer + 1))
    has_pixels = (Condition(width, Relation.POSITIVE), Condition(height, Relation.POSITIVE))
    return Bound((height - 1) * step + width, has_pixels, (step,), Certainty.DOUBTED)
