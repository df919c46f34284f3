"""The commands that report on bindings and write nothing."""

from pathlib import Path

import click

from bindsmith.cli import options


@click.command()
@options.presets
@options.out("generated")
@options.python
@click.option("--format", "style", type=click.Choice(["text", "markdown"]), default="text", show_default=True)
@click.pass_context
def check(context: click.Context, presets: tuple[Path, ...], out: Path, python: str | None, style: str) -> None:
    """Exit 1, with the API difference, if `generate` would change anything."""
    from bindsmith.generation.cached import generate_all
    from bindsmith.inspection.drift import as_markdown, as_text, find_drift
    from bindsmith.toolchain.machine import find_machine

    drifts = [find_drift(member.sources_folder(out)) for member in generate_all(presets, find_machine(python))]
    click.echo(as_markdown(drifts) if style == "markdown" else as_text(drifts))
    context.exit(int(any(drift.files for drift in drifts)))


@click.command()
@options.preset
@click.argument("symbol", required=False)
@options.python
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
@click.option("--guesses", is_flag=True, help="List what rests on a name alone.")
def explain(preset: Path, symbol: str | None, python: str | None, as_json: bool, guesses: bool) -> None:
    """Show how a symbol is bound, or why not; without one, the coverage.

    SYMBOL is a C++ name, a Python name, a reason for skipping, or a glob.
    """
    import json
    from dataclasses import asdict
    from functools import cache

    from bindsmith.generation.cached import generate
    from bindsmith.inspection import explain
    from bindsmith.inspection.api import read_api
    from bindsmith.toolchain.machine import find_machine

    generated = generate(preset, find_machine(python))
    outputs = [member.output for member in reversed(generated.family())]
    if not symbol and not guesses:
        coverage = explain.coverage(outputs[0])
        click.echo(json.dumps(asdict(coverage), indent=2) if as_json else explain.describe_coverage(coverage))
        return
    api = cache(lambda: read_api(generated.stubs()))
    found = explain.explain_symbols(outputs, symbol, api) if symbol else outputs[0].symbols
    found = [each for each in found if each.guesses or not guesses]
    if as_json:
        click.echo(json.dumps([{**each._asdict(), "bound": not each.reason} for each in found], indent=2))
        return
    if guesses:
        click.echo(explain.describe_guesses(found))
        return
    texts = []
    for each in found:
        owners = outputs if each.kind == "class" else []
        texts.append(
            explain.describe_symbol(each, [m for output in owners for m in explain.members_left_out(output, each)])
        )
    click.echo("\n\n".join(texts) or f"{outputs[0].module} skips nothing as `{symbol}`.")


COMMANDS = (check, explain)
