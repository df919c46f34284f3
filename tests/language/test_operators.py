import pytest


def test_arithmetic_member_free_and_friend(m):
    a, b = m.Money(5), m.Money(3)
    assert [x.cents for x in (-a, a + b, a - b, 2 * a, m.halved(a))] == [-5, 8, 2, 10, 2]
    same = a
    a *= 3
    assert a is same
    assert a.cents == 15
    assert a.increment() is a
    assert a.post_increment().cents == 16
    assert a.cents == 17
    with pytest.raises(TypeError, match="unsupported operand"):
        a + 1


def test_comparison_hash_and_text(m):
    assert m.Money(2) == m.Money(2) != m.Money(3)
    assert m.Money(2) != "two"
    assert 1 < m.Money(2)
    assert len({m.Money(2), m.Money(2)}) == 1
    assert str(m.Money(2)) == "2c"
    assert float(m.Money(50)) == 0.5
    assert bool(m.Money(0)) is False
    assert m.Version(1, 2) < m.Version(1, 3) <= m.Version(1, 3) == m.Version(1, 3)
    assert bool(m.Safe(ok=True)) is True
    assert bool(m.Safe()) is False


def test_subscripts(m):
    row = m.Row()
    row[1] = 9
    assert row[1] == 9
    assert row[-1] == 3
    assert m.Squares()[4] == 16
    assert m.Squares()(2, 3) == 6
    with pytest.raises(IndexError, match="index 3 is out of range"):
        row[3] = 1
    with pytest.raises(TypeError, match="is not iterable"):
        iter(m.Squares())


def test_calling_an_instance(m, monkeypatch):
    class Cubes(m.Squares):
        def __call__(self, a, b):
            return super().__call__(a, b) * b

    assert Cubes()(2, 3) == 18
    assert m.Squares()(2, b=3) == 6
    with pytest.raises(TypeError, match="missing argument 2"):
        m.Squares()(2)
    monkeypatch.setattr(m.Squares, "__call__", lambda self: "replaced")
    assert m.Squares()() == "replaced"


def test_iteration(m, skipped):
    assert list(m.Bag()) == ["a", "b"]
    assert "lib::Bag::begin() const" not in skipped


def test_an_array_with_bounds_of_its_own_is_indexed_by_those(m):
    array = m.Bounded()
    array[1] = 40
    assert [array[index] for index in (-1, 0, 1)] == [10, 20, 40]
    for index in (-2, 2, 2**32):
        with pytest.raises(IndexError, match="outside the bounds"):
            array[index]


def test_in_asks_contains_and_does_not_iterate(m):
    assert -1 in m.Bounded()
    assert 10 not in m.Bounded()
