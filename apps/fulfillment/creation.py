"""Opening fulfillments, in sets, inside the caller's transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from typing import Any

from apps.accounts.models import Merchant
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.records import bulk
from apps.core.types import snapshots
from apps.fulfillment.addresses import address_columns
from apps.fulfillment.models import Fulfillment, FulfillmentItem

Status, SplitReason, Payer = Fulfillment.Status, Fulfillment.SplitReason, Fulfillment.Payer
REMIND_EVERY = timedelta(days=2)


@dataclass(frozen=True, kw_only=True)
class Goods:
    goods_name: str
    planned_qty: Decimal
    lot_id: int
    lot_no: str
    # Where they differ from the fulfillment's.
    unit_name: str = ""
    unit_weight_kg: Decimal | None = None
    # For the pick list.
    location_id: int | None = None
    order_line_id: int | None = None
    output_allocation_id: int | None = None
    output_batch_id: int | None = None


@dataclass(frozen=True, kw_only=True)
class NewFulfillment:
    business_type: str
    business_id: int
    order_id: int
    user_id: int
    goods: Sequence[Goods]
    unit_code: str
    # As the buyer reads it.
    unit_name: str
    whole_units: bool
    warehouse_id: int | None
    farm_id: int | None
    # Who ships. The platform's own merchant counts as none.
    merchant_id: int | None = None
    # For the first delivery. The platform pays for those after it, unless the buyer asked for them.
    buyer_pays: bool = False
    split_by_buyer: bool = False
    # Without a template freight is zero. One that charges by weight needs the weight of a unit.
    freight_template_id: int | None = None
    unit_weight_kg: Decimal | None = None
    # The order's own copy of that template. Without one the template applies as it is when the address is given.
    tariff: dict[str, Any] | None = None
    # A sealed address whose freight is settled. Without one the buyer is asked, and has `address_days`.
    address: dict[str, Any] = field(default_factory=dict)
    address_days: int = 7
    auto_receipt_days: int | None = None
    after_sale_days: int | None = None


def open_fulfillments(ctx: Context, wanted: Sequence[NewFulfillment]) -> list[int]:
    """Gives their ids, in order. The caller holds the lock of each business row; nothing is locked here."""
    defaults = BusinessDefaults.load()
    if any(new.merchant_id for new in wanted):
        platform = Merchant.platform().pk
        wanted = [replace(new, merchant_id=None) if new.merchant_id == platform else new for new in wanted]
    return [pk for chunk in bulk.chunks(wanted) for pk in _open(ctx, chunk, defaults)]


def _open(ctx: Context, wanted: list[NewFulfillment], defaults: BusinessDefaults) -> list[int]:
    earlier = defaultdict(list)
    siblings = Fulfillment.objects.filter(
        business_type__in={new.business_type for new in wanted},
        business_id__in={new.business_id for new in wanted},
    )
    for business_type, business_id, status in siblings.values_list("business_type", "business_id", "status"):
        earlier[business_type, business_id].append(status)
    rows = []
    for new in wanted:
        statuses = earlier[new.business_type, new.business_id]
        rows.append(_row(ctx, new, statuses, defaults))
        statuses.append(rows[-1]["status"])
    by_number = bulk.insert_for_ids(Fulfillment, rows, "fulfillment_no")
    ids = [by_number[row["fulfillment_no"]] for row in rows]
    items = [
        {"fulfillment_id": pk, "unit_code": new.unit_code, **asdict(goods)}
        for pk, new in zip(ids, wanted, strict=True)
        for goods in new.goods
    ]
    bulk.insert(FulfillmentItem, items)
    for pk, new in zip(ids, wanted, strict=True):
        ctx.emit("fulfillment.ready" if new.address else "fulfillment.opened", Fulfillment(pk=pk))
    return ids


def _who_pays(new: NewFulfillment, earlier: list[str]) -> tuple[Fulfillment.SplitReason, Fulfillment.Payer]:
    if new.split_by_buyer:
        return SplitReason.BUYER, Payer.BUYER
    if not new.address and any(status != Status.CANCELLED for status in earlier):
        return SplitReason.PLATFORM, Payer.PLATFORM
    return SplitReason.NONE, Payer.BUYER if new.buyer_pays else Payer.PLATFORM


def _row(ctx: Context, new: NewFulfillment, earlier: list[str], defaults: BusinessDefaults) -> dict[str, Any]:
    assert min(goods.planned_qty for goods in new.goods) > 0
    copied = ("business_id", "order_id", "user_id", "farm_id", "warehouse_id", "merchant_id", "whole_units")
    split_reason, payer = _who_pays(new, earlier)
    rules = {name: getattr(new, name) for name in ("freight_template_id", "unit_weight_kg", "tariff")}
    ready, due_at = bool(new.address), ctx.now + timedelta(days=new.address_days)
    return {
        **{name: getattr(new, name) for name in copied},
        **address_columns(new.address),
        "fulfillment_no": Fulfillment._meta.get_field("fulfillment_no").get_default(),
        "business_type": str(new.business_type),
        "sequence_no": len(earlier) + 1,
        "goods_name": "、".join(dict.fromkeys(goods.goods_name for goods in new.goods))[:255],
        "unit_code": str(new.unit_code),
        "unit_name": str(new.unit_name),
        "planned_qty": sum(goods.planned_qty for goods in new.goods),
        "split_reason": split_reason.value,
        "freight_payer": payer.value,
        "freight_rule_snapshot": snapshots.freeze(rules, source_version=1, now=ctx.now),
        "auto_receipt_days": defaults.auto_receipt_days if new.auto_receipt_days is None else new.auto_receipt_days,
        "after_sale_days": defaults.after_sale_days if new.after_sale_days is None else new.after_sale_days,
        "address_status": (Fulfillment.AddressStatus.CONFIRMED if ready else Fulfillment.AddressStatus.PENDING).value,
        "address_version": int(ready),
        "address_due_at": None if ready else due_at,
        "next_reminder_at": None if ready else min(due_at, ctx.now + REMIND_EVERY),
        "status": (Status.PENDING_DISPATCH if ready else Status.AWAITING_ADDRESS).value,
    }
