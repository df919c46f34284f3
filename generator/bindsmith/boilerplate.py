"""Renders the templates of the files around a module."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bindsmith.resources import shipped


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(shipped("templates") / "build"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{template}.j2").render(values)
