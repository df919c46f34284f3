"""Plans the iteration, length and buffer of an ordinary class."""

from contextlib import suppress
from dataclasses import replace

from bindsmith.facts.passing import Passing
from bindsmith.infer.ranges import Range
from bindsmith.model.types import Kind, Type
from bindsmith.plan.bindings import Failures, Probed
from bindsmith.plan.containers.protocols import ByIndex, Measure, RangeTable, Span, Walker
from bindsmith.plan.containers.tables import element_parts, working_element
from bindsmith.plan.skips import Unbindable
from bindsmith.plan.values.converter import Converter


def plan_range(convert: Converter, found: Range) -> RangeTable:
    type_, item, element = found.type, found.item, found.exported
    span = Span(type_, Measure.DATA_AND_SIZE if element else Measure.SIZE, found.size) if found.size else None
    is_indexed = item and found.is_indexable and (not element or element.plain == item.referent.plain)
    if item and is_indexed:
        span, element = span or Span(type_, Measure.DISTANCE), element or item.referent
    table = RangeTable(type_, span, None, None, None, bool(element and element.const), found.stores)
    with suppress(Unbindable):  # it still has its length
        whole = replace(table, element=convert.element(element)) if element else table
        if not item:
            return whole
        items = ByIndex(type_, item.referent) if is_indexed else _walker(convert, found, item)
        return replace(whole, items=items, item_hint=convert.outgoing_part(item, Passing.COPY).hint)
    return table


def range_parts(table: RangeTable) -> list[Probed]:
    return [
        *(element_parts(table.element) if table.element else ()),
        *filter(None, (table.span, table.items)),
        *table.stores,
    ]


def working_range(table: RangeTable, failed: Failures) -> RangeTable | None:
    element = table.element and working_element(table.element, failed)
    table, is_broken = replace(table, element=element), bool(table.element and not element)
    if is_broken or table.span in failed or table.items in failed:
        table = replace(table, span=None, items=None, item_hint=None, element=None)
    table = replace(table, stores=tuple(store for store in table.stores if store not in failed))
    return table if table.span or table.items or table.stores else None


def _walker(convert: Converter, found: Range, item: Type) -> Walker:
    type_, value, give = found.type, item.referent, convert.outgoing_part
    if found.reuses_item and item.is_reference:
        return Walker(type_, give(value, Passing.COPY), None)
    if item.kind is not Kind.LVALUE_REFERENCE:
        return Walker(type_, give(value, Passing.TEMPORARY), None)
    others = give(value, Passing.COPY), give(value.with_const(True), Passing.LIVE)
    return Walker(type_, give(value, Passing.LIVE), others)
