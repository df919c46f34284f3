"""Numbers and plain structures reach NumPy without a copy, and views borrow from buffers."""

import gc

import numpy as np
import pytest


def test_numbers_are_shared(zoo):
    for vector, dtype in [
        (zoo.IntVector(2), np.int32),
        (zoo.DoubleVector(2), float),
        (zoo.ComplexVector(2), np.complex64),
    ]:
        shared = np.asarray(vector)
        shared[1] = 4
        assert shared.dtype == dtype
        assert vector == [0, 4]
    assert np.asarray(zoo.IntVector()).shape == (0,)
    for unshared in (zoo.BoolVector(1), zoo.StringVector(1), zoo.PetDeque()):
        with pytest.raises(TypeError, match="a bytes-like object is required"):
            memoryview(unshared)


def test_structures_are_shared(zoo):
    vector = zoo.PaddedVector(2)
    shared = np.asarray(vector)
    shared["weight"][1], shared["marks"][1] = 2.5, [1, 2, 3]
    assert shared.itemsize == zoo.cxx.sizeof(zoo.Padded)
    assert vector[1].weight == 2.5
    assert vector[1].marks == [1, 2, 3]
    assert zoo.PaddedVector(shared.copy())[1].marks == [1, 2, 3]
    shelf = zoo.Shelf()
    np.asarray(shelf.cells)[1, 2] = 9
    assert shelf.cells[1][2] == 9


def test_a_view_borrows_what_matches_and_converts_the_rest(zoo):
    floats = np.arange(4, dtype=np.float32)
    assert zoo.address_of(floats) == floats.ctypes.data
    assert [zoo.sum(each) for each in (floats, floats[::2], floats.astype(float), floats.astype(">f4"), [1, 2])] == [
        6,
        2,
        6,
        6,
        3,
    ]
    zoo.negate(floats)
    assert floats.tolist() == [0, -1, -2, -3]
    frozen = floats.copy()
    frozen.flags.writeable = False
    for would_lose_the_write in (floats[::2], floats.astype(float), [1.0], frozen):
        with pytest.raises(TypeError, match="is written to"):
            zoo.negate(would_lose_the_write)


def test_a_structure_is_never_misread(zoo):
    assert zoo.sum_y(np.array([(1, 2), (3, 4)], [("x", "f4"), ("y", "f4")])) == 6
    assert zoo.sum_y(np.array([[1, 2], [3, 4]], np.float32)) == 6
    wrong = [[("y", "f4"), ("x", "f4")], [("x", "i4"), ("y", "f4")], [("x", ">f4"), ("y", ">f4")], "f8"]
    for given in [*(np.ones(2, dtype) for dtype in wrong), np.ones((2, 3), np.float32), np.ones(4, np.float32)]:
        with pytest.raises(TypeError, match=r"must be Collection\[zoo.Point\]"):
            zoo.sum_y(given)


def test_a_named_view(zoo, item):
    numbers = np.arange(5, dtype=np.int32)
    middle = zoo.IntSpan(numbers)[1:4].subspan(1)
    middle[0] = 9
    assert numbers[2] == 9
    tail = zoo.ItemSpan([item("a" * 50), item("b" * 50)]).last(1)
    del numbers
    gc.collect()
    assert middle == [9, 3]
    assert tail[0].name == "b" * 50
    for beyond in (lambda: middle.first(3), lambda: middle.subspan(1, 2), lambda: middle.subspan(2**64 - 1, 2)):
        with pytest.raises(IndexError, match=r"\(\) needs .* <= size"):
            beyond()


def test_an_export_stops_resizing(zoo, shelf):
    vector = zoo.IntVector([1, 2])
    changes = [
        vector.clear,
        vector.pop,
        vector.shrink_to_fit,
        lambda: vector.append(1),
        lambda: vector.resize(9),
        lambda: zoo.grow(vector),
    ]
    for export in (memoryview, zoo.IntSpan, lambda v: memoryview(v.data())):
        held = export(vector)
        for change in changes:
            with pytest.raises(BufferError, match="cannot be resized"):
                change()
        vector[:] = [3, 4]
        assert list(held) == [3, 4]
        del held
    vector.append(5)


def test_an_export_stops_what_holds_the_container(zoo, shelf, item):
    shelf.numbers, shelf.grid = [1], [[1], [2]]
    held = [memoryview(each) for each in (shelf.numbers, shelf.grid[0], shelf.items[0].counts)]
    changes = [
        lambda: setattr(shelf, "numbers", [1, 2]),
        lambda: shelf.grid.append([]),
        lambda: shelf.grid.__setitem__(0, []),
        lambda: shelf.items.__setitem__(0, item("x")),
        shelf.items.reverse,
    ]
    for change in changes:
        with pytest.raises(BufferError, match="cannot be resized"):
            change()
    shelf.grid[1] = [5, 6]
    shelf.scale(3)
    zoo.cxx.close(shelf)
    assert [each.tolist() for each in held] == [[3], [1], [1]]
