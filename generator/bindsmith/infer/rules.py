"""Matches the names in a preset's `skip`, `only` and `rules` against declarations."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache

from bindsmith.errors import UserError
from bindsmith.facts.compiler import Compiler
from bindsmith.infer.contract import RECEIVER
from bindsmith.model.bodies import GLOBAL, RESULT
from bindsmith.model.declarations import Declaration, Field, Function, TypeName
from bindsmith.model.types import Type
from bindsmith.preset.globs import alternatives
from bindsmith.preset.project import Project
from bindsmith.preset.schema import Rule
from bindsmith.preset.signatures import split_signature

NO_RULE = Rule()
_PLACES = {"return": RESULT, "static": GLOBAL}
_OF_CALLS = {"callable", "empty", "returns", "keeps", "stores", "needs", "outputs", "takes", "destroys"}
_OF_CALLS |= {"defaults", "signed_counts", "freed_by", "format", "variadic", "on_error", "row_lengths", "deduce"}
_OF_FIELDS_TOO = {"nullable", "lengths", "not_counts", "text", "bytes"}
_OF_CLASSES = {"abstract", "exception", "flatten", "hash", "unpacks"}
_WITH_CPP = {"code", "defaults", "empty", "fails", "lengths", "message", "on_error", "requires", "row_lengths"}
_OPERATOR = re.compile(r"\boperator\s*[^\w\s].*")
_ARGUMENTS = re.compile(r"(?<!operator)(?<!operator<)<[^<>]*>")


def _squeezed(text: str) -> str:
    return "".join(text.split())


@cache
def _without_arguments(name: str) -> str:
    shorter = _ARGUMENTS.sub("", name)
    return name if shorter == name else _without_arguments(shorter)


@dataclass(frozen=True)
class _Pattern:
    key: str  # of the preset
    entry: str
    names: re.Pattern[str]
    parameters: str | None
    qualifiers: str

    def matches(self, name: str, declaration: Declaration | None) -> bool:
        if not (self.names.match(_squeezed(name)) or self.names.match(_squeezed(_without_arguments(name)))):
            return False
        if self.parameters is None:
            return True
        if not isinstance(declaration, Function) or _squeezed(declaration.parameter_list) != self.parameters:
            return False
        return self.qualifiers in ("", _squeezed(declaration.qualifiers))


def _expression(name: str) -> str:
    """A glob, except within an operator's name or a template's arguments."""
    operator = _OPERATOR.search(name)
    head, tail = (name[: operator.start()], operator[0]) if operator else (name, "")
    head = re.sub(r"\*(?=\s*[>,])", "[*]", head)
    return translate(_squeezed(head) + re.sub(r"[*?[]", r"[\g<0>]", _squeezed(tail)))


def names_in_rules(function: Function) -> dict[str, int]:
    """Each parameter's index, by what an expression may call it."""
    numbered = list(enumerate(function.parameters))
    return {f"arg{index + 1}": index for index, _ in numbered} | {p.name: index for index, p in numbered if p.name}


def _parameters_named(function: Function, name: str) -> list[int]:
    """By its own name or position, or else by its type or the class that it points to."""
    if name == "self":
        return [RECEIVER]
    numbered = list(enumerate(function.parameters))
    if own := [index for index, each in numbered if name in (each.name, str(index + 1), f"arg{index + 1}")]:
        return own
    return [
        index
        for index, each in numbered
        if _squeezed(name) == _squeezed(each.type.display)
        or (each.type.inner and each.type.inner.tag and each.type.inner.tag.name == name)
    ]


class Rules:
    """It tallies which entries have matched, for `unmatched`. No other answer depends on that."""

    def __init__(self, project: Project, compiler: Compiler) -> None:
        preset = self._preset = project.preset
        self._project, self._compiler = project, compiler
        entries = {"skip": preset.skip, "only": preset.only, "rules": tuple(preset.rules), "frees": preset.frees}
        split = {entry: split_signature(entry) for listed in entries.values() for entry in listed}
        # An alias or a using-declaration may give a class another name, so the compiler says which is meant.
        asked = {text for name, taken, _ in split.values() for text in (name, name.rpartition("::")[0], *(taken or ()))}
        spellings = sorted(text for text in asked if text and not re.search(r"[?{]|\w\*\w|::\*|^\*|\boperator\b", text))
        found = zip(spellings, compiler.resolve_types(spellings), strict=True)
        types = {text: type_ for text, type_ in found if isinstance(type_, Type)}
        self._canonical = {text: type_.display for text, type_ in types.items()}
        # The instantiations that `only` names by an alias, under that alias.
        self.listed_aliases = {
            name.rpartition("::")[2]: types[name]
            for name, *_ in map(split.__getitem__, preset.only)
            if name in types and types[name].template and "<" not in name
        }
        self._patterns = {
            key: [self._pattern(key, entry, *split[entry]) for entry in listed] for key, listed in entries.items()
        }
        self._any_name = {
            key: re.compile("|".join(p.names.pattern for p in patterns) or "$^")
            for key, patterns in self._patterns.items()
        }
        self.frees_by_rule = {name for rule in preset.rules.values() for name in rule.freed_by.values()}
        self.names_frees = bool(preset.frees or self.frees_by_rule)
        self.names_failures = any(rule.fails for rule in preset.rules.values())
        self.names_requirements = any(rule.requires or rule.variadic for rule in preset.rules.values())
        self._used: set[_Pattern] = set()
        self._asked: dict[tuple[tuple[str, ...], str], None] = {}  # the entries that matched together, and a parameter
        self._found: set[tuple[str, str]] = set()  # an entry, and a parameter that something it matches has
        self._idle_frees: dict[str, bool] = {}
        self._fits: dict[tuple[str, str], bool] = {}  # by entry and key: whether it suits anything matched
        self._effects: dict[tuple[str, str], bool] = {}  # by entry and key: whether it has changed anything

    def is_skipped(self, declaration: Declaration) -> bool:
        return bool(self._matching("skip", name_of(declaration), declaration))

    def skips_type(self, name: TypeName) -> bool:
        """Whether the preset skips it, or a class or namespace around it."""
        if self.is_skipped(name):
            return True
        if name.outer:
            return self.skips_type(self._compiler.name_of(name.outer))
        return any(self.skips_namespace(name.scope[:count]) for count in range(1, len(name.scope) + 1))

    def skips_namespace(self, path: tuple[str, ...]) -> bool:
        name = "::".join(path)
        return bool(self._matching("skip", name, None) or self._matching("skip", f"{name}::", None))

    def is_listed(self, name: str, declaration: Declaration | None = None) -> bool:
        """Whether `only` names it or a scope around it."""
        parts = name.split("::")
        scopes = ("::".join(parts[:count]) for count in range(1, len(parts)))
        return bool(self._matching("only", name, declaration)) or any(self._matching("only", s, None) for s in scopes)

    def lists_within(self, name: str) -> bool:
        """Whether `only` names an overload or a member of it."""
        return any(
            pattern.names.match(name) or pattern.entry.removeprefix("::").startswith(f"{name}::")
            for pattern in self._patterns["only"]
        )

    def of(self, declaration: Declaration) -> Rule:
        """All the rules that match, the later ones winning."""
        entries = [pattern.entry for pattern in self._matching("rules", name_of(declaration), declaration)]
        if not (rules := [self._preset.rules[entry] for entry in entries]):
            return NO_RULE
        is_function, is_type = isinstance(declaration, Function), isinstance(declaration, TypeName)
        fits = (
            dict.fromkeys(_OF_CALLS, is_function) | dict.fromkeys(_OF_CLASSES, is_type) | {"readonly": not is_function}
        )
        fits |= dict.fromkeys(_OF_FIELDS_TOO, is_function or is_type or isinstance(declaration, Field))
        fits["requires"] = is_function or is_type
        for entry, rule in zip(entries, rules, strict=True):
            for key in rule.model_fields_set:
                self._fits[entry, key] = fits.get(key, True) or self._fits.get((entry, key), False)
        return NO_RULE.model_copy(update={key: getattr(rule, key) for rule in rules for key in rule.model_fields_set})

    def keys_with_cpp(self, declaration: Declaration) -> list[str]:
        """Those of its rules that hold C++ expressions."""
        return sorted(_WITH_CPP & self.of(declaration).model_fields_set)

    def where(self, declaration: Declaration) -> str:
        entries = [pattern.entry for pattern in self._matching("rules", name_of(declaration), declaration)]
        return self._project.where("rules", *entries[-1:])

    def parameters(self, function: Function, written: Iterable[str]) -> frozenset[int]:
        """The indices of those that a rule names."""
        found: set[int] = set()
        for name in written:
            entries = tuple(pattern.entry for pattern in self._matching("rules", name_of(function), function))
            meant = _parameters_named(function, name)
            if entries:  # an inherited member has the rules of its declaration, which is asked under its own name
                self._asked[entries, name] = None
            self._found.update((entry, name) for entry in entries if meant)
            found.update(meant)
        return frozenset(found)

    def by_place(self, function: Function, written: Mapping[str, str]) -> dict[int, str]:
        return {index: text for name, text in written.items() for index in self.places(function, [name])}

    def names_exactly(self, declaration: Declaration, key: str) -> bool:
        """Whether the entry that gives it the key is no glob."""
        patterns = self._matching("rules", name_of(declaration), declaration)
        giving = [each.entry for each in patterns if key in self._preset.rules[each.entry].model_fields_set]
        return bool(giving) and not re.search(r"[*?[{]", giving[-1].partition("(")[0])

    def rank_as_free(self, function: Function) -> int | None:
        """The place of its entry under `frees`, if it has one."""
        patterns = self._matching("frees", name_of(function), function)
        return self._patterns["frees"].index(patterns[0]) if patterns else None

    def note_free(self, function: Function, has_effect: bool) -> None:
        for pattern in self._matching("frees", name_of(function), function):
            self._idle_frees[pattern.entry] = self._idle_frees.get(pattern.entry, True) and not has_effect

    def places(self, function: Function, written: Sequence[str]) -> frozenset[int]:
        """Like `parameters`, where a rule may also write `return` or `static`."""
        others = {_PLACES[name] for name in written if name in _PLACES}
        return self.parameters(function, (name for name in written if name not in _PLACES)) | others

    def note(self, function: Declaration, key: str, has_effect: bool) -> None:
        """For `unmatched`, which warns of a key that has an effect on no overload."""
        for pattern in self._matching("rules", name_of(function), function):
            if key in self._preset.rules[pattern.entry].model_fields_set:
                self._effects[pattern.entry, key] = has_effect or self._effects.get((pattern.entry, key), False)

    def unmatched(self) -> Iterator[str]:
        """Warns of what matches nothing. An unknown parameter would leave a call unsafe, so it is an error."""
        for entries, name in self._asked:
            if not any((entry, name) in self._found for entry in entries):
                raise UserError(
                    f"what this rule matches has no parameter `{name}`",
                    where=self._project.where("rules", *entries[-1:]),
                    fix="write its name, its position from 1, or `self`",
                )
        for patterns in self._patterns.values():
            for pattern in patterns:
                where = self._project.where(pattern.key, pattern.entry)
                if pattern not in self._used and self._project.is_own(where):
                    yield f"{where}: `{pattern.entry}` under `{pattern.key}` matches nothing"
        for entry, is_idle in self._idle_frees.items():
            if is_idle and self._project.is_own(where := self._project.where("frees", entry)):
                yield f"{where}: `{entry}` under `frees` has no effect: it takes no handle that a function makes"
        for (entry, key), fits in sorted(self._fits.items()):
            where = self._project.where("rules", entry)
            if not (fits and self._effects.get((entry, key), True)) and self._project.is_own(where):
                yield f"{where}: `{key}` has no effect on `{entry}`"

    def _matching(self, key: str, name: str, declaration: Declaration | None) -> list[_Pattern]:
        if not self._patterns[key] or ("<" not in name and " " not in name and not self._any_name[key].match(name)):
            return []
        found = [pattern for pattern in self._patterns[key] if pattern.matches(name, declaration)]
        self._used.update(found)
        return found

    def _pattern(self, key: str, entry: str, name: str, types: Iterable[str] | None, qualifiers: str) -> _Pattern:
        scope, _, last = name.rpartition("::")
        names = {
            name,
            self._canonical.get(name, name),
            f"{self._canonical[scope]}::{last}" if scope in self._canonical else name,
        }
        expression = re.compile(
            "|".join(f"(?:{_expression(text)})" for each in sorted(names) for text in alternatives(each))
        )
        parameters = None if types is None else _squeezed(",".join(self._canonical.get(text, text) for text in types))
        return _Pattern(key, entry, expression, parameters, _squeezed(qualifiers))


def name_of(declaration: Declaration) -> str:
    """As a preset writes it."""
    if isinstance(declaration, TypeName) and declaration.type.template:
        return declaration.type.display
    return declaration.qualified
