"""Values, shared_ptr, unique_ptr and inheritance."""

import weakref

import lab
from annex import handwritten
from support import Case, Named


class Ownership(Case):
    def test_value(self):
        w = lab.Widget(text="x" * 40)
        self.assertEqual(w.copy().text(), "x" * 40)
        self.assertEqual(self.alive(), 1)

    def test_shared(self):
        box, w = lab.Box(), lab.Widget("a")
        box.share(w)
        self.assertIs(box.shared(), w)
        del w
        self.assertEqual(box.shared().text(), "a")
        box.share()
        self.assertIsNone(box.shared())
        self.assertEqual(self.alive(), 1)

    def test_unique(self):
        box, w = lab.Box(), lab.Widget("a")
        box.put(w)
        for use in lab.Widget.text, box.put, box.share:
            self.assert_gone(use, w)
        self.assertRaisesRegex(ValueError, "Missing value", handwritten.append, w)
        self.assertEqual(box.take().text(), "a")

    def test_unique_is_refused(self):
        box, w = lab.Box(), lab.Widget("a")
        box.share(w)
        first = box.first()
        for widget in w, lab.make_shared():
            self.assertRaisesRegex(ValueError, "it is shared", box.put, widget)
        self.assertRaisesRegex(ValueError, "Python does not own it", box.put, first)
        self.assertRaisesRegex(ValueError, "other objects point into it", lab.drop_box, box)
        self.assertRaisesRegex(ValueError, "destructor is not virtual", lab.drop_tag, lab.Diamond())

    def test_failed_call_disowns_nothing(self):
        w = lab.Widget("a")
        self.assertRaisesRegex(TypeError, "argument 2 .* must be Widget, not int", lab.drop_two, w, 3)
        self.assertEqual(w.text(), "a")
        self.assertRaisesRegex(ValueError, "the call is also given it", lab.drop_two, w, w)

    def test_borrowed(self):
        box = lab.Box()
        first = box.first()
        self.assertIs(type(first), lab.Widget)
        self.assertIs(box.first(), first)
        del box
        self.assertEqual(first.text(), "first")

    def test_borrowed_then_handed_over(self):
        box = lab.Box()
        box.put(lab.Widget("a"))
        w = box.peek()
        self.assertIs(box.take(), w)
        del box
        self.assertEqual(w.text(), "a")
        self.assertEqual(self.alive(), 1)

    def test_shared_from_this(self):
        for make in lab.Node, lab.make_node, handwritten.raw_node:
            galaxy, node = lab.Galaxy(), make()
            self.assertIs(node.me(), node)
            node.join(galaxy)
            self.assertRaisesRegex(ValueError, "it is shared", lab.drop_node, node)
            del node
            node = galaxy.node()
            del galaxy
            self.assertEqual(node.weight(), 1)
            self.assertEqual(self.alive(), 1)
            del node
            lab.drop_node(make())
            handwritten.put_node(make())
            handwritten.drop_node()

    def test_raw_pointer_is_handed_over_and_back(self):
        box, w = lab.Box(), lab.Widget("a")
        box.adopt(w)
        self.assertIs(box.peek(), w)
        self.assertIs(box.release(), w)
        box.adopt(w)
        del box
        self.assertEqual(w.text(), "a")
        self.assertEqual(self.alive(), 2)

    def test_part_is_shared_with_its_owner(self):
        owner, box = lab.Box(), lab.Box()
        box.share(owner.first())
        del owner
        self.assertEqual(box.shared().text(), "first")
        self.assertEqual(self.alive(), 2)

    def test_intrusive_count(self):
        tally = lab.Tally()
        self.assertIs(tally.self(), tally)
        self.assertEqual(tally.references(), 1)

    def test_failed_constructor_leaves_nothing(self):
        class Sub(lab.Fragile):
            pass

        for make in lab.Fragile, Sub:
            self.assertRaisesRegex(ValueError, "^broken$", make, True)
            make(False)

    def test_weak_reference_is_not_revived_by_reuse(self):
        reference = weakref.ref(lab.Widget("a"))
        again = lab.Widget("b")
        self.assertIsNone(reference())
        self.assertEqual(again.text(), "b")

    def test_alignment(self):
        self.assertEqual({lab.cxx.address(each) % 64 for each in [lab.Aligned() for _ in range(50)]}, {0})

    def test_members_of_a_packed_class(self):
        frame = lab.Frame()
        frame.length, frame.ports[1], frame.at.seconds = 20, 300, 4000
        self.assertEqual(frame.sum(), 4320)
        self.assertEqual(list(frame.ports), [0, 300])

    def test_packed_array_reaches_cpp_as_an_aligned_copy(self):
        frame = lab.Frame()
        frame.ports[1] = 7
        self.assertEqual(lab.last_if_aligned(frame.ports, 2), 7)


class Inheritance(Case):
    def test_adjustment_downcast_and_identity(self):
        class Sub(lab.Diamond):
            pass

        for make in lab.Diamond, lab.make_diamond, lab.make_hidden, Sub:
            d = make()
            self.assertIsInstance(d, lab.Diamond)
            self.assertEqual(d.root(), 1)
            self.assertEqual(d.left(), 2)
            self.assertEqual(d.right(), 3)
            self.assertEqual(d.tag(), 4)
            for same in d.as_root(), d.as_right(), d.as_tag():
                self.assertIs(same, d)
            self.assertEqual(lab.drop_right(d), 3)

    def test_lone_base_at_an_offset(self):
        self.assertEqual(lab.fire(lab.Doubler(), 4), 8)
        self.assertEqual(handwritten.fire(lab.Doubler(), 4), 8)

    def test_borrowed_derived_object_handed_over(self):
        world = lab.World()
        world.put(lab.Doubler())
        doubler = world.peek()
        self.assertIs(world.take(), doubler)
        world.put(doubler)
        self.assertIsNot(world.peek(), doubler)

    def test_two_bound_bases_in_python(self):
        class Both(lab.Widget, Named):
            def __init__(self):
                lab.Widget.__init__(self, "both")
                Named.__init__(self)

        world, both = lab.World(), Both()
        self.assertEqual(both.text(), "both")
        self.assertEqual(lab.fire(both, 1), 20)
        world.share(both)
        self.assertIs(world.shared(), both)
        world.share()
        world.put(both)
        self.assertIs(world.take(), both)

    def test_bases_without_a_python_order(self):
        knot = lab.Knot()
        self.assertEqual(knot.up, 1)
        self.assertEqual(knot.down, 2)
        self.assertIsInstance(knot, lab.DownUp)
