"""Function templates that no preset names."""

import gc
from array import array

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def test_template_arguments_that_all_have_defaults(m):
    assert (m.make_logger(), m.make_logger(level=1), m.power(2)) == (11, 2, 9)


@settings(derandomize=True, max_examples=50)
@given(st.one_of(*(st.tuples(each, each) for each in (st.integers(-(2**61), 2**61), st.floats(-1e9, 1e9), st.text()))))
def test_a_plain_parameter_keeps_the_type_and_value_that_python_passes(m, pair):
    result = m.add(*pair)
    assert result == pair[0] + pair[1]
    assert type(result) is type(pair[0])


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("add(1, 2.5)", 3.5),
        ("halve(7)", 3),
        ("halve(7.0)", 3.5),
        ("multiply(2, 1.5)", 3.0),
        ("multiply(2, 3)", 6),
        ("bump(1)", 2),
        ("twice('ab')", "abab"),
        ("total([1, 2])", 3),
        ("total([1, 2.5])", 3.5),
        ("total(['a', 'b'])", "ab"),
        ("largest([1.5, 2.5])", 2.5),
        ("first_of([4, 5])", 4),
        ("look_up({'a': 1.5}, 'a')", 1.5),
        ("or_else(None, 'x')", "x"),
        ("or_else(3)", 3),
        ("joined()", ""),
        ("joined(1, 'a')", "1;a;"),
        ("joined(1.5, 2.5, 3.5)", "1.5;2.5;3.5;"),
        ("joined(True, 1)", "true;1;"),
        ("lowest_bit(7)", 1),
        ("ordinal(Colour.green)", 1),
        ("option('text')", "described"),
        ("Titled('t', outputs=3, inputs=2).size", 6),
        ("sort_of(1) + sort_of(Square())", "valuearea"),
        ("declared_later(5)", 5),
        ("only_float(0.5)", 0.5),
        ("is_odd(3)", True),
        ("Scene.same('x')", "x"),
        ("Vec3([2, 0, 0]).scaled(1.5)", 3.0),
        ("text_of(12)", "12;"),
    ],
)
def test_deduction(m, call, expected):
    result = eval(call, vars(m))
    assert result == expected
    assert type(result) is type(expected)


@pytest.mark.parametrize(("argument", "expected"), [(1, "int"), (1.5, "float"), ("x", "other"), (True, "other")])
def test_a_specialization_or_a_plain_function_goes_first(m, argument, expected):
    assert m.kind(argument) == expected


def test_a_pointer_with_a_count_fills_a_buffer(m):
    m.set_all(values := array("d", [0, 0]), 2, 1.5)
    assert list(values) == [1.5, 1.5]


def test_no_reference_to_a_temporary_number_is_stored(m):
    with pytest.raises(TypeError, match="option"):
        m.option(5)


def test_overloaded_templates(m):
    assert (m.shape(1), m.shape(1, 2)) == ("one", "two")
    with pytest.raises(TypeError, match="shape"):
        m.shape(1, 2, 3)


def test_a_member_template_takes_numbers_and_text(m):
    scene = m.Scene()
    for message in ("at ", 3, " ", 0.5):
        scene.note(message)
    assert scene.notes() == "at 3 0.5"


def test_a_shared_pointer_is_deduced_for_the_class_of_its_argument(m):
    scene, circle = m.Scene(), m.Circle()
    assert scene.add("c", circle) is circle
    assert (scene.name_of(circle), scene.name_of(m.Square())) == ("circle", "shape")
    assert scene(2.5) == 2.5


def test_sharing_an_object_goes_before_a_reference_to_it(m):
    assert m.passed_as(m.Circle()) == "share"


def test_a_class_that_does_not_fit_is_refused(m):
    with pytest.raises(TypeError, match="Stone"):
        m.Scene().add("s", m.Stone())
    with pytest.raises(TypeError, match="Shape"):
        m.area_of(m.Shape())


def test_a_constraint_takes_the_classes_that_fit(m):
    assert (m.area_of(m.Circle()), m.area_of(m.Square())) == (3, 4)


def test_an_instantiation_keeps_what_it_stores(m):
    scene = m.Scene()
    scene.watch(m.Circle())
    gc.collect()
    assert scene.watched_name() == "shape"


def test_a_template_over_a_class_template_takes_its_bound_instantiations(m):
    vector = m.Vec3()
    m.fill(vector, 2)
    assert m.dot(vector, vector) == 12
    assert m.dot(m.Vec2([1, 2]), m.Vec2([3, 4])) == 11.0


@pytest.mark.parametrize("name", ["Dense", "LoggedLayer"])
def test_a_forwarding_constructor_has_the_parameters_of_its_target(m, name):
    made = [getattr(m, name)(3, 4), getattr(m, name)(3), getattr(m, name)(outputs=1, inputs=5)]
    assert [each.size() if name == "Dense" else each.size for each in made] == [12, 6, 5]


def test_a_forwarding_constructor_keeps_what_its_target_stores(m):
    before = m.cxx.total_count()
    dense = m.Dense("abc", m.Shape())
    assert m.cxx.total_count() == before + 2
    assert dense.shape_name() == "shape"


@pytest.mark.parametrize("name", ["zero", "print_to", "bytes_of", "from_range", "call", "not_deduced"])
def test_what_python_cannot_choose_safely_is_reported(m, reasons, name):
    assert not hasattr(m, name)
    assert reasons[f"lib::{name}"] == "template"


def test_a_template_with_an_instantiation_is_not_reported(reasons):
    assert [name for name in reasons if name.startswith(("lib::add", "lib::halve", "lib::Scene"))] == []


def test_a_named_instantiation_is_the_only_one_and_stays_in_its_namespace(m):
    assert m.nested.narrow(1) == 2
    with pytest.raises(TypeError, match="narrow"):
        m.nested.narrow("x")


def test_an_integer_past_long_is_not_rounded(m):
    with pytest.raises(OverflowError, match="too large for the overload that takes integers; pass a float"):
        m.twice(2**64 + 1)
    assert m.twice(float(2**64)) == 2.0**65


def test_nor_is_one_in_a_container_or_from_numpy(m):
    wide = 2**63 + 1
    for call, *arguments in (
        (m.total, [wide, -(2**63)]),
        (m.size_held, wide),
        (m.total, numpy.array([wide, 1], numpy.uint64)),
        (m.look_up, {"a": wide}, "a"),
        (m.add, numpy.uint64(wide), numpy.uint64(1)),
        (m.narrowly, 2**40 + 1),
    ):
        with pytest.raises(OverflowError):
            call(*arguments)
    assert (m.total([2**60, 1]), m.total(numpy.array([2**60, 1], numpy.uint64))) == (2**60 + 1, 2**60 + 1)
    assert (m.add(2**40, 0.5), m.narrowly(3)) == (2**40 + 0.5, 3)


def test_a_pack_of_three_keeps_its_integers(m):
    assert m.joined(1234567, 2, 2.5) == "1234567;2;2.5;"
