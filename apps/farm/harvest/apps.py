from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class HarvestConfig(AppConfig):
    name = "apps.farm.harvest"
    verbose_name = _("Harvest")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS
        from apps.farm.harvest.delivery import OUTPUT
        from apps.farm.harvest.queries import output_using
        from apps.farm.rights.kinds import right_models
        from apps.fulfillment.businesses import BUSINESSES
        from apps.places.commands import IN_USE_CHECKS

        ROOTS["output_batch"] = self.get_model("OutputBatch")
        IN_USE_CHECKS["harvest"] = output_using
        BUSINESSES.update(dict.fromkeys(right_models(), OUTPUT))
