from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SupplyConfig(AppConfig):
    name = "apps.cloud.supply"
    verbose_name = _("Cloud supply")

    def ready(self) -> None:
        from apps.cloud.supply.queries import supply_using
        from apps.places.commands import IN_USE_CHECKS

        IN_USE_CHECKS["supply"] = supply_using
