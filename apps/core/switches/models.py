from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import StatusField


class Switch(Versioned):
    """Closes a business line to new business, or the whole site to writing."""

    class Code(models.TextChoices):
        SHOP = "shop", _("Shop")
        CLOUD = "cloud", _("Cloud warehouse")
        FARM = "farm", _("Land rental and adoption")
        OVERSEAS = "overseas", _("Overseas warehousing")
        WRITING = "writing", _("All changes (off means read-only maintenance)")

    class Status(models.TextChoices):
        ON = "enabled", _("Switched on")
        OFF = "disabled", _("Switched off")

    code = models.CharField(_("what it switches"), max_length=16, choices=Code, unique=True)
    notice = models.CharField(_("what users are told"), max_length=200, blank=True)
    status = StatusField(choices=Status, default=Status.ON)

    turn_on = Transition([Status.OFF], Status.ON)
    turn_off = Transition([Status.ON], Status.OFF)

    scope = Scope("system")
    lock_rank = Rank.INFRASTRUCTURE

    class Meta:
        verbose_name = _("feature switch")
        verbose_name_plural = _("feature switches")
        default_permissions = ("view",)
        permissions = [("flip_switch", _("Switch business lines and maintenance on and off"))]

    def __str__(self) -> str:
        return self.get_code_display()
