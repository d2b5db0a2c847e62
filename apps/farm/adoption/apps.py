from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AdoptionConfig(AppConfig):
    name = "apps.farm.adoption"
    verbose_name = _("Adoption")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS
        from apps.farm.adoption.models import AdoptionOrder
        from apps.farm.adoption.queries import livestock_using
        from apps.farm.rights.setup import set_up
        from apps.places.commands import IN_USE_CHECKS

        set_up(AdoptionOrder)
        ROOTS.update(enclosure=self.get_model("Enclosure"), asset=self.get_model("Animal"))
        IN_USE_CHECKS["livestock"] = livestock_using
