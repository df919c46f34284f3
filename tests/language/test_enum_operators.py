"""An enum calls the operators that its library gives it."""

import pytest


@pytest.fixture
def flags(m):
    return m.flags


def test_the_librarys_operator_replaces_the_usual_one(flags):
    Access = flags.Access
    assert ~Access.read is Access.write | Access.run
    assert (Access.read & Access.write) is False
    access = Access.read
    access |= Access.write
    assert access is Access(3)


def test_other_operands_are_left_to_the_usual_operator(flags):
    assert flags.Access.read ^ flags.Access.write is flags.Access(3)
    assert flags.LEFT | 8 == 9
    with pytest.raises(TypeError, match="unsupported operand"):
        flags.LEFT | "top"


def test_a_result_of_a_class(flags):
    assert (flags.LEFT | flags.TOP | flags.RIGHT).mask == 7
    assert (flags.RIGHT | (flags.LEFT | flags.TOP)).mask == 7


def test_operands_of_other_types_on_either_side(flags):
    Day = flags.Day
    assert Day.sunday + 2 is Day.tuesday
    assert 2 + Day.sunday is Day.tuesday
    assert 2 - Day.tuesday == 13
    assert Day.tuesday >> "day " == "day 1"


def test_an_ordering(flags):
    assert sorted(flags.Day) == [flags.Day.sunday, flags.Day.monday, flags.Day.tuesday]


def test_a_hidden_friend(flags):
    assert -flags.Door.State.shut is flags.Door.State.locked


def test_only_what_python_cannot_say_is_skipped(skipped):
    left_out = {name.partition("(")[0] for name in skipped if name.startswith("lib::flags::")}
    assert left_out == {"lib::flags::operator++", "lib::flags::operator<<"}
