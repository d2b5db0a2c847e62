from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.errors import BusinessError
from apps.core.records import Transition, Versioned


class PlaceStatus(models.TextChoices):
    DRAFT = "draft", _("Draft")
    ENABLED = "enabled", _("Enabled")
    DISABLED = "disabled", _("Disabled")


class Place(Versioned):
    enable = Transition([PlaceStatus.DRAFT, PlaceStatus.DISABLED], PlaceStatus.ENABLED)
    disable = Transition([PlaceStatus.ENABLED], PlaceStatus.DISABLED)

    class Meta:
        abstract = True
        default_permissions = ("view", "add", "change")

    def require_enabled(self) -> None:
        if self.serializable_value("status") != PlaceStatus.ENABLED:
            raise BusinessError("PLACE_NOT_ENABLED", _("Enable %(place)s first.") % {"place": self})
