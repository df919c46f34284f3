"""`[tool.hatch.build.hooks.bindsmith]`: puts the modules of presets into the wheel that hatchling builds."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig
from hatchling.plugin import hookimpl

from bindsmith.errors import UserError

TABLE = "[tool.hatch.build.hooks.bindsmith]"
HATCHLINGS_KEYS = {"dependencies", "enable-by-default", "require-runtime-dependencies", "require-runtime-features"}


class BindsmithHook(BuildHookInterface[WheelBuilderConfig]):
    PLUGIN_NAME = "bindsmith"

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            return
        # Imported late: hatchling loads every plugin that is installed, also for projects that do not use it.
        from bindsmith.distribute.archive import write_tree
        from bindsmith.distribute.project import build_for_project

        try:
            added = build_for_project(Path(self.root), self.metadata.name, self._presets(), version == "editable")
        except UserError as error:
            self.app.abort(f"error: {error}")
            return
        for warning in added.warnings:
            self.app.display_warning(f"warning: {warning}")
        self._staging = TemporaryDirectory()
        write_tree(Path(self._staging.name), added.files)
        build_data["force_include"] |= {str(Path(self._staging.name, name)): name for name in added.files}
        build_data["dependencies"] += added.requirements
        build_data |= {"pure_python": False, "infer_tag": True}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if self.target_name == "wheel":
            self._staging.cleanup()

    def _presets(self) -> list[str]:
        if unknown := sorted(self.config.keys() - HATCHLINGS_KEYS - {"presets"}):
            raise UserError(f"unknown key `{unknown[0]}` in {TABLE}", where="pyproject.toml", fix="use `presets`")
        presets = self.config.get("presets")
        if not presets or not isinstance(presets, list) or not all(isinstance(name, str) for name in presets):
            fix = 'write `presets = ["library.yaml"]`'
            raise UserError(f"{TABLE} needs a list of presets", where="pyproject.toml", fix=fix)
        return presets


@hookimpl
def hatch_register_build_hook() -> type[BindsmithHook]:
    return BindsmithHook
