from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AdoptionConfig(AppConfig):
    name = "apps.farm.adoption"
    verbose_name = _("Adoption")

    def ready(self) -> None:
        from apps.core.scopes.grants import ROOTS

        ROOTS.update(enclosure=self.get_model("Enclosure"), asset=self.get_model("Animal"))
