from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.models import Evidence
from apps.attachments.evidence.views import may_see
from apps.core.admin import RecordAdmin
from apps.core.display import link_to


@admin.register(Evidence)
class EvidenceAdmin(RecordAdmin):
    list_display = ("attachment_no", "original_name", "service", "file_size", "created_at", "status")
    list_filter = ("status", "created_at")
    search_fields = ("=attachment_no", "=content_hash", "original_name")
    sections = (
        (_("Details"), ("attachment_no", "service", "task_id", "file_size", "content_hash", "bound_at", "expires_at")),
    )
    other_details = False
    record_template = "attachments/evidence_record.html"

    def record_context(self, request: HttpRequest, row: Evidence) -> dict[str, Any]:
        record = row.record
        return {"evidence": [row] if may_see(request.user, row) else [], "record": record and link_to(request, record)}
