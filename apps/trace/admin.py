from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.attachments.views import file_response
from apps.core import clock
from apps.core.admin import Queue, RecordAdmin
from apps.core.admin.neighbours import Table
from apps.core.display import admin_url, link, link_to
from apps.core.qr import qr_code
from apps.farm.production.models import ProductionEventVersion
from apps.trace import public, views
from apps.trace.commands.publishing import PUBLISH, REVIEW, flaw_of
from apps.trace.labels import label_sheets, public_url
from apps.trace.models import Archive, ArchiveLink, ArchiveMaterial, ArchiveVersion, PublicWarning


class TraceAdmin(RecordAdmin):
    other_details = False
    # The name of one further page of each record, which `extra_view` draws.
    extra: str

    def get_urls(self) -> list[URLPattern]:
        def view(request: HttpRequest, pk: int) -> Any:
            return self.extra_view(request, self.viewable_row(request, pk))

        name = f"trace_{self.opts.model_name}_{self.extra}"
        return [path(f"<int:pk>/{self.extra}/", self.admin_site.admin_view(view), name=name), *super().get_urls()]

    def extra_view(self, request: HttpRequest, row: Any) -> Any:
        raise NotImplementedError


@admin.register(Archive)
class ArchiveAdmin(TraceAdmin):
    list_display = ("trace_no", "name", "archive_type", "production_batch", "status")
    list_filter = ("status", "archive_type")
    search_fields = ("trace_no", "name", "=public_code", "production_batch__name")
    sections = (
        (_("Details"), ("trace_no", "archive_type", "production_batch", "output_batch", "current_published_version")),
    )
    record_template = "trace/archive.html"
    extra = "labels"

    def extra_view(self, request: HttpRequest, row: Archive) -> HttpResponse:
        return label_sheets(request, row)

    def record_context(self, request: HttpRequest, row: Archive) -> dict[str, Any]:
        url, version = public_url(request, row), row.current_published_version
        return {
            "url": url,
            "qr": qr_code(url),
            "labels_url": version and admin_url(self, "labels", row.pk),
            "flaw": version and flaw_of(version, clock.now()),
            "warnings": PublicWarning.on(row),
        }


@admin.register(ArchiveVersion)
class ArchiveVersionAdmin(TraceAdmin):
    list_display = ("title", "version_no", "archive", "published_at", "status")
    list_filter = ("status",)
    search_fields = ("title", "archive__trace_no", "archive__name")
    sections = (
        (_("Details"), ("archive", "version_no", "created_by", "created_at", "content_hash")),
        (_("Review record"), ("reviewed_by", "reviewed_at", "review_remark", "published_by", "published_at")),
    )
    queues = (
        Queue(_("Trace versions to review"), REVIEW, {"status": ArchiveVersion.Status.PENDING_REVIEW}),
        Queue(_("Trace versions to publish"), PUBLISH, {"status": ArchiveVersion.Status.APPROVED}),
    )
    record_template = "trace/version.html"
    extra = "preview"

    def extra_view(self, request: HttpRequest, row: ArchiveVersion) -> HttpResponse:
        page = public.as_of(public.page_of(row.archive, row), clock.now())
        files = dict(row.linked(ArchiveMaterial).values_list("attachment__stored_name", "pk"))
        for paper in page["archive"]["materials"]:
            paper["url"] = admin_url(self.admin_site.get_model_admin(ArchiveMaterial), "file", files[paper["file"]])
        response = views.show(page, is_preview=True)
        response["X-Frame-Options"] = "SAMEORIGIN"
        return response

    def get_sections(self, row: ArchiveVersion) -> Any:
        withdrawal = ("withdrawn_by", "withdrawn_at", "withdraw_reason") if row.withdrawn_at else ()
        return (*self.sections, (_("Taken off the public page"), withdrawal))

    def record_context(self, request: HttpRequest, row: ArchiveVersion) -> dict[str, Any]:
        return {
            "preview_url": admin_url(self, "preview", row.pk),
            "flaw": row.status in ArchiveVersion.discard.sources and flaw_of(row, clock.now()),
            "rejection": row.status == ArchiveVersion.Status.REJECTED and row.review_remark,
        }

    def neighbours(self, request: HttpRequest, row: ArchiveVersion) -> list[Table]:
        links = list(row.links.order_by("pk"))
        targets = {kind: row.linked(apps.get_model(kind)).in_bulk() for kind in {each.target_type for each in links}}
        rows: list[Any] = [
            ([each.get_relation_type_display(), self._named(request, targets[each.target_type][each.target_id])], [])
            for each in links
        ]
        return [Table(_("Made from"), [_("relation"), _("Record")], rows)]

    def _named(self, request: HttpRequest, target: Any) -> str:
        if isinstance(target, ProductionEventVersion):
            return link(request, ProductionEventVersion, target.pk, target.content[:40])
        return link_to(request, target)


@admin.register(ArchiveMaterial)
class ArchiveMaterialAdmin(TraceAdmin):
    list_display = ("material_no", "archive", "material_type", "expire_at", "status")
    list_filter = ("status", "material_type")
    search_fields = ("material_no", "archive__name", "issuer")
    sections = (
        (
            _("Details"),
            ("archive", "material_type", "material_no", "issuer", "effective_at", "expire_at", "file", "first_version"),
        ),
    )
    record_template = "catalog/material.html"
    extra = "file"

    def extra_view(self, request: HttpRequest, row: ArchiveMaterial) -> FileResponse:
        return file_response(row.attachment)

    def record_context(self, request: HttpRequest, row: ArchiveMaterial) -> dict[str, Any]:
        return {"scan_url": row.attachment.extension != "pdf" and admin_url(self, "file", row.pk)}

    @admin.display(description=_("file"))
    def file(self, row: ArchiveMaterial) -> str:
        return format_html('<a class="fc-link" href="{}">{}</a>', admin_url(self, "file", row.pk), row.attachment)


@admin.register(ArchiveLink)
class ArchiveLinkAdmin(RecordAdmin):
    list_display = ("relation_type", "kind", "target_id", "archive", "version")
    list_filter = ("relation_type",)
    search_fields = ("archive__trace_no", "archive__name")
    sections = ((_("Details"), ("archive", "version", "relation_type", "kind", "target_id")),)
    other_details = False

    @admin.display(description=_("target type"))
    def kind(self, row: ArchiveLink) -> str:
        return str(apps.get_model(row.target_type)._meta.verbose_name)
