"""The module's tree of Python names: where a namespace lands, and which names are taken."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NoReturn

from bindsmith.errors import UserError
from bindsmith.model.declarations import Declaration, Function, Namespaces
from bindsmith.plan.names import python_name
from bindsmith.plan.skips import Reason, Unbindable
from bindsmith.preset.project import Project

Path = tuple[str, ...]


def joined(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


class Scopes:
    def __init__(self, project: Project, namespaces: Namespaces) -> None:
        self._project = project
        listed = [self._checked(written, namespaces) for written in project.preset.namespaces]
        self._tops: list[Path] = []
        for path in listed:
            # A namespace that only redirects, as a versioned library's does, stands for its targets.
            targets = namespaces.get(path, ())
            self._tops += targets if targets and path not in targets else [path]
        if not self._tops:
            outermost = {path[:1] for path, held in namespaces.items() if path in held and not path[0].startswith("__")}
            self._tops = [(), *outermost] if len(outermost) == 1 else [()]
        self._tops.sort(key=len, reverse=True)
        self._namesakes: set[Path] = set()
        self._owners: dict[str, tuple[str, str]] = {"cxx": ("the cxx submodule", "")}

    def contains(self, namespace: Path) -> bool:
        return self.path_of(namespace) is not None

    def separate_namesakes(self, declarations: Iterable[Declaration]) -> None:
        """A lone namespace shares the top with the global one. Where they clash, its own goes into a submodule."""
        if self._project.preset.namespaces or len(self._tops) == 1:
            return
        lone, uses = self._tops[0], defaultdict[Path, set[str | None]](set)
        for found in declarations:
            path = (*found.scope, found.name)
            head = path[:2] if path[:1] == lone else path[:1]
            # Two functions clash only if they take the same parameters.
            uses[head].add(found.parameter_list if isinstance(found, Function) and head == path else None)
        for path, own in uses.items():
            if len(path) > 1 and (theirs := uses.get(path[1:])) and (own & theirs or None in own | theirs):
                self._namesakes.add(path)
        if self._namesakes:  # then the submodule takes a name at the top too
            self._namesakes.add((*lone, *lone))

    def path_of(self, namespace: Path, name: str = "") -> str | None:
        """Where the namespace is, or where it has `name`. None if it is not bound."""
        for top in [()] if (*namespace, name)[:2] in self._namesakes else self._tops:
            if namespace[: len(top)] == top:
                return ".".join(f"{part}_" if part == "cxx" else python_name(part) for part in namespace[len(top) :])
        return None

    def is_free(self, path: str) -> bool:
        return path not in self._owners

    def claim(self, path: str, owner: str, chosen_at: str = "") -> None:
        """`chosen_at` is where the preset chose this name. A clash is then its error, and otherwise a skip."""
        other, other_chosen_at = self._owners.setdefault(path, (owner, chosen_at))
        if other != owner:
            self.clash(path, other, owner, chosen_at or other_chosen_at)

    def clash(self, path: str, other: str, owner: str, where: str) -> NoReturn:
        if where:
            fix = "give one of them another name, under `instantiate` or as `name` under `rules`, or `skip` it"
            raise UserError(f"{other} and {owner} are both named `{path}` in Python", where=where, fix=fix)
        raise Unbindable(Reason.NAME_TAKEN, f"{other} is named `{path}` already")

    def _checked(self, written: str, namespaces: Namespaces) -> Path:
        path = tuple(part for part in written.replace(" ", "").split("::") if part)
        if path and path not in namespaces:
            known = sorted("::".join(namespace) for namespace in namespaces)
            close = get_close_matches(written, known, 1)
            fix = f"did you mean `{close[0]}`?" if close else f"the headers have: {', '.join(known[:12]) or 'none'}"
            raise UserError(
                f"the headers open no namespace `{written}`", where=self._project.where("namespaces", written), fix=fix
            )
        return path
