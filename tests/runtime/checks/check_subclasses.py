"""Python subclasses that override virtual functions."""

import gc
import traceback
import weakref
from unittest import mock

import lab
from annex import handwritten
from support import Case, Named


class Heavy(lab.Node):
    def weight(self):
        return 100


class Bare(lab.Listener):
    pass


class Subclasses(Case):
    def test_init_misuse(self):
        class Forgets(lab.Widget):
            def __init__(self):
                pass

        class Early(lab.Widget):
            def __init__(self):
                self.text()

        self.assertRaisesRegex(TypeError, "must be called", Forgets)
        self.assertRaisesRegex(ValueError, "has not run", Early)
        self.assertRaisesRegex(ValueError, "has not run", lab.Widget.__new__(lab.Widget).text)
        self.assertRaisesRegex(TypeError, "has already run", lab.Widget("a").__init__, text="b")
        self.assertRaisesRegex(
            TypeError, "cannot initialise a lab.Diamond", lab.Left.__init__, lab.Diamond.__new__(lab.Diamond)
        )
        self.assertRaisesRegex(TypeError, "missing argument 1", lab.Cursor)
        self.assertRaisesRegex(TypeError, "must be Listener, not None", lab.fire, None, 1)

    def test_two_bound_bases_need_no_init(self):
        class Both(lab.Listener, lab.Node):
            pass

        self.assertEqual(lab.fire(Both(), 1), 2)
        self.assertEqual(Both().weight(), 1)

    def test_override_and_super(self):
        self.assertEqual(lab.fire(Named(), 1), 20)
        self.assertEqual(handwritten.fire(Named(), 1), 20)
        self.assertEqual(lab.fire(Bare(), 1), 2)
        self.assertEqual(lab.Listener.on_event(Named(), 1), 2)
        self.assertEqual(lab.fire_on_thread(Named(), 1), 20)
        self.assertRaisesRegex(NotImplementedError, "pure virtual", lab.name_of, Bare())
        self.assertRaisesRegex(TypeError, "abstract", lab.Listener)
        self.assertRaisesRegex(TypeError, r"the result of name\(\) must be str, not int", lab.name_of, Named(3))

    def test_super_reaches_a_private_override(self):
        class Sub(lab.Doubler):
            def name(self):
                return super().name() + str(super().on_event(4))

        self.assertEqual(lab.name_of(Sub()), "doubler8")

    def test_recursion_through_both_languages(self):
        class Deep(lab.Listener):
            def depth(self, n):
                seen.append(n)
                return super().depth(n)

        seen = []
        self.assertEqual(Deep().depth(3), 3)
        self.assertEqual(seen, [3, 2, 1, 0])

    def test_exception(self):
        class Raises(lab.Listener):
            def on_event(self, x):
                raise KeyError(x)

        for fire in lab.fire, handwritten.fire:
            try:
                fire(Raises(), 7)
                self.fail()
            except KeyError as error:
                self.assertEqual(error.args, (7,))
                self.assertEqual(traceback.extract_tb(error.__traceback__)[-1].name, "on_event")

    def test_instance_lasts_while_cpp_has_the_object(self):
        for give, get in (
            (lab.World.share, lab.World.shared),
            (lab.World.put, lab.World.peek),
            (lab.World.put, lab.World.take),
        ):
            world, listener = lab.World(), Named("kept")
            ref = weakref.ref(listener)
            give(world, listener)
            del listener
            gc.collect()
            self.assertEqual(lab.name_of(get(world)), "kept")
            del world
            self.assertIsNone(ref())

    def test_cpp_deletes_a_subclass_that_python_still_names(self):
        world, listener = lab.World(), Named()
        world.put(listener)
        del world
        self.assert_gone(lab.fire, listener, 1)

    def test_shared_from_this_keeps_the_instance(self):
        galaxy = lab.Galaxy()
        Heavy().join(galaxy)
        self.assertEqual(lab.weight_of(galaxy), 100)
        lab.drop_node(Heavy())

    def test_weak_ptr_lasts_as_long_as_the_python_object(self):
        world, listener = lab.World(), Named()
        world.observe(listener)
        gc.collect()
        self.assertEqual(world.observed_name(), "named")
        del listener
        gc.collect()
        self.assertEqual(world.observed_name(), "expired")

    def test_exception_in_a_noexcept_override_is_raised_afterwards(self):
        class Raises(Named):
            def quietly(self):
                raise KeyError("quietly")

        self.assertRaisesRegex(KeyError, "quietly", lab.fire_quietly, Raises())
        self.assertEqual(lab.fire_quietly(Named()), 0)

    def test_exception_under_a_noexcept_function_ends_the_call(self):
        class Raises(lab.Source):
            def listener(self):
                raise KeyError("none")

        for _ in range(3):
            self.assertRaisesRegex(KeyError, "none", lab.fire_found, Raises(), 2.0)
            with mock.patch("sys.unraisablehook") as hook:
                self.assertRaisesRegex(KeyError, "none", lab.fire_found_on_thread, Raises())
            hook.assert_called_once()

    def test_returned_c_string_outlives_the_override(self):
        class Titled(Named):
            def title(self):
                return "ab" * len(self.label)

        self.assertEqual(lab.title_of(Titled()), "ababababab")
