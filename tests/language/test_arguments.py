import array
import gc
import inspect
import io

import numpy as np
import pytest


def test_an_integer_type_that_holds_the_value(m):
    assert [m.width(x) for x in (1, 2**40, -(2**40), 2**63)] == ["int", "long", "long", "unsigned"]
    for call, value in (m.width, 2**64), (m.byte, 256), (m.byte, -1):
        with pytest.raises((OverflowError, TypeError), match="is out of range"):
            call(value)


def test_text(m):
    assert m.next_char("a") == "b"
    assert m.wide("😀") == "😀é"
    assert m.utf16("😀x") == "😀x"
    assert m.tail("abc") == "bc"
    assert m.precise(0.1) == 0.1
    assert m.size_of(m.raw_bytes()) == m.size_of(b"\xff\xfe") == 2
    assert m.measure("a\0b") == 103
    assert m.font("abc", 12) == 15
    with pytest.raises(ValueError, match="cannot hold a NUL"):
        m.c_length("a\0b")
    with pytest.raises(TypeError, match="must be str, not None"):
        m.c_length(None)


def test_defaults(m):
    assert m.place() == 2112
    assert m.place(note="") == 112
    assert m.place(1, unit=m.Unit.metre) == 2003
    assert m.Guarded().add() == 55
    assert m.Guarded().add(1) == 15
    assert m.Guarded().add(1, b=2) == 12
    assert m.with_hook(3) == 3
    assert m.maybe() == -1
    assert m.maybe(None) == -1
    assert m.maybe(2) == 2
    assert str(inspect.signature(m.place)) == "(scale=Ellipsis, at=Ellipsis, unit=Ellipsis, note='ab')"
    assert m.from_home() == 7
    assert m.doubled(2) == 4
    for call in lambda: m.no_point(None), lambda: m.from_home(None), m.doubled:
        with pytest.raises(TypeError, match=r"must be Point, not None|missing argument"):
            call()


def test_out_parameters(m):
    assert m.parse("42") == (True, 42)
    assert m.split(2.5) == (2, 0.5)
    assert m.bump(4) == 5
    assert m.shout("hi") == "hi!"
    assert m.fill([1]) == [1, 7]
    assert m.fill() == [7]
    assert m.version() == "1.0"
    status, point = m.origin()
    assert status == 0
    assert point.y == 4
    assert m.optional_out() == (1, 5)
    assert m.optional_out(None) == (1, None)
    assert m.peek(3) == 3
    assert m.peek([4, 5]) == 4
    assert m.scale_by(2, 8) == 16


def test_pointer_with_its_count(m):
    assert m.total([1, 2.5]) == 3.5
    assert m.total(np.arange(4.0)) == 6
    assert m.total([1, 2, 3], 2) == 3
    assert m.total([]) == 0
    assert m.span_x([m.Point(1, 0), m.Point(5, 0)]) == 4
    assert m.sum_range([1, 2, 3]) == 6
    assert m.checksum(b"\1\2") == 3
    assert m.checksum("a") == 97
    assert m.third([1, 2, 3]) == 3
    assert m.last_length(["a", "four"]) == 4
    for count in 4, -1:
        with pytest.raises(ValueError, match=r"the count is \d+, but there are only|a count cannot be -1"):
            m.total([1, 2, 3], count)


def test_buffers_to_fill(m):
    out, name, corners = np.zeros(2, np.float32), bytearray(4), array.array("i", [9] * 4)
    m.add([1, 2], [3, 4], out)
    m.corners(corners)
    assert list(out) == [4, 6]
    assert m.write_name(name) == 4
    assert name == b"bind"
    assert list(corners) == [0, 1, 2, 3]
    assert m.read_some(name) == 2
    assert name == b"oknd"
    for call in (
        lambda: m.add([1, 2, 3], [1, 2, 3], out),
        lambda: m.add([1, 2], [1], out),
        lambda: m.corners(array.array("i", [0])),
        lambda: m.write_name(b"read-only"),
        lambda: m.read_some(name, 5),
        lambda: m.third([1]),
    ):
        with pytest.raises(
            (ValueError, TypeError), match=r"the count is \d+, but there are only|is written to|must have|do not fit"
        ):
            call()


def test_implicit_conversions(m):
    assert m.length(2.5) == 2.5
    for call in m.stretch, m.strict:
        with pytest.raises(TypeError, match=r"must be (Metres|Strict), not float"):
            call(2.5)


def test_move_only_and_immovable(m):
    token, point = m.mint(), m.Point(3, 0)
    assert m.spend(token) == 4
    with pytest.raises(ValueError, match="is no longer valid"):
        token.valid()
    assert m.pinned().value == 6
    assert m.look(point) == 3
    assert m.look(point) == 3
    assert m.consume(point) == 3
    with pytest.raises(ValueError, match="is no longer valid"):
        m.look(point)
    builder = m.Builder()
    assert builder.take() == builder.text != ""


def test_deprecated_deleted_and_variadic(m):
    with pytest.warns(DeprecationWarning, match="use fresh"):
        assert m.stale() == 1
    with pytest.raises(TypeError, match=r"must be int.*, not float"):
        m.forbidden(1.5)
    assert m.any_count(2, "a", 0.5) == 2


def test_exceptions(m):
    with pytest.raises(m.Failure, match="missing") as caught:
        m.fail(0)
    assert type(caught.value) is m.Missing
    assert caught.value.code() == 12
    assert issubclass(m.Failure, RuntimeError)
    with pytest.raises(ValueError, match="bad"):
        m.fail(1)
    with pytest.raises(m.Bare) as caught:
        m.fail(2)
    assert caught.value.number == 3
    with pytest.raises(RuntimeError, match="exception of type int"):
        m.fail(3)


def test_streams_are_files(m):
    text, binary = io.StringIO(), io.BytesIO()
    m.print(text, "é")
    m.print(binary, "é")
    assert text.getvalue() == "é1"
    assert binary.getvalue() == "é1".encode()
    source = io.StringIO("één twee")
    assert m.first_word(source) == "één"
    assert m.first_word(source) == "twee"
    assert m.first_word(io.BytesIO(b"a b")) == "a"
    chained = io.StringIO()
    assert (m.print_chained(chained, 5), chained.getvalue()) == (None, "5")
    logger = m.Logger(text)
    gc.collect()
    logger.log(7)
    assert text.getvalue() == "é17"
    text.close()
    with pytest.raises(ValueError, match="closed"):
        logger.log(8)
    with pytest.raises(TypeError, match="must be a file open for writing"):
        m.print(3, "")


def test_cpp_seeks_in_a_binary_file(m):
    source, target = io.BytesIO(b"abcdef"), io.BytesIO()
    assert (m.from_both_ends(source), source.read()) == ("abf6", b"cdef")
    assert m.from_both_ends(io.StringIO("abcdéf")) == "cannot seek"
    m.write_with_size(target, "abc")
    assert target.getvalue() == b"4abc"


def test_a_list_is_not_converted_to_a_class_of_bytes(m):
    assert (m.blob_size(b"abc"), m.blob_size(m.Blob([1, 2]))) == (3, 2)
    with pytest.raises(TypeError, match="must be Blob, not list"):
        m.blob_size([1, 2, 3])


def test_storage_for_a_stored_argument_is_kept(m):
    remembers = m.Remembers("long enough to be stored on the heap" * 2)
    remembers.annotate("".join(["no", "te"]))
    gc.collect()
    _ = ["x" * 72 for _ in range(100)]
    assert remembers.both() == "long enough to be stored on the heap" * 2 + "note"


def test_an_rvalue_reference_takes_a_number_or_a_pointer(m):
    rvalues = m.rvalues
    assert rvalues.real(1.5) == 1.5
    assert rvalues.real() == 0.5
    assert rvalues.whole(2) == 2
    assert rvalues.is_high(rvalues.Gear.high)
    assert rvalues.length("four") == 4
    assert rvalues.second(array.array("i", [1, 2])) == 2
    slot = rvalues.RealSlot()
    slot.put(2.5)
    assert slot.held == 2.5
