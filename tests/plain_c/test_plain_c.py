import array
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def m(build):
    return build(Path(__file__).with_name("plain_c.yaml"))


def test_a_handle_from_open_to_close(m):
    status, stack = m.stack_open()
    assert status == m.STACK_OK
    assert m.stacks_open == 1
    assert [m.stack_push(stack, new_=n) for n in range(m.STACK_LIMIT + 1)][-2:] == [m.STACK_OK, m.STACK_FULL]
    values, seen = array.array("i", [9] * 3), []
    m.stack_each(stack, seen.append)
    assert m.stack_copy(stack, values) == 3
    assert list(values) == [0, 1, 2]
    assert seen == [0, 1, 2, 3]
    m.stack_close(stack)
    assert m.stacks_open == 0
    with pytest.raises(ValueError, match="is no longer valid"):
        m.stack_push(stack, 1)


def test_names_and_constants(m):
    assert m.class_of(m.entry(class_=3, private_=True)) == 3
    assert m.stack_version == "1.0"
    assert not hasattr(m, "STACK_H")


def test_a_struct_of_the_c_library_comes_along(m):
    assert m.seconds(m.timeval(tv_sec=5)) == 5
    assert not hasattr(m, "gettimeofday")
