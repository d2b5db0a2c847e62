"""Records what an incident reaches, with the quantity and money at stake."""

from collections.abc import Iterable
from typing import Any

from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Payable
from apps.cloud.purchases.models import Holding, Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement.models import LedgerRow
from apps.core.commands import Context
from apps.core.records import bulk, store_all
from apps.core.types.quantities import Unit
from apps.farm.harvest.models import OutputBatch
from apps.farm.rights.models import Right
from apps.fulfillment.models import Fulfillment, Package
from apps.incidents.affected import Affected
from apps.incidents.models import Impact, Incident
from apps.orders.models import Order, OrderLine

Type = Impact.Type


def pointer(row: Any) -> dict[str, Any]:
    return {"target_type": row._meta.label_lower, "target_id": row.pk}


def _stake(kind: str, user_id: int | None = None, quantity: Any = None, unit: str = "", amount: Any = None) -> Any:
    measured = {"quantity": quantity, "unit_code": unit if unit in Unit.values else "", "amount": amount}
    return {"impact_type": str(kind), "user_id": user_id, **measured}


def _stake_of(row: Any) -> dict[str, Any]:
    match row:
        case Right():
            paid = row.paid_amount - row.refunded_unfulfilled_amount
            return _stake(Type.ENTITLEMENT, row.user_id, row.remaining_qty, row.promised_unit, paid)
        case Pickup():
            return _stake(Type.ENTITLEMENT, row.user_id, row.remaining_qty)
        case Purchase():
            kept = row.purchase_qty - row.primary_refund_qty
            return _stake(Type.ENTITLEMENT, row.user_id, kept, amount=row.goods_paid_amount)
        case Holding():
            principal = row.total_principal - row.returned_principal
            return _stake(Type.ENTITLEMENT, row.user_id, row.active_qty, amount=principal)
        case OrderLine():
            kept, paid = row.quantity - row.refunded_qty, row.paid_amount - row.refunded_amount
            return _stake(Type.ENTITLEMENT, row.order.user_id, kept, amount=paid)
        case Order():
            return _stake(Type.DELIVERY, row.user_id)
        case Fulfillment():
            return _stake(Type.DELIVERY, row.user_id, row.planned_qty, row.unit_code)
        case Package():
            return _stake(Type.DELIVERY, row.fulfillment.user_id, row.quantity, row.fulfillment.unit_code)
        case LedgerRow():
            return _stake(Type.MONEY, row.user_id, amount=row.amount)
        case Payable():
            return _stake(Type.MONEY, amount=row.settle_amount)
        case OutputBatch():
            return _stake(Type.RESOURCE, None, row.in_store_qty, row.unit_code)
        case Batch():
            return _stake(Type.RESOURCE, None, row.activity_qty)
    return _stake(Type.RESOURCE)


def record_impacts(ctx: Context, incident: Incident, found: Iterable[Affected]) -> None:
    """Adds what is new and measures the rest again. An impact that is no longer reached stays on record."""
    known = {(impact.target_type, impact.target_id): impact for impact in incident.impacts.all()}
    new = []
    for row, flags in found:
        values = {**_stake_of(row), "target_name": str(row)[:160]}
        if impact := known.get((row._meta.label_lower, row.pk)):
            for name, value in values.items():
                setattr(impact, name, value)
        else:
            new.append({"incident_id": incident.pk, **pointer(row), **values, "freezable_flags": list(flags)})
    store_all(ctx, list(known.values()))
    bulk.insert(Impact, new)
