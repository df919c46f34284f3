"""`bindsmith add`: the preset is saved only once the pipeline has accepted it with its new line."""

import textwrap
from pathlib import Path

from bindsmith.authoring.edit import with_instantiation
from bindsmith.errors import UserError
from bindsmith.generation.cached import collect_rarely, generate
from bindsmith.generation.fresh import describe_host
from bindsmith.generation.generated import Generated
from bindsmith.generation.pipeline import name_entries
from bindsmith.inspection.api import read_api
from bindsmith.inspection.explain import members_left_out, why
from bindsmith.preset.load import Layer, load_layer
from bindsmith.preset.locate import locate
from bindsmith.preset.lookup import read_preset
from bindsmith.preset.schema import is_python_name
from bindsmith.toolchain.machine import Machine
from bindsmith.write import publish


def add_instantiation(preset: Path, cpp: str, chosen: str | None, machine: Machine) -> str:
    """Returns what to tell the user."""
    collect_rarely()
    cpp = " ".join(cpp.split())
    if chosen is not None and not is_python_name(chosen):
        raise UserError(f"`{chosen}` cannot be a Python name", fix="give --name letters, digits and _")
    source = read_preset(preset)
    layer = load_layer(preset, source)
    name = _name_if_new(layer, cpp, chosen, machine)
    draft = with_instantiation(source, name, cpp, derived=chosen is None)
    expected = [*(entry.cpp for entry in layer.instantiations()), cpp]
    if [entry.cpp for entry in load_layer(preset, draft).instantiations()] != expected:
        fix = f"add `{name}: {cpp}` by hand"
        raise UserError(
            "cannot extend `instantiate` as it is laid out", where=layer.document.where("instantiate"), fix=fix
        )
    report = _describe(generate(preset, machine, draft), name, cpp)
    if read_preset(preset) != source:
        raise UserError("the preset changed meanwhile", where=str(preset), fix="run the command again")
    publish(preset.parent, [], {preset: draft})
    return f"added to {preset.name}: {name}: {cpp}\n{report}".rstrip()


def _name_if_new(layer: Layer, cpp: str, chosen: str | None, machine: Machine) -> str:
    located = locate(layer, machine)
    present = [(member, entry) for member in layer.lineage() for entry in member.instantiations()]
    host, _ = describe_host(located, machine)
    (canonical, default), *named = name_entries(located.project, host, cpp, [entry.cpp for _, entry in present])
    name = chosen or default
    for (member, entry), (old_canonical, old_default) in zip(present, named, strict=True):
        if old_canonical == canonical:
            known = f"{member.preset.module}.{entry.name or old_default}"
            problem = f"{cpp} is already there, as `{known}`, written {entry.cpp}"
            raise UserError(problem, where=entry.where, fix="use that class")
    for (member, entry), (_, old_default) in zip(present, named, strict=True):
        if member is layer and name == (entry.name or old_default):
            raise UserError(f"`{name}` already names {entry.cpp}", where=entry.where, fix="choose another with --name")
    return name


def _describe(generated: Generated, name: str, cpp: str) -> str:
    output = generated.output
    api = read_api(generated.stubs())
    if not (path := min((path for path in api if path.rpartition(".")[2] == name), key=len, default=None)):
        skipped = next((symbol for symbol in output.symbols if symbol.reason and symbol.name == cpp), None)
        raise UserError(
            f"{cpp} cannot be bound" + (f": {why(skipped)}" if skipped else ""), fix=skipped.remedy if skipped else ""
        )
    members = sorted(member.rpartition(".")[2] for member in api if member.rpartition(".")[0] == path)
    listed = textwrap.wrap(f"members: {', '.join(members)}", 100, subsequent_indent="  ")
    lines = listed if members else [fact.text for fact in api[path]]
    lines += [f"  and those of {fact.base}" for fact in api[path] if fact.base.startswith("collections.")]
    owners = [symbol for symbol in output.symbols if symbol.python_name == path and symbol.kind == "class"]
    left_out = [
        f"  {member.declaration}: {why(member)}" for owner in owners for member in members_left_out(output, owner)
    ]
    return "\n".join([*lines, *(["left out:", *left_out] if left_out else ["left out: nothing"])])
