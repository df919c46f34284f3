"""The one error that users see."""


class UserError(Exception):
    """Bad input or a failed build: printed without a traceback, with exit status 2."""

    def __init__(self, problem: str, *, fix: str = "", where: str = "") -> None:
        """`where` is `file:line` when it is known."""
        super().__init__(problem)
        self.problem, self.fix, self.where = problem, fix, where

    def __str__(self) -> str:
        head = f"{self.where}: {self.problem}" if self.where else self.problem
        return f"{head}\n  fix: {self.fix}" if self.fix else head
