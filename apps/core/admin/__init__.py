from apps.core.admin import system
from apps.core.admin.master import MasterAdmin
from apps.core.admin.merchants import MerchantEditPage, MerchantPage, merchant_page
from apps.core.admin.records import RecordAdmin
from apps.core.lists.columns import through
from apps.core.lists.queues import Queue

__all__ = [
    "MasterAdmin",
    "MerchantEditPage",
    "MerchantPage",
    "Queue",
    "RecordAdmin",
    "merchant_page",
    "system",
    "through",
]
