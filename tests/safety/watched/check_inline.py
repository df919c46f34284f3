"""What Python sees when code in the module itself frees or destroys."""

import gc
import weakref

import numpy
import pytest
import watched
from watched import Item

GONE = "is no longer valid"
pytestmark = pytest.mark.usefixtures("each_item_dies_once")


def assert_gone(item):
    with pytest.raises(ValueError, match=GONE):
        item.value = 1


def test_a_map_is_cleared():
    registry = watched.Registry()
    item = registry.get(1)
    registry.clear()
    assert_gone(item)


def test_a_unique_ptr_is_reset():
    document = watched.Document()
    root, part = document.root(), document.pair().right
    document.reset()
    assert_gone(root)
    assert_gone(part)


def test_a_vector_in_a_member_grows():
    model = watched.Model()
    items = [model.add(value) for value in range(100)]
    assert_gone(items[0])
    assert items[-1].value == 99


def test_a_handle_raises_and_its_neighbour_works():
    document = watched.Document()
    first, second = document.first_handle(), document.second_handle()
    document.reset()
    assert second.value() == 8
    with pytest.raises(ValueError, match=GONE):
        first.value()


def test_a_handle_that_moves_is_watched_at_its_new_place():
    document = watched.Document()
    moved, unused = document.first_handle(), document.first_handle()
    moved.move_to(document.second_handle())
    unused.move_to(document.second_handle())
    document.reset()
    assert moved.value() == 8
    document.reset_second()
    with pytest.raises(ValueError, match=GONE):
        unused.value()


def test_a_structure_outlives_what_its_public_pointer_points_at():
    document = watched.Document()
    hit = document.hit()
    document.reset()
    assert hit.distance == 3


def test_a_span_raises_after_growth():
    numbers = watched.Numbers()
    view = numbers.view()
    assert list(view) == [7] * 8
    numbers.write(1)
    with pytest.raises(ValueError, match=GONE):
        list(view)


def test_a_result_of_a_free_function_keeps_the_value_of_an_erased_element():
    scene = watched.Scene()
    found = watched.find(scene, 7)
    scene.items.clear()
    assert found.value == 7


def test_a_result_of_a_free_function_raises_once_its_element_has_shifted():
    scene = watched.Scene()
    before, after = watched.find(scene, 7), watched.find(scene, 9)
    del scene.items[1]
    assert before.value == 7
    assert_gone(after)


def test_an_iterator_sees_its_container_cleared():
    chain = watched.Chain()
    walk = iter(chain)
    next(walk)
    chain.clear()
    with pytest.raises(ValueError, match="this iterator is no longer valid"):
        next(walk)


def test_a_loop_may_erase_the_element_that_it_was_given():
    chain, seen = watched.Chain(), []
    for item in chain:
        seen.append(item.value)
        chain.drop_first()
    assert seen == [1, 2, 3]


def test_a_node_far_down_a_linked_list():
    scene = watched.Scene()
    scene.chain.extend(map(Item, range(2000)))
    kept, last = scene.chain[1998], scene.chain[1999]
    scene.replace_last_link()
    assert kept.value == 1998
    assert_gone(last)


def test_a_reference_stays_with_its_node_when_cpp_reorders_a_list():
    scene = watched.Scene()
    scene.chain.extend(map(Item, range(3)))
    first = scene.chain[0]
    scene.reverse_chain()
    del scene.chain[0]
    first.value = 5
    assert [item.value for item in scene.chain] == [1, 5]


def test_a_buffer_outlasts_the_growth_of_its_vector():
    image = watched.Image()
    view = memoryview(image.pixels)
    image.set_size(1000)
    others = [watched.Image() for _ in range(9)]
    for other in others:
        other.pixels[0] = 0
    assert view.tolist() == [7] * 8


@pytest.mark.parametrize(("field", "values"), [("pixels", [7] * 8), ("corners", [1, 2, 3, 4])])
def test_a_buffer_is_kept_from_a_callback(field, values):
    kept = []
    watched.capture(lambda frame: kept.append(memoryview(getattr(frame, field))))
    watched.capture(lambda frame: numpy.asarray(getattr(frame, field)).fill(0))
    assert kept[0].tolist() == values


def test_a_span_that_is_lent_to_a_callback():
    kept = []

    def use(numbers):
        kept.extend([numbers[1:], numpy.asarray(numbers[1:])])
        kept[1][0] = 9

    assert watched.lend_span(use) == 9
    watched.lend_span(lambda numbers: None)
    assert kept[1].tolist() == [9, 3, 4]
    with pytest.raises(ValueError, match=GONE):
        kept[0][0]


def test_a_cast_of_a_freed_object_raises():
    document = watched.Document()
    numbers = watched.cxx.cast(document.wide(), numpy.int32)
    assert numbers[0] == 7
    document.reset()
    with pytest.raises(ValueError, match=GONE):
        numbers[0]


def test_no_write_in_a_callback_is_lost():
    kept = []

    def paint(frame):
        kept.append(numpy.asarray(frame.pixels))
        kept[0][0] = 1
        frame.pixels[1] = 2
        numpy.asarray(frame.pixels)[2] = 3

    assert watched.capture(paint)[:4] == [1, 2, 3, 7]


def test_a_callback_cannot_move_the_receiver():
    scene = watched.Scene()
    with pytest.raises(BufferError, match="while a call is using one of its elements"):
        scene.items[0].after(lambda: scene.items.extend([Item()] * 50))
    scene.items.append(scene.items[0])
    assert len(scene.items) == 4


def test_a_callback_may_change_a_list_around_the_receiver():
    scene = watched.Scene()
    scene.chain.append(Item(1))
    assert scene.chain[0].after(lambda: scene.chain.append(Item(2))) == 5
    assert scene.chain[0].after(scene.chain.clear) == 5


@pytest.mark.parametrize("select", [watched.Scene.select, lambda scene, item: setattr(scene, "selected", item)])
@pytest.mark.parametrize(
    "change",
    [lambda items: items.extend([Item(1)] * 100), lambda items: items.insert(0, Item(1)), lambda items: items.clear()],
)
def test_a_pointer_field_follows_its_element(select, change):
    scene = watched.Scene()
    select(scene, scene.items[0])
    change(scene.items)
    assert scene.value() == 7


def test_a_pointer_field_that_is_cleared_lets_go():
    scene = watched.Scene()
    scene.selected = scene.items[0]
    scene.selected = None
    del scene
    assert Item.alive() == 0


def test_a_polymorphic_object_goes_back_to_a_pool():
    pool = watched.Pool()
    gone, kept = pool.make(0), pool.make(1)
    part = gone.item
    pool.give_back(0)
    assert kept.item.value == 7
    assert_gone(part)
    with pytest.raises(ValueError, match=GONE):
        gone.item = Item()
    pool.give_back(1)


def test_a_parent_deletes_its_children():
    parent, pair = watched.Parent(), watched.Pair()
    part = pair.right
    parent.add(Item(7))
    parent.add_pair(pair)
    del parent
    assert Item.alive() == 0
    assert_gone(part)


def test_a_parent_deletes_a_child_that_enlisted_itself():
    parent = watched.Widget()
    child = watched.Widget(parent)
    parent.delete_children()
    with pytest.raises(ValueError, match=GONE):
        child.delete_children()


class Broad(watched.Brush):
    def width(self):
        return 9

    def clone(self):
        made = Broad()
        Broad.last_clone = weakref.ref(made)
        return made

    def sample(self):
        return Item(4)


def test_a_clone_lasts_until_cpp_deletes_it():
    canvas = watched.Canvas()
    canvas.take_clone(Broad())
    gc.collect()
    assert canvas.width() == 9
    del canvas
    gc.collect()
    assert Broad.last_clone() is None


def test_a_plain_object_that_an_override_makes_outlives_its_maker():
    canvas = watched.Canvas()
    canvas.take_sample(Broad())
    gc.collect()
    assert canvas.value() == 4
