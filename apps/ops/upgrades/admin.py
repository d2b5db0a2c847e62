from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin.records import RecordAdmin
from apps.ops.models import Upgrade


@admin.register(Upgrade)
class UpgradeAdmin(RecordAdmin):
    list_display = ("release", "kind", "status", "executor", "started_at", "finished_at", "verify_summary")
    sections = ((_("Details"), (*list_display, "rollback_point")),)
    other_details = False
    record_template = "ops/upgrade.html"
