"""The Python face of classes and modules."""

import copy
import importlib
import inspect
import pickle

import lab
from support import Case


class Labelled(lab.Point):
    pass


class Members(Case):
    def test_operators(self):
        money = same = lab.Money(5)
        money += lab.Money(7)
        self.assertIs(money, same)
        self.assertIs(money + money == lab.Money(24), True)
        self.assertIs(money != lab.Money(1), True)
        self.assertIs(money == "x", False)
        self.assertEqual(money[0], 2)
        self.assertRaisesRegex(TypeError, "unhashable", hash, money)
        self.assertRaisesRegex(TypeError, "not iterable", iter, money)
        self.assertRaisesRegex(TypeError, "unsupported operand", lambda: money + "x")

    def test_free_operator_does_not_hide_an_inherited_one(self):
        self.assertEqual(lab.Coins() + "of gold", "coins of gold")
        self.assertEqual((lab.Coins() + lab.Money(2)).cents, 2)
        self.assertRaisesRegex(TypeError, "unsupported operand", lambda: lab.Coins() + None)

    def test_static_and_instance_overloads(self):
        money = lab.Money()
        self.assertEqual(lab.Money.describe(1), "static")
        self.assertEqual(money.describe(1), "static")
        self.assertEqual(lab.Money.describe(money), "method")
        self.assertEqual(money.describe(), "method")

    def test_variables_are_live(self):
        lab.Money.rate, lab.settings.level = 3, 4
        self.assertEqual(lab.read_rate(), 3)
        self.assertEqual(lab.Money().rate, 3)
        self.assertEqual(lab.settings.read_level(), 4)
        self.assertIn("level", dir(lab.settings))
        self.assertRaisesRegex(AttributeError, "'scale' is read-only", setattr, lab.Money, "scale", 1)

    def test_fields_check_what_they_are_given(self):
        person = lab.Person()
        self.assertRaisesRegex(OverflowError, "age is out of range", setattr, person, "age", 2**31)
        self.assertRaisesRegex(TypeError, "name must be str, not int", setattr, person, "name", 1)
        self.assertRaisesRegex(AttributeError, "'age' cannot be deleted", delattr, person, "age")
        self.assertRaisesRegex(AttributeError, "no attribute 'nickname'", setattr, person, "nickname", "x")

    def test_names(self):
        inner = importlib.import_module("lab.settings").Outer.Inner
        self.assertEqual(inner.__module__, "lab.settings")
        self.assertEqual(inner.__qualname__, "Outer.Inner")

    def test_signatures(self):
        self.assertEqual(list(inspect.signature(lab.digits).parameters), ["hundreds", "tens", "ones"])
        self.assertEqual(
            list(inspect.signature(lab.Fragile(False).__init__).parameters),
            list(inspect.signature(lab.Fragile).parameters),
        )
        self.assertEqual(list(inspect.signature(lab.Document).parameters), ["count"])

    def test_class_can_be_patched_but_not_swapped(self):
        original = lab.Up.__init__
        lab.Up.__init__ = lambda self: (original(self), setattr(self, "up", 9))[0]
        self.assertEqual(lab.Up().up, 9)
        lab.Up.__init__ = original
        self.assertRaisesRegex(TypeError, "__class__ assignment", setattr, lab.Point(), "__class__", lab.Segment)


class Values(Case):
    def test_repr(self):
        person = lab.Person(name="Ann", age=3)
        self.assertEqual(person.name, "Ann")
        self.assertEqual(repr(person.home), "Point(x=0.0, y=0.0)")
        self.assertEqual(repr(person), "Person(name='Ann', age=3, home=Point(x=0.0, y=0.0))")
        self.assertRegex(repr(lab.Box()), "<lab.Box at 0x")

    def test_copy_and_pickle(self):
        labelled = Labelled(1.0, 2.0)
        labelled.label = ["a"]
        pickles = [lambda each, protocol=protocol: pickle.loads(pickle.dumps(each, protocol)) for protocol in (0, 2, 5)]
        for duplicate in copy.copy, copy.deepcopy, *pickles:
            for value in lab.Point(1.0, 2.0), lab.Person("Ann", 3, lab.Point(4.0)), labelled:
                again = duplicate(value)
                self.assertEqual(type(again), type(value))
                self.assertEqual(repr(again), repr(value))
                self.assertNotEqual(lab.cxx.address(again), lab.cxx.address(value))
            self.assertEqual(again.label, ["a"])

    def test_what_is_not_plain_data_does_not_pickle(self):
        for protocol in 0, 5:
            self.assertRaisesRegex(TypeError, "it is not plain data", pickle.dumps, lab.Definition(), protocol)
        self.assertRaisesRegex(
            ValueError,
            "not the saved state of a lab.Point",
            lab.Point.__new__(lab.Point).__setstate__,
            (b"short", None),
        )
