from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PayablesConfig(AppConfig):
    name = "apps.cloud.payables"
    verbose_name = _("Merchant payables")
