"""A class of no listed kind gets the protocols that its members allow."""

import itertools

import numpy as np
import pytest


def test_data_and_size_give_a_buffer(zoo):
    samples = zoo.Samples()
    samples.resize(3)
    shared = np.asarray(samples)
    shared[1] = 2
    assert len(samples) == 3
    assert samples.data()[1] == 2
    pointer = samples.data()
    assert pointer.limit == 3
    samples.resize(1000)
    assert shared.tolist() == [0, 2, 0]
    with pytest.raises(ValueError, match="is no longer valid"):
        pointer[0]


def test_iterating_survives_growth(zoo, item):
    crowd, seen = zoo.Crowd(), []
    crowd.join(item("a"))
    next(iter(crowd)).name = "b"
    for each in crowd:
        seen.append(each.name)
        if len(seen) < 40:
            crowd.join(item("c"))
    assert "".join(seen) == "b" + "c" * 39
    assert not hasattr(crowd, "__len__")


def test_an_element_inside_its_iterator_is_copied(zoo):
    assert [point.x for point in list(itertools.islice(zoo.Diagonal(), 3))] == [0, 1, 2]


def test_a_change_of_size_ends_a_walk(zoo):
    index = zoo.Index()
    index.put(2), index.put(1)
    assert list(index) == [1, 2]
    assert 2 in index
    with pytest.raises(RuntimeError, match="changed during iteration"):
        for key in index:
            index.put(key + 10)


def test_a_result_in_a_private_vector_stays_right_or_raises(zoo):
    scene = zoo.Scene()
    scene.reserve(3)
    first, second, place, weights = scene.add("a"), scene.add("b"), scene.place_of(0), scene.first_weight()
    assert first.name == "a"
    assert second.name == "b"
    assert list(weights) == [1, 1]
    scene.drop_last()
    with pytest.raises(ValueError, match="is no longer valid"):
        second.name  # noqa: B018
    assert first.name == "a"
    for _ in range(100):
        scene.add("c")
    for use in (lambda: first.name, lambda: place.x, lambda: weights[0]):
        with pytest.raises(ValueError, match="is no longer valid"):
            use()


def test_swapping_elements_that_a_method_has_returned(shelf):
    held = shelf.item(0), shelf.item(1)
    shelf.items[0], shelf.items[1] = shelf.items[1], shelf.items[0]
    assert [each.name for each in (*shelf.items, *held)] == ["b", "a", "c", "a", "b"]
