import gc
from array import array

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CONVERSIONS = st.one_of(
    st.tuples(st.sampled_from(["%d", "%+5i", "%ld"]), st.integers(-(2**31), 2**31 - 1)),
    st.tuples(st.sampled_from(["%lx", "%lu"]), st.integers(0, 2**64 - 1)),
    st.tuples(st.sampled_from(["%g", "%8.2e"]), st.floats(allow_nan=False)),
    st.tuples(st.just("%s"), st.text("abé%", max_size=5)),
)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(CONVERSIONS, max_size=32) | st.lists(st.tuples(st.just("%g"), st.floats(0, 9)), min_size=9, max_size=32)
)
def test_a_format_prints_as_pythons_does(m, conversions):
    text, values = "|".join(each for each, _ in conversions), tuple(value for _, value in conversions)
    assert m.compose(text, *values) == text % values
    assert m.compose_after(0.5, 1, 2, 3, 4, 5, 6, text, *values) == text % values
    assert m.compose_list(0.5, text, *values) == text % values


def test_conversions_that_pythons_formats_lack(m):
    assert m.compose("%*.*s|%c|%p|%%|%f|%zu", 4, 2, b"abc", "x", None, 1, 2**40) == f"  ab|x|(nil)|%|1.000000|{2**40}"


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("%s", 1), TypeError, "the argument for `%s`"),
        (("%s", None), TypeError, "the argument for `%s`"),
        (("%d", 1.5), TypeError, "the argument for `%d`"),
        (("%d", 2**31), OverflowError, "the argument for `%d`"),
        (("%d %s", 1), TypeError, "the format has no argument for `%s`"),
        (("%d", 1, 2), TypeError, "the format uses 1 of its 2 arguments"),
        (("plain", 1), TypeError, "the format uses 0 of its 1 arguments"),
        (("%d" * 33, *range(33)), TypeError, "at most 32 arguments"),
        *(((text, 1), ValueError, "is not supported") for text in ("%n", "%1$d", "%Lf", "%ls", "%q", "100%")),
    ],
)
def test_arguments_that_do_not_fit_the_format(m, arguments, error, message):
    with pytest.raises(error, match=message):
        m.compose(*arguments)


def test_a_library_may_have_conversions_of_its_own(m):
    assert (m.quote_printf("%q", "a"), m.quote_printf("%q", None)) == ("'a'", "'nothing'")
    with pytest.raises(TypeError, match="the argument for `%q`"):
        m.quote_printf("%q", 1)
    with pytest.raises(TypeError, match="no argument for `%m`"):
        m.quote_printf("%m")


def test_after_a_class_by_value_only_the_registers_take_floats(m):
    assert m.compose_for(m.pair(), "%g %d %d %d %d %d %g", 1, *range(5), 2) == "1 0 1 2 3 4 2"
    with pytest.raises(TypeError, match="at most 4 floats"):
        m.compose_for(m.pair(), "%g" * 5, *range(5))


def test_methods_buffers_and_function_pointers(m):
    log, buffer = m.Log(), bytearray(6)
    log.add("%s=%d", "a", 1)
    assert log.text == "a=1"
    assert (m.compose_snprintf(buffer, "%d", 12), m.compose_snprintf(buffer, 2, "%d", 34), buffer[:2]) == (2, 2, b"3\0")
    assert m.composer()("%d!", 5) == "5!"


def test_without_a_format_each_goes_by_its_python_type(m):
    assert m.total("idpi", 1, 0.5, m.pair(0, 3), True) == 17
    assert (m.count_words(0, "a", b"b", None), m.count_words(0, "a")) == (2, 1)
    first, second = array("i", [0]), array("i", [0])
    m.fill(2, first, second)
    assert (first[0], second[0]) == (2, 1)
    with pytest.raises(TypeError, match="not list; for others, give the rule `variadic`"):
        m.fill(1, [0])


def test_a_va_list_takes_the_values(m):
    assert (m.count_listed(0, "a", "b"), m.pair_listed(1, 2.0).y, m.Lister().compose("%s", "a")) == (2, 2, "a")
    with pytest.raises(TypeError, match="the argument for `%s`"):
        m.compose_list(0, "%s", 1)


def test_arguments_that_fit_the_evidence(m):
    out = array("i", [0])
    assert (m.mean(2, 1, 2.0), m.letter_at(0, "ab", 1), m.tune(2, "a"), m.tune(3, 7, out), out[0]) == (
        1.5,
        98,
        97,
        7,
        7,
    )
    assert (m.tune(4), m.tune(5, "a", "b"), m.set_properties("a", 1), m.values_unpack(1, out)) == (0, 2, 1, 1)
    assert m.dial_set(m.DIAL_LEVEL, 5) and m.dial_set(m.DIAL_NAME, "a") and m.dial_set(m.DIAL_PAIRS, m.pair())
    assert (
        m.dial_set(m.DIAL_NAME, None) and m.dial_set(m.DIAL_NAME, 0) and m.dial_set(m.DIAL_PAIRS, out.buffer_info()[0])
    )
    assert m.dial_set(m.DIAL_OTHER, "a") and m.dial_get(m.DIAL_LEVEL, out) and m.dial_config(2, 1, out)
    assert m.ruled_option(1, 5) and m.ruled_option(2, "a") and m.ruled_option(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("mean(1, 'a')", "the body, argument 1 of `...` must be a float, not str; the rule `variadic`"),
        ("letter_at(0, 1, 'a')", "argument 1 .* must be text, or a bound object or a buffer, not int"),
        ("letter_at(0, 'a', 0.5)", "argument 2 .* must be an int, not float"),
        ("tune(1, 5)", "must be text"),
        ("tune(1)", "not missing"),
        ("tune(3, 5, b'abcd')", "argument 2 .* must be a bound object or a buffer, not bytes"),
        ("count_words(0, 'a', 5)", "the `sentinel` attribute, argument 2"),
        ("values_unpack(1, 5)", "the function's name, argument 1"),
        ("dial_set(DIAL_NAME, 5)", "the option's definition, argument 1 .* must be text"),
        ("dial_set(DIAL_LEVEL, 'a')", "must be an int, not str"),
        ("dial_set(DIAL_PAIRS, 'a')", "must be a bound object or a buffer, not str"),
        ("dial_set(DIAL_NOTIFY, bytearray(8))", "must be a function pointer, not bytearray"),
        ("dial_set(DIAL_LIMIT, 1, 1)", "argument 2"),
        ("dial_get(DIAL_LEVEL, 5)", "must be a bound object or a buffer, not int"),
        ("dial_config(DIAL_CONFIG_NAME, 5)", "must be text"),
        ("dial_config(DIAL_CONFIG_LIMIT, 1, 1)", "argument 2"),
        ("total('s', 5)", "each `s` of the format needs text"),
        ("total('is', 'a', 5)", "the format, argument 1"),
        ("total('f', 5)", "must be a float"),
    ],
)
def test_arguments_that_do_not(m, call, message):
    with pytest.raises(TypeError, match=message):
        eval(call, {name: getattr(m, name) for name in dir(m)})


def test_a_rule_with_conditions_refuses_all_else(m):
    with pytest.raises(ValueError, match="option == 1"):
        m.ruled_option(2, 5)
    with pytest.raises(TypeError, match="ruled_option"):
        m.ruled_option(1, 0.5)


def test_a_rule_gives_types(m):
    assert m.combine_with(6, lambda left, right: left * right, 7) == 42
    assert m.write_through(0, lambda items, size, count: items == b"abc") == 1


def test_the_handle_keeps_what_it_is_given(m):
    journal = m.journal_new()
    m.journal_set_option(journal, 1, "".join(["a"] * 600))
    gc.collect()
    others = ["b" * size for size in range(590, 610)]
    assert (m.journal_option(journal), len(others)) == ("a" * 600, 20)


def test_scanf_is_left_out(m):
    assert not hasattr(m, "read_scanf")
