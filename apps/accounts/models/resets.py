from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Versioned
from apps.core.scopes.declaration import Scope


class AccountReset(Versioned):
    """A moment at which an account may have changed hands. Its account's lock guards it."""

    class Kind(models.TextChoices):
        SET_UP = "set_up", _("New account")
        PASSWORD = "password", _("Password")
        TWO_STEP = "two_step", _("Two-step sign-in")
        PHONE = "phone", _("Phone")
        WECHAT = "wechat", _("Linked WeChat")

    WITH_LINK = (Kind.SET_UP, Kind.PASSWORD)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="resets", verbose_name=_("account"))
    kind = models.CharField(_("what was reset"), max_length=16, choices=Kind)
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("reset by")
    )
    link_used_at = models.DateTimeField(_("link used at"), null=True)
    holds_until = models.DateTimeField(_("holds money and reviews until"))

    scope = Scope("system", "shop", "finance")
    lock_rank = Rank.USER
    frozen_fields = ("user_id", "kind", "made_by_id")

    class Meta:
        verbose_name = _("account reset")
        verbose_name_plural = _("account resets")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} · {self.user}"
