def check(m):
    cache, lock = m.Cache(), m.Lock()
    lock.fits(m.Key())
    assert m.Key.alive == 0
    cache.look_up(m.Key())
    assert m.Key.alive == 1
    del cache
    assert m.Key.alive == 0
