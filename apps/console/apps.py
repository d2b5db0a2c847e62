from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConsoleConfig(AppConfig):
    name = "apps.console"
    parts = ("crmeb", "support")
    verbose_name = _("Console")

    def ready(self) -> None:
        from apps.console.health import declarations
        from apps.core.operations.recalculation import SUMMARIES
        from apps.core.switches.state import ENTRANCES

        SUMMARIES.update(declarations.SUMMARIES)
        ENTRANCES.update({code: line for line, codes in declarations.ENTRANCES.items() for code in codes})
