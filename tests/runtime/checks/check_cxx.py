"""The `cxx` submodule."""

import threading

import lab
from lab import cxx
from support import Case, Named


class Layout(Case):
    def test_address(self):
        segment = lab.Segment()
        self.assertEqual(cxx.address(segment.to) - cxx.address(segment), 16)
        self.assertIs(cxx.is_null(segment), False)
        self.assertIs(cxx.is_null(None), True)
        self.assertEqual(cxx.address(None), 0)
        self.assertRaisesRegex(TypeError, r"needs a C\+\+ object, not int", cxx.address, 3)

    def test_void_pointer(self):
        point = lab.Point()
        handle = lab.same_address(point)
        self.assertIs(lab.same_address(handle), handle)
        self.assertEqual(int(handle), cxx.address(point))
        self.assertIsInstance(lab.same_address(bytearray(1)), cxx.Address)
        for readonly in b"x", lab.Box().view():
            self.assertRaisesRegex(
                TypeError, "must be an address, a mutable object or a writable", lab.same_address, readonly
            )

    def test_sizes_and_offsets(self):
        self.assertEqual([cxx.sizeof(each) for each in (lab.Segment, lab.Point(), lab.Color)], [32, 16, 1])
        self.assertEqual(cxx.offsetof(lab.Point, "y"), 8)
        self.assertEqual(cxx.offsetof(lab.Definition, "note"), 8)
        diamond = lab.Diamond()
        self.assertEqual(cxx.offsetof(lab.Diamond, "fourth"), cxx.offsetof(diamond, "fourth"))
        self.assertGreater(cxx.offsetof(diamond, "number"), 16)
        self.assertRaisesRegex(TypeError, "a virtual base has no fixed offset", cxx.offsetof, lab.Diamond, "number")
        self.assertRaisesRegex(AttributeError, "no field 'z'", cxx.offsetof, lab.Point, "z")
        self.assertRaisesRegex(TypeError, r"has no known C\+\+ size", cxx.sizeof, lab.Handle)

    def test_totals(self):
        count, size = cxx.total_count(), cxx.total_bytes()
        segment = lab.Segment()
        end = segment.to
        self.assertEqual(cxx.total_count() - count, 1)
        self.assertEqual(cxx.total_bytes() - size, 32)
        del segment, end
        lab.Box().put(lab.Widget("a"))
        lab.World().put(Named())
        self.assertEqual(cxx.total_count(), count)
        self.assertEqual(cxx.total_bytes(), size)


class Closing(Case):
    def test_close_ends_the_object_and_its_borrowers(self):
        document = lab.Document(2)
        element, cursor = document.first().next(), document.cursor()
        cxx.close(document)
        cxx.close(document)
        self.assertEqual(self.alive(), 0)
        self.assertIs(cxx.is_null(element), True)
        for use in document.first, element.id, cursor.id:
            self.assert_gone(use)
        self.assertIn("no longer valid", repr(document))

    def test_kept_object_waits_for_its_keeper(self):
        definition, box = lab.Definition(), lab.Box()
        definition.shape = box.first()
        cxx.close(box)
        self.assert_gone(box.first)
        self.assertEqual(self.alive(), 1)
        definition.shape = None
        self.assertEqual(self.alive(), 0)

    def test_close_during_a_callback_waits_for_the_call(self):
        document, counts = lab.Document(3), []
        document.visit(lambda _: (cxx.close(document), counts.append(self.alive())))
        self.assertEqual(counts, [3, 3, 3])
        self.assertEqual(self.alive(), 0)

    def test_close_gives_up_only_pythons_share(self):
        box, widget = lab.Box(), lab.Widget("a")
        box.share(widget)
        cxx.close(widget)
        self.assertEqual(box.shared().text(), "a")

    def test_adopt(self):
        handle = cxx.adopt(lab.open_handle(), lab.close_handle)
        self.assertRaisesRegex(ValueError, "has an owner already", cxx.adopt, handle, lab.close_handle)
        self.assertEqual(self.alive(), 1)
        del handle
        self.assertEqual(self.alive(), 0)
        cxx.close(cxx.adopt(lab.open_handle(), lab.close_handle))
        lab.close_handle(cxx.adopt(lab.open_handle(), lab.close_handle))


class Scopes(Case):
    def test_scope_closes_what_was_made_inside(self):
        outside = lab.Widget("outside")
        with cxx.scope() as scope:
            made, kept = outside.copy(), scope.keep(lab.Box().first())
            with cxx.scope():
                inner = lab.Widget("inner")
            self.assertIs(cxx.is_null(inner), True)
            self.assertEqual(made.text(), "outside")
        self.assert_gone(made.text)
        self.assertEqual(kept.text(), "first")
        self.assertEqual(outside.text(), "outside")
        self.assertEqual(self.alive(), 2)

    def test_keeper_closes_first_in_any_order(self):
        with cxx.scope():
            world = lab.World()
            listener = Named()
            world.watch(listener)
        self.assertEqual(lab.events().split(), ["~World(named)", "~Listener"])
        self.assertEqual(self.alive(), 0)

    def test_scope_inside_a_callback_does_not_wait_for_the_call(self):
        def step():
            with cxx.scope():
                widget = lab.Widget("a")
            seen.append((cxx.is_null(widget), self.alive()))

        seen = []
        lab.run(step)
        self.assertEqual(seen, [(True, 0)])

    def test_scope_belongs_to_its_thread(self):
        made = []
        with cxx.scope():
            thread = threading.Thread(target=lambda: made.append(lab.Widget("other")))
            thread.start()
            thread.join()
        self.assertEqual(made[0].text(), "other")
