from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ResaleConfig(AppConfig):
    name = "apps.cloud.resale"
    verbose_name = _("Resale")
