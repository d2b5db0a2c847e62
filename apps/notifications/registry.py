"""The kinds of message. Each app declares its own in `notices.py`."""

from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.registry import Registry
from apps.notifications.wording import PLACEHOLDER

NOTICES: Registry[str, "Notice"] = Registry("Messages, by code")


class Audience(models.TextChoices):
    BUYER = "buyer", _("Buyer")
    MERCHANT = "merchant", _("Merchant staff")
    ACCOUNT_HOLDER = "account_holder", _("Buyer or merchant")
    SELLERS = "sellers", _("Merchant and platform staff")
    STAFF = "staff", _("Platform staff")
    ANYONE = "anyone", _("Any account")


@dataclass
class Notice:
    """The wording that a template starts from. Its placeholders are all that a template may use."""

    code: str
    audience: Audience
    title: StrOrPromise
    body: StrOrPromise
    # It guards an account against staff too, so they can neither reword it nor switch it off.
    protective: bool = False
    # A buyer loses money or health by missing it, so the launch checklist asks for a way outside the inbox.
    urgent: bool = False

    def __post_init__(self) -> None:
        NOTICES.add(self.code, self)

    @cached_property
    def placeholders(self) -> list[str]:
        with translation.override(None):
            return list(dict.fromkeys(PLACEHOLDER.findall(f"{self.title} {self.body}")))


def urgent_codes() -> list[str]:
    return [code for code, notice in NOTICES.items() if notice.urgent]
