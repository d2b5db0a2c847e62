from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LandConfig(AppConfig):
    name = "apps.farm.land"
    verbose_name = _("Land rental")

    def ready(self) -> None:
        from apps.farm.land.models import LandOrder
        from apps.farm.rights.setup import set_up

        set_up(LandOrder)
