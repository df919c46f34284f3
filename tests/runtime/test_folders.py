"""The runtime's folders include one way, and two of them keep their subject to themselves."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "runtime" / "src"
FOLDERS = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "runtime.md").read_text().split("\n## ")[1], re.MULTILINE)


def files_matching(pattern):
    return [path.relative_to(SOURCES) for path in SOURCES.rglob("*.[ch]pp") if re.search(pattern, path.read_text())]


def test_the_docs_list_every_folder():
    assert sorted(FOLDERS) == sorted(path.name for path in SOURCES.iterdir() if path.is_dir())


@pytest.mark.parametrize("folder", FOLDERS)
def test_no_earlier_folder_includes_a_later_one(folder):
    earlier = FOLDERS[: FOLDERS.index(folder)]
    assert [path for path in files_matching(f'#include "{folder}/') if path.parts[0] in earlier] == []


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("pybind11", r"<pybind11/|\b(py|pd|pybind11)::"),
        ("platform", r"<(cxxabi|link|elf|dlfcn|unistd|sys/\w+)\.h>|\babi::|__GLIBCXX__|_LIBCPP"),
    ],
)
def test_one_folder_has_the_subject(folder, pattern):
    assert {path.parts[0] for path in files_matching(pattern)} == {folder}


def test_hot_files_exist():
    names = [line for line in (SOURCES / "hot_files.txt").read_text().splitlines() if not line.startswith("#")]
    assert [name for name in names if not (SOURCES / name).is_file()] == []
