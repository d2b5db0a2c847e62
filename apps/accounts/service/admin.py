from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import ServiceProfile, ServiceScope
from apps.core.admin import RecordAdmin


@admin.register(ServiceProfile)
class ServiceProfileAdmin(RecordAdmin):
    list_display = ("service", "farm_enabled", "mobile_enabled", "default_workspace", "last_scope_change_at")
    search_fields = ("service__username", "service__name")


@admin.register(ServiceScope)
class ServiceScopeAdmin(RecordAdmin):
    list_display = ("duty_code", "service", "scope_type", "scope_object_name", "valid_from", "valid_to", "status")
    list_filter = ("status", "duty_code")
    search_fields = ("service__username", "service__name")
    sections = ((_("Details"), list_display[:-1]),)
