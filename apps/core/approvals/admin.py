from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from apps.core import display, phones
from apps.core.admin import Queue, RecordAdmin
from apps.core.admin.timeline import OTHER_OPERATIONS, operation_label
from apps.core.admin.waiting import counted_queues
from apps.core.approvals.filing import REQUESTED
from apps.core.approvals.models import REVIEW, Approval
from apps.core.commands import COMMANDS

OTHER_OPERATIONS.add(REQUESTED, _("Ask a second person"))


@admin.register(Approval)
class ApprovalAdmin(RecordAdmin):
    list_display = ("approval_no", "concern", "requested_by", "status", "created_at")
    list_filter = ("status", "domain", "created_at")
    search_fields = ("=approval_no", "=requested_by__username")
    sections = (
        (_("Request"), ("operation", "reason", "requested_by", "created_at")),
        (_("Review"), ("reviewed_by", "reviewed_at", "review_remark")),
    )
    other_details = False
    record_template = "core/approval.html"
    change_list_template = "core/approvals.html"
    queues = (Queue(_("Requests to confirm"), REVIEW, {"status": "pending_review"}),)

    @admin.display(description=_("operation"))
    def operation(self, approval: Approval) -> Any:
        return operation_label(approval.operation_code)

    @admin.display(description=_("what is asked"))
    def concern(self, approval: Approval) -> str:
        """In full, since a bulk confirmation shows only the list."""
        lines = [*approval.sentences, *([f"{_('Reason')}: {approval.reason}"] if approval.reason else [])]
        return format_html_join("", '<p class="fc-sentence">{}</p>', ((line,) for line in lines))

    def record_context(self, request: HttpRequest, row: Approval) -> dict[str, Any]:
        sentences = row.sentences if phones.may_see(request.user) else map(phones.mask, row.sentences)
        target, done = row.target, COMMANDS[row.operation_code].done
        # Such as a reset link, which only its maker gets.
        is_due = target and row.status == Approval.Status.SUCCEEDED and row.requested_by == request.user
        return {
            "sentences": list(sentences),
            "subject": target and display.link_to(request, target),
            "outcome": done(request, target) if done and is_due else "",
        }

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """With the reviews that have records of their own, so that a reviewer has one place to start from."""
        others = counted_queues(
            request, self.admin_site, lambda queue: queue.second_person and request.user.has_perm(queue.perm)
        )
        return super().changelist_view(request, {"others": [tile for tile in others if tile["count"]]})
