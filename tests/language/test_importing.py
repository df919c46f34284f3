"""A module that is imported a second time is still the one that C++ sees."""

import importlib
import sys


def test_a_module_that_left_sys_modules_comes_back_whole(m, monkeypatch):
    for name in [name for name in sys.modules if name.partition(".")[0] == "language"]:
        monkeypatch.delitem(sys.modules, name)
    assert importlib.import_module("language.saving") is m.saving
    again = importlib.import_module("language")
    assert again is m
    monkeypatch.setattr(again, "counter", 77)
    assert m.read_counter() == 77


def test_reloading_changes_nothing(m, monkeypatch):
    person = m.Person()
    assert importlib.reload(m) is m
    assert isinstance(person, m.Person)
    monkeypatch.setattr(m.saving, "visits", 9)
    assert m.saving.read_visits() == 9
