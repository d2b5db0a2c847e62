from apps.payments.commands.payments import (
    ask_provider,
    chase_payment,
    check_payment,
    close_unresolved,
    launch_payment,
    take_payment_callback,
)
from apps.payments.commands.reconciliation import explain_discrepancy, reconcile_again, reconcile_bill
from apps.payments.commands.refunds import retry_refund, send_refund, settle_refund_by_hand, take_refund_callback
from apps.payments.commands.shipping import retry_shipping_upload, upload_shipping
from apps.payments.commands.top_ups import lapse_top_up, return_top_ups, start_top_up

__all__ = [
    "ask_provider",
    "chase_payment",
    "check_payment",
    "close_unresolved",
    "explain_discrepancy",
    "lapse_top_up",
    "launch_payment",
    "reconcile_again",
    "reconcile_bill",
    "retry_refund",
    "retry_shipping_upload",
    "return_top_ups",
    "send_refund",
    "settle_refund_by_hand",
    "start_top_up",
    "take_payment_callback",
    "take_refund_callback",
    "upload_shipping",
]
