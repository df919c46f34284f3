"""Each kind behaves as a list, a dict or a set does, under random operations."""

import copy
import pickle

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

SETTINGS = settings(max_examples=12, stateful_step_count=25, deadline=None, derandomize=True, database=None)
SMALL = st.integers(0, 5)
SEVERAL = st.lists(SMALL, max_size=4)
INDEX = st.integers(-7, 7)
SLICE = st.builds(slice, st.none() | INDEX, st.none() | INDEX, st.sampled_from([None, 1, 2, -1, -2]))


def outcome(action, target):
    try:
        return action(target)
    except (IndexError, KeyError, ValueError) as error:
        return type(error)


class Pair(RuleBasedStateMachine):
    """`make` turns a small number into an element."""

    def __init__(self, container, model, make):
        super().__init__()
        self.container, self.model, self.make = container, model, make

    def both(self, action):
        assert outcome(action, self.container) == outcome(action, self.model)

    @invariant()
    def agree(self):
        assert self.container == self.model
        assert not self.container != self.model
        assert len(self.container) == len(self.model)
        assert bool(self.container) == bool(self.model)

    @rule()
    def copy(self):
        assert copy.copy(self.container) == self.model

    @rule()
    def clear(self):
        self.both(lambda c: c.clear())

    @rule(n=SMALL)
    def contains(self, n):
        self.both(lambda c: self.key(n) in c)

    def key(self, n):
        return self.make(n)


class Lists(Pair):
    def __init__(self, container, make):
        super().__init__(container, [], make)
        self.held = []

    def all(self, numbers):
        return [self.make(n) for n in numbers]

    @rule(n=SMALL)
    def append(self, n):
        self.both(lambda c: c.append(self.make(n)))

    @rule(numbers=SEVERAL)
    def extend(self, numbers):
        self.both(lambda c: c.extend(iter(self.all(numbers))))

    @rule()
    def extend_with_itself(self):
        self.both(lambda c: len(c) < 20 and c.extend(c))

    @rule(i=INDEX, n=SMALL)
    def insert(self, i, n):
        self.both(lambda c: c.insert(i, self.make(n)))

    @rule(i=INDEX, j=INDEX)
    def insert_own_element(self, i, j):
        self.both(lambda c: c.insert(i, c[j]))

    @rule(i=INDEX | SLICE)
    def read(self, i):
        self.both(lambda c: c[i])

    @rule(i=INDEX, n=SMALL)
    def assign(self, i, n):
        self.both(lambda c: c.__setitem__(i, self.make(n)))

    @rule(part=SLICE, numbers=SEVERAL)
    def assign_slice(self, part, numbers):
        self.both(lambda c: c.__setitem__(part, self.all(numbers)))

    @rule(i=INDEX | SLICE)
    def delete(self, i):
        self.both(lambda c: c.__delitem__(i))

    @rule(i=INDEX)
    def pop(self, i):
        self.both(lambda c: c.pop(i))

    @rule(n=SMALL)
    def search(self, n):
        self.both(lambda c: (c.count(self.make(n)), c.index(self.make(n)), c.remove(self.make(n))))

    @rule(i=INDEX, j=INDEX)
    def swap(self, i, j):
        def swap(c):
            c[i], c[j] = c[j], c[i]

        self.both(swap)

    @rule(descending=st.booleans())
    def reorder(self, descending):
        self.both(
            lambda c: (
                c.sort(key=lambda element: repr(element)[-12:], reverse=descending),
                c.reverse(),
                list(reversed(c)),
            )
        )

    @rule(i=INDEX)
    def hold(self, i):
        if -len(self.model) <= i < len(self.model):
            self.held.append((self.container[i], self.model[i]))

    @invariant()
    def references_stay_right_or_raise(self):
        for reference, value in self.held:
            assert outcome(lambda held: held == value, reference) in (True, ValueError)  # noqa: B023


class Dicts(Pair):
    def __init__(self, container, key, make):
        super().__init__(container, {}, make)
        self.key = key

    @rule(k=SMALL, n=SMALL)
    def assign(self, k, n):
        self.both(lambda c: c.__setitem__(self.key(k), self.make(n)))

    @rule(k=SMALL, n=SMALL)
    def default(self, k, n):
        self.both(lambda c: (c.get(self.key(k)), c.setdefault(self.key(k), self.make(n))))

    @rule(k=SMALL)
    def pop(self, k):
        self.both(lambda c: c.pop(self.key(k)))

    @rule(k=SMALL)
    def delete(self, k):
        self.both(lambda c: c.__delitem__(self.key(k)))

    @rule(keys=SEVERAL)
    def update(self, keys):
        self.both(lambda c: c.update({self.key(k): self.make(k) for k in keys}))

    @rule(j=SMALL, k=SMALL)
    def swap(self, j, k):
        def swap(c):
            c[self.key(j)], c[self.key(k)] = c[self.key(k)], c[self.key(j)]

        self.both(swap)

    @rule()
    def views(self):
        self.both(lambda c: (sorted(c), sorted(c.keys()), dict(c.items()), len(c.values())))


class Sets(Pair):
    def __init__(self, container, make):
        super().__init__(container, set(), make)

    @rule(n=SMALL, name=st.sampled_from(["add", "discard", "remove"]))
    def change(self, n, name):
        self.both(lambda c: getattr(c, name)(self.make(n)))

    @rule(numbers=SEVERAL, name=st.sampled_from("or and sub xor le lt ge gt eq rsub ior iand isub ixor".split()))
    def operate(self, numbers, name):
        self.both(lambda c: getattr(c, f"__{name}__")({self.make(n) for n in numbers}))

    @rule()
    def pop(self):
        if self.model:
            self.model.remove(self.container.pop())


def text(n):
    return str(n) * 20  # too long for a string's own bytes


@pytest.fixture
def machines(zoo, item):
    pets = [None, *map(zoo.Pet, range(5))]

    def thing(n):
        return item(text(n), [n] * 3)

    return {
        "vector<int>": lambda: Lists(zoo.IntVector(), int),
        "vector<bool>": lambda: Lists(zoo.BoolVector(), lambda n: n % 2 == 0),
        "vector<string>": lambda: Lists(zoo.StringVector(), text),
        "vector<complex>": lambda: Lists(zoo.ComplexVector(), lambda n: complex(n, 1)),
        "vector<Item>": lambda: Lists(zoo.Shelf().items, thing),
        "vector<vector>": lambda: Lists(zoo.Shelf().grid, lambda n: [n] * n),
        "vector<optional>": lambda: Lists(zoo.Shelf().slots, lambda n: thing(n) if n else None),
        "vector<string_view>": lambda: Lists(zoo.Shelf().labels, text),
        "deque<pointer>": lambda: Lists(zoo.PetDeque(), pets.__getitem__),
        "deque<Item>": lambda: Lists(zoo.ItemDeque(), thing),
        "list<Item>": lambda: Lists(zoo.ItemList(), thing),
        "forward_list": lambda: Lists(zoo.IntForwardList(), int),
        "map": lambda: Dicts(zoo.IntStringMap(), int, text),
        "map<Item>": lambda: Dicts(zoo.Shelf().by_name, text, thing),
        "unordered_map<vector>": lambda: Dicts(zoo.StringRowMap(), text, lambda n: [n] * n),
        "set": lambda: Sets(zoo.IntSet(), int),
        "unordered_set": lambda: Sets(zoo.StringHashSet(), text),
    }


@pytest.mark.parametrize(
    "kind",
    [
        *(f"vector<{element}>" for element in "int bool string complex Item vector optional string_view".split()),
        *"deque<pointer> deque<Item> list<Item> forward_list map map<Item> unordered_map<vector>".split(),
        *("set", "unordered_set"),
    ],
)
def test_it_follows_its_model(machines, kind):
    run_state_machine_as_test(machines[kind], settings=SETTINGS)


def test_every_named_kind_copies_pickles_and_shows_itself(zoo, item):
    cases = {
        zoo.IntVector: ([1, 2], "IntVector([1, 2])"),
        zoo.IntArray: ([1, 2, 3], "IntArray([1, 2, 3])"),
        zoo.Bits: ([True] * 5, "Bits([True, True, True, True, True])"),
        zoo.DoubleValarray: ([1.5], "DoubleValarray([1.5])"),
        zoo.IntQueue: ([1, 2], "IntQueue([1, 2])"),
        zoo.IntHeap: ([1, 2], "IntHeap([2, 1])"),
        zoo.IntSet: ({1}, "IntSet({1})"),
        zoo.IntMultiset: ([1, 1], "IntMultiset([1, 1])"),
        zoo.IntStringMap: ({1: "a"}, "IntStringMap({1: 'a'})"),
        zoo.IntMultimap: ([(1, 2), (1, 3)], "IntMultimap([(1, 2), (1, 3)])"),
        zoo.StringRowMap: ({"a": [1]}, "StringRowMap({'a': [1]})"),
        zoo.Entry: (("k", item("a")), f"Entry('k', {item('a')!r})"),
        zoo.ItemSpan: ([item("a")], f"ItemSpan([{item('a')!r}])"),
        zoo.Number: (2.5, "Number(2.5)"),
    }
    for kind, (values, shown) in cases.items():
        made = kind(values)
        assert repr(made) == shown
        for twin in (copy.copy(made), copy.deepcopy(made), pickle.loads(pickle.dumps(made))):
            assert type(twin) is kind
            assert twin is not made
            assert twin == made
