import array

import pytest


@pytest.fixture(scope="module")
def c(m):
    return m.counts


def test_a_count_named_after_its_pointer(c):
    assert c.ends([1, 2], [30]) == 32


def test_a_named_count_need_not_be_beside_its_pointer(c):
    out = bytearray(3)
    assert c.put("ab", out, 0) == 1
    assert out == b"\0\0b"
    with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
        c.put("ab", 2, out, 0, 4)


def test_one_object_beside_a_count_is_no_array(c):
    status = c.Status()
    assert c.run(4, status) == 4
    assert status.code == 4
    assert c.configure(c.Options(), 5) == 6


def test_what_only_resembles_a_count_is_none(c):
    assert c.area(2, 3) == 6
    assert c.at_most(0, 9) == 9
    assert c.draw("a", 1, 12) == 13


def test_a_product_of_counts_is_checked(c):
    pixels = array.array("f", [0] * 4)
    c.whiten(pixels, 2, 2)
    assert list(pixels) == [1] * 4
    assert c.last_byte(b"\1\2\3\4", 2, 2) == 4
    for call in (
        lambda: c.whiten(pixels, 2, 3),
        lambda: c.last_byte(b"ab", 2, 2),
        lambda: c.last_byte(b"", 2**32, 2**32),
    ):
        with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
            call()


def test_a_capacity_is_a_count(c):
    assert c.stamp(bytearray(3)) == 3
    with pytest.raises(ValueError, match=r"the count is \d+, but there are only"):
        c.stamp(bytearray(3), 4)


def test_a_doubtful_pointer_takes_a_number_or_a_buffer(c):
    values, consumed = array.array("d", [3]), array.array("i", [0])
    c.halve(values)
    assert values[0] == 1.5
    assert c.halve(3) == 1.5
    assert c.scan("abc") == (True, 3)
    assert c.scan("ab", consumed) is True
    assert consumed[0] == 2


def test_the_room_in_a_buffer_may_be_left_out_anywhere(c):
    to = bytearray(2)
    assert c.squeeze(to, "abc") == (3, 1)
    assert c.squeeze(to, 2, "xy", 2) == (2, 1)
    assert to == b"x\0"


def test_argv_is_a_list_that_stays_as_it_was(c):
    arguments = ["ab", "cd"]
    assert c.start(arguments) == "Xbcd"
    assert arguments[0].encode() == b"ab"


def test_a_run_that_comes_back_with_its_length_is_whole(c):
    assert c.blob() == (b"a\0b", 3)
    assert c.text_of() == ("a\0b", 3)
    assert c.numbers_of() == ([1, 2], 2)
    assert c.range_of() == (True, "a\0b")
    assert c.no_text() == (None, 9)
    assert c.typeface() == ("serif", 1000)


def test_an_override_fills_bytes_within_their_count(c):
    class Echo(c.Channel):
        def read(self, buffer):
            buffer[:] = self.data
            return 3

        def write(self, data, size, count):
            self.written = data, size, count

    echo = Echo()
    echo.data = b"abc"
    assert c.relay(echo) == "abc-"
    assert echo.written == (b"abc-", 2, 2)
    echo.data = b"abcdef"
    with pytest.raises(ValueError, match="put 6 bytes in a buffer of 3"):
        c.relay(echo)


def test_a_default_in_nested_braces(c):
    assert c.entries() == 1
    assert c.entries({}) == 0
