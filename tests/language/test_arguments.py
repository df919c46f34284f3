import array
import gc
import inspect
import io

import numpy as np
import pytest


def test_an_integer_type_that_holds_the_value(m):
    assert [m.width(x) for x in (1, 2**40, -(2**40), 2**63)] == ["int", "long", "long", "unsigned"]
    for call, value in (m.width, 2**64), (m.byte, 256), (m.byte, -1):
        with pytest.raises((OverflowError, TypeError)):
            call(value)


def test_text(m):
    assert (m.next_char("a"), m.wide("😀"), m.utf16("😀x"), m.tail("abc"), m.precise(0.1)) == (
        "b",
        "😀é",
        "😀x",
        "bc",
        0.1,
    )
    assert m.size_of(m.raw_bytes()) == m.size_of(b"\xff\xfe") == 2
    assert m.measure("a\0b") == 103
    assert m.font("abc", 12) == 15
    with pytest.raises(ValueError):
        m.c_length("a\0b")
    with pytest.raises(TypeError):
        m.c_length(None)


def test_defaults(m):
    assert (m.place(), m.place(note=""), m.place(1, unit=m.Unit.metre)) == (2112, 112, 2003)
    assert (m.Guarded().add(), m.Guarded().add(1), m.Guarded().add(1, b=2)) == (55, 15, 12)
    assert (m.with_hook(3), m.maybe(), m.maybe(None), m.maybe(2)) == (3, -1, -1, 2)
    assert str(inspect.signature(m.place)) == "(scale=Ellipsis, at=Ellipsis, unit=Ellipsis, note='ab')"
    assert (m.from_home(), m.doubled(2)) == (7, 4)
    for call in lambda: m.no_point(None), lambda: m.from_home(None), m.doubled:
        with pytest.raises(TypeError):
            call()


def test_out_parameters(m):
    assert m.parse("42") == (True, 42)
    assert m.split(2.5) == (2, 0.5)
    assert (m.bump(4), m.shout("hi"), m.fill([1]), m.fill(), m.version()) == (5, "hi!", [1, 7], [7], "1.0")
    status, point = m.origin()
    assert (status, point.y) == (0, 4)
    assert (m.optional_out(), m.optional_out(None)) == ((1, 5), (1, None))
    assert (m.peek(3), m.peek([4, 5]), m.scale_by(2, 8)) == (3, 4, 16)


def test_pointer_with_its_count(m):
    assert (m.total([1, 2.5]), m.total(np.arange(4.0)), m.total([1, 2, 3], 2), m.total([])) == (3.5, 6, 3, 0)
    assert m.span_x([m.Point(1, 0), m.Point(5, 0)]) == 4
    assert (m.sum_range([1, 2, 3]), m.checksum(b"\1\2"), m.checksum("a"), m.third([1, 2, 3])) == (6, 3, 97, 3)
    assert m.last_length(["a", "four"]) == 4
    for count in 4, -1:
        with pytest.raises(ValueError):
            m.total([1, 2, 3], count)


def test_buffers_to_fill(m):
    out, name, corners = np.zeros(2, np.float32), bytearray(4), array.array("i", [9] * 4)
    m.add([1, 2], [3, 4], out)
    m.corners(corners)
    assert (list(out), m.write_name(name), name, list(corners)) == ([4, 6], 4, b"bind", [0, 1, 2, 3])
    assert (m.read_some(name), name) == (2, b"oknd")
    for call in (
        lambda: m.add([1, 2, 3], [1, 2, 3], out),
        lambda: m.add([1, 2], [1], out),
        lambda: m.corners(array.array("i", [0])),
        lambda: m.write_name(b"read-only"),
        lambda: m.read_some(name, 5),
        lambda: m.third([1]),
    ):
        with pytest.raises((ValueError, TypeError)):
            call()


def test_implicit_conversions(m):
    assert m.length(2.5) == 2.5
    for call in m.stretch, m.strict:
        with pytest.raises(TypeError):
            call(2.5)


def test_move_only_and_immovable(m):
    token, point = m.mint(), m.Point(3, 0)
    assert (m.spend(token), token.valid(), m.pinned().value) == (4, False, 6)
    assert (m.look(point), m.look(point), m.consume(point)) == (3, 3, 3)
    with pytest.raises(ValueError):
        m.look(point)
    builder = m.Builder()
    assert builder.take() == builder.text != ""


def test_deprecated_deleted_and_variadic(m, skipped):
    with pytest.warns(DeprecationWarning, match="use fresh"):
        assert m.stale() == 1
    with pytest.raises(TypeError):
        m.forbidden(1.5)
    assert skipped["lib::any_count(int, ...)"]["code"] == "variadic"


def test_exceptions(m):
    with pytest.raises(m.Failure, match="missing") as caught:
        m.fail(0)
    assert (type(caught.value), caught.value.code()) == (m.Missing, 12)
    assert issubclass(m.Failure, RuntimeError)
    with pytest.raises(ValueError, match="bad"):
        m.fail(1)
    with pytest.raises(m.Bare) as caught:
        m.fail(2)
    assert caught.value.number == 3
    with pytest.raises(RuntimeError):
        m.fail(3)


def test_streams_are_files(m):
    text, binary = io.StringIO(), io.BytesIO()
    m.print(text, "é")
    m.print(binary, "é")
    assert (text.getvalue(), binary.getvalue()) == ("é1", "é1".encode())
    source = io.StringIO("één twee")
    assert (m.first_word(source), m.first_word(source), m.first_word(io.BytesIO(b"a b"))) == ("één", "twee", "a")
    logger = m.Logger(text)
    gc.collect()
    logger.log(7)
    assert text.getvalue() == "é17"
    text.close()
    with pytest.raises(ValueError, match="closed"):
        logger.log(8)
    with pytest.raises(TypeError):
        m.print(3, "")


def test_storage_for_a_stored_argument_is_kept(m):
    remembers = m.Remembers("long enough to be stored on the heap" * 2)
    remembers.annotate("".join(["no", "te"]))
    gc.collect()
    _ = ["x" * 72 for _ in range(100)]
    assert remembers.both() == "long enough to be stored on the heap" * 2 + "note"
