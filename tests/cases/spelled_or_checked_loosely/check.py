def check(m):
    assert m.Square.count() == 4
    assert m.Greater.get() == ">"
    assert not hasattr(m.Bit, "bump")
