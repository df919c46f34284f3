"""Static assertions that the compiler reads fields and enumerators as the parser did."""

from bindsmith.lower.code import Lower
from bindsmith.lower.fragments import Fragment
from bindsmith.plan.bodies import EnumValues, FieldType


def field_assertion(lower: Lower, field: FieldType) -> Fragment:
    datum = field.datum
    condition = f"bs::is_same<decltype({field.owner.bare}::{datum.name}), {datum.type.bare}>"
    return _assertions(lower.unique(f"type {datum.qualified}", field.owner.bare), datum.declaration, [condition])


def enum_assertions(lower: Lower, enum: EnumValues) -> Fragment:
    conditions = [f"(unsigned long long){enum.type.bare}::{name} == {value}ULL" for name, value in enum.values]
    return _assertions(lower.name("values", enum.type), enum.type.display, conditions)


def _assertions(name: str, declaration: str, conditions: list[str]) -> Fragment:
    return Fragment(name, "cpp/assertions.cpp.j2", {"conditions": conditions}, declaration=declaration)
