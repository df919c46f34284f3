"""Names the declarations that make a module fail to compile, link or load, and the `skip` line that leaves them out."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bindsmith.build.blame import NAMESPACE, Unit, skip_entries
from bindsmith.build.failures import DEFINE_IT, MAX_LINES, errors_in, explain_failures, listed
from bindsmith.build.ninja import Failure, Step
from bindsmith.errors import UserError
from bindsmith.generation.generated import Generated
from bindsmith.output import Symbol
from bindsmith.platform.libraries import is_archive
from bindsmith.platform.loader import Unresolved
from bindsmith.platform.references import References, demangled, undefined_in_log


@dataclass(frozen=True)
class Diagnosis:
    generated: Generated
    folder: Path
    compilations: Sequence[Step]

    def of_failures(self, failures: Sequence[Failure]) -> UserError:
        if not failures[0].step.source:
            references = self._references()
            symbols = undefined_in_log(failures[0].log, sorted(references.undefined))
            return self._of_undefined(symbols, references) if symbols else explain_failures(failures)
        blamed = [self._rejected(failure) for failure in failures]
        if others := [failure for failure, symbols in zip(failures, blamed, strict=True) if not symbols]:
            return explain_failures(others)
        entries = skip_entries(set().union(*blamed))
        said = errors_in("\n".join(failure.log for failure in failures))
        return self._error(
            f"the compiler rejects the binding of {_named(entries)}:{said}",
            f"{self._skipping(entries)}, and report this as a bug",
        )

    def of_unresolved(self, module: Path, missing: Unresolved) -> UserError | None:
        """Nothing if the module would import."""
        recipe = self.generated.recipe
        for name in missing.libraries:
            fix = "install it, or add its folder to `library_dirs`"
            return self._error(f"the module needs {name}, which cannot be found", fix)
        for library, version in missing.versions:
            fix = "add the folder of a newer one to `library_dirs`, or build with this system's compiler and libraries"
            return self._error(f"the module would not import, because {library} is too old to have {version}", fix)
        if module in missing.symbols:
            return self._of_undefined(missing.symbols[module], self._references())
        for file, symbols in missing.symbols.items():
            if not recipe.in_package(file):  # a package loads what its own libraries need
                problem = f"the module would not import, because nothing defines what {file} needs:"
                return self._error(problem + listed(demangled(symbols)), "add what defines it to `libraries`")
        return None

    def _rejected(self, failure: Failure) -> set[Symbol]:
        unit = Unit(failure.step.source, self.generated.output)
        lines = re.findall(rf"(?:^| at ){re.escape(failure.step.source)}:(\d+)", failure.log, re.MULTILINE)
        return {symbol for line in set(lines) for symbol in unit.declarations_at(int(line))}

    def _of_undefined(self, symbols: Sequence[str], references: References) -> UserError:
        problem = f"the module would not import, because nothing defines:{listed(demangled(symbols))}"
        sources = {self.folder / step.output: step.source for step in self.compilations}
        unit_of = cache(lambda source: Unit(source, self.generated.output))
        blamed: set[Symbol] = set()
        for file, name in references.users(symbols, NAMESPACE):
            if sources[file] not in self.generated.output.files:
                return self._error(f"{problem}\n  used by {sources[file]}", DEFINE_IT)
            if not name:
                user = "a header's global variable, or a function there that is not inline"
                return self._error(f"{problem}\n  used by {user}", DEFINE_IT)
            blamed |= unit_of(sources[file]).declarations_behind(name)
        if not blamed or not references.undefined.issuperset(symbols):  # then no `skip` would do
            return self._error(problem, DEFINE_IT)
        entries = skip_entries(blamed)
        return self._error(f"{problem}\n  used by {_named(entries)}", f"{DEFINE_IT}, or {self._skipping(entries)}")

    def _references(self) -> References:
        recipe = self.generated.recipe
        archives = [file for file in recipe.libraries if is_archive(file) and file not in recipe.whole_archives]
        return References((self.folder / step.output for step in self.compilations), archives)

    def _skipping(self, entries: Sequence[str]) -> str:
        earlier = self.generated.recipe.skip
        line = f"`skip: {json.dumps([*earlier, *entries], ensure_ascii=False)}`"
        return f"replace the preset's own with {line}" if earlier else f"add {line} to the preset"

    def _error(self, problem: str, fix: str) -> UserError:
        return UserError(problem, where=str(self.generated.recipe.preset_path), fix=fix)


def _named(declarations: Sequence[str]) -> str:
    more = f" and {len(declarations) - MAX_LINES} more" if len(declarations) > MAX_LINES else ""
    return ", ".join(f"`{declaration}`" for declaration in declarations[:MAX_LINES]) + more
