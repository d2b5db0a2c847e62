from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin
from apps.core.display import money
from apps.core.invariants import totals
from apps.core.types.money import ZERO
from apps.support.commands import REVIEW
from apps.support.models import BuyerNote, GoodwillCredit


@admin.register(BuyerNote)
class BuyerNoteAdmin(RecordAdmin):
    list_display = ("created_at", "user", "author", "text")
    list_filter = ("created_at",)
    search_fields = ("=user__username", "=user__phone")


@admin.register(GoodwillCredit)
class GoodwillCreditAdmin(RecordAdmin):
    list_display = ("credit_no", "user", "amount", "order", "requested_by", "status", "created_at")
    list_filter = ("status", "created_at")
    search_fields = ("=credit_no", "=user__username", "=order__order_no", "user__name")
    totals = ("amount",)
    sections = (
        (_("Request"), ("user", "amount", "order", "reason", "requested_by", "given_otherwise")),
        (_("Review"), ("reviewed_by", "reviewed_at", "review_remark", "bill")),
    )
    queues = (Queue(_("Goodwill credits to review"), REVIEW, {"status": "pending_review"}, second_person=True),)

    @admin.display(description=_("other goodwill paid to this buyer"))
    def given_otherwise(self, credit: GoodwillCredit) -> str:
        paid = GoodwillCredit.objects.filter(user=credit.user_id, status=GoodwillCredit.Status.SUCCEEDED)
        return money(totals(paid.exclude(pk=credit.pk), "amount", "user")[credit.user_id] or ZERO)
