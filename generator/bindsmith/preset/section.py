"""The base of every part of a preset."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read_as_meant(cls, written: Any) -> Any:
        """An empty key is an absent one, one value stands for a list of it, and numbers arrive as text."""
        if not isinstance(written, dict):
            return {} if written is None else written
        meant = {key: value for key, value in written.items() if value is not None or key not in cls.model_fields}
        for key, value in meant.items():
            if isinstance(value, str) and key in cls.model_fields:
                annotation = cls.model_fields[key].annotation
                choices = (annotation, *get_args(annotation))
                if any(get_origin(choice) is tuple for choice in choices):
                    meant[key] = [value]
                elif get_origin(annotation) is Literal:
                    meant[key] = next((choice for choice in choices if str(choice) == value), value)
        return meant
