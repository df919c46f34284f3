"""Turns what a failed compiler, linker or loader printed into one message with a fix."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from bindsmith.build.ninja import Step
from bindsmith.cache import remembered
from bindsmith.errors import UserError
from bindsmith.output import Output
from bindsmith.tools import ask, run

MAX_LINES = 8
KNOWN_CAUSES = {
    "No space left on device": "free some space, or move the cache with BINDSMITH_CACHE_DIR",
    "Killed": "the compiler ran out of memory: lower --jobs",
    "undefined ": "add what defines it to `libraries` or `sources`, or `skip` what uses it",
    "-fPIC": "compile the static library with -fPIC, or link the shared one",
}


def explain_failure(step: Step, log: str, output: Output | None = None) -> UserError:
    lines = log.splitlines()
    errors = [
        line for line in lines if re.search(r"\berror\b|multiple definition|undefined |relocation ", line)
    ] or lines
    said = "".join(f"\n  {line}" for line in errors[:MAX_LINES])
    if output and (declaration := _blamed_declaration(step.source, log, output)):
        return UserError(
            f"the compiler rejects the binding of `{declaration}`:{said}",
            fix=f"add `skip: [{json.dumps(declaration, ensure_ascii=False)}]` to the preset, and report this as a bug",
        )
    otherwise = "correct the source, or the preset's options" if step.source else "check `libraries` and `sources`"
    fix = next((fix for cause, fix in KNOWN_CAUSES.items() if cause in log), otherwise)
    return UserError(f"cannot compile {step.source}:{said}" if step.source else f"cannot link:{said}", fix=fix)


def _blamed_declaration(unit: str, log: str, output: Output) -> str | None:
    """The one whose comment is the nearest above the first line of the unit that the compiler mentions."""
    comments = {f"// {symbol.declaration}": symbol.declaration for symbol in output.symbols}
    lines = output.files.get(unit, "").split("\n")
    for number in re.findall(rf"^{re.escape(unit)}:(\d+):", log, re.MULTILINE):
        for line in reversed(lines[: int(number)]):
            if line in comments:
                return comments[line]
    return None


def require_loadable(module: Path, folders: Sequence[Path], where: str) -> None:
    """Asks the dynamic loader, which resolves every symbol without running any of the module's code."""

    def compute() -> tuple[None, list[Path]]:
        result = run(["ldd", "-r", module], fix="install ldd", LD_LIBRARY_PATH=":".join(map(str, folders)))
        listing = result.stdout + result.stderr
        if missing := re.findall(r"^\s*(.+) => not found", listing, re.MULTILINE):
            fix = "install it, or add its folder to `library_dirs`"
            raise UserError(f"the module needs {missing[0]}, which cannot be found", where=where, fix=fix)
        # The interpreter defines its own API, and a sanitizer's runtime is preloaded.
        undefined = rf"^undefined symbol: (?!_?Py|__\w+san_|__sanitizer)([^\s,]+).*\t\({re.escape(str(module))}\)"
        if symbols := sorted(set(re.findall(undefined, listing, re.MULTILINE))):
            names = ask(["c++filt", *symbols[:MAX_LINES]], fix="install binutils").splitlines()
            raise UserError(
                "the module would not import, because nothing defines:" + "".join(f"\n  {name}" for name in names),
                where=where,
                fix="add what defines it to `libraries` or `sources`, or `skip` what uses it",
            )
        return None, [module]

    remembered("loadable", module, compute)
