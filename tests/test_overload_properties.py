"""Random class hierarchies and overload sets build, and Python picks the overload that the contract names."""

from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

INTEGERS = {"short": 16, "int": 32, "long long": 64}
SCALARS = ["bool", *INTEGERS, "float", "double", "const std::string &"]
VALUES = [True, 7, -70_000, 2**40, 0.1, "text"]
CLASSES = 5


@dataclass(frozen=True)
class Library:
    bases: tuple[tuple[int, ...], ...]  # of each class, among those before it; all are virtual
    sets: tuple[tuple[tuple[str, ...], ...], ...]  # the parameter types of each function's overloads


@st.composite
def libraries(draw):
    bases = [tuple(draw(st.lists(st.integers(0, n - 1), max_size=2, unique=True))) if n else () for n in range(CLASSES)]
    types = st.sampled_from([*SCALARS, *(f"const C{n} &" for n in range(CLASSES))])
    overloads = st.integers(1, 2).flatmap(
        lambda n: st.lists(st.tuples(*[types] * n), min_size=2, max_size=6, unique=True)
    )
    return Library(tuple(bases), tuple(map(tuple, draw(st.lists(overloads, min_size=4, max_size=4)))))


def header(index, library):
    lines = [f"namespace n{index} {{"]
    for n, bases in enumerate(library.bases):
        inherits = " : " + ", ".join(f"virtual C{base}" for base in bases) if bases else ""
        lines.append(f"struct C{n}{inherits} {{ virtual ~C{n}() = default; int id{n} = {n}; }};")
        lines.append(f"inline int read{n}(const C{n} *object) {{ return object->id{n}; }}")
    for f, overloads in enumerate(library.sets):
        lines += [f"inline int f{f}({', '.join(types)}) {{ return {n}; }}" for n, types in enumerate(overloads)]
    return "\n".join([*lines, "}"])


def ancestors(library, n):
    return {n}.union(*(ancestors(library, base) for base in library.bases[n]))


def fits(library, value, type_):
    if isinstance(value, tuple):
        return type_.startswith("const C") and int(type_[7]) in ancestors(library, value[0])
    if isinstance(value, str):
        return "string" in type_
    if type_ in INTEGERS:
        return isinstance(value, int) and -(2 ** (INTEGERS[type_] - 1)) <= value < 2 ** (INTEGERS[type_] - 1)
    return isinstance(value, bool) if type_ == "bool" else type_ in ("float", "double")


def is_no_worse(library, value, type_, other):
    """By the contract, which leaves open the choice among integers that hold the value, and among unrelated bases."""
    if isinstance(value, tuple):
        return int(other[7]) in ancestors(library, int(type_[7]))
    order = ["bool", "integer", "double", "float", "const std::string &"]
    rank, other_rank = (order.index("integer" if name in INTEGERS else name) for name in (type_, other))
    return type_ == other or rank < other_rank


@pytest.fixture(scope="module")
def built(build):
    """Hypothesis draws the libraries, and one module holds them all."""
    drawn = []

    @settings(
        max_examples=25,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(libraries())
    def draw(library):
        drawn.append(library)

    draw()
    text = "#include <string>\n" + "\n".join(header(index, library) for index, library in enumerate(drawn))
    module = build(build.preset("random_overloads", "headers: random.hpp\n", {"random.hpp": text}))
    return [(library, getattr(module, f"n{index}")) for index, library in enumerate(drawn)]


def test_every_base_is_reached(built):
    for library, scope in built:
        for n in range(CLASSES):
            made = getattr(scope, f"C{n}")()
            reached = {base for base in range(CLASSES) if isinstance(made, getattr(scope, f"C{base}"))}
            assert reached == ancestors(library, n)
            assert all(getattr(scope, f"read{base}")(made) == getattr(made, f"id{base}") == base for base in reached)


def test_no_other_overload_is_better(built):
    values, decided = [*VALUES, *((n,) for n in range(CLASSES))], 0
    for library, scope in built:
        objects = {(n,): getattr(scope, f"C{n}")() for n in range(CLASSES)}
        for f, overloads in enumerate(library.sets):
            calls = [(a,) for a in values] if len(overloads[0]) == 1 else [(a, b) for a in values for b in values]
            for call in calls:
                viable = [types for types in overloads if all(map(fits, [library] * 2, call, types))]
                arguments = [objects[value] if isinstance(value, tuple) else value for value in call]
                if not viable:
                    with pytest.raises((TypeError, OverflowError), match=r"f\d+\(\)"):
                        getattr(scope, f"f{f}")(*arguments)
                    continue
                chosen = overloads[getattr(scope, f"f{f}")(*arguments)]
                better = [o for o in viable if o != chosen and all(map(is_no_worse, [library] * 2, call, o, chosen))]
                assert chosen in viable
                assert not better, (library.bases, call, chosen)
                decided += len(viable) > 1
    assert decided > 100
