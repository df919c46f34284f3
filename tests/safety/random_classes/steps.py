"""Takes random steps with the generated classes, and compares each answer with a model.

Usage: steps.py HOLDERS_JSON FIRST_SEED COUNT. A crash prints nothing, so each step is printed before it is taken.
"""

import copy
import gc
import itertools
import json
import random
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import holders as module

STEPS = 60


@dataclass(eq=False)
class Cell:
    """The model of an item."""

    value: int
    owner: "Holder | None" = None
    may_be_gone: bool = False  # then using it may raise
    was_handed_over: bool = False  # then it does not keep its owner alive


@dataclass(eq=False)
class Holder:
    kind: dict
    cells: list[Cell] = field(default_factory=list)
    values_seen: set[int] = field(default_factory=set)


class Run:
    """Python's variables, each with its model."""

    def __init__(self, kinds, seed):
        self.chance = random.Random(seed)
        item = self.chance.choice(["Plain", "Virtual"])
        self.item_class = getattr(module, item)
        self.kinds = self.chance.sample([kind for kind in kinds if kind["item"] == item], 3)
        self.numbers = itertools.count(1)
        self.variables = {}
        self.models = {}

    def bind(self, expression, model):
        name = f"v{next(self.numbers)}"
        self.execute(f"{name} = {expression}")
        self.models[name] = model

    def execute(self, statement):
        print(statement, flush=True)
        exec(statement, {**vars(module), "copy": copy, "gc": gc}, self.variables)

    def answer(self, expression, may_raise):
        try:
            self.execute(f"answer = {expression}")
        except ValueError:
            if may_raise:
                return None
            raise
        return self.variables.pop("answer")

    def pick(self, model_class, condition=lambda model: True):
        names = [name for name, model in self.models.items() if isinstance(model, model_class) and condition(model)]
        if not names:
            raise NothingToPick
        name = self.chance.choice(names)
        return name, self.models[name]

    def pick_method(self, purpose, condition=lambda holder: True):
        name, holder = self.pick(Holder, lambda holder: purpose in holder.kind["methods"] and condition(holder))
        return f"{name}.{holder.kind['methods'][purpose]}", holder


class NothingToPick(Exception):
    pass


def is_sound(holder):
    """False once it points at an item that another holder may have destroyed. Then using it may raise."""
    return not any(cell.may_be_gone for cell in holder.cells)


def after_change(holder):
    """Items that may have moved are new objects, and the old references name a place."""
    holder.values_seen |= {cell.value for cell in holder.cells}
    if holder.kind["moves_items"]:
        for cell in holder.cells:
            cell.may_be_gone = True
        holder.cells = [Cell(cell.value, holder) for cell in holder.cells]


def new_holder(run):
    kind = run.chance.choice(run.kinds)
    run.bind(f"{kind['name']}()", Holder(kind))


def copy_holder(run):
    name, holder = run.pick(Holder, lambda holder: holder.kind["is_copyable"])
    run.bind(f"copy.copy({name})", Holder(holder.kind, list(holder.cells)))


def new_item(run):
    value = next(run.numbers)
    run.bind(f"{run.item_class.__name__}({value})", Cell(value))


def drop(run):
    name, model = run.pick(object)
    run.execute(f"del {name}")
    del run.models[name]
    for cell in model.cells if isinstance(model, Holder) else ():
        cell.may_be_gone |= cell.was_handed_over and cell.owner is model


def collect(run):
    run.execute("gc.collect(0)")


def point(run):
    method, holder = run.pick_method("point")
    if run.chance.random() < 0.3:
        cell = Cell(next(run.numbers))
        argument = f"{run.item_class.__name__}({cell.value})"
    else:
        argument, cell = run.pick(Cell, lambda cell: not cell.may_be_gone)
    run.execute(f"{method}({argument})")
    holder.cells = [*holder.cells, cell][-(holder.kind["capacity"] or STEPS) :]


def total(run):
    method, holder = run.pick_method("total")
    answer = run.answer(f"{method}()", may_raise=not is_sound(holder))
    if is_sound(holder):
        assert answer == sum(cell.value for cell in holder.cells), answer
    elif holder.kind["shows_pointers"]:  # one that hides them may read a destroyed item, though never freed memory
        assert answer is None or answer >= 0, answer


def make(run):
    method, holder = run.pick_method("make")
    value = next(run.numbers)
    run.execute(f"{method}({value})")
    holder.cells.append(Cell(value, holder))
    after_change(holder)


def hand_over(run):
    method, holder = run.pick_method("take")
    name, cell = run.pick(Cell, lambda cell: cell.owner is None)
    run.execute(f"{method}({name})")
    cell.owner, cell.was_handed_over = holder, True
    holder.cells.append(cell)


def borrow(run):
    method, holder = run.pick_method("at", lambda holder: holder.cells)
    index = run.chance.randrange(len(holder.cells))
    run.bind(f"{method}({index})", holder.cells[index])


def erase(run):
    method, holder = run.pick_method("erase", lambda holder: holder.cells)
    index = run.chance.randrange(len(holder.cells))
    run.execute(f"{method}({index})")
    holder.cells.pop(index).may_be_gone = True
    after_change(holder)


def clear(run):
    method, holder = run.pick_method("clear")
    if run.answer(f"{method}() is None", may_raise=not is_sound(holder)) is None:
        return
    for cell in holder.cells:
        cell.may_be_gone |= cell.owner is holder
    holder.cells = []


def read(run):
    name, cell = run.pick(Cell)
    answer = run.answer(f"{name}.{run.chance.choice(['value', 'get()'])}", may_raise=cell.may_be_gone)
    in_its_place = cell.owner.values_seen if cell.may_be_gone and cell.owner.kind["moves_items"] else set()
    assert answer in {None, cell.value, *in_its_place}, answer


def write(run):
    name, cell = run.pick(Cell, lambda cell: not cell.may_be_gone)
    cell.value = next(run.numbers)
    run.execute(f"{name}.value = {cell.value}")
    if cell.owner:
        cell.owner.values_seen.add(cell.value)


WEIGHTS = {new_holder: 2, copy_holder: 1, new_item: 2, drop: 3, collect: 1, point: 4, total: 4, make: 4}
WEIGHTS |= {hand_over: 2, borrow: 4, erase: 2, clear: 1, read: 6, write: 2}


def take_steps(kinds, seed):
    print(f"# seed {seed}")
    run = Run(kinds, seed)
    for step in run.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        with suppress(NothingToPick):
            step(run)
    run.variables.clear()
    gc.collect()
    assert module.items_alive() == 0, module.items_alive()


if __name__ == "__main__":
    description, first, count = sys.argv[1:]
    described = json.loads(Path(description).read_text())
    gc.freeze()  # each collection then looks at the run's own objects alone
    for number in range(int(first), int(first) + int(count)):
        take_steps(described, number)
