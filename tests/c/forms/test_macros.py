import re
from pathlib import Path

import pytest


def test_a_macro_that_wraps_a_call(m):
    options = m.zip_options()
    assert (m.zip_init(options, level=4), m.zip_level(options)) == (16, 4)
    assert "Gets ready." in m.zip_init.__doc__
    m.zip_init_twice(options, 3)
    assert options.level == 6
    assert (m.zip_reset(options), options.level) == (None, -1)
    assert (m.zip_length("abc"), m.zip_version(), m.zip_visit(lambda value: value * 2, m.ZIP_SMALL)) == (3, 3, 4)


def test_its_lengths_are_checked(m):
    assert (m.zip_sum(b"\1\2"), m.zip_sum(b"\1\2", 1)) == (103, 101)
    with pytest.raises(ValueError, match="the count is 3, but there are only 2"):
        m.zip_sum(b"\1\2", 3)


def test_a_macro_that_computes(m):
    assert (m.ZIP_ERROR(11), m.ZIP_TAG(1, 2), m.ZIP_ROUND_UP(9, 4)) == (-11, 513, 12)
    assert [repr(m.ZIP_MAX(*each)) for each in ((1, 2**40), (1, 2.5))] == [str(2**40), "2.5"]
    assert (m.ZIP_ABS(-2.5), m.ZIP_ROUND(2.6), m.ZIP_LOW(0x1234)) == (2.5, 3, 0x34)
    with pytest.raises(ZeroDivisionError, match="division by zero"):
        m.ZIP_ROUND_UP(9, 0)
    with pytest.raises(OverflowError, match="may not fit"):
        m.ZIP_ROUND_UP(-(2**63), -1)


def test_an_initializer_gives_a_new_object_each_time(m):
    options = m.ZIP_OPTIONS_INIT
    options.level = 9
    assert (options.level, m.ZIP_OPTIONS_INIT.level, m.ZIP_OPTIONS_DEFAULT.name) == (9, 5, "plain")
    assert [(each.num, each.den) for each in (m.ZIP_RATIO_INIT(3), m.ZIP_RATIO_ZERO, m.ZIP_HALF)] == [
        (3, 1),
        (0, 7),
        (1, 2),
    ]


def test_the_others_are_left_out(m):
    names = re.findall(r"#define (NO_\w+)", Path(__file__).with_name("macros.h").read_text())
    assert names and [name for name in (*names, "SHUFFLED_INIT", "NESTED_INIT") if hasattr(m, name)] == []


def test_a_macro_that_uses_a_field_takes_the_class_that_has_it(m):
    options = m.zip_options()
    assert (m.ZIP_IS_NAMED(options), m.ZIP_IS_NAMED(m.ZIP_OPTIONS_INIT)) == (False, True)
    assert (m.ZIP_SET_LEVEL(4, options), options.level) == (8, 8)


def test_another_name_for_a_function(m):
    assert m.zip_add(b"\1\2", 4) == 7


def test_the_definition_in_force_counts(m):
    assert (m.zip_start(m.zip_options()), m.ZIP_RATIO_WHOLE.num) == (16, 1)
