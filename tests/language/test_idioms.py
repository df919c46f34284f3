import array

import pytest


@pytest.fixture(scope="module")
def i(m):
    return m.idioms


def test_defaulted_friend_comparisons(i):
    assert i.Money(1) == i.Money(1) != i.Money(2)
    assert i.Release(1, 2) == i.Release(1, 2) < i.Release(1, 3)


def test_a_free_operator_converts_either_operand(i):
    assert (i.Money(5) - 2).cents == 3
    assert (2 - i.Money(5)).cents == -3


def test_each_of_several_conversions_has_a_name(i):
    assert int(i.Number()) == -2
    assert i.Number().as_Int() == 3


def test_a_subscript_writes_through_a_proxy_within_its_length(i):
    cells = i.Cells()
    cells[-1], cells[0] = 5, "ab"
    assert int(cells[2]) == 5
    assert int(cells[0]) == 2
    with pytest.raises(IndexError, match="index 3 is out of range"):
        cells[3] = 1


def test_an_integer_key_is_no_index(i):
    sparse = i.Sparse()
    sparse[10], sparse[-1] = 1, 2
    assert sparse[10] == 1
    assert sparse[-1] == 2
    assert sparse.size() == 2


def test_operators_from_a_crtp_base(i):
    assert (i.Score(1) + i.Score(2)).value == 3
    assert i.Score(1) < i.Score(2)
    assert (i.Score(2) < i.Score(1)) is False


def test_member_operator_templates(i):
    point = i.IntPoint(2)
    point *= 3
    assert point == i.IntPoint(6)
    assert (i.Journal() << "a" << 1 << 2.5).text() == "a12.5"


def test_the_enums_of_an_instantiation(i):
    assert i.IntPoint.up == 1
    assert i.IntPoint.Norm.euclid.value == 1


def test_a_macro_named_max(i):
    assert i.Limits().max() == 9


def test_a_virtual_operator_bool_is_overridden(i):
    class Shut(i.Gate):
        def __bool__(self):
            return False

    assert i.is_open(i.Gate()) is True
    assert i.is_open(Shut()) is False


def test_an_atomic_field_is_its_value(i):
    tally = i.Tally()
    tally.hits += 1
    assert tally.hits == 4


def test_a_constructor_writes_its_out_parameter_to_a_buffer(i):
    error = array.array("i", [0])
    i.Opened(2, error)
    assert error[0] == -2


def test_callables_are_told_apart_by_their_parameters(i):
    assert i.arity(lambda a: a) == 1
    assert i.arity(lambda a, b: a + b) == 3


def test_a_class_that_is_a_pair(i):
    assert i.Entry().first == 1
    assert i.Entry().second == "one"


def test_a_virtual_base_that_needs_arguments(i):
    class Mine(i.Copier):
        pass

    assert i.Scanner().id == 1
    assert i.Copier().id == 2
    with pytest.raises(RuntimeError, match="cannot be subclassed"):
        Mine()


def test_an_exception_without_what_has_its_message(i):
    with pytest.raises(i.Refusal, match="not today"):
        i.refuse()
