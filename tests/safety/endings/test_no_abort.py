"""An error where C++ allows no exception is raised later, or reported."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest


def fail(*_):
    raise KeyError("from Python")


@pytest.fixture
def unraisable(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda info: reported.append(info.exc_type))
    return reported


@pytest.mark.parametrize("name", ["Guard", "BusyGuard"])
def test_callback_in_a_destructor_is_reported(endings, unraisable, name):
    getattr(endings, name)(fail)
    assert unraisable == [KeyError]


@pytest.mark.parametrize("name", ["with_guard", "quietly", "apart", "on_thread", "value_of", "inlined", "picky"])
def test_call_raises_what_cpp_could_not_carry(endings, name):
    with pytest.raises(KeyError, match="from Python"):
        getattr(endings, name)(fail)
    assert endings.exceptions_in_flight() == 0


@pytest.mark.parametrize("name", ["run_quietly", "item_of"])
def test_override_raises_what_cpp_could_not_carry(endings, name):
    class Failing(endings.Hook):
        run = item = fail

    with pytest.raises(KeyError, match="from Python"):
        getattr(endings, name)(Failing())


def test_noexcept_function_still_catches(endings):
    assert endings.attempt(fail) is False


def test_exception_still_stops_a_function_that_allows_it(endings):
    calls = []
    with pytest.raises(KeyError, match="from Python"):
        endings.twice(lambda: fail(calls.append(1)))
    assert calls == [1]


def test_librarys_own_terminate_still_ends_the_process(endings):
    command = [sys.executable, "-c", "import endings; endings.terminate_after(lambda: 1 / 0)"]
    result = subprocess.run(command, cwd=Path(endings.__file__).parent, capture_output=True)
    assert result.returncode == -signal.SIGABRT


def test_failed_assert_raises(endings):
    with pytest.raises(AssertionError, match=r'errors.hpp:\d+: assert\(even % 2 == 0 && "must be even"\) failed'):
        endings.halve(3)
    assert endings.halve(4) == 2


@pytest.mark.parametrize("name", ["Triple", "Unlocking"])
def test_failed_assert_in_a_noexcept_function_raises(endings, name):
    triple = getattr(endings, name)()
    for _ in range(3):
        with pytest.raises(AssertionError, match=r"assert\(index < 3\) failed"):
            triple.at(3)
    assert triple.at(2) == 3


def test_failed_assert_ends_a_thread_of_the_library(endings, unraisable):
    with pytest.raises(AssertionError, match="must be even"):
        endings.halve_on_thread(3)
    assert unraisable == [AssertionError]


@pytest.mark.usefixtures("unraisable")
def test_callback_under_noexcept_on_a_thread_of_the_library(endings):
    with pytest.raises(KeyError, match="from Python"):
        endings.quietly_on_thread(fail)


def test_failed_assert_in_a_destructor_is_reported(endings, unraisable):
    endings.Balanced().open = 1
    assert unraisable == [AssertionError]
