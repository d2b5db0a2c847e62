from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class IncidentsConfig(AppConfig):
    name = "apps.incidents"
    verbose_name = _("Incidents")
    parts = ("plans", "recall")

    def ready(self) -> None:
        from apps.core.freezes.bans import BANS
        from apps.incidents.recall.ban import RecalledGoods
        from apps.incidents.resales import FrozenResales

        BANS.extend([FrozenResales(), RecalledGoods()])
