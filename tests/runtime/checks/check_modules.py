"""Objects that cross into hand-written pybind11 code, and into a second generated module."""

import datetime

import annex
import lab
from annex import handwritten
from support import Case, Named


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
        self.assertRaises(ValueError, w.text)
        box.put(handwritten.take_widget())
        self.assertEqual(box.take().text(), "a")

    def test_offset_bases(self):
        d = handwritten.make_diamond()
        self.assertEqual(
            (type(d), handwritten.root(d), handwritten.tag(d), handwritten.root(lab.Left())), (lab.Diamond, 10, 4, 10)
        )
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
            self.assertRaises(ValueError, lab.World().put, listener)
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
        self.assertRaises(ValueError, getattr, point, "x")

    def test_enum(self):
        self.assertIs(handwritten.same_color(lab.Color.dark), lab.Color.dark)

    def test_dead_wrapper_is_not_found_again(self):
        box = lab.Box()
        box.first()
        self.assertEqual(handwritten.same_widget(box.first()).text(), "first")

    def test_closed_object_is_refused(self):
        box = lab.Box()
        first = box.first()
        lab.cxx.close(box)
        self.assertRaises(ValueError, handwritten.append, first)


class Inheriting(Case):
    def test_types_are_shared(self):
        box = lab.Box()
        self.assertIs(annex.first_of(box), box.first())
        self.assertIs(type(annex.make_widget()), lab.Widget)
        self.assertIs(annex.green(), lab.Color.green)
        self.assertRaises(lab.DiskFault, annex.throw_fault)

    def test_parent_sees_the_derived_class(self):
        world = lab.World()
        world.put(annex.make_tripler())
        self.assertIs(type(world.peek()), annex.Tripler)

    def test_super_across_modules(self):
        class Sub(annex.Tripler):
            def depth(self, n):
                return super().depth(0) + n

        self.assertEqual((lab.fire(Sub(), 2), Sub().depth(5)), (6, 5))

    def test_scope_and_totals_span_modules(self):
        before = lab.cxx.total_count()
        with lab.cxx.scope():
            widget = annex.make_widget()
            self.assertEqual(lab.cxx.total_count(), before + 1)
        self.assertRaises(ValueError, widget.text)


class Converters(Case):
    def test_duration(self):
        self.assertEqual(lab.twice(datetime.timedelta(seconds=1.5)), datetime.timedelta(seconds=3))
        self.assertRaises(TypeError, lab.twice, "soon")

    def test_container_of_generated_classes(self):
        widgets = [lab.Widget("a"), lab.Widget("b")]
        self.assertEqual(lab.reversed(widgets), widgets[::-1])

    def test_caster(self):
        self.assertEqual((lab.warmer(1.5), lab.warmer(1)), (2.5, 2.0))
        self.assertRaises(TypeError, lab.warmer, "cold")
