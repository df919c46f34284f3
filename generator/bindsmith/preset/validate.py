"""Checks a document against a schema, and words the first fault for the user."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from bindsmith.errors import UserError
from bindsmith.preset.document import Document

Model = TypeVar("Model", bound=BaseModel)

EXPECTED = {
    "string_type": "one piece of text",
    "tuple_type": "a list",
    "dict_type": "lines of `key: value`",
    "model_type": "lines of `key: value`",
    "bool_type": "`true` or `false`",
    "bool_parsing": "`true` or `false`",
}


def suggestion(word: str, known: Iterable[str]) -> str:
    """The start of a fix, or nothing if no known word is close."""
    close = get_close_matches(word.lower(), list(known), n=1)
    return f"did you mean `{close[0]}`?" if close else ""


def validate(model: type[Model], document: Document) -> Model:
    try:
        return model.model_validate({} if document.data is None else document.data)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: (fault["type"] != "extra_forbidden", -len(fault["loc"])))
    key = _written(document.data, fault["loc"])
    name, where = ".".join(key) or "the preset", document.where(*key)
    if fault["type"] == "extra_forbidden":
        known = _keys_beside(model, key)
        fix = suggestion(key[-1], known) or f"use one of {', '.join(known)}"
        raise UserError(f"unknown key `{key[-1]}`", where=where, fix=fix)
    if fault["type"] == "missing":
        raise UserError(f"`{fault['loc'][-1]}` is missing", where=where, fix=f"add `{fault['loc'][-1]}: ...`")
    expected = EXPECTED.get(fault["type"])
    fix = f"write {expected}" if expected else fault["msg"].removeprefix("Value error, ").replace("Input", "it")
    raise UserError(f"`{name}` cannot be {fault['input']!r:.80}", where=where, fix=fix)


def _written(data: Any, location: tuple[int | str, ...]) -> tuple[str, ...]:
    """Pydantic's location also names the members of unions, which the user did not write."""
    key = []
    for part in location:
        children = dict(enumerate(data)) if isinstance(data, list) else data
        if isinstance(children, dict) and part in children:
            data = children[part]
            key.append(str(part))
    return tuple(key)


def _keys_beside(model: type[BaseModel], key: tuple[str, ...]) -> list[str]:
    for part in key[:-1]:
        if part in model.model_fields:
            model = _section_in(model.model_fields[part].annotation) or model
    return list(model.model_fields)


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_section_in, arguments)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None
