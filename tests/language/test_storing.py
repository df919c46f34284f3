import array
import sys
import weakref

import pytest


@pytest.fixture(scope="module")
def s(m):
    return m.storing


def test_a_pointer_passed_by_reference_is_kept(s):
    items = s.Items()
    items.push(s.Item(7))
    assert s.Item.alive == 1
    assert items.top().value == 7
    del items
    assert s.Item.alive == 0


@pytest.mark.parametrize("keywords", [{}, {"number": 1}])
def test_a_default_argument_that_is_stored_is_kept(s, keywords):
    slot = s.Slot()
    slot.fill(**keywords)
    assert (s.Item.alive, slot.value()) == (1, 5)
    del slot
    assert s.Item.alive == 0


def test_text_is_kept_by_the_smart_pointer_that_comes_back(s):
    text = str(10**30)
    before = sys.getrefcount(text)
    label = s.label(text)
    assert sys.getrefcount(text) == before + 1
    assert label.text == text


def test_text_that_is_only_read_does_not_release_the_text_that_is_stored(s):
    text = str(10**30)
    before = sys.getrefcount(text)
    scanner = s.Scanner(text)
    assert scanner.accept("10")
    assert sys.getrefcount(text) == before + 1


def test_a_stored_pointer_to_a_number_follows_a_buffer(s):
    formula, x = s.Formula(), array.array("d", [1])
    formula.bind(x)
    x[0] = 4
    assert formula.doubled() == 8
    formula.bind(3)
    assert formula.doubled() == 6


def test_a_returned_function_keeps_what_it_may_have_captured(s):
    read = s.reader(s.Item(3))
    assert s.Item.alive == 1
    assert read() == 3


def test_a_global_setter_keeps_a_polymorphic_object(s):
    class Loud(s.Logger):
        def level(self):
            return 11

    logger = Loud()
    watch = weakref.ref(logger)
    s.set_logger(logger)
    del logger
    assert watch() is not None
    assert s.log_level() == 11


def test_the_first_argument_of_a_free_function_keeps_as_a_receiver_does(s):
    socket = s.Socket()
    s.plug(socket, s.Item(1))
    s.plug(socket, s.Item(2))
    assert s.Item.alive == 1
    assert socket.plugged.value == 2
    del socket
    assert s.Item.alive == 0
