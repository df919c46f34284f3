from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def zoo(build):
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
