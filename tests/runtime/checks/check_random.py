"""Seeded runs of arbitrary steps. Each may raise ValueError; none may crash or break an invariant."""

import copy
import gc
import os
import random

import annex
import lab
from annex import handwritten
from support import Case, Named, check_invariants

SEEDS = int(os.environ.get("BINDSMITH_TEST_SEEDS", "150"))


def within_scope(document):
    with lab.cxx.scope() as scope:
        document.cursor()
        return scope.keep(lab.Document(1).first().clone_into(document))


def during_a_visit(document, anything):
    seen = []
    document.visit(lambda element: (seen.append(element.widget()), lab.cxx.close(anything)))
    return seen[-1]


def refer_back(listener, anything):
    listener.other = anything


# Each is a function and the classes of its arguments.
STEPS = [
    *[(make,) for make in (lab.Box, lab.World, lab.Galaxy, lab.Definition, lab.Project, lab.Audience, Named)],
    (lambda: lab.Document(2),),
    (lambda: lab.Widget("w" * 30),),
    (annex.make_widget,),
    (handwritten.by_value,),
    (lab.make_shared,),
    *[(use, lab.Widget) for use in (lab.Widget.text, copy.copy, handwritten.append, handwritten.same_widget)],
    *[
        (use, lab.Box)
        for use in (lab.Box.first, lab.Box.view, lab.Box.shared, lab.Box.take, annex.first_of, lab.drop_box)
    ],
    *[(use, lab.Document) for use in (lab.Document.first, lab.Document.cursor, within_scope)],
    *[(use, lab.Element) for use in (lab.Element.next, lab.Element.widget, lab.Element.id)],
    *[(use, lab.Cursor) for use in (lab.Cursor.element, lab.Cursor.id, copy.copy)],
    *[(use, lab.World) for use in (lab.World.part, lab.World.take, lab.World.observed_name)],
    (lab.Element.clone_into, lab.Element, lab.Document),
    (lab.Document.select, lab.Document, lab.Element),
    (lab.Box.put, lab.Box, lab.Widget),
    (lambda box: box.share(lab.Widget("shared")), lab.Box),
    (lab.World.watch, lab.World, Named),
    (lab.World.greet, lab.World, Named),
    (lab.World.observe, lab.World, Named),
    (lambda world: world.put(Named()), lab.World),
    (lab.Galaxy.home, lab.Galaxy),
    (lab.Audience.add, lab.Audience, Named),
    (lab.Audience.names, lab.Audience),
    (lambda definition, widget: setattr(definition, "shape", widget), lab.Definition, lab.Widget),
    (lambda definition: definition.shape, lab.Definition),
    (lambda project, definition: setattr(project, "definition", definition), lab.Project, lab.Definition),
    (lambda project: project.definition, lab.Project),
    (lab.Project.snapshot, lab.Project),
    (copy.copy, lab.Definition),
    (refer_back, Named, object),
    (during_a_visit, lab.Document, object),
    (lab.cxx.close, object),
    (repr, object),
    (lambda: gc.collect(0) and None,),
]

# These can make the cycles that the collector cannot see.
LEAKING_STEPS = [
    (lab.Box.share, lab.Box, lab.Widget),
    (lab.World.share, lab.World, Named),
    (lambda world, listener: (world.put(listener), world.take())[1], lab.World, Named),
    (lab.World.follow, lab.World, lab.World),
    (lab.Galaxy.share, lab.Galaxy, lab.World),
    (lab.Galaxy.shared, lab.Galaxy),
    (lab.World.shared, lab.World),
    (lab.name_of, Named),
    (handwritten.put_widget, lab.Widget),
    (handwritten.take_widget,),
    (lambda listener: (handwritten.put_listener(listener), handwritten.take_listener())[1], Named),
]


def attempt(step, arguments):
    try:
        return step(*arguments)
    except (ValueError, RuntimeError):  # pybind11 raises the second for an object that C++ owns
        return None
    except TypeError as error:
        assert "read-only" in str(error), error
        return None


def play(seed, steps):
    chance, objects = random.Random(seed), []
    for _ in range(400):
        step, *classes = chance.choice(steps)
        choices = [[each for each in objects if isinstance(each, wanted)] for wanted in classes]
        if not all(choices):
            continue
        result = attempt(step, [chance.choice(each) for each in choices])
        if type(type(result)) is type(lab.Box):
            objects.append(result)
        if len(objects) > 25:
            objects.pop(chance.randrange(len(objects)))
        check_invariants(objects)
    check_invariants()


class Random(Case):
    def test_no_crash_and_no_leak(self):
        for seed in range(SEEDS):
            owned = lab.cxx.total_count()
            play(seed, STEPS)
            gc.collect()
            self.assertEqual(self.alive(), 0, f"seed {seed}")
            self.assertEqual(lab.cxx.total_count(), owned, f"seed {seed}")

    def test_no_crash_when_cpp_shares_anything(self):
        for seed in range(SEEDS):
            play(seed, STEPS + 2 * LEAKING_STEPS)
        while self.leaks != self.alive():  # one collection can free what frees more in the next
            self.leaks = self.alive()
        self.assertGreater(self.leaks, 0)
