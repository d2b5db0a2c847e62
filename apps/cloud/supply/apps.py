from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SupplyConfig(AppConfig):
    name = "apps.cloud.supply"
    verbose_name = _("Cloud supply")
