"""Eigen, with no preset line: arguments, results, views, containers, callbacks, sparse matrices and geometry."""

import array
import copy
import gc
import pickle
import re
import weakref
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

NUMBERED = [[0, 1, 2], [10, 11, 12]]


def numbered(order="C"):
    return np.array(NUMBERED, float, order=order)


def read_only(values):
    values.flags.writeable = False
    return values


def refusal(text):
    return pytest.raises(TypeError, match=re.escape(text))


class Tensor:
    """Has nothing but DLPack."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)


class OldTensor(Tensor):
    def __dlpack__(self):
        return self.values.__dlpack__()


class Table:
    def __array__(self, dtype=None, copy=None):
        return numbered()


@st.composite
def views(draw, dtype=np.float64):
    """A matrix with any strides, and the array that it is a part of."""
    shape = draw(arrays.array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=6))
    whole = np.arange(np.prod(shape)).astype(dtype).reshape(shape).copy(draw(st.sampled_from("CF")))
    part = whole[tuple(draw(st.slices(side)) for side in shape)]
    return part.T if draw(st.booleans()) else part, whole


# ---- Arguments ----


@pytest.mark.parametrize("function", ["same", "same_by_rows", "from_ref", "from_strided", "same_fixed"])
@pytest.mark.parametrize(
    "value",
    [
        numbered(),
        numbered("F"),
        read_only(numbered()),
        numbered().astype(np.int16),
        numbered().astype(">f8"),
        numbered().astype(np.float16),
        np.asmatrix(numbered()) if hasattr(np, "asmatrix") else numbered(),
        np.frombuffer(b"\0" + numbered().tobytes(), offset=1).reshape(2, 3),
        NUMBERED,
        [(0.0, True, 2), np.array([10, 11, 12])],
        memoryview(numbered()),
        Tensor(numbered()),
        OldTensor(numbered("F")),
        Table(),
    ],
    ids=lambda value: type(value).__name__,
)
def test_anything_like_an_array_is_read(linear, function, value):
    assert getattr(linear, function)(value).tolist() == NUMBERED


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([np.float64, np.uint8, np.float32]).flatmap(views))
def test_any_strides_are_read(linear, drawn):
    part, _ = drawn
    for function in linear.same, linear.same_by_rows, linear.from_ref, linear.from_strided:
        np.testing.assert_array_equal(function(part), part.astype(float), strict=True)


@settings(derandomize=True, deadline=None)
@given(views(), st.sampled_from(["scale", "scale_ref"]))
def test_any_strides_are_written_and_nothing_else(linear, drawn, function):
    part, whole = drawn
    before, expected = whole.copy(), 2 * part
    getattr(linear, function)(part, 2)
    np.testing.assert_array_equal(part, expected)
    part /= 2
    np.testing.assert_array_equal(whole, before)


def test_an_array_like_the_last_but_for_one_thing_is_not_taken_for_it(linear):
    frozen = np.ones((2, 2), order="F")
    frozen.flags.writeable = False
    for other in np.ones((2, 2), np.int64, order="F"), np.ones((2, 2), ">f8", order="F"), frozen:
        linear.scale_ref(np.ones((2, 2), order="F"), 2)
        with pytest.raises(TypeError, match="is written to"):
            linear.scale_ref(other, 2)
        linear.from_ref(np.zeros((2, 2), order="F"))
        assert linear.from_ref(other).tolist() == [[1, 1], [1, 1]]


def test_a_broadcast_array_is_read(linear):
    assert linear.from_strided(np.broadcast_to([1.0, 2.0], (2, 2))).tolist() == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("function", "value"),
    [
        ("address", numbered("F")),
        ("address", read_only(numbered("F"))),
        ("address_of_ref", np.zeros((5, 5), order="F")[1:3]),
        ("address_of_ref", np.zeros(4)),
        ("address_of_strided", np.zeros((6, 6))[::2, ::3]),
        ("address_of_map", numbered()),
    ],
)
def test_what_fits_is_not_copied(linear, function, value):
    assert getattr(linear, function)(value) == value.ctypes.data


def test_a_tensor_is_not_copied(linear):
    values = numbered("F")
    assert linear.address_of_ref(Tensor(values)) == values.ctypes.data


def test_memory_is_aligned_for_a_map_that_demands_it(linear):
    values = np.arange(12.0)
    assert [linear.from_aligned(values[start:]).tolist() for start in range(8)] == [
        values[start:].tolist() for start in range(8)
    ]


def test_vectors_have_one_axis(linear):
    assert linear.same_vector([[1], [2]]).tolist() == [1, 2]
    assert linear.same_row(array.array("d", [1, 2])).tolist() == [1, 2]
    assert linear.same([1, 2]).tolist() == [[1], [2]]
    assert linear.count_points([1, 2, 3]) == 1
    assert linear.same_vector([]).shape == (0,)
    assert linear.same_vector(range(3)).tolist() == [0, 1, 2]


def test_element_types(linear):
    assert linear.same_fixed(NUMBERED).dtype == np.float32
    assert linear.same_integers(np.array([[1, -2]])).dtype == np.int32
    assert linear.same_integers(np.zeros((0, 2), int)).shape == (0, 2)
    assert linear.conjugated([1, 2j]).tolist() == [1, -2j]
    assert linear.negated([True, False]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("function", "value", "message"),
    [
        ("same_fixed", np.zeros((3, 2)), "must have the shape (2, 3), not (3, 2)"),
        ("same_vector", np.zeros((2, 2)), "must have the shape (*,), not (2, 2)"),
        ("count_points", np.zeros((2, 2)), "must have the shape (*, 3), not (2, 2)"),
        ("same", np.zeros((2, 2, 2)), "must have the shape (*, *), not (2, 2, 2)"),
        ("weighted", [1, 2], "must have the shape (3,), not (2,)"),
        ("count_small", np.zeros(5), "has the shape (5,), which a Eigen::Matrix<double, -1, 1, 0, 4, 1> cannot have"),
        ("same_integers", [[1.5]], "must have elements of type int32, not float64"),
        ("same", [[1j]], "must have elements of type float64, not complex128"),
        ("same", [["a"]], "must have elements of type float64, not <U1"),
        ("same", [[1, 2], [3]], "cannot be read as an array"),
        ("same", "12", "not str"),
        ("same", None, "not None"),
        ("same", 1.0, "not float"),
        ("same", {0: 1}, "not dict"),
    ],
)
def test_what_does_not_fit_is_refused(linear, function, value, message):
    with refusal(message):
        getattr(linear, function)(value)


@pytest.mark.parametrize("value", [[[2**31]], np.array([[2**63]], np.uint64)])
def test_an_integer_is_never_cut_short(linear, value):
    with pytest.raises(OverflowError, match="out of range for int32"):
        linear.same_integers(value)


def test_a_list_that_holds_itself_is_refused(linear):
    endless = []
    endless.append(endless)
    with refusal("cannot be read as an array"):
        linear.same(endless)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.zeros(2, np.float32), "float"),
        (np.zeros(2), "double"),
        (np.zeros(3), "three"),
        (np.zeros((2, 2)), "matrix"),
        (np.zeros(2, np.int16), "int"),
        ([1, 2], "int"),
        ([1, 2.5], "double"),
        (1.5, "number"),
    ],
)
def test_the_closest_overload_wins(linear, value, expected):
    assert linear.kind(value) == expected


def test_defaults(linear):
    assert linear.weighted([1, 2, 3]) == 6
    assert linear.weighted([1, 2, 3], weights=(0, 0, 2)) == 6
    assert [linear.first_or_zero(), linear.first_or_zero(None), linear.first_or_zero([4])] == [0, 0, 4]


# ---- Mutable arguments ----


@pytest.mark.parametrize("function", ["scale", "scale_ref"])
@pytest.mark.parametrize("through", [lambda values: values, memoryview, Tensor, OldTensor])
def test_the_callers_array_changes(linear, function, through):
    values = numbered()
    assert getattr(linear, function)(through(values), 2) is None
    assert values.tolist() == (2 * numbered()).tolist()


def test_a_pointer_and_a_result(linear):
    values = np.array([3.0, 0, 4])
    linear.scale_pointed(values, 2)
    assert linear.normalize(values) == 10
    assert values.tolist() == [0.6, 0, 0.8]


@pytest.mark.parametrize("function", ["scale", "scale_ref"])
@pytest.mark.parametrize(
    ("value", "message"),
    [
        (NUMBERED, "must be a writable array, not a list"),
        (Table(), "must be a writable array, not a Table"),
        (read_only(numbered()), "must be a writable array, not a read-only numpy.ndarray"),
        (numbered().astype(np.float32), "is written to, so it must have aligned elements of type float64, not float32"),
    ],
)
def test_a_write_that_would_be_lost_is_refused(linear, function, value, message):
    with refusal(message):
        getattr(linear, function)(value, 2)


def test_writes_before_an_exception_arrive(linear):
    values = numbered()
    with pytest.raises(RuntimeError, match="late"):
        linear.fill_then_throw(values)
    assert (values == 7).all()


def test_one_array_for_two_parameters_gets_both_writes(linear):
    values = np.zeros((2, 2))
    linear.set_corners(values, values)
    assert values.tolist() == [[1, 0], [0, 2]]


def test_two_copies_that_change_one_element_raise(linear):
    values = np.zeros((2, 3))
    with pytest.raises(ValueError, match="pass arrays that do not overlap"):
        linear.raise_twice(values[:, :2], values[:, 1:])


def test_a_resized_argument_raises_and_an_omitted_one_is_returned(linear):
    with pytest.raises(ValueError, match=r"of shape \(2, 3\) and type float64 into one of shape \(2, 2\)"):
        linear.eye(2, numbered())
    assert linear.eye(2).tolist() == [[1, 0], [0, 1]]


def test_an_output_comes_after_the_required_arguments(linear):
    size, made = linear.eye_first(1, value=3)
    assert (size, made.tolist()) == (1, [[3]])
    assert linear.eye_first(1, None, 4)[1].tolist() == [[4]]
    assert linear.eye_first(1, out=made)[1] is made
    assert made.tolist() == [[1]]


def test_a_result_that_is_the_argument_is_the_callers_array(linear):
    values = numbered()
    assert linear.doubled(values) is values
    assert values[1, 2] == 24


def test_a_part_of_an_arguments_copy_takes_no_writes(linear):
    row = linear.top_row(numbered())
    assert row.tolist() == NUMBERED[0]
    assert not row.flags.writeable


def test_a_view_of_an_argument_keeps_it(linear):
    values = np.arange(4.0)
    start, alive = linear.head(values, 2), weakref.ref(values)
    start[0] = 9
    assert values[0] == 9
    del values
    assert alive() is not None
    del start
    assert alive() is None


@pytest.mark.parametrize("larger", [NUMBERED, numbered(), numbered("F")])
def test_a_reference_to_a_converted_argument_lasts(linear, larger):
    found = linear.larger([[1]], larger)
    linear.larger([[5, 5, 5], [5, 5, 5]], [[6, 6, 6], [6, 6, 6]])
    assert found.tolist() == NUMBERED


# ---- Stored arguments ----


@pytest.mark.parametrize("order", "CF")
def test_a_stored_reference_is_kept(linear, order):
    reader = linear.Reader(np.ones((30, 30), order=order))
    litter = [np.full((30, 30), 7.0) for _ in range(9)]
    assert (reader.total(), len(litter)) == (900, 9)


def test_a_stored_view_is_written_later(linear):
    values = numbered("F")
    writer = linear.Writer(values)
    writer.fill(3)
    assert (values == 3).all()
    writer.target = NUMBERED
    assert values.tolist() == NUMBERED
    with pytest.raises(ValueError, match=r"a view of shape \(2, 3\) cannot be given the shape \(1, 1\)"):
        writer.target = [[1]]


def test_a_copy_is_refused_for_what_is_written_later(linear):
    with refusal("so a copy will not do: pass an array with the C++ type's own order"):
        linear.Writer(numbered())
    with refusal("so a copy will not do: name its type under `instantiate`"):
        linear.LateWriter().aim(numbered("F"))


def test_a_view_outlasts_the_link_to_its_array(linear):
    window = linear.Window()
    window.show(np.full(100, 1.0))
    shown = window.shown()
    for value in range(2, 5):
        window.show(np.full(100, float(value)))
    assert shown.sum() == 100


@pytest.mark.parametrize(
    ("method", "shape"), [("add", 2), ("add_ref", 2), ("read", 2), ("exchange", (2, 2)), ("solve", (2, 2))]
)
def test_what_is_not_stored_is_not_kept(linear, method, shape):
    accumulator, values = linear.Accumulator(), np.ones(shape, order="F")
    alive = weakref.ref(values)
    getattr(accumulator, method)(values)
    del values
    assert alive() is None


def test_a_solver_keeps_the_matrix_that_it_refers_to(linear):
    solver = linear.Solver()
    solver.prepare(2 * sparse.eye(40))
    linear.Solver().prepare(4 * sparse.eye(40))
    assert solver.solve(np.ones(40)) == pytest.approx(np.full(40, 0.5))


# ---- Results and views ----


def test_a_large_result_is_not_copied(linear):
    assert linear.large().ctypes.data == linear.latest_address


def test_results_can_be_written_to(linear):
    assert linear.cross([1, 0, 0], [0, 1, 0]).flags.writeable
    assert linear.numbered(20, 20).flags.writeable
    assert linear.boxed()[19, 1] == 191


def test_expressions_are_evaluated(linear):
    assert linear.sum(NUMBERED, NUMBERED).tolist() == (2 * numbered()).tolist()
    assert linear.product(NUMBERED, [1, 1, 1]).tolist() == [3, 33]
    assert linear.corner_of_sum(NUMBERED).tolist() == [[0, 2]]
    assert linear.diagonal([1, 2, 3]).tolist() == np.diag([1, 2, 3]).tolist()


def test_fields_and_references_are_live(linear):
    body = linear.Body()
    position, seen = body.position, body.where()
    position[0] = 1
    body.step([1, 2, 3])
    body.position += 1
    assert position.tolist() == seen.tolist() == [3, 3, 4]
    body.all_points()[0, 0] = body.column(1)[1] = -1
    assert body.points.tolist() == [[-1, 1, 2], [10, -1, 12]]
    assert body.row(1).tolist() == [10, -1, 12]


@pytest.mark.parametrize("get", [lambda b: b.where(), lambda b: b.origin, lambda b: b.row(0), lambda b: b.flat()])
def test_a_const_view_stays_read_only(linear, get):
    view = get(linear.Body())
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 1
    with pytest.raises(ValueError, match="WRITEABLE"):
        view.flags.writeable = True


def test_assignment_keeps_views_of_the_same_shape_live(linear):
    body = linear.Body()
    points = body.points
    body.points = points[::-1]
    assert points.tolist() == NUMBERED[::-1]
    body.points = points.T
    assert body.points.shape == (3, 2)
    with refusal("position must have the shape (3,), not (2,)"):
        body.position = [1, 2]


@pytest.mark.parametrize("get", [lambda b: b.position, lambda b: b.points[1], lambda b: b.column(0)])
def test_a_view_keeps_its_owner(linear, get):
    gc.collect()
    before, view = linear.bodies, get(linear.Body())
    assert linear.bodies == before + 1
    del view
    assert linear.bodies == before


def test_a_view_keeps_its_values_when_cpp_frees_them(linear):
    body = linear.Body()
    body.spare, body.path = [1, 2], [[1, 2, 3]]
    body.shared[0, 0] = 5
    seen = [body.points, body.shared, body.spare, body.path[0]]
    body.grow(50), body.forget()
    litter = [linear.same(np.full((2, size), 7.0)) for size in (1, 2, 3) * 9]
    assert [view.tolist() for view in seen] == [NUMBERED, [[5, 1], [10, 11]], [1, 2], [1, 2, 3]], litter


def test_closing_waits_for_a_view(linear):
    body = linear.Body()
    points = body.points
    linear.cxx.close(body)
    assert points.tolist() == NUMBERED


def test_a_struct_of_arrays_is_plain_data(linear):
    plain = linear.Plain(at=[1, 2, 3], weights=NUMBERED)
    for twin in pickle.loads(pickle.dumps(plain)), copy.deepcopy(plain):
        twin.weights[0, 0] += 1
        assert (twin.at.tolist(), twin.weights[0].tolist()) == ([1, 2, 3], [1, 1, 2])
    assert plain.weights.tolist() == NUMBERED
    assert repr(plain).startswith("Plain(at=array([1., 2., 3.]), weights=array(")


# ---- Containers and callbacks ----


def test_containers(linear):
    assert linear.centroid([[0, 0, 0], np.full(3, 2)]).tolist() == [1, 1, 1]
    assert linear.centroid(numbered()).tolist() == [5, 6, 7]
    assert linear.named()["a"].tolist() == [[0, 1]]
    assert linear.both(None)[1] is None
    assert linear.both((1, 2, 3))[1].tolist() == [1, 2, 3]
    with refusal("[1] must have the shape (3,), not (2,)"):
        linear.centroid([[0, 0, 0], [1, 2]])


def test_views_in_a_list_are_written(linear):
    values = numbered()
    linear.zero_all([values[1]])
    assert values.tolist() == [[0, 1, 2], [0, 0, 0]]


def test_an_element_of_a_field_is_live(linear):
    body = linear.Body()
    body.path.append([1, 2, 3])
    body.path[0][1] = 9
    assert np.array(body.path).tolist() == [[1, 9, 3]]


@pytest.mark.parametrize("field", ["path", "rows"])
def test_a_view_of_an_element_follows_it(linear, field):
    all_ = getattr(linear.Body(), field)
    all_.extend([[1, 1, 1], [2, 2, 2]])
    first, second = all_
    for _ in range(40):
        all_.insert(0, [0, 0, 0])
    all_.append(first)
    del all_[:40]
    all_.reverse()
    first[0], second[0] = 5, 6
    assert all_ == [[1, 1, 1], [6, 2, 2], [5, 1, 1]]
    all_[0], all_[1] = all_[1], all_[0]
    assert all_ == [[6, 2, 2], [1, 1, 1], [5, 1, 1]]
    all_.clear()
    all_.extend([[9, 9, 9]] * 3)
    assert (first.tolist(), second.tolist()) == ([5, 1, 1], [6, 2, 2])


@pytest.mark.parametrize("derive", [lambda view: view[1:], memoryview])
def test_a_view_of_such_a_view_cannot_follow(linear, derive):
    path = linear.Body().path
    path.append([1, 2, 3])
    part = derive(path[0])
    with pytest.raises(BufferError, match="cannot be resized while a buffer or a view of it exists"):
        path.append([4, 5, 6])
    del part
    path.append([4, 5, 6])


def test_containers_compare_arrays_as_wholes(linear):
    body = linear.Body()
    body.path, body.marks = [[1, 2, 3], [4, 5, 6]], {1: [7, 8]}
    assert np.array([4, 5, 6]) in body.path and (1, 2, 3) in body.path
    assert [1, 2, 4] not in body.path and [1, 2] not in body.path and "text" not in body.path
    assert body.path == body.path == [np.array([1, 2, 3]), (4, 5, 6)] and body.path != [[1, 2, 3], [4, 5, 7]]
    assert (body.path.index(np.array([4, 5, 6])), body.path.count([1, 2, 3])) == (1, 1)
    body.path.remove([1, 2, 3])
    assert body.path == [[4, 5, 6]] and body.marks == {1: np.array([7, 8])}


def test_rotations_and_transforms_pickle(linear):
    placed = linear.Placed(rotation=linear.Quaterniond(0, 1, 0, 0))
    placed.pose.translate([1, 2, 3])
    twin, rotation = pickle.loads(pickle.dumps((placed, linear.Quaterniond(4, 1, 2, 3))))
    assert (twin.rotation.x(), twin.pose.translation().tolist()) == (1, [1, 2, 3])
    assert rotation.coeffs().tolist() == [1, 2, 3, 4]


def test_a_popped_element_is_a_copy(linear):
    body = linear.Body()
    body.path.extend([[1, 2, 3], [4, 5, 6]])
    body.marks[1] = [7, 8]
    first, mark = body.path.pop(0), body.marks.pop(1)
    body.path.append(first)
    assert np.array(body.path).tolist() == [[4, 5, 6], [1, 2, 3]]
    assert mark.tolist() == [7, 8]


def test_a_wrong_shape_is_named_inside_other_types(linear):
    with refusal("argument 1 ('points')[0] must have the shape (3,), not (2,)"):
        linear.centroid(np.zeros((4, 2)))
    with refusal("argument 1 ('v') must have the shape (3,), not (2,)"):
        linear.both([1, 2])


@pytest.mark.parametrize("function", ["normalize", "fill_then_throw", "set_corners"])
def test_an_array_that_the_body_expects_cannot_be_left_out(linear, function):
    with pytest.raises(TypeError, match="missing argument 1"):
        getattr(linear, function)()


def test_a_class_derived_from_a_matrix_stands_for_it(linear):
    corner = linear.Corner(1, 2, 3)
    corner[0] = 5
    linear.scale_pointed(corner, 2)
    assert (list(corner), len(corner), corner.id) == ([10, 4, 6], 3, 7)
    assert linear.same_vector(corner).tolist() == [10, 4, 6]
    assert np.shares_memory(np.asarray(corner), corner.as_array())
    assert not np.shares_memory(np.array(corner), corner.as_array())
    assert repr(corner) == "Corner([10.  4.  6.], id=7)"
    with pytest.raises(ValueError, match="read-only"):
        linear.fixed_corner[0] = 1


def test_decompositions_are_classes(linear):
    factors = linear.Factors()
    assert factors.cholesky.solve([4, 8]).tolist() == [1, 2]
    assert factors.lu.compute([[0, 1], [2, 0]]).determinant() == -2
    assert factors.order.indices().tolist() == [2, 0, 1]


def test_a_transform_stands_for_its_matrix(linear):
    matrix = np.eye(4)
    matrix[2, 3] = 5
    assert linear.height(matrix) == 5
    assert np.array(linear.Isometry3d(matrix) * linear.Quaterniond.Identity()).tolist() == matrix.tolist()


def test_a_transform_is_never_multiplied_element_by_element(linear):
    shift = linear.Isometry3d.Identity()
    shift.translation()[:] = 1, 2, 3
    assert (shift * np.ones(4)).tolist() == [2, 3, 4, 1]
    assert (shift * np.zeros((3, 2))).tolist() == [[1, 1], [2, 2], [3, 3]]
    with pytest.raises(TypeError, match="unsupported operand"):
        np.eye(4) * shift


def test_a_callback_reads_and_returns_arrays(linear):
    seen = []
    assert linear.mapped(lambda x: seen.append(x) or 2 * x).tolist() == [2, 4, 6]
    linear.mapped(lambda x: -x)
    assert seen[0].tolist() == [1, 2, 3]
    assert not seen[0].flags.writeable
    with refusal("the result of the callback() must have the shape (*,), not (2, 3)"):
        linear.mapped(lambda x: NUMBERED)


def test_a_callback_writes_in_place_or_returns_another_shape(linear):
    assert linear.edited(lambda m: m[0].fill(5)).tolist() == [[5, 5], [10, 11]]
    assert linear.edited_row(lambda row: row.fill(5)).tolist() == [[0, 1], [5, 5]]
    assert linear.edited(lambda m: NUMBERED).tolist() == NUMBERED


def test_an_override(linear):
    class Square(linear.Objective):
        def value(self, x, gradient):
            gradient[:] = 2 * x
            return x @ x

    assert Square().descend([1, 2]).tolist() == [-1, -2]


# ---- Tensors, sparse matrices and geometry ----


def test_tensors(linear):
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    np.testing.assert_array_equal(linear.same_tensor(values), values, strict=True)
    assert linear.tensor_at(values, 1, 2, 0) == linear.tensor_at(values.copy("F"), 1, 2, 0) == 20
    assert linear.same_fixed_tensor(numbered()[:, None]).tolist() == [[row] for row in NUMBERED]
    counts = np.zeros((2, 2), np.int32)
    linear.bump(counts)
    assert counts.tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize("kind", [sparse.csc_matrix, sparse.csr_array, sparse.coo_array, sparse.lil_matrix])
def test_sparse_matrices_are_scipys(linear, kind):
    result = linear.sparse_transposed(kind(np.array(NUMBERED)))
    assert (result.format, result.toarray().T.tolist()) == ("csc", NUMBERED)
    assert linear.sparse_by_rows(kind(np.array(NUMBERED))).format == "csr"
    assert linear.sparse_transposed(kind((2, 3))).shape == (3, 2)


def test_a_sparse_matrix_is_checked_and_left_as_it_is(linear):
    repeated = sparse.csc_matrix(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), (2, 1))
    assert linear.sparse_transposed(repeated).toarray().tolist() == [[2, 5]]
    assert repeated.nnz == 3
    repeated.indices[0] = 99
    with pytest.raises(ValueError, match="must be < 2"):
        linear.sparse_transposed(repeated)
    with refusal("not numpy.ndarray"):
        linear.sparse_transposed(numbered())


@pytest.mark.parametrize("kind", [sparse.csc_matrix, sparse.csr_array])
def test_a_mutable_sparse_matrix_changes(linear, kind):
    matrix = kind(np.eye(2))
    linear.add_corner(matrix)
    assert matrix.toarray().tolist() == [[1, 5], [0, 1]]


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("place", [(1, 0), (0, 1)])
def test_a_sparse_field_refuses_writes_and_takes_a_new_value(linear, place):
    body = linear.Body()
    with pytest.raises(ValueError, match="read-only"):
        body.stiffness[place] = 1
    body.stiffness = body.stiffness * 2
    assert body.stiffness.toarray().tolist() == [[0, 0], [6, 0]]
    body.stiffness = type(body.stiffness)((2, 2))
    with pytest.raises(ValueError, match="read-only"):
        body.stiffness[place] = 1


def test_quaternions(linear):
    quarter = linear.Quaterniond(linear.AngleAxisd(np.pi / 2, [0, 0, 1]))
    assert linear.rotated(quarter, [1, 0, 0]) == pytest.approx([0, 1, 0])
    assert (quarter * quarter) * [1, 0, 0] == pytest.approx([-1, 0, 0])
    assert linear.Quaterniond(quarter.toRotationMatrix()).isApprox(quarter)
    assert linear.Quaterniond(w=1, x=0, y=0, z=0).coeffs().tolist() == [0, 0, 0, 1]
    assert linear.Quaterniond.Identity().slerp(1, quarter).angularDistance(quarter) == pytest.approx(0)


def test_transforms(linear):
    body = linear.Body()
    assert type(body.pose) is linear.Isometry3d
    body.pose.translation()[:] = 1, 2, 3
    body.pose.rotate(linear.AngleAxisd(np.pi, [0, 0, 1]))
    assert body.pose * [1, 0, 0] == pytest.approx([0, 2, 3])
    assert (body.pose.inverse() * body.pose).matrix() == pytest.approx(np.eye(4))
    assert linear.Isometry3d(body.pose.matrix()).isApprox(body.pose)
    assert type(linear.shift(2)) is linear.Affine2f
    assert (linear.shift(2) * [1, 1]).tolist() == [3, 1]


def test_stubs_have_the_element_type(build):
    stubs = (build.sources(Path(__file__).with_name("eigen.yaml")) / "__init__.pyi").read_text()
    assert "def same_fixed(m: numpy.typing.ArrayLike) -> numpy.typing.NDArray[numpy.float32]" in stubs
    assert "def scale(m: numpy.typing.NDArray[numpy.float64], by: float) -> None" in stubs
