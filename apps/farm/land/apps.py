from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LandConfig(AppConfig):
    name = "apps.farm.land"
    verbose_name = _("Land rental")
    # What land shares with adoption is not an app, so the earlier of the two loads it.
    features = ("apps.farm.rights",)
