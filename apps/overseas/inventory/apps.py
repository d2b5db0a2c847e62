from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class InventoryConfig(AppConfig):
    name = "apps.overseas.inventory"
    verbose_name = _("Overseas stock")

    def ready(self) -> None:
        from apps.overseas.inventory.queries import pallet_using
        from apps.overseas.resources.commands import IN_USE_CHECKS

        IN_USE_CHECKS["inventory"] = pallet_using
