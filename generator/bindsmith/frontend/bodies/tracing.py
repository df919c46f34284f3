"""Runs a body's statements on the symbolic machine."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bindsmith.frontend.bodies.changes import variables_changed_in
from bindsmith.frontend.bodies.symbolic import Conditions, Machine, Outcomes, is_zero, unknown
from bindsmith.frontend.libclang import Cursor, CursorKind, TypeKind, descendants, initializer, kind_of
from bindsmith.frontend.syntax import (
    children,
    is_expression,
    type_of,
)
from bindsmith.model.lengths import Condition, Polynomial, Relation

_C = CursorKind
_MOST_STEPS = 5000  # statements, with those of the functions that are called


class _Switch(NamedTuple):
    body: Cursor
    subject: Polynomial
    conditions: Conditions  # under which it is reached


class Tracer:
    """A subclass evaluates the expressions, which may hold statements in turn."""

    def __init__(self) -> None:
        self.machine = Machine()
        self._steps = 0
        self._bodies: list[Cursor] = []  # of the functions that are running
        self._switches: list[_Switch] = []

    def value(self, expression: Cursor) -> Polynomial:
        raise NotImplementedError

    def test(self, expression: Cursor, *, ends_loop: bool = False) -> Outcomes:
        raise NotImplementedError

    def bind(self, variable: Cursor, expression: Cursor) -> None:
        raise NotImplementedError

    def size_of_range(self, expression: Cursor) -> Polynomial:
        raise NotImplementedError

    def run_function(self, definition: Cursor) -> Polynomial:
        *initializers, body = children(definition)

        def run() -> None:
            for member in filter(is_expression, initializers):
                self.machine.escape(self.value(member))
            self.run(body)

        self._bodies.append(body)
        result = self.machine.call(run)
        self._bodies.pop()
        return result

    def run(self, code: Cursor) -> None:
        kind, machine = kind_of(code), self.machine
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise RecursionError
        if kind in (_C.LABEL_STMT, _C.CXX_CATCH_STMT):
            machine.arrive(variables_changed_in(self._bodies[-1]), (Condition(unknown(), Relation.UNKNOWN),))
        elif kind in (_C.CASE_STMT, _C.DEFAULT_STMT):
            self._arrive_at_case(code, self._switches[-1])
        elif not (machine.is_live or kind is _C.COMPOUND_STMT):  # which may hold a label
            return
        if is_expression(code):
            self.value(code)
            return
        parts = children(code)
        match kind:
            case _C.VAR_DECL:
                if (given := initializer(code)) is not None:
                    self.bind(code, given)
                else:
                    machine.write(code.data[0], unknown())
            case _C.IF_STMT:
                tested, (then, *otherwise) = self._after_declarations(parts)
                machine.branch(self.test(tested), partial(self.run, then), partial(self._run_all, otherwise))
            case _C.SWITCH_STMT:
                tested, (body,) = self._after_declarations(parts)
                self._switches.append(_Switch(body, self.value(tested), machine.conditions))
                machine.switch(partial(self.run, body))
                self._switches.pop()
                self._blur(body)
            case _C.FOR_STMT | _C.WHILE_STMT | _C.DO_STMT | _C.CXX_FOR_RANGE_STMT:
                self._loop(code, parts)
            case _C.RETURN_STMT:
                machine.return_(self.value(parts[0]) if parts else Polynomial())
            case _C.BREAK_STMT:
                machine.break_()
            case _C.CONTINUE_STMT:
                machine.continue_()
            case _C.GOTO_STMT | _C.INDIRECT_GOTO_STMT:
                machine.stop()
            case _ if kind is not None and not kind.is_declaration():
                self._run_all(parts)

    def _arrive_at_case(self, label: Cursor, switch: _Switch) -> None:
        if self.machine.is_live:  # the case before it falls through
            own: Conditions = (Condition(switch.subject, Relation.UNKNOWN),)
        elif kind_of(label) is _C.CASE_STMT:
            own = is_zero(switch.subject - self.value(children(label)[0]))
        else:
            values = (self.value(children(case)[0]) for case in descendants(switch.body, frozenset({_C.CASE_STMT})))
            own = tuple(Condition(switch.subject - value, Relation.NONZERO) for value in values)
        self.machine.arrive(variables_changed_in(switch.body), switch.conditions + own)

    def _run_all(self, parts: list[Cursor]) -> None:
        for part in parts:
            self.run(part)

    def _after_declarations(self, parts: list[Cursor]) -> tuple[Cursor, list[Cursor]]:
        """A statement's condition, and the parts after it."""
        index = next(index for index, part in enumerate(parts) if is_expression(part))
        self._run_all(parts[:index])
        return parts[index], parts[index + 1 :]

    def _blur(self, code: Cursor) -> None:
        for variable in variables_changed_in(code):
            if value := self.machine.read(variable):
                self.machine.write(variable, value + unknown())

    def _loop(self, code: Cursor, parts: list[Cursor]) -> None:
        kind, steps = kind_of(code), list[Cursor]()
        test: Callable[[Polynomial], Conditions]
        *head, body = reversed(parts) if kind is _C.DO_STMT else parts
        if kind is _C.CXX_FOR_RANGE_STMT:
            size, head = self.size_of_range(head[-1]), []
            test = partial(_while_less, size)
        else:
            # libclang leaves out the parts of a `for` that are empty.
            is_test = [is_expression(part) and type_of(part).kind is TypeKind.BOOL for part in head]
            index = 1 if len(head) == 3 else len(head) - 1 if kind is not _C.FOR_STMT else [*is_test, True].index(True)
            if index == len(head):
                index, head = sum(not is_expression(part) for part in head), [*head]
                head.insert(index, None)
            self._run_all(head[:index])
            test, steps, head = partial(self._goes_on, head[index]), head[index + 1 :], head[index:]
        changed = [variable for part in (*head, body) if part is not None for variable in variables_changed_in(part)]
        run_body, run_steps = partial(self.run, body), partial(self._run_all, steps)
        self.machine.loop(changed, test, run_body, run_steps, tests_last=kind is _C.DO_STMT)

    def _goes_on(self, test: Cursor | None, turn: Polynomial) -> Conditions:
        return () if test is None else self.test(test, ends_loop=True).if_true


def _while_less(size: Polynomial, turn: Polynomial) -> Conditions:
    return (Condition(size - turn, Relation.POSITIVE),)
