"""The GitHub Action's script and the pre-commit hooks, on a local repository whose header changes."""

import shlex
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org")


def run_action(repository, status=0, **chosen):
    """Runs the step as action.yml states it, and returns its outputs and its summary."""
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: chosen.get(name, spec.get("default")) for name, spec in action["inputs"].items()}
    step = action["runs"]["steps"][-1]
    variables = {name: inputs[value[11:-3]] for name, value in step["env"].items() if value.startswith("${{ inputs.")}
    files = {"GITHUB_OUTPUT": repository / ".git/output", "GITHUB_STEP_SUMMARY": repository / ".git/summary"}
    for path in files.values():
        path.write_text("")
    variables |= {"GITHUB_ACTION_PATH": ROOT, "BINDSMITH": Path(sys.executable).with_name("bindsmith"), **files}
    repository.run("bash", "-c", step["run"], status=status, **{name: str(value) for name, value in variables.items()})
    return [path.read_text() for path in files.values()]


def test_the_action_checks_then_regenerates_and_pushes(geo):
    geo.bindsmith("generate", "geo.yaml")
    geo.run(*GIT, "init", "--initial-branch", "main"), geo.run(*GIT, "add", "."), geo.run(*GIT, "commit", "-m", "Start")
    geo.run(*GIT, "init", "--bare", ".git/remote"), geo.run(*GIT, "remote", "add", "origin", geo / ".git/remote")
    assert run_action(geo, presets="geo.yaml\n", mode="commit")[0] == "drift=false\n"

    geo.edit("geo.hpp", "answer()", "question()")
    geo.run(*GIT, "commit", "--all", "-m", "Rename")
    output, summary = run_action(geo, status=1, presets="geo.yaml")
    assert output == "drift=true\n"
    assert "| removed, **breaking** | `answer` |" in summary
    assert geo.run(*GIT, "status", "--porcelain") == ""

    geo.write({"unrelated": ""}).run(*GIT, "add", "unrelated")
    run_action(geo, presets="geo.yaml", mode="commit", message="Update $(touch run)")
    pushed = geo.run(*GIT, "show", "--name-only", "--format=%B", "origin/main")
    assert pushed.startswith("Update $(touch run)\n")
    assert "removed answer" in pushed
    assert "generated/geo/__init__.pyi" in pushed
    assert "unrelated" not in pushed
    assert run_action(geo, presets="geo.yaml")[0] == "drift=false\n"
    assert run_action(geo, status=2, presets="absent.yaml", mode="commit")[0] == ""


def test_the_hooks(geo):
    hooks = {
        hook["id"]: shlex.split(hook["entry"]) for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    }
    assert "out of date" in geo.run(*hooks["bindsmith-check"], "geo.yaml", status=1)
    geo.run(*hooks["bindsmith-generate"], "geo.yaml")
    assert "up to date" in geo.run(*hooks["bindsmith-check"], "geo.yaml")
