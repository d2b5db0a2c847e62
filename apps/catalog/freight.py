"""What it costs to send goods to an address, with the rules that gave that price."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Prefetch
from django.utils.translation import gettext as _

from apps.catalog import rules
from apps.catalog.models import FreeFreight, FreightRate, FreightTemplate, Sku
from apps.core import errors
from apps.core.errors import BusinessError
from apps.core.types.money import ZERO, require_money
from apps.places.regions import full_name, split_codes, validate_region


@dataclass(frozen=True)
class FreightLine:
    sku: Sku
    quantity: int
    # The line's goods total, which free rules compare.
    amount: Decimal


@dataclass(frozen=True)
class FreightQuote:
    fee: Decimal
    snapshot: dict[str, Any]


NO_FREIGHT = FreightQuote(ZERO, {"templates": []})


def quote_freight(lines: Sequence[FreightLine], province_code: str, city_code: str, district_code: str) -> FreightQuote:
    """Lines that share a template are charged together. A product without one ships free."""
    destination = [province_code, city_code, district_code]
    try:
        validate_region(*destination)
    except ValidationError as error:
        raise errors.invalid(error.messages[0]) from None
    groups = defaultdict(list)
    for line in lines:
        if template_id := line.sku.product.freight_template_id:
            groups[template_id].append(line)
    templates = FreightTemplate.objects.filter(pk__in=list(groups)).prefetch_related(
        Prefetch("rates", FreightRate.objects.order_by("pk")), Prefetch("free_rows", FreeFreight.objects.order_by("pk"))
    )
    charges = [_charge(template, groups[template.pk], destination) for template in templates.order_by("pk")]
    fee = require_money(sum((charge["fee"] for charge in charges), ZERO), allow_zero=True)
    return FreightQuote(fee, _plain({"destination": destination, "fee": fee, "templates": charges}))


def copy_template(template: FreightTemplate) -> dict[str, Any]:
    """Its prices and regions, for an order whose freight is worked out long after it was paid."""
    return _plain({"heading": _heading(template), **asdict(_tariff(template))})


def quote_copy(
    copy: dict[str, Any], measure: Decimal, goods: str, destination: list[str], amount: Decimal = ZERO
) -> FreightQuote:
    """`measure` is in what the copied template charges by. Free rules compare `amount`, the goods' total."""

    def row(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value if name == "regions" else Decimal(value) for name, value in values.items()}

    tariff = rules.Tariff(
        default=rules.Rate(**row(copy["default"])),
        rates=[rules.Rate(**row(rate)) for rate in copy["rates"]],
        free_rules=[rules.FreeRule(**row(rule)) for rule in copy["free_rules"]],
        listed=copy["listed"],
        only_listed=copy["only_listed"],
    )
    charge = {**copy["heading"], **_price(tariff, measure, amount, goods, [], destination)}
    fee = require_money(charge["fee"], allow_zero=True)
    return FreightQuote(fee, _plain({"destination": destination, "fee": fee, "templates": [charge]}))


def _charge(template: FreightTemplate, lines: list[FreightLine], destination: list[str]) -> dict[str, Any]:
    measure = sum((_unit_measure(template, line.sku) * line.quantity for line in lines), Decimal())
    amount = sum((line.amount for line in lines), ZERO)
    goods = "、".join(dict.fromkeys(line.sku.product.name for line in lines))
    sku_ids = [line.sku.pk for line in lines]
    return {**_heading(template), **_price(_tariff(template), measure, amount, goods, sku_ids, destination)}


def _price(
    tariff: rules.Tariff, measure: Decimal, amount: Decimal, goods: str, sku_ids: list[int], destination: list[str]
) -> dict[str, Any]:
    charge = rules.charge(tariff, destination, measure, amount)
    if charge is None:
        message = _("%(goods)s cannot be delivered to %(region)s.")
        values = {"goods": goods, "region": full_name(destination[-1])}
        raise BusinessError("REGION_UNDELIVERABLE", message % values, details={"sku_ids": sku_ids})
    return {"sku_ids": sku_ids, "measure": measure, "amount": amount, **asdict(charge)}


def _heading(template: FreightTemplate) -> dict[str, Any]:
    return {
        "template_id": template.pk,
        "template_name": template.name,
        "template_version": template.version,
        "charge_by": str(template.charge_by),
    }


def _unit_measure(template: FreightTemplate, sku: Sku) -> Decimal:
    measure = sku.measure(template.charge_by)
    if not measure:
        message = _("The freight of %(sku)s cannot be worked out: its %(measure)s is missing.")
        values = {"sku": sku, "measure": Sku._meta.get_field(template.charge_by).verbose_name}  # type: ignore[union-attr]
        raise BusinessError("FREIGHT_MEASURE_MISSING", message % values, details={"sku_ids": [sku.pk]})
    return measure


def _tariff(template: FreightTemplate) -> rules.Tariff:
    def rate(row: FreightTemplate | FreightRate, regions: str) -> rules.Rate:
        return rules.Rate(split_codes(regions), row.first, row.first_price, row.step, row.step_price)

    limited = template.delivery_rule != FreightTemplate.Delivery.EVERYWHERE
    return rules.Tariff(
        default=rate(template, ""),
        rates=[rate(row, row.regions) for row in template.rates.all()],
        free_rules=[
            rules.FreeRule(split_codes(row.regions), row.min_measure, row.min_amount)
            for row in template.free_rows.all()
        ],
        listed=split_codes(template.listed_regions) if limited else (),
        only_listed=template.delivery_rule == FreightTemplate.Delivery.ONLY_LISTED,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(inner) for inner in value]
    return f"{value:f}" if isinstance(value, Decimal) else value
