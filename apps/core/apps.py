from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class CoreConfig(AppConfig):
    name = "apps.core"
    verbose_name = _("System")

    def ready(self) -> None:
        autodiscover_modules("commands", "jobs", "notices", "invariants")
