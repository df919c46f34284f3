"""Overloads, conversions, enums and exceptions."""

import enum
import fractions
import pickle

import lab
from support import Case


class Index:
    def __index__(self):
        return 7


class Overloads(Case):
    def test_best_match_wins(self):
        arguments = [True, 1, 2**40, 2**70, 1.5, "a", b"a", Index(), fractions.Fraction(1, 2), lab.can_run]
        kinds = ["bool", "int", "long", "double", "double", "string", "string", "int", "double", "int"]
        self.assertEqual([lab.kind(each) for each in arguments], kinds)
        self.assertEqual([lab.kind(each()) for each in (lab.Left, lab.Right, lab.Diamond)], ["root", "right", "right"])

    def test_keywords_and_defaults(self):
        for _ in range(2):  # the second round finds the keywords interned
            calls = [lab.digits(1), lab.digits(1, 4), lab.digits(1, ones=9), lab.digits(tens=0, hundreds=5)]
            self.assertEqual(calls, [123, 143, 129, 503])
            self.assertEqual(lab.digits(**{"".join(["hund", "reds"]): 1, "tens": 1}), 113)

    def test_failure_names_the_argument_and_lists_the_signatures(self):
        for arguments, keywords, message in [
            ((1, "x"), {}, r"argument 2 \('tens'\) must be int.*, not str"),
            ((), {"ones": 1}, "missing argument 1"),
            ((1,), {"hundreds": 1}, "multiple values"),
            ((1,), {"nope": 1}, "unexpected keyword argument 'nope'"),
            ((1, 2, 3, 4), {}, "at most 3"),
        ]:
            self.assertRaisesRegex(
                TypeError, message + r"[\s\S]*digits\(hundreds: int", lab.digits, *arguments, **keywords
            )

    def test_ranges(self):
        self.assertEqual(lab.small(-128), -128)
        self.assertEqual(lab.huge(2**64 - 1), 2**64 - 1)
        self.assertEqual(lab.single(float("inf")), float("inf"))
        for function, value in (
            (lab.small, 128),
            (lab.huge, -1),
            (lab.huge, 2**64),
            (lab.single, 1e39),
            (lab.kind, 10**400),
        ):
            self.assertRaisesRegex(OverflowError, "is out of range for", function, value)
        for function, value in (lab.small, 1.0), (lab.flag, 2), (lab.flag, None), (lab.small, lab.Color.red):
            self.assertRaisesRegex(TypeError, r"must be (bool|int \(int8\)), not", function, value)

    def test_integers_on_each_side_of_a_digit(self):
        for value in (
            sign * (2**bits + step) for bits in (30, 31, 32, 60, 62) for step in (-1, 0, 1) for sign in (1, -1)
        ):
            self.assertEqual(lab.kind(value), "int" if -(2**31) <= value < 2**31 else "long")
            if value > 0:
                self.assertEqual(lab.huge(value), value)
            else:
                self.assertRaisesRegex(OverflowError, "is out of range for", lab.huge, value)

    def test_no_byte_is_lost(self):
        self.assertEqual(lab.echo(lab.echo(b"\xff\0\xc3\xa9")), "\udcff\0é")
        self.assertEqual([echo("\ufeff😀\0") for echo in (lab.echo16, lab.echo32)], ["\ufeff😀\0"] * 2)
        self.assertEqual(lab.letter("a"), "a")
        self.assertEqual(lab.letter(lab.letter(b"\x80")), "\udc80")
        self.assertEqual(lab.length("é"), 2)
        self.assertRaisesRegex(ValueError, "cannot hold a NUL", lab.length, "a\0b")
        self.assertRaisesRegex(TypeError, "must be a character of one byte", lab.letter, "é")

    def test_implicit_conversion_takes_the_best_constructor(self):
        self.assertEqual([lab.scalar_kind(each) for each in (True, 1, 1.0)], ["bool", "long", "double"])
        self.assertRaisesRegex(TypeError, "must be Scalar, not int", lab.reset, 1)


class Enums(Case):
    def test_they_are_python_enums(self):
        self.assertIsInstance(lab.Color.red, enum.IntEnum)
        self.assertEqual([(each.name, each.value) for each in lab.Color], [("dark", -1), ("red", 0), ("green", 1)])
        for red in lab.Color.crimson, lab.Color(0), lab.Color["red"], lab.same_color(lab.Color.red):
            self.assertIs(red, lab.Color.red)
        self.assertEqual(repr(lab.Color.dark), "<Color.dark: -1>")
        self.assertEqual(str(lab.Color.dark), "Color.dark")
        self.assertRaisesRegex(TypeError, "must be Color, not int", lab.same_color, 0)
        self.assertRaisesRegex(ValueError, "128 is not a valid Color", lab.Color, 128)

    def test_combined_values_survive(self):
        both = lab.same_access(lab.can_read | lab.Access.can_run)
        self.assertEqual(type(both), lab.Access)
        self.assertEqual(both, 5)
        self.assertEqual(both.name, "can_read|can_run")
        self.assertIs(both & ~lab.can_run, lab.can_read)
        self.assertIn(lab.can_run, both)
        self.assertNotIn(lab.can_write, both)
        self.assertIs(pickle.loads(pickle.dumps(both)), both)

    def test_any_width_and_any_name(self):
        self.assertEqual(lab.same_wide(lab.Wide.top), 2**63)
        self.assertEqual(lab.Wide.name.name, "name")


class Errors(Case):
    def test_standard_exceptions(self):
        expected = {"range": IndexError, "argument": ValueError, "memory": MemoryError, "overflow": OverflowError}
        expected |= {"logic": RuntimeError, "unbound": IndexError, "other": RuntimeError}
        for name in [*expected] * 2:  # the second round finds them remembered
            with self.assertRaises(Exception) as caught:
                lab.throw_one(name)
            self.assertIs(type(caught.exception), expected[name])

    def test_thrown_text_is_the_message(self):
        for name, message in ("text", "^text$"), ("string", "^string$"), ("other", "of type int"):
            self.assertRaisesRegex(RuntimeError, message, lab.throw_one, name)

    def test_library_exceptions_have_their_hierarchy_and_members(self):
        with self.assertRaises(lab.Fault) as caught:
            lab.throw_one("disk")
        error = caught.exception
        self.assertIsInstance(error, RuntimeError)
        self.assertEqual(type(error), lab.DiskFault)
        self.assertEqual(str(error), "disk")
        self.assertEqual(error.code, 5)
        self.assertEqual(lab.code_of(error), 5)
        error.code = 6
        self.assertEqual(lab.code_of(error), 6)
        self.assertIn("code", dir(lab.DiskFault))
        self.assertEqual(str(pickle.loads(pickle.dumps(error))), "disk")

    def test_python_exceptions_pass_through_unchanged(self):
        def raise_it():
            raise pending[0]

        for make, seen in (lambda: KeyError("k"), "KeyError: 'k'"), (lambda: lab.Fault("mine", 9), "fault 9"):
            pending = [make()]
            with self.assertRaises(Exception) as caught:
                lab.run(raise_it)
            self.assertIs(caught.exception, pending[0])
            self.assertEqual(lab.catch_from(raise_it), seen)

    def test_cpp_exception_crosses_python_and_is_caught_by_its_class(self):
        self.assertEqual(lab.catch_from(lambda: lab.throw_one("disk")), "fault 5")
