"""What C++ points at, Python keeps, and no longer."""

import array
import copy
import gc
import io
import sys
import weakref

import pytest


@pytest.fixture
def alive(visible, counter):
    """How many more items there are than when the test began."""
    return counter(visible)


def after(receiver, method, *arguments):
    getattr(receiver, method)(*arguments)
    return receiver


def filled(m):
    m.World().raycast(hit := m.Hit())
    return hit


def sprouted(m):
    m.Twig(parent := m.Twig())
    return parent


def stocked(m):
    m.Clerk(shelf := m.Shelf()).stock(m.Item(7))
    return shelf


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
    "in a thread": lambda m: after(m.Job(), "start", m.Item(7)),
    "in a future": lambda m: after(m.Deferred(), "start", m.Item(7)),
    "as a tagged integer": lambda m: after(m.Tagged(), "set", m.Item(7)),
    "in a share that a copy has too": lambda m: copy.copy(after(m.Sharer(), "adopt", m.Item(7))),
    "in a template": lambda m: after(m.ItemCell(), "set", m.Item(7)),
    "the receiver, in an argument": filled,
    "a new object, in an argument": sprouted,
    "after a swap": swapped,
    "from options, in a result": opened,
    "the receiver, in a result": lambda m: m.Table().scan(),
    "through a pointer of the receiver": stocked,
    "an argument, in a shared result": lambda m: m.Pool().over(m.Item(7)),
    "the receiver, in a shared result": lambda m: m.Pool().over_own(),
    "the receiver, in a field of a shared result": lambda m: m.Pool().hit(),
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
    assert first.read() == 7
    assert second.read() == 8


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


def test_each_exception_keeps_the_text_that_it_views(visible):
    caught = []
    for letter in "ab":
        with pytest.raises(visible.Mistake) as raised:
            visible.complain(letter * 60)
        caught.append(raised.value)
    assert [each.where for each in caught] == ["a" * 60, "b" * 60]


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


@pytest.mark.parametrize("name", ["Output", "Collector"])
def test_a_list_is_refused_where_it_would_be_written_to_later(visible, name):
    with pytest.raises(TypeError, match="may write to `boxes` after the call"):
        getattr(visible, name)([])
    getattr(visible, name)(boxes := visible.Boxes()).add()
    assert len(boxes) == 1


def test_a_slice_of_an_unnamed_span_writes_through(visible):
    row = visible.Row()
    row.all()[1:3][1] = 7
    assert row.at(2) == 7
    middle = row.all()[1:][:2]
    del row
    assert middle == [1, 7]


def test_the_buffer_of_a_stream(visible):
    tee = after(visible.Tee(), "open", file := io.StringIO())
    tee.put("a")
    assert file.getvalue() == "a"


def test_a_subject_does_not_keep_an_observer_that_takes_itself_out(visible):
    observer = visible.Observer(subject := visible.Subject())
    assert subject.count() == 1
    del observer
    assert subject.count() == 0


def test_hidden_state_keeps_text_and_objects(prebuilt):
    engine, other = (after(prebuilt.Engine(letter * 60), "attach", prebuilt.Item(7)) for letter in "ab")
    assert engine.name() == "a" * 60
    assert other.name() == "b" * 60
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


def test_a_cached_shared_result_does_not_keep_later_arguments(prebuilt):
    gc.collect()
    engine, before = prebuilt.Engine(""), prebuilt.Item.alive
    for value in range(7, 50):
        assert engine.cached(prebuilt.Item(value)).read() == 7
    assert prebuilt.Item.alive == before + 1


def test_a_cycle_through_a_shared_result_is_collected(visible, alive):
    class Mine(visible.Pool):
        def __init__(self):
            super().__init__()
            self.cursor = self.over_own()

    assert Mine().cursor.read() == 7
    gc.collect()
    assert alive() == 0


def test_a_global_keeps_an_object_that_stores_itself_there(visible, alive):
    visible.Context(7).activate()
    assert visible.Context.read() == 7
    visible.Context(8, True)
    assert visible.Context.read() == 8
    visible.Context(9)
    assert alive() == 2


def test_a_global_does_not_keep_an_object_that_takes_itself_out(visible, alive):
    visible.Member()
    assert alive() == 0


def hung(m):
    m.hang(m.Item(7), hook := m.Hook())
    return hook


def mounted(m):
    m.mount(m.Item(7), engine := m.Engine(""))
    return engine


def carried(m):
    m.Porter(hook := m.Hook()).carry(m.Item(7))
    return hook


UNSEEN_HOLDERS = {
    "in a field of a later argument": hung,
    "in the hidden state of a later argument": mounted,
    "through a pointer of the receiver": carried,
    "in a shared result that Python has dropped": lambda m: after(m.Engine(""), "cached", m.Item(7)),
    "the receiver, in an element of a result": lambda m: after(m.Engine(""), "attach", m.Item(7)).scans()[1],
    "a const reference, in hidden state": lambda m: after(m.Engine(""), "follow", m.Item(7)),
}


@pytest.mark.parametrize("make", UNSEEN_HOLDERS.values(), ids=UNSEEN_HOLDERS)
def test_a_prebuilt_function_stores_an_object(prebuilt, make):
    gc.collect()
    before, holder = prebuilt.Item.alive, make(prebuilt)
    assert prebuilt.Item.alive == before + 1
    assert holder.read() == 7
    del holder
    gc.collect()
    assert prebuilt.Item.alive == before


def test_a_loop_over_const_references_keeps_only_the_latest(prebuilt):
    gc.collect()
    engine, before = prebuilt.Engine(""), prebuilt.Item.alive
    for value in range(50):
        engine.follow(prebuilt.Item(value))
        prebuilt.set_default(prebuilt.Item(-value))
    assert prebuilt.Item.alive == before + 2
    assert engine.read() == 49
    assert prebuilt.remembered() == -49


def test_a_setter_keeps_only_the_latest_text(prebuilt):
    index, first, second = prebuilt.Index(), str(10**40), str(10**41)
    before = sys.getrefcount(first)
    index.set_title(first)
    index.set_title(second)
    assert (sys.getrefcount(first), sys.getrefcount(second)) == (before, before + 1)


def test_other_texts_are_kept_while_something_points_at_them(prebuilt):
    index, engine = prebuilt.Index(), prebuilt.Engine("")
    engine.label(str(10**41))
    prebuilt.open_log(str(10**41))
    for key in range(3):
        index.put(str(key) * 50)
    for key in range(10_000):  # enough for the searches that end a guess
        index.put(f"-{key}" * 1000)
    assert index.joined() == "0" * 50 + "1" * 50 + "2" * 50
    assert engine.label() == prebuilt.log_name() == str(10**41)


def test_a_guessed_link_does_not_forbid_a_move(prebuilt):
    engine = after(prebuilt.Engine(""), "follow", item := prebuilt.Item(7))
    assert prebuilt.consume(item) == 7
    assert engine.name() == ""


def chunks_left_after(send, code):
    """Which of five are alive."""
    seen = []
    for _ in range(5):
        send(chunk := array.array(code, [1, 2]))
        seen.append(weakref.ref(chunk))
    del chunk
    return [each() is not None for each in seen]


def test_buffers_beside_a_field_that_is_left_alone_do_not_pile_up(prebuilt):
    assert chunks_left_after(prebuilt.Taps([7.0]).process, "f") == [False] * 4 + [True]


@pytest.mark.parametrize("method", ["put", "write"])
def test_hidden_state_may_hold_every_buffer_that_it_was_given(prebuilt, method):
    assert chunks_left_after(getattr(prebuilt.Engine(""), method), "b") == [True] * 5


def test_a_call_that_looks_like_a_stream_may_store_its_buffer(prebuilt):
    assert after(prebuilt.Engine(""), "put", bytes([7] * 100)).read() == 7


@pytest.mark.parametrize("order", [("ship", "engine"), ("engine", "ship")])
def test_of_two_that_may_hold_each_other_the_first_argument_is_destroyed_first(prebuilt, order):
    made = {name: prebuilt.Ship() if name == "ship" else prebuilt.Engine("") for name in order}
    made["engine"].attach(prebuilt.Item(len(order[0])))
    prebuilt.board(made["ship"], made["engine"])
    del made
    gc.collect()
    assert prebuilt.read_at_sinking() == len(order[0])


def test_a_returned_function_keeps_the_text_that_it_may_have_captured(prebuilt):
    joined = prebuilt.joiner(*(letter * 40 for letter in "abc"))
    litter = [letter * 40 for letter in "xyz"]
    assert joined() == "a" * 40 + "b" * 40 + "c" * 40, litter


def test_unseen_code_gets_the_original_of_a_copied_element(prebuilt):
    outline = prebuilt.Outline()
    assert outline.index_of(outline.corner(2)) == 2


def test_unseen_code_points_at_a_part_of_its_argument(prebuilt):
    badge = prebuilt.Badge()
    badge.show(prebuilt.Tag())
    badge.count([1, 2, 3])
    assert badge.read() == "t" * 40
    assert badge.sum() == 6


def test_keeper_raises_once_its_targets_text_has_moved(prebuilt):
    badge, tag = prebuilt.Badge(), prebuilt.Tag()
    badge.show(tag)
    tag.name = "longer" * 100
    with pytest.raises(ValueError, match="points at an object that has been destroyed or moved"):
        badge.read()
    badge.show(tag)
    assert badge.read() == "longer" * 100


def test_keeper_raises_once_the_vector_under_its_span_has_grown(prebuilt):
    badge, tag = prebuilt.Badge(), prebuilt.Tag()
    badge.count(tag.numbers)
    tag.numbers = list(range(100))
    with pytest.raises(ValueError, match="points at an object that has been destroyed or moved"):
        badge.sum()


@pytest.mark.parametrize("name", ["copy_hook", "swap_hooks"])
def test_unseen_code_passes_pointers_from_one_argument_to_another(prebuilt, counter, name):
    count, first, second = counter(prebuilt), prebuilt.Hook(), prebuilt.Hook()
    first.item = prebuilt.Item(5)
    getattr(prebuilt, name)(first, second)
    del first
    assert count() == 1
    assert second.read() == 5


def test_copy_shares_what_its_original_took_over(prebuilt, counter):
    count, sharer = counter(prebuilt), prebuilt.Sharer()
    sharer.add(prebuilt.Item(5))
    sharer = copy.copy(sharer)
    assert count() == 1
    assert sharer.read() == 5
    del sharer
    assert count() == 0


def test_argument_that_the_call_destroys_and_then_reads(prebuilt):
    tags = prebuilt.Tags()
    tags.refill(tags.at(0))
    assert tags.at(0).name == "t" * 40


def test_a_container_that_is_replaced_lets_go_of_its_elements(visible, alive):
    roster, name = visible.Roster(), str(10**40)
    before = sys.getrefcount(name)
    for value in range(20):
        roster.items, roster.numbered = [visible.Item(value)], {0: visible.Item(value)}
        roster.items.append(visible.Item(-value))
        roster.numbered[1] = roster.items[0]
        roster.names = [name, str(value) * 50]
        roster.names.append(name)
    roster.items = roster.items
    assert (alive(), [each.value for each in roster.items], roster.names[1]) == (3, [19, -19], "19" * 50)
    roster.items, roster.numbered, roster.names = [], {}, []
    assert (alive(), sys.getrefcount(name)) == (0, before)


def test_so_does_a_private_one_that_is_given_a_list(visible):
    bench = visible.Bench()
    for _ in range(100):
        bench.set([visible.Seat(), visible.Seat()])
    gc.collect()
    assert visible.Seat.alive == 2


def test_a_stored_default_is_made_in_its_place(visible):
    assert list(visible.Governed().limits()) == [5, 6, 1, 7]
    assert visible.last_term() == 4


def test_an_array_that_the_library_frees(visible):
    adopter, data = visible.Adopter(), bytearray(b"abc")
    adopter.adopt(data)
    adopter.adopt(bytearray(b"d"))
    del adopter
    assert data == b"abc"


def test_a_plain_object_that_deletes_itself(prebuilt):
    voucher = prebuilt.Voucher()
    assert [voucher.complete(1), *(prebuilt.Voucher().complete(code) for code in range(3))] == [1, 0, 1, 2]
    with pytest.raises(ValueError, match="no longer valid"):
        voucher.complete(2)


def walk(reader):
    while reader.More():
        yield reader.Current()
        reader.Next()


@pytest.mark.parametrize("rows_of", [walk, iter])
def test_a_value_that_a_pimpl_overwrites(prebuilt, rows_of):
    rows = list(rows_of(prebuilt.Reader(reuses=True)))
    assert [row.text for row in rows] == [letter * 40 for letter in "abc"]
    with pytest.raises(TypeError, match="read-only"):
        rows[0].number = 1
    for row in list(rows_of(reader := prebuilt.Reader(reuses=False))):
        row.number = 2
    assert (reader.total(), [spot.x for spot in [reader.NextSpot() for _ in range(3)]]) == (6, [1, 2, 3])


def test_other_results_that_a_pimpl_overwrites(prebuilt):
    reader = prebuilt.Reader(reuses=True)
    assert [list(row) for row in [reader.Next() or reader.row() for _ in range(3)]] == [[1], [2], [3]]
    for count in (reader.tally_of, reader.recount):
        assert [each.count for each in [count(number) for number in range(3)]] == [0, 1, 2]


def test_the_copy_of_an_element_outlasts_the_replaced_container(visible):
    roster, caption = visible.Roster(), visible.Caption()
    caption.text = text = str(10**40)
    roster.captions = [caption]
    del caption
    taken, before = roster.captions.pop(), sys.getrefcount(text)
    roster.captions = []
    assert (sys.getrefcount(text), taken.text) == (before, text)


def test_an_array_of_objects_that_the_library_deletes(visible, alive):
    crew = visible.Crew()
    crew.items = [visible.Item(1), visible.Item(2)]
    crew.dismiss()
    del crew
    assert alive() == 0
