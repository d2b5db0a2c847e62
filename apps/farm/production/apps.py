from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ProductionConfig(AppConfig):
    name = "apps.farm.production"
    verbose_name = _("Production")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS

        ROOTS["production_batch"] = self.get_model("ProductionBatch")
        ROOTS["task"] = self.get_model("Task")
