from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SettlementConfig(AppConfig):
    name = "apps.cloud.settlement"
    features = ("apps.cloud.settlement.overdue",)
    verbose_name = _("Settlement")
