from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class PlacesConfig(AppConfig):
    name = "apps.places"
    verbose_name = _("Farms and warehouses")
    parts = ("pickup_points",)

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS

        ROOTS.update(
            {name: self.get_model(name) for name in ("farm", "zone", "plot", "warehouse")},
            pickup_point=self.get_model("PickupPoint"),
        )
