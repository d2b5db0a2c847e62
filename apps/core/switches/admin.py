from django.contrib import admin

from apps.core.admin.records import RecordAdmin
from apps.core.switches.models import Switch


@admin.register(Switch)
class SwitchAdmin(RecordAdmin):
    list_display = ("code", "status", "notice", "updated_at")
    ordering = ("pk",)
