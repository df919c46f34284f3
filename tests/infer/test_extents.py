"""The bounds of random loops, against the indices that the same loops reach when Python runs them."""

import itertools
import random

import pytest

from bindsmith.model.lengths import Argument, Certainty, Relation

NAMES = ("a", "b")


def linear(rng, variables):
    terms = [f"{rng.choice([1, 1, 2, 3])} * {name}" for name in rng.sample(variables, rng.choice([1, 1, 2]))]
    return " + ".join([*terms, str(rng.choice([0, 0, 1, -1]))])


def statement(rng, counters):
    """In C++, and in lines of Python."""
    kind, variables = rng.choice("AAPIFFDW" if len(counters) < 2 else "AAPI"), [*NAMES, *counters]
    if kind == "A":
        index = linear(rng, variables) if rng.random() < 0.8 else f"{rng.choice(variables)} * {rng.choice(NAMES)}"
        return f"x[{index}] = 0;", [f"seen.append(x + {index})"]
    if kind == "P":
        return "*x++ = 0;", ["seen.append(x)", "x += 1"]
    counter, limit, step = f"i{len(counters)}", linear(rng, variables), rng.choice([1, 1, 2])
    parts = [statement(rng, counters if kind == "I" else [*counters, counter]) for _ in range(rng.choice([1, 2]))]
    body, lines = " ".join(cpp for cpp, _ in parts), [f"    {line}" for _, python in parts for line in python]
    test = f"{linear(rng, variables)} {rng.choice(['<', '>=', '!=', '=='])} {limit}"
    cpp, python = {
        "I": (f"if ({test})", f"if {test}:"),
        "F": (
            f"for (int {counter} = 0; {counter} < {limit}; {counter} += {step})",
            f"for {counter} in range(0, {limit}, {step}):",
        ),
        "D": (f"for (int {counter} = {limit}; {counter} > 0; --{counter})", f"for {counter} in range({limit}, 0, -1):"),
        "W": (f"for (int {counter} = a; {counter}--;)", f"for {counter} in reversed(range(a)):"),
    }[kind]
    return f"{cpp} {{ {body} }}", [python, *lines]


PROGRAMS = [statement(random.Random(seed), []) for seed in range(300)]


@pytest.fixture(scope="module")
def extents(read_header):
    header = "".join(f"inline void f{i}(int *x, int a, int b) {{ {cpp} }}\n" for i, (cpp, _) in enumerate(PROGRAMS))
    compiler, _ = read_header("extents", header)
    return [compiler.extents(function)[0] for function in compiler.declarations(lambda name: True)]


def evaluate(polynomial, arguments):
    return polynomial.substituted({Argument(i + 1): polynomial.of(value) for i, value in enumerate(arguments)}).constant


def applies(bound, arguments):
    values = ((evaluate(value, arguments), relation) for value, relation in bound.conditions)
    return all(value > 0 if relation is Relation.POSITIVE else value != 0 for value, relation in values)


def reached(python, arguments):
    scope = {**dict(zip(NAMES, arguments, strict=True)), "x": 0, "seen": []}
    exec("\n".join(python), scope)
    return scope["seen"]


def test_a_call_that_passes_its_checks_stays_inside(extents):
    for (cpp, python), extent in zip(PROGRAMS, extents, strict=True):
        for arguments in itertools.product(range(5), repeat=2) if extent.is_only_indexed and extent.bounds else ():
            bounds = [bound for bound in extent.bounds if applies(bound, arguments)]
            is_refused = any(evaluate(floor, arguments) < 0 for bound in bounds for floor in bound.floors)
            if (seen := reached(python, arguments)) and not is_refused:
                assert max(seen) < max(evaluate(bound.length, arguments) for bound in bounds), (cpp, arguments)
                is_certain = all(bound.certainty is Certainty.ALWAYS for bound in extent.bounds)
                assert min(seen) >= 0 or not is_certain, (cpp, arguments)


def test_a_certain_bound_is_reached(extents):
    for (cpp, python), extent in zip(PROGRAMS, extents, strict=True):
        for bound, arguments in itertools.product(extent.bounds, itertools.product(range(5), repeat=2)):
            if bound.certainty is Certainty.ALWAYS and applies(bound, arguments):
                length = evaluate(bound.length, arguments)
                assert length <= max([-1, *reached(python, arguments)]) + 1, (cpp, arguments)


def test_most_loops_are_understood(extents):
    assert sum(extent.is_only_indexed for extent in extents) > 0.8 * len(extents)
