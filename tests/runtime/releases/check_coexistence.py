"""Each check runs both ways round: with either release as its own, and the other as the stranger."""

import gc
import unittest
import weakref

import after
import before


class Checks:
    def test_they_count_their_objects_apart(self):
        counts = self.own.cxx.total_count(), self.other.cxx.total_count()
        item = self.own.Item()
        self.assertEqual(self.own.cxx.total_count(), counts[0] + 1)
        self.assertEqual(self.other.cxx.total_count(), counts[1])
        self.assertEqual(item.weight(), 1)

    def test_the_others_objects_are_refused(self):
        item = self.other.Item()
        self.assertRaisesRegex(TypeError, "must be Item, not", self.own.weigh, item)
        self.assertRaisesRegex(TypeError, "must be Color, not", self.own.number_of, self.other.Color.green)
        self.assertRaisesRegex(TypeError, r"needs a C\+\+ object", self.own.cxx.close, item)
        self.assertEqual(item.weight(), 1)

    def test_each_has_its_own_wrapper_of_one_object(self):
        item = self.other.Item()
        alias = self.own.item_at(self.other.cxx.address(item))
        self.assertIs(type(alias), self.own.Item)
        alias.number = 7
        self.assertEqual(item.number, 7)
        self.assertIs(self.other.item_at(self.own.cxx.address(alias)), item)

    def test_a_scope_closes_only_its_own(self):
        with self.own.cxx.scope() as scope:
            own, other = self.own.Item(), self.other.Item()
            kept = scope.keep(self.other.Shelf().first)
        self.assertRaisesRegex(ValueError, "no longer valid", own.weight)
        self.assertEqual(other.weight(), 1)
        self.assertEqual(kept.weight(), 1)

    def test_a_cycle_through_both_is_collected(self):
        class Heavy(self.own.Item):
            def weight(self):
                return 10

        class Light(self.other.Item):
            pass

        shelf, heavy, light = self.own.Shelf(), Heavy(), Light()
        shelf.favorite, shelf.shared = heavy, self.own.Item()
        heavy.other = self.other.Shelf()
        heavy.other.favorite, light.other = light, shelf
        self.assertEqual(shelf.total(), 11)
        reference = weakref.ref(shelf)
        del shelf, heavy, light
        gc.collect()
        self.assertIsNone(reference())

    def test_the_others_container_is_an_ordinary_sequence(self):
        shelf, source = self.own.Shelf(), self.other.Shelf().numbers
        source.append(3)
        shelf.numbers = source
        self.assertEqual(list(shelf.numbers), [1, 2, 3])

    def test_the_others_exception_passes_through(self):
        self.assertRaisesRegex(self.other.Fault, "^broken$", self.own.run, self.other.fail)


class FromBefore(Checks, unittest.TestCase):
    own, other = before, after


class FromAfter(Checks, unittest.TestCase):
    own, other = after, before
