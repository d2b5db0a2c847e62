"""Version 0.1 copied the state of payments and refunds to freight orders by a job. This does what the job had left."""

from typing import Any

from django.db import migrations
from django.db.models import F

CLOSE_STATUS = {"pending": "pending", "unresolved": "failed", "closed": "closed", "succeeded": "none"}
TRANSITIONS = {"processing": "process", "failed_retry": "fail", "manual_required": "hand_over", "succeeded": "succeed"}


def catch_up(apps: Any, schema_editor: Any) -> None:
    flash = apps.get_model("purchases", "CloudFreightOrder")
    for model in (flash, apps.get_model("fulfillment", "OutputFreightOrder")):
        orders = model.objects.select_related("payment")
        for order in orders.filter(close_status__in=["pending", "failed"]):
            _write(order, order.payment.updated_at, close_status=CLOSE_STATUS[order.payment.status])
        for order in orders.filter(payment__refunded_amount__gt=0).exclude(refund_status="succeeded"):
            refund = order.payment.refunds.get()
            if model is flash:  # First, while the order still says why its money was turned down.
                _update_freight_refund(apps, order, refund)
            _update_order(apps, order, refund)


def _write(row: Any, moment: Any, **values: Any) -> None:
    if any(getattr(row, name) != value for name, value in values.items()):
        type(row).objects.filter(pk=row.pk).update(**values, version=F("version") + 1, updated_at=moment)


def _status(refund: Any) -> str:
    if refund.status in ("succeeded", "manual_required"):
        return refund.status
    return "failed_retry" if refund.last_error else "processing"


def _update_order(apps: Any, order: Any, refund: Any) -> None:
    values = {"refund_status": _status(refund)}
    if refund.status == "succeeded":
        values |= {"pay_status": "refunded", "refund_amount": refund.amount}
    elif order.pay_status == "paid":
        values |= {"pay_status": "refunding"}
    if refund.last_error:
        values |= {"error_code": "REFUND_FAILED", "error_message": refund.last_error}
    _write(order, refund.updated_at, **values)
    if refund.status == "succeeded" and order.status == "confirmed":
        apps.get_model("core", "OutboxEvent").objects.create(
            event_type="freight.refunded",
            aggregate_type=order._meta.label_lower,
            aggregate_id=order.pk,
            source="script",
            occurred_at=refund.updated_at,
            next_retry_at=refund.updated_at,
        )


def _update_freight_refund(apps: Any, order: Any, refund: Any) -> None:
    row, _created = apps.get_model("purchases", "FreightRefund").objects.get_or_create(
        freight_order=order,
        defaults={
            "user_id": order.user_id,
            "reason_type": "late_payment" if order.error_code == "FREIGHT_EXPIRED" else "stale_payment",
            "refund_amount": order.paid_amount,
            "pay_type": order.pay_type,
            "pay_driver": order.pay_driver,
            "requested_at": refund.created_at,
            "operator_type": "system",
        },
    )
    status = _status(refund)
    _write(
        row,
        refund.updated_at,
        status=status,
        refund_id=refund.pk,
        provider_refund_id=refund.provider_refund_id,
        attempt_count=refund.attempt_count,
        next_retry_at=refund.next_attempt_at,
        completed_at=refund.succeeded_at,
        error_code="REFUND_FAILED" if refund.last_error else "",
        error_message=refund.last_error,
    )
    if status != row.status:
        apps.get_model("core", "StateTransition").objects.create(
            operator_type="system",
            aggregate_type=row._meta.label_lower,
            aggregate_id=row.pk,
            from_status=row.status,
            to_status=status,
            event_code=TRANSITIONS[status],
            operation_code="SYS_CW_FREIGHT_FOLLOW",
            aggregate_version=row.version + 1,
            idempotency_key=f"{TRANSITIONS[status]}:{row.version + 1}",
            occurred_at=refund.updated_at,
        )
    if status == "succeeded" and order.cloud_order_item.current_freight_order_id == order.pk:
        _write(order.cloud_order_item, refund.updated_at, freight_status="refunded")


class Migration(migrations.Migration):
    dependencies = [
        ("purchases", "0001_initial"),
        ("core", "0002_nobody_alone"),
        ("fulfillment", "0002_no_refund_version"),
        ("payments", "0002_unspent_online_top_ups"),
    ]
    operations = [
        migrations.RunPython(catch_up, migrations.RunPython.noop),
        migrations.RemoveField("cloudfreightorder", "refund_version"),
    ]
