from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.attachments.admin import FilesAdmin
from apps.catalog.commands.profiles import REVIEW
from apps.catalog.models import AgricultureProfile, Material
from apps.core.admin import Queue, RecordAdmin
from apps.core.display import admin_url

REVIEW_SECTION = (_("Review record"), ("submitted_by", "submitted_at", "audit_by", "audit_at", "audit_remark"))


@admin.register(AgricultureProfile)
class AgricultureProfileAdmin(RecordAdmin):
    list_display = ("title", "producer", "origin", "supply_eligible", "status")
    list_select_related = ("product", "farm")
    list_filter: Any = ("status", "source_type", "supply_eligible")
    search_fields: Any = ("product__name", "supplier_name", "farm__name")
    sections: Any = (
        (_("Details"), ("product", "source_type", "producer", "origin", "supply_eligible", "public_description")),
        REVIEW_SECTION,
    )
    other_details = False
    queues = (Queue(_("Agriculture profiles to review"), REVIEW, {"status": "pending_review"}),)

    @admin.display(description=_("product"), ordering="product__name")
    def title(self, profile: AgricultureProfile) -> str:
        return str(profile)

    @admin.display(description=_("producer"))
    def producer(self, profile: AgricultureProfile) -> str:
        return profile.producer

    @admin.display(description=_("place of origin"), ordering="origin_code")
    def origin(self, profile: AgricultureProfile) -> str:
        return profile.origin


@admin.register(Material)
class MaterialAdmin(FilesAdmin):
    list_display = ("material_no", "product", "material_type", "expire_at", "status")
    list_filter = ("status", "material_type")
    search_fields = ("material_no", "product__name", "issuer")
    sections: Any = (
        (
            _("Details"),
            ("product", "material_type", "material_no", "issuer", "effective_at", "expire_at", "attachment"),
        ),
        REVIEW_SECTION,
    )
    other_details = False
    record_template = "catalog/material.html"
    file_fields = ("attachment",)
    queues = (Queue(_("Product materials to review"), REVIEW, {"status": "pending_review"}),)

    def record_context(self, request: HttpRequest, row: Material) -> dict[str, Any]:
        return {"scan_url": row.attachment.extension != "pdf" and admin_url(self, "file", row.pk, "attachment")}
