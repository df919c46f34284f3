import pytest


@pytest.fixture(scope="module")
def i(m):
    return m.idioms


def test_defaulted_friend_comparisons(i):
    assert i.Money(1) == i.Money(1) != i.Money(2)
    assert i.Release(1, 2) == i.Release(1, 2) < i.Release(1, 3)


def test_a_free_operator_converts_either_operand(i):
    assert ((i.Money(5) - 2).cents, (2 - i.Money(5)).cents) == (3, -3)


def test_each_of_several_conversions_has_a_name(i):
    assert (int(i.Number()), i.Number().as_Int()) == (-2, 3)


def test_a_subscript_writes_through_a_proxy_within_its_length(i):
    cells = i.Cells()
    cells[-1] = 5
    assert int(cells[2]) == 5
    with pytest.raises(IndexError):
        cells[3] = 1


def test_an_integer_key_is_no_index(i):
    sparse = i.Sparse()
    sparse[10], sparse[-1] = 1, 2
    assert (sparse[10], sparse[-1], sparse.size()) == (1, 2, 2)


def test_a_class_that_is_a_pair(i):
    assert (i.Entry().first, i.Entry().second) == (1, "one")


def test_a_virtual_base_that_needs_arguments(i):
    class Mine(i.Copier):
        pass

    assert (i.Scanner().id, i.Copier().id) == (1, 2)
    with pytest.raises(RuntimeError, match="cannot be subclassed"):
        Mine()


def test_an_exception_without_what_has_its_message(i):
    with pytest.raises(i.Refusal, match="not today"):
        i.refuse()
