from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display
from apps.overseas.resources.admin_base import OverseasAdmin
from apps.overseas.resources.models import ApiKey


@admin.register(ApiKey)
class ApiKeyAdmin(OverseasAdmin):
    list_display = ("name", "warehouse", "access", "created_by", "last_used_at", "expires_at", "status")
    list_filter = ("status", "access")
    search_fields = ("name", "=beginning")
    sections = (
        (_("Details"), ("warehouse", "access", "beginning", "created_by", "created_at", "expires_at")),
        (_("Its use"), ("standing", "last_used_at", "last_used_ip")),
    )
    other_details = False

    @admin.display(description=_("whether it works"))
    def standing(self, key: ApiKey) -> str:
        obstacle = key.obstacle(clock.now())
        return display.badge("disabled", obstacle) if obstacle else display.badge("effective", _("Valid now"))
