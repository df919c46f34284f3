import gc
import importlib
import os
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def endings(build):
    """The module of endings.yaml. The run under the sanitizers names a folder that holds it already."""
    if folder := os.environ.get("ENDINGS_FOLDER"):
        sys.path.insert(0, folder)
        return importlib.import_module("endings")
    return build(Path(__file__).with_name("endings.yaml"))


@pytest.fixture
def alive(endings):
    """Collects garbage, and counts the items that the test has made and that are left."""
    gc.collect()
    before = endings.Item.alive()

    def count():
        gc.collect()
        return endings.Item.alive() - before

    yield count
    if "ENDINGS_FOLDER" in os.environ:
        endings.cxx._check_invariants(None)
