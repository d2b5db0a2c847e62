from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PurchasesConfig(AppConfig):
    name = "apps.cloud.purchases"
    verbose_name = _("Flash purchases")
    parts = ("shipping", "pickup", "refunds")

    def ready(self) -> None:
        from apps.cloud.purchases.policy import POLICY
        from apps.orders.models import BusinessType
        from apps.orders.policies import POLICIES

        POLICIES[BusinessType.CLOUD_PRIMARY] = POLICY
