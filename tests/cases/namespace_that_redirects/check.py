def check(m):
    assert m.brightness(m.Pixel()) == 2
