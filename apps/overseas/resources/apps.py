from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ResourcesConfig(AppConfig):
    name = "apps.overseas.resources"
    features = ("apps.overseas.resources.keys", "apps.overseas.resources.operators")
    verbose_name = _("Overseas locations")
