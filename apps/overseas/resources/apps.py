from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ResourcesConfig(AppConfig):
    name = "apps.overseas.resources"
    parts = ("keys", "operators")
    verbose_name = _("Overseas locations")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS

        ROOTS["overseas_warehouse"] = self.get_model("Warehouse")
