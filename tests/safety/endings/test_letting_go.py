"""Cycles are collected whole, destructors run at exit, and what C++ has let go of is not kept."""

import copy
import gc
import subprocess
import sys
from pathlib import Path

import pytest


def output_of(endings, script):
    command = [sys.executable, "-c", f"from endings import *\n{script}"]
    result = subprocess.run(command, cwd=Path(endings.__file__).parent, capture_output=True, text=True, check=True)
    return result.stdout + result.stderr


class Window:
    def clicked(self):
        return len(vars(self))


@pytest.mark.parametrize("name", ["Button", "FancyButton"])
def test_cycle_through_a_function_field(endings, alive, name):
    window = Window()
    window.button = getattr(endings, name)()
    window.button.on_click = window.clicked
    assert alive() == 1
    del window
    assert alive() == 0


def test_cycle_through_a_nested_field(endings, alive):
    window = Window()
    window.panel = endings.Panel()
    window.panel.buttons[1].on_click = window.clicked
    del window
    assert alive() == 0


@pytest.mark.parametrize("name", ["Signals", "Slots"])
def test_cycle_through_private_containers(endings, alive, name):
    window = Window()
    window.signals = getattr(endings, name)()
    window.signals.connect("click", window.clicked)
    del window
    assert alive() == 0


def test_cycle_through_a_shared_ptr(endings, alive):
    class Mine(endings.Listener):
        pass

    listener = Mine()
    listener.hub = endings.Hub()
    listener.hub.add(listener)
    del listener
    assert alive() == 0


def test_callable_that_cpp_has_copied_is_no_garbage(endings, alive):
    window, other = Window(), endings.Signals()
    window.signals = endings.Signals()
    window.signals.connect("click", window.clicked)
    window.signals.copy_to(other)
    del window
    assert alive() == 2
    assert other.emit("click") == 1


def test_share_that_is_also_elsewhere_is_no_garbage(endings, alive):
    class Mine(endings.Listener):
        def heard(self):
            return len(vars(self))

    listener, other = Mine(), endings.Hub()
    listener.hub = endings.Hub()
    listener.hub.add(listener)
    other.add(listener)
    del listener
    assert alive() == 1
    assert other.ask() == 1


def test_destructor_in_a_cycle_calls_a_whole_callback(endings):
    seen = []

    def make():
        window = Window()
        window.guard = endings.Guard(lambda: seen.append(window.clicked()))

    make()
    gc.collect()
    assert seen == [1]


def test_finalizer_sees_a_whole_keeper(endings, alive):
    seen = []

    class Mine(endings.Listener):
        pass

    class App:
        def __del__(self):
            seen.append(self.world.step())

    world, listener, app = endings.World(), Mine(), App()
    world.set(listener)
    app.world, app.me, listener.me = world, app, listener
    del world, listener, app
    assert alive() == 0
    assert seen == [1]


@pytest.mark.parametrize(
    "script",
    ["w = Writer(); w.on_progress = lambda: None", "w = HiddenWriter(); w.on_progress(lambda: None)"],
)
def test_destructor_runs_at_exit(endings, script):
    assert output_of(endings, script) == "written\n"


def test_finalizer_at_exit_sees_a_whole_keeper(endings):
    script = """
class Mine(Listener): pass
class App:
    def __del__(self): print(self.world.step())
world, app = World(), App()
world.set(Mine())
guard = Guard(lambda: print("last"))
app.world, app.me = world, app
"""
    assert output_of(endings, script) == "1\nlast\n"


def test_removed_arguments_do_not_pile_up(endings, alive):
    scene, before = endings.Scene(), endings.Item.alive()
    for number in range(1000):
        scene.add(item := endings.Item(number))
        scene.remove(item)
    del item
    assert endings.Item.alive() - before <= 10
    assert alive() == 0


@pytest.mark.parametrize("name", ["member", "element"])
def test_removed_arguments_do_not_pile_up_in_the_owner_of_their_keeper(endings, alive, name):
    play = endings.Play()
    getattr(play, name)().add(endings.Item(7))
    for number in range(1000):
        getattr(play, name)().add(item := endings.Item(number))
        getattr(play, name)().remove(item)
    del item
    assert alive() == 1
    assert getattr(play, name)().total() == 7


def test_keeper_that_is_no_part_of_its_owner_keeps_its_targets(endings, alive):
    play = endings.Play()
    play.member().add(endings.Item(1))
    play.elsewhere().add(endings.Item(7))
    assert alive() == 2
    assert play.elsewhere().total() == 7
    play.elsewhere().clear()


def test_overwritten_structure_lets_go_of_its_target(endings, alive):
    settings = endings.Settings()
    for number in range(100):
        options = endings.Options()
        options.item = endings.Item(number)
        settings.configure(options)
    assert alive() == 1
    assert settings.value() == 99


def test_pointers_that_shift_between_fields_do_not_pile_up(endings, alive):
    history = endings.History()
    for number in range(100):
        history.push(endings.Item(number))
    assert alive() == 2
    assert history.total() == 99 + 98


def test_pointer_that_moved_to_another_field_is_kept(endings, alive):
    scene = endings.Scene()
    for number in 1, 2, 4, 8:
        scene.add(endings.Item(number))
    scene.mark_last()
    scene.choose_last()
    scene.clear()
    assert alive() == 2
    assert scene.total() == 12


@pytest.mark.parametrize("count", [2, 40])
@pytest.mark.parametrize("by_constructor", [False, True])
def test_copy_keeps_what_left_the_original(endings, alive, count, by_constructor):
    scene = endings.Scene()
    for _ in range(count):
        scene.add(endings.Item(1))
    twin = endings.Scene(scene) if by_constructor else copy.copy(scene)
    scene.clear()
    assert alive() == count
    assert twin.total() == count


def test_pointer_that_may_be_out_of_sight_is_kept(endings, alive):
    stage = endings.Stage()
    stage.add(endings.Item(5))
    stage.postpone()
    assert alive() == 1
    assert stage.finish() == 5


def test_pointer_in_a_public_container_is_kept(endings, alive):
    tray = endings.Tray()
    tray.add(endings.Item(5))
    endings.shelve(tray)
    assert alive() == 1
    assert endings.first_on_shelf() == 5


@pytest.mark.parametrize("is_a_field", [True, False])
def test_an_elements_field_lets_go_of_what_it_no_longer_points_at(endings, alive, is_a_field):
    pegs = endings.Pegboard().pegs if is_a_field else endings.Pegs(2)
    pegs[0].item = pegs[1].item = endings.Item(-5)
    for value in range(100):
        pegs[0].item = endings.Item(value)
    assert alive() == 2
    assert [peg.item.value for peg in pegs] == [99, -5]


def test_a_copy_of_such_an_element_still_has_its_item(endings, alive):
    rack = endings.Pegboard()
    rack.pegs[0].item, rack.pegs[1].item = endings.Item(1), endings.Item(2)
    rack.spare.append(rack.pegs[0])
    outside = copy.copy(rack.pegs[1])
    rack.pegs[0].item = rack.pegs[1].item = None
    assert (alive(), rack.spare[0].item.value, outside.item.value) == (2, 1, 2)


@pytest.mark.parametrize("edit", ["all.extend(range(50))", "all.append(1)", "all += [1] * 50", "all[1:] = [1] * 50"])
def test_a_keeper_knows_at_once_that_python_has_moved_its_elements(endings, edit):
    sheet, tally = endings.Sheet(), endings.Tally()
    tally.count(numbers := sheet.numbers)
    exec(edit, {"all": numbers})
    with pytest.raises(ValueError, match="points at an object that has been destroyed or moved"):
        tally.first()
