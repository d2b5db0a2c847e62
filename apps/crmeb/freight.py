"""Freight templates, rebuilt so that every district pays what it paid in CRMEB."""

import re
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import FreeFreight, FreightRate, FreightTemplate
from apps.core.types.money import ZERO
from apps.crmeb.commands import Entry, SkipError, Table, number, saved
from apps.crmeb.people import DELETED
from apps.crmeb.source import Row
from apps.places import regions

RATES, FREE, LISTED = (f"shipping_template_{name}" for name in ("region", "free", "undelivery"))
# Table -> its id and its national code. Which of them there is depends on the version.
AREA_TABLES = {"system_city": ("city_id", "area_code"), "city_area": ("id", "code")}
CHARGE_BY = dict(zip("012", FreightTemplate.ChargeBy.values, strict=True))
DELIVERY = dict(zip("012", FreightTemplate.Delivery.values, strict=True))


def _area_ids(row: Row) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]{1,18}", str(row["city_id"]))]


def _is_default(row: Row) -> bool:
    return _area_ids(row) == [0]


def _regions(entry: Entry, rows: list[Row]) -> list[str]:
    """The six-digit codes of the rows' areas. One that is abolished, or narrower than a district, is dropped."""
    ids = list(dict.fromkeys(area for row in rows for area in _area_ids(row) if area))
    table = next((name for name in reversed(AREA_TABLES) if name in entry.run.source.tables), None)
    if ids and not table:
        raise SkipError(_("It lists regions, but the source has no table of areas."))
    if not table:
        return []
    id_column, code_column = AREA_TABLES[table]
    areas = entry.run.source.grouped(table, id_column, ids)
    codes = {area: str(found[0].get(code_column)).rstrip("0").ljust(6, "0") for area, found in areas.items()}
    if unknown := [str(area) for area in ids if codes.get(area) not in regions.names()]:
        entry.note(_("These areas are not today's regions and were dropped: %(ids)s."), ids=", ".join(unknown))
    return list(dict.fromkeys(codes[area] for area in ids if codes.get(area) in regions.names()))


def _prices(row: Row) -> dict[str, Decimal]:
    first, first_price, step, step_price = (
        number(row.get(column)) or ZERO for column in ("first", "first_price", "continue", "continue_price")
    )
    further = {"step": step, "step_price": step_price} if step else {"step": Decimal(1), "step_price": ZERO}
    return {"first": first, "first_price": first_price, **further}


def _rates(entry: Entry) -> tuple[Row, list[tuple[Row, list[str]]]]:
    """CRMEB takes the matching row with the highest id, we the most specific: what a later row hid is dropped."""
    default: Row = {}
    regional, claimed = [], set[str]()
    for row in sorted(entry.related(RATES), key=lambda row: -row["shipping_template_region_id"]):
        listed = _regions(entry, [row])
        own = [code for code in listed if claimed.isdisjoint(regions.lineage(code))]
        if default or not (own or _is_default(row)):
            entry.note(_("Price row %(id)s never applied and was dropped."), id=row["shipping_template_region_id"])
        elif _is_default(row):
            default = row
        else:
            if own != listed:
                message = _("Price row %(id)s lost the regions that a later row covers.")
                entry.note(message, id=row["shipping_template_region_id"])
            regional.append((row, own))
            claimed.update(own)
    if not default:
        entry.note(_("It has no default price, so other regions ship free."))
    return default, regional


def _delivery(entry: Entry) -> dict[str, Any]:
    rule = DELIVERY.get(entry.text("undelivery"), FreightTemplate.Delivery.EVERYWHERE)
    if rule == FreightTemplate.Delivery.EVERYWHERE:
        return {}
    if listed := _regions(entry, entry.related(LISTED)):
        return {"delivery_rule": rule, "listed_regions": ",".join(listed)}
    if rule == FreightTemplate.Delivery.ONLY_LISTED:
        raise SkipError(_("It delivers only to listed regions, and lists none."))
    entry.note(_("It lists no region to refuse, so it delivers everywhere."))
    return {}


def template(entry: Entry) -> FreightTemplate:
    if entry.flag("is_del"):
        raise SkipError(DELETED)
    merchant_id = entry.parent("merchant", "mer_id")
    default, regional = _rates(entry)
    made = saved(
        FreightTemplate(
            merchant_id=merchant_id,
            name=entry.fitted(FreightTemplate, "name", "name") or f"#{entry.key}",
            charge_by=CHARGE_BY.get(entry.text("type"), entry.text("type")),
            **_prices(default),
            **_delivery(entry),
        )
    )
    for row, codes in regional:
        saved(FreightRate(template=made, regions=",".join(codes), **_prices(row)))
    for row in entry.related(FREE) if entry.flag("appoint") else ():
        codes = _regions(entry, [row])
        if codes or _is_default(row):
            limits = {"min_measure": number(row["number"]) or ZERO, "min_amount": number(row["price"]) or ZERO}
            saved(FreeFreight(template=made, regions=",".join(codes), **limits))
        else:
            entry.note(_("A free-freight row lists no region and was dropped."))
    return made


TEMPLATES = Table(
    "shipping_template",
    ("shipping_template_id",),
    ("mer_id", "name", "type", "appoint", "undelivery"),
    template,
    dict.fromkeys((RATES, FREE, LISTED), ("shipping_template_id", "temp_id")),
)
