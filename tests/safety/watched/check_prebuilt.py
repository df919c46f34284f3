"""What Python sees when a library that it has no source of frees memory."""

import gc
import os
import signal

import numpy
import pytest
import watched

GONE = "is no longer valid"


@pytest.fixture(autouse=True)
def _each_item_dies_once():
    yield
    gc.collect()
    assert watched.Item.alive() == 0


@pytest.mark.parametrize("forget", ["forget", "forget_on_another_thread"])
def test_an_erased_node_raises_and_its_neighbour_works(forget):
    store = watched.Store()
    gone, kept = store.fetch(7), store.fetch(8)
    getattr(store, forget)(7)
    assert kept.value == 8
    with pytest.raises(ValueError, match=GONE):
        gone.value = 1


def test_a_new_object_at_the_same_address_gets_a_new_wrapper():
    store = watched.Store()
    gone = store.fetch(7)
    store.forget(7)
    assert store.fetch(9).value == 9
    with pytest.raises(ValueError, match=GONE):
        gone.value = 1


def test_a_call_keeps_the_memory_that_it_is_using():
    store = watched.Store()

    def erase_and_reuse():
        store.forget(7)
        store.fetch(8).pad[0] = 0

    assert store.fetch(7).after(erase_and_reuse) == 5


@pytest.mark.parametrize(("get", "free"), [("of_array", "delete_array"), ("aligned", "delete_aligned")])
def test_each_form_of_delete(get, free):
    blocks = watched.Blocks()
    gone = getattr(blocks, get)()
    getattr(blocks, free)()
    with pytest.raises(ValueError, match=GONE):
        gone.value = 1


@pytest.mark.parametrize(
    "free", [watched.Blocks.free_numbers, watched.Blocks.free_through_variable, lambda blocks: blocks.reallocate(999)]
)
def test_a_pointer_raises_and_its_array_lasts(free):
    blocks = watched.Blocks()
    pointer = blocks.numbers()
    pointer.limit = 4
    array = numpy.asarray(pointer)
    free(blocks)
    with pytest.raises(ValueError, match=GONE):
        pointer[0]
    assert array.tolist() == [7] * 4


def test_realloc_copies_a_block_that_an_array_holds():
    blocks = watched.Blocks()
    pointer = blocks.numbers()
    pointer.limit = 4
    array = numpy.asarray(pointer)
    array[3] = 9
    blocks.reallocate(999)
    assert blocks.numbers()[3] == 9


def test_children_that_python_made_are_deleted_once():
    group, held = watched.Group(), watched.Item(3)
    group.put(watched.Item(4))
    group.put(held)
    assert group.total() == 7
    del group
    with pytest.raises(ValueError, match=GONE):
        held.value = 1


def test_a_deleted_child_leaves_the_totals_at_once():
    group = watched.Group()
    before = watched.cxx.total_count()
    group.put(watched.Item(4))
    group.drop_children()
    assert watched.cxx.total_count() == before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_of_fork_goes_on_watching():
    store = watched.Store()
    held = [store.fetch(key) for key in range(2000)]
    store.churn(0 if "ASAN_OPTIONS" in os.environ else 2000)  # that allocator's own locks do not survive a fork
    for key in range(10):
        if not (child := os.fork()):
            signal.alarm(20)
            store.forget(key)
            try:
                held[key].value = 1
            except ValueError:
                os._exit(0)
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
