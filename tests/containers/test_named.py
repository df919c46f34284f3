"""The three faces of a named container: its C++ members, Python's protocol and JavaCPP's accessors."""

import collections.abc as abc
import copy
import pickle

import pytest


def test_abstract_classes(zoo):
    assert isinstance(zoo.IntVector(), abc.MutableSequence) and isinstance(zoo.Shelf().grid, abc.MutableSequence)
    assert isinstance(zoo.IntStringMap(), abc.MutableMapping) and isinstance(zoo.IntSet(), abc.MutableSet)
    for fixed in (zoo.IntArray(), zoo.IntSpan(), zoo.Entry()):
        assert isinstance(fixed, abc.Sequence) and not isinstance(fixed, abc.MutableSequence)
    assert isinstance(zoo.IntMultimap(), abc.Collection)
    assert not any(isinstance(each, abc.Hashable) for each in (zoo.IntVector(), zoo.IntSet(), zoo.IntStringMap()))


def test_a_named_string_is_str(zoo):
    assert zoo.Text is zoo.TextView is str


def test_an_alias_gives_a_class_and_leaves_results_as_lists(zoo):
    result = zoo.floats(zoo.Floats([1, 2]))
    assert type(result) is list and result == [1, 2]


def test_constructors(zoo):
    assert [zoo.IntVector(3), zoo.IntVector(2, 7), zoo.IntVector(1, 2, 3)] == [[0, 0, 0], [7, 7], [1, 2, 3]]
    assert [zoo.DoubleVector(2), zoo.DoubleVector(2.0), zoo.DoubleVector(2, 7)] == [[0, 0], [2.0], [7, 7]]
    assert [zoo.StringVector("ab"), zoo.StringVector("a", "b"), zoo.BoolVector(True)] == [["ab"], ["a", "b"], [True]]
    assert zoo.IntVector(n * n for n in range(3)) == [0, 1, 4] and zoo.IntVector({5}) == [5]
    assert zoo.IntStringMap(zip([1], "a", strict=True)) == {1: "a"} and zoo.IntSet(iter([1, 1])) == {1}
    assert zoo.PetDeque(iter([None])) == [None] and zoo.IntArray() == [0, 0, 0]
    with pytest.raises(ValueError):
        zoo.IntVector(-1)
    with pytest.raises((MemoryError, ValueError, RuntimeError)):
        zoo.StringVector(1 << 62)
    with pytest.raises(TypeError):
        zoo.IntVector(iter(["a"]))


def test_accessors(zoo):
    vector = zoo.IntVector()
    assert vector.push_back(1).push_back(2).put(0, 5) is vector
    assert (vector.get(), vector.get(1), vector.front(), vector.back(), vector.size()) == ([5, 2], 2, 5, 2, 2)
    assert vector.put(4, 5, 6).get() == [4, 5, 6] and vector.put(9).get() == [9]
    assert vector.put(zoo.IntVector([1, 2])).put(vector).pop_back() == 2
    vector.resize(3, 8)
    vector.reserve(100)
    assert vector == [1, 8, 8] and vector.capacity() == 100
    vector.clear()
    for member in (vector.front, vector.back, vector.pop_back, lambda: vector.at(0), lambda: vector.put(0, 1)):
        with pytest.raises(IndexError):
            member()


def test_iterators_never_dangle(zoo):
    vector = zoo.IntVector([1, 2, 3])
    second = vector.begin().increment()
    assert isinstance(second, zoo.IntVector.Iterator) and second.get() == 2
    after = vector.erase(vector.insert(second, 9).increment())
    assert vector == [1, 9, 3] and after.get() == 3 and after.increment() == vector.end()
    for misuse in (second.get, lambda: vector.erase(second), lambda: vector.erase(zoo.IntVector(3).begin())):
        with pytest.raises(ValueError):
            misuse()
    for past_the_end in (vector.end().get, vector.end().increment, lambda: vector.erase(vector.end())):
        with pytest.raises(IndexError):
            past_the_end()
    assert zoo.IntVector([4]).begin().get() == 4


def test_adaptors_keep_their_own_meaning(zoo):
    queue, stack, heap = zoo.IntQueue([1, 3, 2]), zoo.IntStack([1, 3, 2]), zoo.IntHeap([1, 3, 2])
    assert (queue.front(), stack.top(), heap.top()) == (1, 2, 3)
    for each in (queue, stack, heap):
        each.pop()
        each.push(0)
    assert (queue, stack, sorted(heap)) == ([3, 2, 0], [1, 3, 0], [0, 1, 2])
    with pytest.raises(TypeError):
        heap[0] = 1
    for empty in (zoo.IntQueue().pop, zoo.IntStack().top, zoo.IntHeap().top, zoo.ItemList().pop_front):
        with pytest.raises(IndexError):
            empty()


def test_fixed_sizes(zoo):
    bits, numbers = zoo.Bits(), zoo.IntArray([1, 2, 3])
    bits[-1] = True
    numbers[::2] = [7, 8]
    assert (bits.count(), bits.to_ulong(), numbers) == (1, 16, [7, 2, 8])
    with pytest.raises(ValueError):
        numbers[:] = [1]
    with pytest.raises(TypeError):
        del numbers[0]
    assert zoo.DoubleValarray([1, 2]).sum() == 3


def test_repeated_keys(zoo):
    bag, table = zoo.IntMultiset([2, 1, 2]), zoo.IntMultimap([(1, 5), (1, 6)])
    assert (list(bag), bag.count(2), bag.pop(), bag.pop(), list(bag)) == ([1, 2, 2], 2, 1, 2, [2])
    table.insert(1, 7)
    table[2] = [8]
    assert (table[1], table.items()[-1], len(table), table.erase(1), list(table)) == ((5, 6, 7), (2, 8), 4, 3, [2])


def test_tuples(zoo, item):
    entry = zoo.Entry("k", item("a"))
    key, value = entry
    value.name = "b"
    entry.first = "j"
    assert (key, entry.get0(), zoo.Entry.get1(entry).name, entry[-1].name, len(entry)) == ("k", "j", "b", "b", 2)
    with pytest.raises(TypeError):
        entry.put(("x", 5))
    assert entry[0] == "j" and entry.put(("x", item("c"))) == ("x", item("c")) and value.name == "b"


def test_elements_that_cannot_be_copied(zoo):
    tickets = zoo.TicketVector([zoo.Ticket(1), zoo.Ticket(2)])
    tickets.insert(0, zoo.Ticket(3))
    tickets[0], tickets[2] = tickets[2], tickets[0]
    assert [ticket.value() for ticket in tickets[:]] == [2, 1, 3] and tickets.pop(0).value() == 2
    with pytest.raises(TypeError):
        copy.copy(tickets)
    pets = zoo.OwnedPetVector([zoo.Pet(1), zoo.Pet(2)])
    first = pets[0]
    pets.extend(zoo.Pet(n) for n in range(50))
    popped = pets.pop(1)
    del pets
    assert (first.age, popped.age) == (1, 2)


def test_a_failed_change_changes_nothing(zoo):
    words = zoo.StringVector(["a"])
    for change in (lambda: words.extend(["b", 1]), lambda: words.insert(0, None), lambda: words.put("b", "c", 2)):
        with pytest.raises(TypeError):
            change()
    assert words == ["a"]


def test_a_conversion_that_changes_the_container(zoo):
    class Clears:
        def __index__(self):
            vector.clear()
            vector.shrink_to_fit()
            return 1

    vector = zoo.IntVector(range(100))
    with pytest.raises(IndexError):
        vector[99] = Clears()
    vector.extend(range(100))
    vector.insert(50, Clears())
    assert vector == [1]
    with pytest.raises(ValueError):
        vector.sort(key=lambda n: vector.append(n))


def test_subclasses(zoo):
    global Tagged

    class Tagged(zoo.IntVector):
        def __init__(self, tag):
            super().__init__([1, 2])
            self.tag = tag

    twin = pickle.loads(pickle.dumps(Tagged("t")))
    assert (type(twin), twin.tag, twin, zoo.shorts(twin)) == (Tagged, "t", [1, 2], [1, 2])
    with pytest.raises(ValueError):
        len(Tagged.__new__(Tagged))
    route = zoo.Route()
    route.append(zoo.Point(1, 2))
    assert (route[0].y, route.id, zoo.sum_y(route), memoryview(route).nbytes) == (2, 0, 2, 8)


def test_a_class_that_derives_from_a_map_of_owned_objects(zoo):
    kennel = zoo.Kennel()
    kennel[1], kennel[2] = zoo.Pet(5), zoo.Pet(6)
    first, second = kennel.values()
    kennel[1] = zoo.Pet(7)
    assert (list(kennel), zoo.count_pets(kennel), kennel[1].age) == ([1, 2], 2, 7)
    kennel.clear()
    assert (first.age, second.age) == (5, 6)
