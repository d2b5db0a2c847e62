from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SettlementConfig(AppConfig):
    name = "apps.cloud.settlement"
    parts = ("overdue",)
    verbose_name = _("Settlement")

    def ready(self) -> None:
        from apps.accounts.resets import BELONGINGS
        from apps.cloud.settlement.models import LedgerRow

        unposted = LedgerRow.objects.filter(ledger_status__in=LedgerRow.UNPOSTED)
        BELONGINGS["payouts"] = lambda user: unposted.filter(user=user).exists()
