"""cxx.Pointer, cxx.array and cxx.cast."""

import ctypes
import gc

import numpy as np
import pytest


@pytest.fixture
def cxx(zoo):
    return zoo.cxx


def test_an_array_of_numbers(zoo, cxx):
    for element, dtype in [(int, np.int64), (float, float), (ctypes.c_short, np.int16), (np.dtype("f4"), np.float32)]:
        assert np.asarray(cxx.array(element, 2)).dtype == dtype
        assert cxx.sizeof(element) == np.dtype(dtype).itemsize
    first = cxx.array(np.int32, 4)
    assert list(first) == [0, 0, 0, 0]
    assert first.position == 0
    assert first.limit == 4
    assert first.capacity == 4
    third = first + 2
    zoo.iota(third)
    third[-1] = 7
    assert list(first) == [0, 7, 0, 1]
    assert third - first == 2
    assert first < third
    assert cxx.address(third) - cxx.address(first) == 8
    first.limit = 2
    assert list(first.fill(255)) == [-1, -1]
    assert list(first.put(third)) == [0, 1]
    assert list(third.zero()) == [0, 0]
    assert list(cxx.array(zoo.Colour, 1)) == [zoo.Colour.red]


def test_limits(zoo, cxx):
    pointer = cxx.array(np.int32, 2)
    for index in (lambda: pointer[2], lambda: pointer[-1], lambda: pointer + 3, lambda: pointer[1 << 70]):
        with pytest.raises(IndexError, match=r"is out of range|index-sized"):
            index()
    lengths = [
        lambda: pointer.put([1, 2, 3]),
        lambda: setattr(pointer, "limit", 3),
        lambda: zoo.iota(pointer, 3),
        lambda: zoo.IntSpan(pointer, 3),
        lambda: zoo.IntSpan(pointer + 1, pointer),
        lambda: cxx.array(int, -1),
    ]
    for length in lengths:
        with pytest.raises(ValueError, match=r"do not fit|beyond|the count is|must point into|cannot be"):
            length()
    for wrong in (
        lambda: cxx.array(str, 1),
        lambda: cxx.array(zoo.Metres, 1).put("a"),
        lambda: zoo.iota(cxx.array(float, 1)),
    ):
        with pytest.raises(TypeError, match=r"is no bound class|must be Metres|is written to"):
            wrong()
    assert len(zoo.IntSpan(pointer, pointer + 2)) == 2


def test_an_array_of_objects(zoo, cxx):
    gc.collect()
    before, total = zoo.Pet.alive, cxx.total_bytes()
    pets = cxx.array(zoo.Pet, 3)
    pets[0].age = 4
    pets[0], pets[2] = pets[2], pets[0]
    last = pets[2]
    assert [pet.age for pet in pets] == [0, 0, 4]
    assert zoo.Pet.alive - before == 3
    assert cxx.total_bytes() - total == 3 * cxx.sizeof(zoo.Pet)
    with pytest.raises(TypeError, match="more than plain bytes"):
        pets.zero()
    cxx.close(pets)
    assert zoo.Pet.alive == before
    for use in (lambda: pets[0], lambda: last.age):
        with pytest.raises(ValueError, match="is no longer valid"):
            use()
    points = cxx.array(zoo.Point, 2)
    np.asarray(points)["y"] = 2
    assert zoo.sum_y(points) == 4


def test_a_scope_closes_an_array(cxx):
    with cxx.scope() as scope:
        lost, kept = cxx.array(int, 1), scope.keep(cxx.array(int, 1))
    assert cxx.is_null(lost)
    assert kept[0] == 0


def test_a_pointer_into_a_container_follows_it(zoo):
    vector = zoo.IntVector([1, 2])
    second = vector.data() + 1
    vector.extend(range(1000))
    second[0] = 5
    assert vector[1] == 5
    assert second.limit == 1002
    vector.clear()
    with pytest.raises(IndexError, match="is out of range"):
        second[0]


def test_a_result_has_no_limit_until_it_is_given_one(zoo, cxx):
    pointer = zoo.Shelf().first_cell()
    gc.collect()
    pointer[4] = 3
    assert pointer.limit is None
    assert pointer
    for needs_limit in (list, memoryview, cxx.Pointer.zero, zoo.iota):
        with pytest.raises((TypeError, ValueError, BufferError), match="has no limit"):
            needs_limit(pointer)
    pointer.limit = 6
    assert list(pointer) == [0, 0, 0, 0, 3, 0]


def test_casts(zoo, cxx, shelf):
    vector = zoo.IntVector([1])
    assert cxx.cast(vector, zoo.IntVector) is vector is cxx.cast(cxx.address(vector), zoo.IntVector)
    assert cxx.cast(shelf.base(), zoo.Derived).b == cxx.cast(shelf.opaque(), zoo.Derived).b == 2
    floats = cxx.array(np.float32, 2).put([1, 2])
    assert cxx.cast(floats, zoo.Point).y == 2
    assert cxx.cast(floats, ctypes.c_uint8).limit == 8
    assert cxx.cast(bytearray(floats), zoo.Point).x == 1
    assert list(cxx.cast(zoo.Point(3, 4), np.float32)) == [3, 4]
    refused = [(zoo.Base(), zoo.Derived), (vector, zoo.Item), (floats, zoo.Item), (12344, zoo.Point), (zoo.Item(), int)]
    for source, target in refused:
        with pytest.raises(TypeError, match="cannot cast"):
            cxx.cast(source, target)
    with pytest.raises(ValueError, match="too few for Point"):
        cxx.cast(floats + 1, zoo.Point)
