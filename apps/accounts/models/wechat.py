from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models.people import User
from apps.core.records import Record
from apps.core.types.fields import KeyField


class WeChatIdentity(Record):
    """Who a buyer is to one AppID. The account's lock guards it."""

    class Kind(models.TextChoices):
        MINI_PROGRAM = "mini_program", _("Mini-program")
        SERVICE_ACCOUNT = "service_account", _("Service account")

    user = models.ForeignKey(User, models.PROTECT, related_name="wechat_identities", verbose_name=_("buyer"))
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.MINI_PROGRAM)
    # Empty where it was not recorded, as in an import. It then counts for the configured one, until its next sign-in.
    app_id = KeyField(max_length=32, blank=True)
    openid = KeyField(max_length=64)
    unionid = KeyField(max_length=64, blank=True, db_index=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["openid", "app_id"], name="uk_wechat_openid"),
            models.UniqueConstraint(fields=["user", "kind", "app_id"], name="uk_wechat_user"),
        ]
