"""Lengths are checked or refused."""

import array

import pytest


def floats(count, value=0):
    return array.array("f", [value] * count)


def test_a_lone_pointer_that_the_body_indexes(visible):
    assert visible.get_position() == [1, 2, 3]
    visible.get_position(position := floats(3))
    assert list(position) == [1, 2, 3]
    with pytest.raises(ValueError, match="needs 3 elements in `position`, which has 2; the rule `lengths`"):
        visible.get_position(floats(2))


def test_a_count_with_another_name(visible):
    visible.render(out := floats(4))
    assert list(out) == [1] * 4
    with pytest.raises(ValueError, match=r"the count is 5, but there are only 4 elements$"):
        visible.render(out, 5)


def test_a_count_of_triples(visible):
    assert visible.sum_vertices(floats(6, 1), 2) == 6
    with pytest.raises(ValueError, match="needs 18 elements in `vertices`, which has 6"):
        visible.sum_vertices(floats(6), 6)
    with pytest.raises(TypeError, match="vertex_count"):
        visible.sum_vertices(floats(6))


def test_a_value_that_is_named_like_a_count(visible, prebuilt):
    assert visible.setting("timeout", 3000) == "timeout=3000"
    with pytest.raises(ValueError, match="the rule `not_counts`"):
        prebuilt.setting("timeout", 3000)
    assert prebuilt.option("timeout", 3000) == "timeout=3000"


def test_a_lone_pointer_without_a_body(prebuilt):
    assert prebuilt.get_speed() == 2
    assert prebuilt.load_identity(cells := floats(16, 9)) == 16
    assert list(cells) == [i % 5 == 0 for i in range(16)]
    with pytest.raises(ValueError, match=r"`m` is an array, not one number.*the rule `lengths`"):
        prebuilt.load_identity()


def test_a_rule_for_the_length_of_an_argument(prebuilt):
    size = prebuilt.Size(width=2, height=3)
    assert prebuilt.last_of(range(6), size) == 5
    with pytest.raises(ValueError, match="needs 12 elements in `pixels`, which has 6"):
        prebuilt.last_of(range(6), size, 2)
    with pytest.raises(ValueError, match=f"needs {6 * 2**30} elements"):
        prebuilt.last_of(range(6), size, 2**30)


def test_a_rule_for_the_length_of_a_result(prebuilt):
    assert prebuilt.squares(3) == [0, 1, 4, 9]


def test_a_rule_for_outputs(prebuilt):
    assert prebuilt.count_up(3, 10) == ([0, 10, 20], 30)
    with pytest.raises(ValueError, match="negative length"):
        prebuilt.count_up(-1, 10)
