import importlib
import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def zoo(build):
    """The module of zoo.yaml. The run under the sanitizers names a folder that holds it already."""
    if folder := os.environ.get("ZOO_FOLDER"):
        sys.path.insert(0, folder)
        return importlib.import_module("zoo")
    return build(Path(__file__).with_name("zoo.yaml"))


@pytest.fixture
def item(zoo):
    def make(name, counts=()):
        return zoo.Item(name=name, counts=list(counts))

    return make


@pytest.fixture
def shelf(zoo, item):
    made = zoo.Shelf()
    made.items = [item("a", [1]), item("b", [2]), item("c", [3])]
    return made
