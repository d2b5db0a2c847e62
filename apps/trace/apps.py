from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TraceConfig(AppConfig):
    name = "apps.trace"
    verbose_name = _("Traceability")
