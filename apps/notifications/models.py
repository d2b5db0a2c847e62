from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.accounts.models import User
from apps.core.background.leases import Leased
from apps.core.records import Rank, Record, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, SnapshotField
from apps.notifications import keywords
from apps.notifications.registry import NOTICES, Audience
from apps.notifications.wording import validate_placeholders


def _provider_id(label: StrOrPromise, help_text: StrOrPromise) -> Any:
    shape = RegexValidator(r"^[A-Za-z0-9_-]+\Z")
    return models.CharField(label, max_length=64, blank=True, validators=[shape], help_text=help_text)


class Template(Versioned):
    code = KeyField(_("message code"), max_length=64, unique=True, editable=False)
    audience = models.CharField(_("sent to"), max_length=16, choices=Audience, editable=False)
    title = models.CharField(_("message title"), max_length=100)
    body = models.TextField(_("message text"), max_length=1000)
    is_active = models.BooleanField(_("enabled"), default=True)
    by_email = models.BooleanField(_("also by email"), default=True)
    wechat_template_id = _provider_id(
        _("WeChat template id"), _("From the mini-program's subscribe messages. Without it nothing goes to WeChat.")
    )
    wechat_keywords = models.TextField(
        _("WeChat keywords"), max_length=1000, blank=True, help_text=_("One a line, such as thing1={goods}")
    )
    wechat_page = models.CharField(_("mini-program page to open"), max_length=200, blank=True)
    service_template_id = _provider_id(
        _("service account's template id"), _("From its template messages. They reach only those who follow it.")
    )
    service_keywords = models.TextField(
        _("service account's keywords"), max_length=1000, blank=True, help_text=_("One a line, such as thing1={goods}")
    )
    sms_template_id = _provider_id(
        _("SMS template id"), _("For buyers with a verified phone whom the service account does not reach.")
    )
    sms_variables = models.TextField(
        _("SMS variables"),
        max_length=1000,
        blank=True,
        help_text=_("One a line, in the template's order, such as goods={goods}"),
    )

    scope = Scope("system", "shop")

    class Meta:
        verbose_name = _("message template")
        verbose_name_plural = _("message templates")
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.title

    def clean(self) -> None:
        problems: dict[str, ValidationError] = {}
        for name in ("title", "body", "wechat_keywords", "wechat_page", "service_keywords", "sms_variables"):
            try:
                validate_placeholders(getattr(self, name), self.placeholders)
                self._validate_keywords(name)
            except ValidationError as error:
                problems[name] = error
        if problems:
            raise ValidationError(problems)

    def _validate_keywords(self, name: str) -> None:
        lines = getattr(self, name)
        if name == "sms_variables" and keywords.parse(lines, keywords.SMS_LINE) and not self.sms_template_id:
            raise ValidationError(_("Give the SMS template's id too."))
        if name.endswith("_keywords"):
            if bool(keywords.parse(lines)) != bool(getattr(self, name.replace("keywords", "template_id"))):
                raise ValidationError(_("Give both these keywords and the template id above them, or neither."))
            keywords.validate_wechat(lines, self.placeholders)

    @property
    def placeholders(self) -> list[str]:
        return NOTICES[self.code].placeholders if self.code in NOTICES else []


class NotificationLog(Leased, Record):
    """One message to one person on one channel. The inbox is the rows of its channel."""

    class Channel(models.TextChoices):
        INBOX = "inbox", _("Inbox")
        EMAIL = "email", _("Email")
        WECHAT = "wechat", _("WeChat subscribe message")
        SERVICE_ACCOUNT = "service_account", _("Service account's message")
        SMS = "sms", _("SMS")

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        SENDING = "sending", _("Being sent")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    template_code = KeyField(_("message code"), max_length=64)
    channel = models.CharField(_("sent by way of"), max_length=16, choices=Channel)
    receiver_type = models.CharField(_("account type"), max_length=16, choices=User.Kind)
    # No constraint: writing to a whole batch's holders would share-lock their accounts against their checkouts.
    receiver = models.ForeignKey(
        User, models.PROTECT, db_constraint=False, db_index=False, related_name="+", verbose_name=_("addressee")
    )
    business_type = models.CharField(_("target type"), max_length=64)
    business_id = models.BigIntegerField(_("target id"))
    business_key = KeyField(_("result key"), max_length=128)
    content_snapshot = SnapshotField(_("content as sent"))
    provider_message_id = models.CharField(_("provider's message id"), max_length=255, blank=True)
    scheduled_at = models.DateTimeField(_("scheduled for"))
    sent_at = models.DateTimeField(_("message sent at"), null=True)
    read_at = models.DateTimeField(_("read at"), null=True)
    retry_count = models.PositiveIntegerField(_("retries"), default=0)
    next_retry_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.TextField(_("last error"), blank=True)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PENDING)

    working_status = Status.SENDING
    scope = Scope("system", "shop", owner="receiver")
    lock_rank = Rank.INFRASTRUCTURE
    frozen_fields = ("content_snapshot", "business_key")
    personal_fields = ("content_snapshot",)

    class Meta:
        db_table = "eb_farm_notification_log"
        verbose_name = _("message delivery")
        verbose_name_plural = _("message log")
        default_permissions = ("view",)
        permissions = [("retry_notification", _("Resend or drop failed messages"))]
        constraints = [
            models.UniqueConstraint(
                fields=["business_key", "template_code", "receiver", "channel", "receiver_type"], name="uk_notification"
            )
        ]
        indexes = [
            models.Index(fields=["receiver", "channel", "id"], name="idx_notification_inbox"),
            models.Index(fields=["status", "next_retry_at", "id"], name="idx_notification_due"),
            models.Index(fields=["business_id", "template_code"], name="idx_notification_subject"),
        ]

    def __str__(self) -> str:
        return self.as_read["title"]

    @property
    def title(self) -> str:
        return self.content_snapshot.get("title") or str(_("Erased with its account"))

    @property
    def body(self) -> str:
        return self.content_snapshot.get("body", "")

    @property
    def as_read(self) -> dict[str, str]:
        """In the reader's language. An email has no translations, nor has a message from before they were kept."""
        translated = self.content_snapshot.get("translations", {}).get(get_language(), {})
        return {"title": self.title, "body": self.body, **translated}


class Message(NotificationLog):
    """The inbox, as its owner sees it."""

    class Meta:
        proxy = True
        verbose_name = _("message")
        verbose_name_plural = _("my messages")
        default_permissions = ("view",)

    @classmethod
    def of(cls, user_id: int | None) -> models.QuerySet["Message"]:
        return cls.objects.filter(receiver=user_id or 0, channel=cls.Channel.INBOX, status=cls.Status.SUCCEEDED)
