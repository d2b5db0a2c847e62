"""Works out a checkout. The quote and the order both come from here, the order from locked rows."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import prefetch_related_objects
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.catalog.freight import FreightLine, quote_freight
from apps.catalog.lots import units_for_sale
from apps.catalog.models import Sku
from apps.catalog.stock import shortage
from apps.core import errors
from apps.core.defaults import BusinessDefaults
from apps.core.display import moment
from apps.core.errors import BusinessError
from apps.core.types import phone_numbers, snapshots
from apps.core.types.money import ZERO, require_money, split
from apps.orders.creation import Draft
from apps.orders.models import Address, Order, OrderLine, UserCoupon
from apps.orders.policies import ORDER_POLICIES, business_types_by_stock_source
from apps.places.address_text import without_region

MAX_LINES = 50
Lines = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Quote:
    business_type: str
    drafts: list[Draft]
    coupon: UserCoupon | None
    # Of the goods that a coupon may pay for.
    couponable_amount: Decimal

    def total(self, column: str) -> Decimal:
        return sum((getattr(draft.order, column) for draft in self.drafts), ZERO)


def wanted_units(lines: Lines) -> Counter[int]:
    """By SKU id: a SKU that is on two lines counts once, with their sum."""
    if not 0 < len(lines) <= MAX_LINES or any(entry["quantity"] < 1 for entry in lines):
        raise errors.invalid(_("Order 1 to %(limit)s lines, each of at least one unit.") % {"limit": MAX_LINES})
    wanted: Counter[int] = Counter()
    for entry in lines:
        wanted[entry["sku_id"]] += entry["quantity"]
    return wanted


def destination(user: User, address_id: int | None, address: Mapping[str, Any] | None) -> Address:
    """A saved address, or one given for this order alone."""
    if (address_id is None) == (address is None):
        raise errors.invalid(_("Give either “address_id” or “address”."))
    if address is not None:
        return checked(Address(user=user, **address))
    if saved := Address.objects.filter(user=user, pk=address_id or 0).first():
        return checked(saved)  # Districts are merged now and then.
    raise BusinessError("ADDRESS_NOT_FOUND", _("You have no such address."), status=404)


def checked(address: Address) -> Address:
    address.phone = phone_numbers.plain(address.phone)
    address.detail = without_region(address.district_code, address.detail) or address.detail
    try:
        address.clean()
    except ValidationError as error:
        raise errors.invalid(" ".join(error.messages)) from None
    return address


def own_coupon(found: Sequence[UserCoupon]) -> UserCoupon:
    if not found:
        raise BusinessError("COUPON_NOT_FOUND", _("You have no such coupon."), status=404)
    return found[0]


def quote(
    user: User,
    now: datetime,
    *,
    lines: Lines,
    address_id: int | None = None,
    address: Mapping[str, Any] | None = None,
    coupon_id: int | None = None,
) -> Quote:
    """Locks and reserves nothing."""
    wanted = wanted_units(lines)
    coupon = own_coupon(list(UserCoupon.objects.filter(user=user, pk=coupon_id))) if coupon_id else None
    skus = list(Sku.objects.filter(pk__in=wanted).order_by("pk"))
    return price(user, skus, wanted, destination(user, address_id, address), coupon, now)


def price(
    user: User,
    skus: Sequence[Sku],
    wanted: Mapping[int, int],
    address: Address,
    coupon: UserCoupon | None,
    now: datetime,
) -> Quote:
    prefetch_related_objects(skus, "product__merchant")
    business_type = _business_type(skus, wanted)
    require_within_line_limit(skus, wanted)
    require_stock(skus, wanted, now)
    lines = [
        OrderLine(
            sku=sku,
            sku_snapshot=snapshots.freeze(sku.describe(), source_version=sku.version, now=now),
            quantity=wanted[sku.pk],
            unit_price=sku.price,
        )
        for sku in skus
    ]
    require_money(sum((line.goods_amount for line in lines), ZERO))
    own = ORDER_POLICIES[business_type].earns_from(user.pk, wanted)
    couponable = [line for line in lines if line.sku_id not in own]
    amounts = [line.goods_amount for line in couponable]
    goods = sum(amounts, ZERO)
    if coupon:
        if not couponable:
            raise BusinessError(
                "COUPON_OWN_GOODS", _("A coupon cannot pay for goods of which you have some consigned.")
            )
        _require_usable(coupon, goods, now)
        for line, share in zip(couponable, split(min(coupon.amount, goods), amounts), strict=True):
            line.subsidy_amount = share
    by_merchant = defaultdict(list)
    for line in lines:
        by_merchant[line.stocked_sku.product.merchant_id].append(line)
    return Quote(business_type, [_draft(by_merchant[pk], address, now) for pk in sorted(by_merchant)], coupon, goods)


def _draft(lines: Sequence[OrderLine], address: Address, now: datetime) -> Draft:
    freight = quote_freight(
        [FreightLine(line.stocked_sku, line.quantity, line.goods_amount) for line in lines], *address.codes
    )
    order = Order(
        merchant=lines[0].stocked_sku.product.merchant,
        freight_amount=freight.fee,
        freight_snapshot=snapshots.freeze(freight.snapshot, source_version=1, now=now),
        receiver_name=address.name,
        receiver_phone=address.phone,
        province_code=address.province_code,
        city_code=address.city_code,
        district_code=address.district_code,
        receiver_address=str(address),
    )
    return Draft(order, lines)


def require_for_sale(skus: Sequence[Sku], wanted: Mapping[int, int]) -> None:
    sold_as = business_types_by_stock_source()
    if others := sorted(wanted.keys() - {sku.pk for sku in skus if sku.stock_source in sold_as and sku.is_on_sale}):
        # No names: the ids may be guesses at goods that were never published.
        message = _("Some of these goods are no longer for sale. Remove them, then order again.")
        raise BusinessError("NOT_FOR_SALE", message, details={"sku_ids": others})


def require_within_line_limit(skus: Sequence[Sku], wanted: Mapping[int, int]) -> None:
    limit = BusinessDefaults.load().max_line_units
    if many := next((sku for sku in skus if wanted[sku.pk] > limit), None):
        message = _("One order takes at most %(limit)s of %(goods)s.") % {"limit": limit, "goods": many}
        raise BusinessError("TOO_MANY_UNITS", message, details={"sku_id": many.pk, "limit": str(limit)})


def require_stock(skus: Sequence[Sku], wanted: Mapping[int, int], now: datetime) -> None:
    """Names every shortage at once."""
    units = units_for_sale(skus, now)
    if short := [sku for sku in skus if units[sku.pk] < wanted[sku.pk]]:
        message = " ".join(shortage(sku, units[sku.pk], wanted[sku.pk]) for sku in short)
        details = [{"sku_id": sku.pk, "available": str(units[sku.pk])} for sku in short]
        raise BusinessError("INSUFFICIENT_STOCK", message, details=details)


def _business_type(skus: Sequence[Sku], wanted: Mapping[int, int]) -> str:
    require_for_sale(skus, wanted)
    sold_as = business_types_by_stock_source()
    sku_ids = defaultdict(list)
    for sku in skus:
        sku_ids[str(sold_as[sku.stock_source])].append(sku.pk)
    if len(sku_ids) > 1:
        message = _("Consigned goods and merchants' own goods cannot share a checkout. Please order them separately.")
        raise BusinessError("MIXED_CHECKOUT", message, details=sku_ids)
    return next(iter(sku_ids))


def _require_usable(coupon: UserCoupon, goods: Decimal, now: datetime) -> None:
    if coupon.status != UserCoupon.Status.UNUSED:
        raise BusinessError("COUPON_USED", _("This coupon has been used."))
    if not coupon.valid_from <= now < coupon.valid_to:
        period = {"start": moment(coupon.valid_from), "end": moment(coupon.valid_to)}
        raise BusinessError("COUPON_OUT_OF_PERIOD", _("This coupon is valid from %(start)s until %(end)s.") % period)
    if goods < coupon.min_spend:
        message = _("This coupon needs goods worth at least %(amount)s.") % {"amount": coupon.min_spend}
        raise BusinessError("COUPON_MIN_SPEND", message)
