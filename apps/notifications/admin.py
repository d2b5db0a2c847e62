from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts.sms import senders
from apps.accounts.wechat import client as wechat
from apps.core import clock, display
from apps.core.admin import MasterAdmin, Queue, RecordAdmin
from apps.notifications.commands import RETRY
from apps.notifications.letters import default_template
from apps.notifications.models import Message, NotificationLog, Template
from apps.notifications.registry import NOTICES

OUTSIDE = (
    (_("Service account's message"), ("service_template_id", "service_keywords")),
    (_("SMS"), ("sms_template_id", "sms_variables")),
    (_("WeChat subscribe message"), ("wechat_template_id", "wechat_keywords", "wechat_page")),
)


@admin.register(Template)
class TemplateAdmin(MasterAdmin):
    list_display = ("title", "code", "audience", "is_active", "by_email", "service_template_id", "sms_template_id")
    list_filter = ("audience", "is_active")
    search_fields = ("title", "body", "code")
    ordering = ("audience", "code")
    readonly_fields = ("placeholders", "original_wording")
    fieldsets = (
        (None, {"fields": ("title", "body", *readonly_fields, "is_active", "by_email")}),
        *((title, {"fields": fields}) for title, fields in OUTSIDE),
    )
    sections = (
        (_("Details"), ("code", "audience", "is_active", "by_email", "placeholders")),
        *OUTSIDE,
    )
    other_details = False
    record_template = "notifications/template.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        fixed = obj and obj.code in NOTICES and NOTICES[obj.code].protective
        return (*self.readonly_fields, *(("title", "body", "is_active", "by_email") if fixed else ()))

    def record_context(self, request: HttpRequest, row: Template) -> dict[str, Any]:
        return {
            "email_is_off": row.by_email and not settings.EMAIL_URL,
            "wechat_is_off": row.wechat_template_id and not wechat.mini_program().is_configured,
            "service_is_off": row.service_template_id and not wechat.service_account().is_configured,
            "sms_is_off": row.sms_template_id and not senders.sender(),
        }

    @admin.display(description=_("placeholders"))
    def placeholders(self, template: Template) -> str:
        return " ".join(f"{{{name}}}" for name in template.placeholders)

    @admin.display(description=_("original wording"))
    def original_wording(self, template: Template) -> str:
        return default_template(NOTICES[template.code]).body if template.code in NOTICES else display.EMPTY


class LetterAdmin(RecordAdmin):
    record_template = "notifications/message.html"

    @admin.display(description=_("message title"))
    def title(self, log: NotificationLog) -> str:
        return log.as_read["title"]

    def record_context(self, request: HttpRequest, row: NotificationLog) -> dict[str, Any]:
        page = display.admin_for(request, apps.get_model(row.business_type))
        about = page and page.get_queryset(request).filter(pk=row.business_id).first()
        return {"about": about, "about_kind": page and page.opts.verbose_name, "timeline": None}


@admin.register(NotificationLog)
class NotificationLogAdmin(LetterAdmin):
    list_display = ("title", "receiver", "channel", "status", "retry_count", "scheduled_at")
    list_filter = ("status", "channel", "scheduled_at")
    search_fields = ("=receiver__username", "^template_code", "=provider_message_id")
    queues = (Queue(_("Failed messages"), RETRY, {"status": "failed"}, alarm=True),)


@admin.register(Message)
class MessageAdmin(LetterAdmin):
    """Each person's own, superusers included."""

    list_display = ("title", "summary", "sent_at", "reading")
    list_filter = ()
    change_list_template = "notifications/inbox.html"
    queues = (Queue(_("Unread messages"), "notifications.view_message", {"read_at__isnull": "true"}, alarm=True),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Message.of(request.user.pk).order_by("-pk")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(lambda request: self.read_all(request)))
        return [path("read-all/", view, name="notifications_message_read_all"), *super().get_urls()]

    def read_all(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        self.get_queryset(request).filter(read_at__isnull=True).update(read_at=clock.now())
        return redirect(display.admin_url(self, "changelist"))

    def record_context(self, request: HttpRequest, row: NotificationLog) -> dict[str, Any]:
        self.get_queryset(request).filter(pk=row.pk, read_at__isnull=True).update(read_at=clock.now())
        return {**super().record_context(request, row), "status": None, "sections": [], "snapshots": []}

    @admin.display(description=_("message text"))
    def summary(self, message: Message) -> str:
        return Truncator(message.as_read["body"]).chars(50)

    @admin.display(description=_("status"))
    def reading(self, message: Message) -> str:
        return display.badge("closed", _("Already read")) if message.read_at else display.badge("pending", _("Unread"))
