"""Output folders: other people's files, full disks and interruptions."""

import os
import resource
import signal

import pytest

from bindsmith.errors import UserError
from bindsmith.write import Folder, publish

OLD = {"a": b"old", "same": b"same", "sub/gone": b"old"}
NEW = {"a": b"new", "same": b"same", "big": b"x" * 5000}


def write(sandbox, files):
    return publish(sandbox / "out", [Folder(sandbox / "out/m", files, "listing")], {})


def held(sandbox):
    return {name.removeprefix("m/"): data for name, data in sandbox.contents("out").items() if name != "m/listing"}


def test_only_changes_are_written_and_only_our_files_removed(sandbox):
    write(sandbox, OLD)
    sandbox.write({"out/m/notes": "mine"})
    assert {path.name for path in write(sandbox, NEW)} == {"a", "big", "gone", "listing"}
    assert held(sandbox) == {**NEW, "notes": b"mine"}
    assert not (sandbox / "out/m/sub").exists()
    assert write(sandbox, NEW) == []


def test_another_s_file_is_not_overwritten(sandbox):
    sandbox.write({"out/m/a": "mine"})
    with pytest.raises(UserError, match="bindsmith did not write it"):
        write(sandbox, OLD)
    assert held(sandbox) == {"a": b"mine"}


def test_a_listing_cannot_reach_outside_its_folder(sandbox):
    sandbox.write({"kept": "mine", "out/m/listing": f"../../kept\n{sandbox / 'kept'}\nlink/kept\n.\n\0\n"})
    (sandbox / "out/m/link").symlink_to(sandbox.folder)
    write(sandbox, OLD)
    assert (sandbox / "kept").read_text() == "mine"


def test_a_full_disk_leaves_the_old_output_whole(sandbox):
    write(sandbox, OLD)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write(sandbox, NEW)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert held(sandbox) == OLD


def after_renames(count, action):
    """Stands in for os.replace."""
    real, done = os.replace, []

    def replace(source, target):
        real(source, target)
        done.append(target)
        if len(done) == count:
            action()

    return replace


def test_an_interrupt_waits_for_the_new_output(sandbox, monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    write(sandbox, OLD)
    monkeypatch.setattr(os, "replace", after_renames(2, lambda: signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        write(sandbox, NEW)
    assert held(sandbox) == NEW


@pytest.mark.parametrize("renames", [1, 2, 3])
def test_the_run_after_a_crash_knows_all_its_files(sandbox, monkeypatch, renames):
    write(sandbox, OLD)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(os, "replace", after_renames(renames, lambda: 1 / 0))
        write(sandbox, NEW)
    write(sandbox, {"other": b""})
    assert held(sandbox) == {"other": b""}
