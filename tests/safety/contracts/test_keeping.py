"""What C++ points at, Python keeps, and no longer."""

import array
import gc
import sys
import weakref

import pytest


@pytest.fixture
def alive(visible):
    """How many more items there are than when the test began."""
    gc.collect()
    before = visible.Item.alive

    def count():
        gc.collect()
        return visible.Item.alive - before

    return count


def after(receiver, method, *arguments):
    getattr(receiver, method)(*arguments)
    return receiver


def filled(m):
    m.World().raycast(hit := m.Hit())
    return hit


def sprouted(m):
    m.Twig(parent := m.Twig())
    return parent


def swapped(m):
    m.Slot(m.Item(7)).swap(other := m.Slot(m.Item(8)))
    return other


def opened(m):
    options = m.Options()
    options.cache = m.Item(7)
    cursor = m.open(options)
    options.cache = None
    return cursor


HOLDERS = {
    "behind a pimpl": lambda m: m.Engine(m.Item(7)),
    "in a lambda": lambda m: after(m.Button(), "bind", m.Item(7)),
    "a part of the argument": lambda m: m.Walker(m.Box()),
    "as a void pointer": lambda m: m.Erased(m.Item(7)),
    "from a list": lambda m: after(m.Team(), "add", [m.Item(7)]),
    "in a template": lambda m: after(m.ItemCell(), "set", m.Item(7)),
    "the receiver, in an argument": filled,
    "a new object, in an argument": sprouted,
    "after a swap": swapped,
    "from options, in a result": opened,
    "the receiver, in a result": lambda m: m.Table().scan(),
}


@pytest.mark.parametrize("make", HOLDERS.values(), ids=HOLDERS)
def test_an_object_lives_as_long_as_what_points_at_it(visible, alive, make):
    holder = make(visible)
    assert alive() >= 1
    assert holder.read() == 7
    del holder
    assert alive() == 0


def test_a_listener_behind_a_pimpl(visible):
    class Mine(visible.Listener):
        def notify(self):
            return 7

    engine = after(visible.Engine(visible.Item()), "listen", Mine())
    gc.collect()
    assert engine.run() == 7


def test_a_global(visible, alive):
    visible.enrol("a", visible.Item(7))
    assert alive() == 1
    assert visible.enrolled("a") == 7


def test_a_field_of_a_subclass(visible, alive):
    blur = after(visible.make_filter(), "feed", visible.Box())
    assert alive() == 1
    assert blur.run() == 7


def test_a_child_keeps_the_parent_that_it_points_back_at(visible, alive):
    visible.Node(7).add(child := visible.Node(1))
    assert alive() == 2
    assert child.read() == 7


@pytest.mark.parametrize("name", ["Reader", "Taps"])
def test_a_buffer(visible, name):
    numbers = array.array("B" if name == "Reader" else "f", [7, 7])
    holder, seen = getattr(visible, name)(numbers), weakref.ref(numbers)
    del numbers
    assert seen() is not None
    assert holder.read() == 7


def test_a_vector_made_from_a_list(visible):
    first, second = visible.Series([7] * 40), visible.Series([8] * 40)
    assert (first.read(), second.read()) == (7, 8)


def test_a_c_handle_keeps_its_buffer(visible):
    numbers = array.array("B", [7])
    seen = weakref.ref(numbers)
    visible.read_from(visible.open_handle(), numbers, 1)
    del numbers
    assert seen() is not None
    assert visible.first_byte(visible.open_handle()) == 7


@pytest.mark.parametrize("library", ["visible", "prebuilt"])
def test_a_buffer_that_is_only_read_does_not_replace_a_stored_one(load, library):
    taps = load(library).Taps([7.0] * 1000)
    taps.process([1.0] * 1000)
    taps.process([1.0] * 1000)
    assert taps.read() == 7


def test_a_stored_callback_is_kept_whatever_the_name(visible):
    tracer = after(visible.Tracer(), "trace_query", lambda: 7)
    gc.collect()
    assert tracer.read() == 7


def test_a_callback_that_is_only_called_is_not_kept(visible):
    def double(x):
        return 2 * x

    before = sys.getrefcount(double)
    assert visible.integrate(double) == 1
    assert sys.getrefcount(double) == before


def test_what_no_body_stores_is_not_kept(visible, alive):
    canvas, engine, cell = visible.Canvas(), visible.Engine(visible.Item()), visible.ItemCell()
    for use in (canvas.draw, engine.weigh, cell.look):
        use(visible.Item())
        assert alive() == 1, use


def test_a_result_keeps_a_shared_argument(visible, alive):
    item = visible.inside(visible.Box())
    assert alive() == 1
    assert item.value == 7


def test_a_result_keeps_a_default_argument(visible, alive):
    item = visible.larger(visible.Item(1))
    assert item.value == 7
    del item
    assert alive() == 0


def test_tokens_keep_their_text(visible):
    text = str(10**40)
    before = sys.getrefcount(text)
    (token,) = visible.tokenize(text)
    assert sys.getrefcount(text) == before + 1
    assert token.text == text


def test_a_coroutine_keeps_its_argument(visible):
    first, second = visible.codes("a" * 60), visible.codes("b" * 60)
    assert list(first) == [ord("a")] * 60
    assert list(second) == [ord("b")] * 60


def test_a_new_result_is_owned(visible, alive):
    assert visible.create(7).value == 7
    assert alive() == 0


def test_a_deleted_argument_is_deleted_once(visible, alive):
    visible.discard(item := visible.create(7))
    with pytest.raises(ValueError, match="no longer valid"):
        item.value  # noqa: B018
    del item
    assert alive() == 0


def test_a_proxy_does_not_write_into_a_copy_of_a_list(visible):
    with pytest.raises(TypeError, match="find"):
        visible.find([])
    visible.find(boxes := visible.Boxes())
    assert len(boxes) == 1


def test_hidden_state_keeps_text_and_objects(prebuilt):
    engine, other = (after(prebuilt.Engine(letter * 60), "attach", prebuilt.Item(7)) for letter in "ab")
    assert (engine.name(), other.name()) == ("a" * 60, "b" * 60)
    cursor = engine.scan()
    del engine
    assert cursor.read() == 7


def test_hidden_state_does_not_keep_a_const_reference(prebuilt):
    engine, before = prebuilt.Engine(""), prebuilt.Item.alive
    assert engine.weigh(prebuilt.Item(7)) == 7
    assert prebuilt.Item.alive == before


def test_a_buffer_is_kept_once(prebuilt):
    engine, data = prebuilt.Engine(""), bytearray([7])
    before = sys.getrefcount(data)
    for _ in range(10):
        engine.load(data)
    assert sys.getrefcount(data) == before + 1
    assert engine.read() == 7


def test_a_rule_says_where_an_argument_is_stored(prebuilt):
    engine = after(prebuilt.Engine(""), "watch", prebuilt.Item(7))
    prebuilt.remember(prebuilt.Item(8))
    assert engine.read() == 7
    assert prebuilt.remembered() == 8
