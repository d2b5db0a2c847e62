from django.db import models
from django.utils.translation import gettext_lazy as _


class Domain(models.TextChoices):
    SHOP = "shop", _("Shop")
    CLOUD = "cloud", _("Cloud warehouse")
    AGRICULTURE = "agriculture", _("Agriculture")
    OVERSEAS = "overseas", _("Overseas warehousing")
    FINANCE = "finance", _("Finance")
    SYSTEM = "system", _("System")
