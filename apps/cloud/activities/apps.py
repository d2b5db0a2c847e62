from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ActivitiesConfig(AppConfig):
    name = "apps.cloud.activities"
    verbose_name = _("Cloud activities")

    def ready(self) -> None:
        from apps.cloud.activities.queries import batch_using
        from apps.core.scopes.grants import ROOTS
        from apps.places.commands import IN_USE_CHECKS

        ROOTS["activity"] = self.get_model("Activity")
        IN_USE_CHECKS["batch"] = batch_using
