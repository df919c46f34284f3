"""Objects that die in place, and keepers whose targets another object destroys."""

import copy
import gc

import pytest
import watched
from watched import Item

GONE = "is no longer valid"
DANGLES = "points at .* that has been destroyed or moved"
pytestmark = pytest.mark.usefixtures("each_item_dies_once")


@pytest.mark.parametrize(
    ("get", "end"),
    [
        ("front", "pop_front"),
        ("letter", "pop_letter"),
        ("cell", "pop_cell"),
        ("current", "discard"),
        ("in_tray", "pop_tray"),
        ("in_optional", "reset_optional"),
        ("in_variant", "switch_variant"),
    ],
)
def test_an_element_dies_in_place_and_its_neighbour_works(get, end):
    desk = watched.Desk()
    gone, kept = getattr(desk, get)(), desk.back()
    getattr(desk, end)()
    assert kept.text == "y" * 40
    with pytest.raises(ValueError, match=GONE):
        copy.copy(gone)


def erased_from_a_map(point):
    store = watched.Store()
    point(store.fetch(7))
    store.forget(7)


def popped_from_a_vector(point):
    stock = watched.Stock()
    point(stock.last())
    stock.shrink()


def moved_by_growth(point):
    stock = watched.Stock()
    point(stock.last())
    stock.grow()


def deleted_by_its_parent(point):
    group, item = watched.Group(), Item(7)
    group.put(item)
    point(item)


def deleted_by_a_function(point):
    point(item := Item(7))
    watched.finish(item)


ENDS = [erased_from_a_map, popped_from_a_vector, moved_by_growth, deleted_by_its_parent, deleted_by_a_function]


@pytest.mark.parametrize("end", ENDS)
@pytest.mark.parametrize("use", [watched.Viewer.value, watched.Viewer.redraw, watched.Viewer.shown, watched.value_in])
def test_a_keeper_raises_until_it_points_elsewhere(end, use):
    viewer = watched.Viewer()
    end(viewer.show)
    with pytest.raises(ValueError, match=DANGLES):
        use(viewer)
    viewer.show(Item(3))
    assert viewer.value() == 3


@pytest.mark.parametrize("end", ENDS)
def test_a_container_of_pointers_raises_until_it_is_cleared(end):
    selection = watched.Selection()
    selection.add(Item(1))
    end(selection.add)
    gc.collect()
    with pytest.raises(ValueError, match=DANGLES):
        selection.total()
    selection.clear()
    assert selection.total() == 0


def test_memory_stays_for_a_hiding_keeper_after_the_deleter_has_died():
    item, spy, bin_ = Item(3), watched.Spy(), watched.Bin()
    spy.follow(item)
    bin_.put(item)
    del bin_
    with pytest.raises(ValueError, match=GONE):
        _ = item.value
    spy.first_byte()  # which the sanitizer checks
    assert item in gc.get_referents(spy)


def test_a_keeper_that_is_a_member():
    window = watched.Window()
    erased_from_a_map(window.viewer.show)
    with pytest.raises(ValueError, match=DANGLES):
        window.viewer.value()


def test_a_copy_of_a_keeper():
    viewer = watched.Viewer()
    erased_from_a_map(viewer.show)
    twin = copy.copy(viewer)
    del viewer
    with pytest.raises(ValueError, match=DANGLES):
        twin.value()


def test_a_keeper_works_while_others_are_erased():
    store, viewer = watched.Store(), watched.Viewer()
    viewer.show(store.fetch(7))
    store.fetch(8)
    store.forget(8)
    assert viewer.value() == 7


def test_a_keeper_that_the_library_has_unlinked_works():
    world, joint = watched.World(), watched.Joint()
    joint.attach(world.make())
    world.explode()
    assert not joint.is_attached()


@pytest.mark.parametrize(("get", "use"), [("slice", list), ("entry", watched.Entry.value)])
def test_a_value_that_points_at_what_was_freed(get, use):
    ledger = watched.Ledger()
    value = getattr(ledger, get)()
    assert use(value)
    ledger.refill()
    with pytest.raises(ValueError, match=DANGLES):
        use(value)


def test_a_public_pointer_to_what_was_freed():
    document = watched.Document()
    hit = document.hit()
    document.reset()
    with pytest.raises(ValueError, match=DANGLES):
        hit.item.value = 1


def count_after_collecting():
    gc.collect()
    return Item.alive()


def test_a_link_ends_when_cpp_frees_its_singleton():
    watched.Lamp.instance().show(Item(7))
    assert count_after_collecting() == 1
    assert watched.Lamp.instance().value() == 7
    watched.Lamp.switch_off()
    assert count_after_collecting() == 0


def test_a_link_ends_when_cpp_frees_what_was_moved_into_it():
    viewer = watched.Viewer()
    viewer.show(Item(7))
    watched.install(viewer)
    assert count_after_collecting() == 1
    assert watched.installed_value() == 7
    watched.install(watched.Viewer())
    assert count_after_collecting() == 0


def test_a_share_gets_the_links_that_a_reference_made():
    frame = watched.Frame()
    frame.raw().show(Item(7))
    viewer = frame.shared()
    del frame
    assert count_after_collecting() == 1
    assert viewer.value() == 7


def test_what_an_override_only_lends_dies_with_it():
    class Fresh(watched.Picker):
        def pick(self):
            return Item(3)

        ruled = pick

    assert watched.picked(Fresh()) == 6
    assert count_after_collecting() == 0


def test_an_element_that_was_moved_from_raises():
    first, second = watched.Purse(), watched.Purse()
    first.tokens[0] = second.tokens[1]
    assert first.tokens[0].value() == 2
    with pytest.raises(ValueError, match="was moved from"):
        second.tokens[1].value()


@pytest.mark.parametrize(
    "refill", [lambda purse: purse.renew(1), lambda purse: purse.tokens.__setitem__(1, watched.Token(9))]
)
def test_an_element_that_was_moved_from_gets_a_new_value(refill):
    purse = watched.Purse()
    purse.tokens[0] = purse.tokens[1]
    refill(purse)
    assert purse.tokens[1].value() == 9
    del purse
    assert Item.alive() == 0


def test_uncopyable_elements_swap():
    tokens = watched.Purse().tokens
    tokens[0], tokens[1] = tokens[1], tokens[0]
    assert [token.value() for token in tokens] == [2, 1]


@pytest.mark.parametrize(("make", "call"), [(watched.Token, watched.spend), (Item, watched.drop_and_read)])
def test_what_a_call_moves_is_not_passed_twice(make, call):
    made = make(3)
    with pytest.raises(ValueError, match="the call is also given it"):
        call(made, made)
    assert call(make(1), made) >= 3


def test_the_copy_of_a_callbacks_argument_notices_what_was_freed():
    copies = []
    watched.announce(lambda notice: copies.append(copy.copy(notice)))
    assert copies[0].code == 7
    assert copies[0].text == "x" * 40
    with pytest.raises(ValueError, match=DANGLES):
        _ = copies[0].item
