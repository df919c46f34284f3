"""Containers without a name, and the classes that cross as plain Python values."""

import array
import datetime
import pathlib

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

SHORTS = st.integers(-(2**15), 2**15 - 1)
seeded = hypothesis.settings(derandomize=True, deadline=None, max_examples=50)


@pytest.mark.parametrize(
    "given",
    [
        [1, 2, 3],
        (1, 2, 3),
        range(1, 4),
        {1: 0, 2: 0, 3: 0}.keys(),
        array.array("h", [1, 2, 3]),
        array.array("q", [1, 2, 3]),
        np.array([1, 9, 2, 9, 3], np.int16)[::2],
        np.array([3, 2, 1], np.int16)[::-1],
        np.array([1, 2, 3], ">i2"),
        np.array([1, 2, 3], object),
        np.frombuffer(b"\0\1\0\2\0\3\0", "<i2", offset=1),
    ],
    ids=repr,
)
def test_a_sequence_comes_from_anything_that_fits(zoo, given):
    result = zoo.shorts(given)
    assert type(result) is list
    assert result == [1, 2, 3]


@pytest.mark.parametrize(
    "given",
    ["123", b"12", {1: 2}, 5, None, [1, "2"], [1.5], [1 << 20], np.ones(2), np.ones((2, 2), np.int16), np.int16(1)],
    ids=repr,
)
def test_what_does_not_fit_is_refused(zoo, given):
    with pytest.raises((TypeError, OverflowError), match=r"shorts\(\): argument 1"):
        zoo.shorts(given)


def test_a_refusal_names_the_element(zoo):
    with pytest.raises(OverflowError, match=r"\('v'\)\[1\] is out of range"):
        zoo.shorts([1, 1 << 20])
    with pytest.raises(TypeError, match=r"\['a'\]\[0\] must be .*, not str"):
        zoo.nested({"a": ["b"]})
    with pytest.raises(TypeError, match="must have 3 elements, not 1"):
        zoo.flags([True])
    with pytest.raises(TypeError, match="is written to, so it must be a writable"):
        zoo.negate([1.0])


def test_arrays_and_initializer_lists(zoo):
    assert zoo.longer([1, 5]) == 5
    assert zoo.trace([[1, 2], [3, 4]]) == 5
    assert zoo.trace(np.eye(2, dtype="f")) == 2
    assert zoo.first_word(["a" * 30, "b"]) == "a" * 30


def test_a_long_list_is_written_into_its_container(zoo):
    numbers = [*range(1000), True]
    assert (
        zoo.shorts(numbers) == zoo.floats(numbers) == zoo.IntVector(numbers) == zoo.IntVector(iter(numbers)) == numbers
    )
    assert zoo.grow(numbers) == (1002, [*numbers, 7])
    with pytest.raises(TypeError, match=r"\[1001\] must be int"):
        zoo.shorts([*numbers, "x"])


def test_a_refused_call_does_not_consume_an_iterator(zoo):
    numbers = iter([1, 2])
    with pytest.raises(TypeError, match="not list_iterator"):
        zoo.shorts(numbers)
    assert list(numbers) == [1, 2]


def test_a_list_that_changes_while_it_is_converted(zoo):
    class Shrinks:
        def __index__(self):
            numbers.clear()
            return 1

    numbers = [Shrinks(), *range(100)]
    with pytest.raises(RuntimeError, match="changed size"):
        zoo.shorts(numbers)


def test_elements_of_every_sort(zoo):
    assert zoo.floats([1, 2.5]) == [1.0, 2.5]
    assert zoo.colours([zoo.Colour.blue]) == [zoo.Colour.blue]
    assert zoo.words(("a", "é")) == ["a", "é"]
    assert zoo.points([zoo.Point(1, 2)]) == [zoo.Point(1, 2)]
    assert zoo.flags([True, False, True]) == [True, False, True]
    assert zoo.total_length([1, zoo.Metres(2)]) == 3
    assert zoo.nested({"a": [1, None], "b": []}) == {"a": [1, None], "b": []}
    assert zoo.record((1, "x", zoo.Point(1, 2))) == (1, "x", zoo.Point(1, 2))
    for function, wrong in [(zoo.words, "abc"), (zoo.flags, [True]), (zoo.record, (1, "x")), (zoo.points, [None])]:
        with pytest.raises(TypeError, match=r"argument 1 \('v'\)\S* must"):
            function(wrong)


def test_keys_are_made_hashable_and_repeated_ones_survive(zoo):
    assert zoo.paths([[1, 2], [1, 2], []]) == {(1, 2), ()}
    assert zoo.pairs([(1, 2), (1, 3)]) == [(1, 2), (1, 3)]
    assert zoo.pairs({4: 5}) == [(4, 5)]


def test_ownership_moves_only_when_the_call_is_made(zoo):
    pet = zoo.Pet(3)
    with pytest.raises(TypeError, match=r"\('pets'\)\[1\] must be"):
        zoo.litter([pet, "no"])
    assert pet.age == 3
    assert [each.age for each in zoo.litter([pet])] == [3, 0]
    with pytest.raises(ValueError, match="is no longer valid"):
        pet.age  # noqa: B018


def test_overloads_go_by_the_elements(zoo):
    cases = {"shorts": [1, 2], "floats": [1, 2.5], "words": ["a"], "pair": (1, 2)}
    assert {zoo.which(given): given for given in cases.values()} == cases
    assert zoo.which(np.ones(2, np.float32)) == "floats"
    assert zoo.which(np.ones(2, np.int16)) == "shorts"


def test_a_mutable_reference(zoo):
    numbers = [1]
    assert zoo.grow(numbers) == (2, [1, 7])
    assert numbers == [1]
    assert zoo.grow() == (1, [7])
    bound = zoo.IntVector([1])
    assert zoo.grow(bound)[0] == 2
    assert bound == [1, 7]


def test_optionals_and_variants(zoo):
    assert [zoo.twice(), zoo.twice(None), zoo.twice(2), zoo.twice(zoo.OptionalInt(4))] == [None, None, 4, 8]
    for value in (None, 1, 1.0, "a"):
        assert zoo.either(value) == value
        assert type(zoo.either(value)) is type(value)
    with pytest.raises(TypeError, match=r"must be .*, not list"):
        zoo.either([])


def test_named_optionals_and_variants(zoo):
    maybe = zoo.OptionalInt()
    assert not maybe
    assert not maybe.has_value()
    assert maybe.get() is None
    with pytest.raises(ValueError, match="holds no value"):
        maybe.value()
    assert maybe.put(3).value() == 3
    assert maybe == 3
    assert repr(maybe) == "OptionalInt(3)"
    assert zoo.Number(2).index() == 0
    assert zoo.Number(2.5).index() == 1
    assert zoo.Number(2.5).get() == 2.5


def test_vectors_of_small_values_that_are_no_numbers(zoo):
    assert zoo.palette([zoo.Colour.blue, zoo.Colour.red]) == [zoo.Colour.blue, zoo.Colour.red]
    assert zoo.last_height([(1, 2, 3), [4, 5, 6]]) == 6
    assert zoo.last_delay([1, datetime.timedelta(minutes=1)]) == 60


def test_a_numpy_duration_is_not_taken_for_seconds(zoo):
    with pytest.raises(TypeError):
        zoo.doubled(np.timedelta64(5, "ns"))


def test_complex_numbers_times_and_paths(zoo):
    assert [zoo.conjugate(z) for z in (1 + 2j, 3, np.complex64(1j))] == [1 - 2j, 3, -1j]
    assert zoo.doubled(datetime.timedelta(days=-400, milliseconds=1)) == datetime.timedelta(days=-800, milliseconds=2)
    assert zoo.doubled(0.3) == datetime.timedelta(milliseconds=600)
    moment = datetime.datetime(2020, 1, 15, 1, 2, 3, 456789)
    assert zoo.tomorrow(moment) == moment + datetime.timedelta(days=1)
    assert zoo.child("a") == zoo.child(pathlib.Path("a")) == pathlib.Path("a/child")
    for function, too_far in [
        (zoo.doubled, 1e30),
        (zoo.doubled, float("nan")),
        (zoo.tomorrow, datetime.datetime(9000, 1, 1)),
    ]:
        with pytest.raises(OverflowError, match="beyond the range"):
            function(too_far)


def test_runs(zoo):
    out = np.zeros(4, np.int32)
    zoo.iota(out, 3)
    assert out.tolist() == [0, 1, 2, 0]
    vector = zoo.IntVector(2)
    zoo.iota(vector)
    assert vector == [0, 1]
    assert zoo.join(["a", "bc"]) == "abc"
    for count in (5, -1):
        with pytest.raises(
            (ValueError, OverflowError, TypeError), match=r"the count is \d+, but there are only|is out of range"
        ):
            zoo.iota(out, count)
    for unwritable in ([0, 0], np.zeros(2), bytes(8), out[::2]):
        with pytest.raises(TypeError, match="is written to"):
            zoo.iota(unwritable)


@seeded
@hypothesis.given(st.lists(st.tuples(SHORTS, st.text(max_size=30)), max_size=5), st.integers(0, 400))
def test_a_list_of_pairs_of_any_length_survives(zoo, entries, repeats):
    assert zoo.entries(entries * repeats) == entries * repeats


@seeded
@hypothesis.given(st.dictionaries(st.text(), st.lists(st.none() | SHORTS, max_size=100), max_size=40))
def test_any_nested_mapping_survives(zoo, mapping):
    assert zoo.nested(mapping) == mapping


@seeded
@hypothesis.given(st.timedeltas(datetime.timedelta(days=-(10**8)), datetime.timedelta(days=10**8)))
def test_any_time_survives_to_the_microsecond(zoo, time):
    assert zoo.same_time(time) == time


@seeded
@hypothesis.given(st.text())
def test_any_wide_text_survives(zoo, text):
    assert zoo.wide(text) == text


def test_a_later_argument_may_empty_a_list_that_has_been_converted(zoo):
    entries = [(number, "entry " * number) for number in range(50)]

    class Emptying:
        def __index__(self):
            entries.clear()
            return len(["other " * number for number in range(50)])

    assert zoo.entries(entries, Emptying()) == [(number, "entry " * number) for number in range(50)]
