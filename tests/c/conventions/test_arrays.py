import copy
import gc
from array import array

import numpy
import pytest


def test_a_negative_count_is_passed_on_where_the_library_defines_it(m):
    assert (m.text_length("abc", -1), m.text_length(memoryview(b"abcdef")[:2], -1), m.text_length("a\0c")) == (3, 2, 3)
    with pytest.raises(ValueError, match="a count cannot be -1"):
        m.text_sum("abc", -1)
    with pytest.raises(ValueError, match="the count is 4, but there are only 3"):
        m.text_length("abc", 4)


def test_lists_of_strings(m):
    words, out = ["ab", "cd"], bytearray(8)
    assert out[: m.text_join(words, out)] == b"AbCd"
    assert [word.encode() for word in words] == [b"ab", b"cd"]
    assert (m.text_count(["a", "b"]), m.text_count([])) == (2, 0)
    with pytest.raises(TypeError, match="`words` cannot hold None"):
        m.text_join(["a", None], out)


def test_lists_of_handles(m):
    shop = m.shop_open("a")
    carts = [m.cart_new(shop), m.cart_new(shop)]
    m.cart_pay(carts[1], 4)
    assert (m.cart_total(carts), m.cart_total(1, carts), m.cart_total([])) == (4, 0, 0)
    with pytest.raises(ValueError, match=r"C\+\+ has written to `carts`, which a list cannot show"):
        m.cart_reverse(carts)


def test_a_buffer_comes_back_with_its_size(m):
    assert m.text_encode(2) == (0, "a\0ba\0b", 6)
    assert m.text_squares() == (0, [1, 4, 9], 3)


def test_a_list_of_names_ends_at_its_null(m):
    assert (list(m.text_colours()), len(m.text_colours())) == (["red", "green"], 2)


def test_text_beside_its_size(m):
    piece = m.slice_middle()
    assert piece.data == "bc"
    piece.data = "".join(["x\0", "yz"])
    assert (piece.data, piece.size) == ("x\0yz", 4)
    piece.size = 1
    piece.size = 3
    assert piece.data == "x\0y"
    with pytest.raises(ValueError, match="the count would be 5, but `data` has only 4 elements"):
        piece.size = 5
    piece.data = None
    assert (piece.data, piece.size) == (None, 0)
    piece.size = 2
    piece.data = "abc"
    assert piece.data == "ab"


def test_a_count_beside_a_null_pointer_never_reaches_c(m):
    piece, outer, refusal = m.slice(), m.slices(), "`size` is 2, but `data` is null.*`nullable: data`"
    outer.other = piece
    piece.size = 2
    for use in (m.slice_last, copy.copy, lambda s: m.slices_total([s]), lambda s: setattr(outer, "inner", s)):
        with pytest.raises(ValueError, match=refusal):
            use(piece)
    with pytest.raises(ValueError, match=refusal):
        m.slices_last(outer)
    piece.data = "abc"
    assert m.slices_last(outer) == ord("b")
    outer.inner.size = 2
    with pytest.raises(ValueError, match=refusal):
        m.slices_last(outer)
    datum = m.datum()
    datum.mv_size = 1
    with pytest.raises(ValueError, match="`mv_size` is 1, but `mv_data` is null"):
        m.datum_bump(datum)


def test_counts_as_keywords(m):
    assert (m.feed(data="abc", size=2).data, m.sink(buffer=bytearray(4), size=4).size) == ("ab", 4)
    with pytest.raises(ValueError, match="the count would be 4, but `data` has only 3"):
        m.feed(data="abc", size=4)
    with pytest.raises(ValueError, match="the count would be 5, but `buffer` has only 4"):
        m.sink(buffer=bytearray(4), size=5)
    with pytest.raises(ValueError, match="`size` is 1, but `data` is null"):
        m.feed(size=1)


def test_a_count_as_a_request(m):
    block, wish = m.block(), m.wish()
    block.size = wish.size = 3
    m.block_alloc(block)
    m.block_append(block, "x")
    assert (block.data, m.wish_size(wish)) == ("---x", 3)
    m.block_clear(block)


def test_a_count_that_the_library_counts_down(m):
    pump, out = m.pump(), bytearray(6)
    pump.avail_in, pump.next_in, pump.next_out, pump.avail_out = 2, b"abc", out, 6
    m.pump_run(pump)
    pump.avail_in = 2
    with pytest.raises(ValueError, match="the count would be 2, but `next_in` has only 1"):
        m.pump_run(pump)
    pump.next_in = b"defgh"
    m.pump_run(pump)
    assert (out, pump.avail_in, pump.avail_out) == (b"abde\0\0", 0, 2)
    pump.next_out = bytearray(1)
    with pytest.raises(ValueError, match="the count would be 2, but `next_out` has only 1"):
        m.pump_run(pump)
    with pytest.raises(TypeError, match="next_out"):
        pump.next_out = b"read-only"


def test_an_out_number_that_the_library_stores(m):
    gauge, written = m.gauge(), numpy.zeros(1, numpy.uint64)
    m.gauge_report_to(gauge, written)
    m.gauge_advance(gauge)
    assert written[0] == 1
    m.gauge_report_to(gauge)
    m.gauge_advance(gauge)
    assert (written[0], [type(each) for each in gc.get_referents(gauge)]) == (1, [m.cxx.Address])


def test_the_librarys_own_struct_is_checked_at_once(m):
    with pytest.raises(ValueError, match="`avail_in` is 1, but `next_in` is null: assign that first"):
        m.pump_shared().avail_in = 1
    m.pump_shared().next_in = b"a"
    with pytest.raises(ValueError, match="the count would be 2, but `next_in` has only 1"):
        m.pump_shared().avail_in = 2


@pytest.mark.parametrize(
    "data", ["ab", b"ab", bytearray(b"ab"), ["a", "b"], numpy.frombuffer(bytearray(b"-ab"), "S1")[1:]]
)
def test_a_library_frees_or_reallocates_what_python_assigned(m, data):
    block = m.block()
    block.data = data
    m.block_clear(block)
    block.data = data
    m.block_append(block, "c")
    assert (block.data, len(data)) == ("abc", 2)
    m.block_clear(block)


@pytest.mark.parametrize("data", ["ab", b"ab", ["a", "b"], memoryview(bytearray(b"-" * 16 + b"ab"))[16:]])
def test_an_allocator_with_a_header_frees_or_reallocates_it(m, data):
    block = m.block()
    block.data = data
    m.block_tallied_clear(block)
    block.data = data
    m.block_tallied_append(block, "c")
    assert block.data == "abc"
    m.block_tallied_clear(block)


def test_an_allocator_writes_to_a_long_header(m):
    block = m.block()
    for data in ("ab", ["a"] * 5000):
        block.data = data
        m.block_marked_clear(block)
    assert block.size == 0


def test_what_has_gone_to_a_pool_is_kept(m):
    block = m.block()
    for index in range(20_000):  # enough for the searches that end a guess
        block.data = "x" * 1000 if index % 3 else "ab" if index % 2 else bytearray(b"x" * 1000)
        m.block_pooled_clear(block)
    others = [bytes(size) for size in range(2000)]
    assert (m.pool_drain(), any(map(any, others))) == (20_000, False)


def test_an_output_of_zeros_is_in_no_pool(m):
    block, data = m.block(), bytearray(b"x" * 32)
    block.data = data
    data[:] = bytes(32)
    block.data = None
    data.clear()


def test_a_library_frees_texts_that_python_assigned(m):
    names, book, title = m.strarray(), m.book(), bytearray(b"Emma\0")
    names.strings, book.title = ["ab", "c"], title
    m.strarray_dispose(names)
    m.book_clear(book)
    assert (names.count, book.title, title) == (0, None, b"Emma\0")


def test_objects_beside_their_count(m):
    items = m.route_fixed().items
    assert ([each.y for each in items], items[-1].x, len(items[1:])) == ([2, 4], 3, 1)
    with pytest.raises(IndexError, match="out of range"):
        items[2]
    route = m.route()
    assert not route.items and route.items == []
    route.items = [m.spot(5, 6)]
    old = route.items
    route.items = [m.spot(7, 8)] * 3
    gc.collect()
    assert (route.num_items, route.items[2].x, old[0].x) == (3, 7, 5)


def test_c_never_writes_to_pythons_constants(m):
    datum, key, shared = m.datum(), bytes([1, 2]), bytearray(b"\5")
    datum.mv_data = key
    assert (m.datum_bump(datum), bytes(datum.mv_data), list(key)) == (2, b"\2\2", [1, 2])
    datum.mv_data = shared
    assert (m.datum_bump(datum), shared) == (6, b"\6")
    names, words = m.strarray(), ["ab", "c"]
    names.strings = words
    assert (m.strarray_shout(names), names.strings, [ord(word[0]) for word in words]) == (2, ["Ab", "C"], [97, 99])


def test_rules_give_and_take_lengths(m):
    curve, grid, sized, font = m.curve(), m.grid(), m.sized(), m.font()
    curve.xs = array("f", [1, 2])
    curve.ys = [3, 4]
    with pytest.raises(ValueError, match="the count would be 3, but `xs` has only 2"):
        curve.ys = [1, 2, 3]
    assert (curve.xs, curve.ys) == ([1, 2], [3, 4])
    grid.rows, grid.cols = 2, 2
    with pytest.raises(ValueError, match="needs 4 elements in `cells`, which has 1"):
        grid.cells = [1]
    grid.cells = range(5)
    assert grid.cells == [0, 1, 2, 3]
    sized.data, sized.size, font.name, font.size = array("i", [1]), 9, "serif", 12
    assert (sized.data.limit, font.name) == (None, "serif")


def test_the_arguments_of_a_program(m):
    assert m.text_run(["a"]) == 1
    with pytest.raises(m.Error, match="No such process"):
        m.text_run(["a", "b", "c"])


def test_unsigned_text(m):
    label = m.label()
    assert (m.text_width("é"), label.name) == (2, None)
    label.name = "".join(["caf", "é"])
    assert label.name == "café"


def test_a_pair_in_a_union(m):
    event = m.event()
    event.data.scalar.value = b"abc"
    assert (event.data.scalar.length, bytes(event.data.scalar.value)) == (3, b"abc")


def test_numbers_that_are_no_counts(m):
    assert (m.column_first().version, m.column_first().name) == ("1.2", "id")
    piece = m.slice()
    piece.data = "abcdef"
    m.slice_truncate(piece, 3)
    assert piece.data == "abc"


def test_rows_that_are_written(m):
    image, channels = numpy.zeros((2, 2), "u1"), [array("f", [1, 2]), array("f", [3, 4])]
    m.rows_fill(image)
    m.rows_gain(channels, 2, 2)
    assert (image.tolist(), list(channels[1])) == ([[7, 0], [0, 7]], [3, 8])
    with pytest.raises(ValueError, match="needs 3 elements in each row"):
        m.rows_gain(channels, 2, 3)
    with pytest.raises(TypeError, match="rows_fill"):
        m.rows_fill(bytearray(4))
