"""A copy stands for its original's address, and nothing outlasts the memory that it points at."""

import copy
import gc
import weakref

import pytest

GONE = "is no longer valid"
DANGLES = "points at .* that has been destroyed or moved"


def test_copy_of_a_plain_result_is_found_by_its_address(endings):
    atlas = endings.Atlas()
    assert atlas.index_of(atlas.tint(2)) == 2


def test_copy_whose_original_has_changed_has_no_place(endings):
    atlas = endings.Atlas()
    tint = atlas.tint(2)
    atlas.redden(2)
    for find in (atlas.index_of, atlas.has):
        with pytest.raises(ValueError, match=r"finds this .*Tint by its address.*`returns: borrowed`"):
            find(tint)
    atlas.set_first(tint)
    assert atlas.tint(0).red == 0


def test_copy_is_found_by_its_address_as_a_receiver(endings):
    atlas = endings.Atlas()
    assert atlas.tint(2).after(atlas.tint(0)) == 2


def test_call_that_only_reads_gets_the_copies(endings):
    atlas = endings.Atlas()
    atlas.redden(0)
    atlas.set_two(atlas.tint(1), atlas.tint(0))
    assert (atlas.tint(0).red, atlas.tint(1).red) == (0, 1)


def test_result_that_points_into_a_copy_keeps_its_value(endings):
    atlas = endings.Atlas()
    first = endings.same(atlas.current())
    atlas.step()
    assert endings.note_of(first) == "a"


def test_cpp_stores_the_original_of_a_copy(endings):
    atlas, pen = endings.Atlas(), endings.Pen()
    tint = atlas.tint(1)
    pen.use(tint)
    atlas.redden(1)
    del atlas
    assert (pen.red(), pen.red()) == (1, 1)
    assert tint.red == 0


def test_copy_of_a_cursors_value_is_the_original_until_that_changes(endings):
    atlas = endings.Atlas()
    first = atlas.current()
    atlas.idle()
    assert atlas.is_current(first)
    assert atlas.has_current([first])
    atlas.step()
    assert not atlas.is_current(first)
    assert endings.note_of(first) == "a"


def test_copy_that_python_has_changed_is_passed_itself(endings):
    tint = endings.Atlas().tint(0)
    tint.red = 9
    assert endings.red_of(tint) == 9


def test_copy_gets_the_writes_through_a_list_of_pointers(endings):
    atlas = endings.Atlas()
    endings.redden_all([tint := atlas.tint(0)])
    assert (tint.red, atlas.tint(0).red) == (1, 0)


def test_copies_of_copies_do_not_keep_each_other(endings):
    tint = endings.redder(endings.Tint(red=1), endings.Tint())
    watch = weakref.ref(tint)
    for _ in range(3):
        tint.red += 1
        tint = endings.redder(tint, endings.Tint())
    assert (tint.red, watch()) == (4, None)


def test_original_that_comes_to_borrow_from_its_copy_is_collected(endings):
    atlas = endings.Atlas()
    tint, watch = atlas.tint(0), weakref.ref(atlas)
    tint.red = 9
    atlas.nearest(tint)
    del atlas, tint
    gc.collect()
    assert watch() is None


def test_copy_is_what_cpp_takes_or_shares(endings):
    atlas = endings.Atlas()
    assert endings.consume(atlas.tint(0)) == 0
    shared = atlas.tint(0)
    assert endings.pass_on(shared) is shared


@pytest.mark.parametrize("end", ["close", "move"])
def test_copy_outlasts_the_owner_of_its_original(endings, end):
    atlas = endings.Atlas()
    atlas.redden(0)
    tint = atlas.tint(0)
    {"close": endings.cxx.close, "move": endings.consume_atlas}[end](atlas)
    assert endings.red_of(tint) == 1


def test_cycle_through_a_copy_is_collected(endings):
    atlas = type("Mine", (endings.Atlas,), {})()
    atlas.saved = atlas.tint(0)
    watch = weakref.ref(atlas)
    del atlas
    gc.collect()
    assert watch() is None


def test_rule_gives_a_view_of_a_plain_result(endings):
    atlas = endings.Atlas()
    assert atlas.where() is atlas.where()


def test_element_that_the_call_destroys_and_then_copies(endings):
    table = endings.Table()
    table.refill(table.at(0))
    assert table.at(0).value == 7


def test_target_that_the_call_deletes_and_then_copies(endings):
    table = endings.Table()
    table.choose(table.choice())
    assert table.choice().value == 7


def test_element_that_the_call_finds_by_its_address_is_not_copied(endings):
    table = endings.Table()
    table.erase(table.at(0))
    assert table.size() == 0


@pytest.mark.parametrize(("name", "answer"), [("reader", 7), ("large_reader", 47)])
def test_function_ends_with_what_it_captured(endings, name, answer):
    table = endings.Table()
    function, other = getattr(table, name)(), table.counter()
    assert function() == answer
    table.regrow()
    assert other() == 9
    with pytest.raises(ValueError, match=GONE):
        function()


def test_function_ends_with_an_element_that_is_destroyed_in_place(endings):
    table = endings.Table()
    function = table.reader()
    table.pop()
    with pytest.raises(ValueError, match=GONE):
        function()


def test_function_outlasts_the_target_of_a_weak_ptr(endings):
    subject = endings.Subject()
    observer = subject.observer()
    assert observer() == 7
    subject.end()
    assert observer() == 0


@pytest.mark.parametrize(("index", "pop"), [(0, "pop_front"), (2, "pop_back")])
def test_plain_element_that_has_left_a_deque(endings, index, pop):
    line = endings.Line()
    gone, kept = line.at(index), line.at(1)
    getattr(line, pop)()
    assert kept.x == 2
    with pytest.raises(ValueError, match=GONE):
        gone.x = 9


@pytest.mark.parametrize("false_alarms", [0, 500])
def test_large_keeper_raises_when_it_dangles(endings, false_alarms):
    school, roster = endings.School(), endings.Roster()
    for _ in range(2_000):
        roster.enrol(school.admit())
    for gone in range(1, false_alarms + 1):
        school.expel(roster)
        assert roster.count() == 2_000 - gone
    school.lose()
    with pytest.raises(ValueError, match=DANGLES):
        roster.count()


def copied_signal(endings, duplicate=copy.copy):
    copies = []
    endings.emit_from_the_stack(lambda signal: copies.append(duplicate(signal)))
    return copies[0]


@pytest.mark.parametrize("name", ["item", "text"])
def test_copy_of_a_callbacks_argument_loses_what_was_on_the_stack(endings, name):
    signal = copied_signal(endings)
    assert signal.code == 3
    with pytest.raises(ValueError, match=DANGLES):
        getattr(signal, name)


def test_method_of_such_a_copy_raises_and_so_does_a_further_copy(endings):
    with pytest.raises(ValueError, match=DANGLES):
        copied_signal(endings, lambda signal: copy.copy(copy.copy(signal))).value()


def test_such_a_copy_works_during_the_callback(endings):
    assert copied_signal(endings, lambda signal: copy.copy(signal).value()) == 7


def test_views_in_such_a_copy_have_their_own_text(endings):
    assert copied_signal(endings).view == "seven"
    words = []
    endings.spell(lambda word: words.append(copy.copy(copy.copy(word))))
    assert [word.text for word in words] == ["a" * 20, "b" * 20]


def test_raw_text_in_such_a_copy_lasts_until_it_is_overwritten(endings):
    words = []
    endings.spell(lambda word: words.append(copy.copy(word)))
    assert words[1].raw == "b" * 20
    with pytest.raises(ValueError, match=DANGLES):
        _ = words[0].raw


def test_deep_copy_of_a_callbacks_raw_text_is_refused(endings):
    with pytest.raises(TypeError, match="cannot deep-copy"):
        endings.spell(copy.deepcopy)


def test_containers_in_such_a_copy(endings):
    rows = []
    endings.emit_row(lambda row: rows.append(copy.copy(row)))
    assert list(rows[0].cells) == ["r" * 40]
    assert (rows[0].items[0].value, rows[0].names[0], rows[0].names[1]) == (1, "literal", "r" * 40)
    items, names = rows[0].items, rows[0].names
    for use in (lambda: items[1], lambda: items[2], rows[0].last, lambda: names[2], lambda: list(names)):
        with pytest.raises(ValueError, match=DANGLES):
            use()


def test_structure_that_a_callback_gets_by_value_loses_only_its_pointers(endings, alive):
    kept = []
    endings.emit_by_value(lambda signal: kept.extend([signal, signal.item]))
    for signal in (kept[0], copy.copy(kept[0])):
        assert (signal.code, signal.text, signal.view) == (3, "literal", "v" * 40)
        for use in (signal.value, lambda signal=signal: signal.item):
            with pytest.raises(ValueError, match=DANGLES):
                use()
    with pytest.raises(ValueError, match=GONE):
        _ = kept[1].value
    assert alive() == 0


@pytest.mark.parametrize("name", ["swapped", "moved", "cleared"])
def test_objects_that_leave_with_their_container_are_pythons(endings, alive, name):
    crib = endings.Crib()
    crib.add()
    (item,) = getattr(crib, name)()
    del crib
    assert item.value == 7
    del item
    assert alive() == 0


def test_declined_object_stays_pythons_with_its_links(endings, alive):
    inbox, chooser = endings.Inbox(), endings.Chooser()
    chooser.look_at(endings.Item(7))
    assert not inbox.offer(chooser, False)
    del inbox
    assert alive() == 1
    assert chooser.rank() == 7
    del chooser
    assert alive() == 0


def test_declined_subclass_can_be_offered_again(endings):
    inbox, chooser = endings.Inbox(), type("Mine", (endings.Chooser,), {"rank": lambda _: 5})()
    with pytest.raises(RuntimeError, match="C\\+\\+ exception"):
        inbox.reject(chooser)
    assert inbox.offer(chooser, True)
    del chooser
    assert inbox.rank() == 5


@pytest.mark.parametrize("take", [lambda inbox, each: inbox.offer(each, True), lambda inbox, each: inbox.replace(each)])
def test_object_that_is_not_declined_raises(endings, take):
    inbox, chooser = endings.Inbox(), endings.Chooser()
    take(inbox, chooser)
    with pytest.raises(ValueError, match=GONE):
        chooser.rank()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("new_items", [1]),
        ("add_new_item", []),
        ("add_new_item", [[]]),
        ("new_pair", []),
        ("new_map", []),
        ("new_by_recursion", [2]),
        ("new_by_lambda", []),
    ],
)
def test_new_objects_in_a_result_are_pythons(endings, alive, name, arguments):
    result = getattr(endings, name)(*arguments)
    assert alive() == 1
    del result
    assert alive() == 0


def test_part_of_a_new_object_is_not_deleted_by_itself(endings, alive):
    crate, item = endings.new_with_its_part()
    del item
    assert crate.item.value == 7
    endings.cxx.adopt(crate)
    del crate
    assert alive() == 0


def test_object_that_a_local_unique_ptr_deletes(endings, alive):
    item = endings.Item()
    endings.delete_by_unique_ptr(item)
    with pytest.raises(ValueError, match=GONE):
        copy.copy(item)
    del item
    assert alive() == 0


def test_callbacks_argument_is_destroyed_in_place_during_the_callback(endings):
    binder = endings.Binder()

    def visit(page):
        binder.tear_out()
        return page.text

    with pytest.raises(ValueError, match=GONE):
        binder.visit_last(visit)


def test_keeper_raises_while_its_lambda_has_a_pointer_that_dangles(endings):
    school, follower = endings.School(), endings.Follower()
    follower.follow(school.admit())
    school.lose()
    with pytest.raises(ValueError, match=DANGLES):
        follower.is_following()
    follower.follow(school.admit())
    assert follower.is_following()
