import gc
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def endings(build):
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
    if check := getattr(endings.cxx, "_check_invariants", None):
        check(None)
