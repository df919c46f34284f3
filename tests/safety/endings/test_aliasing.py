"""Two Python values are never one C++ value by surprise."""

import copy
import gc

import pytest


def collect(walk, name):
    shapes = []
    while walk.More():
        shapes.append(getattr(walk, name)())
        walk.Next()
    return [shape.name for shape in shapes]


@pytest.mark.parametrize("name", ["Current", "Value"])
def test_cursor_gives_a_new_value_at_each_step(endings, name):
    assert collect(endings.Walk(), name) == ["a", "b", "c"]


def test_rule_makes_it_a_view_again(endings):
    assert collect(endings.Walk(), "Live") == ["d", "d", "d"]


def test_other_const_reference_is_still_a_view(endings):
    drawing = endings.Drawing()
    shape = drawing.shape()
    drawing.outline.name = "b"
    assert shape.name == "b"


@pytest.mark.parametrize("name", ["Mesh", "Model", "Meshes"])
def test_deepcopy_that_would_share_is_refused(endings, name):
    with pytest.raises(TypeError, match=f"cannot deep-copy this .*{name}: a copy shares"):
        copy.deepcopy(getattr(endings, name)())


def test_deepcopy_of_a_raw_pointer_is_refused_unless_it_is_null(endings):
    slot = endings.Slot()
    assert copy.deepcopy(slot).target is None
    slot.target = endings.Item()
    with pytest.raises(TypeError, match="cannot deep-copy"):
        copy.deepcopy(slot)


def test_deepcopy_may_share_what_cannot_change(endings):
    assert copy.deepcopy(endings.Frozen()).data.value == 7


def test_deepcopy_uses_a_copy_constructor_that_clones(endings):
    original = endings.Cloning()
    copy.deepcopy(original).item.value = 1
    assert original.item.value == 7


def test_copy_of_an_element_keeps_its_target_without_all_the_links(endings):
    rack = endings.Rack()
    rack.slots = [endings.Slot()] * 100
    for number, slot in enumerate(rack.slots):
        slot.target = endings.Item(number)
    twin = copy.copy(rack.slots[42])
    assert len(gc.get_referents(twin)) <= 2
    del rack, slot
    assert twin.target.value == 42
