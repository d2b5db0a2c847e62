from apps.payments.models.payments import BEIJING, PROVIDER_OF, Method, Payment, Provider, Refund
from apps.payments.models.reconciliation import DailyBill, Discrepancy, ProviderFee
from apps.payments.models.shipping import ShippingUpload
from apps.payments.models.top_ups import OnlineTopUp

__all__ = [
    "BEIJING",
    "PROVIDER_OF",
    "DailyBill",
    "Discrepancy",
    "Method",
    "OnlineTopUp",
    "Payment",
    "Provider",
    "ProviderFee",
    "Refund",
    "ShippingUpload",
]
