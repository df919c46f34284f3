"""Writes go through, and a reference stays right or raises."""

import gc
import random
import sys
import weakref

import pytest


def names(items):
    return "".join(each.name for each in items)


def test_rows_of_a_c_array_swap(zoo):
    shelf = zoo.Shelf()
    shelf.cells = [[1, 2, 3], [4, 5, 6]]
    shelf.cells[0], shelf.cells[1] = shelf.cells[1], shelf.cells[0]
    assert shelf.cells == [[4, 5, 6], [1, 2, 3]]


def test_writes_go_through(zoo, shelf, item):
    shelf.numbers.append(1)
    shelf.numbers += [2]
    shelf.grid = [[1], []]
    shelf.grid[1].append(5)
    shelf.grid[0] += [2]
    shelf.items[1].counts.append(4)
    shelf.by_name.setdefault("k", item("x")).at.x = 3
    shelf.corner[0], shelf.corner.second.y = 6, 7
    shelf.favourite = item("f")
    shelf.favourite.name = "g"
    shelf.cells[1][-1] = 8
    shelf.cells[0] = [1, 2, 3]
    shelf.pinned[1].name = "p"
    assert shelf.all() == [1, 2]
    assert shelf.grid == [[1, 2], [5]]
    assert shelf.items[1].counts == [2, 4]
    assert shelf.by_name["k"].at.x == 3
    assert shelf.corner == (6, zoo.Point(0, 7))
    assert shelf.favourite.name == "g"
    assert shelf.cells == [[1, 2, 3], [0, 0, 8]]
    assert shelf.pinned[1].name == "p"
    with pytest.raises(TypeError, match="must have 3 elements, not 2"):
        shelf.cells = [[0, 0, 0], [0, 0]]
    assert shelf.cells[0] == [1, 2, 3]


def test_a_read_only_owner_refuses_writes(zoo, shelf):
    frozen = zoo.Shelf.frozen(shelf)
    if frozen is shelf:
        frozen = zoo.ItemSpan(shelf.items)[0]
    for write in (lambda: frozen.counts.append(1), lambda: frozen.counts.clear(), lambda: zoo.grow(frozen.counts)):
        with pytest.raises(TypeError, match=r"read-only view|not zoo.IntVector"):
            write()
    assert frozen.counts == [1]


def test_references_follow_their_elements(shelf, item):
    second, place, counts = shelf.items[1], shelf.items[1].at, shelf.items[1].counts
    shelf.items.extend([item("z")] * 100)
    shelf.items.insert(0, item("y"))
    shelf.items.sort(key=lambda each: each.name, reverse=True)
    second.name, place.x = "B", 5
    counts.append(9)
    assert shelf.items[-2].name == "B"
    assert shelf.items[-2].at.x == 5
    assert shelf.items[-2].counts == [2, 9]


def test_a_reference_keeps_the_value_that_is_replaced_or_erased(shelf, item):
    first, second, third = shelf.items
    counts = first.counts
    shelf.items[0] = item("x")
    del shelf.items[1]
    shelf.items.clear()
    assert names([first, second, third]) == "abc"
    assert counts == [1]


def test_shuffling_with_every_reference_held(shelf, item):
    shelf.items = [item(chr(65 + n)) for n in range(50)]
    held, expected = list(shelf.items), [chr(65 + n) for n in range(50)]
    random.Random(1).shuffle(shelf.items)
    random.Random(1).shuffle(expected)
    assert names(shelf.items) == "".join(expected)
    assert names(held) == "".join(sorted(expected))


def test_a_change_from_cpp_makes_references_raise(shelf, item):
    shelf.by_name["old"], shelf.by_name["kept"], shelf.favourite = item("o"), item("k"), item("f")
    stale = [shelf.items[0], shelf.items[1].at, shelf.items[2].counts, shelf.by_name["old"], shelf.favourite]
    kept = shelf.by_name["kept"]
    shelf.restock()
    shelf.swap_entry("old", "new")
    shelf.favourite = None
    for reference in stale:
        with pytest.raises(ValueError, match="is no longer valid"):
            reference == reference  # noqa: B015
    assert kept.name == "k"
    assert shelf.items[0].name == "a"


def test_a_reference_keeps_its_owner_alive(zoo, item):
    shelf = zoo.Shelf()
    shelf.items.append(item("a", [1]))
    counts, cells, keys = shelf.items[0].counts, shelf.cells[1], iter(zoo.IntSet([1]))
    del shelf
    gc.collect()
    assert counts == [1]
    assert cells == [0, 0, 0]
    assert list(keys) == [1]


def test_closing_the_owner(zoo, shelf):
    items, first, walking = shelf.items, shelf.items[0], iter(shelf.items)
    zoo.cxx.close(shelf)
    for use in (items.__len__, lambda: first.name, walking.__next__):
        with pytest.raises(ValueError, match="is no longer valid"):
            use()


@pytest.mark.parametrize("change", [lambda c: c.insert(99, "x"), lambda c: (c.pop(0), c.insert(99, "x"))])
def test_resizing_a_map_ends_its_iterators(zoo, change):
    table = zoo.IntStringMap(dict.fromkeys(range(30), ""))
    for key in table:
        table[key] = "assigning is no resizing"
    walking = iter(table.items())
    next(walking)
    change(table)
    with pytest.raises(RuntimeError, match="changed size during iteration"):
        next(walking)


def test_a_sequence_may_change_while_it_is_iterated(zoo):
    vector, seen = zoo.IntVector([1, 2, 3]), []
    for number in vector:
        seen.append(number)
        vector.clear() if number == 2 else vector.extend(range(1000))
    assert seen == [1, 2]


def test_pointer_elements_are_kept_alive_and_let_go(zoo):
    gc.collect()
    before, shelf = zoo.Pet.alive, zoo.Shelf()
    twice = zoo.Pet(5)
    shelf.pets.extend([zoo.Pet(1), None, twice, twice])
    del twice
    for age in range(1000):
        shelf.pets[0] = zoo.Pet(age)
    shelf.pets.pop()
    assert shelf.total_age() == 1004
    assert zoo.Pet.alive - before == 2
    other = zoo.Shelf()
    other.pets = shelf.pets
    shelf.pets.clear()
    assert other.total_age() == 1004
    queue = zoo.PetDeque(other.pets)
    del other
    age = queue.pop().age
    assert age == 5
    assert zoo.Pet.alive - before == 1


def test_a_cycle_through_an_element_is_collected(zoo):
    class Housed(zoo.Pet):
        pass

    for store in (lambda s, pet: s.pets.append(pet), lambda s, pet: setattr(s, "pets", [pet])):
        pet = Housed()
        pet.home = zoo.Shelf()
        store(pet.home, pet)
        watch = weakref.ref(pet)
        del pet
        gc.collect()
        assert watch() is None


def test_views_of_text_keep_their_strings(shelf):
    label = "".join(["x"] * 100)
    before = sys.getrefcount(label)
    shelf.labels.append(label)
    assert sys.getrefcount(label) == before + 1
    shelf.labels[0] = "".join(["y"] * 100)
    assert sys.getrefcount(label) == before
    assert shelf.labels == ["y" * 100]


def test_loops_do_not_grow(zoo, shelf, item):
    def work():
        shelf.items.append(shelf.items[0])
        shelf.items[0], shelf.items[1] = shelf.items[1], shelf.items.pop()
        shelf.by_name["k"] = shelf.items[0]
        shelf.by_name["k"].counts.append(1)
        shelf.pets[:] = [zoo.Pet()]
        zoo.nested({"a": [1, None]}), zoo.either("a"), zoo.sum([1.0]), memoryview(shelf.numbers), repr(shelf.by_name)

    work()
    gc.collect()
    before = sys.getallocatedblocks()
    for _ in range(2000):
        work()
    gc.collect()
    assert sys.getallocatedblocks() - before < 200


def test_a_member_that_shifts_the_elements_makes_references_raise(zoo, item):
    items = zoo.ItemDeque([item("a"), item("b")])
    first = items[0]
    items.pop_front()
    items.push_front(item("c"))
    with pytest.raises(ValueError, match="is no longer valid"):
        first.name  # noqa: B018
