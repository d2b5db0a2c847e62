from django.db import models
from django.utils.translation import gettext_lazy as _
from guardian.models import UserObjectPermissionAbstract


class Domain(models.TextChoices):
    SHOP = "shop", _("Shop")
    CLOUD = "cloud", _("Cloud warehouse")
    AGRICULTURE = "agriculture", _("Agriculture")
    OVERSEAS = "overseas", _("Overseas warehousing")
    FINANCE = "finance", _("Finance")
    SYSTEM = "system", _("System")


class Grant(UserObjectPermissionAbstract):
    """A django-guardian object permission with a validity window."""

    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True, blank=True)

    class Meta(UserObjectPermissionAbstract.Meta):
        abstract = False
        default_permissions = ()
