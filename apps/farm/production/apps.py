from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ProductionConfig(AppConfig):
    name = "apps.farm.production"
    verbose_name = _("Production")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS
        from apps.farm.production.queries import work_at
        from apps.places.commands import IN_USE_CHECKS

        IN_USE_CHECKS["production"] = work_at
        ROOTS["production_batch"] = self.get_model("ProductionBatch")
        ROOTS["task"] = self.get_model("Task")
