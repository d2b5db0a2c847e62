from apps.cloud.purchases.pickup.commands.deadline import extend_pickup, mark_overdue, refund_overdue_pickup
from apps.cloud.purchases.pickup.commands.handover import reverse_verification, verify_pickup
from apps.cloud.purchases.pickup.commands.reissuing import reissue_voucher, replace_voucher

__all__ = [
    "extend_pickup",
    "mark_overdue",
    "refund_overdue_pickup",
    "reissue_voucher",
    "replace_voucher",
    "reverse_verification",
    "verify_pickup",
]
