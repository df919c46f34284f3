"""Results that are range views."""

import gc
from itertools import islice

import pytest


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("Scores().names()", ["a", "b"]),
        ("Scores().entries()", [("a", 1), ("b", 2)]),
        ("Scores().even()", [2, 4]),
        ("Scores().above(2)", [3, 4]),
        ("Scores().labels()", ["ann!", "bob!"]),
        ("Scores().tail()", [2, 3, 4]),
        ("first_squares(3)", [1, 4, 9]),
        ("[each.name for each in Scores().shown()]", ["bob", "ann"]),
        ("[each.name for each in newcomers()]", ["cy"]),
    ],
)
def test_a_view_that_ends_is_a_list(m, call, expected):
    assert eval(call, vars(m)) == expected


def test_a_write_to_an_item_reaches_its_container(m):
    scores = m.Scores()
    for player in scores.leaders():
        player.score = 50
    assert scores.total() == 51


def test_an_item_keeps_its_owner_and_ends_with_its_container(m):
    assert m.Scores().leaders()[0].name == "bob"
    scores = m.Scores()
    (leader,) = scores.leaders()
    scores.clear()
    with pytest.raises(ValueError, match="Player"):
        leader.score += 1


def test_a_view_with_no_end_is_an_iterator(m):
    squares = m.squares()
    assert (next(squares), next(squares), list(islice(squares, 2))) == (1, 4, [9, 16])


def test_a_view_too_long_for_a_list_is_refused_at_once(m):
    with pytest.raises(MemoryError):
        m.squares_upto(10**17)
    assert m.squares_upto(3) == [0, 1, 4]


def test_counting_is_lazy(m):
    assert next(m.upto(10**15)) == 0
    counting = m.upto(2)
    assert (list(counting), list(counting)) == ([0, 1], [])


def test_an_iterator_keeps_its_receiver_and_arguments(m):
    cycled, repeated = m.Scores().cycled(), m.repeated("long enough to be on the heap")
    gc.collect()
    assert list(islice(cycled, 5)) == [1, 2, 3, 4, 1]
    assert next(repeated) == "long enough to be on the heap"


def test_an_iterator_ends_with_its_receiver(m):
    scores = m.Scores()
    cycled = scores.cycled()
    m.cxx.close(scores)
    with pytest.raises(ValueError, match="closed"):
        next(cycled)


def test_an_error_ends_an_iterator(m):
    numbers = m.failing_at(1)
    assert next(numbers) == 0
    with pytest.raises(ValueError, match="bad"):
        next(numbers)
    assert list(numbers) == []


def test_a_view_as_a_parameter_is_reported(reasons):
    assert reasons["lib::sum_of(std::ranges::subrange<int *>)"] == "unsupported-type"


def test_the_items_of_a_single_pass_iterator_are_distinct(m):
    assert [player.score for player in list(m.Stream())] == [0, 1, 2]


def test_an_iterator_notices_that_a_container_has_moved(m):
    scores = m.Scores()
    cycled = scores.cycled()
    assert next(cycled) == 1
    scores.clear()
    with pytest.raises(RuntimeError, match="has moved its elements"):
        next(cycled)


def test_a_generator_may_not_point_at_its_own_variables(m, reasons):
    team = m.Team()
    for items in (team.each(), team.each_again(), team.values()):
        assert [player.name for player in list(items)] == ["ann", "bob"]
    assert [player.name for player in team.like_new()] == ["ann"]
    assert {reasons[f"lib::Team::{name}()"] for name in ("copies", "copies_again", "ranked")} == {"fleeting-items"}
