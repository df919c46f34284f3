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


def test_few_numbers_are_a_snapshot_whatever_their_copy_constructor(endings):
    body, positions = endings.Body(), []
    for _ in range(3):
        body.fall()
        positions.append(body.position())
    assert [position.x for position in positions] == [1, 2, 3]


def test_pointer_to_a_container_that_each_step_changes(endings):
    body = endings.Body()
    before = body.whole_path()
    body.fall()
    assert before[0].x == 0


def test_pointer_to_a_member_that_the_body_overwrites(endings):
    assert [item.value for item in list(iter(endings.Scanner().pull, None))] == [1, 2, 3]


@pytest.mark.parametrize("name", ["numbered", "shared_item"])
def test_static_variable_that_the_body_overwrites(endings, name):
    items = list(map(getattr(endings, name), range(3)))
    assert [item.value for item in items] == [0, 1, 2]


def test_old_value_outlasts_a_setter(endings):
    latch = endings.ItemLatch()
    latch.set(endings.Item(1))
    old = latch.get()
    latch.set(endings.Item(2))
    assert old.value == 1


def test_mutable_result_takes_writes_until_it_is_overwritten(endings):
    lexer = endings.Lexer()
    lexer.produce().kind = 9
    assert lexer.kind() == 9


def test_mutable_results_of_two_cursors_are_all_different(endings):
    first, second = endings.Lexer(), endings.Lexer()
    tokens = [lexer.produce() for lexer in (first, second, first, second, first)]
    del first, second
    assert [token.kind for token in tokens] == [1, 1, 2, 2, 3]


def test_mutable_result_outlasts_another_method_that_refills_it(endings):
    lexer = endings.Lexer()
    tokens = [lexer.produce(), lexer.with_kind(7)]
    assert [token.kind for token in tokens] == [1, 7]


def test_late_write_to_a_value_that_was_only_partly_overwritten_is_refused(endings):
    old = endings.shared_item(1)
    endings.shared_item(2)
    with pytest.raises((TypeError, AttributeError), match="read-only"):
        old.value = 3


def test_value_that_is_looked_up_keeps_its_address(endings):
    body = endings.Body()
    assert body.index_of(body.point(0)) == 0


def test_write_through_a_plain_getter_is_not_lost(endings):
    editor = endings.Editor()
    token = editor.edited()
    editor.restart()
    with pytest.raises(TypeError, match=r"const|read-only"):
        token.kind = 9


def test_iterator_with_its_own_copy_of_the_element(endings):
    iterator, tokens = endings.Counting().begin(), []
    for _ in range(3):
        tokens.append(iterator.dereference())
        iterator.increment()
    assert [token.kind for token in tokens] == [1, 2, 3]


def test_loop_over_such_an_iterator(endings):
    assert [token.kind for token in list(endings.Counting())] == [1, 2, 3]


@pytest.mark.parametrize("name", ["by_value", "defaulted_by_value"])
def test_class_that_would_free_twice_is_not_passed_by_value(endings, name):
    assert not hasattr(endings, name)


def test_class_that_would_free_twice_is_passed_as_an_rvalue(endings):
    assert endings.by_rvalue(endings.Shallow()) == 7


def test_class_that_would_free_twice_is_not_copied_into_an_optional(endings):
    with pytest.raises(TypeError, match="list its class under `copyable`"):
        endings.in_optional(endings.Shallow())


def test_class_that_would_free_twice_is_not_copied_into_a_vector(endings):
    with pytest.raises(TypeError, match="list its class under `copyable`"):
        endings.in_vector([endings.Shallow()])


def test_implicit_assignment_that_would_free_twice_is_refused(endings):
    with pytest.raises(AttributeError, match="is not writable"):
        endings.HoldsHalfDeep().inner = endings.HalfDeep()


@pytest.mark.parametrize("name", ["Label", "Vouched"])
def test_idle_destructor_or_the_preset_allows_a_copy(endings, name):
    assert endings.initial(getattr(endings, name)()) == "s"


def test_a_cursors_mutable_value_under_a_plain_name(endings):
    reader = endings.Stepper()
    tokens = [reader.value() for _ in range(3) if reader.next()]
    assert [token.kind for token in tokens] == [1, 2, 3]
