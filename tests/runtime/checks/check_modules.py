"""Objects that cross into hand-written pybind11 code, and into a second generated module."""

import datetime

import annex
import lab
from annex import handwritten
from support import SANITIZED, Case, Named, check_invariants


class Handwritten(Case):
    def test_reference_and_value(self):
        w = handwritten.by_value()
        handwritten.append(w)
        self.assertEqual(w.text(), "value!")
        self.assertIs(handwritten.same_widget(w), w)

    def test_shared(self):
        w = lab.Widget("a")
        handwritten.share_widget(w)
        self.assertIs(handwritten.unshare_widget(), w)
        handwritten.share_widget(w)
        del w
        self.assertEqual(handwritten.unshare_widget().text(), "a")

    def test_unique(self):
        box, w = lab.Box(), lab.Widget("a")
        handwritten.put_widget(w)
        self.assert_gone(w.text)
        box.put(handwritten.take_widget())
        self.assertEqual(box.take().text(), "a")

    def test_offset_bases(self):
        d = handwritten.make_diamond()
        self.assertEqual(type(d), lab.Diamond)
        self.assertEqual(handwritten.root(d), 10)
        self.assertEqual(handwritten.tag(d), 4)
        self.assertEqual(handwritten.root(lab.Left()), 10)
        self.assertIs(handwritten.same_right(d), d)
        handwritten.put_right(d)
        self.assertEqual(lab.drop_right(handwritten.take_right()), 3)

    def test_python_subclass(self):
        class Loud(lab.Doubler):
            def name(self):
                return "loud"

        for make, name in (Named, "named"), (Loud, "loud"):
            listener = make()
            self.assertIs(handwritten.same_listener(listener), listener)
            handwritten.share_listener(listener)
            self.assertRaisesRegex(ValueError, "it is shared", lab.World().put, listener)
            del listener
            self.assertEqual(lab.name_of(handwritten.unshare_listener()), name)
            handwritten.put_listener(make())
            self.assertEqual(lab.name_of(handwritten.take_listener()), name)
            handwritten.put_listener(make())
            handwritten.drop_listener()

    def test_derives_from_a_generated_class(self):
        class Sub(handwritten.Extra):
            def on_event(self, x):
                return super().on_event(x) * 10

        class Plain(handwritten.Extra):
            pass

        self.assertEqual([lab.fire(make(), 1) for make in (handwritten.Extra, Sub, Plain)], [2, 20, 2])
        for make in handwritten.make_extra, Sub:
            world = lab.World()
            world.put(make())
            self.assertIsInstance(world.take(), handwritten.Extra)
            world.share(make())
            self.assertEqual(world.shared().name(), "extra")

    def test_limit_pybind11_does_not_see_through_an_unbound_class(self):
        hidden = lab.make_hidden()
        again = handwritten.same_right(hidden)
        self.assertIs(type(again), lab.Right)
        del hidden  # `again` now dangles, and dropping it must not read its virtual base

    def test_plain_data_moves_to_a_unique_ptr(self):
        point = lab.Point(x=2.0)
        self.assertEqual(handwritten.take_point(point), 2.0)
        self.assert_gone(getattr, point, "x")

    def test_enum(self):
        self.assertIs(handwritten.same_color(lab.Color.dark), lab.Color.dark)

    def test_translator_takes_its_own_exception_and_no_other(self):
        self.assertRaisesRegex(InterruptedError, "translated", annex.throw_signal)
        self.assertRaisesRegex(RuntimeError, "of type int", annex.throw_number)

    def test_dead_wrapper_is_not_found_again(self):
        box = lab.Box()
        box.first()
        self.assertEqual(handwritten.same_widget(box.first()).text(), "first")

    def test_closed_object_is_refused(self):
        box = lab.Box()
        first = box.first()
        lab.cxx.close(box)
        self.assertRaisesRegex(ValueError, "Missing value", handwritten.append, first)

    def test_only_a_sanitizer_build_checks_invariants(self):
        self.assertEqual(hasattr(lab.cxx, "_check_invariants"), SANITIZED)
        if SANITIZED:
            widget = lab.Widget("a")
            handwritten.mark_disowned(widget, True)
            self.assertRaisesRegex(AssertionError, "W5: pybind11's holder disagrees", check_invariants, [widget])
            handwritten.mark_disowned(widget, False)


class Inheriting(Case):
    def test_types_are_shared(self):
        box = lab.Box()
        self.assertIs(annex.first_of(box), box.first())
        self.assertIs(type(annex.make_widget()), lab.Widget)
        self.assertIs(annex.green(), lab.Color.green)
        self.assertRaisesRegex(lab.DiskFault, "^annex$", annex.throw_fault)

    def test_parent_sees_the_derived_class(self):
        world = lab.World()
        world.put(annex.make_tripler())
        self.assertIs(type(world.peek()), annex.Tripler)

    def test_super_across_modules(self):
        class Sub(annex.Tripler):
            def depth(self, n):
                return super().depth(0) + n

        self.assertEqual(lab.fire(Sub(), 2), 6)
        self.assertEqual(Sub().depth(5), 5)

    def test_object_that_one_module_shared_moves_to_the_other(self):
        box, widget = lab.Box(), lab.Widget("a")
        box.share(widget)
        box.share()
        annex.drop_widget(widget)
        self.assert_gone(widget.text)

    def test_subclass_is_shared_by_both_modules(self):
        world, listener = lab.World(), Named()
        world.share(listener)
        self.assertEqual(annex.name_of_shared(listener), "named")

    def test_scope_and_totals_span_modules(self):
        before = lab.cxx.total_count()
        with lab.cxx.scope():
            widget = annex.make_widget()
            self.assertEqual(lab.cxx.total_count(), before + 1)
        self.assert_gone(widget.text)


class Converters(Case):
    def test_duration(self):
        self.assertEqual(lab.twice(datetime.timedelta(seconds=1.5)), datetime.timedelta(seconds=3))
        self.assertRaisesRegex(TypeError, "must be datetime.timedelta, not str", lab.twice, "soon")

    def test_container_of_generated_classes(self):
        widgets = [lab.Widget("a"), lab.Widget("b")]
        self.assertEqual(lab.reversed(widgets), widgets[::-1])

    def test_caster(self):
        self.assertEqual(lab.warmer(1.5), 2.5)
        self.assertEqual(lab.warmer(1), 2.0)
        self.assertRaisesRegex(TypeError, "must be float, not str", lab.warmer, "cold")
