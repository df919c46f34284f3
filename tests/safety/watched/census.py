"""A fixture for the checks, which run without any conftest."""

import gc

import pytest
import watched


@pytest.fixture
def each_item_dies_once():
    yield
    if check := getattr(watched.cxx, "_check_invariants", None):
        check(None)
    gc.collect()
    assert watched.Item.alive() == 0
