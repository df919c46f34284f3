"""What borrowed results and stored arguments keep alive."""

import copy
import weakref

import lab
from support import Case, Named


class Borrowing(Case):
    def test_result_keeps_the_receiver_and_arguments(self):
        clone = lab.Document(1).first().clone_into(lab.Document())
        self.assertEqual(clone.id(), 0)
        self.assertEqual(self.alive(), 2)

    def test_freed_memory_raises(self):
        slot = lab.Replaceable()
        gone = slot.get()
        slot.replace()
        self.assert_gone(getattr, gone, "number")
        self.assertEqual(slot.get().number, 1)

    def test_no_chain(self):
        for start in lab.Document.first, lab.Document.cursor:
            position = start(lab.Document(10_000))
            first = weakref.ref(position)
            for _ in range(9_999):
                position = position.next()
            self.assertIsNone(first())
            self.assertEqual(position.id(), 9_999)

    def test_handle_passes_on_its_owner(self):
        cursor = lab.Document(2).cursor()
        element, duplicate, handle = cursor.element(), copy.copy(cursor), weakref.ref(cursor)
        del cursor
        self.assertIsNone(handle())
        self.assertEqual(element.id(), 0)
        del element
        self.assertEqual(duplicate.next().id(), 1)

    def test_const_result_is_a_view_or_a_copy(self):
        box, segment = lab.Box(), lab.Segment()
        self.assertRaisesRegex(TypeError, "read-only", box.view().append, "!")
        self.assertEqual(box.view().text(), "first")
        first = box.first()
        self.assertIs(box.view(), first)
        first.append("!")
        segment.start().x = 1.0
        self.assertEqual(segment.from_.x, 0.0)

    def test_field_writes_through_and_keeps_its_owner(self):
        segment = lab.Segment()
        segment.to.x = 2.0
        end = segment.to
        del segment
        self.assertEqual(end.x, 2.0)

    def test_destroyed_object_raises_and_its_address_is_reused(self):
        arena = lab.Arena()
        body = arena.create()
        widget = body.widget()
        arena.destroy(body)
        again = arena.create()
        self.assert_gone(body.id)
        self.assert_gone(widget.text)
        self.assert_gone(arena.destroy, body)
        self.assertEqual(again.widget().text(), "own")

    def test_callback_argument_expires(self):
        saved = []
        lab.with_temporary(lambda element: saved.extend([element, element.widget(), element.widget().text()]))
        self.assert_gone(saved[0].id)
        self.assert_gone(saved[1].text)
        self.assertEqual(saved[2], "own")

    def test_known_wrapper_outlives_a_callback(self):
        document, seen = lab.Document(2), []
        first, second = document.first(), document.first().next()
        document.visit(seen.append)
        self.assertIs(seen[0], first)
        self.assertEqual(first.id(), 0)
        self.assertEqual(second.id(), 1)


class Links(Case):
    def test_lone_field_replaces_its_link(self):
        world = lab.World()
        for name in "abc":
            world.watch(Named(name))
        self.assertEqual(world.watched_name(), "c")
        self.assertEqual(self.alive(), 2)

    def test_call_that_stores_nothing_drops_nothing(self):
        world = lab.World()
        world.watch(Named("stored"))
        world.greet(Named("passing"))
        self.assertEqual(self.alive(), 2)
        self.assertEqual(world.watched_name(), "stored")

    def test_container_keeps_each_object_once(self):
        audience, listener = lab.Audience(), Named("a")
        for each in listener, Named("b"), listener:
            audience.add(each)
        del listener, each
        self.assertEqual(self.alive(), 2)
        self.assertEqual(audience.names(), "aba")

    def test_copied_argument_is_not_kept(self):
        warehouse = lab.Warehouse()
        warehouse.store(lab.Widget("a"))
        self.assertEqual(self.alive(), 1)

    def test_nothing_is_linked_to_its_own_owner(self):
        document = lab.Document(1)
        document.select(document.first())
        reference = weakref.ref(document)
        del document
        self.assertIsNone(reference())

    def test_pointer_field(self):
        definition = lab.Definition()
        for name in "ab":
            definition.shape = lab.Widget(name)
            definition.note = name * 50
        self.assertEqual(self.alive(), 1)
        self.assertEqual(definition.shape.text(), "b")
        self.assertEqual(definition.note, "b" * 50)
        definition.shape = None
        self.assertEqual(self.alive(), 0)
        self.assertIsNone(definition.shape)

    def test_pointer_field_of_a_member(self):
        project = lab.Project()
        project.definition.shape = lab.Widget("a")
        self.assertEqual(self.alive(), 1)
        self.assertEqual(project.definition.shape.text(), "a")

    def test_copy_inherits_links(self):
        definition, project = lab.Definition(), lab.Project()
        for name in "ab":
            definition.shape = lab.Widget(name)
            project.definition = definition
        copies = [copy.copy(definition), copy.copy(project.definition), lab.Definition(definition)]
        definition.shape = None
        self.assertEqual(self.alive(), 1)
        self.assertEqual(project.definition.shape.text(), "b")
        project.definition = definition
        while copies:
            self.assertEqual(self.alive(), 1)
            self.assertEqual(copies.pop().shape.text(), "b")

    def test_result_keeps_what_a_replaced_link_kept(self):
        project = lab.Project()
        project.definition.shape = lab.Widget("a")
        snapshot = project.snapshot()
        project.definition.shape = None
        self.assertEqual(self.alive(), 1)
        self.assertEqual(snapshot.shape.text(), "a")

    def test_product_keeps_its_maker_until_the_maker_has_it(self):
        for make, give in (lab.Stage.hire, lab.Stage.cast), (lab.Stage.invite, lab.Stage.host):
            actor = make(lab.Stage())
            self.assertEqual(self.alive(), 1)
            give(actor.stage, actor)
            del actor
            self.assertEqual(self.alive(), 0)

    def test_links_follow_a_moved_object(self):
        stage, actor = lab.Stage(), lab.Actor()
        actor.prop = lab.Widget("sword")
        stage.cast(actor)
        self.assertEqual(self.alive(), 2)
        self.assertEqual(stage.prop(), "sword")

    def test_singleton_keeps_only_what_python_owns(self):
        definition, widget = lab.common_definition(), lab.common_widget()
        definition.shape = lab.Widget("a")
        self.assertEqual(definition.shape.text(), "a")
        definition.shape, reference = widget, weakref.ref(widget)
        del widget
        self.assertIsNone(reference())
        self.assertEqual(definition.shape.text(), "common")
        self.leaks = 1  # the static widget

    def test_converted_argument_is_kept(self):
        ruler = lab.Ruler(5)
        self.assertEqual(self.alive(), 1)
        self.assertEqual(ruler.read(), 5)

    def test_none_is_refused_for_a_plain_pointer(self):
        self.assertRaisesRegex(TypeError, "must be Listener, not None", lab.World().watch, None)

    def test_class_with_a_destructor_and_pointers_is_not_copied(self):
        self.assertRaisesRegex(TypeError, "cannot pickle a lab.World", copy.copy, lab.World())
