"""A lot's dates, and what stops its units from being sold or shipped. Each command asks by its own clock."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, When
from django.db.models.functions import Cast, Coalesce, Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.catalog import licences
from apps.catalog.lot_places import LOT_PLACES
from apps.catalog.models import Lot, LotStock, Product, Sku
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze
from apps.core.freezes.holds import frozen_error
from apps.core.records import direct

SALE, SHIPPING = Freeze.Flag.ALLOCATION, Freeze.Flag.SHIPPING
# The topic of marks on lots whose recall may still cost something.
RECALLED_LOTS = "recalled_lots"
FREEZABLE = (Lot.Origin.SUPPLY, Lot.Origin.HARVEST)
# Lots without a date come after those with one.
EARLIEST_FIRST = (F("lot__sell_by_at").asc(nulls_last=True), "lot_id")
FRESHEST_FIRST = (F("lot__sell_by_at").desc(nulls_last=True), "-lot_id")
# The columns by which a lot is fit or not.
DECISIVE = ("status", "expire_at", "sell_by_at", "licensed_until", "origin", "origin_id")


def end_of(day: date) -> datetime:
    """A pack prints the last good day."""
    return datetime.combine(day + timedelta(days=1), time(), timezone.get_default_timezone())


def usual_expiry(product: Product, now: datetime) -> datetime | None:
    """Of goods that were made today, which counts as the first day of their shelf life."""
    if not product.shelf_life_days:
        return None
    return end_of(timezone.localdate(now, timezone.get_default_timezone()) + timedelta(product.shelf_life_days - 1))


def dates(product: Product, expire_at: datetime | None) -> dict[str, datetime | None]:
    """A lot's two columns."""
    return {"expire_at": expire_at, "sell_by_at": expire_at and expire_at - timedelta(days=product.buyer_days)}


def stock_lot(ctx: Context, sku: Sku, expire_at: datetime | None = None, maker_code: str = "") -> Lot:
    """The lot that a seller's new units of the locked SKU join. Without a date, the shelf life gives one."""
    expire_at = expire_at or usual_expiry(sku.product, ctx.now)
    if expire_at and expire_at <= ctx.now:
        raise BusinessError("LOT_EXPIRED", _("These goods have already expired. Check the date."))
    recalled = Lot.objects.filter(product=sku.product_id, maker_code__iexact=maker_code, status=Lot.Status.RECALLED)
    if maker_code and recalled.exists():
        message = _("Goods with the batch code %(code)s are recalled, so they cannot be added to the stock.")
        raise BusinessError("RECALLED", message % {"code": maker_code})
    same = {"origin": Lot.Origin.STOCK, "origin_id": sku.pk, "maker_code": maker_code, **dates(sku.product, expire_at)}
    if lot := Lot.objects.filter(status=Lot.Status.SOUND, **same).order_by("pk").first():
        return lot
    same |= licences.lot_columns(sku.product_id)
    lot = Lot.objects.create(merchant_id=sku.product.merchant_id, goods=str(sku)[:255], created_at=ctx.now, **same)
    ctx.note_inserted(lot)
    return lot


def refusal(lot: Lot, flag: str, now: datetime) -> BusinessError | None:
    """Why its units may not be sold (`SALE`) or leave for a buyer (`SHIPPING`), freezes aside."""
    if lot.is_recalled:
        code, message = "RECALLED", _("%(goods)s of lot %(lot)s is recalled, so this cannot be done.")
    elif lot.expire_at and lot.expire_at <= now:
        code, message = "LOT_EXPIRED", _("%(goods)s of lot %(lot)s has expired: it kept until %(day)s.")
    elif flag == SALE and lot.sell_by_at and lot.sell_by_at <= now:
        code, message = "PAST_SELL_BY", _("%(goods)s of lot %(lot)s keeps only until %(day)s, so it is no longer sold.")
    elif flag == SALE and lot.licensed_until and lot.licensed_until <= now:
        code, message = "LICENCE_LAPSED", _("%(goods)s is off sale until its seller's licence is renewed.")
    else:
        return None
    return BusinessError(code, message % {"goods": lot.goods, "lot": lot.lot_no, "day": lot.keeps_until})


def refusals(lots: Collection[Lot], flag: str, now: datetime) -> dict[Lot, BusinessError]:
    """Also for a lot whose supply or harvest is frozen."""
    found = {lot: why for lot in lots if (why := refusal(lot, flag, now))}
    if origins := {(lot.origin, lot.origin_id): lot for lot in lots if lot.origin in FREEZABLE and lot not in found}:
        types, ids = map(set, zip(*origins, strict=True))
        live: dict[str, Any] = {"target_type": types, "target_id": ids, "flag": flag, "lifted_at": None}
        for freeze in direct.select(Freeze, only=("target_type", "target_id"), **live):
            if lot := origins.get((freeze.target_type, freeze.target_id)):
                found[lot] = frozen_error(lot)
    return found


def require_fit(lots: Iterable[Lot], flag: str, now: datetime) -> None:
    if found := refusals(list(lots), flag, now):
        raise next(iter(found.values()))


def require_in_date(lot_id: int | None, flag: str, now: datetime) -> None:
    """In one statement, for a caller that asks about its own freezes. It reads afresh, so hold the goods' lock."""
    for lot in direct.select(Lot, only=DECISIVE, id=lot_id) if lot_id else ():
        if why := refusal(lot, flag, now):
            raise why


def stopped(flag: str, now: datetime, path: str = "lot") -> Q:
    """`refusals` as a condition, on rows from which `path` leads to a lot."""
    origin = {"target_type": OuterRef(f"{path}__origin"), "target_id": OuterRef(f"{path}__origin_id")}
    ends = ("sell_by_at", "licensed_until") if flag == SALE else ("expire_at",)
    passed = (Q(**{f"{path}__{end}__isnull": False, f"{path}__{end}__lte": now}) for end in ends)
    return (
        Q(**{f"{path}__status": Lot.Status.RECALLED})
        | Q(*passed, _connector=Q.OR)
        | Q(Exists(Freeze.objects.filter(flag=flag, lifted_at=None, **origin)))
    )


def saleable(now: datetime) -> QuerySet[LotStock]:
    return LotStock.objects.filter(~stopped(SALE, now), quantity__gt=0)


def with_units_for_sale(skus: QuerySet[Sku], now: datetime) -> QuerySet:
    """Adds `for_sale`: the stock, less the lots that are stopped. Nothing of an unlicensed product is."""
    held = LotStock.objects.filter(stopped(SALE, now), sku=OuterRef("pk"), quantity__gt=0)
    units = Subquery(held.order_by().values("sku").annotate(units=Sum("quantity")).values("units"))
    # Signed, because MySQL refuses an unsigned difference below zero.
    left: Any = Cast("stock", IntegerField())
    for withheld in filter(None, [units, *(place.unsaleable_units(now) for place in LOT_PLACES.values())]):
        left -= Cast(Coalesce(withheld, 0), IntegerField())
    return skus.annotate(for_sale=Case(When(product__licensed_until__lte=now, then=0), default=Greatest(left, 0)))


def units_for_sale(skus: Collection[Sku], now: datetime) -> dict[int, int]:
    """By SKU id."""
    rows = with_units_for_sale(Sku.objects.filter(pk__in=[sku.pk for sku in skus]), now)
    units = dict(rows.values_list("pk", "for_sale"))
    return {sku.pk: units[sku.pk] for sku in skus}
