from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models.people import User
from apps.core.records import Record
from apps.core.types.fields import KeyField


class WeChatIdentity(Record):
    """Who a buyer is to the mini-program."""

    user = models.OneToOneField(User, models.PROTECT, related_name="wechat", verbose_name=_("buyer"))
    openid = KeyField(max_length=64, unique=True)
    unionid = KeyField(max_length=64, blank=True)

    class Meta:
        default_permissions = ()
