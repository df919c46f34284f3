import pytest


def test_arithmetic_member_free_and_friend(m):
    a, b = m.Money(5), m.Money(3)
    assert [x.cents for x in (-a, a + b, a - b, 2 * a, m.halved(a))] == [-5, 8, 2, 10, 2]
    same = a
    a *= 3
    assert (a is same, a.cents) == (True, 15)
    assert (a.increment() is a, a.post_increment().cents, a.cents) == (True, 16, 17)
    with pytest.raises(TypeError):
        a + 1


def test_comparison_hash_and_text(m):
    assert m.Money(2) == m.Money(2) != m.Money(3)
    assert m.Money(2) != "two"
    assert 1 < m.Money(2)
    assert len({m.Money(2), m.Money(2)}) == 1
    assert (str(m.Money(2)), float(m.Money(50)), bool(m.Money(0))) == ("2c", 0.5, False)
    assert m.Version(1, 2) < m.Version(1, 3) <= m.Version(1, 3) == m.Version(1, 3)
    assert (bool(m.Safe(ok=True)), bool(m.Safe())) == (True, False)


def test_subscripts(m):
    row = m.Row()
    row[1] = 9
    assert (row[1], row[-1], m.Squares()[4], m.Squares()(2, 3)) == (9, 3, 16, 6)
    with pytest.raises(IndexError):
        row[3] = 1
    with pytest.raises(TypeError):
        iter(m.Squares())


def test_iteration(m, skipped):
    assert list(m.Bag()) == ["a", "b"]
    assert "lib::Bag::begin() const" not in skipped
