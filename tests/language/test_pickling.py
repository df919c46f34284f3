"""What a process pool sends and receives."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest


@pytest.fixture
def saving(m):
    return m.saving


@pytest.fixture(params=[2, pickle.HIGHEST_PROTOCOL])
def again(request):
    return lambda value: pickle.loads(pickle.dumps(value, request.param))


def raised_by(kind, function, *arguments):
    with pytest.raises(kind) as caught:
        function(*arguments)
    return caught.value


def test_functions_and_methods(saving, again):
    assert again(saving.row_of) is saving.row_of
    assert again(saving.Grid.area) is saving.Grid.area
    assert saving.Grid.area.__qualname__ == "Grid.area"
    assert again(saving.Grid.size)(5) == 5
    assert again(saving.Grid.columns)(saving.Grid()) == 4
    assert again(saving.Grid().columns)() == 4
    assert again(saving.BadRow.limit)() == 9


def test_nested_types_and_live_containers(saving, again):
    Grid = saving.Grid
    assert again(Grid.Edge.wrap) is Grid.Edge.wrap
    assert again(Grid.Edge.wrap | Grid.Edge.open) == 3
    cell = Grid.Cell(row=1, edge=Grid.Edge.wrap, marks=[5], counts={"a": 2})
    assert repr(again(cell)) == repr(cell)
    assert again(cell.marks) == [5]
    assert again(cell.counts) == {"a": 2}


def test_array_fields(saving, again):
    arrays = saving.Arrays()
    arrays.square[1][0] = 9
    arrays.cells[1].marks.append(5)
    arrays.words[0] = "changed"
    assert repr(again(arrays)) == repr(arrays)
    assert again(arrays.numbers) == [1, 2, 3]
    assert again(arrays.square) == [[1, 2], [9, 4]]
    assert copy.copy(arrays.words) == ["changed", "b"]
    assert copy.deepcopy(arrays.cells)[1].marks == [5]


def test_an_exception_keeps_its_message_and_fields(saving, again):
    error = raised_by(saving.BadRow, saving.fail_row, -2)
    error.note = "from Python"
    twin = again(again(error))
    assert type(twin) is saving.BadRow
    assert str(twin) == "negative"
    assert twin.row == -2
    assert twin.tried == [1, 2]
    assert twin.note == "from Python"
    twin.row = 4
    assert twin.row == 4
    with pytest.raises(AttributeError, match="holds no C\\+\\+ object, so it has no 'secret'"):
        _ = twin.secret


def test_an_exception_keeps_the_fields_of_its_bases(saving, again):
    twin = again(raised_by(saving.WorseRow, saving.fail_worse))
    assert twin.file == "rows.csv"
    assert twin.row == -7


def test_an_exception_made_in_python_keeps_its_message(saving, again):
    assert str(again(saving.BadRow(1, "mine"))) == "mine"


def test_an_exception_of_plain_data_keeps_its_object(saving, again):
    assert again(raised_by(saving.Status, saving.fail_status, 4)).doubled() == 8


def test_an_enum_without_enumerators(saving, again):
    assert saving.next_id(saving.Id(5)) is saving.Id(6)
    assert again(saving.Id(7)) is saving.Id(7)
    assert copy.deepcopy(saving.Id(7)) is saving.Id(7)
    assert list(saving.Id) == []
    for wrong in (1 << 16, -1, "5"):
        with pytest.raises(ValueError, match="is not a valid Id"):
            saving.Id(wrong)


def test_a_process_pool(saving):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(saving.row_of, saving.Grid.Cell(row=4)).result() == 4
        assert pool.submit(saving.Grid.area, 3).result() == 9
        assert pool.submit(saving.fail_row, -2).exception().row == -2
