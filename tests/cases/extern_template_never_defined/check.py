def check(m):
    assert m.from_double() == 2
    assert not hasattr(m, "from_long")
