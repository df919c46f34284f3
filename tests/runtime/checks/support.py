"""What the checks share. They use unittest, so that any interpreter can run them."""

import gc
import os
import unittest

import lab

SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")


def check_invariants(objects=None):
    """For the objects and what they keep alive, or else for all. Only a sanitizer build has the code."""
    if SANITIZED:
        lab.cxx._check_invariants(objects)


class Named(lab.Listener):
    def __init__(self, label="named"):
        super().__init__()
        self.label = label

    def name(self):
        return self.label

    def on_event(self, x):
        return super().on_event(x) * 10


class Case(unittest.TestCase):
    """Each check must end with no C++ object left alive, unless it says how many leak."""

    def setUp(self):
        gc.collect()
        lab.events()
        self.before, self.leaks = lab.alive(), 0

    def tearDown(self):
        self.assertEqual(self.alive(), self.leaks)
        check_invariants()

    def assert_gone(self, use, *arguments):
        self.assertRaisesRegex(ValueError, "is no longer valid", use, *arguments)

    def alive(self):
        gc.collect()
        return lab.alive() - self.before
