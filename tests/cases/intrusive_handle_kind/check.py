def check(m):
    line = m.Line()
    assert m.degree_of(line) == 1
    assert m.Transient.alive == 1, "a temporary handle must not delete what Python holds"
    assert m.make_line().degree() == 1
    assert m.degree_of(m.make_line()) == 1
    assert m.chain().next is None
    del line
    assert m.Transient.alive == 0
