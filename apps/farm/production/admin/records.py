from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import evidence_of
from apps.core import display
from apps.core.admin import Queue, RecordAdmin
from apps.farm.production.commands.review import PUBLISH, REVIEW
from apps.farm.production.forms.records import material_lines
from apps.farm.production.models import ProductionEvent, ProductionEventVersion


class ContentAdmin(RecordAdmin):
    other_details = False
    record_template = "production/record.html"

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        version = getattr(row, "current_version", row)
        return {"shown": version, "materials": material_lines(version.materials), "evidence": evidence_of(version)}


@admin.register(ProductionEvent)
class ProductionEventAdmin(ContentAdmin):
    list_display = ("summary", "production_batch", "done_at", "review_status", "publish_status")
    list_select_related = ("current_version", "event_type")
    list_filter = ("review_status", "publish_status", "created_at")
    search_fields = ("=event_no", "production_batch__name", "current_version__content")
    sections = (
        (
            _("Details"),
            (
                "review_status",
                "publish_status",
                "published_version",
                "published_at",
                "production_batch",
                "animal_asset",
                "task",
                "created_by",
            ),
        ),
    )
    queues = (
        Queue(_("Field records to review"), REVIEW, {"review_status": "pending_review"}),
        Queue(_("Field records to publish"), PUBLISH, {"awaits_publication": "1"}),
    )

    @admin.display(description=_("what was done"))
    def summary(self, event: ProductionEvent) -> str:
        return f"{event.event_type} · {Truncator(event.current_version.content).chars(16)}"

    @admin.display(description=_("done at"), ordering="current_version__occurred_at")
    def done_at(self, event: ProductionEvent) -> str:
        return display.moment(event.current_version.occurred_at)


@admin.register(ProductionEventVersion)
class ProductionEventVersionAdmin(ContentAdmin):
    list_display = ("title", "production_event", "submitted_by", "submitted_at", "reviewed_by", "is_approved")
    list_select_related = ("production_event__event_type",)
    search_fields = ("=production_event__event_no", "content")
    sections = (
        (
            _("Review record"),
            (
                "production_event",
                "submitted_by",
                "submitted_at",
                "reviewed_by",
                "reviewed_at",
                "is_approved",
                "review_remark",
                "content_hash",
            ),
        ),
    )

    @admin.display(description=_("version no."))
    def title(self, version: ProductionEventVersion) -> str:
        return str(version)
