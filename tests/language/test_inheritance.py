import gc

import pytest


def test_crtp(m):
    assert m.Seven().doubled() == 14
    assert m.Seven().shared == 8


def test_using_declarations_and_hiding(m):
    fancy = m.Fancy(2, 3)
    assert fancy.width == 6
    assert m.Fancy().width == 1
    assert fancy.show(1) == "int"
    assert fancy.show("a") == "text"
    assert fancy.guarded() == 3
    assert m.which(fancy) == "derived"
    assert m.which(m.Hiding()) == "base"
    assert m.Private().width == 1
    assert not isinstance(m.Private(), m.Printer)
    assert m.Both().own() == 1
    with pytest.raises(TypeError, match="must be str, not int"):
        m.Hiding().show(1)


def test_every_access_can_be_overridden(m):
    class Plain(m.Shape):
        pass

    class Mine(m.Shape):
        def secret(self):
            return 7

        def sides(self):
            return super().sides() + 1

        def scaled(self, *numbers):
            return len(numbers)

        def write(self, data):
            return 10 * (data == "a\0b") + super().write(data)

    assert Plain().report() == 104
    assert Mine().report() == 705
    assert m.scale(Mine()) == 3
    assert m.send(Mine()) == 13


def test_a_reference_result_belongs_to_its_object(m):
    class Named(m.Shape):
        def name(self):
            return self.own

    a, b = Named(), Named()
    a.own, b.own = "a", "b"
    assert m.names(a, b) == "ab"


def test_an_exception_in_a_noexcept_override_reaches_the_caller(m):
    class Raises(m.Shape):
        def safe(self):
            raise KeyError("no")

    with pytest.raises(KeyError, match="'no'"):
        m.safe_of(Raises())


def test_an_interface_with_a_protected_destructor(m):
    class Mine(m.Observer):
        def notify(self, x):
            return x * 2

    assert m.tell(Mine()) == 4
    with pytest.raises(TypeError, match="it is abstract"):
        m.Observer()


def test_an_override_returns_its_out_parameters(m):
    class Twice(m.Source):
        def next(self, number, text):
            found, number, text = super().next(number, text)
            return found, 2 * number, 2 * text

    class Dry(m.Source):
        def next(self, number, text):
            return False

    assert m.pull(Twice()) == "oneone2"
    assert m.pull(Dry()) == "unset"


def test_a_virtual_conversion(m):
    shut, plain = type("Shut", (m.Gate,), {"__bool__": lambda self: False}), type("Plain", (m.Gate,), {})
    assert m.is_open(shut()) is False
    assert m.is_open(plain()) is True


def test_only_the_destructor_is_pure(m):
    assert isinstance(type("Mine", (m.Marker,), {})(), m.Marker)


def test_a_class_that_refuses_new(m):
    assert m.StackOnly().text == "here"


def test_most_derived_class(m):
    assert m.adopt().legs() == 4


def test_deriving_from_a_container(m):
    numbers = m.Numbers()
    numbers.append(3)
    assert numbers.first() == 3
    assert list(numbers) == [3]


def test_own_allocation(m):
    both = [m.Pooled(), m.Pooled().twin()]
    assert m.Pooled.allocations == len(both)
    del both
    gc.collect()
    assert m.Pooled.allocations == 0
