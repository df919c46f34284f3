"""The C++ that gives a library an array which it may take for its own."""

from bindsmith.model.types import Kind, Type


def assigned_array(pointer: Type, value: str) -> str:
    """What a pointer is given for an array that has been converted."""
    return f"static_cast<{pointer.bare}>(bs::assigned_array({value}, {_elements(pointer)}))"


def element_size(pointer: Type) -> str:
    return "1" if pointer.target.kind is Kind.VOID else f"sizeof({pointer.target.bare})"


def _elements(pointer: Type) -> str:
    """Their size, and what C++ may write."""
    element = pointer.target
    has_text = element.points_to(Kind.CHAR) and not element.target.const
    return f"{element_size(pointer)}, bs::Writes::{'text' if has_text else 'nothing' if element.const else 'elements'}"
